/* What the analysis counts, and the small types that all of it shares. */
#pragma once

#include "profile/kiln-profile.h"

/* Cost is the sum of periods. The samples behind it say how far it can be trusted. */
typedef struct
{
  uint64_t samples;
  uint64_t period;
} KilnCost;

static inline void
kiln_cost_add (KilnCost *sum, KilnCost cost)
{
  sum->samples += cost.samples;
  sum->period += cost.period;
}

static inline KilnCost
kiln_cost_subtract (KilnCost whole, KilnCost part)
{
  return (KilnCost){ whole.samples - part.samples, whole.period - part.period };
}

/* Returns: @part as a percentage of @whole, by period; 0 if @whole is empty. */
static inline double
kiln_cost_percent (KilnCost part, KilnCost whole)
{
  return whole.period ? 100.0 * (double) part.period / (double) whole.period : 0;
}

/* Returns: a negative number if @a is the greater cost, so that sorting puts the heaviest first. */
static inline int
kiln_cost_compare (KilnCost a, KilnCost b)
{
  if (a.period != b.period)
    return a.period > b.period ? -1 : 1;
  return (a.samples < b.samples) - (a.samples > b.samples);
}

/* Long computations take a (nullable) pointer to this, and return NULL once it says so. */
typedef struct
{
  gboolean (*is_cancelled) (gpointer data);
  gpointer data;
} KilnCancel;

static inline bool
kiln_is_cancelled (const KilnCancel *cancel)
{
  return cancel && cancel->is_cancelled (cancel->data);
}

/* The same for loops: asks only at every few thousandth @step. */
static inline bool
kiln_is_cancelled_at (const KilnCancel *cancel, size_t step)
{
  return step % 8192 == 0 && kiln_is_cancelled (cancel);
}
