/* Reads a recording: a file in either form, or a directory from perf record --threads.
 * A reader and its blocks belong to one thread. */
#pragma once

#include "pd-record.h"

typedef struct _PdReader PdReader;

/* @path must be a regular file or a directory. Returns: (transfer full) (nullable): the reader. */
PdReader *pd_reader_open (const char *path, GError **error);
/* The same, for a recording that starts at @offset in a file, after another. */
PdReader *pd_reader_open_at (const char *path, uint64_t offset, GError **error);
/* Reads the pipe form while perf writes it. @read may wait, and returns how many bytes it has put
 * in @buffer: 0 at the end, or -1 if perf has been silent for a round, which lets the records that
 * wait for later ones go. Returns: (transfer full) (nullable): NULL if no recording came. */
PdReader *pd_reader_open_live (PdReadFunc read, gpointer user_data);
/* Spares copying a file that is in the page cache. @map returns (transfer full) the bytes asked
 * for, or NULL to have them copied. It must make a page that can no longer be read
 * give zeros in place of SIGBUS; records that were given before may then have changed. */
void pd_reader_set_map_func (PdReader *reader, PdMapFunc map, gpointer user_data);
/* References to blocks must have been dropped. */
void pd_reader_free (PdReader *reader);

/* Gives the kernel's next record in time order; perf's own are absorbed. It is valid until the
 * next call, or for as long as its block is referenced. Returns: false at the end. */
bool pd_reader_next (PdReader *reader, PdRecord *record);

/* Frees the memory that records were read into. Call it after the last one, when no block is
 * referenced any more. */
void pd_reader_release_buffers (PdReader *reader);

/* Returns: (nullable): why some of the file could not be read. All whole records were given. */
const GError *pd_reader_get_damage (const PdReader *reader);
/* Returns: how many samples were passed over because no event claims them. */
uint64_t pd_reader_count_strays (const PdReader *reader);
uint64_t pd_reader_get_size (const PdReader *reader);
uint64_t pd_reader_get_position (const PdReader *reader);
/* Returns: where in the file another recording follows, as after `cat a b`, or 0. It is known once
 * pd_reader_next() has returned false. */
uint64_t pd_reader_get_following (const PdReader *reader);

/* In the pipe form these fill in as records are read. Events keep their address, and have their
 * final names once pd_reader_next() has returned false. */
const PdInfo *pd_reader_get_info (const PdReader *reader);
uint32_t pd_reader_count_events (const PdReader *reader);
const PdEvent *pd_reader_get_event (const PdReader *reader, uint32_t index);
/* Each returns NULL if the recording has none, or has two build ids for the path. */
const PdEvent *pd_reader_find_event (const PdReader *reader, uint64_t id);
const PdBuildId *pd_reader_find_build_id (const PdReader *reader, const char *path);
const PdSymbolTable *pd_reader_find_symbols (const PdReader *reader, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PdReader, pd_reader_free)
