/* The results of the analysis as tables. Each is (transfer full). */
#pragma once

#include "analysis/kiln-diff.h"
#include "analysis/kiln-function-table.h"
#include "analysis/kiln-neighbours.h"
#include "export/kiln-table.h"

KilnTable *kiln_table_new_functions (const KilnFunctionTable *functions);
/* The @callers or the callees. */
KilnTable *kiln_table_new_edges (const KilnNeighbours *neighbours, bool callers);
/* A row per node that passes the percent limit of @query, depth first. */
KilnTable *kiln_table_new_tree (const KilnTree *tree, const KilnQuery *query);

/* People see costs instead of shares if @absolute; the keys hold both. */
KilnTable *kiln_table_new_diff (const KilnDiff *diff, bool absolute);
KilnTable *kiln_table_new_diff_edges (const KilnDiff *diff,
                                      const KilnDiffRow *row,
                                      bool callers,
                                      bool absolute);
