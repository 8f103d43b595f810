#include "analysis/kiln-measure.h"

#include <linux/perf_event.h>

#include <math.h>

#define MODIFIER_LETTERS "ukhGHIpPSDeWbRX"
#define GREAT_DIFFERENCE 0.15
/* A gap of up to this many sampling intervals is jitter, not a pause. */
#define JITTER_INTERVALS 3

void
kiln_event_name_parse (const char *name, KilnEventName *parts)
{
  const char *open = strchr (name, '/'), *close = strrchr (name, '/');

  if (open && open != close && open != name)
    {
      parts->pmu = g_strndup (name, open - name);
      parts->base = g_strndup (open + 1, close - open - 1);
      parts->modifiers = g_strdup (close + 1 + (close[1] == ':'));
    }
  else
    {
      parts->pmu = g_strdup ("");
      parts->base = g_strdup (name);
      parts->modifiers = g_strdup ("");
    }

  /* Not every colon starts modifiers, and some versions of perf write "cpu_core/cycles:P/". */
  char *colon = strrchr (parts->base, ':');
  if (colon && colon[1] && !colon[1 + strspn (colon + 1, MODIFIER_LETTERS)]
      && !g_str_has_prefix (parts->base, "probe"))
    {
      g_autofree char *outer = parts->modifiers;
      parts->modifiers = g_strconcat (colon + 1, outer, NULL);
      *colon = '\0';
    }
  /* Terms such as "cycles/period=1000/" follow the name of an event, not that of a PMU. */
  parts->base[strcspn (parts->base, g_str_has_prefix (parts->base, "event=") ? "" : ",")] = '\0';
  if (g_regex_match_simple ("^(period|freq|call-graph|stack-size|max-stack)=", parts->base, 0, 0))
    {
      g_free (parts->base);
      parts->base = parts->pmu;
      parts->pmu = g_strdup ("");
    }
}

void
kiln_event_name_clear (KilnEventName *parts)
{
  g_clear_pointer (&parts->pmu, g_free);
  g_clear_pointer (&parts->base, g_free);
  g_clear_pointer (&parts->modifiers, g_free);
}

char *
kiln_event_get_generic_name (const KilnEvent *event)
{
  static const char *const hardware[] = { "cycles",       "instructions", "cache-references",
                                          "cache-misses", "branches",     "branch-misses" };
  static const char *const aliases[][2] = {
    { "cpu-cycles", "cycles" },    { "branch-instructions", "branches" },
    { "task-clock", "cpu-clock" }, { "faults", "page-faults" },
    { "cs", "context-switches" },  { "migrations", "cpu-migrations" },
    { "offcpu-time", "off-cpu" },
  };
  g_auto (KilnEventName) parts = { 0 };

  /* The upper half of the config names the core type. */
  if (event->type == PERF_TYPE_HARDWARE && (uint32_t) event->config < G_N_ELEMENTS (hardware))
    return g_strdup (hardware[(uint32_t) event->config]);
  kiln_event_name_parse (event->name, &parts);
  for (size_t i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (parts.base, aliases[i][0]))
      return g_strdup (aliases[i][1]);
  return g_steal_pointer (&parts.base);
}

static void
measure_free (gpointer data)
{
  KilnMeasure *measure = data;

  g_free (measure->name);
  g_array_unref (measure->events);
  g_free (measure);
}

static KilnMeasure *
measure_new (const char *name, const KilnEvent *event)
{
  KilnMeasure *measure = g_new (KilnMeasure, 1);

  *measure = (KilnMeasure){ g_strdup (name), event, g_array_new (FALSE, FALSE, sizeof (uint32_t)) };
  return measure;
}

static void
measure_add (KilnMeasure *measure, const KilnProfile *profile, uint32_t event)
{
  g_array_append_val (measure->events, event);
  kiln_cost_add (&measure->total,
                 (KilnCost){ profile->events[event].n_samples, profile->events[event].period });
}

/* Appends @measure: (transfer full), with a number after a name that is in @uses already. */
static void
append_unique (GPtrArray *measures, GHashTable *uses, KilnMeasure *measure)
{
  char *name = measure->name;
  unsigned count = GPOINTER_TO_UINT (g_hash_table_lookup (uses, name)) + 1;

  measure->name = count > 1 ? g_strdup_printf ("%s#%u", name, count) : g_strdup (name);
  g_hash_table_insert (uses, name, GUINT_TO_POINTER (count));
  g_ptr_array_add (measures, measure);
}

