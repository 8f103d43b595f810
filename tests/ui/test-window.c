#include "test-window.h"

#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-table-view.h"
#include "ui/shell/kiln-application.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib abandons its first table of quarks, on purpose, once a program has 2048 of them. So what
 * libraries allocate while they are being loaded does not count as a leak. */
__attribute__ ((section (".preinit_array"),
                used)) static void (*const before_libraries) (void) = __lsan_disable;
__attribute__ ((section (".init_array"),
                used)) static void (*const after_libraries) (void) = __lsan_enable;
#endif

GtkApplication *
test_application_start (void)
{
  GtkApplication *application = GTK_APPLICATION (kiln_application_new ());

  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE,
                "gtk-recent-files-enabled", FALSE, NULL);
  return application;
}

static gboolean
keep_waking (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

void
test_iterate (int64_t deadline)
{
  guint waker = g_timeout_add (20, keep_waking, NULL);

  g_assert_cmpint (g_get_monotonic_time (), <, deadline);
  g_main_context_iteration (NULL, TRUE);
  g_source_remove (waker);
}

static void
raise_flag (bool *flag)
{
  *flag = true;
}

void
test_window_paint (KilnWindow *window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));
  bool painted = false;
  gulong handler =
      g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (raise_flag), &painted);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  test_wait_until (painted);
  g_signal_handler_disconnect (clock, handler);
}

KilnDocument *
test_window_get_document (KilnWindow *window)
{
  return kiln_workspace_get_document (kiln_window_get_workspace (window));
}

static bool
is_busy (KilnWindow *window)
{
  return kiln_session_is_busy (kiln_window_get_session (window));
}

KilnWindow *
test_window_new (const KilnLoadOptions *options)
{
  g_autoptr (GSettings) settings = kiln_settings_new ();
  g_autoptr (KilnSession) session = kiln_session_new (options, NULL, settings);
  KilnWindow *window = kiln_window_new (GTK_APPLICATION (g_application_get_default ()), session);

  gtk_widget_show (GTK_WIDGET (window));
  return window;
}

void
test_window_open (KilnWindow *window, const TestWorkspace *workspace, const char *name)
{
  g_autofree char *path = test_workspace_path (workspace, name);

  kiln_session_open (kiln_window_get_session (window), (const char *[]){ path, NULL }, NULL);
}

GtkWidget *
test_find_dialog (gpointer parent)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link; link = link->next)
    if (gtk_window_get_transient_for (link->data) == parent && gtk_widget_get_mapped (link->data)
        && GTK_IS_DIALOG (link->data))
      return link->data;
  return NULL;
}

void
test_window_settle (KilnWindow *window)
{
  do
    {
      test_wait_until (!is_busy (window));
      test_window_paint (window);
    }
  while (is_busy (window));
}

/* GTK leaks the accessible object of a label with links, so a label is asked for its text. */
static const char *
get_name (GtkWidget *widget)
{
  return GTK_IS_LABEL (widget) ? gtk_label_get_text (GTK_LABEL (widget))
                               : atk_object_get_name (gtk_widget_get_accessible (widget));
}

gpointer
test_window_find (gpointer widget, GType type, const char *accessible_name)
{
  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (G_TYPE_CHECK_INSTANCE_TYPE (widget, type)
      && (!accessible_name || g_strcmp0 (accessible_name, get_name (widget)) == 0))
    return widget;

  g_autoptr (GList) children =
      GTK_IS_CONTAINER (widget) ? gtk_container_get_children (widget) : NULL;
  gpointer found = NULL;
  for (const GList *child = children; child && !found; child = child->next)
    found = test_window_find (child->data, type, accessible_name);
  return found;
}

void
test_window_activate (KilnWindow *window, const char *detailed_action)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;

  g_assert_true (g_action_parse_detailed_name (detailed_action, &name, &target, NULL));

  g_auto (GStrv) parts = g_strsplit (name, ".", 2);
  GActionGroup *group = gtk_widget_get_action_group (GTK_WIDGET (window), parts[0]);
  g_assert_true (g_action_group_has_action (group, parts[1]));
  g_action_group_activate_action (group, parts[1], target);
}

