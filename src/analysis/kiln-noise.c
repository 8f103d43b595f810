/* Samples are taken as independent draws. Periods differ, so costs are first turned into the
 * number of equal samples that would be as noisy. Then a G-test with Yates's continuity correction
 * is held to a Bonferroni threshold. */
#include "analysis/kiln-noise.h"

#include <math.h>

#define FALSE_ALARM_RATE 0.05

KilnNoise
kiln_noise_measure (const KilnAnalysis *analysis)
{
  double squares = 0;
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &analysis->profile->samples[i], &period))
      squares += (double) period * (double) period;
  return (KilnNoise){ analysis->total, squares / (double) MAX (analysis->total.period, 1) };
}

/* Returns: how much period one effective sample of @cost stands for. */
static double
get_weight (KilnCost cost, const KilnNoise *noise)
{
  return fmax (fmax (noise->typical_period, 1),
               (double) cost.period / (double) MAX (cost.samples, 1));
}

static double
deviance (double observed, double expected)
{
  observed += CLAMP (expected - observed, -0.5, 0.5);
  return observed > 0 && expected > 0 ? 2 * observed * log (observed / expected) : 0;
}

/* Returns: G for two counts that should be in the proportion of their exposures. */
static double
compare_counts (double a, double b, double a_exposure, double b_exposure)
{
  double rate = (a + b) / (a_exposure + b_exposure);

  return deviance (a, rate * a_exposure) + deviance (b, rate * b_exposure);
}

static bool
is_significant (double g, size_t n_tests)
{
  /* Below the chi-squared quantile for a single test, the p-value need not be worked out. */
  return g > 3.84 && erfc (sqrt (g / 2)) < FALSE_ALARM_RATE / (double) MAX (n_tests, 1);
}

void
kiln_change_judge (KilnChange *change,
                   const KilnNoise *before,
                   const KilnNoise *after,
                   size_t n_tests)
{
  double a_weight = get_weight (change->before, before),
         b_weight = get_weight (change->after, after);
  double a = (double) change->before.period / a_weight,
         b = (double) change->after.period / b_weight;
  double a_all = (double) before->total.period / a_weight,
         b_all = (double) after->total.period / b_weight;

  change->delta = kiln_cost_percent (change->after, after->total)
                  - kiln_cost_percent (change->before, before->total);
  change->significant =
      a_all > 0 && b_all > 0
      && is_significant (compare_counts (a, b, a_all, b_all)
                             + compare_counts (a_all - a, b_all - b, a_all, b_all),
                         n_tests);
  /* A side without samples says nothing about its own resolution. */
  if (a_all == 0)
    a_weight = b_weight;
  if (b_all == 0)
    b_weight = a_weight;
  change->significant_absolute =
      is_significant (compare_counts (a, b, 1 / a_weight, 1 / b_weight), n_tests);
}
