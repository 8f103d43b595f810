#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "cli/kiln-cli.h"

#define EXIT_USAGE 2

static const KilnCommand commands[] = {
  { "record", N_ ("-- COMMAND…"), N_ ("Record a program with perf, with good settings"),
    kiln_command_record },
  { "info", N_ ("[FILE]"), N_ ("Describe the recording, its events, binaries and health"),
    kiln_command_info },
  { "report", N_ ("[FILE]"), N_ ("List functions by cost"), kiln_command_report },
  { "callers", N_ ("[FILE] FUNCTION"), N_ ("Show a function’s callers and callees"),
    kiln_command_callers },
  { "tree", N_ ("[FILE]"), N_ ("Show the call tree"), kiln_command_tree },
  { "waits", N_ ("[FILE]"), N_ ("Show what threads waited for, and who woke them"),
    kiln_command_waits },
  { "spans", N_ ("[FILE]"), N_ ("Time system calls and other pairs of entry and exit"),
    kiln_command_spans },
  { "events", N_ ("[FILE]"), N_ ("List single samples with their fields"), kiln_command_events },
  { "annotate", N_ ("[FILE] FUNCTION"), N_ ("Show a function’s source and assembly with costs"),
    kiln_command_annotate },
  { "branches", N_ ("[FILE [FUNCTION]]"), N_ ("List the taken branches, or the paths they form"),
    kiln_command_branches },
  { "trace", N_ ("[FILE [FUNCTION]]"), N_ ("Show the instructions that ran before each sample"),
    kiln_command_trace },
  { "explain", N_ ("[FILE [FUNCTION]]"),
    N_ ("Say what is slow and why, or what a function’s numbers mean"), kiln_command_explain },
  { "diff", N_ ("BASE NEW | BASE… --against NEW…"), N_ ("Show what changed between two recordings"),
    kiln_command_diff },
  { "export", N_ ("[FILE] --format FORMAT"), N_ ("Write a flame graph, or stacks for another tool"),
    kiln_command_export },
  { "pack", N_ ("[FILE] -o OUT"), N_ ("Write one archive to hand to someone else"),
    kiln_command_pack },
};

static void
print_help (FILE *stream)
{
  fprintf (stream, "%s\n\n",
           _ ("Usage: kiln-cli COMMAND [FILE] [OPTION…]\n\nAnalyses a recording made by “perf "
              "record”. FILE is perf.data unless given;\n“-” is standard input."));
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-9s %s\n", commands[i].name, _ (commands[i].summary));
  fprintf (stream, "\n%s\n",
           _ ("“kiln-cli COMMAND --help” lists a command’s options. New to profiling? "
              "Try\n“kiln-cli explain”."));
}

static void
print_error (const char *message)
{
  g_auto (GStrv) lines = g_strsplit (message, "\n", -1);

  for (char **line = lines; *line; line++)
    {
      g_autofree char *printable = kiln_format_printable (*line);
      fprintf (stderr, "%s%s\n", line == lines ? "kiln-cli: " : "", printable);
    }
}

static void
cli_clear (KilnCli *cli)
{
  g_strfreev (cli->arguments);
  g_strfreev (cli->inputs);
  g_strfreev (cli->ownership);
  g_free (cli->operand);
  g_free (cli->output_path);
  g_free (cli->format_name);
  kiln_query_free (cli->query);
  kiln_load_options_clear (&cli->load_options);
  g_clear_pointer (&cli->analysis, kiln_analysis_unref);
  g_clear_pointer (&cli->profile, kiln_profile_unref);
  g_clear_pointer (&cli->output, kiln_output_free);
  g_ptr_array_unref (cli->loaded_paths);
}

static int
run_command (const KilnCommand *command, char **arguments)
{
  KilnCli cli = {
    .command = command,
    .arguments = g_strdupv (arguments),
    .max_rows = -1,
    .query = kiln_query_new (),
    .loaded_paths = g_ptr_array_new_null_terminated (0, g_free, TRUE),
  };
  g_autofree char *name = g_strconcat ("kiln-cli ", command->name, NULL);
  g_autoptr (GError) error = NULL;

  g_set_prgname (name);
  if (command->run (&cli, &error) && cli.output)
    {
      if (cli.json.depth > 0)
        kiln_json_close (&cli.json, '}');
      kiln_output_commit (cli.output, &error);
    }
  cli_clear (&cli);
  if (!error)
    return cli.status;
  print_error (error->message);
  if (error->domain != G_OPTION_ERROR)
    return EXIT_FAILURE;
  fprintf (stderr, _ ("Try “%s --help”.\n"), name);
  return EXIT_USAGE;
}

int
kiln_cli_run (int argc, char **argv)
{
  if (argc < 2)
    {
      print_help (stderr);
      return EXIT_USAGE;
    }

  bool helps = g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[1]);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_strcmp0 (argv[1 + helps], commands[i].name) == 0)
      return run_command (&commands[i], helps ? (char *[]){ argv[2], "--help", NULL } : argv + 1);
  if (helps)
    print_help (stdout);
  else if (g_str_equal (argv[1], "--version"))
    puts ("kiln-cli " KILN_VERSION);
  else
    {
      g_autofree char *message =
          g_strdup_printf (g_file_test (argv[1], G_FILE_TEST_EXISTS)
                               ? _ ("A command comes first, as in “kiln-cli report %s”.")
                               : _ ("There is no command “%s”."),
                           argv[1]);
      print_error (message);
      fprintf (stderr, _ ("Try “%s --help”.\n"), "kiln-cli");
      return EXIT_USAGE;
    }
  return EXIT_SUCCESS;
}
