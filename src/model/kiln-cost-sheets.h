/* The sheets of an analysis. Each is (transfer full), and NULL only if cancelled. */
#pragma once

#include "analysis/kiln-neighbours.h"
#include "analysis/kiln-search.h"
#include "model/kiln-sheet.h"

/* Every function, or those that match @pattern: (nullable). */
KilnSheet *kiln_function_sheet_new (const KilnAnalysis *analysis,
                                    bool all_events,
                                    const char *pattern,
                                    const KilnCancel *cancel);

/* The @callers or callees of one function. */
KilnSheet *kiln_edge_sheet_new (const KilnNeighbours *neighbours, bool callers);

/* A call tree, whose rows are its nodes. @search: (nullable): made for @tree. */
KilnSheet *
kiln_tree_sheet_new (const KilnAnalysis *analysis, const KilnTree *tree, const KilnSearch *search);
