/* The trees of an analysis. All are (transfer full), and NULL only if cancelled. */
#pragma once

#include "analysis/kiln-analysis.h"

/* These two follow the query's grouping. A bottom-up tree is built heaviest first for a bounded
 * amount of work; what is left has KilnTreeNode.pruned set. */
KilnTree *kiln_tree_new_top_down (const KilnAnalysis *analysis, const KilnCancel *cancel);
KilnTree *kiln_tree_new_bottom_up (const KilnAnalysis *analysis, const KilnCancel *cancel);

/* Node 1, the root's only child, is @function with its inclusive cost; it is missing if that is
 * zero. Below it is what its outermost calls called, or where they were called from. */
KilnTree *
kiln_tree_new_callees (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel);
KilnTree *
kiln_tree_new_callers (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel);

/* The top-down @tree with siblings of one name merged, as formats that know only names need. */
KilnTree *kiln_tree_new_by_name (const KilnTree *tree);
