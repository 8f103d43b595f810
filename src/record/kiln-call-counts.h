/* The answer to "how often was it called, and what does a call cost?" */
#pragma once

#include "record/kiln-record-plan.h"

/* Loads the file that @plan has counted calls into. Probes distort costs, so those come from the
 * latest recording beside it that differs only in having none.
 * Returns: (transfer full) (nullable): a printable line for each counted function. */
char *kiln_call_counts_describe (const KilnRecordPlan *plan);
