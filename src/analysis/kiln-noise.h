/* Tells a change from sampling noise, and from the spread between runs. */
#pragma once

#include <math.h>

#include "analysis/kiln-cost.h"

/* A cost in the two recordings of a comparison. */
typedef struct
{
  KilnCost before;
  KilnCost after;
  double delta;              /* of the share, in percentage points */
  bool significant;          /* the change of share is beyond sampling noise */
  bool significant_absolute; /* the change of cost is */
  bool unjudged;             /* neither can be told, since a side has no sample counts */
} KilnChange;

/* Return: the change of cost if @absolute, else that of the share; and whether it is significant.
 */
static inline double
kiln_change_get_size (const KilnChange *change, bool absolute)
{
  return absolute ? (double) change->after.period - (double) change->before.period : change->delta;
}

static inline bool
kiln_change_is_significant (const KilnChange *change, bool absolute)
{
  return absolute ? change->significant_absolute : change->significant;
}

/* Returns: whether to show it as a change: it is significant, or nothing says that it is noise. */
static inline bool
kiln_change_stands_out (const KilnChange *change, bool absolute)
{
  return change->unjudged ? kiln_change_get_size (change, absolute) != 0
                          : kiln_change_is_significant (change, absolute);
}

/* Returns: by how many percent the cost grew; NAN if there was none before. */
static inline double
kiln_change_get_growth (const KilnChange *change)
{
  return change->before.period ? kiln_cost_percent (change->after, change->before) - 100 : NAN;
}

/* What one recording contributes to the test.
 *
 * The variance of a cost is the sum of its samples' squared periods. A "square" here is such a
 * square divided by the typical period, so that squares add up to the total like costs do. Where
 * all periods are equal, they are the costs. */
typedef struct
{
  KilnCost total;
  double typical_period; /* the mean period, with each sample weighed by its own period */
  bool uncounted;        /* see KilnEvent */
} KilnNoise;

typedef struct
{
  KilnCost cost;
  KilnCost squares;
  const KilnNoise *noise;
} KilnNoisyCost;

/* If nothing changed, the chance that any of @n_tests such calls finds a significant change is at
 * most 5%. */
KilnChange kiln_change_judge (KilnNoisyCost before, KilnNoisyCost after, size_t n_tests);
/* The same for the means of one or more runs a side. @costs has those of the earlier side first. */
KilnChange kiln_change_judge_runs (const KilnNoisyCost *costs,
                                   uint32_t n_before,
                                   uint32_t n_after,
                                   size_t n_tests);
