/* Annotate and Branches, on a program whose every instruction is known. */
#include <fcntl.h>
#include <unistd.h>

#include "pd-writer.h"
#include "test-profile.h"
#include "test-window.h"
#include "test-workspace.h"
#include "ui/annotate/kiln-listing.h"
#include "ui/annotate/kiln-source-actions.h"
#include "ui/common/kiln-settings.h"

#define PID 100
#define ROUNDS 400

typedef struct
{
  TestWorkspace *workspace;
  KilnWindow *window;
} Fixture;

static void
load (Fixture *fixture, const char *name)
{
  test_window_open (fixture->window, fixture->workspace, name);
  test_window_settle (fixture->window);
}

static void
run (gconstpointer data)
{
  static const KilnLoadOptions options = { 0 };
  void (*const *test) (Fixture *) = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "an x86-64 compiler and ptrace",
                               "mkdir src && cp \"$TESTS/annotate/branchy.S\" src && cc -g -static "
                               "-nostdlib src/branchy.S -o branchy && '" STEP_BRANCHES
                               "' branchy 3000 perf.data"))
    return;

  g_autoptr (GSettings) settings = kiln_settings_new ();
  g_settings_set_string (settings, "annotate-panels", "both");

  Fixture fixture = { workspace, test_window_new (&options) };
  g_object_add_weak_pointer (G_OBJECT (fixture.window), (gpointer *) &fixture.window);
  (*test) (&fixture);
  gtk_widget_destroy (GTK_WIDGET (fixture.window));
  test_wait_until (!fixture.window);
}

static GtkTreeView *
find_rows (Fixture *fixture, const char *name)
{
  GtkTreeView *rows = test_window_find (fixture->window, GTK_TYPE_TREE_VIEW, name);

  g_assert_nonnull (rows);
  return rows;
}

/* Checks the cells that the row with the cursor shows, each followed by a bar. */
static void
assert_cursor (Fixture *fixture, const char *name, const char *pattern)
{
  GtkTreeView *rows = find_rows (fixture, name);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GtkTreePath) path = NULL;
  GtkTreeIter iter;

  gtk_tree_view_get_cursor (rows, &path, NULL);
  g_assert_true (path && gtk_tree_model_get_iter (gtk_tree_view_get_model (rows), &iter, path));
  for (int i = 0; i < (int) gtk_tree_view_get_n_columns (rows); i++)
    {
      GtkTreeViewColumn *column = gtk_tree_view_get_column (rows, i);
      g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (column));
      g_autofree char *cell = NULL;

      if (!gtk_tree_view_column_get_visible (column) || !GTK_IS_CELL_RENDERER_TEXT (cells->data))
        continue;
      gtk_tree_view_column_cell_set_cell_data (column, gtk_tree_view_get_model (rows), &iter, FALSE,
                                               FALSE);
      g_object_get (cells->data, "text", &cell, NULL);
      g_string_append_printf (text, "%s|", cell ? g_strstrip (cell) : "");
    }
  if (!g_pattern_match_simple (pattern, text->str))
    g_assert_cmpstr (text->str, ==, pattern);
}

static bool
shows_label (GtkWidget *widget, const char *pattern)
{
  g_autoptr (GList) children =
      GTK_IS_CONTAINER (widget) ? gtk_container_get_children (GTK_CONTAINER (widget)) : NULL;
  bool found = GTK_IS_LABEL (widget)
               && g_pattern_match_simple (pattern, gtk_label_get_text (GTK_LABEL (widget)));

  for (const GList *child = children; child && !found; child = child->next)
    found = shows_label (child->data, pattern);
  return found && gtk_widget_get_mapped (widget);
}

static void
activate (Fixture *fixture, const char *action)
{
  test_window_activate (fixture->window, action);
  test_window_settle (fixture->window);
}

static void
select_function (Fixture *fixture, const char *name)
{
  KilnDocument *document = test_window_get_document (fixture->window);

  kiln_document_select (document,
                        test_profile_function (kiln_document_get_profile (document), name));
  test_window_settle (fixture->window);
}

static uint64_t
find_symbol (Fixture *fixture, const char *name)
{
  g_autofree char *line =
      test_workspace_output (fixture->workspace, "nm branchy | grep ' %s$'", name);

  return g_ascii_strtoull (line, NULL, 16);
}

