/* perf sees nothing of a thread that stays blocked, so its stack is read through /proc. */
#pragma once

#include <pd-record.h>

/* Returns: whether the thread is neither running nor ready to. */
bool kiln_thread_is_blocked (uint32_t tid);

/* Returns: @event, with the layout of the samples below. */
PdEvent kiln_blocked_thread_adapt_event (const PdEvent *event);
/* Makes the sample that perf would have taken of the thread at @origin, in @block.
 * Returns: false without the right to look, or if the thread runs again. */
bool kiln_blocked_thread_sample (const PdOrigin *origin,
                                 const PdEvent *adapted,
                                 PdBlock *block,
                                 PdRecord *record);
