#include "analysis/kiln-placement.h"

#define MAX_PACES 4096

static int
compare_paces (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Two samples of a thread are closest, for their cycles, when it ran all the time between them. */
static double
estimate_pace (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree const KilnSample **last = g_new0 (const KilnSample *, profile->n_threads + 1);
  g_autofree double *paces = g_new (double, MAX_PACES);
  uint32_t n_paces = 0;

  for (uint32_t i = 0; i < profile->n_samples && n_paces < MAX_PACES; i++)
    {
      const KilnSample *sample = &profile->samples[i], *before = last[sample->thread];

      if (&profile->events[sample->event] != analysis->measure->event
          || sample->time == KILN_NO_TIME)
        continue;
      /* perf starts a thread with periods of a few cycles, and those say nothing. */
      if (before && sample->period > 10000)
        paces[n_paces++] = (double) (sample->time - before->time) / (double) sample->period;
      last[sample->thread] = sample;
    }
  qsort (paces, n_paces, sizeof *paces, compare_paces);
  return n_paces ? MIN (paces[n_paces / 4], 2) : 0;
}

/* Returns: (transfer full) (nullable): @analysis for the first event of this @kind, if any. */
static KilnAnalysis *
derive_kind (const KilnAnalysis *analysis, KilnEventKind kind, const KilnCancel *cancel)
{
  const KilnMeasure *measure = kiln_measures_find (analysis->measures, NULL);

  for (uint32_t i = 0; i < analysis->measures->len && measure->event->kind != kind; i++)
    measure = analysis->measures->pdata[i];
  return measure->event->kind == kind ? kiln_analysis_derive_measure (analysis, measure, cancel)
                                      : NULL;
}

bool
kiln_placement_init (KilnPlacement *self, const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  const KilnEvent *event = analysis->measure->event;

  *self = (KilnPlacement){ .first_sample = KILN_NONE };
  if (event->kind == KILN_EVENT_ELAPSED)
    {
      self->ending = derive_kind (analysis, KILN_EVENT_SAMPLED, cancel);
      self->starting = derive_kind (analysis, KILN_EVENT_WAIT, cancel);
    }
  else
    *(kiln_event_has_length (event) ? &self->starting : &self->ending) =
        kiln_analysis_ref (analysis);

  if (self->ending && self->ending->measure->event->kind == KILN_EVENT_SAMPLED
      && !analysis->query->cost_field)
    self->pace = self->ending->unit == KILN_UNIT_NANOSECONDS ? 1
                 : self->ending->unit == KILN_UNIT_CYCLES    ? estimate_pace (self->ending)
                                                             : 0;

  const KilnAnalysis *parts[] = { self->ending, self->starting };
  for (size_t i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i])
      {
        self->first_sample = MIN (self->first_sample, parts[i]->filter.first_sample);
        self->end_sample = MAX (self->end_sample, parts[i]->filter.end_sample);
      }
  return !kiln_is_cancelled (cancel);
}

void
kiln_placement_clear (KilnPlacement *self)
{
  g_clear_pointer (&self->ending, kiln_analysis_unref);
  g_clear_pointer (&self->starting, kiln_analysis_unref);
}
