#include "ui/shell/kiln-preferences.h"

#include <glib/gi18n-lib.h>

#include "ui/common/kiln-widgets.h"

static GtkWidget *
add_row (GtkWidget *card, const char *text, GtkWidget *control)
{
  GtkWidget *row =
      kiln_pack (card, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-row"), false);

  kiln_pack (row, kiln_label_new (text, NULL), true);
  return kiln_pack (row, kiln_styled (control, NULL), false);
}

static void
add_switch (GtkWidget *card, GSettings *settings, const char *key, const char *text)
{
  GtkWidget *control = add_row (card, text, gtk_switch_new ());

  kiln_set_accessible_name (control, text);
  g_settings_bind (settings, key, control, "active", G_SETTINGS_BIND_DEFAULT);
}

static GStrv
get_folders (GSettings *settings)
{
  g_autoptr (GVariant) value = g_settings_get_value (settings, "debug-folders");

  return g_variant_dup_bytestring_array (value, NULL);
}

static void
set_folder_listed (GSettings *settings, const char *folder, bool listed)
{
  g_auto (GStrv) before = get_folders (settings);
  g_autoptr (GPtrArray) after = g_ptr_array_new ();

  for (char **other = before; *other; other++)
    if (!g_str_equal (*other, folder))
      g_ptr_array_add (after, *other);
  if (listed)
    g_ptr_array_add (after, (char *) folder);
  g_settings_set_value (settings, "debug-folders",
                        g_variant_new_bytestring_array ((const char **) after->pdata, after->len));
}

static void
on_remove_clicked (GObject *button, GSettings *settings)
{
  g_autofree char *folder = g_strdup (g_object_get_data (button, "folder"));

  set_folder_listed (settings, folder, false);
}

static void
on_folder_chosen (GtkFileChooser *chooser, int response, GSettings *settings)
{
  g_autofree char *folder =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename (chooser) : NULL;

  if (folder)
    set_folder_listed (settings, folder, true);
}

static void
on_add_clicked (GtkWidget *button, GSettings *settings)
{
  GtkFileChooser *chooser =
      kiln_file_chooser_new (GTK_WINDOW (gtk_widget_get_toplevel (button)), _ ("Add a Folder"),
                             GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);

  g_signal_connect (chooser, "response", G_CALLBACK (on_folder_chosen), settings);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
list_folders (GtkWidget *card, const char *key, GSettings *settings)
{
  g_auto (GStrv) folders = get_folders (settings);

  kiln_remove_children (card);
  for (char **folder = folders; *folder; folder++)
    {
      g_autofree char *name = g_filename_display_name (*folder);
      GtkWidget *button = add_row (
          card, name, kiln_icon_button_new ("list-remove-symbolic", _ ("Remove the Folder"), NULL));

      g_object_set_data_full (G_OBJECT (button), "folder", g_strdup (*folder), g_free);
      g_signal_connect (button, "clicked", G_CALLBACK (on_remove_clicked), settings);
    }
  g_signal_connect (
      kiln_pack (card, kiln_button_new (_ ("_Add a Folder…"), NULL, "flat kiln-row"), false),
      "clicked", G_CALLBACK (on_add_clicked), settings);
}

static GtkWidget *
add_card (GtkWidget *box, const char *heading)
{
  kiln_pack (box, kiln_label_new (heading, "kiln-heading"), false);
  return kiln_pack (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-card"), false);
}

void
kiln_preferences_show (GtkWindow *parent, GSettings *settings)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 12, "kiln-dialog");
  GtkWidget *dialog = kiln_dialog_new (parent, _ ("Preferences"), box);
  GtkWidget *card = add_card (box, _ ("Appearance"));

  add_switch (card, settings, "prefer-dark", _ ("Dark style"));
  add_switch (card, settings, "icicle", _ ("Flame graphs grow downwards"));
  add_switch (card, settings, "sort-by-name", _ ("Order frames by name"));
  add_switch (add_card (box, _ ("Loading")), settings, "reload-on-change",
              _ ("Reload when the file changes"));

  GtkWidget *editor =
      add_row (add_card (box, _ ("Source")), _ ("Editor command"), gtk_entry_new ());
  g_object_set (editor, "placeholder-text", "gedit +%l %f", NULL);
  kiln_set_accessible_name (editor, _ ("Editor command"));
  g_settings_bind (settings, "editor-command", editor, "text", G_SETTINGS_BIND_DEFAULT);

  card = add_card (box, _ ("Folders with Binaries and Debug Files"));
  g_signal_connect_object (settings, "changed::debug-folders", G_CALLBACK (list_folders), card,
                           G_CONNECT_SWAPPED);
  list_folders (card, NULL, settings);
  gtk_window_set_default_size (GTK_WINDOW (dialog), 480, -1);
  gtk_widget_show (dialog);
}
