#include "analysis/kiln-filter.h"

#include "analysis/kiln-field-condition.h"
#include "analysis/kiln-fields.h"
#include "analysis/kiln-names.h"

static bool
has_numbers (const GArray *numbers)
{
  return numbers && numbers->len > 0;
}

static bool
has_names (char **names)
{
  return names && names[0];
}

static bool
allows_number (const GArray *numbers, uint32_t number)
{
  for (uint32_t i = 0; numbers && i < numbers->len; i++)
    if (g_array_index (numbers, uint32_t, i) == number)
      return true;
  return !has_numbers (numbers);
}

static bool
allows_name (char **names, const char *name)
{
  return !has_names (names) || (name && g_strv_contains ((const char *const *) names, name));
}

static bool *
select_addresses (const KilnProfile *profile, const KilnQuery *query)
{
  g_autofree bool *functions = g_new0 (bool, profile->n_functions + 1);
  bool *addresses = g_new (bool, profile->n_addresses + 1);

  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      functions[i] = !has_names (query->symbols);
      for (char **typed = query->symbols; !functions[i] && *typed; typed++)
        functions[i] = kiln_name_matches (profile->functions[i].name, *typed);
    }
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    {
      const KilnBinary *binary = &profile->binaries[profile->addresses[i].binary];
      addresses[i] =
          functions[profile->addresses[i].symbol]
          && (allows_name (query->dsos, binary->name) || allows_name (query->dsos, binary->path));
    }
  return addresses;
}

/* Returns: the first sample at or after @time. */
static uint32_t
find_time (const KilnProfile *profile, uint64_t time)
{
  uint32_t low = 0, high = profile->n_samples;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;
      if (profile->samples[middle].time < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

bool
kiln_filter_weigh_fields (const KilnFilter *filter, uint32_t sample, uint64_t *period)
{
  const KilnProfile *profile = filter->profile;

  if (!filter->cost_places || (filter->samples && !filter->samples[sample]))
    return filter->samples[sample];

  uint16_t event = profile->samples[sample].event;
  uint32_t place = filter->cost_places[event];
  const uint64_t *values = kiln_profile_get_field_values (profile, sample);
  if (place == KILN_NONE || !values
      || !kiln_field_can_weigh (&profile->fields[profile->events[event].fields.first + place]))
    return false;
  /* A negative value, such as an error, is no amount. And no sum may wrap around. */
  *period = values[place] > INT64_MAX ? 0 : MIN (values[place], UINT64_MAX / profile->n_samples);
  return true;
}

static void
init_fields (KilnFilter *filter, const KilnQuery *query)
{
  g_autoptr (KilnCondition) condition =
      query->where ? kiln_condition_new (query->where, NULL) : NULL;

  if (condition)
    filter->samples = kiln_condition_select (condition, filter->profile, filter->events);
  else if (query->where)
    filter->first_sample = filter->end_sample = 0;
  if (query->cost_field)
    filter->cost_places = kiln_fields_find (filter->profile, query->cost_field);
}

void
kiln_filter_init (KilnFilter *filter,
                  const KilnProfile *profile,
                  const KilnQuery *query,
                  const KilnMeasure *measure)
{
  *filter = (KilnFilter){ .end_sample = profile->n_samples, .profile = profile };
  filter->events = g_new0 (bool, profile->n_events + 1);
  for (uint32_t i = 0; measure->events && i < measure->events->len; i++)
    filter->events[g_array_index (measure->events, uint32_t, i)] = true;

  if (kiln_query_get_time_range (query, profile, &filter->start, &filter->end))
    {
      /* A wait that began before the range may reach into it. */
      filter->clips = kiln_event_has_length (measure->event) && !query->cost_field;
      filter->first_sample = filter->clips ? 0 : find_time (profile, filter->start);
      filter->end_sample = find_time (profile, filter->end + 1);
    }
  if (has_numbers (query->pids) || has_numbers (query->tids))
    {
      filter->threads = g_new (bool, profile->n_threads + 1);
      for (uint32_t i = 0; i < profile->n_threads; i++)
        filter->threads[i] = allows_number (query->pids, profile->threads[i].pid)
                             && allows_number (query->tids, profile->threads[i].tid);
    }
  if (has_names (query->comms))
    {
      filter->comms = g_new (bool, profile->n_comms + 1);
      for (uint32_t i = 0; i < profile->n_comms; i++)
        filter->comms[i] = allows_name (query->comms, profile->comms[i]);
    }
  if (has_numbers (query->cpus))
    {
      filter->cpus = g_new0 (bool, KILN_NO_CPU + 1);
      for (uint32_t i = 0; i < query->cpus->len; i++)
        if (g_array_index (query->cpus, uint32_t, i) < KILN_NO_CPU)
          filter->cpus[g_array_index (query->cpus, uint32_t, i)] = true;
    }
  if (has_names (query->dsos) || has_names (query->symbols))
    filter->addresses = select_addresses (profile, query);
  init_fields (filter, query);
}

void
kiln_filter_clear (KilnFilter *filter)
{
  g_free (filter->events);
  g_free (filter->threads);
  g_free (filter->comms);
  g_free (filter->cpus);
  g_free (filter->addresses);
  g_free (filter->samples);
  g_free (filter->cost_places);
  *filter = (KilnFilter){ 0 };
}
