/* Turns perf's stream into a perf.data with finished stacks, as it comes. The records go through
 * the replay and the unwinder of a load. What is written opens at any moment. */
#pragma once

#include "record/kiln-record-plan.h"
#include "record/kiln-sample-writer.h"

typedef struct _KilnTranscriber KilnTranscriber;

/* Writes to @fd. Of a process that was @launched (or 0), nothing counts before its exec. @plan
 * must outlive the result: (transfer full). */
KilnTranscriber *kiln_transcriber_new (const KilnRecordPlan *plan, int fd, uint32_t launched);
void kiln_transcriber_free (KilnTranscriber *self);

/* Takes in all that @read gives. The calls below may be made from @read. */
void kiln_transcriber_run (KilnTranscriber *self, PdReadFunc read, gpointer user_data);

/* Adds a wait for each blocked thread of the processes that are attached to. Call it once perf
 * is sampling and all that it wrote before has been read. */
void kiln_transcriber_add_blocked_threads (KilnTranscriber *self);
/* Takes in what JIT compilers have written, and the stacks of long waits. Call it many times a
 * second. If perf @is_silent, all its records have been taken in. */
void kiln_transcriber_keep_up (KilnTranscriber *self, bool is_silent);
/* Brings the file up to date. Returns: whether all could be written. */
bool kiln_transcriber_flush (KilnTranscriber *self);

KilnSampleCounts kiln_transcriber_get_counts (const KilnTranscriber *self);
/* Returns: (transfer full): perf's names for the events that only explain waits. */
GStrv kiln_transcriber_list_wait_events (const KilnTranscriber *self);
/* Returns: (transfer full) (nullable): something that the user has not been told yet. */
char *kiln_transcriber_take_remark (KilnTranscriber *self);

/* Completes the file, and keeps the binaries that it needs. @stop_time is when the recording was
 * cut short, on perf's clock, or 0. Returns: false if there was nothing to write, or with an
 * @error. */
bool kiln_transcriber_finish (KilnTranscriber *self, uint64_t stop_time, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTranscriber, kiln_transcriber_free)
