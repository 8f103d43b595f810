/* How the selected cost divides among a recording's threads and binaries. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  uint32_t row; /* in the profile's threads or binaries */
  KilnCost cost;
} KilnRanked;

/* Returns: (transfer full) (element-type KilnRanked): those with samples, heaviest first. */
GArray *kiln_summary_rank_threads (const KilnAnalysis *analysis);
/* Returns: (transfer full) (element-type KilnRanked): all real binaries, by falling self cost. */
GArray *kiln_summary_rank_binaries (const KilnAnalysis *analysis);

/* Returns: (transfer full) (nullable): the length of @recording, and its first and last timestamps
 * as --time takes them. */
char *kiln_summary_describe_times (const KilnRecording *recording);
