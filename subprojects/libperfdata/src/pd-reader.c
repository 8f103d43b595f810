#include "pd-reader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pd-format.h"
#include "pd-metadata.h"
#include "pd-origin.h"
#include "pd-sorter.h"
#include "pd-stream.h"

/* Without round marks everything would wait for the end of the file. Past either limit the
 * older half of the waiting time span is let go. */
#define MAX_WAITING_BYTES ((size_t) 256 * 1024 * 1024)
#define MAX_WAITING_RECORDS (2 * 1024 * 1024)

/* A directory's files each hold one ring buffer, in which only close neighbours are out of
 * order. They have no round marks, so this many records count as a round. */
#define RING_ROUND_RECORDS 64

typedef struct
{
  PdStream *stream; /* NULL once read */
  bool is_ring;
  uint64_t position;
  uint64_t latest;     /* the highest time seen */
  uint64_t round_time; /* `latest` at the last round mark */
  uint64_t safe_time;  /* nothing earlier is still to come */
} Source;

struct _PdReader
{
  PdMetadata metadata;
  PdBlockPool pool;
  GArray *sources;
  PdSorter *sorter;
  Source *current; /* in mid-round */
  uint32_t round_records;
  size_t n_waiting;
  uint64_t released; /* records up to this time may leave the sorter */
  bool draining;
  PdBlock *lent;
  uint64_t base;      /* where the recording starts in its file */
  uint64_t following; /* where the next one does, or 0 */
  PdDataSection data;
  uint64_t size;
  uint64_t strays;
  GError *damage;
};

