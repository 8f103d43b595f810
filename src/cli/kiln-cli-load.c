#include <glib/gi18n.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "analysis/kiln-ownership.h"
#include "cli/kiln-cli.h"
#include "symbols/kiln-debuginfod.h"

/* Quick loads show nothing. */
#define FIRST_PROGRESS_DELAY (400 * G_TIME_SPAN_MILLISECOND)
#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  bool wanted;
  bool shown;
  int64_t next_time;
} Progress;

static void
show_progress (Progress *progress, const char *activity, double fraction)
{
  if (!progress->wanted || g_get_monotonic_time () < progress->next_time)
    return;
  progress->next_time = g_get_monotonic_time () + PROGRESS_INTERVAL;
  progress->shown = true;
  fprintf (stderr, fraction < 0 ? "\r\033[K%s" : "\r\033[K%s %.0f%%", activity, 100 * fraction);
}

static void
show_load (KilnLoadStage stage, double fraction, gpointer progress)
{
  show_progress (progress,
                 stage == KILN_LOAD_UNPACKING ? _ ("Unpacking…")
                 : stage == KILN_LOAD_READING ? _ ("Reading samples…")
                                              : _ ("Finding names…"),
                 fraction);
}

static void
show_fetch (const KilnBinary *binary, uint64_t bytes, uint64_t total_bytes, gpointer progress)
{
  g_autofree char *name = kiln_format_printable (binary->name);
  g_autofree char *activity = g_strdup_printf (_ ("Fetching debug files for %s…"), name);

  show_progress (progress, activity, total_bytes ? (double) bytes / (double) total_bytes : -1);
}

KilnProfile *
kiln_cli_load (KilnCli *cli, const char *const *paths, GError **error)
{
  static const char *const usual[] = { "perf.data", NULL };
  const char *const *rules = (const char *const *) cli->ownership;
  Progress progress = { isatty (STDERR_FILENO), false,
                        g_get_monotonic_time () + FIRST_PROGRESS_DELAY };

  if (!paths)
    paths = usual;
  for (const char *const *path = paths; *path; path++)
    g_ptr_array_add (cli->loaded_paths, g_strdup (*path));

  bool has_stdin = g_strv_contains (paths, "-");
  g_autoptr (KilnProfile) profile =
      kiln_load_several (paths, &cli->load_options, show_load, &progress, NULL, error);
  if (profile && !has_stdin && kiln_debuginfod_is_wanted (profile)
      && kiln_debuginfod_fetch (profile, show_fetch, &progress, NULL) > 0)
    {
      kiln_profile_unref (profile);
      profile = kiln_load_several (paths, &cli->load_options, show_load, &progress, NULL, error);
    }
  if (progress.shown)
    fputs ("\r\033[K", stderr);
  if (!profile && !paths[1])
    g_prefix_error (error, "%s: ", has_stdin ? _ ("standard input") : paths[0]);
  if (!profile)
    return NULL;

  const char *unused = kiln_ownership_find_unused (profile, rules);
  if (unused)
    fprintf (stderr, _ ("kiln-cli: warning: No sampled binary or source file fits “%s”.\n"),
             unused);
  return kiln_ownership_apply (profile, rules);
}

static gpointer
warn_in_thread (gpointer profile)
{
  kiln_cli_warn (profile);
  return NULL;
}

bool
kiln_cli_analyse (KilnCli *cli, bool warn, GError **error)
{
  cli->profile = kiln_cli_load (cli, (const char *const *) cli->inputs, error);
  if (!cli->profile)
    return false;

  GThread *checking = warn ? g_thread_new ("kiln-health", warn_in_thread, cli->profile) : NULL;
  if (kiln_query_resolve (cli->query, cli->profile, error))
    cli->analysis = kiln_analysis_new (cli->profile, cli->query, NULL);
  g_clear_pointer (&checking, g_thread_join);
  if (!cli->analysis)
    return false;
  if (warn && cli->analysis->total.samples == 0 && cli->analysis->measure->total.samples > 0)
    fprintf (stderr, "%s\n", _ ("kiln-cli: warning: The filters leave no samples."));
  return true;
}

uint32_t
kiln_cli_find_function (const KilnCli *cli, GError **error)
{
  return kiln_function_find (cli->profile, cli->operand, cli->query->no_inline, error);
}
