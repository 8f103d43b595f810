#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "pd-format.h"
#include "pd-metadata.h"

#define MAX_SECTION_SIZE (256 * 1024 * 1024)
#define MAX_IDS (16 * 1024 * 1024)
#define HEADER_SIZE_WITHOUT_FEATURES 72
#define SMALLEST_ATTR_ENTRY 80

typedef struct
{
  PdMetadata *metadata;
  int fd;
  uint64_t base; /* where the recording starts; its offsets count from there */
  uint64_t size;
  uint64_t end; /* of the sections met so far */
} File;

typedef struct
{
  uint64_t offset;
  uint64_t size;
} Section;

static Section
read_section_place (PdCursor *cursor)
{
  Section section = { .offset = pd_cursor_u64 (cursor) };

  section.size = pd_cursor_u64 (cursor);
  return section;
}

/* Returns: whether @section lies in the file. */
static bool
note_section (File *file, Section section)
{
  if (section.offset > file->size || section.size > file->size - section.offset)
    return false;
  file->end = MAX (file->end, section.offset + section.size);
  return true;
}

/* Returns: (transfer full) (nullable): the bytes that @cursor is set to read. */
static uint8_t *
load_section (File *file, Section section, PdCursor *cursor)
{
  if (!note_section (file, section) || section.size > MAX_SECTION_SIZE)
    return NULL;

  g_autofree uint8_t *bytes = g_malloc (section.size + 1);
  if (pread (file->fd, bytes, section.size, (off_t) (file->base + section.offset))
      != (ssize_t) section.size)
    return NULL;
  *cursor = pd_cursor (bytes, section.size, file->metadata->swap);
  return g_steal_pointer (&bytes);
}

static bool
read_attrs (File *file, Section section, uint64_t stride)
{
  PdCursor table, ids;
  g_autofree uint8_t *bytes = load_section (file, section, &table);
  uint64_t n_ids = 0;

  if (!bytes || stride < SMALLEST_ATTR_ENTRY)
    return false;
  while (pd_cursor_left (&table) >= stride)
    {
      PdCursor attr = pd_cursor_part (&table, stride - PD_SECTION_SIZE);
      PdEvent *event = pd_metadata_add_event (file->metadata, &attr);
      Section place = read_section_place (&table);
      g_autofree uint8_t *id_bytes = load_section (file, place, &ids);

      n_ids += place.size / sizeof (uint64_t);
      if (!event || !id_bytes || n_ids > MAX_IDS)
        return false;
      while (pd_cursor_left (&ids) >= sizeof (uint64_t))
        pd_metadata_add_id (file->metadata, event, pd_cursor_u64 (&ids));
    }
  return file->metadata->events->len > 0;
}

/* The bitmap is made of the writer's longs, whose size the file does not give. */
static void
read_feature_bitmap (PdCursor *header, bool present[PD_N_FEATURES])
{
  PdCursor narrow = *header;

  for (unsigned word = 0; word < PD_N_FEATURES / 64; word++)
    {
      uint64_t bits = pd_cursor_u64 (header);
      for (unsigned bit = 0; bit < 64; bit++)
        present[word * 64 + bit] = bits >> bit & 1;
    }
  if (!pd_is_big_endian (header->swap) || present[PD_FEATURE_HOSTNAME]
      || !present[32 + PD_FEATURE_HOSTNAME])
    return;
  for (unsigned word = 0; word < PD_N_FEATURES / 32; word++)
    {
      uint32_t bits = pd_cursor_u32 (&narrow);
      for (unsigned bit = 0; bit < 32; bit++)
        present[word * 32 + bit] = bits >> bit & 1;
    }
}

