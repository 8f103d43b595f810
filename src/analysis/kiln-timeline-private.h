#pragma once

#include "analysis/kiln-placement.h"
#include "analysis/kiln-timeline.h"
#include "analysis/kiln-waits.h"

/* A source is a thread or a CPU. */
typedef struct
{
  KilnTimeline timeline;
  KilnPlacement placement;
  KilnIntervals *intervals; /* (nullable) */
  const KilnEvent *waits;   /* (nullable) */
  uint32_t *source_lanes;   /* per source, its lane or KILN_NONE */
} Timeline;

static inline uint32_t
kiln_timeline_get_source (const KilnTimeline *timeline, const KilnSample *sample)
{
  return timeline->mode == KILN_LANES_BY_CPU ? sample->cpu : sample->thread;
}

/* Returns: whether @event is drawn as ticks. The scheduler's are not, as the states show them. */
static inline bool
kiln_timeline_ticks (const KilnTimeline *timeline, const KilnEvent *event)
{
  return (event->kind == KILN_EVENT_TRACEPOINT || event->kind == KILN_EVENT_PROBE)
         && event != timeline->analysis->measure->event
         && !(timeline->has_states && g_str_has_prefix (event->name, "sched:"));
}
