#include "model/kiln-activity.h"

#define MIN_BUCKETS 24
#define SAMPLES_PER_BUCKET 24

static int
compare_periods (const void *a, const void *b)
{
  return (*(const uint64_t *) a > *(const uint64_t *) b)
         - (*(const uint64_t *) a < *(const uint64_t *) b);
}

/* Returns: nearly the greatest period, so that one outlier does not flatten a lane. */
static uint64_t
find_peak (const KilnBucket *buckets, uint32_t n_buckets)
{
  g_autofree uint64_t *periods = g_new (uint64_t, n_buckets);
  uint32_t count = 0;

  for (uint32_t i = 0; i < n_buckets; i++)
    if (buckets[i].period > 0)
      periods[count++] = buckets[i].period;
  qsort (periods, count, sizeof *periods, compare_periods);
  return count ? periods[count - 1 - count / 50] : 1;
}

void
kiln_activity_fill (KilnActivity *activity,
                    const KilnTimeline *timeline,
                    uint32_t function,
                    const KilnCancel *cancel)
{
  const KilnAnalysis *analysis = timeline->analysis;
  const KilnRecording *recording = &analysis->profile->recording;
  g_autofree bool *marks =
      function == KILN_NONE ? NULL : kiln_analysis_mark_slots (analysis, function);
  double length = recording->last_time - recording->first_time;
  double supported = analysis->total.samples * (activity->to - activity->from) / SAMPLES_PER_BUCKET;
  KilnSpan *lanes = &activity->lanes;
  uint64_t shared_peak = 1;

  lanes->first = MIN (lanes->first, timeline->n_lanes);
  lanes->count = MIN (lanes->count, timeline->n_lanes - lanes->first);
  if (analysis->measure->event->kind == KILN_EVENT_SAMPLED)
    activity->n_buckets = MIN (activity->n_buckets, MAX (supported, MIN_BUCKETS));
  activity->buckets = g_new0 (KilnBucket, (size_t) lanes->count * activity->n_buckets);
  activity->peaks = g_new0 (uint64_t, lanes->count);

  for (uint32_t i = 0; i < lanes->count && !kiln_is_cancelled (cancel); i++)
    {
      KilnBucket *buckets = &activity->buckets[i * activity->n_buckets];

      kiln_timeline_fill (timeline, lanes->first + i,
                          recording->first_time + (uint64_t) (activity->from * length),
                          recording->first_time + (uint64_t) (activity->to * length), marks,
                          buckets, activity->n_buckets);
      activity->peaks[i] = find_peak (buckets, activity->n_buckets);
      if (timeline->lanes[lanes->first + i].n_nested == 0)
        shared_peak = MAX (shared_peak, activity->peaks[i]);
    }

  /* Single threads and CPUs are there to be compared, so they have one scale. */
  for (uint32_t i = 0; i < lanes->count; i++)
    activity->peaks[i] = MAX (activity->peaks[i], shared_peak);
}

void
kiln_activity_clear (KilnActivity *activity)
{
  g_clear_pointer (&activity->buckets, g_free);
  g_clear_pointer (&activity->peaks, g_free);
}
