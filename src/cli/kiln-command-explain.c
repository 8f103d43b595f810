#include <glib/gi18n.h>

#include "cli/kiln-cli.h"
#include "explain/kiln-explain.h"

void kiln_cli_warn_unused (const KilnCli *cli, bool uses_rows, bool uses_selection);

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

static void
explain_recording (KilnCli *cli)
{
  const KilnMeasure *measure = cli->analysis->measure;
  g_autoptr (GPtrArray) leads = kiln_explain_overview (cli->analysis);
  g_autoptr (GString) text = join (leads);
  g_autofree char *event = kiln_explain_event (measure->name, measure->event);

  if (measure->total.samples > 0)
    g_string_append_printf (text, "\n%s %s\n%s", kiln_explain_term (KILN_TERM_SELF),
                            kiln_explain_term (KILN_TERM_INCLUSIVE), event);
  print_paragraphs (cli, text->str);
  kiln_cli_print_health (cli);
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
  if (!kiln_cli_analyse (cli, cli->operand != NULL, error))
    return false;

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
