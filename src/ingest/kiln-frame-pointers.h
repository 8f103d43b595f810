/* The kernel follows frame pointers without looking at the code. That goes wrong where a function
 * has no frame, as the innermost one often has not, and the unwind tables tell how. */
#pragma once

#include "ingest/kiln-batch.h"

/* Sets what is to be put into and left out of @chain, the user part of the chain of @entry. It must
 * not be empty. Only the ip and user registers of @sample are read; a deferred chain has none. */
void kiln_mend_frame_pointers (KilnBatch *batch,
                               KilnBatchEntry *entry,
                               const PdSample *sample,
                               const PdWords *chain,
                               KilnUnwinder *unwinder);
