#include "analysis/kiln-timeline.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-result-private.h"
#include "profile/kiln-id-map.h"

/* What a sample means to the lanes; a wait of the query's event is two of these at once. */
typedef enum
{
  ROLE_COUNTED = 1 << 0,
  ROLE_WAIT = 1 << 1,
  ROLE_MARK = 1 << 2,
} Role;

/* A source is a thread or a CPU. */
typedef struct
{
  KilnTimeline timeline;
  KilnLaneMode mode;
  uint8_t *roles;         /* per sample */
  uint32_t *source_lanes; /* per source, its lane or KILN_NONE */
  uint32_t *samples;      /* those with a role, by lane and then by time */
  uint32_t *starts;       /* per lane and one more: where its own samples start */
} Timeline;

static void
timeline_clear (gpointer data)
{
  Timeline *self = data;

  kiln_analysis_unref ((KilnAnalysis *) self->timeline.analysis);
  for (uint32_t i = 0; i < self->timeline.n_lanes; i++)
    g_free ((gpointer) self->timeline.lanes[i].name);
  g_free ((gpointer) self->timeline.lanes);
  g_free (self->roles);
  g_free (self->source_lanes);
  g_free (self->samples);
  g_free (self->starts);
}

KILN_DEFINE_RESULT (KilnTimeline, kiln_timeline, timeline_clear)

static KilnQuery *
widen_query (const KilnQuery *query)
{
  KilnQuery *wide = kiln_query_copy (query);

  wide->time.base = KILN_TIME_ALL;
  g_clear_pointer (&wide->pids, g_array_unref);
  g_clear_pointer (&wide->tids, g_array_unref);
  g_clear_pointer (&wide->cpus, g_array_unref);
  return wide;
}

bool
kiln_timeline_fits (const KilnTimeline *timeline, const KilnAnalysis *analysis)
{
  g_autoptr (KilnQuery) wide = widen_query (analysis->query);

  return analysis->measure == timeline->analysis->measure
         && kiln_query_counts_alike (wide, timeline->analysis->query);
}

typedef struct
{
  uint32_t index;
  uint32_t n_samples;
  KilnCost cost;
  uint64_t waited;
  uint32_t process; /* its first thread */
  KilnCost process_cost;
} Source;

static uint32_t
get_source (const Timeline *self, const KilnSample *sample)
{
  return self->mode == KILN_LANES_BY_CPU ? sample->cpu : sample->thread;
}

static void
assign_roles (Timeline *self, Source *sources)
{
  const KilnAnalysis *analysis = self->timeline.analysis;
  const KilnProfile *profile = analysis->profile;
  /* A recording can have waits both from context switches and from BPF; they are the same. */
  const KilnEvent *waits = analysis->measure->event;
  uint64_t period;

  for (uint32_t i = 0; i < profile->n_events && waits->kind != KILN_EVENT_WAIT; i++)
    if (profile->events[i].n_samples > 0)
      waits = &profile->events[i];
  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      const KilnSample *sample = &profile->samples[i];
      const KilnEvent *event = &profile->events[sample->event];
      Source *source = &sources[get_source (self, sample)];

      if (kiln_analysis_weigh (analysis, sample, &period))
        {
          self->roles[i] = ROLE_COUNTED;
          kiln_cost_add (&source->cost, (KilnCost){ kiln_profile_get_count (profile, i), period });
        }
      if (event == waits && event->kind == KILN_EVENT_WAIT)
        {
          self->roles[i] |= ROLE_WAIT;
          source->waited += sample->period;
        }
      else if (event != analysis->measure->event
               && (event->kind == KILN_EVENT_TRACEPOINT || event->kind == KILN_EVENT_PROBE))
        self->roles[i] |= ROLE_MARK;
      source->n_samples += self->roles[i] != 0;
    }
}

static int
compare_threads (const void *a, const void *b)
{
  const Source *left = a, *right = b;
  int order = kiln_cost_compare (left->process_cost, right->process_cost);

  if (order == 0 && left->process != right->process)
    return left->process < right->process ? -1 : 1;
  if (order == 0)
    order = kiln_cost_compare (left->cost, right->cost);
  return order ? order : (left->index > right->index) - (left->index < right->index);
}

