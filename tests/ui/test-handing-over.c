/* Comparing, exporting and sharing from the window. */
#include "test-recording.h"
#include "test-window.h"
#include "ui/common/kiln-table-view.h"
#include "ui/compare/kiln-compare-bar.h"
#include "ui/flame/kiln-flame-graph.h"
#include "ui/saving/kiln-save-dialog.h"

#define ROUNDS 400

static void
open_named (TestFixture *fixture, const char *name)
{
  test_window_open (fixture->window, fixture->workspace, name);
  test_window_settle (fixture->window);
}

static void
compare_with (TestFixture *fixture, const char *name)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, name);

  kiln_session_compare (kiln_window_get_session (fixture->window), path);
  test_window_settle (fixture->window);
}

/* Beside the 800 samples of perf.data, the earlier recording has 200 in functions that vanish. */
static KilnWindow *
open_pair (TestFixture *fixture)
{
  g_free (test_recording_write (fixture->workspace, "perf.data", ROUNDS, 0));
  g_free (test_recording_write (fixture->workspace, "perf.data.old", ROUNDS, 200));
  open_named (fixture, "perf.data");
  return fixture->window;
}

static void
activate (KilnWindow *window, const char *action)
{
  test_window_activate (window, action);
  test_window_settle (window);
}

static const KilnTree *
get_tree (KilnWindow *window)
{
  return kiln_flame_graph_get_scene (test_window_find (window, KILN_TYPE_FLAME_GRAPH, NULL))
      .flame->tree;
}

static void
test_compare (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_pair (fixture);

  g_assert_false (get_tree (window)->compares);
  activate (window, "win.compare-old");
  g_assert_cmpuint (get_tree (window)->n_nodes, ==, 206);
  g_assert_cmpuint (kiln_tree_get_change (get_tree (window), 0).before.samples, ==, 1000);
  g_assert_cmpuint (kiln_tree_get_change (get_tree (window), 0).after.samples, ==, 800);

  g_assert_true (get_tree (window)->absolute);
  test_window_type (window, "2");
  activate (window, "view.changes::shares");
  test_window_assert_row (window, "Functions", 0, "parse\t60*%\t75*%\t▲ +15.0 pt\t*");
  test_window_assert_row (window, "Functions", 1, "hash&co\t15*%\t1*%\tnoise +3.8 pt\t*");
  activate (window, "view.changes::absolute");
  test_window_assert_row (window, "Functions", 2, "rare_0*only before\t1* ms\t–\tnoise −1* ms\t*");
  test_window_assert_row (window, "Functions", 0, "main\t–\t–\t–\t1* s\t800 ms\t▼ −200 ms\t*");
  test_window_type (window, "1");
  g_assert_cmpuint (kiln_tree_get_total (get_tree (window), 0).period, ==, 1000 * 1000000);
  test_window_type (window, "2");

  /* A function that vanished still has its callers. */
  kiln_document_set_search (test_window_get_document (window), "rare_77");
  test_window_settle (window);
  activate (window, "workspace.step(1)");
  test_window_assert_row (window, "Callers", 0, "run\t1* ms\t–\tnoise −1* ms");

  /* The vanished functions ran at the very start. */
  test_window_type (window, "1 bracketright");
  g_assert_cmpuint (kiln_tree_get_change (get_tree (window), 0).before.samples, ==, ROUNDS);
  g_assert_cmpuint (kiln_tree_get_change (get_tree (window), 0).after.samples, ==, ROUNDS);

  /* Swapping reads neither file, and keeps the selection. */
  test_window_type (window, "x End");
  test_workspace_run (fixture->workspace, "rm -r perf.data perf.data.old tmp");
  activate (window, "win.swap");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "perf.data.old — Kiln");
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, "parse"));
  g_assert_cmpuint (kiln_tree_get_change (get_tree (window), 0).after.samples, ==, 1000);
  activate (window, "win.stop-comparing");
  g_assert_false (get_tree (window)->compares);
  g_assert_null (test_window_find (window, KILN_TYPE_COMPARE_BAR, NULL));
}

static void
test_refuse (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_pair (fixture);

  g_free (test_recording_write (fixture->workspace, "empty.data", 0, 0));
  compare_with (fixture, "empty.data");
  g_assert_nonnull (
      test_window_find (window, GTK_TYPE_LABEL, "A recording without samples cannot be compared."));
  g_assert_false (get_tree (window)->compares);

  KilnQuery *query = kiln_query_new ();

  open_named (fixture, "perf.data.old");
  kiln_query_add_transform (query, KILN_TRANSFORM_FOCUS, "rare_7");
  kiln_document_set_query (test_window_get_document (window), query);
  compare_with (fixture, "perf.data");
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL,
                                      "No sample of the earlier recording passes the filters, so "
                                      "there is nothing to compare with."));
  open_named (fixture, "perf.data");

  compare_with (fixture, "missing.data");
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, "Cannot compare with missing.data"));

  /* The window may close while the base is loading. */
  test_window_activate (window, "win.compare-old");
}

/* Returns: (nullable). */
static KilnSaveDialog *
find_dialog (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (const GList *window = windows; window; window = window->next)
    if (KILN_IS_SAVE_DIALOG (window->data))
      return window->data;
  return NULL;
}

static void
press (const char *name)
{
  gtk_toggle_button_set_active (test_window_find (find_dialog (), GTK_TYPE_TOGGLE_BUTTON, name),
                                TRUE);
}

