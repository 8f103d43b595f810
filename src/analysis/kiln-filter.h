/* Decides which samples a query selects by event, time, thread, CPU and sampled address. Focus
 * and drop go by the whole stack: see kiln_analysis_weigh(). */
#pragma once

#include "analysis/kiln-measure.h"
#include "analysis/kiln-query.h"

typedef struct
{
  uint32_t first_sample; /* no sample outside [first_sample, end_sample) is selected */
  uint32_t end_sample;

  /*< private >*/
  const KilnProfile *profile;
  bool *events, *threads, *comms, *cpus, *addresses; /* all but the first: NULL for all */
  bool *samples;                                     /* (nullable): those that meet the condition */
  uint32_t *cost_places; /* (nullable): per event, of the field that is the cost */
  bool clips;
  uint64_t start, end;
} KilnFilter;

/* @measure stands in for the query's event. @profile must outlive @filter. */
void kiln_filter_init (KilnFilter *filter,
                       const KilnProfile *profile,
                       const KilnQuery *query,
                       const KilnMeasure *measure);
void kiln_filter_clear (KilnFilter *filter);

bool kiln_filter_weigh_fields (const KilnFilter *filter, uint32_t sample, uint64_t *period);

/* @sample must lie between first_sample and end_sample. Sets *@period to what it counts for,
 * which for one with a length is the part inside the time range. Returns: whether it is selected.
 */
static inline bool
kiln_filter_weigh (const KilnFilter *filter, const KilnSample *sample, uint64_t *period)
{
  if (!filter->events[sample->event] || (filter->threads && !filter->threads[sample->thread])
      || (filter->comms && !filter->comms[sample->comm])
      || (filter->cpus && !filter->cpus[sample->cpu])
      || (filter->addresses && !filter->addresses[filter->profile->stacks[sample->stack].address]))
    return false;
  *period = sample->period;
  if (G_UNLIKELY (filter->samples || filter->cost_places)
      && !kiln_filter_weigh_fields (filter, sample - filter->profile->samples, period))
    return false;
  if (!filter->clips)
    return true;

  uint64_t from = MAX (sample->time, filter->start);
  uint64_t to = sample->time + MIN (sample->period, filter->end - sample->time);
  *period = to > from ? to - from : 0;
  return *period > 0 || (sample->period == 0 && sample->time >= filter->start);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnFilter, kiln_filter_clear)
