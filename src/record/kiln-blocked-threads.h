/* Takes the stacks of blocked threads through /proc, where perf has none: it sees nothing of a
 * thread that was blocked before it attached, and it samples only some switches, or without rights
 * none. */
#pragma once

#include <pd-writer.h>

#include "ingest/kiln-replay.h"

typedef struct _KilnBlockedThreads KilnBlockedThreads;

/* Gives its samples to @replay, as those of the first event of @reader.
 * Returns: (transfer full). Free it after the replay's pipeline. */
KilnBlockedThreads *kiln_blocked_threads_new (const PdReader *reader, KilnReplay *replay);
void kiln_blocked_threads_free (KilnBlockedThreads *self);

/* Returns: the event that the records of those samples point to. */
const PdEvent *kiln_blocked_threads_get_event (const KilnBlockedThreads *self);

/* Begins a wait in @writer for each blocked thread of @pid. Returns: the time of the first, or 0.
 */
uint64_t
kiln_blocked_threads_add_process (KilnBlockedThreads *self, uint32_t pid, PdWriter *writer);
/* Follows the threads through each of perf's records. */
void kiln_blocked_threads_note (KilnBlockedThreads *self, const PdRecord *record);
/* Samples some of the waits without a stack that had lasted a while at @time, up to which all
 * records have been noted. */
void kiln_blocked_threads_sample (KilnBlockedThreads *self, uint64_t time);
