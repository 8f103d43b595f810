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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/newcomer/tour", test_tour);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
