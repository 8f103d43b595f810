/* A comparison in GitHub's and GitLab's Markdown. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-comparison.h"
#include "export/kiln-export.h"
#include "tables/kiln-tables.h"

#define MAX_CAUSES 5
#define MAX_ROWS 15

/* Only in a code span does a name neither link nor mention anybody. */
static void
write_code (const char *text, FILE *stream)
{
  g_autofree char *excerpt = kiln_format_excerpt (text);
  g_autoptr (GString) code = g_string_new (excerpt);

  g_strdelimit (code->str, "`", '\'');
  g_string_replace (code, "\\|", "\\ |", 0);
  g_string_replace (code, "|", "\\|", 0);
  fprintf (stream, "` %s `", code->str);
}

static void
write_prose (const char *text, FILE *stream)
{
  g_autofree char *printable = kiln_format_printable (text);

  for (const char *c = printable; *c; c++)
    fprintf (stream, strchr ("\\`*_[]<>&|~@#!$", *c) ? "\\%c" : "%c", *c);
}

static void
write_cell (KilnTable *table, uint32_t row, const KilnColumn *column, FILE *stream)
{
  KilnCell cell = kiln_table_get_cell (table, row, column);
  g_autofree char *text = column->type == KILN_COLUMN_COST && column->form == KILN_FORM_AMOUNT
                              ? kiln_cell_format_amount (&cell, column)
                              : kiln_cell_format (&cell, column);

  (column->type == KILN_COLUMN_NAME ? write_code : write_prose) (*text ? text : "–", stream);
}

/* @table: (transfer full). It has the columns that it has in text. */
static void
write_table (const char *heading, KilnTable *table, FILE *stream)
{
  uint32_t n_rows = MIN (kiln_table_get_n_rows (table), MAX_ROWS);

  if (n_rows > 0)
    fprintf (stream, "\n#### %s\n\n", heading);
  /* The titles and a rule come before the rows. */
  for (uint32_t line = 0; n_rows > 0 && line < n_rows + 2; line++)
    {
      for (uint32_t i = 0; i < table->columns->len; i++)
        {
          const KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);

          if (!column->title || column->type == KILN_COLUMN_FLAG)
            continue;
          fputs ("| ", stream);
          if (line < 2)
            fputs (line == 0                          ? column->title
                   : column->type == KILN_COLUMN_NAME ? ":--"
                                                      : "--:",
                   stream);
          else
            write_cell (table, g_array_index (table->rows, uint32_t, line - 2), column, stream);
          fputc (' ', stream);
        }
      fputs ("|\n", stream);
    }
  kiln_table_free (table);
}

void
kiln_export_markdown (const KilnDiff *diff,
                      const KilnDiffRow *row,
                      bool absolute,
                      const KilnSearchPaths *paths,
                      FILE *stream)
{
  g_autofree char *verdict = kiln_comparison_get_verdict (diff);
  g_auto (GStrv) caveats = kiln_comparison_get_caveats (diff);

  fputs ("**", stream);
  write_prose (verdict, stream);
  fputs ("**\n", stream);
  for (char **caveat = caveats; *caveat; caveat++)
    fprintf (stream, "\n%s\n", *caveat);
  if (row)
    {
      g_autofree char *change = kiln_format_cost_change (&row->inclusive, diff->after->unit);

      fputc ('\n', stream);
      write_code (row->function->name, stream);
      fprintf (stream, ": %s\n", change);
      write_table (_ ("Callers"), kiln_table_new_diff_edges (diff, row, true, absolute), stream);
      write_table (_ ("Callees"), kiln_table_new_diff_edges (diff, row, false, absolute), stream);
      return;
    }
  if (absolute)
    write_table (_ ("What accounts for it"), kiln_table_new_diff_causes (diff, MAX_CAUSES), stream);
  write_table (_ ("Findings"), kiln_table_new_diff_findings (diff, paths), stream);
  write_table (_ ("Greatest changes"), kiln_table_new_diff (diff, absolute, NULL), stream);
}