static void
read_features (File *file, const bool present[PD_N_FEATURES], uint64_t table_offset)
{
  for (unsigned feature = 0; feature < PD_N_FEATURES; feature++)
    {
      PdCursor entry, content;

      if (!present[feature])
        continue;
      g_autofree uint8_t *entry_bytes =
          load_section (file, (Section){ table_offset, PD_SECTION_SIZE }, &entry);
      if (!entry_bytes)
        return;
      table_offset += PD_SECTION_SIZE;

      Section section = read_section_place (&entry);
      g_autofree uint8_t *bytes = note_section (file, section) && pd_feature_is_wanted (feature)
                                      ? load_section (file, section, &content)
                                      : NULL;
      if (bytes)
        pd_feature_read (file->metadata, feature, &content);
    }
}

static void
read_event_types (File *file, Section section)
{
  PdCursor cursor;
  g_autofree uint8_t *bytes = load_section (file, section, &cursor);

  for (uint32_t i = 0; bytes && i < PD_MAX_EVENTS && pd_cursor_left (&cursor) > 0; i++)
    pd_metadata_read_event_type (file->metadata, &cursor);
}

static bool
read_magic (PdCursor *header)
{
  PdCursor ahead = *header;
  uint64_t magic = pd_cursor_u64 (&ahead);

  /* The first version's magic is the same in either byte order. */
  if (!ahead.failed && memcmp (header->next, "PERFFILE", sizeof magic) == 0)
    header->swap = pd_cursor_u64 (&ahead) > UINT32_MAX;
  else if (magic == GUINT64_SWAP_LE_BE (PD_MAGIC))
    header->swap = true;
  else if (magic != PD_MAGIC)
    return false;
  pd_cursor_u64 (header);
  return true;
}

static bool
fail (GError **error, PdError code, const char *message)
{
  g_set_error_literal (error, PD_ERROR, code, message);
  return false;
}

bool
pd_file_header_read (PdMetadata *metadata,
                     int fd,
                     uint64_t base,
                     uint64_t file_size,
                     PdDataSection *data,
                     GError **error)
{
  File file = { metadata, fd, base, file_size - base };
  uint8_t bytes[PD_FILE_HEADER_SIZE];
  ssize_t length = pread (fd, bytes, sizeof bytes, (off_t) base);

  if (length < 0)
    return fail (error, PD_ERROR_IO, g_strerror (errno));
  if (length == 0)
    return fail (error, PD_ERROR_NOT_PERF_DATA, _ ("The file is empty."));

  PdCursor header = pd_cursor (bytes, length, false);
  if (!read_magic (&header))
    return fail (error, PD_ERROR_NOT_PERF_DATA,
                 _ ("This is not a recording made by “perf record”."));
  metadata->swap = header.swap;

  uint64_t header_size = pd_cursor_u64 (&header);
  if (header_size == PD_PIPE_HEADER_SIZE)
    {
      *data = (PdDataSection){ .start = base + PD_PIPE_HEADER_SIZE, .end = file_size };
      return true;
    }

  uint64_t attr_stride = pd_cursor_u64 (&header);
  Section attrs = read_section_place (&header);
  Section records = read_section_place (&header);
  Section event_types = read_section_place (&header);
  bool present[PD_N_FEATURES] = { false };
  if (header_size > HEADER_SIZE_WITHOUT_FEATURES)
    read_feature_bitmap (&header, present);
  if (header.failed)
    return fail (error, PD_ERROR_DAMAGED, _ ("The file ends inside its header."));
  if (!read_attrs (&file, attrs, attr_stride))
    return fail (error, PD_ERROR_DAMAGED, _ ("The file’s list of events is damaged or cut off."));

  *data = (PdDataSection){ .start = base + MIN (records.offset, file.size),
                           .end = file_size,
                           .unfinished = records.size == 0,
                           .has_thread_files = present[PD_FEATURE_DIRECTORY] };
  if (!data->unfinished)
    {
      data->end = data->start + MIN (records.size, INT64_MAX);
      read_features (&file, present, data->end - base);
      note_section (&file, records);
    }
  read_event_types (&file, event_types);
  data->file_end = data->unfinished ? 0 : base + file.end;
  metadata->info.is_stat = present[PD_FEATURE_STAT];
  return true;
}
