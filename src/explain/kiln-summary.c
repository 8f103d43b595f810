#include "explain/kiln-summary.h"

#include <inttypes.h>

#include "analysis/kiln-format.h"

static int
compare_ranked (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const KilnRanked *) a)->cost, ((const KilnRanked *) b)->cost);
}

GArray *
kiln_summary_rank_threads (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree KilnCost *costs = g_new0 (KilnCost, profile->n_threads + 1);
  GArray *ranking = g_array_new (FALSE, FALSE, sizeof (KilnRanked));
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      kiln_cost_add (&costs[profile->samples[i].thread],
                     (KilnCost){ kiln_profile_get_count (profile, i), period });
  for (uint32_t i = 0; i < profile->n_threads; i++)
    if (costs[i].samples > 0)
      g_array_append_vals (ranking, &(KilnRanked){ i, costs[i] }, 1);
  g_array_sort (ranking, compare_ranked);
  return ranking;
}

GArray *
kiln_summary_rank_binaries (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree KilnCost *costs = g_new0 (KilnCost, profile->n_binaries + 1);
  GArray *ranking = g_array_new (FALSE, FALSE, sizeof (KilnRanked));

  for (uint32_t i = 0; i < profile->n_functions; i++)
    kiln_cost_add (&costs[profile->functions[i].binary], analysis->functions[i].self);
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    if (profile->binaries[i].kind != KILN_BINARY_UNKNOWN
        && profile->binaries[i].kind != KILN_BINARY_TRUNCATED)
      g_array_append_vals (ranking, &(KilnRanked){ i, costs[i] }, 1);
  g_array_sort (ranking, compare_ranked);
  return ranking;
}

char *
kiln_summary_describe_times (const KilnRecording *recording)
{
  uint64_t first = recording->first_time / 1000, last = recording->last_time / 1000;
  g_autofree char *length = kiln_format_duration (recording->last_time - recording->first_time);

  if (recording->last_time == 0)
    return NULL;
  return g_strdup_printf ("%s (%" PRIu64 ".%06" PRIu64 ",%" PRIu64 ".%06" PRIu64 ")", length,
                          first / G_USEC_PER_SEC, first % G_USEC_PER_SEC, last / G_USEC_PER_SEC,
                          last % G_USEC_PER_SEC);
}
