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
  KilnCost total;      /* of the selected samples; shares are of this */
  KilnCost unfiltered; /* measure->total, or the like if a field is the cost */
  KilnFilter filter;

  const KilnTree *tree;              /* top-down and transformed, without groups */
  const KilnFunctionCost *functions; /* per function of the profile */

  /*< private >*/
  struct _KilnShapeCache *shapes;
  gconstpointer lender; /* (nullable): the analysis that owns the functions */
} KilnAnalysis;

/* These are (transfer full), and NULL only if cancelled. */
KilnAnalysis *
kiln_analysis_new (const KilnProfile *profile, const KilnQuery *query, const KilnCancel *cancel);
/* Another query of the same profile. It makes again only what differs: for a filter the costs, for
 * a transform the shape too, and for the percent limit nothing. */
KilnAnalysis *kiln_analysis_derive (const KilnAnalysis *analysis,
                                    const KilnQuery *query,
                                    const KilnCancel *cancel);
/* The same query, for another of analysis->measures; with NULL, for the same. */
KilnAnalysis *kiln_analysis_derive_measure (const KilnAnalysis *analysis,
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
         && analysis->tree->shape->sample_slots[sample - analysis->profile->samples] != KILN_NONE;
}

/* Returns: the node of analysis->tree in which the stack of a selected @sample ends. */
static inline uint32_t
kiln_analysis_get_node (const KilnAnalysis *analysis, uint32_t sample)
{
  return analysis->tree->shape->slot_nodes[analysis->tree->shape->sample_slots[sample]];
}

/* Returns: (transfer full): per KilnStack, the cost of the selected samples that end in it. Unless
 * @function is KILN_NONE, only those count that are its self cost. */
KilnCost *kiln_analysis_sum_stacks (const KilnAnalysis *analysis, uint32_t function);
/* Returns: (transfer full): per thread, the cost of its selected samples. */
KilnCost *kiln_analysis_sum_threads (const KilnAnalysis *analysis);
/* Returns: (transfer full): per slot of analysis->tree, whether its stack has @function on it. */
bool *kiln_analysis_mark_slots (const KilnAnalysis *analysis, uint32_t function);

/* The trees of an analysis. All are (transfer full), and NULL only if cancelled.
 *
 * The first two follow the query's grouping. A bottom-up tree is built heaviest first for a bounded
 * amount of work, and what is left is pruned. */
KilnTree *kiln_tree_new_top_down (const KilnAnalysis *analysis, const KilnCancel *cancel);
KilnTree *kiln_tree_new_bottom_up (const KilnAnalysis *analysis, const KilnCancel *cancel);
/* Node 1, the root's only child, is @function with its inclusive cost; it is missing if that is
 * zero. Below it is what its outermost calls called, or where they were called from. */
KilnTree *
kiln_tree_new_callees (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel);
KilnTree *
kiln_tree_new_callers (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnAnalysis, kiln_analysis_unref)
