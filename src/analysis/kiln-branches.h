/* The taken branches that the hardware recorded with the selected samples. Each counts once,
 * whatever its sample's period. */
#pragma once

#include "analysis/kiln-analysis.h"

/* The sum of some branch entries. */
typedef struct
{
  uint64_t count;
  uint64_t judged; /* those that the hardware called predicted or mispredicted */
  uint64_t mispredicted;
  uint64_t aborted;
  uint64_t timed; /* those that have cycles */
  uint64_t cycles;
  uint64_t types; /* see kiln_branch_stats_format_types() */
} KilnBranchStats;

void kiln_branch_stats_add (KilnBranchStats *stats, const KilnBranch *branch, uint64_t times);
/* Returns: (transfer full): names such as "COND_BWD CROSS_4K"; empty if none was recorded. */
char *kiln_branch_stats_format_types (const KilnBranchStats *stats);

/* Returns: @part / @whole, or NAN if there is no @whole: what was not measured is not zero. */
double kiln_ratio (uint64_t part, uint64_t whole);
/* Appends to a list of figures between commas. */
void kiln_string_add_item (GString *text, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Returns: the branch entries of @sample, newest first, or none if it is not selected. */
KilnSpan kiln_analysis_get_branches (const KilnAnalysis *analysis, uint32_t sample);
/* Returns: the function that the query counts @address for. */
uint32_t kiln_analysis_get_function_at (const KilnAnalysis *analysis, uint32_t address);
/* Returns: the function that was really called to reach @address, whatever is inlined there. */
uint32_t kiln_analysis_get_called_function (const KilnAnalysis *analysis, uint32_t address);
/* Returns: (transfer full): per address, whether it is in @function or in code inlined into it. */
bool *kiln_analysis_mark_addresses (const KilnAnalysis *analysis, uint32_t function);

typedef struct
{
  uint32_t from; /* addresses */
  uint32_t to;
  KilnBranchStats stats;
} KilnHotBranch;

/* Lists the branches with an end in @function, or all for KILN_NONE, that pass the percent limit.
 * Sets @total to the sum of all entries in the selected samples.
 * Returns: (transfer full) (element-type KilnHotBranch): the most frequent first. */
GArray *
kiln_hot_branches_list (const KilnAnalysis *analysis, uint32_t function, KilnBranchStats *total);
