#include "pd-tracing.h"

#include "pd-cursor.h"

#define MAGIC "\027\010\104tracing"
#define VERSION "0.6"
#define PAGE_SIZE_IN_HEADER 4096

static PdBytes
read_file (PdCursor *cursor)
{
  return pd_cursor_bytes (cursor, pd_cursor_u64 (cursor));
}

/* Reads a list of formats. Returns: (transfer full) (nullable): the one that holds @id_line. */
static char *
find_in_list (PdCursor *cursor, const char *id_line)
{
  for (uint32_t left = pd_cursor_u32 (cursor); left > 0 && !cursor->failed; left--)
    {
      PdBytes text = read_file (cursor);
      const char *second_line = text.size ? memchr (text.data, '\n', text.size) : NULL;

      if (second_line && strlen (id_line) <= (size_t) ((const char *) cursor->next - second_line)
          && memcmp (second_line, id_line, strlen (id_line)) == 0)
        return g_strndup ((const char *) text.data, text.size);
    }
  return NULL;
}

char *
pd_tracing_data_find_format (GBytes *data, uint64_t id)
{
  PdCursor cursor = pd_cursor (g_bytes_get_data (data, NULL), g_bytes_get_size (data), false);
  const uint8_t *magic = pd_cursor_take (&cursor, strlen (MAGIC));
  g_autofree char *id_line = g_strdup_printf ("\nID: %" G_GUINT64_FORMAT "\n", id);
  uint8_t is_big_endian;

  if (!magic || memcmp (magic, MAGIC, strlen (MAGIC)) != 0)
    return NULL;
  pd_cursor_string (&cursor);
  pd_cursor_copy (&cursor, &is_big_endian, 1);
  cursor.swap = !!is_big_endian != pd_is_big_endian (false);
  /* The sizes of a long and of a page, then the files header_page and header_event. */
  pd_cursor_take (&cursor, 1 + sizeof (uint32_t));
  for (int i = 0; i < 2; i++)
    {
      pd_cursor_string (&cursor);
      read_file (&cursor);
    }

  /* ftrace's own events come first, without the name of a subsystem. */
  char *format = find_in_list (&cursor, id_line);
  for (uint32_t left = pd_cursor_u32 (&cursor); !format && left > 0 && !cursor.failed; left--)
    {
      pd_cursor_string (&cursor);
      format = find_in_list (&cursor, id_line);
    }
  return format;
}

static void
put_string (GString *out, const char *text)
{
  g_string_append_len (out, text, (gssize) strlen (text) + 1);
}

static void
put_u32 (GString *out, uint32_t value)
{
  g_string_append_len (out, (const char *) &value, sizeof value);
}

static void
put_file (GString *out, const char *text)
{
  uint64_t size = strlen (text);

  g_string_append_len (out, (const char *) &size, sizeof size);
  g_string_append (out, text);
}

GBytes *
pd_tracing_data_new (const char *const *systems, const char *const *formats)
{
  GString *out = g_string_new (MAGIC);

  put_string (out, VERSION);
  g_string_append_c (out, pd_is_big_endian (false));
  g_string_append_c (out, sizeof (uint64_t));
  put_u32 (out, PAGE_SIZE_IN_HEADER);
  /* Newer versions of perf refuse a file in which this is empty. */
  put_string (out, "header_page");
  put_file (out, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                 "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                 "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                 "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
  put_string (out, "header_event");
  put_file (out, "");
  put_u32 (out, 0);
  put_u32 (out, g_strv_length ((char **) systems));
  for (size_t i = 0; systems[i]; i++)
    {
      put_string (out, systems[i]);
      put_u32 (out, 1);
      put_file (out, formats[i]);
    }
  /* No kernel symbols, printk formats or command lines. */
  put_u32 (out, 0);
  put_u32 (out, 0);
  put_file (out, "");
  return g_string_free_to_bytes (out);
}
