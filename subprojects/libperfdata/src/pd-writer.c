/* The container: header, events and features. pd-writer-records.c writes what lies between. */
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "pd-format.h"
#include "pd-writer-private.h"

/* The longest attr that perf 6.1 accepts. */
#define ATTR_SIZE 128
#define FLUSH_SIZE (1024 * 1024)

typedef struct
{
  char *path;
  PdBuildId id;
  bool kernel;
} FileId;

static void
clear_event (gpointer event)
{
  g_free (((PdEvent *) event)->name);
}

static void
clear_file_id (gpointer file)
{
  g_free (((FileId *) file)->path);
}

PdWriter *
pd_writer_new (int fd, PdWriterFlags flags, const PdInfo *info)
{
  PdWriter *writer = g_new (PdWriter, 1);

  *writer = (PdWriter){
    .fd = fd,
    .swap = !!(flags & PD_WRITER_BIG_ENDIAN) != (G_BYTE_ORDER == G_BIG_ENDIAN),
    .is_pipe = flags & PD_WRITER_PIPE,
    .is_growing = flags & PD_WRITER_GROWING,
    .info = info,
    .events = g_array_new (FALSE, FALSE, sizeof (PdEvent)),
    .build_ids = g_array_new (FALSE, FALSE, sizeof (FileId)),
    .buffer = g_byte_array_new (),
  };
  g_array_set_clear_func (writer->events, clear_event);
  g_array_set_clear_func (writer->build_ids, clear_file_id);
  return writer;
}

void
pd_writer_free (PdWriter *writer)
{
  g_array_unref (writer->events);
  g_array_unref (writer->build_ids);
  g_byte_array_unref (writer->buffer);
  g_clear_error (&writer->error);
  g_free (writer);
}

uint32_t
pd_writer_add_event (PdWriter *writer, const PdEvent *event)
{
  PdEvent copy = *event;

  copy.name = g_strdup (event->name);
  copy.index = writer->events->len;
  g_array_append_val (writer->events, copy);
  return copy.index;
}

void
pd_put_bytes (PdWriter *writer, const void *data, size_t size)
{
  g_byte_array_append (writer->buffer, data, size);
}

void
pd_put_zeros (PdWriter *writer, size_t size)
{
  g_byte_array_set_size (writer->buffer, writer->buffer->len + size);
  memset (writer->buffer->data + writer->buffer->len - size, 0, size);
}

#define DEFINE_PUT(bits)                                                                           \
  void pd_put_u##bits (PdWriter *writer, uint##bits##_t value)                                     \
  {                                                                                                \
    value = writer->swap ? GUINT##bits##_SWAP_LE_BE (value) : value;                               \
    pd_put_bytes (writer, &value, sizeof value);                                                   \
  }
DEFINE_PUT (16)
DEFINE_PUT (32)
DEFINE_PUT (64)

void
pd_put_string (PdWriter *writer, const char *text)
{
  pd_put_bytes (writer, text, strlen (text));
  pd_put_zeros (writer, 8 - strlen (text) % 8);
}

/* Moves the last @size bytes of the buffer to @offset in it, to fill in a field late. */
static void
move_back (PdWriter *writer, size_t offset, size_t size)
{
  memcpy (writer->buffer->data + offset, writer->buffer->data + writer->buffer->len - size, size);
  g_byte_array_set_size (writer->buffer, writer->buffer->len - size);
}

size_t
pd_begin_record (PdWriter *writer, uint32_t type, uint16_t misc)
{
  pd_put_u32 (writer, type);
  pd_put_u16 (writer, misc);
  pd_put_u16 (writer, 0);
  return writer->buffer->len - PD_RECORD_HEADER_SIZE;
}

void
pd_end_record (PdWriter *writer, size_t start)
{
  size_t size = writer->buffer->len - start;

  if (size > UINT16_MAX && !writer->error)
    writer->error = g_error_new_literal (PD_ERROR, PD_ERROR_LIMIT,
                                         _ ("A record is too large for the perf.data format."));
  pd_put_u16 (writer, size);
  move_back (writer, start + 6, sizeof (uint16_t));
}

