/* The window, used as a person would use it. */
#include "test-recording.h"
#include "test-window.h"
#include "ui/common/kiln-table-view.h"
#include "ui/flame/kiln-flame-graph.h"
#include "ui/timeline/kiln-lanes.h"
#include <fcntl.h>
#include <sys/stat.h>

#define ROUNDS 400
#define MANY_ROUNDS 100000

static void
begin (TestFixture *fixture, const char *name, unsigned n_rounds, unsigned n_rare)
{
  g_free (test_recording_write (fixture->workspace, name, n_rounds, n_rare));
  test_window_open (fixture->window, fixture->workspace, name);
}

static KilnWindow *
open_small (TestFixture *fixture)
{
  begin (fixture, "small.data", ROUNDS, 0);
  test_window_settle (fixture->window);
  return fixture->window;
}

static const char *
get_title (KilnWindow *window)
{
  return gtk_window_get_title (GTK_WINDOW (window));
}

static const char *
get_selection (KilnWindow *window)
{
  KilnDocument *document = test_window_get_document (window);
  uint32_t function = kiln_document_get_selection (document);

  return function == KILN_NONE ? NULL
                               : kiln_document_get_profile (document)->functions[function].name;
}

static KilnFlameScene
get_scene (KilnWindow *window)
{
  return kiln_flame_graph_get_scene (test_window_find (window, KILN_TYPE_FLAME_GRAPH, NULL));
}

static uint64_t
count_drawn_samples (KilnWindow *window)
{
  return kiln_tree_get_total (get_scene (window).flame->tree, 0).samples;
}

/* Returns: (transfer full): the child of a canvas whose accessible name has @text. */
static AtkObject *
find_item (gpointer canvas, const char *text)
{
  AtkObject *list = gtk_widget_get_accessible (canvas);

  for (int i = 0; i < atk_object_get_n_accessible_children (list); i++)
    {
      AtkObject *item = atk_object_ref_accessible_child (list, i);

      if (strstr (atk_object_get_name (item), text))
        return item;
      g_object_unref (item);
    }
  g_error ("No item has “%s”", text);
}

static void
click (KilnWindow *window, const char *name, GdkEventType press)
{
  GtkWidget *graph = test_window_find (window, KILN_TYPE_FLAME_GRAPH, NULL);
  AtkObject *item = find_item (graph, name);
  GdkRectangle box;

  atk_component_get_extents (ATK_COMPONENT (item), &box.x, &box.y, &box.width, &box.height,
                             ATK_XY_PARENT);
  g_object_unref (item);
  test_point (graph, press, box.x + 5, box.y + 5);
  test_point (graph, GDK_BUTTON_RELEASE, box.x + 5, box.y + 5);
  test_window_settle (window);
}

static void
test_select_and_zoom (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;

  begin (fixture, "small.data", ROUNDS, 0);
  g_assert_cmpstr (get_title (window), ==, "Loading small.data — Kiln");
  test_wait_until (g_str_equal (get_title (window), "small.data — Kiln"));
  g_assert_cmpuint (count_drawn_samples (window), ==, 2 * ROUNDS);
  test_window_settle (window);

  click (window, "parse, level 3", GDK_BUTTON_PRESS);
  g_assert_cmpstr (get_selection (window), ==, "parse");
  g_assert_nonnull (test_window_find (window, GTK_TYPE_BUTTON, "Self 75.0%"));
  click (window, "parse, level 3", GDK_2BUTTON_PRESS);
  g_assert_cmpfloat_with_epsilon (get_scene (window).layout->to, 0.75, 1e-9);

  test_window_type (window, "Escape");
  g_assert_cmpfloat (get_scene (window).layout->to, ==, 1);
  test_window_type (window, "<Alt>Left");
  g_assert_cmpfloat_with_epsilon (get_scene (window).layout->to, 0.75, 1e-9);
  test_window_type (window, "<Alt>Left <Alt>Left");
  g_assert_null (get_selection (window));
  test_window_type (window, "<Alt>Right");
  g_assert_cmpstr (get_selection (window), ==, "parse");
}

/* The recording comes through a pipe that never ends, so only a load that heeds its cancellation
 * closes the other end. */
