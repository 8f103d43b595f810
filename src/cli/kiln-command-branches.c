#include "cli/kiln-cli-code.h"

bool
kiln_command_branches (KilnCli *cli, GError **error)
{
  gboolean history = FALSE;
  const GOptionEntry entries[] = {
    { "branch-history", 0, 0, G_OPTION_ARG_NONE, &history,
      N_ ("Show the paths of branches that led to the samples") },
    G_OPTION_ENTRY_NULL,
  };
  uint32_t function;

  if (!kiln_cli_parse (cli, entries, KILN_CLI_MAY_HAVE_OPERAND, error)
      || !kiln_cli_load_branches (cli, &function, error) || !kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (cli->profile, &cli->load_options.paths);
  uint64_t total = 0;
  KilnTable *table =
      history ? kiln_table_new_history (codebase, cli->analysis, function,
                                        cli->format == KILN_FORMAT_TEXT, NULL)
              : kiln_table_new_branches (codebase, cli->analysis, function, &total, NULL);

  kiln_cli_print_totals (cli);
  if (cli->format == KILN_FORMAT_JSON && !history)
    kiln_json_count (&cli->json, "total_branches", total);
  if (kiln_table_get_n_rows (table) == 0)
    kiln_cli_print (cli, "%s",
                    history ? _ ("No sample with branches fell there.")
                            : _ ("No branch is left. Remove a filter, or lower the limit."));
  kiln_cli_print_table (cli, history ? "history" : "branches", table, 1);
  return true;
}
