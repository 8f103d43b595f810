#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-explain.h"

static void
print_function (KilnCli *cli, uint32_t function)
{
  const KilnAnalysis *analysis = cli->analysis;
  const KilnFunctionCost *cost = &analysis->functions[function];
  const KilnFunction *row = &cli->profile->functions[function];
  g_autofree char *self = kiln_format_share (cost->self, analysis->total);
  g_autofree char *inclusive = kiln_format_share (cost->inclusive, analysis->total);

  kiln_cli_print (cli, "%s", row->name);
  kiln_cli_print (cli, _ ("Self %s, inclusive %s, in %s"), self, inclusive,
                  cli->profile->binaries[row->binary].name);
  kiln_cli_print_function_keys (cli, function);
}

/* @table: (transfer full) */
static void
print_edges (KilnCli *cli, const char *key, KilnTable *table, const char *title, const char *empty)
{
  kiln_cli_print_gap (cli);
  kiln_cli_print (cli, "%s", kiln_table_get_n_rows (table) ? title : empty);
  kiln_cli_print_table (cli, key, table, 2);
}

bool
kiln_command_callers (KilnCli *cli, GError **error)
{
  if (!kiln_cli_parse (cli, NULL, KILN_CLI_NEEDS_OPERAND, error)
      || !kiln_cli_analyse (cli, true, error))
    return false;

  uint32_t function = kiln_cli_find_function (cli, error);
  if (function == KILN_NONE || !kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (cli->analysis, function);
  kiln_cli_print_totals (cli);
  print_function (cli, function);
  print_edges (cli, "callers", kiln_table_new_edges (cli->analysis, neighbours, true),
               _ ("Callers"), _ ("No callers"));
  print_edges (cli, "callees", kiln_table_new_edges (cli->analysis, neighbours, false),
               _ ("Callees"), _ ("No callees"));
  if (cli->analysis->functions[function].recursive)
    {
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, "%s", kiln_explain_term (KILN_TERM_RECURSIVE));
    }
  return true;
}