static void
test_close_while_loading (TestFixture *fixture, gconstpointer unused)
{
  g_autofree char *path = test_recording_write (fixture->workspace, "start.data", ROUNDS, 0);
  g_autofree char *pipe_path = test_workspace_path (fixture->workspace, "pipe");
  g_autofree char *bytes = NULL;
  size_t length;

  g_assert_true (g_file_get_contents (path, &bytes, &length, NULL));
  g_assert_no_errno (mkfifo (pipe_path, 0600));
  signal (SIGPIPE, SIG_IGN);
  test_window_open (fixture->window, fixture->workspace, "pipe");

  int fd = open (pipe_path, O_WRONLY);
  g_assert_cmpint (write (fd, bytes, length), ==, length);
  g_assert_true (kiln_session_is_busy (kiln_window_get_session (fixture->window)));
  gtk_widget_destroy (GTK_WIDGET (fixture->window));
  test_wait_until (write (fd, bytes, length) < 0);
  g_assert_cmpint (errno, ==, EPIPE);
  close (fd);
}

static void
test_open_while_loading (TestFixture *fixture, gconstpointer unused)
{
  g_free (test_recording_write (fixture->workspace, "second.data", ROUNDS, 0));

  begin (fixture, "large.data", MANY_ROUNDS, 0);
  test_window_activate (fixture->window, "win.cancel");
  g_assert_cmpstr (get_title (fixture->window), ==, "Kiln");
  begin (fixture, "other.data", MANY_ROUNDS, 0);
  test_window_open (fixture->window, fixture->workspace, "second.data");
  test_window_settle (fixture->window);
  g_assert_cmpstr (get_title (fixture->window), ==, "second.data — Kiln");
  g_assert_cmpuint (count_drawn_samples (fixture->window), ==, 2 * ROUNDS);
}

static void
test_unusable_files (TestFixture *fixture, gconstpointer unused)
{

  test_workspace_write (fixture->workspace, "<b>.data", "This is no recording at all.");
  test_window_open (fixture->window, fixture->workspace, "<b>.data");
  test_window_settle (fixture->window);
  g_assert_nonnull (test_window_find (fixture->window, GTK_TYPE_LABEL, "Could Not Open <b>.data"));

  begin (fixture, "empty.data", 0, 0);
  test_window_settle (fixture->window);
  g_assert_nonnull (test_window_find (fixture->window, GTK_TYPE_LABEL, "No Samples"));
}

/* Whenever the graph is given another flame, that must be the one for the newest query. */
static void
test_rapid_changes (TestFixture *fixture, gconstpointer unused)
{
  static const char *const actions[] = { "doc.keep-half(0)",  "doc.keep-half(1)",
                                         "doc.clear-filters", "doc.inlines",
                                         "doc.back",          "doc.collapse-recursion" };
  KilnWindow *window = open_small (fixture);
  KilnDocument *document = test_window_get_document (window);
  gpointer page =
      gtk_stack_get_visible_child (kiln_workspace_get_pages (kiln_window_get_workspace (window)));

  for (int i = 0; i < 150; i++)
    {
      test_window_activate (window, actions[g_test_rand_int_range (0, G_N_ELEMENTS (actions))]);
      for (int turns = g_test_rand_int_range (0, 6); turns > 0; turns--)
        {
          g_autoptr (KilnAnalysis) before =
              kiln_analysis_ref (((KilnSnapshot *) kiln_view_get_shown (page))->analysis);

          g_main_context_iteration (NULL, kiln_document_is_busy (document));

          const KilnAnalysis *after = ((KilnSnapshot *) kiln_view_get_shown (page))->analysis;
          g_assert_true (after == before
                         || kiln_query_equal (after->query, kiln_document_get_query (document)));
        }
    }
  test_window_type (window, "x bracketleft");
  g_assert_cmpuint (count_drawn_samples (window), ==, ROUNDS);
}