/* worker-0 is always in leaf. So is worker-1 at first; in the second half it is in the inner loop
 * of nested three times in four, and once at its start. */
static void
write_workers (Fixture *fixture)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "workers.data");
  g_autofree char *program = test_workspace_path (fixture->workspace, "branchy");
  uint64_t start = find_symbol (fixture, "_start"), leaf = find_symbol (fixture, "leaf"),
           nested = find_symbol (fixture, "nested");
  int fd = open (path, O_WRONLY | O_CREAT, 0600);
  const PdInfo info = { .arch = "x86_64" };
  g_autoptr (PdWriter) writer = pd_writer_new (fd, 0, &info);

  pd_writer_add_event (writer,
                       &(PdEvent){ "cpu-clock", .type = PD_TYPE_SOFTWARE, .sample_period = 1000000,
                                   .sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME,
                                   .flags = PD_ATTR_SAMPLE_ID_ALL });
  pd_writer_write_sideband (
      writer, &(PdSideband){ PD_RECORD_MMAP2,
                             PD_MISC_USER,
                             { 1, PID, PID },
                             .mmap = { PID, PID, .start = start & ~0xfffU, .length = 0x80000,
                                       .offset = 0x1000, .executable = true, .path = program } });
  for (uint32_t i = 0; i < 2; i++)
    pd_writer_write_sideband (
        writer, &(PdSideband){ PD_RECORD_COMM,
                               PD_MISC_USER,
                               { 1, PID, PID + i },
                               .comm = { PID, PID + i, i ? "worker-1" : "worker-0" } });
  for (uint64_t round = 0; round < ROUNDS; round++)
    for (uint32_t i = 0; i < 2; i++)
      pd_writer_write_sample (
          writer, 0, PD_MISC_USER,
          &(PdSample){ { (round + 1) * 1000000, PID, PID + i },
                       i == 0 || round < ROUNDS / 2 ? leaf : nested + (round % 4 ? 10 : 0) });
  g_assert_true (pd_writer_finish (writer, NULL));
  close (fd);
}

static void
test_keyboard_alone (Fixture *fixture)
{
  write_workers (fixture);
  load (fixture, "workers.data");
  test_window_type (fixture->window, "t Down Down Return bracketright t End 4");
  assert_cursor (fixture, "Source", "75%|75%|*|2: *dec %ecx|");
  assert_cursor (fixture, "Assembly", "75%|75%|*|dec    %ecx|");
  g_assert_true (shows_label (GTK_WIDGET (fixture->window), "This event is imprecise*"));
  test_window_type (fixture->window, "h");
  assert_cursor (fixture, "Source", "25%|25%|*|mov $3, %esi|");
  assert_cursor (fixture, "Assembly", "25%|25%|*|mov    $0x3, %esi|");

  test_window_type (fixture->window, "x");
  assert_cursor (fixture, "Source", "25%|25%|*");
  activate (fixture, "view.percent-scope::global");
  activate (fixture, "view.percent-weight::hits");
  assert_cursor (fixture, "Source", "6.2%|6.2%|*");
  g_assert_cmpstr (gtk_label_get_text (GTK_LABEL (gtk_tree_view_column_get_widget (
                       gtk_tree_view_get_column (find_rows (fixture, "Source"), 0)))),
                   ==, "Self\nof 800 samples");
}

/* Its rows come some at a time, and the cursor waits for the hottest, which is near the end. */
static void
test_long_function (Fixture *fixture)
{
  test_workspace_run (
      fixture->workspace,
      "{ echo '.globl _start; .type _start, @function; _start:'; yes nop | head -n 25000;"
      "echo '.size _start, . - _start + 21'; } >src/long.S;"
      "printf '.set leaf, .\\n.set nested, .\\ncld\\n.fill 20, 1, 0x90\\n' >>src/long.S;"
      "cc -g -static -nostdlib src/long.S -o branchy");
  write_workers (fixture);
  load (fixture, "workers.data");
  select_function (fixture, "_start");
  test_window_type (fixture->window, "4");

  GtkTreeModel *model = gtk_tree_view_get_model (find_rows (fixture, "Assembly"));
  test_wait_until (kiln_listing_get_cursor (KILN_LISTING (find_rows (fixture, "Assembly")))
                   == 25000);
  assert_cursor (fixture, "Source", "*|25005|cld|");
  assert_cursor (fixture, "Assembly", "*|cld|");
  test_wait_until (gtk_tree_model_iter_n_children (model, NULL) == 25022);
}

