#include <glib/gi18n.h>
#include <locale.h>

#include "analysis/kiln-ownership.h"
#include "cli/kiln-cli.h"

bool
kiln_cli_misused (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
  va_end (arguments);
  return false;
}

void
kiln_cli_warn_ignored (bool given, const char *option)
{
  if (given)
    fprintf (stderr, _ ("kiln-cli: warning: %s has no effect here.\n"), option);
}

void
kiln_cli_warn_unused (const KilnCli *cli, bool uses_rows, bool uses_selection)
{
  g_autoptr (KilnQuery) selection = kiln_query_copy (cli->query);
  g_autoptr (KilnQuery) everything = kiln_query_new ();

  selection->no_children = false;
  selection->percent_limit = everything->percent_limit;
  selection->grouping = KILN_GROUP_NONE;
  kiln_cli_warn_ignored (cli->query->no_children, "--no-children");
  kiln_cli_warn_ignored (cli->query->percent_limit != everything->percent_limit, "--percent-limit");
  kiln_cli_warn_ignored (!uses_rows && cli->max_rows > 0 && cli->format == KILN_FORMAT_TEXT,
                         "--rows");
  if (!uses_selection && !kiln_query_equal (selection, everything))
    fprintf (stderr, "%s\n",
             _ ("kiln-cli: warning: Options that select or reshape samples have no effect here."));
}

GOptionContext *
kiln_cli_context_new (const KilnCli *cli, const GOptionEntry *entries)
{
  GOptionContext *context = g_option_context_new (_ (cli->command->operands));

  g_option_context_set_summary (context, _ (cli->command->summary));
  g_option_context_set_description (context,
                                    _ ("Results go to standard output. The exit status is 1 for "
                                       "input that cannot be used,\nand 2 for wrong usage."));
  if (entries)
    g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  return context;
}

/* The last argument is the operand, if the command takes one and a file comes before it. Where a
 * function may be left out, a last argument that is a recording is no function. */
static bool
take_operands (KilnCli *cli, char **operands, KilnCliFlags flags, GError **error)
{
  bool needs = flags & KILN_CLI_NEEDS_OPERAND;
  uint32_t count = operands ? g_strv_length (operands) : 0;

  if (count > 0
      && (needs
          || (flags & KILN_CLI_MAY_HAVE_OPERAND && (cli->inputs || count > 1)
              && (flags & KILN_CLI_OWN_FORMATS
                  || !g_file_test (operands[count - 1], G_FILE_TEST_EXISTS)
                  || !strstr (operands[count - 1], ".data")))))
    cli->operand = g_steal_pointer (&operands[--count]);
  if (count > 0 && cli->inputs)
    return kiln_cli_misused (error, _ ("“%s” is one argument too many."), operands[0]);
  if (count > 0)
    cli->inputs = g_strdupv (operands);
  /* A lone argument that is a file was surely meant as the recording. */
  if (needs && (!cli->operand || (!cli->inputs && g_str_has_suffix (cli->operand, ".data"))))
    return kiln_cli_misused (error, _ ("An argument is missing: %s %s"), cli->command->name,
                             _ (cli->command->operands));
  return true;
}

static bool
take_format (KilnCli *cli, KilnCliFlags flags, GError **error)
{
  static const char *const names[] = {
    [KILN_FORMAT_TEXT] = "text", [KILN_FORMAT_JSON] = "json", [KILN_FORMAT_CSV] = "csv", NULL
  };

  const char *ending = cli->output_path ? strrchr (cli->output_path, '.') : NULL;

  if (!cli->format_name && !(flags & KILN_CLI_OWN_FORMATS) && ending
      && g_strv_contains (names, ending + 1))
    cli->format_name = g_strdup (ending + 1);
  if (!cli->format_name && g_str_equal (cli->command->name, "diff") && ending)
    {
      if (g_strv_contains (names, ending + 1) || kiln_cli_is_picture (ending + 1))
        cli->format_name = g_strdup (ending + 1);
      else if (g_str_equal (ending, ".md"))
        cli->format_name = g_strdup ("markdown");
    }
  for (size_t i = 0; names[i]; i++)
    if (g_strcmp0 (cli->format_name, names[i]) == 0)
      {
        cli->format = i;
        /* Programs get the same bytes everywhere, the sentences among them too. */
        if (cli->format != KILN_FORMAT_TEXT)
          {
            setlocale (LC_MESSAGES, "C");
            setlocale (LC_NUMERIC, "C");
          }
        return true;
      }
  return !cli->format_name || flags & KILN_CLI_OWN_FORMATS
         || kiln_cli_misused (error, _ ("There is no format “%s”. Use one of: %s"),
                              cli->format_name, "text, json, csv");
}

bool
kiln_cli_parse (KilnCli *cli, const GOptionEntry *entries, KilnCliFlags flags, GError **error)
{
  g_autoptr (GOptionContext) context = kiln_cli_context_new (cli, entries);
  g_auto (GStrv) operands = NULL;
  const GOptionEntry common[] = {
    { "input", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->inputs, N_ ("Read this recording"),
      N_ ("FILE") },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &cli->output_path,
      N_ ("Write the result to this file"), N_ ("PATH") },
    { "rows", 0, 0, G_OPTION_ARG_INT, &cli->max_rows, N_ ("Show this many rows of text; 0 for all"),
      "N" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands },
    { NULL },
  };
  const GOptionEntry format[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &cli->format_name, N_ ("text, json or csv"),
      N_ ("FORMAT") },
    { NULL },
  };

  if (!(flags & KILN_CLI_OWN_FORMATS))
    g_option_context_add_main_entries (context, format, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, common, GETTEXT_PACKAGE);
  g_option_context_add_group (context, kiln_query_get_option_group (cli->query));
  g_option_context_add_group (context, kiln_load_options_get_group (&cli->load_options));
  g_option_context_add_group (context, kiln_ownership_get_option_group (&cli->ownership));
  if (!g_option_context_parse_strv (context, &cli->arguments, error)
      || !take_operands (cli, operands, flags, error) || !take_format (cli, flags, error))
    return false;
  kiln_cli_warn_ignored (cli->query->grouping && !(flags & KILN_CLI_GROUPS), "--group-by");
  kiln_cli_warn_ignored (
      cli->max_rows > 0 && cli->format_name && !g_str_equal (cli->format_name, "text"), "--rows");
  return true;
}
