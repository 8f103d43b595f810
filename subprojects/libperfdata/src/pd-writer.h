/* Writes a perf.data file that perf can read. Add all events before the first record. */
#pragma once

#include "pd-types.h"

typedef struct _PdWriter PdWriter;

typedef enum
{
  PD_WRITER_BIG_ENDIAN = 1 << 0,
  PD_WRITER_PIPE = 1 << 1,
  /* Until the file is finished, its features are records at the start of its data, so that a
   * reader knows them if it never is. */
  PD_WRITER_GROWING = 1 << 2,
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

/* Writes out what is buffered. Returns: whether this and all earlier writes succeeded. */
bool pd_writer_flush (PdWriter *writer);
/* Returns: the bytes in the file, with those that are still buffered. */
uint64_t pd_writer_get_size (const PdWriter *writer);

/* Completes the file. Returns: whether this and all earlier writes succeeded. */
bool pd_writer_finish (PdWriter *writer, GError **error);

/* Encodes @branch as the three words that PdSample.branches holds for it. */
void pd_branch_to_words (const PdBranch *branch, uint64_t words[3]);

/* Returns: the build id whose hexadecimal form is @text (nullable). */
PdBuildId pd_build_id_parse (const char *text);

/* An event with this sample_max_stack has finished stacks: a reader has nothing to unwind or mend.
 * So many frames still fit in a record. */
#define PD_FINISHED_MAX_STACK 7000

/* Encodes a frame of a finished call chain, which is the first of the kernel's or the user's part
 * if it @starts_part. After a mark an address is exact, and otherwise it is a return address. Two
 * marks of user space in a row, which the kernel never writes and perf passes over, say that the
 * frame is inferred. Returns: how many @words, 3 at most. */
uint32_t pd_frame_to_words (
    uint64_t address, bool in_kernel, bool starts_part, bool is_inferred, uint64_t *words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PdWriter, pd_writer_free)