static void
test_keyboard_alone (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_small (fixture);

  /* The lanes are the process, worker-0 and worker-1. */
  test_window_type (window, "t Down Down Return bracketright t");
  g_assert_cmpuint (count_drawn_samples (window), ==, ROUNDS / 2);
  test_window_type (window, "End");
  g_assert_cmpstr (get_selection (window), ==, "hash&co");
  test_window_type (window, "Right");
  g_assert_cmpstr (get_selection (window), ==, "emit");

  test_window_type (window, "2");
  test_window_assert_row (window, "Functions", 2, "75%\t*hash&co*");
  test_window_assert_row (window, "Callers", 0, "25%\t*run");
  test_window_type (window, "d");
  test_window_assert_row (window, "Functions", 0, "100%\t*hash&co*");
  test_window_type (window, "3");
  test_window_assert_row (window, "Call tree", 0, "*\t100%\t*main*");
}

static void
test_timeline (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_small (fixture);
  GtkWidget *lanes = test_window_find (window, KILN_TYPE_LANES, "Timeline");
  double width = gtk_widget_get_allocated_width (lanes);

  test_point (lanes, GDK_BUTTON_PRESS, width * 0.8, 30);
  test_point (lanes, GDK_MOTION_NOTIFY, width * 0.9, 30);
  test_wait_until (count_drawn_samples (window) < ROUNDS / 2);
  test_point (lanes, GDK_MOTION_NOTIFY, width, 30);
  test_point (lanes, GDK_BUTTON_RELEASE, width, 30);
  test_window_type (window, "<Alt>Left");
  g_assert_cmpuint (count_drawn_samples (window), ==, 2 * ROUNDS);

  AtkObject *lane = find_item (lanes, "Thread worker-1");
  g_assert_true (atk_action_do_action (ATK_ACTION (lane), 0));
  g_object_unref (lane);
  test_window_settle (window);
  g_assert_cmpuint (count_drawn_samples (window), ==, ROUNDS);

  gtk_button_clicked (
      test_window_find (window, GTK_TYPE_BUTTON, "Remove “Thread: worker-1 (4100001)”"));
  test_window_settle (window);
  g_assert_cmpuint (count_drawn_samples (window), ==, 2 * ROUNDS);
}

static void
test_long_table (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;

  begin (fixture, "wide.data", ROUNDS, 3000);
  test_window_settle (window);
  test_window_type (window, "2");

  KilnDocument *document = test_window_get_document (window);
  KilnTableView *table = test_window_find (window, KILN_TYPE_TABLE_VIEW, "Functions");
  uint32_t last = g_array_index (kiln_table_view_get_table (table)->rows, uint32_t, 3004);

  test_window_type (window, "End");
  g_assert_cmpuint (kiln_document_get_selection (document), ==, last);
  test_window_type (window, "Home i");
  test_wait_until (
      gtk_tree_model_iter_n_children (gtk_tree_view_get_model (GTK_TREE_VIEW (table)), NULL)
      == 3005);
  g_assert_true (gtk_tree_view_column_get_sort_indicator (
      gtk_tree_view_get_column (GTK_TREE_VIEW (table), 1)));
  test_window_type (window, "i");
  kiln_document_select (document, last);
  g_assert_cmpuint (kiln_table_view_get_cursor_function (table), ==, last);
  test_window_type (window, "3");
  g_assert_cmpuint (
      kiln_table_view_get_cursor_function (test_window_find (window, KILN_TYPE_TABLE_VIEW, NULL)),
      ==, last);

  /* A caller with no self cost survives the limit, until inclusive cost is switched off. */
  gtk_spin_button_set_value (test_window_find (window, GTK_TYPE_SPIN_BUTTON, NULL), 10);
  test_window_type (window, "2");
  g_assert_cmpuint (kiln_table_view_get_table (table)->rows->len, ==, 3);
  test_window_activate (window, "doc.inclusive");
  test_window_settle (window);
  g_assert_cmpuint (kiln_table_view_get_table (table)->rows->len, ==, 1);
}

static void
test_reload_keeps_view (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_small (fixture);

  test_window_type (window, "bracketleft End Return 2");
  g_free (test_recording_write (fixture->workspace, "small.data", 2 * ROUNDS, 0));
  test_wait_until (kiln_document_get_profile (test_window_get_document (window))->n_samples
                   == 4 * ROUNDS);
  test_window_settle (window);
  test_window_assert_row (window, "Callers", 0, "100%\t*run");
  test_window_type (window, "1");
  g_assert_cmpstr (get_selection (window), ==, "parse");
  g_assert_cmpuint (kiln_document_get_zoom (test_window_get_document (window))->len, ==, 3);
  g_assert_cmpuint (count_drawn_samples (window), ==, ROUNDS);
}

