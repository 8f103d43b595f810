#include "tables/kiln-line-changes.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"

/* The table of a longest common subsequence has a cell for each pair of lines. */
#define MAX_PAIRS (16 << 20)

/* A line of the function itself that has code. */
typedef struct
{
  uint32_t row;
  int64_t offset; /* from the function's first line */
  unsigned key;   /* a hash of what it is known by */
} Line;

static bool
has_true_source (const KilnAnnotation *annotation)
{
  return ((const KilnSource *) annotation->sources->pdata[0])->state == KILN_SOURCE_FOUND;
}

/* An edit replaces the earlier source, and then a line can only be known by its instructions.
 * Registers and addresses change with any edit, and order with the code around.
 * Returns: (transfer full): per row of the function's own lines, a hash of their mnemonics. */
static unsigned *
hash_code (const KilnAnnotation *annotation)
{
  unsigned *keys = g_new0 (unsigned, annotation->n_lines);

  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    {
      const char *text = annotation->instructions[i].text;
      g_autofree char *mnemonic = g_strndup (text, strcspn (text, " \t"));
      uint32_t row = annotation->instructions[i].line;

      if (row == KILN_NONE || strstr (text, "nop") || g_str_equal (mnemonic, "xchg"))
        continue;
      while (annotation->lines[row].parent != KILN_NONE)
        row = annotation->lines[row].parent;
      keys[row] += g_str_hash (mnemonic) * 2654435761U >> 7;
    }
  return keys;
}

/* Returns: (transfer full) (element-type Line). */
static GArray *
list_lines (const KilnAnnotation *annotation, bool by_text)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));
  g_autofree unsigned *code = hash_code (annotation);
  int64_t first = annotation->analysis->profile->functions[annotation->function].line;

  for (uint32_t row = 0; row < annotation->n_lines; row = annotation->lines[row].end)
    {
      const KilnLine *line = &annotation->lines[row];
      g_autofree char *text = by_text ? kiln_source_get_line (line->source, line->number) : NULL;

      if (line->instruction != KILN_NONE)
        g_array_append_vals (
            lines,
            &(Line){ row, line->number - first, text ? g_str_hash (g_strstrip (text)) : code[row] },
            1);
    }
  return lines;
}

static void
add_pair (KilnLineChanges *self, const Line *before, const Line *after)
{
  g_array_append_vals (
      self->lines,
      &(KilnLineChange){ before ? before->row : KILN_NONE, after ? after->row : KILN_NONE }, 1);
}

/* Between lines that match are those that were edited. If both sides have as many they pair in
 * order, and otherwise where they are as far from the last match, which had moved by @shift. */
static void
pair_edited (KilnLineChanges *self,
             const Line *before,
             uint32_t n,
             const Line *after,
             uint32_t m,
             int64_t shift)
{
  for (uint32_t i = 0, j = 0; i < n || j < m;)
    {
      int64_t lead = n == m   ? 0
                     : i == n ? 1
                     : j == m ? -1
                              : before[i].offset + shift - after[j].offset;

      add_pair (self, lead <= 0 ? &before[i] : NULL, lead >= 0 ? &after[j] : NULL);
      i += lead <= 0;
      j += lead >= 0;
    }
}

static void
pair_lines (KilnLineChanges *self, const Line *before, uint32_t n, const Line *after, uint32_t m)
{
  size_t width = (size_t) m + 1;
  g_autofree uint16_t *common =
      (n + 1) * width <= MAX_PAIRS ? g_new0 (uint16_t, (n + 1) * width) : NULL;
  uint32_t i_done = 0, j_done = 0;
  int64_t shift = 0;

  /* A cell has the number of matches among the lines from there on. */
  for (size_t i = common ? n : 0; i-- > 0;)
    for (size_t j = m; j-- > 0;)
      common[i * width + j] = before[i].key == after[j].key
                                  ? common[(i + 1) * width + j + 1] + 1
                                  : MAX (common[(i + 1) * width + j], common[i * width + j + 1]);
  for (size_t i = 0, j = 0; common && i < n && j < m;)
    if (before[i].key == after[j].key)
      {
        pair_edited (self, before + i_done, i - i_done, after + j_done, j - j_done, shift);
        add_pair (self, &before[i], &after[j]);
        shift = after[j].offset - before[i].offset;
        i_done = ++i;
        j_done = ++j;
      }
    else if (common[(i + 1) * width + j] >= common[i * width + j + 1])
      i++;
    else
      j++;
  pair_edited (self, before + i_done, n - i_done, after + j_done, m - j_done, shift);
}

static KilnCost
get_heat (const KilnAnnotation *annotation, uint32_t row)
{
  return row == KILN_NONE ? (KilnCost){ 0 }
                          : kiln_annotation_get_line_heat (annotation, &annotation->lines[row]);
}

