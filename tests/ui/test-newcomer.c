/* The example and its tour. */
#include "analysis/kiln-function-table.h"
#include "analysis/kiln-names.h"
#include "test-window.h"
#include "test-workspace.h"
#include "ui/common/kiln-settings.h"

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
  test_window_press (window, "Take the Tour");
  test_window_press (window, "Next");
  assert_selected (window, "Inclusive: With All That It Calls", "check_page");

  KilnDocument *document = test_window_get_document (window);
  g_assert_cmpuint (kiln_document_get_mark (document), ==, 7);
  test_window_press (window, "Next");
  test_window_press (window, "Next");
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, "Waiting Takes Time Too"));
  test_window_press (window, "Next");
  test_window_press (window, "Next");
  test_window_press (window, "Done");
  g_assert_cmpuint (kiln_document_get_mark (document), ==, 0);

  g_autoptr (GSettings) settings = kiln_settings_new ();
  g_assert_false (g_settings_get_boolean (settings, "offer-tour"));

  /* From the menu, it runs on what is open. */
  test_window_activate (window, "win.tour");
  g_assert_nonnull (test_window_find (window, GTK_TYPE_LABEL, "A Flame Graph of Samples"));
  gtk_widget_destroy (GTK_WIDGET (window));
}

/* One click leads from the opened recording to the line that copies. */
static void
test_show (void)
{
  KilnWindow *window = open_window ();

  test_window_press (window, "Try the Example");
  test_window_settle (window);
  test_window_press (window, "Show: Copying in check_page");
  test_window_settle (window);

  KilnDocument *document = test_window_get_document (window);
  const KilnTree *tree = kiln_document_get_analysis (document)->tree;
  const KilnCost *lit = kiln_document_get_finding_sums (document, tree);
  g_assert_nonnull (
      test_window_find (window, GTK_TYPE_LABEL, "      if (!find_word (english, word))"));
  g_assert_cmpfloat (kiln_cost_percent (lit[tree->shape->n_slots], tree->whole), >, 60);

  test_window_press (window, "Whole Function");
  assert_selected (window, "check_page", "check_page");
  g_assert_null (kiln_document_get_finding (document));
  gtk_widget_destroy (GTK_WIDGET (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/newcomer/tour", test_tour);
  g_test_add_func ("/newcomer/show", test_show);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