static void
click_header (KilnWindow *window, const char *table, int column)
{
  gtk_tree_view_column_clicked (
      gtk_tree_view_get_column (test_window_find (window, KILN_TYPE_TABLE_VIEW, table), column));
  test_window_settle (window);
}

static void
test_sorting (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_small (fixture);

  test_window_type (window, "2");
  click_header (window, "Functions", 0);
  test_window_assert_row (window, "Functions", 0, "75*%\t600 ms\t*parse*");
  test_window_assert_row (window, "Functions", 1, "*\t150 ms\t*hash&co*");
  click_header (window, "Functions", 0);
  test_window_assert_row (window, "Functions", 2, "*\t50 ms\t*emit*");
  click_header (window, "Functions", 2);
  test_window_assert_row (window, "Functions", 0, "*emit*");
  test_window_assert_row (window, "Functions", 4, "*run*");

  /* The order outlasts a filter, and applies to each level of a tree. */
  test_window_type (window, "bracketleft");
  test_window_assert_row (window, "Functions", 1, "*parse*");
  test_window_type (window, "x 3");
  click_header (window, "Call tree", 2);
  test_window_assert_row (window, "Call tree", 2, "*emit*");
  test_window_assert_row (window, "Call tree", 4, "*parse*");
}

static void
test_inverted_views (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_small (fixture);

  test_window_activate (window, "view.flame-mode::inverted");
  test_window_settle (window);
  click (window, "hash&co, level 1", GDK_2BUTTON_PRESS);
  g_assert_cmpfloat_with_epsilon (get_scene (window).layout->from, 0.75, 1e-9);
  g_object_unref (find_item (test_window_find (window, KILN_TYPE_FLAME_GRAPH, NULL),
                             "main, level 3\nAlong this path 18.8% (150 ms, 150 samples)"));

  test_window_type (window, "3");
  test_window_activate (window, "view.tree-mode::bottom-up");
  test_window_settle (window);
  test_window_assert_row (window, "Call tree", 0, "75*%\t600 ms\tparse*");
  test_window_assert_row (window, "Call tree", 1, "75*%\t600 ms\trun*");
  test_window_assert_row (window, "Call tree", 3, "18.8%\t150 ms\thash&co*");
}

/* Nothing is summed again for a limit, a search or an order, and no filter makes another shape. */
static void
test_reuse (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = open_small (fixture);
  g_autoptr (KilnTree) tree = kiln_tree_ref (get_scene (window).flame->tree);
  KilnDocument *document = test_window_get_document (window);

  gtk_spin_button_set_value (test_window_find (window, GTK_TYPE_SPIN_BUTTON, NULL), 10);
  kiln_document_set_search (document, "parse");
  test_window_settle (window);
  g_assert_true (get_scene (window).flame->tree == tree);
  g_assert_cmpuint (get_scene (window).layout->boxes->len, ==, 5);
  test_window_type (window, "bracketleft");
  g_assert_true (get_scene (window).flame->tree != tree);
  g_assert_true (get_scene (window).flame->tree->shape == tree->shape);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*run) (TestFixture *, gconstpointer);
  } tests[] = {
    { "/window/select-and-zoom", test_select_and_zoom },
    { "/window/close-while-loading", test_close_while_loading },
    { "/window/open-while-loading", test_open_while_loading },
    { "/window/unusable-files", test_unusable_files },
    { "/window/rapid-changes", test_rapid_changes },
    { "/window/keyboard-alone", test_keyboard_alone },
    { "/window/timeline", test_timeline },
    { "/window/long-table", test_long_table },
    { "/window/reload-keeps-view", test_reload_keeps_view },
    { "/window/sorting", test_sorting },
    { "/window/inverted-views", test_inverted_views },
    { "/window/reuse", test_reuse },
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (tests); i++)
    test_window_add (tests[i].path, tests[i].run);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
