/* What a window keeps, loads and remembers while its files and settings change. */
#include "test-recording.h"
#include "test-window.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-table-view.h"
#include "ui/flame/kiln-flame-graph.h"

#define BUILD "cc -O1 -g -pthread \"$TESTS/ui/steady.c\" -o steady"
#define RECORD                                                                                     \
  "perf record -q -N -o perf.data --no-bpf-event -e cpu-clock:u -F 500 --call-graph dwarf,2048 "

static const KilnProfile *
get_profile (KilnWindow *window)
{
  return kiln_document_get_profile (test_window_get_document (window));
}

static uint32_t
find_function (KilnWindow *window, const char *name)
{
  const KilnProfile *profile = get_profile (window);

  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].name, name))
      return i;
  return KILN_NONE;
}

static bool
record_and_open (TestFixture *fixture, const char *then)
{
  if (!test_workspace_require_perf (fixture->workspace))
    return false;
  fixture->options.paths.symfs = NULL;
  test_workspace_run (fixture->workspace, BUILD " && " RECORD "./steady 200 && %s", then);
  test_window_open (fixture->window, fixture->workspace, "perf.data");
  return true;
}

static void
test_record_again (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;

  if (!record_and_open (fixture, "true"))
    return;
  test_window_settle (window);

  KilnDocument *document = test_window_get_document (window);
  g_autoptr (KilnProfile) first = kiln_profile_ref (get_profile (window));
  KilnQuery *query = kiln_query_new ();
  uint32_t tid = first->threads[first->samples[first->n_samples / 2].thread].tid;

  query->tids = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof tid), &tid, 1);
  kiln_document_set_query (document, query);
  kiln_document_select (document, find_function (window, "work"));
  test_window_type (window, "f 3");

  /* The program first sleeps for longer than it takes a file monitor to call the file finished. */
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_subprocess_launcher_set_cwd (launcher, fixture->workspace->dir);
  g_autoptr (GSubprocess) perf = g_subprocess_launcher_spawn (
      launcher, NULL, "sh", "-c", RECORD "sh -c 'sleep 4; ./steady 400'", NULL);
  KilnWorkspace *workspace = kiln_window_get_workspace (window);
  test_wait_until (kiln_window_get_workspace (window) != workspace
                   || get_profile (window) != first);
  g_assert_true (g_subprocess_wait_check (perf, NULL, NULL));
  test_window_settle (window);

  const KilnProfile *second = get_profile (window);
  const KilnAnalysis *analysis = kiln_document_get_analysis (document);
  g_assert_true (kiln_window_get_workspace (window) == workspace);
  g_assert_null (second->recording.damage);
  g_assert_cmpuint (second->n_samples, >, first->n_samples);
  g_assert_cmpuint (kiln_document_get_selection (document), ==, find_function (window, "work"));
  g_assert_cmpuint (analysis->query->tids->len, ==, 1);
  g_assert_cmpuint (g_array_index (analysis->query->tids, uint32_t, 0), !=, tid);
  test_window_assert_row (window, "Call tree", 0, "*\t100%\t*\twork\t*");

  /* So is the history. */
  test_window_type (window, "<Alt>Left");
  g_assert_cmpuint (kiln_document_get_query (document)->transforms->len, ==, 0);
  g_assert_cmpuint (kiln_document_get_selection (document), ==, find_function (window, "work"));
}

/* The client takes a folder for a server. A reload in between does not end the download. */
static void
test_fetching (TestFixture *fixture, gconstpointer unused)
{
  g_autofree char *url = g_strdup_printf ("file://%s/server", fixture->workspace->dir);
  g_autofree char *cache = test_workspace_path (fixture->workspace, "cache");
  KilnSession *session = kiln_window_get_session (fixture->window);

  g_setenv ("DEBUGINFOD_URLS", url, TRUE);
  g_setenv ("DEBUGINFOD_CACHE_PATH", cache, TRUE);
  if (record_and_open (fixture,
                       "id=server/buildid/$(readelf -n steady | awk '/Build ID/ { print $3 }') "
                       "&& mkdir -p $id && cp steady $id/debuginfo && strip steady"))
    {
      test_wait_until (kiln_session_get_document (session));
      g_assert_cmpuint (find_function (fixture->window, "work"), ==, KILN_NONE);
      test_window_activate (fixture->window, "win.reload");
      test_window_settle (fixture->window);
      g_assert_cmpuint (find_function (fixture->window, "work"), !=, KILN_NONE);
    }
  g_setenv ("DEBUGINFOD_URLS", "", TRUE);
}

