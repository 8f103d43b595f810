/* Samples are taken as independent draws. Periods differ, so costs are first turned into the
 * number of equal samples that would be as noisy. Then a G-test with Yates's continuity correction
 * is held to a Bonferroni threshold. Several runs must also pass Welch's t-test. */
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

  change.unjudged = before.noise->uncounted || after.noise->uncounted;
  if (change.unjudged)
    return change;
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

/* Returns: the mean of @n runs, as one recording with all their samples would give it. */
static KilnNoisyCost
pool (const KilnNoisyCost *runs, uint32_t n, KilnNoise *noise)
{
  double samples = 0, period = 0, squares = 0, all_samples = 0, all_period = 0;

  *noise = (KilnNoise){ 0 };
  for (const KilnNoisyCost *run = runs; run < runs + n; run++)
    {
      samples += (double) run->cost.samples / n;
      period += (double) run->cost.period / n;
      squares += (double) run->squares.period / n;
      all_samples += (double) run->noise->total.samples / n;
      all_period += (double) run->noise->total.period / n;
      noise->typical_period += run->noise->typical_period / n / n;
      noise->uncounted |= run->noise->uncounted;
    }
  noise->total =
      (KilnCost){ fmin (round (all_samples), 0x1p63), fmin (round (all_period), 0x1p63) };
  return (KilnNoisyCost){
    { fmin (fmax (round (samples), samples > 0), 0x1p63), fmin (round (period), 0x1p63) },
    { 0, fmin (round (squares), 0x1p63) },
    noise,
  };
}

/* Returns: the chance that Student's t with @freedom degrees lies further from 0 than @t. It is the
 * finite series that whole degrees have. */
static double
get_t_tail (double t, uint32_t freedom)
{
  double angle = atan (t / sqrt (freedom)), cosine = cos (angle);
  double term = freedom % 2 ? cosine : 1, sum = 0;

  for (uint32_t power = freedom % 2; power + 2 <= freedom; power += 2)
    {
      sum += term;
      term *= cosine * cosine * (power + 1) / (power + 2);
    }
  return 1 - (freedom % 2 ? (angle + sin (angle) * sum) / G_PI_2 : sin (angle) * sum);
}

typedef struct
{
  double mean, variance;
} Spread;

/* A busy machine multiplies a cost, so costs are taken as logarithms. @least stands in for none. */
static Spread
get_spread (const KilnNoisyCost *runs, uint32_t n, bool absolute, double least)
{
  Spread spread = { 0 };

  for (uint32_t i = 0; i < n; i++)
    {
      double value = absolute ? log ((double) runs[i].cost.period + least)
                              : kiln_cost_percent (runs[i].cost, runs[i].noise->total);
      double step = value - spread.mean;

      spread.mean += step / (i + 1);
      spread.variance += step * (value - spread.mean) / MAX (n - 1, 1);
    }
  return spread;
}

static bool
exceeds_spread (const KilnNoisyCost *costs, uint32_t n, uint32_t m, bool absolute, size_t n_tests)
{
  double least = fmax (costs[0].noise->typical_period, 1);
  Spread a = get_spread (costs, n, absolute, least), b = get_spread (costs + n, m, absolute, least);
  /* A lone run is taken to vary as those of the other side do. */
  double u = (n > 1 ? a.variance : b.variance) / n, v = (m > 1 ? b.variance : a.variance) / m;

  if (u + v == 0)
    return a.mean != b.mean;

  double freedom =
      n == 1 || m == 1 ? n + m - 2 : (u + v) * (u + v) / (u * u / (n - 1) + v * v / (m - 1));
  return get_t_tail (fabs (b.mean - a.mean) / sqrt (u + v), (uint32_t) fmax (round (freedom), 1))
         < FALSE_ALARM_RATE / (double) MAX (n_tests, 1);
}

KilnChange
kiln_change_judge_runs (const KilnNoisyCost *costs,
                        uint32_t n_before,
                        uint32_t n_after,
                        size_t n_tests)
{
  if (n_before == 1 && n_after == 1)
    return kiln_change_judge (costs[0], costs[1], n_tests);

  KilnNoise before, after;
  KilnChange change = kiln_change_judge (pool (costs, n_before, &before),
                                         pool (costs + n_before, n_after, &after), n_tests);

  change.significant = (change.significant || change.unjudged)
                       && exceeds_spread (costs, n_before, n_after, false, n_tests);
  change.significant_absolute = (change.significant_absolute || change.unjudged)
                                && exceeds_spread (costs, n_before, n_after, true, n_tests);
  change.unjudged = false;
  return change;
}
