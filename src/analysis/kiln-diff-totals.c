/* What the runs of a comparison have in common, their totals, and whether those got worse. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-diff-private.h"

#define USUAL_TICK 1e6
/* Other programs bear on elapsed time most, so it is held to a level that is this much stricter. */
#define ELAPSED_STRICTNESS 5
/* A gate runs on every change, so its false alarms must be rare. */
#define TOTAL_STRICTNESS 2

static bool
counts_processor (const KilnEvent *event)
{
  /* The names are those of imported files. */
  return kiln_event_samples_running (event)
         && !g_strv_contains ((const char *[]){ "elapsed", "wall", NULL }, event->name);
}

double
kiln_profile_get_tick (const KilnProfile *profile)
{
  for (const KilnEvent *event = profile->events; event < profile->events + profile->n_events;
       event++)
    if (counts_processor (event) && event->n_samples > 0 && !event->uncounted)
      return event->unit == KILN_UNIT_NANOSECONDS
                 ? (double) event->period / (double) event->n_samples
             : event->frequency ? 1e9 / (double) event->frequency
                                : USUAL_TICK;
  return USUAL_TICK;
}

/* Returns: (nullable): the measure of @analysis that counts what @wanted counts. */
static const KilnMeasure *
find_like (const KilnAnalysis *analysis, const KilnMeasure *wanted)
{
  g_autofree char *generic = kiln_event_get_generic_name (wanted->event);
  const KilnMeasure *found = kiln_measures_find (analysis->measures, wanted->name);

  if (!found)
    found = kiln_measures_find (analysis->measures, generic);
  /* Each format has its own name for processor time. */
  for (uint32_t i = 0; !found && i < analysis->measures->len; i++)
    {
      const KilnMeasure *measure = analysis->measures->pdata[i];

      if (counts_processor (wanted->event) && counts_processor (measure->event)
          && measure->event->unit == wanted->event->unit)
        found = measure;
    }
  return found && found->event->unit == wanted->event->unit ? found : NULL;
}

