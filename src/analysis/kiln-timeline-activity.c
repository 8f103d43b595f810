#include "analysis/kiln-timeline-private.h"

typedef struct
{
  const Timeline *timeline;
  KilnActivity *activity;
  uint64_t start, end; /* on the recording's clock */
  double per_nanosecond;
} Filler;

/* Fills @rows with the buckets of the wanted lanes that sum @source. Returns: how many there are.
 */
static inline uint32_t
find_rows (const Filler *self, uint32_t source, KilnBucket *rows[3])
{
  const KilnActivity *activity = self->activity;
  uint32_t n_rows = 0;

  for (uint32_t lane = self->timeline->source_lanes[source]; lane != KILN_NONE;
       lane = lane ? self->timeline->timeline.lanes[lane].parent : KILN_NONE)
    if (lane - activity->lanes.first < activity->lanes.count)
      rows[n_rows++] =
          &activity->buckets[(size_t) (lane - activity->lanes.first) * activity->n_buckets];
  return n_rows;
}

static inline double
get_position (const Filler *self, uint64_t time)
{
  return (double) (CLAMP (time, self->start, self->end) - self->start) * self->per_nanosecond;
}

static inline uint32_t
find_bucket (const Filler *self, uint64_t time)
{
  return MIN ((uint32_t) get_position (self, time), self->activity->n_buckets - 1);
}

/* Adds @amount, spread evenly from @start to @end, to the field at @offset of the buckets of @row.
 */
static inline void
spread (
    const Filler *self, KilnBucket *row, size_t offset, uint64_t start, uint64_t end, double amount)
{
  double from = get_position (self, start), to = get_position (self, end);
  double density = amount / ((double) MAX (end - start, 1) * self->per_nanosecond);

  if (start == end && start >= self->start && start <= self->end)
    G_STRUCT_MEMBER (float, &row[find_bucket (self, start)], offset) += (float) amount;
  for (uint32_t i = (uint32_t) from; i < to && from < to && i < self->activity->n_buckets; i++)
    G_STRUCT_MEMBER (float, &row[i], offset) +=
        (float) (density * (MIN (to, i + 1) - MAX (from, i)));
}

static void
add_sample (
    const Filler *self, KilnBucket *row, uint32_t index, const KilnPlaced *placed, bool marked)
{
  const KilnTimeline *timeline = &self->timeline->timeline;
  uint64_t time = timeline->analysis->profile->samples[index].time;
  double amount = (double) (timeline->shows_time ? placed->end - placed->start : placed->period);

  if (!timeline->has_states)
    spread (self, row,
            timeline->shows_time && placed->starts ? offsetof (KilnBucket, blocked)
                                                   : offsetof (KilnBucket, bar),
            placed->start, placed->end, amount);
  if (marked)
    spread (self, row, offsetof (KilnBucket, selected), placed->start, placed->end, amount);
  if (time >= self->start && time <= self->end
      && !(placed->starts && self->timeline->placement.ending))
    {
      row[find_bucket (self, time)].samples++;
      row[find_bucket (self, time)].last_sample = index;
    }
}

static void
add_samples (const Filler *self, const KilnCancel *cancel)
{
  const KilnTimeline *timeline = &self->timeline->timeline;
  const KilnProfile *profile = timeline->analysis->profile;
  const uint32_t *slots = timeline->analysis->tree->shape->sample_slots;
  g_autofree bool *marks =
      self->activity->function == KILN_NONE
          ? NULL
          : kiln_analysis_mark_slots (timeline->analysis, self->activity->function);
  g_autofree bool *ticks = g_new (bool, profile->n_events + 1);
  bool adds_waits = !timeline->has_states && !self->timeline->placement.starting
                    && timeline->mode == KILN_LANES_BY_THREAD;

  for (uint32_t i = 0; i < profile->n_events; i++)
    ticks[i] = kiln_timeline_ticks (timeline, &profile->events[i]);
  for (uint32_t i = 0; i < profile->n_samples && !kiln_is_cancelled_at (cancel, i); i++)
    {
      const KilnSample *sample = &profile->samples[i];
      KilnBucket *rows[3];
      KilnPlaced placed;
      bool is_placed = kiln_placement_find (&self->timeline->placement, profile, i, &placed);

      if (sample->time == KILN_NO_TIME
          || (is_placed && (placed.end < self->start || placed.start > self->end)))
        continue;
      for (uint32_t n = find_rows (self, kiln_timeline_get_source (timeline, sample), rows);
           n-- > 0;)
        if (is_placed)
          add_sample (self, rows[n], i, &placed, marks && marks[slots[i]]);
        else if (adds_waits && &profile->events[sample->event] == self->timeline->waits)
          spread (self, rows[n], offsetof (KilnBucket, blocked), sample->time,
                  sample->time + MIN (sample->period, KILN_NO_TIME - sample->time),
                  (double) sample->period);
        else if (ticks[sample->event] && sample->time >= self->start && sample->time <= self->end)
          rows[n][find_bucket (self, sample->time)].ticks++;
    }
}

