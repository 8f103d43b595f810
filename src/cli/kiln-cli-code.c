#include "cli/kiln-cli-code.h"

bool
kiln_cli_parse_syntax (const char *name, KilnSyntax *syntax, GError **error)
{
  *syntax = g_strcmp0 (name, "intel") == 0 ? KILN_SYNTAX_INTEL : KILN_SYNTAX_ATT;
  return !name || *syntax == KILN_SYNTAX_INTEL || g_str_equal (name, "att")
         || kiln_cli_misused (error, _ ("There is no style “%s”. Use one of: %s"), name,
                              "att, intel");
}

bool
kiln_cli_load_branches (KilnCli *cli, uint32_t *function, GError **error)
{
  if (!kiln_cli_analyse (cli, true, error))
    return false;
  if (!cli->profile->sample_branches || cli->analysis->measure->event->n_branch_entries == 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           cli->profile->sample_branches
                               ? _ ("This event has no branch stacks. Choose another with --event.")
                               : _ ("The recording has no branch stacks. Record with “perf record "
                                    "-j any,save_type”, on a processor that can record branches."));
      return false;
    }
  *function = cli->operand ? kiln_cli_find_function (cli, error) : KILN_NONE;
  return !cli->operand || *function != KILN_NONE;
}
