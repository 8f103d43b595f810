/* Runs perf once, on a worker. An earlier recording is replaced only by a new one that was made.
 *
 * While it runs, SIGINT, SIGTERM and SIGHUP stop the recording rather than the process.
 *
 * Signal: finished (const GError *error)     @error is NULL if there is a recording
 */
#pragma once

#include "record/kiln-record-plan.h"

#define KILN_TYPE_RECORDER (kiln_recorder_get_type ())
G_DECLARE_FINAL_TYPE (KilnRecorder, kiln_recorder, KILN, RECORDER, GObject)

/* Starts at once, and lives until it has finished. @plan: (transfer full). Unless it @captures
 * them, the program and the commands that are run use this process's own streams.
 * Returns: (transfer full). */
KilnRecorder *kiln_recorder_new (KilnRecordPlan *plan, bool captures);

/* Ends the recording and keeps it. A program that was launched is ended too. */
void kiln_recorder_stop (KilnRecorder *self);

const KilnRecordPlan *kiln_recorder_get_plan (KilnRecorder *self);
/* Returns: (transfer full): the time, the samples or calls and the size so far, as a line. */
char *kiln_recorder_describe_progress (KilnRecorder *self);
/* Returns: (transfer none) (nullable): the file that is growing, once it has samples to show. */
const char *kiln_recorder_get_growing_path (KilnRecorder *self);
/* Returns: (transfer full): the latest of what was captured since the last call, as UTF-8. */
char *kiln_recorder_take_output (KilnRecorder *self);
bool kiln_recorder_is_running (KilnRecorder *self);
/* Returns: (nullable): what it finished with. */
const GError *kiln_recorder_get_error (KilnRecorder *self);
/* Returns: (nullable): once finished, the calls that it has counted, as lines of text. */
const char *kiln_recorder_get_counts (KilnRecorder *self);
/* Returns: whether a signal asked this process to end. */
bool kiln_recorder_was_signalled (KilnRecorder *self);
/* Returns: once finished, the exit status of the program; 0 if it was stopped. */
int kiln_recorder_get_exit_status (KilnRecorder *self);