static void
sort_threads (const KilnProfile *profile, Source *sources, uint32_t n_sources)
{
  g_auto (KilnIdMap) processes = { 0 };

  for (uint32_t i = 0; i < n_sources; i++)
    {
      sources[i].process =
          kiln_id_map_intern (&processes, profile->threads[sources[i].index].process, 0, i);
      kiln_cost_add (&sources[sources[i].process].process_cost, sources[i].cost);
    }
  for (uint32_t i = 0; i < n_sources; i++)
    sources[i].process_cost = sources[sources[i].process].process_cost;
  qsort (sources, n_sources, sizeof *sources, compare_threads);
}

static void
add_to_lane (KilnLane *lane, const Source *source)
{
  kiln_cost_add (&lane->cost, source->cost);
  lane->waited += source->waited;
}

/* Also counts each lane's own samples, into the start of the lane after it. */
static void
make_lanes (Timeline *self, const Source *sources, uint32_t n_sources)
{
  const KilnProfile *profile = self->timeline.analysis->profile;
  bool by_cpu = self->mode == KILN_LANES_BY_CPU;
  KilnLane *lanes = g_new (KilnLane, 2 * (size_t) n_sources + 1), *process = NULL;
  uint32_t n_lanes = 1;

  self->starts = g_new0 (uint32_t, 2 * (size_t) n_sources + 2);
  lanes[0] = (KilnLane){ KILN_LANE_ALL, g_strdup (by_cpu ? _ ("All CPUs") : _ ("All threads")),
                         KILN_NONE, KILN_NONE };
  for (uint32_t i = 0; i < n_sources; i++)
    {
      const Source *source = &sources[i];
      uint32_t lane = 0;

      if (!by_cpu)
        {
          const KilnThread *thread = &profile->threads[source->index];
          if (i > 0 && source[-1].process != source->process)
            process = NULL;
          if (!process && i + 1 < n_sources && source[1].process == source->process)
            {
              process = &lanes[n_lanes++];
              *process = (KilnLane){ KILN_LANE_PROCESS, kiln_format_process (thread), thread->pid,
                                     KILN_NONE };
            }
          lane = n_lanes++;
          lanes[lane] = (KilnLane){ KILN_LANE_THREAD, kiln_format_thread (thread), thread->tid,
                                    source->index };
        }
      else if (source->index != KILN_NO_CPU)
        {
          lane = n_lanes++;
          lanes[lane] = (KilnLane){ KILN_LANE_CPU, g_strdup_printf (_ ("CPU %u"), source->index),
                                    source->index, KILN_NONE };
        }
      add_to_lane (&lanes[0], source);
      if (lane != 0)
        add_to_lane (&lanes[lane], source);
      if (process)
        {
          add_to_lane (process, source);
          process->n_nested++;
        }
      self->source_lanes[source->index] = lane;
      self->starts[lane + 1] = source->n_samples;
    }
  lanes[0].n_nested = n_lanes - 1;
  self->timeline.lanes = lanes;
  self->timeline.n_lanes = n_lanes;
}

static void
sort_samples (Timeline *self)
{
  const KilnProfile *profile = self->timeline.analysis->profile;
  uint32_t n_lanes = self->timeline.n_lanes;

  for (uint32_t i = 0; i < n_lanes; i++)
    self->starts[i + 1] += self->starts[i];

  g_autofree uint32_t *next = g_memdup2 (self->starts, n_lanes * sizeof *next);
  self->samples = g_new (uint32_t, self->starts[n_lanes] + 1);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    if (self->roles[i])
      self->samples[next[self->source_lanes[get_source (self, &profile->samples[i])]]++] = i;
}

KilnTimeline *
kiln_timeline_new (const KilnAnalysis *filtered, KilnLaneMode mode, const KilnCancel *cancel)
{
  const KilnProfile *profile = filtered->profile;
  g_autoptr (KilnQuery) wide = widen_query (filtered->query);
  KilnAnalysis *analysis = kiln_analysis_derive (filtered, wide, cancel);

  if (!analysis)
    return NULL;

  Timeline *self = g_atomic_rc_box_new0 (Timeline);
  uint32_t n_possible = mode == KILN_LANES_BY_CPU ? KILN_NO_CPU + 1 : profile->n_threads,
           n_sources = 0;
  g_autofree Source *sources = g_new0 (Source, n_possible + 1);

  self->timeline.analysis = analysis;
  self->mode = mode;
  self->roles = kiln_rows_new0 (uint8_t, profile->n_samples + 1);
  self->source_lanes = kiln_ids_new (n_possible);
  assign_roles (self, sources);
  for (uint32_t i = 0; i < n_possible; i++)
    if (sources[i].n_samples > 0)
      {
        sources[n_sources] = sources[i];
        sources[n_sources++].index = i;
      }
  if (mode == KILN_LANES_BY_THREAD)
    sort_threads (profile, sources, n_sources);
  make_lanes (self, sources, n_sources);
  sort_samples (self);
  return &self->timeline;
}

