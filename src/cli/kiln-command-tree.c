#include <glib/gi18n.h>

#include "cli/kiln-cli.h"

/* For people, as in perf: a whole tree is mostly twigs. */
#define TEXT_PERCENT_LIMIT 0.5

bool
kiln_command_tree (KilnCli *cli, GError **error)
{
  gboolean inverted = FALSE;
  const GOptionEntry entries[] = {
    { "inverted", 0, 0, G_OPTION_ARG_NONE, &inverted,
      N_ ("Start from the functions that ran, with their callers below") },
    { NULL },
  };

  cli->query->percent_limit = -1;
  if (!kiln_cli_parse (cli, entries, KILN_CLI_GROUPS, error))
    return false;

  bool limits_itself = cli->query->percent_limit < 0 && cli->format == KILN_FORMAT_TEXT;
  cli->query->percent_limit =
      limits_itself ? TEXT_PERCENT_LIMIT : MAX (cli->query->percent_limit, 0);
  if (!kiln_cli_analyse (cli, true, error) || !kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnTree) tree =
      (inverted ? kiln_tree_new_bottom_up : kiln_tree_new_top_down) (cli->analysis, NULL);
  kiln_cli_print_totals (cli);
  kiln_cli_print_table (cli, "nodes", kiln_table_new_tree (cli->analysis, tree, NULL), 1);
  if (limits_itself && cli->analysis->total.samples > 0)
    kiln_cli_print (cli, _ ("Branches below %g%% are hidden; --percent-limit changes that."),
                    TEXT_PERCENT_LIMIT);
  return true;
}
