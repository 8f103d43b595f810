#include "tables/kiln-json.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

/* Members of the top object and of its arrays get a line each; the next level gets spaces. */
#define MAX_BROKEN_DEPTH 2

static void
write_string (FILE *stream, const char *text)
{
  g_autofree char *repaired =
      g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);
  const char *run = repaired ? repaired : text;

  putc ('"', stream);
  for (const char *p = run;; p++)
    {
      guchar c = *p;
      /* Terminals also obey the control characters from U+0080 to U+009F. */
      bool high_control = c == 0xc2 && (guchar) p[1] < 0xa0;

      if (c >= ' ' && c != '"' && c != '\\' && c != 0x7f && !high_control)
        continue;
      fwrite (run, 1, p - run, stream);
      if (c == '\0')
        break;
      p += high_control;
      fprintf (stream, c == '"' || c == '\\' ? "\\%c" : c == '\n' ? "\\n" : "\\u%04x", (guchar) *p);
      run = p + 1;
    }
  putc ('"', stream);
}

static void
begin_value (KilnJson *json, const char *key)
{
  if (json->has_sibling)
    fputs (json->depth == MAX_BROKEN_DEPTH + 1 ? ", " : ",", json->stream);
  if (json->depth > 0 && json->depth <= MAX_BROKEN_DEPTH)
    fputs (json->depth == 1 ? "\n  " : "\n    ", json->stream);
  if (key)
    {
      write_string (json->stream, key);
      fputs (json->depth <= MAX_BROKEN_DEPTH + 1 ? ": " : ":", json->stream);
    }
  json->has_sibling = true;
}

void
kiln_json_open (KilnJson *json, const char *key, char bracket)
{
  begin_value (json, key);
  putc (bracket, json->stream);
  json->depth++;
  json->has_sibling = false;
}

void
kiln_json_close (KilnJson *json, char bracket)
{
  if (json->has_sibling && json->depth <= MAX_BROKEN_DEPTH)
    fputs (json->depth == 1 ? "\n" : "\n  ", json->stream);
  putc (bracket, json->stream);
  json->has_sibling = true;
  if (--json->depth == 0)
    putc ('\n', json->stream);
}

void
kiln_json_text (KilnJson *json, const char *key, const char *value)
{
  begin_value (json, key);
  if (value)
    write_string (json->stream, value);
  else
    fputs ("null", json->stream);
}

void
kiln_json_count (KilnJson *json, const char *key, uint64_t value)
{
  begin_value (json, key);
  fprintf (json->stream, "%" PRIu64, value);
}

void
kiln_json_signed (KilnJson *json, const char *key, int64_t value)
{
  begin_value (json, key);
  fprintf (json->stream, "%" PRId64, value);
}

void
kiln_json_number (KilnJson *json, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  begin_value (json, key);
  fputs (isfinite (value) ? g_ascii_formatd (text, sizeof text, "%.10g", value) : "null",
         json->stream);
}

void
kiln_json_flag (KilnJson *json, const char *key, bool value)
{
  begin_value (json, key);
  fputs (value ? "true" : "false", json->stream);
}

void
kiln_json_literal (KilnJson *json, const char *value)
{
  begin_value (json, NULL);
  fputs (value, json->stream);
}
