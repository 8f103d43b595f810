#include <glib/gi18n.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-explain.h"

#define EXIT_REGRESSION 3

static void
print_summary (KilnCli *cli, const KilnDiff *diff, bool absolute)
{
  const KilnChange *total = &diff->total;
  g_autofree char *before = kiln_format_cost (total->before, diff->before->unit);
  g_autofree char *after = kiln_format_cost (total->after, diff->after->unit);

  kiln_cli_print (cli,
                  total->significant_absolute
                      ? _ ("%s: %s before, %s after (%+.1f%%)")
                      : _ ("%s: %s before, %s after (%+.1f%%, within noise)"),
                  diff->after->measure->name, before, after,
                  total->before.period ? kiln_change_get_growth (total) : 0);
  kiln_cli_print (cli, "%s",
                  absolute ? _ ("Changes are in percent of the earlier cost.")
                           : _ ("Changes are in points of each recording’s total; --absolute "
                                "compares the costs themselves."));
  kiln_cli_print_gap (cli);
  if (cli->format != KILN_FORMAT_JSON)
    return;
  kiln_json_text (&cli->json, "event", diff->after->measure->name);
  kiln_json_count (&cli->json, "base_samples", total->before.samples);
  kiln_json_count (&cli->json, "base_period", total->before.period);
  kiln_json_count (&cli->json, "new_samples", total->after.samples);
  kiln_json_count (&cli->json, "new_period", total->after.period);
  kiln_json_flag (&cli->json, "significant_absolute", total->significant_absolute);
}

static bool
print_diff (KilnCli *cli, const KilnDiff *diff, const char *function, bool absolute, GError **error)
{
  const KilnDiffRow *row = function ? kiln_diff_find_named (diff, function, error) : NULL;

  if ((function && !row) || !kiln_cli_begin (cli, error))
    return false;
  print_summary (cli, diff, absolute);
  if (row)
    {
      kiln_cli_print (cli, _ ("Callers of %s"), row->function->name);
      kiln_cli_print_table (cli, "callers", kiln_table_new_diff_edges (diff, row, true, absolute),
                            2);
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("Callees of %s"), row->function->name);
      kiln_cli_print_table (cli, "callees", kiln_table_new_diff_edges (diff, row, false, absolute),
                            2);
    }
  else
    kiln_cli_print_table (cli, "functions", kiln_table_new_diff (diff, absolute, NULL), 1);
  kiln_cli_print (cli, "%s", kiln_explain_term (KILN_TERM_NOISE));
  return true;
}

static void
check_regressions (KilnCli *cli, const KilnDiff *diff, double limit, bool absolute)
{
  g_autoptr (GArray) rows = kiln_diff_list_rows (diff, absolute);

  for (uint32_t i = 0; i < rows->len; i++)
    {
      const KilnDiffRow *row = &g_array_index (rows, KilnDiffRow, i);
      double rise = kiln_diff_get_rise (diff, row, absolute);

      if (rise <= limit)
        continue;
      g_autofree char *name = kiln_format_printable (row->function->name);
      fprintf (stderr, _ ("kiln-cli: %s grew by %.1f%% of the total, which is above %g%%.\n"), name,
               rise, limit);
      cli->status = EXIT_REGRESSION;
    }
}

bool
kiln_command_diff (KilnCli *cli, GError **error)
{
  g_autofree char *function = NULL;
  double fail_above = INFINITY;
  gboolean absolute = FALSE;
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &cli->format_name,
      N_ ("text, json or csv; svg, png or pdf for a flame graph"), N_ ("FORMAT") },
    { "absolute", 0, 0, G_OPTION_ARG_NONE, &absolute,
      N_ ("Compare costs instead of shares, for runs that did the same work") },
    { "function", 0, 0, G_OPTION_ARG_STRING, &function,
      N_ ("Compare this function’s callers and callees"), N_ ("FUNCTION") },
    { "fail-above", 0, 0, G_OPTION_ARG_DOUBLE, &fail_above,
      N_ ("Exit with status 3 if a function’s self cost grew, beyond noise, by more than this "
          "share of the total"),
      N_ ("PERCENT") },
    { NULL },
  };

  if (!kiln_cli_parse (cli, entries, KILN_CLI_MAY_HAVE_OPERAND | KILN_CLI_OWN_FORMATS, error))
    return false;
  if (cli->format_name && cli->format == KILN_FORMAT_TEXT && !g_str_equal (cli->format_name, "text")
      && !kiln_cli_is_picture (cli->format_name))
    return kiln_cli_misused (error, _ ("There is no format “%s”. Use one of: %s"), cli->format_name,
                             "text, json, csv, svg, png, pdf");
  if (!(fail_above >= 0))
    return kiln_cli_misused (error, _ ("--fail-above takes a percentage of 0 or more."));

  if (cli->inputs && cli->inputs[1])
    return kiln_cli_misused (error, _ ("“%s” is one argument too many."),
                             cli->operand ? cli->operand : cli->inputs[1]);

  bool draws = kiln_cli_is_picture (cli->format_name);
  kiln_cli_warn_ignored (function && draws, "--function");

  /* The defaults are perf's. */
  g_autoptr (KilnProfile) before = kiln_cli_load (
      cli, (const char *[]){ cli->inputs ? cli->inputs[0] : "perf.data.old", NULL }, error);
  g_autoptr (KilnProfile) after =
      before
          ? kiln_cli_load (cli, cli->operand ? (const char *[]){ cli->operand, NULL } : NULL, error)
          : NULL;
  if (!after)
    return false;
  kiln_cli_warn (before);
  kiln_cli_warn (after);

  /* A function may exist on one side only, but the event must be in both. */
  g_autoptr (KilnQuery) event = kiln_query_new ();
  event->event = g_steal_pointer (&cli->query->event);
  if (!kiln_query_resolve (event, after, error)
      || !(kiln_query_resolve (cli->query, before, NULL)
           || kiln_query_resolve (cli->query, after, error)))
    return false;
  cli->query->event = g_steal_pointer (&event->event);

  cli->analysis = kiln_analysis_new (after, cli->query, NULL);

  g_autoptr (KilnDiff) diff = kiln_diff_new (before, cli->analysis, NULL, NULL, error);
  g_autoptr (KilnTree) tree = diff && draws ? kiln_tree_new_diff (diff, absolute, NULL) : NULL;
  if (!diff
      || !(draws ? kiln_cli_draw (cli, tree, (KilnPicture){ 0 }, error)
                 : print_diff (cli, diff, function, absolute, error)))
    return false;
  check_regressions (cli, diff, fail_above, absolute);
  return true;
}
