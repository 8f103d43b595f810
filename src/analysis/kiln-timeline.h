/* Activity over time, in a lane per thread or CPU. Buckets are filled on demand, so that only
 * the lanes on screen cost anything. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef enum
{
  KILN_LANES_BY_THREAD,
  KILN_LANES_BY_CPU,
} KilnLaneMode;

typedef enum
{
  KILN_LANE_ALL,     /* always the first */
  KILN_LANE_PROCESS, /* only for processes with several threads, which follow it */
  KILN_LANE_THREAD,
  KILN_LANE_CPU, /* none if the recording has no CPU numbers */
} KilnLaneKind;

typedef struct
{
  KilnLaneKind kind;
  const char *name;
  uint32_t id;       /* the pid, tid or CPU number */
  uint32_t thread;   /* in the profile's threads; KILN_NONE unless it is a thread's lane */
  uint32_t n_nested; /* how many of the following lanes it sums */
  KilnCost cost;
  uint64_t waited; /* nanoseconds */
} KilnLane;

typedef struct
{
  uint64_t period;   /* of the query's event; waits are spread over their length */
  uint64_t selected; /* the part of it on marked stacks */
  uint64_t waited;   /* nanoseconds, summed over the lane's threads */
  uint64_t lost;
  uint32_t samples;
  uint32_t tracepoints; /* and probe hits, other than the query's event */
} KilnBucket;

typedef struct
{
  /* Of the query without its time range, pids, tids and cpus, since the timeline picks those. */
  const KilnAnalysis *analysis;
  const KilnLane *lanes; /* processes and their threads heaviest first; CPUs by number */
  uint32_t n_lanes;
} KilnTimeline;

/* Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnTimeline *
kiln_timeline_new (const KilnAnalysis *filtered, KilnLaneMode mode, const KilnCancel *cancel);
KilnTimeline *kiln_timeline_ref (const KilnTimeline *result);
void kiln_timeline_unref (KilnTimeline *result);

/* Returns: whether @analysis would give the same timeline, so that none needs to be made. */
bool kiln_timeline_fits (const KilnTimeline *timeline, const KilnAnalysis *analysis);

/* Divides the time from @start to @end, on the recording's clock, evenly among @buckets.
 * @marks: (nullable): from kiln_analysis_mark_slots() on timeline->analysis. */
void kiln_timeline_fill (const KilnTimeline *timeline,
                         uint32_t lane,
                         uint64_t start,
                         uint64_t end,
                         const bool *marks,
                         KilnBucket *buckets,
                         uint32_t n_buckets);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTimeline, kiln_timeline_unref)