static void
flush (PdWriter *writer)
{
  for (size_t done = 0; done < writer->buffer->len && !writer->error;)
    {
      const uint8_t *data = writer->buffer->data + done;
      size_t size = writer->buffer->len - done;
      ssize_t written = writer->is_pipe
                            ? write (writer->fd, data, size)
                            : pwrite (writer->fd, data, size, (off_t) (writer->flushed + done));

      if (written >= 0)
        done += written;
      else if (errno != EINTR)
        writer->error = g_error_new_literal (PD_ERROR, PD_ERROR_IO, g_strerror (errno));
    }
  writer->flushed += writer->buffer->len;
  g_byte_array_set_size (writer->buffer, 0);
}

static void
put_attr (PdWriter *writer, const PdEvent *event)
{
  bool big = pd_is_big_endian (writer->swap);
  uint64_t flags = (uint64_t) event->precise_ip
                   << pd_bit_field_shift (PD_PRECISE_IP_POSITION, 2, big);

  for (unsigned bit = 0; bit < 64; bit++)
    flags |= (event->flags >> bit & 1) << pd_bit_field_shift (bit, 1, big);
  pd_put_u32 (writer, event->type);
  pd_put_u32 (writer, ATTR_SIZE);
  pd_put_u64 (writer, event->config);
  pd_put_u64 (writer, event->sample_period);
  pd_put_u64 (writer, event->sample_type);
  pd_put_u64 (writer, event->read_format);
  pd_put_u64 (writer, flags);
  pd_put_zeros (writer, 24);
  pd_put_u64 (writer, event->branch_sample_type);
  pd_put_u64 (writer, event->sample_regs_user);
  pd_put_u32 (writer, event->sample_stack_user);
  pd_put_u32 (writer, event->clockid);
  pd_put_u64 (writer, event->sample_regs_intr);
  pd_put_u32 (writer, 0);
  pd_put_u16 (writer, event->sample_max_stack);
  pd_put_zeros (writer, 18);
}

static void
put_build_id (PdWriter *writer, const FileId *file)
{
  size_t start =
      pd_begin_record (writer, PD_RECORD_BUILD_ID,
                       PD_MISC_BUILD_ID_SIZE | (file->kernel ? PD_MISC_KERNEL : PD_MISC_USER));

  pd_put_u32 (writer, PD_ABSENT);
  pd_put_bytes (writer, file->id.bytes, sizeof file->id.bytes);
  pd_put_bytes (writer, &file->id.size, 1);
  pd_put_zeros (writer, 3);
  pd_put_string (writer, file->path);
  pd_put_zeros (writer, 4);
  pd_end_record (writer, start);
}

PdBuildId
pd_build_id_parse (const char *text)
{
  PdBuildId id = { 0 };

  for (; text && text[0] && text[1] && id.size < sizeof id.bytes; text += 2)
    id.bytes[id.size++] = g_ascii_xdigit_value (text[0]) << 4 | g_ascii_xdigit_value (text[1]);
  return id;
}

void
pd_writer_add_build_id (PdWriter *writer, const char *path, const PdBuildId *id, bool kernel)
{
  FileId file = { g_strdup (path), *id, kernel };

  g_array_append_val (writer->build_ids, file);
  if (writer->is_pipe)
    {
      pd_writer_prepare (writer);
      put_build_id (writer, &file);
    }
}

static bool
put_sized_string (PdWriter *writer, const char *text)
{
  if (!text)
    return false;
  pd_put_u32 (writer, (strlen (text) / 8 + 1) * 8);
  pd_put_string (writer, text);
  return true;
}

static void
put_event_names (PdWriter *writer)
{
  pd_put_u32 (writer, writer->events->len);
  pd_put_u32 (writer, ATTR_SIZE);
  for (uint32_t i = 0; i < writer->events->len; i++)
    {
      const PdEvent *event = &g_array_index (writer->events, PdEvent, i);

      put_attr (writer, event);
      pd_put_u32 (writer, 1);
      put_sized_string (writer, event->name ? event->name : "");
      pd_put_u64 (writer, i + 1);
    }
}

