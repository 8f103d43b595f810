#include <glib/gi18n.h>

#include "cli/kiln-cli.h"
#include "tables/kiln-time-tables.h"

bool
kiln_command_spans (KilnCli *cli, GError **error)
{
  const KilnMeasure *spans = NULL;

  if (!kiln_cli_parse (cli, NULL, 0, error))
    return false;
  kiln_cli_warn_ignored (cli->query->event, "--event");
  kiln_cli_warn_ignored (cli->query->cost_field, "--cost");
  if (!kiln_cli_analyse (cli, false, error))
    return false;
  kiln_cli_warn (cli->profile);
  for (uint32_t i = cli->analysis->measures->len; i-- > 0;)
    if (((KilnMeasure *) cli->analysis->measures->pdata[i])->event->kind == KILN_EVENT_SPAN)
      spans = cli->analysis->measures->pdata[i];
  if (!spans)
    {
      g_set_error_literal (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_NO_MATCH,
                           _ ("The recording has no pair of entry and exit. For system calls, "
                              "record with “kiln-cli record --syscalls”."));
      return false;
    }
  if (!kiln_cli_begin (cli, error))
    return false;
  kiln_cli_print_table (cli, "spans", kiln_table_new_spans (cli->analysis, NULL), 1);
  kiln_cli_print (cli, _ ("With --event %s, other commands show where this time was spent."),
                  spans->name);
  return true;
}
