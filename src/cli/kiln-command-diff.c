#include <glib/gi18n.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-explain.h"
#include "export/kiln-tables.h"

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
                  total->before.period ? kiln_cost_percent (total->after, total->before) - 100 : 0);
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

static const KilnDiffRow *
find_row (const KilnDiff *diff, const char *typed, GError **error)
{
  uint32_t function =
      kiln_function_find (diff->after->profile, typed, diff->after->query->no_inline, error);
  const KilnDiffRow *row = kiln_diff_find_row (diff, function);

  /* It may have vanished. */
  for (uint32_t i = 0; !row && i < diff->n_rows; i++)
    if (diff->rows[i].after_function == KILN_NONE && kiln_name_matches (diff->rows[i].name, typed))
      {
        g_clear_error (error);
        return &diff->rows[i];
      }
  if (!row && function != KILN_NONE)
    g_set_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_NO_MATCH,
                 _ ("“%s” is on none of the selected stacks."), typed);
  return row;
}

static bool
print_diff (KilnCli *cli, const KilnDiff *diff, const char *function, bool absolute, GError **error)
{
  const KilnDiffRow *row = function ? find_row (diff, function, error) : NULL;

  if ((function && !row) || !kiln_cli_begin (cli, error))
    return false;
  print_summary (cli, diff, absolute);
  if (row)
    {
      kiln_cli_print (cli, _ ("Callers of %s"), row->name);
      kiln_cli_print_table (cli, "callers", kiln_table_new_diff_edges (diff, row, true, absolute),
                            2);
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("Callees of %s"), row->name);
      kiln_cli_print_table (cli, "callees", kiln_table_new_diff_edges (diff, row, false, absolute),
                            2);
    }
  else
    kiln_cli_print_table (cli, "functions", kiln_table_new_diff (diff, absolute), 1);
  kiln_cli_print (cli, "%s", kiln_explain_term (KILN_TERM_NOISE));
  return true;
}

static void
check_regressions (KilnCli *cli, const KilnDiff *diff, double limit, bool absolute)
{
  for (uint32_t i = 0; i < diff->n_rows; i++)
    {
      const KilnChange *change = &diff->rows[i].self;
      double rise = absolute ? kiln_cost_percent (change->after, diff->total.before)
                                   - kiln_cost_percent (change->before, diff->total.before)
                             : change->delta;

      if (!(absolute ? change->significant_absolute : change->significant) || rise <= limit)
        continue;
      g_autofree char *name = kiln_format_printable (diff->rows[i].name);
      fprintf (stderr, _ ("kiln-cli: %s grew by %.1f%% of the total, which is above %g%%.\n"), name,
               rise, limit);
      cli->status = EXIT_REGRESSION;
    }
}

static bool
draw_diff (KilnCli *cli, const KilnDiff *diff, GError **error)
{
  g_autoptr (KilnTree) tree = kiln_tree_new_diff (diff, NULL);
  g_autofree char *before = g_path_get_basename (diff->before->profile->recording.path);
  g_autofree char *after = g_path_get_basename (diff->after->profile->recording.path);
  g_autofree char *title =
      g_strdup_printf ("%s → %s — %s", before, after, diff->after->measure->name);

  return kiln_cli_draw (cli, tree, title, 0, false, error);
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

  /* The defaults are perf's. */
  g_autoptr (KilnProfile) before =
      kiln_cli_load (cli, cli->input ? cli->input : "perf.data.old", error);
  g_autoptr (KilnProfile) after = before ? kiln_cli_load (cli, cli->operand, error) : NULL;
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

  g_autoptr (KilnDiff) diff = kiln_diff_new (before, after, cli->query, NULL, error);
  if (!diff
      || !(kiln_cli_is_picture (cli->format_name)
               ? draw_diff (cli, diff, error)
               : print_diff (cli, diff, function, absolute, error)))
    return false;
  check_regressions (cli, diff, fail_above, absolute);
  return true;
}
