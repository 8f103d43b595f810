#include "pd-stream.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "pd-cursor.h"
#include "pd-format.h"

/* Idle threads with 64 KiB stack copies compress about 2,000 to 1. */
#define MAX_EXPANSION 8192
#define FREE_EXPANSION (UINT64_C (64) << 20)

/* A mapping starts at a huge page, which the kernel can map in one step, and goes on past its end
 * for the length of the longest record. */
#define MAPPING_STEP (2 * 1024 * 1024)
#define MAPPING_SIZE (MAPPING_STEP + 65536)
#define COPIED_AFTER_MISS (8 * MAPPING_STEP)
#define RECORDS_AHEAD 8
#define BYTES_AHEAD 4096
#define SMALL_RECORD 1024
#define CACHE_LINE 64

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
  PdMapFunc map;   /* or NULL */
  uint64_t copy_until;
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

void
pd_stream_set_map_func (PdStream *stream, PdMapFunc map, gpointer user_data)
{
  stream->map = map;
  stream->user_data = user_data;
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

  /* Small records are read whole. Of large ones, which tend to have one size, only the start. */
  size_t ahead = window->start + (size <= SMALL_RECORD ? BYTES_AHEAD : RECORDS_AHEAD * size);
  size_t end = MIN (ahead + (size <= SMALL_RECORD ? size : 1), window->end);
  for (; ahead < end; ahead += CACHE_LINE)
    __builtin_prefetch (window->block->data + ahead);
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

/* Goes back to the first byte that is not yet consumed, and on from there with @block (nullable),
 * which starts at @offset in the file. */
static void
replace_block (PdStream *stream, PdBlock *block, uint64_t offset)
{
  uint64_t position = pd_stream_get_position (stream);

  g_clear_pointer (&stream->plain.block, pd_block_unref);
  stream->plain = block ? (Window){ block, position - offset, block->size } : (Window){ 0 };
  stream->offset = block ? offset + block->size : position;
}

static void
copy_for_a_while (PdStream *stream)
{
  stream->copy_until = stream->offset + COPIED_AFTER_MISS;
  replace_block (stream, NULL, 0);
}

static bool
ends_in_page_cache (GBytes *mapping)
{
  size_t size, page = sysconf (_SC_PAGESIZE);
  uint8_t *data = (uint8_t *) g_bytes_get_data (mapping, &size), state = 0;

  return mincore (data + (size - 1) / page * page, 1, &state) == 0 && state & 1;
}

/* From a disk, reading is the faster way. Returns: whether the next bytes are now mapped. */
static bool
map_more (PdStream *stream)
{
  uint64_t offset = pd_stream_get_position (stream) / MAPPING_STEP * MAPPING_STEP;
  size_t size = MIN (MAPPING_SIZE, stream->end - offset);
  struct stat status;
  bool is_there = fstat (stream->fd, &status) == 0 && offset + size <= (uint64_t) status.st_size;
  g_autoptr (GBytes) mapping =
      is_there ? stream->map (stream->fd, offset, size, stream->user_data) : NULL;

  if (!mapping || !ends_in_page_cache (mapping))
    {
      copy_for_a_while (stream);
      return false;
    }
  replace_block (stream, pd_block_new_mapped (stream->pool, g_steal_pointer (&mapping)), offset);
  return true;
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

  if (stream->map && stream->offset >= stream->copy_until && map_more (stream))
    return true;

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

      if (window->block)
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
        {
          outcome = take_record (&stream->plain, stream->swap, record);
          /* Reading tells whether the file has shrunk, or its disk has failed. */
          if (G_UNLIKELY (outcome == CORRUPT) && stream->plain.block->mapping)
            {
              copy_for_a_while (stream);
              continue;
            }
        }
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