static int
open_regular (const char *path, uint64_t *size, GError **error)
{
  struct stat status;
  int fd = -1;

  if (stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    g_set_error_literal (error, PD_ERROR, PD_ERROR_NOT_PERF_DATA,
                         _ ("This is not a regular file."));
  else if ((fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
    g_set_error_literal (error, PD_ERROR, PD_ERROR_IO, g_strerror (errno));
  else
    *size = status.st_size;
  return fd;
}

static void
add_source (PdReader *reader, int fd, uint64_t start, uint64_t end, bool is_ring)
{
  Source source = { pd_stream_new (fd, start, end, reader->metadata.swap, &reader->pool), is_ring,
                    start };

  g_array_append_val (reader->sources, source);
}

static bool
open_main_file (PdReader *reader, const char *path, GError **error)
{
  PdDataSection *data = &reader->data;
  int fd = open_regular (path, &reader->size, error);

  if (fd < 0)
    return false;
  if (!pd_file_header_read (&reader->metadata, fd, MIN (reader->base, reader->size), reader->size,
                            data, error))
    {
      close (fd);
      return false;
    }
  reader->size -= reader->base;
  reader->metadata.info.lacks_thread_files = data->has_thread_files;
  if (data->unfinished)
    reader->damage = g_error_new_literal (
        PD_ERROR, PD_ERROR_DAMAGED,
        _ ("The recording is unfinished: perf was killed, or is still running."));
  add_source (reader, fd, data->start, data->end, false);
  return true;
}

static bool
open_directory (PdReader *reader, const char *path, GError **error)
{
  g_autofree char *main_path = g_build_filename (path, "data", NULL);

  if (!g_file_test (main_path, G_FILE_TEST_EXISTS))
    {
      g_set_error_literal (error, PD_ERROR, PD_ERROR_NOT_PERF_DATA,
                           _ ("This folder is not a recording made by “perf record”."));
      return false;
    }
  if (!open_main_file (reader, main_path, error))
    return false;

  for (unsigned i = 0;; i++)
    {
      g_autofree char *ring_path = g_strdup_printf ("%s.%u", main_path, i);
      uint64_t size = 0;

      if (!reader->data.has_thread_files || !g_file_test (ring_path, G_FILE_TEST_EXISTS))
        return true;
      int fd = open_regular (ring_path, &size, error);
      if (fd < 0)
        return false;
      add_source (reader, fd, 0, size, true);
      reader->size += size;
      reader->metadata.info.lacks_thread_files = false;
    }
}

static bool
has_timestamp_name (const char *path)
{
  const char *dot = strrchr (path, '.');
  size_t length = strlen ("YYYYMMDDhhmmsscc");

  return dot && strlen (dot + 1) == length && strspn (dot + 1, "0123456789") == length;
}

PdReader *
pd_reader_open (const char *path, GError **error)
{
  return pd_reader_open_at (path, 0, error);
}

static PdReader *
new_reader (void)
{
  PdReader *reader = g_new0 (PdReader, 1);

  pd_metadata_init (&reader->metadata);
  reader->sources = g_array_new (FALSE, FALSE, sizeof (Source));
  reader->sorter = pd_sorter_new ();
  return reader;
}

PdReader *
pd_reader_open_live (PdReadFunc read, gpointer user_data)
{
  uint64_t header[2];

  for (gssize done = 0, length; done < PD_PIPE_HEADER_SIZE; done += MAX (length, 0))
    if ((length = read ((char *) header + done, sizeof header - done, user_data)) == 0)
      return NULL;
  if (header[0] != PD_MAGIC || header[1] != PD_PIPE_HEADER_SIZE)
    return NULL;

  PdReader *reader = new_reader ();
  Source source = { .stream = pd_stream_new_live (read, user_data, &reader->pool) };
  g_array_append_val (reader->sources, source);
  return reader;
}

PdReader *
pd_reader_open_at (const char *path, uint64_t offset, GError **error)
{
  g_autoptr (PdReader) reader = new_reader ();

  reader->base = offset;
  reader->metadata.info.has_timestamp_name = has_timestamp_name (path);
  if (g_file_test (path, G_FILE_TEST_IS_DIR) ? !open_directory (reader, path, error)
                                             : !open_main_file (reader, path, error))
    return NULL;
  return g_steal_pointer (&reader);
}

/* Each of a directory's many files would keep a large block in memory. */
void
pd_reader_set_map_func (PdReader *reader, PdMapFunc map, gpointer user_data)
{
  PdStream *stream = g_array_index (reader->sources, Source, 0).stream;

  if (stream && reader->sources->len == 1)
    pd_stream_set_map_func (stream, map, user_data);
}

void
pd_reader_free (PdReader *reader)
{
  for (uint32_t i = 0; i < reader->sources->len; i++)
    g_clear_pointer (&g_array_index (reader->sources, Source, i).stream, pd_stream_free);
  g_array_unref (reader->sources);
  g_clear_pointer (&reader->lent, pd_block_unref);
  pd_sorter_free (reader->sorter);
  pd_block_pool_clear (&reader->pool);
  pd_metadata_clear (&reader->metadata);
  g_clear_error (&reader->damage);
  g_free (reader);
}

/* Returns: (nullable): the unfinished source that holds back the others. */
static Source *
find_slowest_source (const PdReader *reader)
{
  Source *slowest = NULL;

  for (uint32_t i = 0; i < reader->sources->len; i++)
    {
      Source *source = &g_array_index (reader->sources, Source, i);
      if (source->stream && (!slowest || source->safe_time < slowest->safe_time))
        slowest = source;
    }
  return slowest;
}

static void
release (PdReader *reader, uint64_t time)
{
  reader->released = time;
  reader->draining = true;
}

/* Records cross one round mark, so only those up to the mark before are safe. */
static void
finish_round (PdReader *reader, Source *source)
{
  source->safe_time = source->round_time;
  source->round_time = source->latest;
  reader->round_records = 0;
  reader->current = find_slowest_source (reader);
  release (reader, reader->current ? reader->current->safe_time : UINT64_MAX);
}

static void
finish_source (PdReader *reader, Source *source, GError *error)
{
  source->position = pd_stream_get_position (source->stream);

  uint64_t end = MAX (source->position, reader->data.file_end);
  if (reader->sources->len == 1 && pd_stream_has_recording_at (source->stream, end))
    {
      reader->following = end;
      reader->size = end - reader->base;
    }
  g_clear_pointer (&source->stream, pd_stream_free);
  if (!reader->damage)
    reader->damage = g_steal_pointer (&error);
  g_clear_error (&error);
  finish_round (reader, source);
}

static void
relieve_memory (PdReader *reader, const Source *source)
{
  uint64_t oldest = pd_sorter_get_oldest_time (reader->sorter);

  release (reader, oldest + (source->latest - oldest) / 2);
}

/* Reads one record of @source. Returns: whether it has no time, and so acts at once. */
static inline bool
read_record (PdReader *reader, Source *source, PdRecord *record)
{
  GError *error = NULL;

  if (!pd_stream_next (source->stream, record, &error))
    {
      finish_source (reader, source, error);
      return false;
    }
  if (record->type == PD_RECORD_FINISHED_ROUND)
    {
      finish_round (reader, source);
      return false;
    }
  if (record->type >= PD_RECORD_HEADER_ATTR)
    {
      if (record->type == PD_RECORD_TRACING_DATA && !reader->metadata.info.tracing_data)
        reader->metadata.info.tracing_data = pd_stream_take_tracing_data (source->stream);
      pd_metadata_read_record (&reader->metadata, record);
      return false;
    }

  bool is_sample = record->type == PD_RECORD_SAMPLE;
  record->event = pd_metadata_identify (&reader->metadata, record);
  if (!record->event)
    {
      reader->strays += is_sample;
      return false;
    }
  reader->metadata.in_use |= is_sample;

  PdOrigin origin =
      is_sample ? pd_record_get_sample_origin (record) : pd_record_get_trailer (record);
  record->time = origin.time;
  record->pid = origin.pid;
  record->tid = origin.tid;
  if (record->time == 0 || record->time == UINT64_MAX)
    return true;

  pd_sorter_push (reader->sorter, record);
  source->latest = MAX (source->latest, record->time);
  if (source->is_ring && ++reader->round_records == RING_ROUND_RECORDS)
    finish_round (reader, source);
  if (++reader->n_waiting > MAX_WAITING_RECORDS
      || reader->pool.bytes_in_use
             > MAX_WAITING_BYTES + (size_t) 4 * PD_BLOCK_SIZE * reader->sources->len)
    relieve_memory (reader, source);
  return false;
}

static void
name_remaining_events (PdMetadata *metadata)
{
  for (uint32_t i = 0; i < metadata->events->len; i++)
    {
      PdEvent *event = metadata->events->pdata[i];
      if (!event->name)
        event->name = pd_event_make_name (event);
    }
}

bool
pd_reader_next (PdReader *reader, PdRecord *record)
{
  g_clear_pointer (&reader->lent, pd_block_unref);
  while (true)
    {
      if (reader->draining && pd_sorter_pop (reader->sorter, reader->released, record))
        {
          reader->lent = record->block;
          reader->n_waiting--;
          return true;
        }
      reader->draining = false;
      if (!reader->current && !(reader->current = find_slowest_source (reader)))
        {
          name_remaining_events (&reader->metadata);
          return false;
        }
      if (read_record (reader, reader->current, record))
        return true;
    }
}

void
pd_reader_release_buffers (PdReader *reader)
{
  pd_sorter_free (reader->sorter);
  reader->sorter = pd_sorter_new ();
  pd_block_pool_clear (&reader->pool);
}

const GError *
pd_reader_get_damage (const PdReader *reader)
{
  return reader->damage;
}

uint64_t
pd_reader_count_strays (const PdReader *reader)
{
  return reader->strays;
}

uint64_t
pd_reader_get_size (const PdReader *reader)
{
  return reader->size;
}

uint64_t
pd_reader_get_position (const PdReader *reader)
{
  uint64_t position = 0;

  for (uint32_t i = 0; i < reader->sources->len; i++)
    {
      const Source *source = &g_array_index (reader->sources, Source, i);
      position += source->stream ? pd_stream_get_position (source->stream) : source->position;
    }
  return MIN (position - reader->base, reader->size);
}

uint64_t
pd_reader_get_following (const PdReader *reader)
{
  return reader->following;
}

const PdInfo *
pd_reader_get_info (const PdReader *reader)
{
  return &reader->metadata.info;
}

uint32_t
pd_reader_count_events (const PdReader *reader)
{
  return reader->metadata.events->len;
}

const PdEvent *
pd_reader_get_event (const PdReader *reader, uint32_t index)
{
  return reader->metadata.events->pdata[index];
}

const PdEvent *
pd_reader_find_event (const PdReader *reader, uint64_t id)
{
  return pd_metadata_find_event (&reader->metadata, id);
}

const PdBuildId *
pd_reader_find_build_id (const PdReader *reader, const char *path)
{
  return g_hash_table_lookup (reader->metadata.build_ids, path);
}

const PdSymbolTable *
pd_reader_find_symbols (const PdReader *reader, const char *path)
{
  return g_hash_table_lookup (reader->metadata.symbol_tables, path);
}