typedef struct
{
  uint64_t start, end;
  double per_nanosecond;
  KilnBucket *buckets;
  uint32_t n_buckets;
} Strip;

static uint32_t
find_bucket (const Strip *strip, uint64_t time)
{
  uint64_t bucket = (uint64_t) ((double) (time - strip->start) * strip->per_nanosecond);

  return MIN (bucket, strip->n_buckets - 1);
}

static void
spread_wait (const Strip *strip, const KilnSample *sample, bool counted, bool marked)
{
  uint64_t from = MAX (sample->time, strip->start);
  uint64_t to = sample->time + MIN (sample->period, strip->end - sample->time);

  if (from >= to)
    return;
  strip->buckets[find_bucket (strip, from)].samples += counted;
  for (uint32_t i = find_bucket (strip, from); from < to; i++)
    {
      uint64_t edge = i + 1 < strip->n_buckets
                          ? strip->start + (uint64_t) ((i + 1) / strip->per_nanosecond)
                          : to;
      uint64_t length = CLAMP (edge, from, to) - from;

      strip->buckets[i].waited += length;
      strip->buckets[i].period += counted ? length : 0;
      strip->buckets[i].selected += marked ? length : 0;
      from += length;
    }
}

static void
add_losses (const Timeline *self, uint32_t lane, const Strip *strip)
{
  const KilnProfile *profile = self->timeline.analysis->profile;

  for (uint32_t i = 0; i < profile->n_losses; i++)
    {
      const KilnLoss *loss = &profile->losses[i];
      uint32_t source = self->mode == KILN_LANES_BY_CPU ? loss->cpu : loss->thread;
      uint32_t own = source == KILN_NONE ? KILN_NONE : self->source_lanes[source];

      if (loss->time >= strip->start && loss->time <= strip->end
          && (lane == 0 || (own >= lane && own <= lane + self->timeline.lanes[lane].n_nested)))
        strip->buckets[find_bucket (strip, loss->time)].lost += loss->count;
    }
}

void
kiln_timeline_fill (const KilnTimeline *timeline,
                    uint32_t lane,
                    uint64_t start,
                    uint64_t end,
                    const bool *marks,
                    KilnBucket *buckets,
                    uint32_t n_buckets)
{
  const Timeline *self = (const Timeline *) timeline;
  const KilnSample *samples = timeline->analysis->profile->samples;
  const uint32_t *slots = timeline->analysis->tree->shape->sample_slots;
  const Strip strip = { start, MIN (end, KILN_NO_TIME - 1),
                        n_buckets / (double) MAX (end - start, 1), buckets, n_buckets };
  uint32_t last = self->starts[lane + timeline->lanes[lane].n_nested + 1];

  if (n_buckets == 0)
    return;
  memset (buckets, 0, n_buckets * sizeof *buckets);
  for (uint32_t i = self->starts[lane]; i < last; i++)
    {
      const KilnSample *sample = &samples[self->samples[i]];
      uint8_t role = self->roles[self->samples[i]];
      bool counted = role & ROLE_COUNTED,
           marked = counted && marks && marks[slots[self->samples[i]]];

      if (sample->time > strip.end)
        continue;
      if (role & ROLE_WAIT)
        spread_wait (&strip, sample, counted, marked);
      else if (sample->time >= start)
        {
          KilnBucket *bucket = &buckets[find_bucket (&strip, sample->time)];
          bucket->samples += counted;
          bucket->tracepoints += !counted;
          bucket->period += counted ? sample->period : 0;
          bucket->selected += marked ? sample->period : 0;
        }
    }
  add_losses (self, lane, &strip);
}
