#include <glib/gi18n.h>
#include <unistd.h>

#include "cli/kiln-cli.h"
#include "explain/kiln-command-line.h"
#include "record/kiln-recorder.h"

#define MAX_RUNS 1000
#define PROGRESS_MS 250
#define CLEAR_LINE "\033[K"

typedef struct
{
  gboolean dry_run;
  int n_runs;
  char *output; /* as given, or NULL */
} Request;

static void
request_clear (Request *request)
{
  g_free (request->output);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

static bool
parse (KilnCli *cli, KilnRecordPlan *plan, Request *request, GError **error)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
      N_ ("Write to this file; by default perf.data, or the next free name"), N_ ("PATH") },
    { "force", 'f', 0, G_OPTION_ARG_NONE, &plan->overwrite, N_ ("Replace that file if it exists") },
    { "repeat", 0, 0, G_OPTION_ARG_INT, &request->n_runs,
      N_ ("Record this many runs, each in a numbered file"), "N" },
    { "dry-run", 'n', 0, G_OPTION_ARG_NONE, &request->dry_run,
      N_ ("Only print the “perf record” command") },
    { NULL },
  };
  g_autoptr (GOptionContext) context = kiln_cli_context_new (cli, entries);

  if (!kiln_record_plan_parse_options (plan, context, &cli->arguments, error))
    return false;
  if (request->n_runs < 1 || request->n_runs > MAX_RUNS)
    return kiln_cli_misused (error, _ ("The number of runs must be between 1 and %d."), MAX_RUNS);
  if (request->n_runs > 1 && plan->pids->len > 0 && plan->seconds == 0)
    return kiln_cli_misused (error, _ ("To attach several times, give a --duration."));
  if (request->dry_run && (plan->counted || plan->seconds != 0))
    fprintf (stderr, "%s\n",
             _ ("kiln-cli: warning: This command alone adds no probes and has no time limit. Kiln "
                "does those itself."));
  return true;
}

/* Names the file of the @run, counted from 1, and checks the plan. */
static bool
prepare_run (KilnRecordPlan *plan, const Request *request, int run, GError **error)
{
  const char *name = request->output ? request->output : "perf.data";
  size_t stem = strlen (name) - (g_str_has_suffix (name, ".data") ? strlen (".data") : 0);
  g_autoptr (GError) refusal = NULL;

  g_free (plan->output);
  plan->output = !request->output && !plan->overwrite ? kiln_record_plan_suggest_output (plan)
                 : request->n_runs > 1
                     ? g_strdup_printf ("%.*s-%d%s", (int) stem, name, run, name + stem)
                     : g_strdup (name);
  if (kiln_record_plan_check (plan, &refusal))
    return true;
  if (g_error_matches (refusal, G_IO_ERROR, G_IO_ERROR_EXISTS))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                 _ ("“%s” already exists. Choose another name, or replace it with --force."),
                 plan->output);
  else
    g_propagate_error (error, g_steal_pointer (&refusal));
  return false;
}

/* The cursor goes back to the start, so that the program's own output covers the line. */
static gboolean
show_progress (gpointer recorder)
{
  g_autofree char *progress = kiln_recorder_describe_progress (recorder);

  fprintf (stderr, "%s" CLEAR_LINE "\r", progress);
  return G_SOURCE_CONTINUE;
}

/* Sets @signalled if the user wants no further run. */
static bool
record (const KilnRecordPlan *plan, bool *signalled, GError **error)
{
  g_autoptr (KilnRecorder) recorder = kiln_recorder_new (kiln_record_plan_copy (plan), false);
  guint timer = isatty (STDERR_FILENO) ? g_timeout_add (PROGRESS_MS, show_progress, recorder) : 0;
  while (kiln_recorder_is_running (recorder))
    g_main_context_iteration (NULL, TRUE);
  if (timer)
    fputs (CLEAR_LINE, stderr);
  g_clear_handle_id (&timer, g_source_remove);
  if (kiln_recorder_get_error (recorder))
    {
      g_propagate_error (error, g_error_copy (kiln_recorder_get_error (recorder)));
      return false;
    }
  if (kiln_recorder_get_exit_status (recorder) != 0)
    fprintf (stderr, _ ("The program ended with exit status %d.\n"),
             kiln_recorder_get_exit_status (recorder));
  if (kiln_recorder_get_counts (recorder))
    fprintf (stderr, "%s\n", kiln_recorder_get_counts (recorder));
  *signalled = kiln_recorder_was_signalled (recorder);
  return true;
}

static void
print_next_steps (const KilnRecordPlan *plan, GPtrArray *paths)
{
  g_autofree char *files = kiln_command_line_quote ((const char *const *) paths->pdata);

  if (plan->waits && !plan->host.may_sample_kernel)
    fprintf (stderr, _ ("Short waits have lengths but no stacks. To allow those, run: %s\n"),
             KILN_RECORD_GRANT_WAITS);
  if (paths->len > 1)
    fprintf (stderr, _ ("Recorded. Compare with “kiln-cli diff %s --against NEW...”.\n"), files);
  else
    fprintf (stderr, _ ("Recorded. Open it with “kiln %s”, or try “kiln-cli explain %s”.\n"), files,
             files);
}

bool
kiln_command_record (KilnCli *cli, GError **error)
{
  g_autoptr (KilnRecordPlan) plan = kiln_record_plan_new ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_auto (Request) request = { .n_runs = 1 };
  bool signalled = false;

  if (!parse (cli, plan, &request, error))
    return false;
  /* A name that is taken should not show only after many runs. */
  for (int run = request.n_runs; run > 0; run--)
    if (!prepare_run (plan, &request, run, error))
      return false;
  if (request.dry_run)
    {
      g_auto (GStrv) arguments = kiln_record_plan_get_arguments (plan);
      g_autofree char *line = kiln_command_line_quote ((const char *const *) arguments);

      puts (line);
      return true;
    }
  for (int run = 1; run <= request.n_runs && !signalled; run++)
    {
      if (!prepare_run (plan, &request, run, error) || !record (plan, &signalled, error))
        return false;
      g_ptr_array_add (paths, plan->folder ? kiln_record_plan_resolve (plan, plan->output)
                                           : g_strdup (plan->output));
    }
  print_next_steps (plan, paths);
  return true;
}
