/* What the window's dialogs write, and what they leave behind. */
#include "test-recording.h"
#include "test-window.h"
#include "ui/saving/kiln-save-dialog.h"
#include "ui/shell/kiln-opening.h"

static GtkDialog *
open_share (TestFixture *fixture)
{
  g_autofree char *path = test_recording_write (fixture->workspace, "perf.data", 10, 0);
  g_autoptr (GFile) file = g_file_new_for_path (path);

  kiln_window_open (fixture->window, file);
  test_window_settle (fixture->window);
  test_window_activate (fixture->window, "win.share");

  g_autoptr (GList) windows = gtk_window_list_toplevels ();
  const GList *window = windows;
  while (!KILN_IS_SAVE_DIALOG (window->data))
    window = window->next;
  return window->data;
}

static bool
can_save (GtkDialog *dialog)
{
  return gtk_widget_get_sensitive (
      gtk_dialog_get_widget_for_response (dialog, GTK_RESPONSE_ACCEPT));
}

/* The list has the focus from the start, and a letter searches it. */
static void
test_early_typing (TestFixture *fixture, gconstpointer unused)
{
  GtkDialog *dialog = open_share (fixture);
  GtkTreeView *files = GTK_TREE_VIEW (gtk_window_get_focus (GTK_WINDOW (dialog)));

  g_assert_nonnull (gtk_tree_view_get_model (files));
  test_wait_until (can_save (dialog));
  gtk_widget_destroy (GTK_WIDGET (dialog));
}

static void
test_share_spares_programs (TestFixture *fixture, gconstpointer unused)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "program");
  GtkDialog *dialog = open_share (fixture);

  test_workspace_run (fixture->workspace, "cp /bin/true program");
  test_wait_until (can_save (dialog));
  g_assert_false (gtk_toggle_button_get_active (
      test_window_find (dialog, GTK_TYPE_CHECK_BUTTON, "Include the program’s arguments")));
  kiln_save_dialog_save (KILN_SAVE_DIALOG (dialog), path);
  test_wait_until (can_save (dialog));
  test_workspace_run (fixture->workspace, "cmp /bin/true program");
  gtk_widget_destroy (GTK_WIDGET (dialog));
}

/* GTK's choosers note what is picked in them under Kiln's name. */
static void
test_folder_is_not_recent (TestFixture *fixture, gconstpointer unused)
{
  GtkRecentManager *manager = gtk_recent_manager_get_default ();
  g_autofree char *uri = g_filename_to_uri (fixture->workspace->dir, NULL, NULL);

  g_object_set (gtk_settings_get_default (), "gtk-recent-files-enabled", TRUE, NULL);
  gtk_recent_manager_add_full (manager, uri,
                               &(GtkRecentData){ .mime_type = "inode/directory",
                                                 .app_name = "Kiln",
                                                 .app_exec = "kiln %u" });
  g_assert_true (gtk_recent_manager_has_item (manager, uri));
  g_assert_null (kiln_recent_list_new ());
  g_object_set (gtk_settings_get_default (), "gtk-recent-files-enabled", FALSE, NULL);
}

int
main (int argc, char **argv)
{
  /* The list of recent files must not be the user's. */
  g_test_init (&argc, &argv, NULL);
  g_autoptr (TestWorkspace) home = test_workspace_new ();
  g_setenv ("XDG_DATA_HOME", home->dir, TRUE);

  test_window_add ("/outputs/early-typing", test_early_typing);
  test_window_add ("/outputs/share-spares-programs", test_share_spares_programs);
  test_window_add ("/outputs/folder-is-not-recent", test_folder_is_not_recent);

  g_autoptr (GtkApplication) application = test_application_start ();
  return g_test_run ();
}
