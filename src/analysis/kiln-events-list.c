#include "analysis/kiln-events-list.h"

#include "analysis/kiln-fields.h"
#include "profile/kiln-id-map.h"

static bool
is_recorded (const KilnEvent *event)
{
  return !event->derived;
}

static bool
is_span (const KilnEvent *event)
{
  return event->kind == KILN_EVENT_SPAN;
}

/* Sets up the filters of @analysis for the events that @fit, or for its own if that is NULL. */
static void
init_filter (KilnFilter *filter, const KilnAnalysis *analysis, bool (*fit) (const KilnEvent *))
{
  const KilnProfile *profile = analysis->profile;
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  const KilnEvent like = { .kind = fit == is_span ? KILN_EVENT_SPAN : KILN_EVENT_SAMPLED };
  KilnQuery query = *analysis->query;

  for (uint32_t i = 0; fit && i < profile->n_events; i++)
    if (fit (&profile->events[i]))
      g_array_append_val (events, i);
  query.cost_field = NULL;
  kiln_filter_init (filter, profile, &query,
                    fit ? &(KilnMeasure){ .event = &like, .events = events } : analysis->measure);
}

static bool
weigh (const KilnFilter *filter, const KilnAnalysis *analysis, uint32_t sample, uint64_t *period)
{
  return kiln_filter_weigh (filter, &analysis->profile->samples[sample], period)
         && analysis->tree->shape->sample_slots[sample] != KILN_NONE;
}

GArray *
kiln_analysis_list_samples (const KilnAnalysis *analysis,
                            bool all_events,
                            uint32_t max_count,
                            uint32_t *n_selected,
                            const KilnCancel *cancel)
{
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_auto (KilnFilter) filter;
  uint32_t count = 0;
  uint64_t period;

  init_filter (&filter, analysis, all_events ? is_recorded : NULL);
  for (uint32_t i = filter.first_sample; i < filter.end_sample; i++)
    {
      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (weigh (&filter, analysis, i, &period) && (count++ < max_count || max_count == 0))
        g_array_append_val (samples, i);
    }
  if (n_selected)
    *n_selected = count;
  return g_steal_pointer (&samples);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const KilnSpanTotal *) a)->cost, ((const KilnSpanTotal *) b)->cost);
}

GArray *
kiln_analysis_total_spans (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  const KilnProfile *profile = analysis->profile;
  g_autoptr (GArray) totals = g_array_new (FALSE, TRUE, sizeof (KilnSpanTotal));
  g_autofree uint32_t *places = kiln_fields_find (profile, KILN_SYSCALL_FIELD);
  g_auto (KilnIdMap) by_name = { 0 };
  g_auto (KilnFilter) filter;
  uint64_t period;

  init_filter (&filter, analysis, is_span);
  for (uint32_t i = filter.first_sample; i < filter.end_sample; i++)
    {
      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (!weigh (&filter, analysis, i, &period))
        continue;

      uint16_t event = profile->samples[i].event;
      const uint64_t *values = kiln_profile_get_field_values (profile, i);
      const char *name = profile->events[event].span_name;
      if (!name)
        name = values ? profile->field_texts[values[places[event]]] : "";

      uint32_t id = kiln_id_map_intern (&by_name, (uintptr_t) name, 0, totals->len);
      if (id == totals->len)
        g_array_append_vals (totals, &(KilnSpanTotal){ name, .longest_sample = i }, 1);

      KilnSpanTotal *total = &g_array_index (totals, KilnSpanTotal, id);
      kiln_cost_add (&total->cost, (KilnCost){ 1, period });
      if (period > total->longest)
        *total = (KilnSpanTotal){ name, total->cost, period, i };
    }
  g_array_sort (totals, compare_totals);
  return g_steal_pointer (&totals);
}