static GdkEvent *
new_event (gpointer widget, GdkEventType type)
{
  GdkSeat *seat = gdk_display_get_default_seat (gtk_widget_get_display (widget));
  GdkEvent *event = gdk_event_new (type);

  event->any.window = g_object_ref (gtk_widget_get_window (widget));
  gdk_event_set_device (event, type == GDK_KEY_PRESS ? gdk_seat_get_keyboard (seat)
                                                     : gdk_seat_get_pointer (seat));
  return event;
}

void
test_window_type (KilnWindow *window, const char *keys)
{
  g_auto (GStrv) names = g_strsplit (keys, " ", -1);

  for (char **name = names; *name; name++)
    {
      g_autoptr (GdkEvent) event = new_event (window, GDK_KEY_PRESS);
      g_autofree guint *codes = NULL;
      GdkModifierType modifiers;

      gtk_accelerator_parse_with_keycode (*name, &event->key.keyval, &codes, &modifiers);
      g_assert_nonnull (codes);
      event->key.hardware_keycode = codes[0];
      event->key.state = modifiers;
      gtk_main_do_event (event);
      test_window_settle (window);
    }
}

void
test_point (gpointer widget, GdkEventType type, double x, double y)
{
  g_autoptr (GdkEvent) event = new_event (widget, type);

  if (type == GDK_MOTION_NOTIFY)
    {
      event->motion.x = x;
      event->motion.y = y;
    }
  else
    {
      event->button.x = x;
      event->button.y = y;
      event->button.button = GDK_BUTTON_PRIMARY;
    }
  gtk_widget_event (widget, event);
}

void
test_window_assert_row (KilnWindow *window, const char *table, uint32_t index, const char *pattern)
{
  GtkTreeView *view = test_window_find (window, KILN_TYPE_TABLE_VIEW, table);
  GtkTreeModel *model = gtk_tree_view_get_model (view);
  g_autoptr (GtkTreePath) path = gtk_tree_path_new_first ();
  g_autoptr (GString) row = g_string_new (NULL);
  GtkTreeIter iter;

  for (uint32_t i = 0; i < index; i++)
    {
      (gtk_tree_view_row_expanded (view, path) ? gtk_tree_path_down : gtk_tree_path_next) (path);
      while (!gtk_tree_model_get_iter (model, &iter, path) && gtk_tree_path_get_depth (path) > 1
             && gtk_tree_path_up (path))
        gtk_tree_path_next (path);
    }
  g_assert_true (gtk_tree_model_get_iter (model, &iter, path));
  for (guint i = 0; i < gtk_tree_view_get_n_columns (view); i++)
    {
      GtkTreeViewColumn *column = gtk_tree_view_get_column (view, i);
      g_autoptr (GList) renderers = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (column));

      gtk_tree_view_column_cell_set_cell_data (column, model, &iter, FALSE, FALSE);
      for (const GList *renderer = renderers; renderer; renderer = renderer->next)
        {
          g_autofree char *text = NULL;

          g_object_get (renderer->data, "text", &text, NULL);
          g_string_append_printf (row, "%s%s", row->len ? "\t" : "", text);
        }
    }
  if (!g_pattern_match_simple (pattern, row->str))
    g_error ("Row %u of %s is “%s”, not “%s”", index, table, row->str, pattern);
}

static void
set_up (TestFixture *fixture, gconstpointer test)
{
  fixture->workspace = test_workspace_new ();
  fixture->options.paths.symfs = fixture->workspace->dir;
  fixture->window = test_window_new (&fixture->options);
  g_object_add_weak_pointer (G_OBJECT (fixture->window), (gpointer *) &fixture->window);
}

static void
tear_down (TestFixture *fixture, gconstpointer test)
{
  if (fixture->window)
    gtk_widget_destroy (GTK_WIDGET (fixture->window));
  test_wait_until (!fixture->window);
  test_workspace_free (fixture->workspace);
}

void
test_window_add (const char *path, void (*run) (TestFixture *fixture, gconstpointer unused))
{
  g_test_add (path, TestFixture, NULL, set_up, run, tear_down);
}

void
test_window_press (gpointer window, const char *name)
{
  GtkWidget *button = NULL;

  test_wait_until ((button = test_window_find (window, GTK_TYPE_BUTTON, name))
                   && gtk_widget_is_sensitive (button));
  gtk_button_clicked (GTK_BUTTON (button));
}
