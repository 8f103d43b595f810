/* The thread that a view of one thread shows unless the user has chosen. */
#pragma once

#include "analysis/kiln-analysis.h"

/* Returns: the thread with most of the selected cost, or KILN_NONE if no sample is selected. */
uint32_t kiln_analysis_find_busiest_thread (const KilnAnalysis *analysis);
