#include "import/kiln-json-reader.h"

#include <glib/gi18n-lib.h>
#include <yajl/yajl_parse.h>

#define BLOCK_BYTES (256 * 1024)
#define IGNORED 0

typedef struct
{
  const KilnJsonHandler *handler;
  gpointer reader;
  uint8_t place;     /* of the next value */
  GByteArray *outer; /* of the objects and arrays around it */
  GString *text;
} Parser;

static uint8_t
follow (const Parser *self, const char *key, size_t length)
{
  uint8_t parent = self->outer->data[self->outer->len - 1];

  for (const KilnJsonRoute *route = self->handler->routes; parent != IGNORED && route->place;
       route++)
    if (route->parent == parent
        && (key ? route->key && strlen (route->key) == length
                      && memcmp (route->key, key, length) == 0
                : !route->key))
      return route->place;
  return IGNORED;
}

static const char *
terminate (const Parser *self, const char *text, size_t length)
{
  return g_string_append_len (g_string_truncate (self->text, 0), text, (gssize) length)->str;
}

/* yajl would convert numbers in the user's locale. */
static int
on_number (void *data, const char *text, size_t length)
{
  const Parser *self = data;

  if (self->place != IGNORED)
    self->handler->number (self->reader, self->place,
                           g_ascii_strtod (terminate (self, text, length), NULL));
  return true;
}

static int
on_string (void *data, const unsigned char *text, size_t length)
{
  const Parser *self = data;

  if (self->place != IGNORED)
    self->handler->text (self->reader, self->place, terminate (self, (const char *) text, length));
  return true;
}

static int
on_key (void *data, const unsigned char *key, size_t length)
{
  Parser *self = data;

  self->place = follow (self, (const char *) key, length);
  return true;
}

static int
on_begin (void *data)
{
  Parser *self = data;

  if (self->place != IGNORED)
    self->handler->begin (self->reader, self->place);
  g_byte_array_append (self->outer, &self->place, 1);
  self->place = follow (self, NULL, 0);
  return true;
}

static int
on_end (void *data)
{
  Parser *self = data;

  self->place = self->outer->data[self->outer->len - 1];
  g_byte_array_set_size (self->outer, self->outer->len - 1);
  return true;
}

bool
kiln_json_read (KilnImporter *importer,
                const KilnJsonHandler *handler,
                gpointer reader,
                GError **error)
{
  static const yajl_callbacks callbacks = {
    .yajl_number = on_number, on_string, on_begin, on_key, on_end, on_begin, on_end
  };
  g_autoptr (GByteArray) outer = g_byte_array_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree uint8_t *block = g_malloc (BLOCK_BYTES);
  yajl_handle parser =
      yajl_alloc (&callbacks, NULL, &(Parser){ handler, reader, KILN_JSON_TOP, outer, text });
  yajl_status status = yajl_status_ok;
  uint64_t position = 0;
  bool fine = true;

  yajl_config (parser, yajl_dont_validate_strings, 1);
  for (size_t length; fine && status == yajl_status_ok
                      && (length = fread (block, 1, BLOCK_BYTES, importer->stream)) > 0;)
    {
      size_t mark = position == 0 && length >= 3 && memcmp (block, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

      status = yajl_parse (parser, block + mark, length - mark);
      position += mark + yajl_get_bytes_consumed (parser);
      fine = kiln_importer_go_on (importer, (double) position / (double) MAX (importer->size, 1),
                                  error);
    }
  if (fine && (status != yajl_status_ok || yajl_complete_parse (parser) != yajl_status_ok))
    fine = kiln_import_fail (error, _ ("The file is cut off or is no valid JSON, at byte %lu."),
                             (unsigned long) position);
  yajl_free (parser);
  return fine;
}
