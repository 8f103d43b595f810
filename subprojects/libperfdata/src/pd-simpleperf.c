/* The header features that Android's simpleperf adds: event names, and the symbols of the files
 * that were hit, which stay behind on the device. */
#include "pd-format.h"
#include "pd-metadata.h"

#define FILE_TYPE_ELF 2

static void
read_event_names (PdMetadata *metadata, PdCursor *cursor)
{
  const char *value = NULL;

  while (!value && pd_cursor_left (cursor) > 0)
    {
      const char *key = pd_cursor_string (cursor), *text = pd_cursor_string (cursor);
      if (g_str_equal (key, "event_type_info"))
        value = text;
    }
  if (!value)
    return;

  g_auto (GStrv) lines = g_strsplit (value, "\n", PD_MAX_EVENTS);
  for (char **line = lines; *line; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ",", 3);
      if (g_strv_length (fields) == 3)
        pd_metadata_suggest_name (metadata, g_ascii_strtoull (fields[1], NULL, 10),
                                  g_ascii_strtoull (fields[2], NULL, 10), fields[0]);
    }
}

static void
add_symbol (PdMetadata *metadata,
            PdSymbolTable *table,
            uint64_t address,
            uint32_t size,
            const PdCursor *name)
{
  PdSymbol symbol = { address, size,
                      g_string_chunk_insert_len (metadata->symbol_names, (const char *) name->next,
                                                 pd_cursor_left (name)) };

  g_array_append_val (table->symbols, symbol);
}

static void
add_table (PdMetadata *metadata, const PdCursor *path, uint64_t type, PdSymbolTable *table)
{
  if (type != FILE_TYPE_ELF)
    table->first_address = table->first_offset = 0;
  g_hash_table_insert (metadata->symbol_tables,
                       g_strndup ((const char *) path->next, pd_cursor_left (path)),
                       g_memdup2 (table, sizeof *table));
}

static PdCursor
read_string (PdCursor *cursor)
{
  const char *text = pd_cursor_string (cursor);

  return pd_cursor (text, strlen (text), false);
}

static void
read_plain_file (PdMetadata *metadata, PdCursor *file, PdSymbolTable *table)
{
  PdCursor path = read_string (file);
  uint32_t type = pd_cursor_u32 (file);

  table->first_address = pd_cursor_u64 (file);
  for (uint32_t left = pd_cursor_u32 (file); left > 0 && !file->failed; left--)
    {
      uint64_t address = pd_cursor_u64 (file);
      uint32_t size = pd_cursor_u32 (file);
      PdCursor name = read_string (file);
      add_symbol (metadata, table, address, size, &name);
    }
  table->first_offset =
      pd_cursor_left (file) >= sizeof (uint64_t) ? pd_cursor_u64 (file) : UINT64_MAX;
  add_table (metadata, &path, type, table);
}

static uint64_t
read_varint (PdCursor *cursor)
{
  uint64_t value = 0;
  uint8_t byte = 0x80;

  for (unsigned shift = 0; shift < 64 && byte & 0x80; shift += 7)
    {
      pd_cursor_copy (cursor, &byte, 1);
      value |= (uint64_t) (byte & 0x7f) << shift;
    }
  return value;
}

/* A field of a protocol buffer; these messages have only numbers and nested bytes. */
typedef struct
{
  uint64_t tag;
  uint64_t number;
  PdCursor bytes;
} Field;

static bool
read_field (PdCursor *message, Field *field)
{
  uint64_t key = read_varint (message);

  field->tag = key >> 3;
  field->number = read_varint (message);
  field->bytes = pd_cursor_part (message, (key & 7) == 2 ? field->number : 0);
  return !message->failed;
}

static void
read_encoded_symbol (PdMetadata *metadata, PdCursor *message, PdSymbolTable *table)
{
  PdCursor name = pd_cursor ("", 0, false);
  uint64_t address = 0, size = 0;

  for (Field field; read_field (message, &field);)
    if (field.tag == 1)
      address = field.number;
    else if (field.tag == 2)
      size = field.number;
    else if (field.tag == 3)
      name = field.bytes;
  add_symbol (metadata, table, address, size, &name);
}

static void
read_encoded_file (PdMetadata *metadata, PdCursor *message, PdSymbolTable *table)
{
  PdCursor path = pd_cursor ("", 0, false);
  uint64_t type = 0;

  for (Field field, inner; read_field (message, &field);)
    if (field.tag == 1)
      path = field.bytes;
    else if (field.tag == 2)
      type = field.number;
    else if (field.tag == 3)
      table->first_address = field.number;
    else if (field.tag == 4)
      read_encoded_symbol (metadata, &field.bytes, table);
    else if (field.tag == 6 && read_field (&field.bytes, &inner))
      table->first_offset = inner.number;
  add_table (metadata, &path, type, table);
}

void
pd_simpleperf_read_feature (PdMetadata *metadata, uint64_t feature, PdCursor *cursor)
{
  if (feature == PD_FEATURE_SIMPLEPERF_META)
    read_event_names (metadata, cursor);
  if ((feature != PD_FEATURE_SIMPLEPERF_FILES && feature != PD_FEATURE_SIMPLEPERF_FILES2)
      || metadata->in_use)
    return;

  while (pd_cursor_left (cursor) > 0)
    {
      PdCursor file = pd_cursor_part (cursor, pd_cursor_u32 (cursor));
      PdSymbolTable table = { .symbols = g_array_new (FALSE, FALSE, sizeof (PdSymbol)) };

      if (feature == PD_FEATURE_SIMPLEPERF_FILES)
        read_plain_file (metadata, &file, &table);
      else
        read_encoded_file (metadata, &file, &table);
    }
}