/* Adds @event to the one of @sums that has its name without the core type. */
static void
add_to_hybrid_sum (GPtrArray *sums, GHashTable *by_name, const KilnProfile *profile, uint32_t event)
{
  g_auto (KilnEventName) parts = { 0 };

  if (!strchr (profile->events[event].name, '/'))
    return;
  kiln_event_name_parse (profile->events[event].name, &parts);
  if (!g_str_has_prefix (parts.pmu, "cpu_") && !g_str_has_prefix (parts.pmu, "armv")
      && !g_str_has_prefix (parts.pmu, "apple_"))
    return;

  g_autofree char *name =
      g_strconcat (parts.base, *parts.modifiers ? ":" : "", parts.modifiers, NULL);
  KilnMeasure *sum = g_hash_table_lookup (by_name, name);
  if (!sum)
    {
      sum = measure_new (name, &profile->events[event]);
      g_ptr_array_add (sums, sum);
      g_hash_table_insert (by_name, sum->name, sum);
    }
  else if (g_str_equal (sum->event->name, profile->events[event].name)
           || sum->total.period > UINT64_MAX - profile->events[event].period)
    return;
  measure_add (sum, profile, event);
}

GPtrArray *
kiln_measures_list (const KilnProfile *profile)
{
  GPtrArray *measures = g_ptr_array_new_with_free_func (measure_free);
  g_autoptr (GHashTable) uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) sums_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) sums = g_ptr_array_new ();

  for (uint32_t i = 0; i < profile->n_events; i++)
    {
      const KilnEvent *event = &profile->events[i];
      /* Each system call may have an event of its own. */
      KilnMeasure *spans =
          event->kind == KILN_EVENT_SPAN ? g_hash_table_lookup (sums_by_name, event->name) : NULL;

      if (event->n_samples == 0)
        continue;

      KilnMeasure *measure = spans ? spans : measure_new (event->name, event);
      measure_add (measure, profile, i);
      if (!spans)
        append_unique (measures, uses, measure);
      if (event->kind == KILN_EVENT_SPAN)
        g_hash_table_insert (sums_by_name, (gpointer) event->name, measure);
      else
        add_to_hybrid_sum (sums, sums_by_name, profile, i);
    }
  for (uint32_t i = 0; i < sums->len; i++)
    if (((KilnMeasure *) sums->pdata[i])->events->len > 1)
      append_unique (measures, uses, sums->pdata[i]);
    else
      measure_free (sums->pdata[i]);
  return measures;
}

const KilnMeasure *
kiln_measures_find (const GPtrArray *measures, const char *name)
{
  const KilnMeasure *found = NULL;

  /* The default is the first event; on a hybrid CPU, its sum over all kinds of core. */
  for (uint32_t i = measures->len; !name && i-- > 0;)
    if (((KilnMeasure *) measures->pdata[i])->event == ((KilnMeasure *) measures->pdata[0])->event)
      return measures->pdata[i];
  if (!name)
    return NULL;
  for (uint32_t i = 0; i < measures->len; i++)
    if (g_str_equal (((KilnMeasure *) measures->pdata[i])->name, name))
      return measures->pdata[i];
  for (uint32_t i = 0; i < measures->len; i++)
    {
      const KilnMeasure *measure = measures->pdata[i];
      g_autofree char *generic = kiln_event_get_generic_name (measure->event);
      g_auto (KilnEventName) parts = { 0 };

      kiln_event_name_parse (measure->name, &parts);
      if ((g_str_equal (parts.base, name) || g_str_equal (generic, name))
          && (!found || measure->events->len > found->events->len))
        found = measure;
    }
  return found;
}

const KilnMeasure *
kiln_measures_find_opening (const GPtrArray *measures, const KilnProfile *profile)
{
  const KilnMeasure *usual = kiln_measures_find (measures, NULL);
  const KilnMeasure *elapsed = kiln_measures_find (measures, "elapsed");

  if (!elapsed || profile->recording.is_system_wide)
    return usual;

  /* Who recorded cache misses or a tracepoint first wants to see those. */
  const KilnEvent *event = usual->event;
  return event->derived || kiln_event_samples_switches (event)
                 || (kiln_event_samples_running (event)
                     && profile->recording.elapsed_difference >= GREAT_DIFFERENCE)
             ? elapsed
             : usual;
}

double
kiln_profile_get_coverage (const KilnProfile *profile)
{
  uint64_t length = profile->recording.last_time - profile->recording.first_time;
  uint64_t covered = 0, reached = profile->recording.first_time;
  bool is_known = false;

  for (uint32_t i = 0; i < profile->n_samples && profile->samples[i].time != KILN_NO_TIME; i++)
    {
      const KilnSample *sample = &profile->samples[i];
      const KilnEvent *event = &profile->events[sample->event];
      uint64_t interval = event->unit == KILN_UNIT_NANOSECONDS ? sample->period
                          : event->frequency ? UINT64_C (1000000000) / event->frequency
                                             : 0;
      uint64_t gap = sample->time - reached;

      if (!kiln_event_samples_running (event) || interval == 0
          || profile->threads[sample->thread].tid == 0)
        continue;
      covered += gap / JITTER_INTERVALS <= interval ? gap : interval;
      reached = sample->time;
      is_known = true;
    }
  return is_known && length > 0 ? (double) covered / (double) length : NAN;
}
