#include <glib/gi18n.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"
#include "explain/kiln-comparison.h"
#include "export/kiln-export.h"
#include "tables/kiln-line-changes.h"

#define EXIT_REGRESSION 3
#define MAX_CAUSES 5
/* Stands among the files where --against was. */
#define DIVIDER ""

static void
print_total (KilnCli *cli, const char *key, const KilnChange *total)
{
  if (total->before.period == 0 && total->after.period == 0)
    return;
  kiln_json_open (&cli->json, key, '{');
  kiln_json_count (&cli->json, "base_period", total->before.period);
  kiln_json_count (&cli->json, "new_period", total->after.period);
  kiln_json_flag (&cli->json, "significant_absolute", total->significant_absolute);
  kiln_json_close (&cli->json, '}');
}

static void
print_summary (KilnCli *cli, const KilnDiff *diff)
{
  const KilnChange *total = &diff->total;
  g_autofree char *verdict = kiln_comparison_get_verdict (diff);
  g_auto (GStrv) caveats = kiln_comparison_get_caveats (diff);

  kiln_cli_print (cli, "%s", verdict);
  for (char **caveat = caveats; *caveat; caveat++)
    kiln_cli_print (cli, "%s", *caveat);
  kiln_cli_print_gap (cli);
  if (cli->format != KILN_FORMAT_JSON)
    return;
  kiln_json_text (&cli->json, "event", diff->after->measure->name);
  kiln_json_count (&cli->json, "base_samples", total->before.samples);
  kiln_json_count (&cli->json, "base_period", total->before.period);
  kiln_json_count (&cli->json, "new_samples", total->after.samples);
  kiln_json_count (&cli->json, "new_period", total->after.period);
  kiln_json_flag (&cli->json, "significant_absolute", total->significant_absolute);
  kiln_json_count (&cli->json, "base_runs", diff->n_before);
  kiln_json_count (&cli->json, "new_runs", diff->n_after);
  print_total (cli, "elapsed", &diff->elapsed);
  print_total (cli, "processor", &diff->processor);
  kiln_json_text (&cli->json, "verdict", verdict);
  kiln_json_open (&cli->json, "caveats", '[');
  for (char **caveat = caveats; *caveat; caveat++)
    kiln_json_text (&cli->json, NULL, *caveat);
  kiln_json_close (&cli->json, ']');
}

static void
print_functions (KilnCli *cli, const KilnDiff *diff, bool absolute)
{
  bool is_json = cli->format == KILN_FORMAT_JSON;
  g_autoptr (KilnTable) causes =
      kiln_table_new_diff_causes (diff, is_json ? UINT32_MAX : MAX_CAUSES);

  if (is_json
      || (cli->format == KILN_FORMAT_TEXT && absolute && kiln_table_get_n_rows (causes) > 0))
    {
      kiln_cli_print (
          cli,
          _ ("What accounts for it, in %s. Each function counts with the libraries that it calls."),
          diff->after->measure->name);
      kiln_cli_print_table (cli, "causes", g_steal_pointer (&causes), 0);
      kiln_cli_print_gap (cli);
    }

  g_autoptr (KilnTable) findings =
      cli->format == KILN_FORMAT_CSV
          ? NULL
          : kiln_table_new_diff_findings (diff, &cli->load_options.paths);
  if (findings && (is_json || kiln_table_get_n_rows (findings) > 0))
    {
      kiln_cli_print_table (cli, "findings", g_steal_pointer (&findings), 0);
      kiln_cli_print_gap (cli);
    }
  kiln_cli_print (
      cli, absolute ? _ ("All functions, in %s") : _ ("All functions, in points of each side’s %s"),
      diff->after->measure->name);
  kiln_cli_print_table (cli, "functions", kiln_table_new_diff (diff, absolute, NULL), 2);
}

static void
print_lines (KilnCli *cli, const KilnDiff *diff, const KilnDiffRow *row)
{
  const KilnSearchPaths *paths = &cli->load_options.paths;
  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (diff->after->profile, paths);
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnAnnotation) after =
      kiln_annotation_new (codebase, diff->after, row->after_function, 0, NULL, &error);
  g_autoptr (KilnLineChanges) changes =
      after ? kiln_line_changes_new (diff, after, paths, NULL, &error) : NULL;

  kiln_cli_print_gap (cli);
  kiln_cli_print (cli, _ ("Lines of %s"), row->function->name);
  if (changes)
    kiln_cli_print_table (cli, "lines", kiln_table_new_line_changes (changes), 2);
  else
    kiln_cli_print (cli, "%s", error->message);
}

