#include "ui/binaries/kiln-binaries-dialog.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "ui/common/kiln-widgets.h"

enum
{
  COLUMN_BINARY,
  COLUMN_ICON,
  COLUMN_NAME,
  COLUMN_FOUND,
  N_COLUMNS,
};

static void
add_fact (GtkWidget *details, const char *heading, const char *path, const char *remark)
{
  if (!path)
    return;

  g_autofree char *text = kiln_format_printable (path);
  GtkWidget *box = kiln_box_add (details, kiln_box_new (GTK_ORIENTATION_VERTICAL, 2, NULL), false);

  if (heading)
    kiln_box_add (box, kiln_label_new (heading, "kiln-heading"), false);
  g_object_set (kiln_box_add (box, kiln_paragraph_new (text, NULL), false), "selectable", TRUE,
                NULL);
  if (remark)
    kiln_box_add (box, kiln_paragraph_new (remark, "dim-label"), false);
}

static void
show_details (GtkTreeSelection *selection, GtkWidget *details)
{
  const KilnBinary *binary;
  GtkTreeModel *model;
  GtkTreeIter iter;

  if (!gtk_tree_selection_get_selected (selection, &model, &iter))
    return;
  gtk_tree_model_get (model, &iter, COLUMN_BINARY, &binary, -1);
  kiln_remove_children (details);
  add_fact (details, _ ("Recorded as"), binary->path, NULL);
  add_fact (details, _ ("Build ID"), binary->build_id, NULL);
  add_fact (details, _ ("Code"), binary->code_path, NULL);
  add_fact (details, _ ("Names and lines"), binary->debug_path, NULL);
  for (uint32_t i = 0; i < binary->n_refusals; i++)
    add_fact (details, i == 0 ? _ ("Not used") : NULL, binary->refusals[i].path,
              binary->refusals[i].reason);
}

static GtkWidget *
new_list (const KilnProfile *profile)
{
  g_autoptr (GtkListStore) store =
      gtk_list_store_new (N_COLUMNS, G_TYPE_POINTER, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);

  /* What needs the user's help comes first. */
  for (KilnFound found = KILN_FOUND_NOTHING; found <= KILN_FOUND_DEBUG_INFO; found++)
    for (const KilnBinary *binary = profile->binaries;
         binary < profile->binaries + profile->n_binaries; binary++)
      if (binary->found == found && binary->kind < KILN_BINARY_UNKNOWN)
        {
          g_autofree char *name = kiln_format_printable (binary->name);
          const char *icon = found < KILN_FOUND_STRIPPED  ? "dialog-warning-symbolic"
                             : found < KILN_FOUND_SYMBOLS ? NULL
                                                          : "object-select-symbolic";

          gtk_list_store_insert_with_values (store, NULL, -1, COLUMN_BINARY, binary, COLUMN_ICON,
                                             icon, COLUMN_NAME, name, COLUMN_FOUND,
                                             kiln_explain_found (found), -1);
        }

  GtkTreeView *list = g_object_new (GTK_TYPE_TREE_VIEW, "model", store, "search-column",
                                    COLUMN_NAME, "visible", TRUE, NULL);
  gtk_tree_view_insert_column_with_attributes (
      list, -1, NULL, g_object_new (GTK_TYPE_CELL_RENDERER_PIXBUF, "xpad", 6, "ypad", 4, NULL),
      "icon-name", COLUMN_ICON, NULL);
  gtk_tree_view_insert_column_with_attributes (
      list, -1, _ ("Binary"),
      g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL), "text",
      COLUMN_NAME, NULL);
  gtk_tree_view_insert_column_with_attributes (list, -1, _ ("Found"), gtk_cell_renderer_text_new (),
                                               "text", COLUMN_FOUND, NULL);
  gtk_tree_view_column_set_expand (gtk_tree_view_get_column (list, 1), TRUE);
  kiln_set_accessible_name (GTK_WIDGET (list), _ ("Binaries"));
  return GTK_WIDGET (list);
}

static void
on_chosen (GtkFileChooser *chooser, int response, GtkWidget *dialog)
{
  g_autofree char *path =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename (chooser) : NULL;

  if (!path)
    return;
  kiln_session_add_debug_path (g_object_get_data (G_OBJECT (dialog), "session"), path);
  gtk_window_close (GTK_WINDOW (dialog));
}

static void
locate (GtkWidget *button, gpointer action)
{
  GtkWidget *dialog = gtk_widget_get_toplevel (button);
  GtkFileChooser *chooser = kiln_file_chooser_new (
      GTK_WINDOW (dialog), _ ("Locate Binaries or Debug Files"), GPOINTER_TO_INT (action));

  g_signal_connect (chooser, "response", G_CALLBACK (on_chosen), dialog);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
kiln_binaries_dialog_show (GtkWindow *parent, KilnSession *session)
{
  const KilnLoaderState *state = kiln_loader_get_state (kiln_session_get_loader (session));
  const KilnProfile *profile = state->codebase->profile;
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
  GtkWidget *dialog = kiln_dialog_new (parent, _ ("Binaries"), box);
  GtkWidget *panes =
      kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "kiln-ruled"), true);
  GtkWidget *bar =
      kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-padded"), false);
  GtkWidget *details = kiln_box_new (GTK_ORIENTATION_VERTICAL, 12, "kiln-padded");
  GtkWidget *list = new_list (profile);
  g_autoptr (GtkTreePath) first = gtk_tree_path_new_first ();

  gtk_widget_set_size_request (
      kiln_box_add (panes, kiln_scrolled_new (list, GTK_POLICY_NEVER), false), 500, -1);
  kiln_box_add (panes, kiln_styled (gtk_separator_new (GTK_ORIENTATION_VERTICAL), NULL), false);
  kiln_box_add (panes, kiln_scrolled_new (details, GTK_POLICY_NEVER), true);
  kiln_box_add (
      bar,
      kiln_paragraph_new (_ ("Kiln uses a file only if it is the very build that was recorded."),
                          "dim-label"),
      true);
  g_signal_connect (kiln_box_add (bar, kiln_button_new (_ ("Locate a _File…"), NULL, NULL), false),
                    "clicked", G_CALLBACK (locate), GINT_TO_POINTER (GTK_FILE_CHOOSER_ACTION_OPEN));
  g_signal_connect (
      kiln_box_add (bar, kiln_button_new (_ ("_Search a Folder…"), NULL, NULL), false), "clicked",
      G_CALLBACK (locate), GINT_TO_POINTER (GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER));
  gtk_widget_set_sensitive (bar, state->file != NULL);

  g_object_set_data (G_OBJECT (dialog), "session", session);
  g_object_set_data_full (G_OBJECT (dialog), "profile", kiln_profile_ref (profile),
                          (GDestroyNotify) kiln_profile_unref);
  g_signal_connect_object (gtk_tree_view_get_selection (GTK_TREE_VIEW (list)), "changed",
                           G_CALLBACK (show_details), details, 0);
  gtk_tree_view_set_cursor (GTK_TREE_VIEW (list), first, NULL, FALSE);
  gtk_window_set_default_size (GTK_WINDOW (dialog), 900, 500);
  gtk_widget_show (dialog);
}
