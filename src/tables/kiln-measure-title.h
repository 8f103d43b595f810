#pragma once

#include "analysis/kiln-measure.h"

/* Returns: (transfer full): what the window calls @measure: plain words for time, or else its name
 * without perf's settings. If another of @measures would be called the same, it is the whole name.
 */
char *kiln_measure_get_title (const KilnMeasure *measure, const GPtrArray *measures);
