/* Usage: bench-window [RECORDING...]
 *
 * Drives the real window. For each action it prints the time until every answer was painted, and
 * the longest that the main loop went without looking for events. With no recording it makes one
 * of 100,000 functions, and one of 10 million stack rows.
 */
#include <math.h>

#include "test-recording.h"
#include "test-window.h"
#include "ui/common/kiln-table-view.h"
#include "ui/flame/kiln-flame-graph.h"

#define N_FRAMES 40

/* A poll function has no argument to carry these in. */
static int64_t woke_at;
static int64_t longest_stall;

static int
timed_poll (GPollFD *fds, guint n_fds, int timeout)
{
  longest_stall = MAX (longest_stall, g_get_monotonic_time () - woke_at);

  int result = g_poll (fds, n_fds, timeout);
  woke_at = g_get_monotonic_time ();
  return result;
}

static int64_t
start_timing (void)
{
  longest_stall = 0;
  return woke_at = g_get_monotonic_time ();
}

static void
finish_timing (KilnWindow *window, const char *name, int64_t start)
{
  test_window_settle (window);

  int64_t end = g_get_monotonic_time ();
  g_print ("  %-34s %8.1f ms   stall %6.1f ms\n", name, (end - start) / 1e3,
           MAX (longest_stall, end - woke_at) / 1e3);
}

static void
time_actions (KilnWindow *window, const char *actions)
{
  g_auto (GStrv) names = g_strsplit (actions, " ", -1);

  for (char **name = names; *name; name++)
    {
      int64_t start = start_timing ();

      test_window_activate (window, *name);
      finish_timing (window, *name, start);
    }
}

/* The work for a frame, without the wait for the frame clock. */
static void
time_frames (KilnWindow *window, bool zooming)
{
  GtkWidget *graph = test_window_find (window, KILN_TYPE_FLAME_GRAPH, NULL);
  const KilnViewport *viewport = kiln_canvas_get_viewport (graph);
  int64_t sum = 0, worst = 0;

  for (int i = 0; i < N_FRAMES; i++)
    {
      start_timing ();
      if (zooming)
        kiln_canvas_set_range (graph, 0, pow (0.9, N_FRAMES - 1 - i));
      else
        test_point (graph, GDK_MOTION_NOTIFY, viewport->width * i / N_FRAMES,
                    viewport->height - 10 - 20 * (i % 4));
      test_window_paint (window);

      int64_t work = MAX (longest_stall, g_get_monotonic_time () - woke_at);
      sum += work;
      worst = MAX (worst, work);
    }
  g_print ("  %-34s %8.1f ms   worst %6.1f ms\n", zooming ? "zoom frame" : "hover frame",
           sum / 1e3 / N_FRAMES, worst / 1e3);
}

/* Changes the thread, the event and the limit, and takes each change back. */
static void
time_queries (KilnWindow *window)
{
  KilnDocument *document = test_window_get_document (window);
  const KilnProfile *profile = kiln_document_get_profile (document);
  const char *const names[] = { "thread", "event", "percent limit" };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const GPtrArray *measures = kiln_document_get_analysis (document)->measures;
      KilnQuery *query = kiln_query_copy (kiln_document_get_query (document));

      if (i == 0)
        query->tids = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (uint32_t)),
                                           &profile->threads[profile->samples[0].thread].tid, 1);
      else if (i == 1)
        query->event = g_strdup (((KilnMeasure *) measures->pdata[measures->len - 1])->name);
      else
        query->percent_limit = 0.5;

      int64_t start = start_timing ();
      kiln_document_set_query (document, query);
      finish_timing (window, names[i], start);
      time_actions (window, "doc.back");
    }
}

static void
time_window (KilnWindow *window, int64_t start)
{
  finish_timing (window, "load", start);
  if (!kiln_window_get_workspace (window))
    return;
  g_print ("  %u stack rows\n",
           kiln_document_get_profile (test_window_get_document (window))->n_stacks);
  time_frames (window, false);
  time_frames (window, true);

  start = start_timing ();
  test_window_type (window, "End");
  finish_timing (window, "select", start);
  time_queries (window);
  time_actions (window,
                "doc.keep-half(1) doc.back doc.focus doc.back doc.merge doc.back "
                "doc.drop doc.back doc.collapse-binary doc.back "
                "doc.collapse-recursion doc.back doc.own-code doc.back doc.inlines doc.back "
                "view.flame-mode::inverted view.flame-mode::chart view.flame-mode::top-down");

  start = start_timing ();
  kiln_document_set_search (test_window_get_document (window), "a.*e");
  finish_timing (window, "search", start);
  kiln_document_set_search (test_window_get_document (window), NULL);
  time_actions (window, "view.page::functions doc.keep-half(0) doc.back view.neighbours::flames");

  test_window_activate (window, "view.neighbours::tables");
  time_queries (window);

  GtkTreeView *table = test_window_find (window, KILN_TYPE_TABLE_VIEW, NULL);
  for (int column = 0; column < 3; column++)
    {
      GtkTreeViewColumn *header = gtk_tree_view_get_column (table, column);
      g_autofree char *name =
          g_strconcat ("sort by ", gtk_tree_view_column_get_title (header), NULL);

      start = start_timing ();
      gtk_tree_view_column_clicked (header);
      finish_timing (window, g_strdelimit (name, "\n", ' '), start);
    }
  start = start_timing ();
  test_wait_until (gtk_tree_model_iter_n_children (gtk_tree_view_get_model (table), NULL)
                   == (int) kiln_table_view_get_table (KILN_TABLE_VIEW (table))->rows->len);
  finish_timing (window, "(the rest of the rows, when idle)", start);
  time_actions (window, "view.page::tree doc.keep-half(0) doc.back view.tree-mode::bottom-up "
                        "view.page::annotate doc.keep-half(0) doc.back");
  if (kiln_document_get_profile (test_window_get_document (window))->sample_branches)
    time_actions (window, "view.page::branches doc.keep-half(0) doc.back");
  time_actions (window, "view.page::flame");
}

static void
run (const char *path, char *symfs)
{
  g_print ("%s\n", path);

  KilnLoadOptions options = { .paths.symfs = symfs };
  KilnWindow *window = test_window_new (&options);
  test_window_paint (window);

  int64_t start = start_timing ();
  kiln_session_open (kiln_window_get_session (window), (const char *[]){ path, NULL }, NULL);
  time_window (window, start);
  if (kiln_window_get_workspace (window))
    {
      start = start_timing ();
      kiln_session_compare (kiln_window_get_session (window), path);
      finish_timing (window, "load to compare", start);
      time_actions (window, "doc.keep-half(1) view.page::functions win.stop-comparing");
    }
  gtk_widget_destroy (GTK_WIDGET (window));
}

int
main (int argc, char **argv)
{
  /* The workspace needs it. */
  g_test_init (&argc, &argv, NULL);
  g_log_set_default_handler (g_log_default_handler, NULL);

  g_autoptr (GtkApplication) application = test_application_start ();

  g_main_context_set_poll_func (NULL, timed_poll);
  for (int i = 1; i < argc; i++)
    run (argv[i], NULL);
  if (argc == 1)
    {
      g_autoptr (TestWorkspace) workspace = test_workspace_new ();
      g_autofree char *path = test_recording_write (workspace, "made-up.data", 325000, 100000);

      run (path, workspace->dir);

      g_autofree char *distinct =
          test_recording_write_distinct (workspace, "distinct.data", 500000, 27);
      run (distinct, workspace->dir);
    }
  return 0;
}