static void
add_states (const Filler *self)
{
  static const size_t offsets[] = { [KILN_THREAD_RUNNING] = offsetof (KilnBucket, bar),
                                    [KILN_THREAD_READY] = offsetof (KilnBucket, ready),
                                    [KILN_THREAD_BLOCKED] = offsetof (KilnBucket, blocked) };
  const KilnIntervals *intervals = self->timeline->intervals;

  for (uint32_t thread = 0; thread < self->timeline->timeline.analysis->profile->n_threads;
       thread++)
    {
      const KilnInterval *first = intervals->rows + intervals->threads[thread].first;
      KilnBucket *rows[3];

      for (uint32_t n = find_rows (self, thread, rows); n-- > 0;)
        for (const KilnInterval *it = first;
             it < first + intervals->threads[thread].count && it->start < self->end; it++)
          if (it->end > self->start && it->state != KILN_THREAD_ABSENT)
            spread (self, rows[n], offsets[it->state], it->start, it->end,
                    (double) (it->end - it->start));
    }
}

static void
add_losses (const Filler *self)
{
  const KilnTimeline *timeline = &self->timeline->timeline;
  const KilnProfile *profile = timeline->analysis->profile;

  for (uint32_t i = 0; i < profile->n_losses; i++)
    {
      const KilnLoss *loss = &profile->losses[i];
      uint32_t source = timeline->mode == KILN_LANES_BY_CPU ? loss->cpu : loss->thread;
      KilnBucket *rows[3] = { self->activity->buckets };
      uint32_t n = source != KILN_NONE && self->timeline->source_lanes[source] != KILN_NONE
                       ? find_rows (self, source, rows)
                       : self->activity->lanes.first == 0;

      while (loss->time >= self->start && loss->time <= self->end && n-- > 0)
        rows[n][find_bucket (self, loss->time)].lost += MIN (loss->count, UINT16_MAX * 256);
    }
}

static int
compare_bars (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

/* Returns: nearly the greatest bar, so that one outlier does not flatten a lane. */
static float
find_peak (const KilnBucket *buckets, uint32_t n_buckets)
{
  g_autofree float *bars = g_new (float, n_buckets);
  uint32_t count = 0;

  for (uint32_t i = 0; i < n_buckets; i++)
    if (buckets[i].bar + buckets[i].ready > 0)
      bars[count++] = buckets[i].bar + buckets[i].ready;
  qsort (bars, count, sizeof *bars, compare_bars);
  return count ? bars[count - 1 - count / 50] : 1;
}

/* A thread or CPU that runs throughout fills its lane. For other events they share one scale. */
static void
find_peaks (KilnActivity *activity, const KilnTimeline *timeline)
{
  float single = timeline->shows_time
                     ? (float) (activity->end - activity->start) / (float) activity->n_buckets
                     : 0;

  for (uint32_t i = 0; i < activity->lanes.count && activity->lanes.first + i < timeline->n_lanes;
       i++)
    {
      KilnLaneKind kind = timeline->lanes[activity->lanes.first + i].kind;
      bool is_single = kind == KILN_LANE_THREAD || kind == KILN_LANE_CPU;

      if (!is_single || !timeline->shows_time)
        activity->peaks[i] =
            find_peak (&activity->buckets[(size_t) i * activity->n_buckets], activity->n_buckets);
      if (is_single)
        single = MAX (single, activity->peaks[i]);
    }
  for (uint32_t i = 0; i < activity->lanes.count; i++)
    activity->peaks[i] = MAX (activity->peaks[i], single);
}

void
kiln_activity_fill (KilnActivity *activity, const KilnTimeline *timeline, const KilnCancel *cancel)
{
  uint64_t first_time = timeline->analysis->profile->recording.first_time;
  const KilnSpan *lanes = &activity->lanes;
  activity->buckets = g_new0 (KilnBucket, (size_t) lanes->count * activity->n_buckets);
  activity->peaks = g_new0 (float, lanes->count);

  const Filler filler = { (const Timeline *) timeline, activity,
                          first_time + MIN (activity->start, KILN_NO_TIME - 1 - first_time),
                          first_time + MIN (activity->end, KILN_NO_TIME - 1 - first_time),
                          activity->n_buckets / (double) MAX (activity->end - activity->start, 1) };
  add_samples (&filler, cancel);
  if (timeline->has_states)
    add_states (&filler);
  add_losses (&filler);
  find_peaks (activity, timeline);
}

bool
kiln_activity_copy (KilnActivity *activity, const KilnActivity *other)
{
  if (!other->buckets || activity->lanes.first != other->lanes.first
      || activity->lanes.count != other->lanes.count || activity->start != other->start
      || activity->end != other->end || activity->n_buckets != other->n_buckets
      || activity->function != other->function)
    return false;
  activity->buckets =
      g_memdup2 (other->buckets, sizeof (KilnBucket) * other->lanes.count * other->n_buckets);
  activity->peaks = g_memdup2 (other->peaks, sizeof (float) * other->lanes.count);
  return true;
}

void
kiln_activity_clear (KilnActivity *activity)
{
  g_clear_pointer (&activity->buckets, g_free);
  g_clear_pointer (&activity->peaks, g_free);
}
