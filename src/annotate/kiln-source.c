#include "annotate/kiln-source.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "symbols/kiln-regular-file.h"

#define LARGEST_SOURCE ((size_t) 64 << 20)
#define LONGEST_LINE 1000 /* bytes that are shown */
#define LONGEST_COMMENT 8192
#define TAB_WIDTH 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* @path: (transfer full) */
static bool
try_path (KilnSource *self, char *path)
{
  if (!self->contents && (self->contents = kiln_regular_file_read (path, LARGEST_SOURCE, NULL)))
    {
      self->found_path = path;
      return true;
    }
  g_free (path);
  return false;
}

/* OLD stands for whole parts of the path; an empty one for the start of any path. */
static void
try_maps (KilnSource *self, const char *path, const char *const *maps)
{
  for (; maps && *maps; maps++)
    {
      size_t length = strcspn (*maps, "=");

      if (!(*maps)[length] || strncmp (path, *maps, length) != 0)
        continue;
      const char *rest = path + length;
      if (length == 0 || *rest == '/' || *rest == '\0' || rest[-1] == '/')
        try_path (self, g_build_filename (*maps + length + 1, rest, NULL));
    }
}

/* A Java class tells its file only from the root of the sources. */
static void
try_beside_recording (KilnSource *self, const char *recording)
{
  static const char *const roots[] = { "", "src", "src/main/java", "src/test/java" };
  g_autofree char *dir = g_path_get_dirname (recording);

  for (size_t i = 0; i < (g_str_has_suffix (self->path, ".java") ? G_N_ELEMENTS (roots) : 1); i++)
    try_path (self, g_build_filename (dir, roots[i], self->path, NULL));
}

/* Compilers end a line at LF, at CRLF and at a lone CR. */
static void
index_lines (KilnSource *self)
{
  size_t size;
  const char *text = g_bytes_get_data (self->contents, &size);
  uint32_t start = size >= 3 && memcmp (text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;

  g_array_append_val (self->starts, start);
  for (uint32_t next = start + 1; next <= size; next++)
    if (next == size || text[next - 1] == '\n' || (text[next - 1] == '\r' && text[next] != '\n'))
      g_array_append_val (self->starts, next);
}

KilnSource *
kiln_source_new (KilnCodebase *codebase,
                 uint32_t binary,
                 uint64_t address,
                 const char *path,
                 const char *const *more_maps)
{
  const char *unpacked = codebase->profile->recording.unpacked_dir;
  g_autofree char *rooted = g_canonicalize_filename (path, "/");
  KilnSource *self = g_new0 (KilnSource, 1);

  self->path = g_strdup (path);
  self->starts = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  bool packed = unpacked && try_path (self, g_build_filename (unpacked, "source", rooted, NULL));
  /* A map may be written for the path as it is shown, or without its "." and ".." parts. */
  const char *spellings[] = { path, rooted + !g_path_is_absolute (path) };
  for (size_t i = 0; i < (g_str_has_prefix (path, "../") ? 1 : G_N_ELEMENTS (spellings)); i++)
    {
      try_maps (self, spellings[i], (const char *const *) codebase->paths.source_maps);
      try_maps (self, spellings[i], more_maps);
    }
  if (codebase->paths.symfs)
    try_path (self, g_build_filename (codebase->paths.symfs, rooted, NULL));
  try_path (self, g_strdup (path));
  if (!g_path_is_absolute (path) && codebase->profile->recording.path)
    try_beside_recording (self, codebase->profile->recording.path);

  self->state = KILN_SOURCE_MISSING;
  if (self->contents)
    {
      index_lines (self);
      kiln_source_judge (self, codebase, binary, address, packed);
    }
  return self;
}

void
kiln_source_free (KilnSource *self)
{
  g_free (self->path);
  g_free (self->found_path);
  g_clear_pointer (&self->contents, g_bytes_unref);
  g_array_unref (self->starts);
  g_free (self);
}

uint32_t
kiln_source_count_lines (const KilnSource *self)
{
  return MAX (self->starts->len, 1) - 1;
}

char *
kiln_source_get_line (const KilnSource *self, uint32_t number)
{
  if (number == 0 || number > kiln_source_count_lines (self))
    return NULL;

  const uint32_t *start = &g_array_index (self->starts, uint32_t, number - 1);
  g_autofree char *valid =
      g_utf8_make_valid ((const char *) g_bytes_get_data (self->contents, NULL) + *start,
                         MIN (start[1] - *start, LONGEST_LINE));
  g_autoptr (GString) line = g_string_new (NULL);
  uint32_t column = 0;

  for (const char *c = g_strchomp (valid); *c; c++)
    if (*c == '\t')
      do
        g_string_append_c (line, ' ');
      while (++column % TAB_WIDTH != 0);
    else
      {
        g_string_append_c (line, *c);
        column += (*c & 0xc0) != 0x80;
      }
  return kiln_format_printable (line->str);
}

KilnLexer
kiln_source_get_lexer (const KilnSource *self, uint32_t number)
{
  if (number == 0 || number > kiln_source_count_lines (self))
    return KILN_LEXER_SOURCE;

  const char *text = g_bytes_get_data (self->contents, NULL);
  uint32_t start = g_array_index (self->starts, uint32_t, number - 1);
  for (uint32_t i = start;
       i-- > 1 && start - i < LONGEST_COMMENT && !(text[i - 1] == '*' && text[i] == '/');)
    if (text[i - 1] == '/' && text[i] == '*' && (i == 1 || g_ascii_isspace (text[i - 2])))
      return KILN_LEXER_COMMENT;
  return KILN_LEXER_SOURCE;
}

char *
kiln_source_describe_problem (const KilnSource *self)
{
  g_autofree char *path = kiln_format_printable (self->found_path ? self->found_path : self->path);

  switch (self->state)
    {
    case KILN_SOURCE_MISSING:
      return g_strdup_printf (_ ("The source file %s was not found."), path);
    case KILN_SOURCE_CHANGED:
      if (self->is_only_newer)
        return g_strdup_printf (_ ("%s is newer than the program. If it has changed, costs stand "
                                   "beside the wrong lines."),
                                path);
      return g_strdup_printf (_ ("%s has changed since the program was built, so costs may stand "
                                 "beside the wrong lines."),
                              path);
    case KILN_SOURCE_UNVERIFIED:
      return g_strdup_printf (_ ("%s is not from the archive. If it is another version, costs "
                                 "stand beside the wrong lines."),
                              path);
    default:
      return NULL;
    }
}

char *
kiln_source_map_infer (const char *path, const char *found_path)
{
  size_t old = strlen (path), new = strlen (found_path);

  for (size_t i = old, j = new; i > 0 && j > 0 && path[i - 1] == found_path[j - 1];)
    if (j--, path[--i] == '/' && i > 0 && j > 0)
      {
        old = i;
        new = j;
      }
  return g_strdup_printf ("%.*s=%.*s", (int) old, path, (int) new, found_path);
}
