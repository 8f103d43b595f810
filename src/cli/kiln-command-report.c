#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"

static void
mention_other_events (KilnCli *cli)
{
  const GPtrArray *measures = cli->analysis->measures;
  g_autoptr (GString) names = g_string_new (NULL);

  for (uint32_t i = 0; i < measures->len; i++)
    if (measures->pdata[i] != cli->analysis->measure)
      g_string_append_printf (names, "%s%s", names->len ? ", " : "",
                              ((const KilnMeasure *) measures->pdata[i])->name);
  if (names->len > 0)
    kiln_cli_print (cli, _ ("Other choices for --event: %s"), names->str);
}

bool
kiln_command_report (KilnCli *cli, GError **error)
{
  gboolean all_events = FALSE;
  const GOptionEntry entries[] = {
    { "all-events", 0, 0, G_OPTION_ARG_NONE, &all_events,
      N_ ("Show the events side by side, with ratios such as IPC") },
    { NULL },
  };

  if (!kiln_cli_parse (cli, entries, 0, error) || !kiln_cli_analyse (cli, true, error)
      || !kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnFunctionTable) functions =
      kiln_function_table_new (cli->analysis, all_events, NULL);
  KilnTable *table = kiln_table_new_functions (cli->analysis, functions, NULL);
  uint32_t n_rows = kiln_table_get_n_rows (table), n_hidden = table->n_hidden;
  g_autofree char *hidden = kiln_format_count (n_hidden);

  kiln_cli_print_totals (cli);
  if (cli->format == KILN_FORMAT_JSON && functions->calls)
    kiln_json_flag (&cli->json, "calls_are_lower_bound", functions->calls_are_lower_bound);
  kiln_cli_print_table (cli, "functions", table, 1);
  if (n_hidden > 0)
    kiln_cli_print (cli,
                    ngettext ("%s function below %g%% is hidden.",
                              "%s functions below %g%% are hidden.", n_hidden),
                    hidden, cli->query->percent_limit);
  if (!cli->query->no_children && n_rows > 1)
    kiln_cli_print (cli, _ ("Sorted by inclusive cost; --no-children sorts by self cost."));
  if (!all_events)
    mention_other_events (cli);
  return true;
}
