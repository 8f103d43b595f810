#include "pd-stream.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

#include "pd-cursor.h"
#include "pd-format.h"

/* Idle threads with 64 KiB stack copies compress about 2,000 to 1. */
#define MAX_EXPANSION 8192
#define FREE_EXPANSION (UINT64_C (64) << 20)

/* simpleperf's own records keep the upper half of their size in misc. */
#define SIMPLEPERF_FIRST_RECORD 32769
#define SIMPLEPERF_LAST_RECORD 32800

/* The bytes of a block that have arrived and are not yet consumed. */
typedef struct
{
  PdBlock *block;
  size_t start;
  size_t end;
} Window;

struct _PdStream
{
  int fd;
  bool swap;
  PdBlockPool *pool;
  uint64_t offset; /* in the file, of the end of `plain` */
  uint64_t end;
  Window plain;
  PdReadFunc read; /* in place of the file, or NULL */
  gpointer user_data;
  bool was_silent;

  ZSTD_DStream *decoder;
  ZSTD_inBuffer input; /* points into `plain` */
  bool may_have_output;
  uint64_t compressed_bytes, unpacked_bytes;
  Window unpacked;

  GByteArray *tracing_data; /* (nullable) */
};

typedef enum
{
  TAKEN,
  INCOMPLETE,
  CORRUPT
} Outcome;

PdStream *
pd_stream_new (int fd, uint64_t start, uint64_t end, bool swap, PdBlockPool *pool)
{
  PdStream *stream = g_new (PdStream, 1);

  *stream = (PdStream){ .fd = fd, .swap = swap, .pool = pool, .offset = start, .end = end };
  posix_fadvise (fd, 0, 0, POSIX_FADV_SEQUENTIAL);
  return stream;
}

PdStream *
pd_stream_new_live (PdReadFunc read, gpointer user_data, PdBlockPool *pool)
{
  PdStream *stream = pd_stream_new (-1, 0, INT64_MAX, false, pool);

  stream->read = read;
  stream->user_data = user_data;
  return stream;
}

void
pd_stream_free (PdStream *stream)
{
  g_clear_pointer (&stream->plain.block, pd_block_unref);
  g_clear_pointer (&stream->unpacked.block, pd_block_unref);
  g_clear_pointer (&stream->tracing_data, g_byte_array_unref);
  ZSTD_freeDStream (stream->decoder);
  close (stream->fd);
  g_free (stream);
}

uint64_t
pd_stream_get_position (const PdStream *stream)
{
  return stream->offset - (stream->plain.end - stream->plain.start);
}

bool
pd_stream_has_recording_at (const PdStream *stream, uint64_t offset)
{
  uint64_t word;

  return pread (stream->fd, &word, sizeof word, (off_t) offset) == sizeof word
         && PD_IS_MAGIC (word);
}

/* Moves a full window's unconsumed bytes to a new block. Returns: the room after them. */
static size_t
make_room (Window *window, PdBlockPool *pool)
{
  if (!window->block || window->end == PD_BLOCK_SIZE)
    {
      Window fresh = { pd_block_new (pool), 0, window->end - window->start };

      if (window->block)
        {
          memcpy (fresh.block->data, window->block->data + window->start, fresh.end);
          pd_block_unref (window->block);
        }
      *window = fresh;
    }
  return PD_BLOCK_SIZE - window->end;
}

static inline Outcome
take_record (Window *window, bool swap, PdRecord *record)
{
  size_t available = window->end - window->start;

  if (available < PD_RECORD_HEADER_SIZE)
    return INCOMPLETE;

  PdCursor header = pd_cursor (window->block->data + window->start, PD_RECORD_HEADER_SIZE, swap);
  record->type = pd_cursor_u32 (&header);
  record->misc = pd_cursor_u16 (&header);
  uint16_t size = pd_cursor_u16 (&header);
  if (size < PD_RECORD_HEADER_SIZE)
    return CORRUPT;
  if (size > available)
    return INCOMPLETE;
  record->size = size - PD_RECORD_HEADER_SIZE;
  record->body = header.next;
  record->block = window->block;
  record->swap = swap;
  window->start += size;
  return TAKEN;
}

static bool
fail_as_cut (GError **error)
{
  g_set_error_literal (error, PD_ERROR, PD_ERROR_DAMAGED, _ ("The file is cut off."));
  return false;
}

static bool
fail_as_corrupt (const PdStream *stream, GError **error)
{
  g_autofree char *offset = g_strdup_printf ("%" PRIu64, pd_stream_get_position (stream));

  g_set_error (error, PD_ERROR, PD_ERROR_DAMAGED, _ ("The file is damaged at byte %s."), offset);
  return false;
}

static bool
read_more (PdStream *stream, GError **error)
{
  Window *window = &stream->plain;

  if (stream->offset >= stream->end)
    {
      bool whole = window->start == window->end && stream->unpacked.start == stream->unpacked.end
                   && stream->offset == stream->end;
      return whole ? false : fail_as_cut (error);
    }

  size_t room = make_room (window, stream->pool);
  uint8_t *place = window->block->data + window->end;
  ssize_t length = stream->read
                       ? stream->read (place, room, stream->user_data)
                       : pread (stream->fd, place, MIN (room, stream->end - stream->offset),
                                (off_t) stream->offset);
  if (stream->read && length <= 0)
    return stream->was_silent = length < 0;
  if (length < 0)
    {
      g_set_error_literal (error, PD_ERROR, PD_ERROR_IO, g_strerror (errno));
      return false;
    }
  window->end += length;
  stream->offset += length;
  return length > 0 || fail_as_cut (error);
}

