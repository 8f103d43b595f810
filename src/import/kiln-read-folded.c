/* Folded stacks: per line the frames from the root, joined by ";", then a weight. */
#include <glib/gi18n-lib.h>

#include "import/kiln-importer.h"

/* A frame of the line before. Lines are mostly sorted, so the next begins with many of the same. */
typedef struct
{
  size_t end; /* in the line: after its ";" */
  uint32_t frame;
  uint32_t depth; /* how many frames up to here were really called */
} Step;

typedef struct
{
  KilnImporter *importer;
  GHashTable *frames; /* by their text */
  GString *previous;
  GArray *steps;
  GArray *path; /* the stacks of the line before, one per called frame */
} Reader;

/* Returns: (nullable): the white space before the number in which the @length bytes at @line end.
 */
static char *
find_weight (char *line, size_t length)
{
  char *end = line + length, *start = end;
  uint32_t n_points = 0;

  while (start > line && (g_ascii_isdigit (start[-1]) || start[-1] == '.'))
    n_points += *--start == '.';
  if (start == end || start == line || !g_ascii_isdigit (*start) || n_points > 1
      || !g_ascii_isspace (start[-1]))
    return NULL;
  while (start > line && g_ascii_isspace (start[-1]))
    start--;
  return start;
}

bool
kiln_folded_has_line (char *line)
{
  return find_weight (line, strlen (line));
}

/* Returns: the frame that @text has when it is called. The FlameGraph scripts end the names of the
 * kernel in "_[k]", of JIT code in "_[j]" and of inlined code in "_[i]". */
static uint32_t
intern_called (Reader *self, const char *text, size_t length, char mark)
{
  gpointer known;

  if (g_hash_table_lookup_extended (self->frames, text, NULL, &known))
    return GPOINTER_TO_UINT (known);

  bool is_unknown = !*text || g_str_equal (text, "[unknown]")
                    || g_str_equal (text, KILN_TRUNCATED_NAME) || g_str_equal (text, KILN_GAP_NAME);
  g_autofree char *name = g_strndup (text, length - (mark ? strlen ("_[k]") : 0));
  KilnFunction function = { name, .binary = kiln_importer_intern_binary (
                                      self->importer, mark == 'k'   ? "[kernel]"
                                                      : mark == 'j' ? "[JIT]"
                                                      : is_unknown  ? "[unknown]"
                                                                    : KILN_NO_BINARY) };
  uint32_t frame = kiln_importer_intern_frame (
      self->importer, KILN_NONE, kiln_importer_intern_function (self->importer, function, ""));

  g_hash_table_insert (self->frames, g_strdup (text), GUINT_TO_POINTER (frame));
  return frame;
}

static Step
read_step (Reader *self, const char *text, size_t length, Step before)
{
  const char *end = text + length;
  char mark =
      length > 4 && end[-1] == ']' && end[-3] == '[' && end[-4] == '_' && strchr ("kji", end[-2])
          ? end[-2]
          : '\0';
  Step step = { before.end + length + 1, intern_called (self, text, length, mark),
                before.depth + 1 };

  if (mark != 'i' || before.depth == 0)
    return step;
  step.frame = kiln_importer_intern_frame (
      self->importer, before.frame,
      g_array_index (self->importer->builder->frames, KilnFrame, step.frame).function);
  step.depth--;
  return step;
}

/* @line has @length bytes and then a ";". */
static uint32_t
read_stack (Reader *self, char *line, size_t length)
{
  const Step *steps = (const Step *) self->steps->data;
  uint32_t n_kept = 0;

  for (size_t at = 0; n_kept < self->steps->len && steps[n_kept].end <= length + 1
                      && memcmp (line + at, self->previous->str + at, steps[n_kept].end - at) == 0;)
    at = steps[n_kept++].end;
  g_string_append_len (g_string_truncate (self->previous, 0), line, (gssize) length + 1);
  g_array_set_size (self->steps, n_kept);

  /* The last frame that is kept may have other code inlined into it now, so it is entered again. */
  Step step = n_kept ? steps[n_kept - 1] : (Step){ 0 };
  uint32_t first = step.depth - (n_kept > 0);
  g_array_set_size (self->path, first + 1 + (length + 1 - step.end));

  uint32_t *path = (uint32_t *) self->path->data;
  for (path[first] = step.frame; step.end <= length; path[step.depth - 1] = step.frame)
    {
      char *text = line + step.end, *end = memchr (text, ';', length + 1 - step.end);

      *end = '\0';
      step = read_step (self, text, end - text, step);
      g_array_append_val (self->steps, step);
    }
  kiln_stack_index_intern (self->importer->builder->stack_index,
                           first ? path[first - 1] : KILN_NONE, path + first, step.depth - first);
  return path[step.depth - 1];
}

bool
kiln_read_folded (KilnImporter *importer, GError **error)
{
  g_autoptr (GHashTable) frames = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) previous = g_string_new (NULL);
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  Reader self = { importer, frames, previous, steps, path };
  uint32_t event = kiln_importer_intern_event (importer, "weight", false, true, NULL);
  uint32_t thread = kiln_importer_intern_thread (importer, NULL, KILN_NONE, KILN_NONE);
  uint64_t n_stacks = 0, n_with_two_weights = 0;
  GError *failure = NULL;

  for (char *line; (line = kiln_importer_read_line (importer, &failure));)
    {
      line += strspn (line, " \t");

      char *end = find_weight (line, strlen (line));
      if (!*line || (*line == '#' && (!end || line[1] == ' ')))
        continue;
      /* The weight of an empty stack has nothing before it. */
      if (!end && !line[strspn (line, G_CSET_DIGITS)] && line > importer->line)
        kiln_importer_add_weight (importer, event, thread,
                                  kiln_importer_intern_stack (importer, NULL, 0),
                                  g_ascii_strtod (line, NULL));
      else if (!end)
        kiln_importer_skip_line (importer);
      else
        {
          double weight = g_ascii_strtod (end, NULL);

          n_stacks++;
          n_with_two_weights += find_weight (line, end - line) != NULL;
          *end = ';';
          kiln_importer_add_weight (importer, event, thread, read_stack (&self, line, end - line),
                                    weight);
        }
    }
  if (failure)
    {
      g_propagate_error (error, failure);
      return false;
    }
  return n_stacks < 2 || n_with_two_weights < n_stacks
         || kiln_import_fail (error,
                              _ ("Each line has two weights, as from difffolded.pl. Give the "
                                 "two files that it was made from to “kiln-cli diff”."));
}
