#include "export/kiln-report.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-command-line.h"
#include "explain/kiln-comparison.h"
#include "explain/kiln-findings.h"

#define MAX_CAUSES 5
#define MAX_ANNOTATED 10
#define MAX_LINES 5
#define LEAST_ANNOTATED_PERCENT 1

static void
section_clear (gpointer data)
{
  KilnReportSection *section = data;

  g_free (section->heading);
  kiln_table_free (section->table);
}

/* @table: (transfer full). */
static void
add_section (KilnReport *self, const char *heading, KilnTable *table)
{
  if (kiln_table_get_n_rows (table) > 0)
    g_array_append_vals (self->sections, &(KilnReportSection){ g_strdup (heading), table }, 1);
  else
    kiln_table_free (table);
}

/* Only files that are known to have gone into the program are quoted. */
static void
put_lines (KilnTable *table, const KilnAnnotation *annotation)
{
  g_autoptr (GArray) ranking = kiln_annotation_rank (annotation, true);

  for (uint32_t i = 0; i < MIN (ranking->len, MAX_LINES); i++)
    {
      const KilnLine *line = &annotation->lines[g_array_index (ranking, uint32_t, i)];
      g_autofree char *place = kiln_format_line (line->source->path, line->number);
      g_autofree char *code =
          line->source->is_compiled ? kiln_source_get_line (line->source, line->number) : NULL;

      kiln_table_put_cost (table, kiln_annotation_get_line_heat (annotation, line));
      kiln_table_put_text (table, place);
      kiln_table_put_text (table, code ? g_strstrip (code) : NULL);
    }
}

static KilnTable *
new_source_table (const KilnAnalysis *analysis, KilnCodebase *codebase, const KilnTable *functions)
{
  KilnTable *table = kiln_table_new ();

  kiln_table_add_cost_column (table, NULL,
                              analysis->query->no_children ? _ ("Self") : _ ("Inclusive"),
                              analysis->unit, analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, _ ("Line"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, _ ("Source"));
  for (uint32_t i = 0, n_annotated = 0; i < functions->rows->len && n_annotated < MAX_ANNOTATED;
       i++)
    {
      uint32_t function = g_array_index (functions->rows, uint32_t, i);

      if (analysis->profile->functions[function].kind != KILN_CODE_OWN
          || kiln_cost_percent (analysis->functions[function].inclusive, analysis->total)
                 < LEAST_ANNOTATED_PERCENT)
        continue;

      g_autoptr (KilnAnnotation) annotation =
          kiln_annotation_new (codebase, analysis, function, 0, NULL, NULL);
      n_annotated++;
      if (annotation)
        put_lines (table, annotation);
    }
  return table;
}

static void
describe_analysis (KilnReport *self, const KilnAnalysis *analysis, KilnCodebase *codebase)
{
  g_autofree char *event = kiln_format_excerpt (analysis->measure->name);
  g_autofree char *cost = kiln_format_cost (analysis->total, analysis->unit);
  g_autoptr (KilnFindings) findings = kiln_findings_new (codebase, analysis, NULL);
  g_autoptr (KilnFunctionTable) columns = kiln_function_table_new (analysis, false, NULL);
  KilnTable *functions = kiln_table_new_functions (analysis, columns, NULL);

  self->lead = g_strdup_printf (_ ("%s: %s"), event, cost);
  self->inverted = kiln_tree_new_bottom_up (analysis, NULL);
  if (findings->analysis != analysis)
    g_ptr_array_add (self->paragraphs, g_strdup (findings->headline));
  if (findings->coverage)
    g_ptr_array_add (self->paragraphs, g_strdup (findings->coverage));
  if (findings->note)
    g_ptr_array_add (self->paragraphs, g_strdup (findings->note));
  for (const KilnFinding *row = findings->rows; row && row < findings->rows + findings->n_rows;
       row++)
    g_ptr_array_add (self->paragraphs,
                     kiln_finding_format (row, findings->analysis, " — ",
                                          row->source && row->source->is_compiled));
  if (codebase)
    add_section (self, _ ("Hottest Lines"), new_source_table (analysis, codebase, functions));
  add_section (self, _ ("Functions"), functions);
}

static void
describe_diff (KilnReport *self, const KilnDiff *diff, bool absolute, const KilnSearchPaths *paths)
{
  g_autofree char *verdict = kiln_comparison_get_verdict (diff);
  g_auto (GStrv) caveats = kiln_comparison_get_caveats (diff);

  self->lead = kiln_format_printable (verdict);
  for (char **caveat = caveats; *caveat; caveat++)
    g_ptr_array_add (self->paragraphs, g_strdup (*caveat));
  if (absolute)
    add_section (self, _ ("What accounts for it"), kiln_table_new_diff_causes (diff, MAX_CAUSES));
  add_section (self, _ ("Findings"), kiln_table_new_diff_findings (diff, paths));
  add_section (self, _ ("Functions"), kiln_table_new_diff (diff, absolute, NULL));
}

KilnReport *
kiln_report_new (KilnReportOptions options)
{
  KilnReport *self = g_new0 (KilnReport, 1);
  const char *const *program = kiln_command_line_find_program (options.analysis->profile);

  self->paragraphs = g_ptr_array_new_with_free_func (g_free);
  self->sections = g_array_new (FALSE, FALSE, sizeof (KilnReportSection));
  g_array_set_clear_func (self->sections, section_clear);
  if (program && *program)
    {
      g_autofree char *command = kiln_command_line_quote (
          options.with_arguments ? program
                                 : (const char *[]){ kiln_path_get_file_name (*program), NULL });

      g_ptr_array_add (self->paragraphs, g_strdup_printf (_ ("%s: %s"), _ ("Command"), command));
    }
  if (options.diff)
    describe_diff (self, options.diff, options.absolute, options.paths);
  else
    describe_analysis (self, options.analysis, options.codebase);
  return self;
}

void
kiln_report_free (KilnReport *report)
{
  g_free (report->lead);
  g_ptr_array_unref (report->paragraphs);
  g_array_unref (report->sections);
  g_clear_pointer (&report->inverted, kiln_tree_unref);
  g_free (report);
}
