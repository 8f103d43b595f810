#include "analysis/kiln-busiest.h"

uint32_t
kiln_analysis_find_busiest_thread (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree uint64_t *periods = g_new0 (uint64_t, profile->n_threads);
  uint32_t busiest = KILN_NONE;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      const KilnSample *sample = &profile->samples[i];
      uint64_t period;

      if (!kiln_analysis_weigh (analysis, sample, &period))
        continue;
      periods[sample->thread] += period;
      if (busiest == KILN_NONE || periods[sample->thread] > periods[busiest])
        busiest = sample->thread;
    }
  return busiest;
}