KilnLineChanges *
kiln_line_changes_new (const KilnDiff *diff,
                       const KilnAnnotation *after,
                       const KilnSearchPaths *paths,
                       const char *const *more_maps,
                       GError **error)
{
  const KilnDiffRow *row = kiln_diff_find_row (diff, after->function);
  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (diff->before->profile, paths);
  g_autoptr (KilnAnnotation) before =
      row && row->before_function != KILN_NONE
          ? kiln_annotation_new (codebase, diff->before, row->before_function, 0, more_maps, NULL)
          : NULL;

  if (!before || before->n_lines == 0 || after->n_lines == 0)
    {
      g_set_error_literal (
          error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_NO_MATCH,
          !row || row->before_function == KILN_NONE
              ? _ ("Only the later recording has samples with it.")
              : _ ("Lines cannot be compared without both builds and their debug data."));
      return NULL;
    }

  KilnLineChanges *self = g_new (KilnLineChanges, 1);
  bool by_text = has_true_source (before) && has_true_source (after);
  g_autoptr (GArray) was = list_lines (before, by_text), is = list_lines (after, by_text);

  *self = (KilnLineChanges){ g_steal_pointer (&before), kiln_annotation_ref (after),
                             g_array_new (FALSE, FALSE, sizeof (KilnLineChange)) };
  pair_lines (self, (const Line *) was->data, was->len, (const Line *) is->data, is->len);
  for (uint32_t i = 0; i < self->lines->len; i++)
    {
      KilnLineChange *line = &g_array_index (self->lines, KilnLineChange, i);

      line->change = kiln_diff_judge_part (diff, row, get_heat (self->before, line->before),
                                           get_heat (after, line->after), self->lines->len);
    }
  return self;
}

void
kiln_line_changes_free (KilnLineChanges *changes)
{
  kiln_annotation_unref (changes->before);
  kiln_annotation_unref (changes->after);
  g_array_unref (changes->lines);
  g_free (changes);
}

static void
put_number (KilnTable *table, const KilnAnnotation *annotation, uint32_t row)
{
  kiln_table_put (table,
                  (KilnCell){ row == KILN_NONE,
                              .count = row == KILN_NONE ? 0 : annotation->lines[row].number });
}

KilnTable *
kiln_table_new_line_changes (const KilnLineChanges *changes)
{
  const KilnAnalysis *before = changes->before->analysis, *after = changes->after->analysis;
  KilnTable *table = kiln_table_new ();

  kiln_table_add_cost_column (table, "base_", _ ("Before"), before->unit, before->total);
  kiln_table_add_cost_column (table, "new_", _ ("After"), after->unit, after->total);

  KilnColumn *difference =
      kiln_table_add_column (table, KILN_COLUMN_DIFFERENCE, NULL, _ ("Change"));
  difference->unit = after->unit;
  difference->form = KILN_FORM_AMOUNT;
  kiln_table_add_column (table, KILN_COLUMN_FLAG, "significant_absolute", NULL);
  kiln_table_add_column (table, KILN_COLUMN_ID, "base_line", _ ("Old line"));
  kiln_table_add_column (table, KILN_COLUMN_ID, "new_line", _ ("Line"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "text", _ ("Source"));
  for (uint32_t i = 0; i < changes->lines->len; i++)
    {
      const KilnLineChange *pair = &g_array_index (changes->lines, KilnLineChange, i);
      const KilnLine *line = pair->after == KILN_NONE ? &changes->before->lines[pair->before]
                                                      : &changes->after->lines[pair->after];

      if (pair->change.before.samples == 0 && pair->change.after.samples == 0)
        continue;

      g_autofree char *text = line->source->state == KILN_SOURCE_FOUND
                                  ? kiln_source_get_line (line->source, line->number)
                                  : NULL;
      kiln_table_put_cost (table, pair->change.before);
      kiln_table_put_cost (table, pair->change.after);
      kiln_table_put (table, (KilnCell){ .number = kiln_change_get_size (&pair->change, true),
                                         .is_noise = !pair->change.significant_absolute });
      kiln_table_put_count (table, pair->change.significant_absolute);
      put_number (table, changes->before, pair->before);
      put_number (table, changes->after, pair->after);
      kiln_table_put_text (table, text ? g_strstrip (text) : NULL);
    }
  return table;
}

char *
kiln_line_changes_describe_gone (const KilnLineChanges *changes)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (uint32_t i = 0; i < changes->lines->len && list->len < 200; i++)
    {
      const KilnLineChange *pair = &g_array_index (changes->lines, KilnLineChange, i);
      g_autofree char *cost =
          kiln_format_cost (pair->change.before, changes->before->analysis->unit);

      if (pair->after == KILN_NONE && pair->change.before.samples > 0)
        g_string_append_printf (list, "%s%u (%s)", list->len ? ", " : "",
                                changes->before->lines[pair->before].number, cost);
    }
  return list->len ? g_strdup_printf (_ ("Earlier lines whose code is gone: %s."), list->str)
                   : NULL;
}
