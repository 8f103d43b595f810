#include "analysis/kiln-timeline-private.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-result-private.h"
#include "profile/kiln-id-map.h"

static void
timeline_clear (gpointer data)
{
  Timeline *self = data;

  kiln_analysis_unref ((KilnAnalysis *) self->timeline.analysis);
  for (uint32_t i = 0; i < self->timeline.n_lanes; i++)
    g_free ((gpointer) self->timeline.lanes[i].name);
  g_free ((gpointer) self->timeline.lanes);
  kiln_placement_clear (&self->placement);
  g_clear_pointer (&self->intervals, kiln_intervals_unref);
  g_free (self->source_lanes);
}

KILN_DEFINE_RESULT (KilnTimeline, kiln_timeline, timeline_clear)

static KilnQuery *
widen_query (const KilnQuery *query, KilnLaneMode mode)
{
  KilnQuery *wide = kiln_query_copy (query);

  wide->time.base = KILN_TIME_ALL;
  if (mode == KILN_LANES_AS_ONE)
    return wide;
  g_clear_pointer (&wide->pids, g_array_unref);
  g_clear_pointer (&wide->tids, g_array_unref);
  g_clear_pointer (&wide->cpus, g_array_unref);
  return wide;
}

bool
kiln_timeline_fits (const KilnTimeline *timeline, const KilnAnalysis *analysis)
{
  g_autoptr (KilnQuery) wide = widen_query (analysis->query, timeline->mode);

  return analysis->measure == timeline->analysis->measure
         && kiln_query_counts_alike (wide, timeline->analysis->query);
}

typedef struct
{
  uint32_t index;
  bool is_seen;
  KilnCost cost;
  uint64_t waited;
  uint32_t process; /* its first thread */
  KilnCost process_cost;
} Source;

static void
sum_sources (Timeline *self, Source *sources)
{
  const KilnAnalysis *analysis = self->timeline.analysis;
  const KilnProfile *profile = analysis->profile;
  uint64_t period;

  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      const KilnSample *sample = &profile->samples[i];
      const KilnEvent *event = &profile->events[sample->event];
      Source *source = &sources[kiln_timeline_get_source (&self->timeline, sample)];
      bool counts = kiln_placement_weigh (analysis, i, &period);

      if (counts)
        kiln_cost_add (&source->cost, (KilnCost){ kiln_profile_get_count (profile, i), period });
      if (event == self->waits)
        source->waited += sample->period;
      source->is_seen |=
          counts || event == self->waits || kiln_timeline_ticks (&self->timeline, event);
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

static char *
name_lane (const char *name)
{
  return g_strdup (name && *name ? name : _ ("Unnamed"));
}

static void
add_to_lane (KilnLane *lane, const Source *source)
{
  kiln_cost_add (&lane->cost, source->cost);
  lane->waited += source->waited;
}

static void
make_lanes (Timeline *self, const Source *sources, uint32_t n_sources)
{
  const KilnProfile *profile = self->timeline.analysis->profile;
  bool by_cpu = self->timeline.mode == KILN_LANES_BY_CPU;
  KilnLane *lanes = g_new (KilnLane, 2 * (size_t) n_sources + 1), *process = NULL;
  uint32_t n_lanes = 1;

  lanes[0] = (KilnLane){ KILN_LANE_ALL, g_strdup (by_cpu ? _ ("All CPUs") : _ ("All threads")),
                         KILN_NONE, KILN_NONE };
  for (uint32_t i = 0; i < n_sources; i++)
    {
      const Source *source = &sources[i];
      uint32_t lane = 0;

      if (self->timeline.mode == KILN_LANES_BY_THREAD)
        {
          const KilnThread *thread = &profile->threads[source->index];
          if (i > 0 && source[-1].process != source->process)
            process = NULL;
          if (!process && i + 1 < n_sources && source[1].process == source->process)
            {
              process = &lanes[n_lanes++];
              *process = (KilnLane){ KILN_LANE_PROCESS, name_lane (thread->process_name),
                                     thread->pid, KILN_NONE };
            }
          lane = n_lanes++;
          lanes[lane] =
              (KilnLane){ KILN_LANE_THREAD, name_lane (thread->name), thread->tid, source->index };
        }
      else if (by_cpu && source->index != KILN_NO_CPU)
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
          lanes[lane].parent = process - lanes;
          add_to_lane (process, source);
          process->n_nested++;
        }
      self->source_lanes[source->index] = lane;
    }
  lanes[0].n_nested = n_lanes - 1;
  self->timeline.lanes = lanes;
  self->timeline.n_lanes = n_lanes;
}

/* Switch records say exactly when a thread ran, but not on which stack. */
static void
choose_states (Timeline *self)
{
  KilnTimeline *timeline = &self->timeline;
  const KilnAnalysis *analysis = timeline->analysis;
  const KilnProfile *profile = analysis->profile;
  KilnEventKind kind = analysis->measure->event->kind;

  timeline->shows_time =
      self->placement.pace > 0 || kind == KILN_EVENT_WAIT || kind == KILN_EVENT_ELAPSED;
  if (timeline->shows_time && timeline->mode != KILN_LANES_BY_CPU && profile->n_state_changes > 0
      && analysis->total.samples == analysis->measure->total.samples)
    self->intervals = kiln_intervals_new (profile);
  /* A recording can have waits both from context switches and from BPF; they are the same. */
  self->waits = kind == KILN_EVENT_WAIT ? analysis->measure->event : NULL;
  for (uint32_t i = 0; i < profile->n_events && !self->waits; i++)
    if (profile->events[i].kind == KILN_EVENT_WAIT && profile->events[i].n_samples > 0)
      self->waits = &profile->events[i];
  timeline->has_states = self->intervals != NULL;
}

KilnTimeline *
kiln_timeline_new (const KilnAnalysis *filtered, KilnLaneMode mode, const KilnCancel *cancel)
{
  const KilnProfile *profile = filtered->profile;
  g_autoptr (KilnQuery) wide = widen_query (filtered->query, mode);
  KilnAnalysis *analysis = kiln_analysis_derive (filtered, wide, cancel);

  if (!analysis)
    return NULL;

  Timeline *self = g_atomic_rc_box_new0 (Timeline);
  uint32_t n_possible = mode == KILN_LANES_BY_CPU ? KILN_NO_CPU + 1 : profile->n_threads,
           n_sources = 0;
  g_autofree Source *sources = g_new0 (Source, n_possible + 1);

  self->timeline.analysis = analysis;
  self->timeline.mode = mode;
  self->source_lanes = kiln_ids_new (n_possible);
  if (!kiln_placement_init (&self->placement, analysis, cancel))
    {
      kiln_timeline_unref (&self->timeline);
      return NULL;
    }
  choose_states (self);
  sum_sources (self, sources);
  for (uint32_t i = 0; i < n_possible; i++)
    if (sources[i].is_seen)
      {
        sources[n_sources] = sources[i];
        sources[n_sources++].index = i;
      }
  if (mode == KILN_LANES_BY_THREAD)
    sort_threads (profile, sources, n_sources);
  make_lanes (self, sources, n_sources);
  return &self->timeline;
}
