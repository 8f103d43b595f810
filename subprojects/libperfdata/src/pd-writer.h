/* Writes a perf.data file that perf can read. Add all events before the first record. */
#pragma once

#include "pd-types.h"

typedef struct _PdWriter PdWriter;

typedef enum
{
  PD_WRITER_BIG_ENDIAN = 1 << 0,
  PD_WRITER_PIPE = 1 << 1,
} PdWriterFlags;

/* @fd stays the caller's; it must be seekable unless PD_WRITER_PIPE is set. @info must outlive
 * the writer. Returns: (transfer full): the writer. */
PdWriter *pd_writer_new (int fd, PdWriterFlags flags, const PdInfo *info);
void pd_writer_free (PdWriter *writer);

/* Returns: the event's index. Its id is that plus one. With several events, each needs
 * PD_SAMPLE_IDENTIFIER. */
uint32_t pd_writer_add_event (PdWriter *writer, const PdEvent *event);
void pd_writer_add_build_id (PdWriter *writer, const char *path, const PdBuildId *id, bool kernel);

/* Writes those fields of @sample that the event's sample_type names. @misc holds the CPU mode. */
void pd_writer_write_sample (PdWriter *writer,
                             uint32_t event_index,
                             uint16_t misc,
                             const PdSample *sample);
void pd_writer_write_sideband (PdWriter *writer, const PdSideband *record);
void pd_writer_finish_round (PdWriter *writer);

/* Completes the file. Returns: whether this and all earlier writes succeeded. */
bool pd_writer_finish (PdWriter *writer, GError **error);

/* Encodes @branch as the three words that PdSample.branches holds for it. */
void pd_branch_to_words (const PdBranch *branch, uint64_t words[3]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PdWriter, pd_writer_free)
