/* Activity over time, in a lane per thread or CPU. Buckets are filled on demand, so that only
 * the lanes on screen cost anything. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef enum
{
  KILN_LANES_BY_THREAD,
  KILN_LANES_BY_CPU,
  KILN_LANES_AS_ONE, /* only the first lane, of the threads and CPUs that the query picks */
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
  uint32_t parent; /* the lane of its process, or else 0 */
} KilnLane;

typedef struct
{
  /* Of the query without what the timeline picks: the time range, pids, tids and cpus. */
  const KilnAnalysis *analysis;
  KilnLaneMode mode;
  const KilnLane *lanes; /* processes and their threads heaviest first; CPUs by number */
  uint32_t n_lanes;
  bool shows_time; /* bars are time spent running, rather than the period of another event */
  bool has_states; /* they come from switch records, rather than from samples */
} KilnTimeline;

/* Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnTimeline *
kiln_timeline_new (const KilnAnalysis *filtered, KilnLaneMode mode, const KilnCancel *cancel);
KilnTimeline *kiln_timeline_ref (const KilnTimeline *result);
void kiln_timeline_unref (KilnTimeline *result);

/* Returns: whether @analysis would give the same timeline, so that none needs to be made. */
bool kiln_timeline_fits (const KilnTimeline *timeline, const KilnAnalysis *analysis);

/* Times are nanoseconds, summed over the lane's threads. */
typedef struct
{
  float bar; /* running time, or else the period */
  float ready, blocked;
  float selected; /* the time or period on stacks with the marked function */
  uint32_t samples;
  uint32_t last_sample;
  uint32_t ticks; /* tracepoints and probe hits, other than the query's event */
  uint32_t lost;
} KilnBucket;

/* The buckets of some lanes over some time: what one picture needs. */
typedef struct
{
  KilnSpan lanes;
  uint64_t start, end; /* since the recording's start, and divided evenly among the buckets */
  uint32_t n_buckets;
  uint32_t function; /* the one to mark, or KILN_NONE */

  KilnBucket *buckets; /* n_buckets for each lane */
  float *peaks;        /* per lane, the bar that fills its height */
} KilnActivity;

/* Fills the buckets and peaks of @activity, whose other fields say what is wanted. */
void
kiln_activity_fill (KilnActivity *activity, const KilnTimeline *timeline, const KilnCancel *cancel);
/* Gives @activity the contents of @other, if that wanted the same. Returns: whether it did. */
bool kiln_activity_copy (KilnActivity *activity, const KilnActivity *other);
void kiln_activity_clear (KilnActivity *activity);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnActivity, kiln_activity_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTimeline, kiln_timeline_unref)
