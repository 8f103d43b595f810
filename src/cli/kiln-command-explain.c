#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-findings.h"

/* Prints @text, which has a paragraph per line, as "text" in JSON and CSV. */
static void
print_paragraphs (KilnCli *cli, const char *text)
{
  g_auto (GStrv) paragraphs = g_strsplit (text, "\n", -1);
  g_autoptr (KilnTable) table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_TEXT, "text", NULL);
  for (char **paragraph = paragraphs; *paragraph; paragraph++)
    {
      if (paragraph != paragraphs)
        kiln_cli_print_gap (cli);
      kiln_cli_print (cli, "%s", *paragraph);
      kiln_table_put_text (table, *paragraph);
    }
  if (cli->format == KILN_FORMAT_JSON)
    kiln_json_text (&cli->json, "text", text);
  else if (cli->format == KILN_FORMAT_CSV)
    kiln_cli_print_table (cli, NULL, g_steal_pointer (&table), 0);
}

static GString *
join (const GPtrArray *paragraphs)
{
  GString *text = g_string_new (NULL);

  for (uint32_t i = 0; i < paragraphs->len; i++)
    g_string_append_printf (text, "%s%s", i ? "\n" : "",
                            ((const KilnText *) paragraphs->pdata[i])->text);
  return text;
}

static void
explain_function (KilnCli *cli, uint32_t function)
{
  static const char *const keys[KILN_N_PARTS][2] = { { "own_samples", "own_period" },
                                                     { "inlined_samples", "inlined_period" },
                                                     { "callee_samples", "callee_period" } };
  g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (cli->analysis, function);
  g_autoptr (GPtrArray) paragraphs = kiln_explain_function (neighbours);
  g_autofree char *command = NULL;
  KilnTable *parts = kiln_table_new ();

  kiln_cli_print_function_keys (cli, function);
  kiln_table_add_cost_column (parts, NULL, _ ("Inclusive"), cli->analysis->unit,
                              cli->analysis->total);
  kiln_table_add_column (parts, KILN_COLUMN_COUNT, NULL, _ ("Samples"));
  kiln_table_add_column (parts, KILN_COLUMN_TEXT, NULL, _ ("Spent in"));
  for (KilnPart part = 0; part < KILN_N_PARTS; part++)
    {
      kiln_table_put_cost (parts, neighbours->parts[part]);
      kiln_table_put_count (parts, neighbours->parts[part].samples);
      kiln_table_put_text (parts, kiln_explain_part (part));
      if (cli->format != KILN_FORMAT_JSON)
        continue;
      kiln_json_count (&cli->json, keys[part][0], neighbours->parts[part].samples);
      kiln_json_count (&cli->json, keys[part][1], neighbours->parts[part].period);
    }
  if (cli->format == KILN_FORMAT_TEXT)
    kiln_cli_print_table (cli, NULL, parts, 0);
  else
    kiln_table_free (parts);
  kiln_cli_print_gap (cli);

  g_ptr_array_add (paragraphs, kiln_explain_calls (cli->analysis, function, &command));
  g_autoptr (GString) text = join (paragraphs);
  print_paragraphs (cli, text->str);
  if (command)
    kiln_cli_print_command (cli, command);
  if (command && cli->format == KILN_FORMAT_JSON)
    kiln_json_text (&cli->json, "count_calls_command", command);
}

static KilnTable *
tabulate_findings (const KilnFindings *findings)
{
  const KilnAnalysis *analysis = findings->analysis;
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_TEXT, "kind", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "function", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "file", NULL);
  kiln_table_add_column (table, KILN_COLUMN_ID, "line", NULL);
  kiln_table_add_cost_column (table, "", NULL, analysis->unit, analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "code", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "text", NULL);
  for (const KilnFinding *row = findings->rows; row && row < findings->rows + findings->n_rows;
       row++)
    {
      g_autofree char *text = kiln_finding_format (row, analysis, "\n", true);

      kiln_table_put_text (table, row->kind);
      kiln_table_put_text (table, row->function == KILN_NONE
                                      ? ""
                                      : analysis->profile->functions[row->function].name);
      kiln_table_put_text (table, row->file ? row->file : "");
      kiln_table_put_count (table, row->line);
      kiln_table_put_cost (table, row->cost);
      kiln_table_put_text (table, row->code);
      kiln_table_put_text (table, text);
    }
  return table;
}

static KilnTable *
new_sums_table (const KilnAnalysis *analysis, const char *title)
{
  KilnTable *table = kiln_table_new ();

  kiln_table_add_cost_column (table, "", _ ("Cost"), analysis->unit, analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "name", title);
  return table;
}

static KilnTable *
tabulate_subsystems (const KilnFindings *findings)
{
  KilnTable *table = new_sums_table (findings->analysis, _ ("Subsystem"));

  for (uint32_t i = 0; i < findings->n_subsystems; i++)
    {
      kiln_table_put_cost (table, findings->subsystems[i].cost);
      kiln_table_put_text (table, findings->subsystems[i].name);
    }
  return table;
}