static void
test_following (Fixture *fixture)
{
  load (fixture, "perf.data");
  select_function (fixture, "calling");
  test_window_type (fixture->window, "2");
  activate (fixture, "view.neighbours::lines");
  gtk_widget_grab_focus (GTK_WIDGET (find_rows (fixture, "Hottest lines")));
  test_window_type (fixture->window, "Home Return");
  assert_cursor (fixture, "Assembly", "*|call   leaf||0%|10.0|0.1?|");
  test_window_type (fixture->window, "Return");
  assert_cursor (fixture, "Assembly", "*|nop|||||");
  test_window_type (fixture->window, "<Alt>Left");
  assert_cursor (fixture, "Source", "*call leaf|");
}

static void
test_source_problems (Fixture *fixture)
{
  g_autoptr (GSettings) settings = kiln_settings_new ();
  g_autofree char *old = test_workspace_path (fixture->workspace, "src/branchy.S");
  g_autofree char *moved = test_workspace_path (fixture->workspace, "$(moved); here/branchy.S");
  g_autofree char *copy = test_workspace_path (fixture->workspace, "copy-68");
  g_autofree char *editor = g_strdup_printf ("cp %%f '%s/copy-%%l'", fixture->workspace->dir);

  test_workspace_run (fixture->workspace, "mv src '$(moved); here'");
  load (fixture, "perf.data");
  select_function (fixture, "calling");
  test_window_type (fixture->window, "4");
  g_assert_true (shows_label (GTK_WIDGET (fixture->window), "*branchy.S was not found."));
  assert_cursor (fixture, "Source", "*|branchy.S:68|");

  kiln_remember_source (settings, old, moved);
  test_wait_until (!shows_label (GTK_WIDGET (fixture->window), "*was not found."));
  assert_cursor (fixture, "Source", "*call leaf|");
  g_settings_set_string (settings, "editor-command", editor);
  test_window_type (fixture->window, "e");
  test_wait_until (g_file_test (copy, G_FILE_TEST_EXISTS));

  test_workspace_run (fixture->workspace, "touch */branchy.S");
  g_settings_set_boolean (settings, "intel-syntax", TRUE);
  test_wait_until (shows_label (GTK_WIDGET (fixture->window), "*branchy.S is newer*"));
  test_window_type (fixture->window, "Down");
  assert_cursor (fixture, "Assembly", "*|dec    ecx|*");
  g_settings_reset (settings, "intel-syntax");
  g_settings_reset (settings, "source-maps");
}

static void
test_branches (Fixture *fixture)
{
  load (fixture, "perf.data");
  test_window_type (fixture->window, "5 Home");
  assert_cursor (fixture, "Hot Branches",
                 "*|nested   branchy.S:78|nested   branchy.S:77|COND_BWD|");
  test_window_type (fixture->window, "Return");
  assert_cursor (fixture, "Assembly", "*|jne *|83%|*");

  select_function (fixture, "after_bottom");
  test_window_type (fixture->window, "5");
  activate (fixture, "view.branches-of-selection");
  activate (fixture, "view.branches-mode::history");
  test_window_type (fixture->window, "Home Down Down Down Down Down Down");
  assert_cursor (fixture, "History",
                 "*|from|bottom_tested *iterations: 6, cycles per iteration: 8|");

  select_function (fixture, "after_example");
  activate (fixture, "view.branches-mode::trace");
  test_window_type (fixture->window, "Up");
  assert_cursor (fixture, "Trace", "*|jmp    after_example|PRED|13|*|0.31|");
  test_window_type (fixture->window, "<Shift>Up <Shift>Up <Shift>Up <Shift>Up <Shift>Up <Shift>Up");
  g_assert_true (shows_label (GTK_WIDGET (fixture->window), "37 cycles between the rows"));
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*test) (Fixture *);
  } tests[] = {
    { "/code-views/keyboard-alone", test_keyboard_alone },
    { "/code-views/long-function", test_long_function },
    { "/code-views/following", test_following },
    { "/code-views/source-problems", test_source_problems },
    { "/code-views/branches", test_branches },
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add_data_func (tests[i].path, &tests[i].test, run);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
