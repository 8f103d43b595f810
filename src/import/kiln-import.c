/* Tells the formats apart, and has each file read. */
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "import/kiln-importer.h"

#define SNIFFED_BYTES (256 * 1024)
#define SNIFFED_LINES 64

typedef struct
{
  const char *name;
  bool (*read) (KilnImporter *importer, GError **error);
} Format;

static const Format folded = { "folded", kiln_read_folded };
static const Format perf_script = { "perf script", kiln_read_perf_script };
static const Format pprof = { "pprof", kiln_read_pprof };
static const Format speedscope = { "speedscope", kiln_read_speedscope };
static const Format cpuprofile = { "cpuprofile", kiln_read_cpuprofile };

/* Protocol buffers have no magic number. A profile starts with the tag of one of its fields, and
 * its table of strings with an empty one. Lengths soon bring bytes that no text has. */
static bool
is_pprof (const char *start, size_t size)
{
  static const char tags[] = "\x0a\x12\x1a\x22\x2a\x32\x38\x40\x48\x50\x5a\x60\x68\x6a\x70\x78";

  for (size_t i = 0; i < MIN (size, 256) && memchr (tags, *start, sizeof tags - 1); i++)
    if ((guchar) start[i] < '\t')
      return true;
  return false;
}

static const Format *
find_text_format (char *text, bool is_whole)
{
  uint32_t n_lines = 0, n_folded = 0;
  char *rest = text;

  for (char *line; n_lines < SNIFFED_LINES && (line = strsep (&rest, "\n"));)
    {
      g_autofree char *copy = g_strdup (g_strchomp (line));

      if (!*line || *line == '#')
        continue;
      if (kiln_perf_script_has_line (copy))
        return &perf_script;
      /* One stack may be longer than all that was read. */
      if (!rest && !is_whole)
        return (n_lines == 0 ? strchr (line, ';') != NULL : n_folded * 2 >= n_lines) ? &folded
                                                                                     : NULL;
      n_lines++;
      n_folded += kiln_folded_has_line (line);
    }
  return n_folded > 0 && n_folded * 2 >= n_lines ? &folded : NULL;
}

/* Returns: (nullable). */
static const Format *
find_format (const char *start, size_t size)
{
  size = MIN (size, SNIFFED_BYTES);
  if (is_pprof (start, size))
    return &pprof;
  if (size == 0 || memchr (start, '\0', MIN (size, 1024)))
    return NULL;

  g_autofree char *copy = g_strndup (start, size);
  char *text = copy + (g_str_has_prefix (copy, "\xef\xbb\xbf") ? 3 : 0);
  const char *first = text + strspn (text, " \t\r\n");

  if (*first != '{' || first[1 + strspn (first + 1, " \t\r\n")] != '"')
    return find_text_format (text, size < SNIFFED_BYTES);
  if (strstr (text, "\"callFrame\"") || strstr (text, "\"timeDeltas\""))
    return &cpuprofile;
  return strstr (text, "\"profiles\"") || strstr (text, "\"frames\"")
                 || strstr (text, "speedscope.app")
             ? &speedscope
             : NULL;
}

bool
kiln_import_recognizes (const char *start, size_t size)
{
  return find_format (start, size);
}

static bool
read_file (KilnImporter *self, GError **error)
{
  KilnRecording *recording = &self->builder->recording;
  g_autofree char *start = g_malloc (SNIFFED_BYTES);
  const Format *format = find_format (start, fread (start, 1, SNIFFED_BYTES, self->stream));
  struct stat status;

  if (!format || (recording->format && recording->format != format->name))
    return kiln_import_fail (error, _ ("Files of different formats cannot be read as one."));
  if (fstat (fileno (self->stream), &status) != 0 || fseeko (self->stream, 0, SEEK_SET) != 0)
    return kiln_import_fail (error, "%s", g_strerror (errno));
  self->size = status.st_size;
  self->n_lines = 0;
  recording->format = format->name;
  recording->file_bytes += self->size;
  recording->bytes_read += self->size;
  return format->read (self, error);
}

static void
name_processes (KilnProfileBuilder *builder)
{
  KilnThread *threads = (KilnThread *) builder->threads->data;
  g_auto (KilnIdMap) mains = { 0 };

  /* A later name of the main thread is that of the program which it started. */
  for (uint32_t i = builder->threads->len; i-- > 0;)
    if (threads[i].pid == threads[i].tid && threads[i].pid != KILN_NONE)
      kiln_id_map_intern (&mains, threads[i].pid, 0, i);
  for (uint32_t i = 0; i < builder->threads->len; i++)
    if (kiln_id_map_lookup (&mains, threads[i].pid, 0) != KILN_NONE)
      threads[i].process_name = threads[kiln_id_map_lookup (&mains, threads[i].pid, 0)].name;
}

bool
kiln_import (KilnProfileBuilder *builder,
             const char *const *paths,
             KilnImportProgress progress,
             gpointer user_data,
             GCancellable *cancellable,
             GError **error)
{
  g_auto (KilnImporter) self = { .progress = progress, user_data, cancellable };

  kiln_importer_init (&self, builder);
  builder->recording.n_recordings = g_strv_length ((char **) paths);
  for (; *paths; paths++)
    {
      if (!(self.stream = fopen (*paths, "re")))
        return kiln_import_fail (error, "%s", g_strerror (errno));

      bool fine = read_file (&self, error);
      fclose (self.stream);
      if (!fine)
        return false;
    }
  name_processes (builder);
  if (self.n_bad_lines > 0)
    {
      g_autofree char *damage = g_strdup_printf (
          g_dngettext (
              GETTEXT_PACKAGE, "%lu line is not in the format “%s”, and is left out: line %lu.",
              "%lu lines are not in the format “%s”, and are left out. The first is line %lu.",
              self.n_bad_lines),
          (unsigned long) self.n_bad_lines, builder->recording.format,
          (unsigned long) self.first_bad_line);

      builder->recording.damage = kiln_profile_builder_add_text (builder, damage);
    }
  return true;
}
