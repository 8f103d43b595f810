/* Where on the time axis the samples of an analysis lie, and for how long.
 *
 * A sample of a clock or of cycles ends the running time that it stands for. A wait or a span
 * starts at its sample. Any other event is an instant. Elapsed time is shared among threads, so the
 * samples of running and of waiting that it was made from stand in for it.
 */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  KilnAnalysis *ending, *starting; /* (nullable): of the samples that end or start their interval */
  double pace;                     /* nanoseconds per unit of the former; 0 if they are instants */
  uint32_t first_sample, end_sample;
} KilnPlacement;

typedef struct
{
  uint64_t start, end;
  uint64_t period;
  bool starts; /* it is a wait or a span */
} KilnPlaced;

/* Returns: false if cancelled. @self is to be cleared either way. */
bool
kiln_placement_init (KilnPlacement *self, const KilnAnalysis *analysis, const KilnCancel *cancel);
void kiln_placement_clear (KilnPlacement *self);

static inline bool
kiln_placement_weigh (const KilnAnalysis *analysis, uint32_t sample, uint64_t *period)
{
  return analysis && sample >= analysis->filter.first_sample && sample < analysis->filter.end_sample
         && kiln_analysis_weigh (analysis, &analysis->profile->samples[sample], period);
}

/* Returns: whether @sample is selected and has a time. It may reach outside the query's range. */
static inline bool
kiln_placement_find (const KilnPlacement *self,
                     const KilnProfile *profile,
                     uint32_t sample,
                     KilnPlaced *placed)
{
  const KilnSample *row = &profile->samples[sample];

  if (row->time == KILN_NO_TIME)
    return false;
  placed->start = placed->end = row->time;
  placed->starts = !kiln_placement_weigh (self->ending, sample, &placed->period);
  if (!placed->starts)
    placed->start -=
        (uint64_t) MIN ((double) row->period * self->pace, (double) MIN (row->time, UINT32_MAX));
  else if (kiln_placement_weigh (self->starting, sample, &placed->period))
    placed->end += MIN (row->period, KILN_NO_TIME - 1 - row->time);
  else
    return false;
  return true;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnPlacement, kiln_placement_clear)
