/* A query applied to a profile. Every other result is made from this one.
 *
 * Like all results it never changes, may be shared between threads, and keeps its profile alive.
 */
#pragma once

#include "analysis/kiln-filter.h"
#include "analysis/kiln-tree.h"

typedef struct
{
  KilnCost self;
  KilnCost inclusive; /* once per sample, however often the function recurs */
  bool recursive;
  bool inlined; /* on every selected stack */
} KilnFunctionCost;

typedef struct
{
  const KilnProfile *profile;
  const KilnQuery *query;
  const GPtrArray *measures;  /* KilnMeasure: all of the profile */
  const KilnMeasure *measure; /* the default one if the query's is unknown; never NULL */
  KilnUnit unit;
  KilnCost total; /* of the selected samples; shares are of this, not of measure->total */
  KilnFilter filter;

  const KilnTree *tree;              /* top-down and reshaped, without groups */
  const KilnFunctionCost *functions; /* per function of the profile */
  const KilnCost *stack_costs;       /* per KilnStack: of the selected samples that end in it */
  const uint32_t *stack_nodes;       /* per KilnStack: its node in tree; KILN_NONE without cost */
} KilnAnalysis;

/* Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnAnalysis *
kiln_analysis_new (const KilnProfile *profile, const KilnQuery *query, const KilnCancel *cancel);
/* The same query, for another of analysis->measures. */
KilnAnalysis *kiln_analysis_new_for_measure (const KilnAnalysis *analysis,
                                             const KilnMeasure *measure,
                                             const KilnCancel *cancel);
KilnAnalysis *kiln_analysis_ref (const KilnAnalysis *result);
void kiln_analysis_unref (KilnAnalysis *result);

/* kiln_filter_weigh() with focus and drop as well. Loop over the samples from
 * analysis->filter.first_sample to end_sample. */
static inline bool
kiln_analysis_weigh (const KilnAnalysis *analysis, const KilnSample *sample, uint64_t *period)
{
  return kiln_filter_weigh (&analysis->filter, sample, period)
         && analysis->stack_nodes[sample->stack] != KILN_NONE;
}

/* Returns: (transfer full): per KilnStack, the cost of the selected samples that end in it. Unless
 * @function is KILN_NONE, only those count that are its self cost. */
KilnCost *kiln_analysis_sum_stacks (const KilnAnalysis *analysis, uint32_t function);

/* Returns: (transfer full): per KilnStack, whether it is selected and has @function on it. */
bool *kiln_analysis_mark_stacks (const KilnAnalysis *analysis, uint32_t function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnAnalysis, kiln_analysis_unref)