static bool
has_branch_stacks (const PdWriter *writer)
{
  for (uint32_t i = 0; i < writer->events->len; i++)
    {
      const PdEvent *event = &g_array_index (writer->events, PdEvent, i);
      if (event->sample_type & PD_SAMPLE_BRANCH_STACK
          && !(event->branch_sample_type & PD_BRANCH_SAMPLE_CALL_STACK))
        return true;
    }
  return false;
}

/* Returns: whether the recording has @feature; only then is anything written. */
static bool
put_feature (PdWriter *writer, PdFeature feature)
{
  const PdInfo *info = writer->info;

  switch (feature)
    {
    case PD_FEATURE_TRACING_DATA:
      if (info->tracing_data)
        pd_put_bytes (writer, g_bytes_get_data (info->tracing_data, NULL),
                      g_bytes_get_size (info->tracing_data));
      return info->tracing_data;
    case PD_FEATURE_BUILD_ID:
      for (uint32_t i = 0; i < writer->build_ids->len; i++)
        put_build_id (writer, &g_array_index (writer->build_ids, FileId, i));
      return writer->build_ids->len > 0;
    case PD_FEATURE_HOSTNAME:
      return put_sized_string (writer, info->hostname);
    case PD_FEATURE_OS_RELEASE:
      return put_sized_string (writer, info->os_release);
    case PD_FEATURE_VERSION:
      return put_sized_string (writer, info->perf_version);
    case PD_FEATURE_ARCH:
      return put_sized_string (writer, info->arch);
    case PD_FEATURE_CPU_DESCRIPTION:
      return put_sized_string (writer, info->cpu_description);
    case PD_FEATURE_N_CPUS:
      for (int i = 0; i < 2 && info->n_cpus; i++)
        pd_put_u32 (writer, info->n_cpus);
      return info->n_cpus > 0;
    case PD_FEATURE_MEMORY:
      if (info->memory_kb)
        pd_put_u64 (writer, info->memory_kb);
      return info->memory_kb > 0;
    case PD_FEATURE_COMMAND_LINE:
      if (!info->command_line)
        return false;
      pd_put_u32 (writer, g_strv_length (info->command_line));
      for (char **argument = info->command_line; *argument; argument++)
        put_sized_string (writer, *argument);
      return true;
    case PD_FEATURE_EVENT_DESCRIPTION:
      put_event_names (writer);
      return true;
    case PD_FEATURE_BRANCH_STACK:
      return has_branch_stacks (writer);
    case PD_FEATURE_SAMPLE_TIME:
      if (info->last_sample_time == 0)
        return false;
      pd_put_u64 (writer, info->first_sample_time);
      pd_put_u64 (writer, info->last_sample_time);
      return true;
    default:
      return false;
    }
}

static void
put_feature_records (PdWriter *writer)
{
  size_t tracing_size =
      writer->info->tracing_data ? g_bytes_get_size (writer->info->tracing_data) : 0;

  for (PdFeature feature = PD_FEATURE_HOSTNAME; feature <= PD_FEATURE_EVENT_DESCRIPTION; feature++)
    {
      size_t start = pd_begin_record (writer, PD_RECORD_HEADER_FEATURE, 0);

      pd_put_u64 (writer, feature);
      if (put_feature (writer, feature) && writer->buffer->len - start <= UINT16_MAX)
        pd_end_record (writer, start);
      else
        g_byte_array_set_size (writer->buffer, start);
    }
  if (tracing_size == 0)
    return;

  /* The data follows its record. */
  size_t start = pd_begin_record (writer, PD_RECORD_TRACING_DATA, 0);
  pd_put_u32 (writer, tracing_size + -tracing_size % 8);
  pd_put_u32 (writer, 0);
  pd_end_record (writer, start);
  put_feature (writer, PD_FEATURE_TRACING_DATA);
  pd_put_zeros (writer, -tracing_size % 8);
}