static bool
can_save (void)
{
  return gtk_widget_get_sensitive (
      gtk_dialog_get_widget_for_response (GTK_DIALOG (find_dialog ()), GTK_RESPONSE_ACCEPT));
}

static void
begin_saving (TestFixture *fixture, const char *name)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, name);

  test_wait_until (can_save ());
  kiln_save_dialog_save (find_dialog (), path);
}

static void
assert_export (TestFixture *fixture, const char *format, const char *pattern)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "out");
  g_autofree char *contents = NULL;

  activate (fixture->window, "win.export");
  press (format);
  begin_saving (fixture, "out");
  test_wait_until (!find_dialog ());
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  if (!g_regex_match_simple (pattern, contents, G_REGEX_DOTALL | G_REGEX_RAW, 0))
    g_error ("%s gave “%s”", format, contents);
}

static void
test_earlier_runs (TestFixture *fixture, gconstpointer unused)
{
  if (!test_workspace_require_perf (fixture->workspace))
    return;
  test_workspace_run (
      fixture->workspace,
      "for run in 'same 9000' 'other 9001' 'now 9000' 'later 9000'; do set -- $run; "
      "perf record -q -N --no-bpf-event -e page-faults:u -c 1 -o $1 -- seq $2 >/dev/null || exit "
      "1; done");
  open_named (fixture, "now");
  activate (fixture->window, "win.compare");
  test_wait_until (test_find_dialog (fixture->window));

  GtkWidget *dialog = test_find_dialog (fixture->window);
  test_wait_until (test_window_find (dialog, GTK_TYPE_BUTTON, "same"));
  g_assert_null (test_window_find (dialog, GTK_TYPE_BUTTON, "other"));
  g_assert_null (test_window_find (dialog, GTK_TYPE_BUTTON, "later"));
  gtk_button_clicked (test_window_find (dialog, GTK_TYPE_BUTTON, "same"));
  test_window_settle (fixture->window);
  g_assert_true (get_tree (fixture->window)->compares);
}

static void
test_export (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_pair (fixture);

  test_window_type (window, "bracketright");
  assert_export (
      fixture, "Folded",
      "^main;run;emit 50000000\nmain;run;hash&co 150000000\nmain;run;parse 200000000\n$");
  assert_export (fixture, "SVG", "<title>hash&amp;co\n");
  assert_export (fixture, "Web Page", "<html.*hash&co");
  assert_export (fixture, "PNG", "^.PNG");
  assert_export (fixture, "PDF", "^%PDF");
  assert_export (fixture, "speedscope", "worker-1");
  assert_export (fixture, "pprof", "^\\x1f\\x8b");
  assert_export (fixture, "Call Tree", "main.*run.*parse");

  /* A table is written in the order on screen. */
  test_window_type (window, "2");
  gtk_tree_view_column_clicked (
      gtk_tree_view_get_column (test_window_find (window, KILN_TYPE_TABLE_VIEW, "Functions"), 2));
  test_window_settle (window);
  assert_export (fixture, "Functions", "emit.*hash.*main.*parse.*run");
  test_window_type (window, "1");

  /* A picture follows the zoom, and the table of functions the search. */
  test_window_type (window, "End Return");
  assert_export (fixture, "SVG", "^(?!.*hash).*parse</text>");
  assert_export (fixture, "Callers", "^(?!.*main).*run");
  kiln_document_set_search (test_window_get_document (window), "emit");
  assert_export (fixture, "Functions", "^(?!.*parse).*emit");
  activate (window, "win.compare-old");
  assert_export (fixture, "SVG", "perf.data.old → perf.data");
  assert_export (fixture, "Web Page", "perf.data.old → perf.data.*processor time");

  /* Neither recording can be written over. */
  activate (window, "win.export");
  begin_saving (fixture, "perf.data.old");
  test_wait_until (can_save ());
  g_assert_nonnull (find_dialog ());
}

static void
test_share (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_pair (fixture);

  /* Closed while it is still looking for files. */
  test_window_activate (window, "win.share");
  gtk_dialog_response (GTK_DIALOG (find_dialog ()), GTK_RESPONSE_CANCEL);

  test_window_type (window, "bracketright");
  activate (window, "win.share");
  test_wait_until (can_save ());
  g_assert_nonnull (test_window_find (find_dialog (), GTK_TYPE_LABEL, "worker-0, worker-1"));
  g_assert_cmpint (
      gtk_tree_model_iter_n_children (
          gtk_tree_view_get_model (test_window_find (find_dialog (), GTK_TYPE_TREE_VIEW, "Files")),
          NULL),
      ==, 1);
  begin_saving (fixture, "pack.tar.zst");
  test_wait_until (!find_dialog ());

  test_workspace_run (fixture->workspace, "rm -r tmp perf.data.old");
  open_named (fixture, "pack.tar.zst");
  test_window_type (window, "2");
  g_assert_cmpuint (kiln_document_get_profile (test_window_get_document (window))->n_samples, ==,
                    ROUNDS);
  test_window_assert_row (window, "Functions", 2, "50*%\t200 ms\t*parse*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_window_add ("/window/compare", test_compare);
  test_window_add ("/window/compare-refused", test_refuse);
  test_window_add ("/window/earlier-runs", test_earlier_runs);
  test_window_add ("/window/export", test_export);
  test_window_add ("/window/share", test_share);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
