/* The tables of an analysis and of a comparison. Each is (transfer full), keeps what it is made
 * from alive, and follows the percent limit of its analysis. */
#pragma once

#include "analysis/kiln-diff.h"
#include "analysis/kiln-function-table.h"
#include "analysis/kiln-neighbours.h"
#include "analysis/kiln-search.h"
#include "annotate/kiln-annotation.h"
#include "tables/kiln-table.h"

/* Its rows are functions, by inclusive cost or else by self cost: every one, or those that match
 * @search: (nullable). @functions is made from an analysis that counts alike. */
KilnTable *kiln_table_new_functions (const KilnAnalysis *analysis,
                                     const KilnFunctionTable *functions,
                                     const KilnSearch *search);
/* The @callers or the callees. */
KilnTable *
kiln_table_new_edges (const KilnAnalysis *analysis, const KilnNeighbours *neighbours, bool callers);
/* Its first rows are the nodes of @tree. It marks those that match @search: (nullable). */
KilnTable *
kiln_table_new_tree (const KilnAnalysis *analysis, const KilnTree *tree, const KilnSearch *search);

/* Their rows are KilnDiffRow.id. People see costs instead of shares if @absolute; the keys hold
 * both. */
KilnTable *kiln_table_new_diff (const KilnDiff *diff, bool absolute, const KilnSearch *search);
/* The first rows of kiln_diff_list_causes(). */
KilnTable *kiln_table_new_diff_causes (const KilnDiff *diff, uint32_t max_rows);
/* The findings of either side, with their cost on both. It reads the binaries, if given the @paths:
 * (nullable): to find them. */
KilnTable *kiln_table_new_diff_findings (const KilnDiff *diff, const KilnSearchPaths *paths);
KilnTable *kiln_table_new_diff_edges (const KilnDiff *diff,
                                      const KilnDiffRow *row,
                                      bool callers,
                                      bool absolute);

/* The function's own lines that have a cost. */
KilnTable *kiln_table_new_lines (const KilnAnnotation *annotation);

/* In the next two, @function may be KILN_NONE for all, and the result is NULL if cancelled.
 * @total: (optional): is set to the number of branches in the selected samples. */
KilnTable *kiln_table_new_branches (KilnCodebase *codebase,
                                    const KilnAnalysis *analysis,
                                    uint32_t function,
                                    uint64_t *total,
                                    const KilnCancel *cancel);
/* A tree in which a path is a list of rows that ends with its forks. It is not for sorting. For
 * people, a branch has a row for each of its @both_ends. */
KilnTable *kiln_table_new_history (KilnCodebase *codebase,
                                   const KilnAnalysis *analysis,
                                   uint32_t function,
                                   bool both_ends,
                                   const KilnCancel *cancel);