static GtkWidget *
open_dialog (KilnWindow *window, const char *action)
{
  test_window_activate (window, action);
  test_wait_until (test_find_dialog (window));
  return test_find_dialog (window);
}

static void
test_binaries (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;
  g_autofree char *folder = test_workspace_path (fixture->workspace, "kept");
  g_autofree char *program = test_workspace_path (fixture->workspace, "steady");
  g_autofree char *kept = test_workspace_path (fixture->workspace, "kept/steady");

  if (!record_and_open (fixture, "mkdir kept && mv steady kept"))
    return;
  test_window_settle (window);

  /* The missing binary comes first. */
  GtkWidget *dialog = open_dialog (window, "win.binaries");
  g_assert_nonnull (test_window_find (dialog, GTK_TYPE_LABEL, program));
  gtk_widget_destroy (dialog);
  kiln_session_add_debug_path (kiln_window_get_session (window), folder);
  test_window_settle (window);

  uint32_t work = find_function (window, "work");
  g_assert_cmpstr (
      get_profile (window)->binaries[get_profile (window)->functions[work].binary].code_path, ==,
      kept);
}

static void
test_preferences (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;
  g_autoptr (GSettings) settings = kiln_settings_new ();

  g_free (test_recording_write (fixture->workspace, "perf.data", 8, 0));
  test_window_open (window, fixture->workspace, "perf.data");
  test_window_settle (window);

  /* What the user says about a function's code holds at once, and in the next window. */
  test_window_type (window, "End");
  test_window_activate (window, "win.own-library");
  test_window_settle (window);
  g_assert_cmpint (get_profile (window)->functions[find_function (window, "parse")].kind, ==,
                   KILN_CODE_OWN);

  KilnWindow *other = kiln_window_new_beside (window);
  test_window_open (other, fixture->workspace, "perf.data");
  test_wait_until (kiln_window_get_workspace (other));
  g_assert_cmpint (get_profile (other)->functions[find_function (other, "emit")].kind, ==,
                   KILN_CODE_OWN);
  gtk_widget_destroy (GTK_WIDGET (other));

  GtkWidget *dialog = open_dialog (window, "app.preferences");
  gtk_button_clicked (test_window_find (dialog, GTK_TYPE_BUTTON, "Forget This"));
  gtk_switch_set_active (test_window_find (dialog, GTK_TYPE_SWITCH, "Flame graphs grow downwards"),
                         TRUE);
  gtk_switch_set_active (test_window_find (dialog, GTK_TYPE_SWITCH, "Reload when the file changes"),
                         FALSE);
  gtk_widget_destroy (dialog);
  test_window_settle (window);
  g_assert_cmpint (get_profile (window)->functions[find_function (window, "parse")].kind, !=,
                   KILN_CODE_OWN);
  g_assert_true (
      kiln_flame_graph_get_scene (test_window_find (window, KILN_TYPE_FLAME_GRAPH, NULL)).icicle);

  g_free (test_recording_write (fixture->workspace, "perf.data", 16, 0));
  test_wait_until (test_window_find (window, GTK_TYPE_LABEL, "The recording has changed on disk."));
  g_assert_cmpuint (get_profile (window)->n_samples, ==, 16);
  gtk_button_clicked (test_window_find (window, GTK_TYPE_BUTTON, "Reload"));
  test_window_settle (window);
  g_assert_cmpuint (get_profile (window)->n_samples, ==, 32);
  g_settings_reset (settings, "icicle");
  g_settings_reset (settings, "reload-on-change");
}

static void
test_several (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;
  g_autofree char *first = test_recording_write (fixture->workspace, "a.data", 8, 0);
  g_autofree char *second = test_recording_write (fixture->workspace, "b.data", 16, 0);
  g_autofree char *unlike = test_recording_write_distinct (fixture->workspace, "c.data", 10, 3);

  kiln_session_open (kiln_window_get_session (window), (const char *[]){ first, second, NULL },
                     NULL);
  test_window_settle (window);
  g_assert_cmpuint (get_profile (window)->n_samples, ==, 48);

  test_workspace_run (fixture->workspace, "tar cf all.tar a.data c.data");
  test_window_open (window, fixture->workspace, "all.tar");
  test_window_settle (window);
  gtk_button_clicked (test_window_find (window, GTK_TYPE_BUTTON, "c.data"));
  test_window_settle (window);
  g_assert_cmpuint (get_profile (window)->n_samples, ==, 10);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_window_add ("/session/record-again", test_record_again);
  test_window_add ("/session/fetching", test_fetching);
  test_window_add ("/session/binaries", test_binaries);
  test_window_add ("/session/preferences", test_preferences);
  test_window_add ("/session/several", test_several);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
