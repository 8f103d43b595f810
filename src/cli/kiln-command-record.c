#include <glib/gi18n.h>

#include "cli/kiln-cli.h"
#include "explain/kiln-command-line.h"
#include "record/kiln-recorder.h"

typedef struct
{
  bool finished;
  GError *error;
} Outcome;

static void
on_finished (Outcome *outcome, const GError *error)
{
  *outcome = (Outcome){ true, error ? g_error_copy (error) : NULL };
}

static bool
parse (KilnCli *cli, KilnRecordPlan *plan, gboolean *dry_run, GError **error)
{
  int frequency = G_MININT;
  gint64 period = G_MININT64;
  double seconds = -G_MAXDOUBLE;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &plan->output,
      N_ ("Write to this file; by default perf.data, or the next free name"), N_ ("PATH") },
    { "force", 'f', 0, G_OPTION_ARG_NONE, &plan->overwrite, N_ ("Replace that file if it exists") },
    { "pid", 'p', 0, G_OPTION_ARG_INT, &plan->pid, N_ ("Attach to this process, until Ctrl+C"),
      "PID" },
    { "duration", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, N_ ("Stop after this long"),
      N_ ("SECONDS") },
    { "count-calls", 0, 0, G_OPTION_ARG_STRING_ARRAY, &plan->counted,
      N_ ("Count the calls of this function; needs root"), N_ ("FUNCTION") },
    { "waits", 0, 0, G_OPTION_ARG_NONE, &plan->waits, N_ ("Also record the time spent waiting") },
    { "branches", 'b', 0, G_OPTION_ARG_NONE, &plan->branches,
      N_ ("Also record the branches taken") },
    { "stack-size", 0, 0, G_OPTION_ARG_INT, &plan->stack_size,
      N_ ("Copy this much stack with each sample; 0 follows frame pointers"), N_ ("BYTES") },
    { "freq", 'F', 0, G_OPTION_ARG_INT, &frequency, N_ ("Take this many samples a second"), "N" },
    { "count", 'c', 0, G_OPTION_ARG_INT64, &period,
      N_ ("Take a sample every so many events instead"), "N" },
    { "event", 'e', 0, G_OPTION_ARG_STRING_ARRAY, &plan->events,
      N_ ("Sample this event of “perf list”; may be repeated"), N_ ("NAME") },
    { "dry-run", 'n', 0, G_OPTION_ARG_NONE, dry_run, N_ ("Only print the “perf record” command") },
    { NULL },
  };
  g_autoptr (GOptionContext) context = kiln_cli_context_new (cli, entries);

  /* Whatever follows the program's name is the program's. */
  g_option_context_set_strict_posix (context, TRUE);
  if (!g_option_context_parse_strv (context, &cli->arguments, error))
    return false;

  if (frequency != G_MININT && period != G_MININT64)
    return kiln_cli_misused (error, _ ("Give either --freq or --count."));
  if (period == 0 || seconds == 0)
    return kiln_cli_misused (error, _ ("A duration or period cannot be zero."));
  if (*dry_run && (plan->counted || seconds != -G_MAXDOUBLE))
    fprintf (stderr, "%s\n",
             _ ("kiln-cli: warning: This command alone adds no probes and has no time limit. Kiln "
                "does those itself."));
  plan->frequency = frequency == G_MININT ? plan->frequency : frequency;
  plan->period = period == G_MININT64 ? 0 : period;
  plan->seconds = seconds == -G_MAXDOUBLE ? 0 : seconds;

  char **command = cli->arguments + 1 + (g_strcmp0 (cli->arguments[1], "--") == 0);
  plan->command = *command ? g_strdupv (command) : NULL;
  if (!plan->output)
    plan->output =
        plan->overwrite ? g_strdup ("perf.data") : kiln_record_plan_suggest_output (plan);
  return true;
}

static void
print_next_steps (KilnRecorder *recorder)
{
  const KilnRecordPlan *plan = kiln_recorder_get_plan (recorder);
  g_autofree char *file = kiln_command_line_quote ((const char *[]){ plan->output, NULL });

  if (kiln_recorder_get_exit_status (recorder) != 0)
    fprintf (stderr, _ ("The program ended with exit status %d.\n"),
             kiln_recorder_get_exit_status (recorder));
  if (plan->waits && !plan->host.may_sample_kernel)
    fputs (_ ("The waits have no stacks. Those need root, or kernel.perf_event_paranoid at 1.\n"),
           stderr);
  fprintf (stderr, _ ("Recorded. Open it with “kiln %s”, or try “kiln-cli explain %s”.\n"), file,
           file);
}

bool
kiln_command_record (KilnCli *cli, GError **error)
{
  g_autoptr (KilnRecordPlan) plan = kiln_record_plan_new ();
  gboolean dry_run = FALSE;
  Outcome outcome = { 0 };

  if (!parse (cli, plan, &dry_run, error))
    return false;
  if (!kiln_record_plan_check (plan, &outcome.error))
    {
      if (g_error_matches (outcome.error, G_IO_ERROR, G_IO_ERROR_EXISTS))
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                     _ ("“%s” already exists. Choose another name, or replace it with --force."),
                     plan->output);
      else
        g_propagate_error (error, g_steal_pointer (&outcome.error));
      g_clear_error (&outcome.error);
      return false;
    }
  if (dry_run)
    {
      g_auto (GStrv) arguments = kiln_record_plan_get_arguments (plan);
      g_autofree char *line = kiln_command_line_quote ((const char *const *) arguments);

      puts (line);
      return true;
    }

  g_autoptr (KilnRecorder) recorder = kiln_recorder_new (g_steal_pointer (&plan), false);
  g_signal_connect_swapped (recorder, "finished", G_CALLBACK (on_finished), &outcome);
  while (!outcome.finished)
    g_main_context_iteration (NULL, TRUE);
  if (outcome.error)
    {
      g_propagate_error (error, outcome.error);
      return false;
    }
  print_next_steps (recorder);
  return true;
}
