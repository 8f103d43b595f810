#include <glib/gi18n.h>

#include "cli/kiln-cli.h"
#include "export/kiln-export.h"

static const struct
{
  const char *name;
  const char *suffix;
  bool is_binary;
} formats[] = {
  { "folded", ".folded", false }, { "svg", ".svg", false },    { "png", ".png", true },
  { "pdf", ".pdf", true },        { "pprof", ".pb.gz", true }, { "speedscope", ".json", false },
  { "csv", ".csv", false },       { "html", ".html", false },
};

/* Without --format, the name of the output decides. */
static bool
choose_format (KilnCli *cli, GError **error)
{
  const char *names = "html, folded, svg, png, pdf, pprof, speedscope, csv";

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      if (!cli->format_name && cli->output_path
          && g_str_has_suffix (cli->output_path, formats[i].suffix))
        cli->format_name = g_strdup (formats[i].name);
      if (g_strcmp0 (cli->format_name, formats[i].name) != 0)
        continue;
      if (g_str_equal (formats[i].name, "csv"))
        cli->format = KILN_FORMAT_CSV;
      if (formats[i].is_binary && !cli->output_path && isatty (STDOUT_FILENO))
        return kiln_cli_misused (error, _ ("%s is not text. Name a file for it with -o."),
                                 cli->format_name);
      return true;
    }
  if (cli->format_name)
    return kiln_cli_misused (error, _ ("There is no format “%s”. Use one of: %s"), cli->format_name,
                             names);
  return kiln_cli_misused (error, _ ("Choose a format with --format: %s"), names);
}

bool
kiln_command_export (KilnCli *cli, GError **error)
{
  g_autofree char *weight = NULL, *colors = NULL;
  gboolean inverted = FALSE, icicle = FALSE, with_source = FALSE, with_arguments = FALSE;
  int width = 0;
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &cli->format_name,
      N_ ("html, folded, svg, png, pdf, pprof, speedscope or csv"), N_ ("FORMAT") },
    { "weight", 0, 0, G_OPTION_ARG_STRING, &weight,
      N_ ("Weigh folded and speedscope stacks by period (default) or samples"), N_ ("WHAT") },
    { "inverted", 0, 0, G_OPTION_ARG_NONE, &inverted,
      N_ ("Draw callers on top of the functions that ran") },
    { "icicle", 0, 0, G_OPTION_ARG_NONE, &icicle, N_ ("Draw the root at the top") },
    { "color-by", 0, 0, G_OPTION_ARG_STRING, &colors,
      N_ ("Colour boxes by kind of code (default) or by binary"), N_ ("WHAT") },
    { "width", 0, 0, G_OPTION_ARG_INT, &width, N_ ("Draw this many pixels wide (default: 1200)"),
      "N" },
    { "with-source", 0, 0, G_OPTION_ARG_NONE, &with_source,
      N_ ("Put the hottest lines of source in the page") },
    { "with-arguments", 0, 0, G_OPTION_ARG_NONE, &with_arguments,
      N_ ("Put the program’s arguments in the page") },
    { NULL },
  };

  if (!kiln_cli_parse (cli, entries, KILN_CLI_OWN_FORMATS | KILN_CLI_GROUPS, error)
      || !choose_format (cli, error))
    return false;

  bool by_samples = g_strcmp0 (weight, "samples") == 0;
  if (weight && !by_samples && !g_str_equal (weight, "period"))
    return kiln_cli_misused (error, _ ("--weight is either period or samples."));
  if (colors && !g_str_equal (colors, "kind") && !g_str_equal (colors, "binary"))
    return kiln_cli_misused (error, _ ("--color-by is either kind or binary."));

  bool is_page = g_str_equal (cli->format_name, "html");
  bool draws = kiln_cli_is_picture (cli->format_name),
       folds = g_str_equal (cli->format_name, "folded");
  kiln_cli_warn_ignored (weight && !folds && !g_str_equal (cli->format_name, "speedscope"),
                         "--weight");
  kiln_cli_warn_ignored (inverted && (!draws || is_page), "--inverted");
  kiln_cli_warn_ignored (with_source && !is_page, "--with-source");
  kiln_cli_warn_ignored (with_arguments && !is_page, "--with-arguments");
  kiln_cli_warn_ignored (icicle && (!draws || is_page), "--icicle");
  kiln_cli_warn_ignored (width && (!draws || is_page), "--width");
  kiln_cli_warn_ignored (colors && !draws, "--color-by");
  kiln_cli_warn_ignored (cli->query->grouping && !draws && !folds, "--group-by");
  kiln_cli_warn_ignored (cli->query->percent_limit > 0 && !draws && cli->format != KILN_FORMAT_CSV,
                         "--percent-limit");
  if (!kiln_cli_analyse (cli, true, error))
    return false;
  if (draws)
    {
      g_autoptr (KilnTree) tree =
          (inverted && !is_page ? kiln_tree_new_bottom_up : kiln_tree_new_top_down) (cli->analysis,
                                                                                     NULL);
      g_autoptr (KilnCodebase) codebase =
          with_source ? kiln_codebase_new (cli->profile, &cli->load_options.paths) : NULL;
      g_autoptr (KilnReport) report =
          is_page ? kiln_report_new (
              (KilnReportOptions){ cli->analysis, .with_arguments = with_arguments, codebase })
                  : NULL;

      return kiln_cli_draw (cli, tree,
                            (KilnPicture){ .width = MAX (width, 0),
                                           icicle,
                                           g_strcmp0 (colors, "binary") == 0,
                                           .report = report },
                            error);
    }

  if (!kiln_cli_open_output (cli, error))
    return false;
  if (folds)
    kiln_export_folded (cli->analysis, by_samples, cli->output->stream);
  else if (g_str_equal (cli->format_name, "speedscope"))
    kiln_export_speedscope (cli->analysis, by_samples, cli->output->stream);
  else if (g_str_equal (cli->format_name, "pprof"))
    kiln_export_pprof (cli->analysis, &cli->load_options.paths, cli->output->stream);
  else
    {
      g_autoptr (KilnFunctionTable) functions = kiln_function_table_new (cli->analysis, true, NULL);
      kiln_cli_print_table (cli, NULL, kiln_table_new_functions (cli->analysis, functions, NULL),
                            0);
    }
  return true;
}