static bool
print_diff (
    KilnCli *cli, const KilnDiff *diff, const KilnDiffRow *row, bool absolute, GError **error)
{
  if (kiln_cli_is_picture (cli->format_name))
    {
      g_autoptr (KilnTree) tree = kiln_tree_new_diff (diff, absolute, NULL);
      g_autoptr (KilnReport) report =
          g_strcmp0 (cli->format_name, "html") == 0 ? kiln_report_new (
              (KilnReportOptions){ diff->after, diff, absolute, .paths = &cli->load_options.paths })
                                                    : NULL;

      return kiln_cli_draw (cli, tree, (KilnPicture){ .report = report }, error);
    }
  if (!kiln_cli_begin (cli, error))
    return false;
  if (g_strcmp0 (cli->format_name, "markdown") == 0)
    {
      kiln_export_markdown (diff, row, absolute, &cli->load_options.paths, cli->output->stream);
      return true;
    }
  print_summary (cli, diff);
  if (row)
    {
      g_autofree char *change = kiln_format_cost_change (&row->inclusive, diff->after->unit);

      kiln_cli_print (cli, _ ("Inclusive cost of %s: %s"), row->function->name, change);
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("Callers of %s"), row->function->name);
      kiln_cli_print_table (cli, "callers", kiln_table_new_diff_edges (diff, row, true, absolute),
                            2);
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("Callees of %s"), row->function->name);
      kiln_cli_print_table (cli, "callees", kiln_table_new_diff_edges (diff, row, false, absolute),
                            2);
      if (row->after_function != KILN_NONE && cli->format != KILN_FORMAT_CSV)
        print_lines (cli, diff, row);
    }
  else
    print_functions (cli, diff, absolute);
  return true;
}

static void
check_regressions (KilnCli *cli, const KilnDiff *diff, KilnGate gate)
{
  g_autoptr (GArray) regressions = kiln_diff_find_regressions (diff, gate);

  for (uint32_t i = 0; i < regressions->len; i++)
    {
      g_autofree char *reason = kiln_comparison_describe_regression (
          diff, &g_array_index (regressions, KilnRegression, i), gate.limit, gate.absolute);

      fprintf (stderr, "kiln-cli: %s\n", reason);
      cli->status = EXIT_REGRESSION;
    }
}

/* GOption would not tell which files came before --against and which after. */
static void
mark_divider (KilnCli *cli)
{
  g_autoptr (GStrvBuilder) marked = g_strv_builder_new ();
  g_auto (GStrv) given = cli->arguments;

  for (char **word = given; *word; word++)
    if (g_str_has_prefix (*word, "--against="))
      g_strv_builder_add_many (marked, DIVIDER, *word + strlen ("--against="), NULL);
    else
      g_strv_builder_add (marked, g_str_equal (*word, "--against") ? DIVIDER : *word);
  cli->arguments = g_strv_builder_end (marked);
}

/* Adds each file as a run of its side. Without files, the defaults are perf's. */
static bool
load_runs (KilnCli *cli, GPtrArray *before, GPtrArray *after, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  unsigned n_before = 1;

  for (char **path = cli->inputs; path && *path; path++)
    g_ptr_array_add (paths, *path);
  if (!cli->inputs)
    g_ptr_array_add (paths, (gpointer) "perf.data.old");
  g_ptr_array_add (paths, cli->operand ? cli->operand : (gpointer) "perf.data");

  bool is_divided = g_ptr_array_find_with_equal_func (paths, DIVIDER, g_str_equal, &n_before);
  if (is_divided ? n_before == 0 || !cli->operand || !*cli->operand : paths->len > 2)
    return kiln_cli_misused (error, _ ("With several runs a side, put --against between the "
                                       "earlier and the later ones."));
  for (unsigned i = 0; i < paths->len; i++)
    {
      if (g_str_equal (paths->pdata[i], DIVIDER))
        continue;

      KilnProfile *run = kiln_cli_load (cli, (const char *[]){ paths->pdata[i], NULL }, error);
      if (!run)
        return false;
      g_ptr_array_add (i < n_before ? before : after, run);
    }
  kiln_cli_warn (before->pdata[0]);
  kiln_cli_warn (after->pdata[0]);
  return true;
}