static void
put_pipe_header (PdWriter *writer)
{
  pd_put_u64 (writer, PD_MAGIC);
  pd_put_u64 (writer, PD_PIPE_HEADER_SIZE);
  for (uint32_t i = 0; i < writer->events->len; i++)
    {
      size_t start = pd_begin_record (writer, PD_RECORD_HEADER_ATTR, 0);

      put_attr (writer, &g_array_index (writer->events, PdEvent, i));
      pd_put_u64 (writer, i + 1);
      pd_end_record (writer, start);
    }
}

/* Writes all that precedes the data section. */
static void
put_file_header (PdWriter *writer, uint64_t data_size, uint64_t features)
{
  uint64_t n_events = writer->events->len, stride = ATTR_SIZE + PD_SECTION_SIZE;
  uint64_t attrs = PD_FILE_HEADER_SIZE + n_events * sizeof (uint64_t);
  const uint64_t header[] = {
    PD_MAGIC,
    PD_FILE_HEADER_SIZE,
    stride,
    attrs,
    n_events * stride,
    MAX (attrs + n_events * stride, writer->data_start),
    data_size,
    0,
    0,
    features,
    0,
    0,
    0,
  };

  for (size_t i = 0; i < G_N_ELEMENTS (header); i++)
    pd_put_u64 (writer, header[i]);
  for (uint64_t i = 0; i < n_events; i++)
    pd_put_u64 (writer, i + 1);
  for (uint64_t i = 0; i < n_events; i++)
    {
      put_attr (writer, &g_array_index (writer->events, PdEvent, i));
      pd_put_u64 (writer, PD_FILE_HEADER_SIZE + i * sizeof (uint64_t));
      pd_put_u64 (writer, sizeof (uint64_t));
    }
}

void
pd_writer_prepare (PdWriter *writer)
{
  if (writer->data_start == 0)
    {
      if (writer->is_pipe)
        put_pipe_header (writer);
      else
        put_file_header (writer, 0, 0);
      if (writer->is_pipe || writer->is_growing)
        put_feature_records (writer);
      writer->data_start = writer->buffer->len;
    }
  if (writer->buffer->len >= FLUSH_SIZE)
    flush (writer);
}

bool
pd_writer_flush (PdWriter *writer)
{
  flush (writer);
  return !writer->error;
}

uint64_t
pd_writer_get_size (const PdWriter *writer)
{
  return writer->flushed + writer->buffer->len;
}

/* The buffer must be empty. Returns: the bitmap of the features written. */
static uint64_t
put_feature_table (PdWriter *writer)
{
  uint64_t present = 0;
  size_t entry = 0;

  for (PdFeature feature = 0; feature <= PD_FEATURE_SAMPLE_TIME; feature++)
    present |= (uint64_t) put_feature (writer, feature) << feature;
  g_byte_array_set_size (writer->buffer, 0);

  pd_put_zeros (writer, __builtin_popcountll (present) * PD_SECTION_SIZE);
  for (PdFeature feature = 0; feature <= PD_FEATURE_SAMPLE_TIME; feature++)
    {
      size_t start = writer->buffer->len;

      if (!put_feature (writer, feature))
        continue;
      size_t size = writer->buffer->len - start;
      pd_put_u64 (writer, writer->flushed + start);
      pd_put_u64 (writer, size);
      move_back (writer, entry++ * PD_SECTION_SIZE, PD_SECTION_SIZE);
    }
  return present;
}

bool
pd_writer_finish (PdWriter *writer, GError **error)
{
  /* This also keeps the data section from being empty, which would mean "unfinished". */
  pd_writer_finish_round (writer);
  flush (writer);
  if (!writer->is_pipe)
    {
      uint64_t data_size = writer->flushed - writer->data_start;
      uint64_t features = put_feature_table (writer);

      flush (writer);
      writer->flushed = 0;
      put_file_header (writer, data_size, features);
      flush (writer);
    }
  if (!writer->error)
    return true;
  g_propagate_error (error, g_steal_pointer (&writer->error));
  return false;
}
