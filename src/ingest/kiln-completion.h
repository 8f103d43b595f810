/* Completes stacks that the end of the stack copy cut short, from other samples of the same frames.
 *
 * Two samples of a thread are in the same frame if its key agrees: the stack pointer, the return
 * address and the callee-saved registers. Every sample tells the callers of the frames that it
 * holds. A cut stack takes the callers of its outermost frame, and theirs, as far as all samples
 * agree on them. Later samples count too, so cut stacks are put off until the end.
 */
#pragma once

#include "ingest/kiln-stack-interner.h"

typedef struct _KilnCompletion KilnCompletion;

KilnCompletion *kiln_completion_new (KilnProfileBuilder *builder, KilnStackInterner *interner);
void kiln_completion_free (KilnCompletion *completion);

/* Learns from the frames of @entry, which was unwound with keys in @batch. */
void kiln_completion_learn (KilnCompletion *completion,
                            const KilnBatch *batch,
                            const KilnBatchEntry *entry);

/* Puts off the stack of the row @sample, if its @chain could be completed. Call it after learning
 * from @entry. Returns: whether it was put off. */
bool kiln_completion_put_off (KilnCompletion *completion,
                              const KilnBatch *batch,
                              const KilnBatchEntry *entry,
                              const KilnCallChain *chain,
                              uint32_t sample);

/* After the last sample: finds the missing callers, and adds their addresses and stacks. */
void kiln_completion_find_callers (KilnCompletion *completion);
/* Then: gives the samples their stacks. It touches no other table than these two. */
void kiln_completion_set_stacks (KilnCompletion *completion);
