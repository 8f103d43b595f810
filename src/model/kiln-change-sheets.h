/* The sheets of a comparison, greatest change first. Their rows and functions are from
 * kiln_diff_row_get_id(). They show shares, or if @absolute the costs. Each is (transfer full). */
#pragma once

#include "analysis/kiln-diff.h"
#include "model/kiln-sheet.h"

/* Every function, or those that match @pattern: (nullable). */
KilnSheet *kiln_change_sheet_new (const KilnDiff *diff, bool absolute, const char *pattern);
/* The @callers or callees of @row. */
KilnSheet *kiln_change_sheet_new_edges (const KilnDiff *diff,
                                        bool absolute,
                                        const KilnDiffRow *row,
                                        bool callers);

/* Returns: a cell for a column of the kind KILN_SHEET_CHANGE. */
KilnSheetCell kiln_cell_from_change (const KilnDiff *diff, const KilnChange *change, bool absolute);
