/* The example, its tour and the Record dialog. */
#include <glib/gstdio.h>

#include "analysis/kiln-function-table.h"
#include "analysis/kiln-names.h"
#include "test-window.h"
#include "test-workspace.h"

static KilnWindow *
open_window (void)
{
  static const KilnLoadOptions options = { 0 };
  KilnWindow *window = test_window_new (&options);

  test_window_paint (window);
  return window;
}

static void
press (gpointer window, const char *name)
{
  GtkWidget *button = NULL;

  test_wait_until ((button = test_window_find (window, GTK_TYPE_BUTTON, name))
                   && gtk_widget_is_sensitive (button));
  gtk_button_clicked (GTK_BUTTON (button));
}

static void
assert_selected (KilnWindow *window, const char *title, const char *name)
{
  KilnDocument *document = test_window_get_document (window);

  test_window_settle (window);
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, title));
  g_assert_cmpstr (
      kiln_document_get_profile (document)->functions[kiln_document_get_selection (document)].name,
      ==, name);
}

static void
test_tour (void)
{
  KilnWindow *window = open_window ();

  press (window, "Try the Example");
  test_window_settle (window);
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, "No problem was found."));
  press (window, "Take the Tour");
  press (window, "Next");
  assert_selected (window, "Inclusive: With All That It Calls", "check_page");

  KilnDocument *document = test_window_get_document (window);
  const KilnAnalysis *analysis = kiln_document_get_analysis (document);
  const KilnFunctionCost *cost = &analysis->functions[kiln_document_get_selection (document)];
  g_assert_cmpfloat_with_epsilon (kiln_cost_percent (cost->self, analysis->total), 9, 1.5);
  g_assert_cmpfloat_with_epsilon (kiln_cost_percent (cost->inclusive, analysis->total), 89, 2);
  g_assert_cmpuint (kiln_document_get_mark (document), ==, 7);

  for (int i = 0; i < 3; i++)
    press (window, "Next");
  press (window, "check_page");
  assert_selected (window, "Close, but Not check_page", "check_page");
  press (window, "find_word");
  assert_selected (window, "Yes, find_word", "find_word");
  g_assert_cmpstr (gtk_stack_get_visible_child_name (
                       kiln_workspace_get_pages (kiln_window_get_workspace (window))),
                   ==, "annotate");
  press (window, "Close the Tour");
  g_assert_null (test_window_find (window, GTK_TYPE_LABEL, "Yes, find_word"));
  gtk_widget_destroy (GTK_WIDGET (window));
}

static GtkWidget *
open_dialog (KilnWindow *window, const char *action)
{
  test_window_activate (window, action);
  test_wait_until (test_find_dialog (window));
  return test_find_dialog (window);
}

static void
fill (GtkWidget *dialog, const char *field, const char *text)
{
  gtk_entry_set_text (test_window_find (dialog, GTK_TYPE_ENTRY, field), text);
}

static bool
holds (const TestWorkspace *workspace, const char *condition)
{
  g_autofree char *output =
      test_workspace_output (workspace, "if %s; then echo yes; fi", condition);

  return *output;
}

static void
check_counting (KilnWindow *window, const TestWorkspace *workspace)
{
  GtkWidget *dialog = open_dialog (window, "win.record");

  fill (dialog, "Command", "./w");
  fill (dialog, "Function to count", "counted");
  press (dialog, "Record");
  test_wait_until (!test_find_dialog (window));
  test_window_settle (window);

  KilnDocument *document = test_window_get_document (window);
  uint32_t function =
      kiln_function_find (kiln_document_get_profile (document), "counted", false, NULL);
  g_autoptr (KilnFunctionTable) table =
      kiln_function_table_new (kiln_document_get_analysis (document), false, NULL);
  g_assert_cmpuint (table->calls[function], ==, 1234);

  kiln_document_select (document, function);
  test_workspace_run (workspace, "rm running");
  dialog = open_dialog (window, "win.count-calls");
  fill (dialog, "Command", "./w endless");
  press (dialog, "Record");
  test_wait_until (holds (workspace, "test -e running"));
  g_assert_true (holds (workspace, "grep -q \"$PWD\" /sys/kernel/tracing/uprobe_events"));
  gtk_widget_destroy (dialog);
  test_wait_until (!holds (workspace, "grep -q \"$PWD\" /sys/kernel/tracing/uprobe_events"));
}

static void
test_record (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace))
    return;
  test_workspace_run (workspace,
                      "cc -O2 -g \"$TESTS/record/workload.c\" -o w; echo earlier >taken");
  g_assert_cmpint (g_chdir (workspace->dir), ==, 0);

  KilnWindow *window = open_window ();
  GtkWidget *dialog = open_dialog (window, "win.record");
  fill (dialog, "Command", "./w | cat");
  g_assert_false (gtk_widget_is_sensitive (test_window_find (dialog, GTK_TYPE_BUTTON, "Record")));
  fill (dialog, "Command", "./w endless 'a b'");
  fill (dialog, "File name", "taken");
  press (dialog, "Record");
  test_wait_until (test_find_dialog (dialog));
  g_assert_true (holds (workspace, "grep -q earlier taken && ! test -e running"));
  press (test_find_dialog (dialog), "Replace");
  test_wait_until (holds (workspace, "test -e running && sleep .3"));
  press (dialog, "Stop");
  test_wait_until (!test_find_dialog (window));
  test_window_settle (window);
  g_assert_cmpuint (kiln_document_get_profile (test_window_get_document (window))->n_samples, >, 0);

  /* The file's command is offered, and nothing more. */
  dialog = open_dialog (window, "win.record");
  g_assert_cmpstr (gtk_entry_get_text (test_window_find (dialog, GTK_TYPE_ENTRY, "Command")), ==,
                   "./w endless 'a b'");
  press (dialog, "Cancel");
  g_assert_false (holds (workspace, "test -e perf.data"));

  if (test_workspace_require (workspace, "the right to probe",
                              "perf probe -x w -a test_$$:may=main; perf probe -d test_$$:may"))
    check_counting (window, workspace);
  gtk_widget_destroy (GTK_WIDGET (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/newcomer/tour", test_tour);
  g_test_add_func ("/newcomer/record", test_record);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
