/* Single samples of several events, and totals of spans. Both follow the filters of an analysis of
 * any event, and are NULL only if cancelled. */
#pragma once

#include "analysis/kiln-analysis.h"

/* Returns: (transfer full) (element-type uint32_t): the first @max_count (0 for all) selected
 * samples in time order: of the analysis's event, or of @all_events that are not derived.
 * @n_selected: (optional): is set to how many there are in all. */
GArray *kiln_analysis_list_samples (const KilnAnalysis *analysis,
                                    bool all_events,
                                    uint32_t max_count,
                                    uint32_t *n_selected,
                                    const KilnCancel *cancel);

/* The spans of one system call, or of one other pair of entry and exit. */
typedef struct
{
  const char *name; /* belongs to the profile */
  KilnCost cost;
  uint64_t longest;
  uint32_t longest_sample;
} KilnSpanTotal;

/* Returns: (transfer full) (element-type KilnSpanTotal): greatest first. */
GArray *kiln_analysis_total_spans (const KilnAnalysis *analysis, const KilnCancel *cancel);
