/* Samples are taken as independent draws. Periods differ, so costs are first turned into the
 * number of equal samples that would be as noisy. Then a G-test with Yates's continuity correction
 * is held to a Bonferroni threshold. */
#include "analysis/kiln-noise.h"

#define FALSE_ALARM_RATE 0.05

/* Returns: how many times the typical period the samples of a cost have, and at least 1. Both sides
 * are taken together, since either may have missed a rare long period. */
static double
get_coarseness (KilnNoisyCost a, KilnNoisyCost b)
{
  double a_typical = fmax (a.noise->typical_period, 1),
         b_typical = fmax (b.noise->typical_period, 1);

  return fmax (((double) a.squares.period / a_typical + (double) b.squares.period / b_typical)
                   / ((double) a.cost.period / a_typical + (double) b.cost.period / b_typical),
               1);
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

KilnChange
kiln_change_judge (KilnNoisyCost before, KilnNoisyCost after, size_t n_tests)
{
  /* A weight is the period that one effective sample stands for. */
  double coarseness = get_coarseness (before, after);
  double a_weight = coarseness * fmax (before.noise->typical_period, 1),
         b_weight = coarseness * fmax (after.noise->typical_period, 1);
  double a = (double) before.cost.period / a_weight, b = (double) after.cost.period / b_weight;
  double a_all = (double) before.noise->total.period / a_weight,
         b_all = (double) after.noise->total.period / b_weight;
  KilnChange change = { before.cost, after.cost,
                        kiln_cost_percent (after.cost, after.noise->total)
                            - kiln_cost_percent (before.cost, before.noise->total) };

  change.significant = a_all > 0 && b_all > 0
                       && is_significant (compare_counts (a, b, a_all, b_all)
                                              + compare_counts (a_all - a, b_all - b, a_all, b_all),
                                          n_tests);
  /* A side without samples says nothing about its own resolution. */
  if (a_all == 0)
    a_weight = b_weight;
  if (b_all == 0)
    b_weight = a_weight;
  change.significant_absolute =
      is_significant (compare_counts (a, b, 1 / a_weight, 1 / b_weight), n_tests);
  return change;
}