static bool
unpack_more (PdStream *stream, GError **error)
{
  Window *window = &stream->unpacked;
  size_t room = make_room (window, stream->pool);
  ZSTD_outBuffer output = { window->block->data + window->end, room, 0 };

  if (ZSTD_isError (ZSTD_decompressStream (stream->decoder, &output, &stream->input)))
    return fail_as_corrupt (stream, error);
  window->end += output.pos;
  stream->unpacked_bytes += output.pos;
  stream->may_have_output = output.pos == room || stream->input.pos < stream->input.size;
  if (stream->unpacked_bytes <= FREE_EXPANSION + stream->compressed_bytes * MAX_EXPANSION)
    return true;
  g_set_error_literal (error, PD_ERROR, PD_ERROR_LIMIT,
                       _ ("The compressed data expands further than any real recording does."));
  return false;
}

static void
start_unpacking (PdStream *stream, const PdRecord *record)
{
  PdCursor body = pd_cursor (record->body, record->size, record->swap);
  PdBytes payload = pd_cursor_bytes (
      &body, record->type == PD_RECORD_COMPRESSED2 ? pd_cursor_u64 (&body) : record->size);

  if (!stream->decoder)
    stream->decoder = ZSTD_createDStream ();
  stream->input = (ZSTD_inBuffer){ payload.data, payload.size, 0 };
  stream->compressed_bytes += payload.size;
  stream->may_have_output = payload.size > 0;
}

/* Returns: how many bytes follow @record outside its stated size. */
static uint64_t
get_attachment_size (const PdRecord *record)
{
  PdCursor body = pd_cursor (record->body, record->size, record->swap);

  /* Old versions of simpleperf have the tracing data inside the record. */
  if (record->type == PD_RECORD_TRACING_DATA)
    return record->size <= sizeof (uint64_t) ? pd_cursor_u32 (&body) : 0;
  if (record->type == PD_RECORD_AUXTRACE)
    return pd_cursor_u64 (&body);
  if (record->type >= SIMPLEPERF_FIRST_RECORD && record->type <= SIMPLEPERF_LAST_RECORD)
    return (uint64_t) record->misc << 16;
  return 0;
}

static void
skip (PdStream *stream, uint64_t size)
{
  size_t buffered = MIN (size, stream->plain.end - stream->plain.start);

  stream->plain.start += buffered;
  stream->offset += MIN (size - buffered, stream->end - stream->offset + 1);
}

/* Reads what follows @record, whose own bytes may then be gone. */
static bool
read_tracing_data (PdStream *stream, PdRecord *record, GError **error)
{
  Window *window = &stream->plain;
  uint64_t size = get_attachment_size (record);

  g_clear_pointer (&stream->tracing_data, g_byte_array_unref);
  stream->tracing_data = g_byte_array_new ();
  *record = (PdRecord){ .type = PD_RECORD_TRACING_DATA };
  while (true)
    {
      size_t part = MIN (size - stream->tracing_data->len, window->end - window->start);

      g_byte_array_append (stream->tracing_data, window->block->data + window->start, part);
      window->start += part;
      if (stream->tracing_data->len == size)
        return true;
      if (!read_more (stream, error))
        return *error ? false : fail_as_cut (error);
    }
}

GBytes *
pd_stream_take_tracing_data (PdStream *stream)
{
  return stream->tracing_data && stream->tracing_data->len > 0
             ? g_byte_array_free_to_bytes (g_steal_pointer (&stream->tracing_data))
             : NULL;
}

static inline bool
is_at_next_recording (const Window *window)
{
  uint64_t word = 0;

  if (window->end - window->start >= sizeof word)
    memcpy (&word, window->block->data + window->start, sizeof word);
  return PD_IS_MAGIC (word);
}

bool
pd_stream_next (PdStream *stream, PdRecord *record, GError **error)
{
  while (true)
    {
      Outcome outcome = take_record (&stream->unpacked, stream->swap, record);

      if (outcome == TAKEN)
        return true;
      if (outcome == INCOMPLETE && stream->may_have_output)
        {
          if (!unpack_more (stream, error))
            return false;
          continue;
        }

      if (G_UNLIKELY (is_at_next_recording (&stream->plain)))
        return false;
      if (outcome == INCOMPLETE)
        outcome = take_record (&stream->plain, stream->swap, record);
      if (outcome == CORRUPT)
        return fail_as_corrupt (stream, error);
      if (outcome == INCOMPLETE)
        {
          if (!read_more (stream, error))
            return false;
          if (G_UNLIKELY (stream->was_silent))
            {
              stream->was_silent = false;
              *record = (PdRecord){ .type = PD_RECORD_FINISHED_ROUND };
              return true;
            }
        }
      else if (record->type == PD_RECORD_COMPRESSED || record->type == PD_RECORD_COMPRESSED2)
        start_unpacking (stream, record);
      else if (record->type == PD_RECORD_TRACING_DATA)
        return read_tracing_data (stream, record, error);
      else
        {
          if (record->type >= PD_RECORD_HEADER_ATTR)
            skip (stream, get_attachment_size (record));
          return true;
        }
    }
}
