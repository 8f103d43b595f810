/* The example and its tour. */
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

  test_window_press (window, "Try the Example");
  test_window_settle (window);
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, "No problem was found."));
  test_window_press (window, "Take the Tour");
  test_window_press (window, "Next");
  assert_selected (window, "Inclusive: With All That It Calls", "check_page");

  KilnDocument *document = test_window_get_document (window);
  const KilnAnalysis *analysis = kiln_document_get_analysis (document);
  const KilnFunctionCost *cost = &analysis->functions[kiln_document_get_selection (document)];
  g_assert_cmpfloat_with_epsilon (kiln_cost_percent (cost->self, analysis->total), 9, 1.5);
  g_assert_cmpfloat_with_epsilon (kiln_cost_percent (cost->inclusive, analysis->total), 89, 2);
  g_assert_cmpuint (kiln_document_get_mark (document), ==, 7);

  for (int i = 0; i < 3; i++)
    test_window_press (window, "Next");
  test_window_press (window, "check_page");
  assert_selected (window, "Close, but Not check_page", "check_page");
  test_window_press (window, "find_word");
  assert_selected (window, "Yes, find_word", "find_word");
  g_assert_cmpstr (gtk_stack_get_visible_child_name (
                       kiln_workspace_get_pages (kiln_window_get_workspace (window))),
                   ==, "annotate");
  test_window_press (window, "Close the Tour");
  g_assert_null (test_window_find (window, GTK_TYPE_LABEL, "Yes, find_word"));
  gtk_widget_destroy (GTK_WIDGET (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/newcomer/tour", test_tour);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
