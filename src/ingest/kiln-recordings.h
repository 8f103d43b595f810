/* Goes through all the recordings that the user named: several paths, the files of an archive, and
 * recordings that follow each other in one stream. */
#pragma once

#include <pd-reader.h>

#include "ingest/kiln-input.h"

typedef struct
{
  PdReader *reader;
  const KilnInput *input;
  const char *path; /* of its file or folder */
  const char *dir;  /* where the user keeps it, or where it was unpacked */
} KilnOpenRecording;

typedef struct _KilnRecordings KilnRecordings;

/* @inputs (element-type KilnInput) has one input for each of @paths. @chosen (nullable) is as
 * KilnLoadOptions.recording. All must outlive the result. */
KilnRecordings *kiln_recordings_new (const char *const *paths,
                                     const GPtrArray *inputs,
                                     const char *chosen,
                                     GCancellable *cancellable);
/* Closes all readers. */
void kiln_recordings_free (KilnRecordings *recordings);

/* Opens the next recording. The one before must have been read to its end, and hold no blocks.
 * Returns: false after the last, and with @error set if the recordings cannot be read as one. */
bool
kiln_recordings_next (KilnRecordings *recordings, KilnOpenRecording *recording, GError **error);

/* Returns: how much of all the files has been read, from 0 to 1. */
double kiln_recordings_get_fraction (const KilnRecordings *recordings);

/* Returns: whether @reader has one of the files that `perf record --switch-output` wrote. */
bool kiln_recording_is_part_of_run (const PdReader *reader);
/* Returns: whether @reader has a later file of the same run as @earlier. */
bool kiln_recording_continues (const PdReader *reader, const PdReader *earlier);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnRecordings, kiln_recordings_free)
