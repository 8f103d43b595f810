/* The tables of waits, spans and single events. Each is (transfer full), keeps what it is made from
 * alive, and has get_sample(). A @max_rows of 0 means all. */
#pragma once

#include "analysis/kiln-waits.h"
#include "tables/kiln-table.h"

/* Its rows are indexes in waits->places, and lead to their longest wait. */
KilnTable *kiln_table_new_wait_places (const KilnWaits *waits);
/* The waits in @place, or anywhere for KILN_NONE. */
KilnTable *kiln_table_new_longest_waits (const KilnWaits *waits, uint32_t place, uint32_t max_rows);
/* The functions of @stack, innermost first. Its rows lead to no sample. */
KilnTable *kiln_table_new_stack (const KilnProfile *profile, uint32_t stack);

/* These two are NULL if cancelled. A row of spans leads to the longest. */
KilnTable *kiln_table_new_spans (const KilnAnalysis *analysis, const KilnCancel *cancel);
/* See kiln_analysis_list_samples(). n_hidden counts the rows past @max_rows. */
KilnTable *kiln_table_new_events (const KilnAnalysis *analysis,
                                  bool all_events,
                                  uint32_t max_rows,
                                  const KilnCancel *cancel);