static void
write_findings (KilnCli *cli, const KilnFindings *findings)
{
  KilnTable *spent = new_sums_table (findings->analysis, NULL);

  for (KilnSpending i = 0; i < KILN_N_SPENDINGS; i++)
    if (findings->spent[i].period > 0)
      {
        kiln_table_put_cost (spent, findings->spent[i]);
        kiln_table_put_text (spent, kiln_spending_get_name (i));
      }
  kiln_json_text (&cli->json, "findings_event", findings->analysis->measure->name);
  kiln_json_number (&cli->json, "coverage", kiln_profile_get_coverage (cli->profile));
  kiln_json_flag (&cli->json, "flat", findings->is_flat);
  kiln_cli_print_table (cli, "spent", spent, 0);
  kiln_cli_print_table (cli, "findings", tabulate_findings (findings), 0);
  kiln_cli_print_table (cli, "subsystems", tabulate_subsystems (findings), 0);
}

/* Returns: (transfer full): the words about the recording, a paragraph per line. */
static GString *
write_overview (const KilnFindings *findings)
{
  GString *text = g_string_new (findings->headline);
  const char *separator = ": ";

  for (KilnSpending i = 0; i < KILN_N_SPENDINGS; i++)
    if (kiln_cost_percent (findings->spent[i], findings->analysis->total) >= 1)
      {
        g_autofree char *share = kiln_format_share (findings->spent[i], findings->analysis->total);

        g_string_append_printf (text, "%s%s %s", separator, kiln_spending_get_label (i), share);
        separator = " · ";
      }
  if (findings->note)
    g_string_append_printf (text, "\n%s", findings->note);
  if (findings->coverage)
    g_string_append_printf (text, "\n%s", findings->coverage);
  return text;
}

static void
print_findings (KilnCli *cli, const KilnFindings *findings)
{
  for (uint32_t i = 0; i < findings->n_rows; i++)
    {
      g_autofree char *text =
          kiln_finding_format (&findings->rows[i], findings->analysis, "\n", true);
      g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, "%u  %s", i + 1, lines[0]);
      for (char **line = lines + 1; *line; line++)
        kiln_cli_print (cli, "   %s", *line);
    }
  if (findings->is_flat)
    {
      kiln_cli_print_gap (cli);
      kiln_cli_print_table (cli, NULL, tabulate_subsystems (findings), 0);
    }
}

static void
explain_recording (KilnCli *cli)
{
  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (cli->profile, &cli->load_options.paths);
  g_autoptr (KilnFindings) findings = kiln_findings_new (codebase, cli->analysis, NULL);
  g_autoptr (GString) text = write_overview (findings);
  uint32_t counted = kiln_profile_find_counted_function (cli->profile);

  if (counted != KILN_NONE)
    {
      g_autoptr (KilnText) calls = kiln_explain_calls (cli->analysis, counted, NULL);
      g_autofree char *name = kiln_function_shorten (&cli->profile->functions[counted]);

      g_string_append_printf (text, "\n%s: %s", name, calls->text);
    }
  if (cli->format == KILN_FORMAT_CSV)
    {
      kiln_cli_print_table (cli, NULL, tabulate_findings (findings), 0);
      return;
    }
  print_paragraphs (cli, text->str);
  if (findings->coverage)
    {
      g_autofree char *command = kiln_explain_record_command (cli->profile);

      kiln_cli_print_command (cli, command);
    }
  (cli->format == KILN_FORMAT_JSON ? write_findings : print_findings) (cli, findings);
  kiln_cli_print_health (cli);
}

static void
choose_opening_event (KilnCli *cli)
{
  const KilnMeasure *opening = kiln_measures_find_opening (cli->analysis->measures, cli->profile);
  g_autoptr (KilnAnalysis) first = cli->analysis;

  cli->analysis = kiln_analysis_derive_measure (first, opening, NULL);
}

bool
kiln_command_explain (KilnCli *cli, GError **error)
{
  g_autofree char *event_name = NULL;
  const GOptionEntry entries[] = {
    { "event-name", 0, 0, G_OPTION_ARG_STRING, &event_name,
      N_ ("Explain an event such as cycles:Pu; needs no file"), N_ ("NAME") },
    { NULL },
  };

  if (!kiln_cli_parse (cli, entries, KILN_CLI_MAY_HAVE_OPERAND, error))
    return false;
  if (event_name && cli->inputs)
    return kiln_cli_misused (
        error, _ ("--event-name takes no file. For an event of a recording, use --event."));
  kiln_cli_warn_unused (cli, false, !event_name);
  if (event_name)
    {
      g_autofree char *text = kiln_explain_event (event_name, NULL);
      if (!kiln_cli_begin (cli, error))
        return false;
      print_paragraphs (cli, text);
      return true;
    }
  bool has_event = cli->query->event || cli->query->where || cli->query->cost_field;
  if (!kiln_cli_analyse (cli, cli->operand != NULL, error))
    return false;
  if (!has_event)
    choose_opening_event (cli);

  uint32_t function = cli->operand ? kiln_cli_find_function (cli, error) : KILN_NONE;
  if ((cli->operand && function == KILN_NONE) || !kiln_cli_begin (cli, error))
    return false;
  kiln_cli_print_totals (cli);
  if (cli->operand)
    explain_function (cli, function);
  else
    explain_recording (cli);
  return true;
}