/* Returns: (nullable): a run that has nothing like @wanted. */
static const KilnRun *
find_lacking (const KilnOwnedDiff *self, const KilnMeasure *wanted)
{
  for (const KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    if (!find_like (run->analysis, wanted))
      return run;
  return NULL;
}

/* Returns: (nullable): the measure of @analysis for processor time, if all runs have it. */
static const KilnMeasure *
find_processor (const KilnOwnedDiff *self, const KilnAnalysis *analysis)
{
  if (counts_processor (analysis->measure->event) && !find_lacking (self, analysis->measure))
    return analysis->measure;
  for (uint32_t i = 0; i < analysis->measures->len; i++)
    {
      const KilnMeasure *measure = analysis->measures->pdata[i];
      g_autofree char *generic = kiln_event_get_generic_name (measure->event);
      const KilnMeasure *sum = kiln_measures_find (analysis->measures, generic);

      if (counts_processor (measure->event) && !find_lacking (self, measure))
        return sum ? sum : measure;
    }
  return NULL;
}

/* Has @query select only the sampled addresses in the @kernel, or only those outside it. */
static void
narrow_scope (KilnQuery *query, const KilnProfile *profile, bool kernel)
{
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();
  g_auto (GStrv) chosen = query->dsos;

  /* An empty list would select all. */
  g_strv_builder_add (kept, "");
  for (const KilnBinary *binary = profile->binaries;
       binary < profile->binaries + profile->n_binaries; binary++)
    if (kernel
            == (binary->kind == KILN_BINARY_KERNEL || binary->kind == KILN_BINARY_KERNEL_MODULE
                || binary->kind == KILN_BINARY_BPF)
        && (!chosen || !*chosen || g_strv_contains ((const char *const *) chosen, binary->name)
            || (binary->path && g_strv_contains ((const char *const *) chosen, binary->path))))
      g_strv_builder_add (kept, binary->path ? binary->path : binary->name);
  query->dsos = g_strv_builder_end (kept);
}

/* Returns: (transfer full) (nullable): the analysis of @run for what @wanted counts in the scope
 * that all runs have, and for the rest of the query. */
static KilnAnalysis *
analyse_like (const KilnOwnedDiff *self,
              const KilnRun *run,
              const KilnMeasure *wanted,
              const KilnCancel *cancel)
{
  const KilnMeasure *like = find_like (run->analysis, wanted);
  g_autoptr (KilnQuery) query = kiln_query_copy (self->asked->query);

  g_free (query->event);
  query->event = g_strdup (like->name);
  if (run->analysis->profile != self->asked->profile)
    kiln_query_translate (query, self->asked->profile, run->analysis->profile);
  if (!like->event->derived
      && ((self->diff.user_only && !like->event->excludes_kernel)
          || (self->diff.kernel_only && !like->event->excludes_user)))
    narrow_scope (query, run->analysis->profile, self->diff.kernel_only);
  return kiln_analysis_derive (run->analysis, query, cancel);
}

static bool
settle_scope (KilnOwnedDiff *self, const KilnMeasure *wanted, GError **error)
{
  uint32_t n_user = 0, n_kernel = 0;

  for (const KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    {
      n_user += find_like (run->analysis, wanted)->event->excludes_kernel;
      n_kernel += find_like (run->analysis, wanted)->event->excludes_user;
    }
  self->diff.user_only = n_user % self->n_runs > 0;
  self->diff.kernel_only = n_kernel % self->n_runs > 0;
  if (n_user == 0 || n_kernel == 0 || !(self->diff.user_only || self->diff.kernel_only))
    return true;
  g_set_error_literal (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS,
                       _ ("One recording covers only user code and another only the kernel. Record "
                          "both with the same event."));
  return false;
}

bool
kiln_diff_align_runs (KilnOwnedDiff *self, const KilnCancel *cancel, GError **error)
{
  const KilnMeasure *wanted = self->asked->measure, *processor = find_processor (self, self->asked);

  for (const KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    if (run->analysis->measures->len == 0)
      {
        g_set_error_literal (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS,
                             _ ("A recording without samples cannot be compared."));
        return false;
      }
  if (wanted->event->kind == KILN_EVENT_ELAPSED && processor && find_lacking (self, wanted))
    wanted = processor;
  if (find_lacking (self, wanted))
    {
      g_set_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS,
                   _ ("The recordings count different things: %s before and %s after. Record both "
                      "with the same event."),
                   find_lacking (self, wanted)->analysis->measure->name, wanted->name);
      return false;
    }
  if (!settle_scope (self, wanted->event->derived && processor ? processor : wanted, error))
    return false;
  for (KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    {
      g_autoptr (KilnAnalysis) known = run->analysis;

      if (!(run->analysis = analyse_like (self, run, wanted, cancel)))
        return false;
    }
  return true;
}

/* @noises has the total of each run. */
static KilnChange
judge_totals (const KilnOwnedDiff *self, const KilnNoise *noises, size_t n_tests)
{
  g_autofree KilnNoisyCost *costs = g_new (KilnNoisyCost, self->n_runs);

  for (uint32_t i = 0; i < self->n_runs; i++)
    costs[i] = (KilnNoisyCost){ noises[i].total, noises[i].total, &noises[i] };
  return kiln_change_judge_runs (costs, self->diff.n_before, self->diff.n_after, n_tests);
}

static KilnNoise
get_length_noise (const KilnProfile *profile, uint64_t length)
{
  double tick = fmax (kiln_profile_get_tick (profile), 1);

  return (KilnNoise){ { fmin (ceil ((double) length / tick), 0x1p63), length }, tick };
}

static uint64_t
sum_preempted (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  uint64_t sum = 0, period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period)
        && kiln_profile_get_wait_kind (profile, profile->samples[i].stack) == KILN_WAIT_PREEMPTED)
      sum += period;
  return sum;
}

/* Sets @noises to each run's total of @wanted, and @unhindered: (nullable): to that less the waits
 * for a CPU. Returns: false if cancelled. */
static bool
sum_measure (const KilnOwnedDiff *self,
             const KilnMeasure *wanted,
             KilnNoise *noises,
             KilnNoise *unhindered,
             const KilnCancel *cancel)
{
  for (uint32_t i = 0; i < self->n_runs; i++)
    {
      const KilnRun *run = &self->runs[i];
      bool is_known = find_like (run->analysis, wanted) == run->analysis->measure;
      g_autoptr (KilnAnalysis) analysis =
          is_known ? kiln_analysis_ref (run->analysis) : analyse_like (self, run, wanted, cancel);

      if (!analysis)
        return false;

      KilnCost total = analysis->total;
      if (unhindered)
        unhindered[i] =
            get_length_noise (analysis->profile, total.period - sum_preempted (analysis));
      noises[i] = wanted->event->derived ? get_length_noise (analysis->profile, total.period)
                  : is_known
                      ? run->noise
                      : (KilnNoise){ total, (double) total.period / (double) MAX (total.samples, 1),
                                     analysis->measure->event->uncounted };
    }
  return true;
}

/* Sets @noises to the time that each run's samples cover. Returns: whether all have one.
 */
static bool
measure_lengths (const KilnOwnedDiff *self, KilnNoise *noises)
{
  for (uint32_t i = 0; i < self->n_runs; i++)
    {
      const KilnProfile *profile = self->runs[i].analysis->profile;

      if (profile->recording.last_time == profile->recording.first_time
          || profile->recording.n_recordings > 1)
        return false;
      noises[i] =
          get_length_noise (profile, profile->recording.last_time - profile->recording.first_time
                                         + (uint64_t) fmin (kiln_profile_get_tick (profile), 1e9));
    }
  return true;
}

static bool
selects_all (const KilnAnalysis *analysis)
{
  return analysis->total.period == analysis->unfiltered.period;
}

static bool
is_cut_short (const KilnAnalysis *analysis)
{
  g_autofree KilnCost *costs = kiln_analysis_sum_threads (analysis);
  uint32_t busiest = 0;

  for (uint32_t i = 0; i < analysis->profile->n_threads; i++)
    if (kiln_cost_compare (costs[i], costs[busiest]) < 0)
      busiest = i;
  return !analysis->profile->recording.format && costs[busiest].samples > 0
         && !analysis->profile->threads[busiest].exited;
}

bool
kiln_diff_sum_totals (KilnOwnedDiff *self, const KilnCancel *cancel)
{
  KilnDiff *diff = &self->diff;
  g_autofree KilnNoise *noises = g_new (KilnNoise, self->n_runs);
  g_autofree KilnNoise *unhindered = g_new (KilnNoise, self->n_runs);
  const KilnMeasure *processor = find_processor (self, diff->after);
  const KilnMeasure *elapsed = kiln_measures_find (diff->after->measures, "elapsed");

  for (uint32_t i = 0; i < self->n_runs; i++)
    noises[i] = self->runs[i].noise;
  diff->total = judge_totals (self, noises, TOTAL_STRICTNESS);
  if (diff->after->query->cost_field)
    processor = elapsed = NULL;
  diff->total_is_time = diff->after->measure == processor || diff->after->measure == elapsed;
  diff->cut_short = is_cut_short (diff->before) || is_cut_short (diff->after);
  if (processor && sum_measure (self, processor, noises, NULL, cancel))
    {
      diff->processor = judge_totals (self, noises, TOTAL_STRICTNESS);
      diff->processor_unit = processor->event->unit;
    }
  if (elapsed && !find_lacking (self, elapsed)
      && sum_measure (self, elapsed, noises, unhindered, cancel))
    {
      diff->elapsed = judge_totals (self, noises, ELAPSED_STRICTNESS);
      diff->unhindered = judge_totals (self, unhindered, ELAPSED_STRICTNESS);
    }
  else if (processor && selects_all (self->asked) && measure_lengths (self, noises))
    diff->elapsed = diff->unhindered = judge_totals (self, noises, ELAPSED_STRICTNESS);
  return !kiln_is_cancelled (cancel);
}

int
kiln_diff_get_pace (const KilnDiff *diff)
{
  bool has_risen = diff->elapsed.after.period > diff->elapsed.before.period;

  if (!diff->elapsed.significant_absolute || !diff->unhindered.significant_absolute
      || has_risen != (diff->unhindered.after.period > diff->unhindered.before.period))
    return 0;
  return has_risen ? -1 : 1;
}

static void
check (GArray *found, KilnRegression what, const KilnChange *change, KilnGate gate)
{
  what.rise = !gate.absolute               ? change->delta
              : change->before.period == 0 ? INFINITY
                                           : kiln_change_get_growth (change);
  if (kiln_change_stands_out (change, gate.absolute) && what.rise > gate.limit)
    g_array_append_val (found, what);
}

GArray *
kiln_diff_find_regressions (const KilnDiff *diff, KilnGate gate)
{
  const KilnDiffRow *row = gate.row;
  GArray *found = g_array_new (FALSE, FALSE, sizeof (KilnRegression));

  if (row)
    {
      /* A function that was named beforehand is a single test. */
      g_autofree KilnChange *changes =
          kiln_diff_judge ((const KilnOwnedDiff *) diff, kiln_sum_inclusive, NULL, 1);

      check (found, (KilnRegression){ .row = row }, &changes[row - diff->rows], gate);
    }
  else if (!gate.absolute)
    for (row = diff->rows; row < diff->rows + diff->n_rows; row++)
      check (found, (KilnRegression){ .row = row }, &row->self, gate);
  else if (gate.event_only || !diff->total_is_time)
    check (found, (KilnRegression){ &diff->total }, &diff->total, gate);
  /* More processor time is a fair price for a run that ends sooner. */
  else if (kiln_diff_get_pace (diff) <= 0)
    {
      if (kiln_diff_get_pace (diff) < 0 && kiln_change_get_growth (&diff->unhindered) > gate.limit)
        check (found, (KilnRegression){ &diff->elapsed }, &diff->elapsed, gate);
      check (found, (KilnRegression){ &diff->processor }, &diff->processor, gate);
    }
  return found;
}
