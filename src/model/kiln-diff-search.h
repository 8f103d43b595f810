#pragma once

#include "analysis/kiln-diff.h"

/* Returns: (transfer full) (element-type KilnDiffRow): the rows that match @pattern: (nullable). */
GArray *kiln_diff_search (const KilnDiff *diff, const char *pattern);
