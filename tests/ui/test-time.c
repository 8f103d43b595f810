/* The views of waits and events, and the heat map. */
#include "test-recording.h"
#include "test-window.h"
#include "ui/common/kiln-table-view.h"
#include "ui/timeline/kiln-heat-map.h"
#include "ui/timeline/kiln-lanes.h"

static bool
record_and_open (TestFixture *fixture, const char *events)
{
  g_autofree char *command =
      g_strdup_printf ("cc -O1 -g -pthread \"$TESTS/ui/contended.c\" -o contended && perf record "
                       "-q -N -o perf.data --no-bpf-event "
                       "--call-graph dwarf,4096 %s ./contended",
                       events);

  if (!test_workspace_require (fixture->workspace, "the right to record tracepoints", command))
    return false;
  fixture->options.paths.symfs = NULL;
  test_window_open (fixture->window, fixture->workspace, "perf.data");
  test_window_settle (fixture->window);
  return true;
}

/* Returns: the first row of the table called @name in which a cell has @text, or KILN_NONE. */
static uint32_t
find_row (KilnWindow *window, const char *name, const char *text)
{
  KilnTable *table =
      kiln_table_view_get_table (test_window_find (window, KILN_TYPE_TABLE_VIEW, name));

  for (uint32_t i = 0; table && i < table->rows->len; i++)
    for (const KilnColumn *column = (KilnColumn *) table->columns->data;
         column < (KilnColumn *) table->columns->data + table->columns->len; column++)
      if (column->type <= KILN_COLUMN_NAME
          && g_strcmp0 (
                 kiln_table_get_cell (table, g_array_index (table->rows, uint32_t, i), column).text,
                 text)
                 == 0)
        return i;
  return KILN_NONE;
}

static void
choose_row (KilnWindow *window, const char *name, uint32_t index)
{
  g_autoptr (GtkTreePath) path = gtk_tree_path_new_from_indices ((int) index, -1);

  gtk_tree_view_set_cursor (test_window_find (window, KILN_TYPE_TABLE_VIEW, name), path, NULL,
                            FALSE);
  test_window_settle (window);
}

static void
test_waits (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;

  if (!record_and_open (
          fixture,
          "-e cpu-clock -e context-switches/period=1/ -e sched:sched_waking --switch-events"))
    return;
  g_assert_cmpstr (kiln_document_get_analysis (test_window_get_document (window))->measure->name,
                   ==, "elapsed");

  test_window_type (window, "6");
  choose_row (window, "Places", find_row (window, "Places", "lock"));
  g_assert_cmpuint (find_row (window, "Waiting stack", "contend"), !=, KILN_NONE);
  g_assert_cmpuint (find_row (window, "Waking stack", "hold"), !=, KILN_NONE);

  /* A single wait is shown with twice its length to either side, and changes no filter. */
  const KilnViewport *viewport =
      kiln_canvas_get_viewport (test_window_find (window, KILN_TYPE_LANES, NULL));
  choose_row (window, "Places", find_row (window, "Places", "sleep"));
  g_assert_cmpuint (find_row (window, "Waiting stack", "hold"), !=, KILN_NONE);
  g_assert_cmpuint (
      kiln_table_view_get_table (test_window_find (window, KILN_TYPE_TABLE_VIEW, "Longest waits"))
          ->rows->len,
      ==, 3);
  kiln_canvas_set_range (test_window_find (window, KILN_TYPE_LANES, NULL), 0, 1e-6);
  choose_row (window, "Longest waits", 0);
  g_assert_cmpfloat (viewport->to - viewport->from, >, 0.01);
  g_assert_cmpint (kiln_document_get_query (test_window_get_document (window))->time.base, ==,
                   KILN_TIME_ALL);
}

static void
test_events (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;

  if (!record_and_open (fixture, "-e syscalls:sys_enter_write -e syscalls:sys_exit_write"))
    return;

  KilnDocument *document = test_window_get_document (window);
  test_window_type (window, "7");
  test_window_assert_row (window, "Events", 6, "*main*count=4*");
  gtk_combo_box_set_active_id (test_window_find (window, GTK_TYPE_COMBO_BOX, "Weight"), "count");
  test_window_settle (window);
  g_assert_cmpuint (kiln_document_get_analysis (document)->total.period, ==, 10);

  GtkWidget *entry = test_window_find (window, GTK_TYPE_ENTRY, "Condition");
  const char *conditions[] = { "count > 2", "count >", "no_such_field == 1" };
  for (size_t i = 0; i < G_N_ELEMENTS (conditions); i++)
    {
      gtk_entry_set_text (GTK_ENTRY (entry), conditions[i]);
      gtk_widget_activate (entry);
      test_window_settle (window);
      g_assert_cmpuint (kiln_document_get_analysis (document)->total.period, ==, 7);
    }
  test_window_activate (window, "doc.clear-filters");
  test_window_activate (window, "view.events-mode::spans");
  test_window_settle (window);
  test_window_assert_row (window, "Spans", 0, "*\twrite\t4\t*");
}

/* A cell is 20 ms, and the recording has two samples each millisecond. */
static void
test_heat_map (TestFixture *fixture, gconstpointer unused)
{
  KilnWindow *window = fixture->window;

  g_free (test_recording_write (fixture->workspace, "perf.data", 2500, 0));
  test_window_open (window, fixture->workspace, "perf.data");
  test_window_settle (window);
  test_window_activate (window, "view.timeline::heat");
  test_window_settle (window);
  gtk_widget_grab_focus (test_window_find (window, KILN_TYPE_HEAT_MAP, NULL));
  test_window_type (window, "Right Up <Shift>Up <Shift>Up");

  const KilnAnalysis *analysis = kiln_document_get_analysis (test_window_get_document (window));
  g_assert_cmpuint (analysis->query->time.start, ==, 1020000000);
  g_assert_cmpuint (analysis->query->time.end, ==, 1080000000);
  g_assert_cmpfloat_with_epsilon (analysis->total.samples, 120, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_window_add ("/time/waits", test_waits);
  test_window_add ("/time/events", test_events);
  test_window_add ("/time/heat-map", test_heat_map);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
