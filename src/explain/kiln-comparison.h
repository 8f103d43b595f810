/* A comparison in words. Each result is (transfer full) and translated. */
#pragma once

#include "analysis/kiln-diff.h"

/* The sentence to lead with: whether it got faster, with the totals before and after. */
char *kiln_comparison_get_verdict (const KilnDiff *diff);
/* Sentences on what was compared, and on what the comparison cannot tell. */
GStrv kiln_comparison_get_caveats (const KilnDiff *diff);
/* Why a gate fails. */
char *kiln_comparison_describe_regression (const KilnDiff *diff,
                                           const KilnRegression *regression,
                                           double limit,
                                           bool absolute);
