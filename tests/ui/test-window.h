/* Drives the real window from a test or a benchmark. */
#pragma once

#include "test-workspace.h"
#include "ui/shell/kiln-window.h"

typedef struct
{
  TestWorkspace *workspace;
  KilnLoadOptions options; /* with the workspace as symfs */
  KilnWindow *window;
} TestFixture;

/* @options must outlive it. Returns: (transfer none): an empty window, on screen. */
KilnWindow *test_window_new (const KilnLoadOptions *options);
/* Starts loading the file @name in @workspace. */
void test_window_open (KilnWindow *window, const TestWorkspace *workspace, const char *name);
/* Returns: (nullable): the dialog over @parent. */
GtkWidget *test_find_dialog (gpointer parent);

/* Adds a test that gets an empty folder and an empty window. */
void test_window_add (const char *path, void (*run) (TestFixture *fixture, gconstpointer unused));

/* Starts the application, without animations. Returns: (transfer full). */
GtkApplication *test_application_start (void);

/* Runs the main loop until the window has loaded and painted the answers to everything. */
void test_window_settle (KilnWindow *window);
/* Runs the main loop until the next frame has been painted. */
void test_window_paint (KilnWindow *window);

/* Aborts if @condition takes unreasonably long to come true. */
#define test_wait_until(condition)                                                                 \
  for (int64_t deadline = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND; !(condition);)        \
  test_iterate (deadline)
void test_iterate (int64_t deadline);

KilnDocument *test_window_get_document (KilnWindow *window);
/* Returns: (nullable): the first widget on screen of this @type, and @accessible_name: (nullable).
 */
gpointer test_window_find (gpointer widget, GType type, const char *accessible_name);

/* Clicks the button with this accessible @name, once it can be clicked. */
void test_window_press (gpointer window, const char *name);
/* Activates a @detailed_action such as "doc.keep-half(1)". */
void test_window_activate (KilnWindow *window, const char *detailed_action);
/* Types @keys: accelerators between spaces, letting the window settle after each. */
void test_window_type (KilnWindow *window, const char *keys);
/* Sends an event of the pointer, or of its first button. */
void test_point (gpointer widget, GdkEventType type, double x, double y);
/* Checks a row of the @table with this accessible name against a glob @pattern. The row is what the
 * widget's renderers show, between tabs; open rows of a tree count. */
void
test_window_assert_row (KilnWindow *window, const char *table, uint32_t index, const char *pattern);
