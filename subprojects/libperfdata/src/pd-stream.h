/* The records of one file in file order, with compressed ones unpacked. */
#pragma once

#include "pd-record.h"

typedef struct _PdStream PdStream;

/* Reads the bytes from @start to @end of @fd: (transfer full). */
PdStream *pd_stream_new (int fd, uint64_t start, uint64_t end, bool swap, PdBlockPool *pool);
/* The same for what @read gives, in the host's byte order. */
PdStream *pd_stream_new_live (PdReadFunc read, gpointer user_data, PdBlockPool *pool);
void pd_stream_free (PdStream *stream);

/* As for pd_reader_set_map_func(). */
void pd_stream_set_map_func (PdStream *stream, PdMapFunc map, gpointer user_data);

/* Sets all of @record but its origin and event; it is valid until the next call.
 * Returns: false at the end, with @error set if that came early. The header of another
 * recording is an end too. */
bool pd_stream_next (PdStream *stream, PdRecord *record, GError **error);

/* Returns: whether the header of a recording is at @offset in the file. */
bool pd_stream_has_recording_at (const PdStream *stream, uint64_t offset);

/* Returns: the offset in the file up to which whole records were read. */
uint64_t pd_stream_get_position (const PdStream *stream);
/* Returns: (transfer full) (nullable): what came with the last PD_RECORD_TRACING_DATA. */
GBytes *pd_stream_take_tracing_data (PdStream *stream);