/* A function may exist on one side only, but the event must be in both. */
static bool
resolve_query (KilnQuery *query,
               const KilnProfile *before,
               const KilnProfile *after,
               GError **error)
{
  g_autoptr (KilnQuery) event = kiln_query_new ();
  g_autoptr (GPtrArray) measures = kiln_measures_list (after);

  event->event = g_steal_pointer (&query->event);
  if (!event->event && kiln_measures_find (measures, "elapsed"))
    event->event = g_strdup ("elapsed");
  if (!kiln_query_resolve (event, after, error)
      || !(kiln_query_resolve (query, before, NULL) || kiln_query_resolve (query, after, error)))
    return false;
  g_free (query->event);
  query->event = g_steal_pointer (&event->event);
  return true;
}

bool
kiln_command_diff (KilnCli *cli, GError **error)
{
  static const char *const formats[] = { "text", "json", "csv", "markdown", "html",
                                         "svg",  "png",  "pdf", NULL };
  g_autofree char *function = NULL, *against = NULL;
  double fail_above = INFINITY;
  gboolean absolute = TRUE;
  const GOptionEntry entries[] = {
    { "against", 0, 0, G_OPTION_ARG_FILENAME, &against,
      N_ ("The files before it are earlier runs, and those after it later ones"), N_ ("NEW…") },
    { "format", 0, 0, G_OPTION_ARG_STRING, &cli->format_name,
      N_ ("text, json, csv, markdown or html; svg, png or pdf for a flame graph"), N_ ("FORMAT") },
    { "shares", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &absolute,
      N_ ("Compare shares instead of costs, for runs that did different amounts of work") },
    { "absolute", 0, 0, G_OPTION_ARG_NONE, &absolute,
      N_ ("Compare the costs themselves (default)") },
    { "function", 0, 0, G_OPTION_ARG_STRING, &function,
      N_ ("Compare this function, its callers, callees and lines"), N_ ("FUNCTION") },
    { "fail-above", 0, 0, G_OPTION_ARG_DOUBLE, &fail_above,
      N_ ("Exit with status 3 if the total, or the function’s inclusive cost, grew by more than "
          "this and beyond noise"),
      N_ ("PERCENT") },
    { NULL },
  };
  g_autoptr (GPtrArray) before =
      g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_profile_unref);
  g_autoptr (GPtrArray) after =
      g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_profile_unref);
  g_autofree char *format_names = g_strjoinv (", ", (char **) formats);

  mark_divider (cli);
  if (!kiln_cli_parse (cli, entries, KILN_CLI_MAY_HAVE_OPERAND | KILN_CLI_OWN_FORMATS, error))
    return false;
  if (cli->format_name && !g_strv_contains (formats, cli->format_name))
    return kiln_cli_misused (error, _ ("There is no format “%s”. Use one of: %s"), cli->format_name,
                             format_names);
  if (!(fail_above >= 0))
    return kiln_cli_misused (error, _ ("--fail-above takes a percentage of 0 or more."));
  kiln_cli_warn_ignored (function && isinf (fail_above) && kiln_cli_is_picture (cli->format_name),
                         "--function");

  bool names_event = cli->query->event;
  if (!load_runs (cli, before, after, error)
      || !resolve_query (cli->query, before->pdata[0], after->pdata[0], error))
    return false;

  g_autoptr (KilnDiff) diff = kiln_diff_new_runs (before, after, cli->query, error);
  const KilnDiffRow *row = diff && function ? kiln_diff_find_named (diff, function, error) : NULL;
  if (!diff || (function && !row))
    return false;
  cli->analysis = kiln_analysis_ref (diff->after);
  if (!print_diff (cli, diff, row, absolute, error))
    return false;
  check_regressions (cli, diff, (KilnGate){ fail_above, absolute, row, names_event });
  return true;
}
