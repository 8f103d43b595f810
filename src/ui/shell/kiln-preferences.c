#include "ui/shell/kiln-preferences.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"

static GtkWidget *
add_row (GtkWidget *card, const char *text, GtkWidget *control)
{
  GtkWidget *row =
      kiln_box_add (card, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-row"), false);

  kiln_box_add (row, kiln_label_new (text, NULL), true);
  return kiln_box_add (row, kiln_styled (control, NULL), false);
}

static void
add_switch (GtkWidget *card, GSettings *settings, const char *key, const char *text)
{
  GtkWidget *control = add_row (card, text, gtk_switch_new ());

  kiln_set_accessible_name (control, text);
  g_settings_bind (settings, key, control, "active", G_SETTINGS_BIND_DEFAULT);
}

static GStrv
get_items (GSettings *settings, const char *key)
{
  g_autoptr (GVariant) value = g_settings_get_value (settings, key);

  return g_variant_dup_bytestring_array (value, NULL);
}

static void
set_listed (GSettings *settings, const char *key, const char *item, bool listed)
{
  g_auto (GStrv) before = get_items (settings, key);
  g_autoptr (GPtrArray) after = g_ptr_array_new ();

  for (char **other = before; *other; other++)
    if (!g_str_equal (*other, item))
      g_ptr_array_add (after, *other);
  if (listed)
    g_ptr_array_add (after, (char *) item);
  g_settings_set_value (settings, key,
                        g_variant_new_bytestring_array ((const char **) after->pdata, after->len));
}

static void
on_remove_clicked (GObject *button, GSettings *settings)
{
  g_autofree char *item = g_strdup (g_object_get_data (button, "item"));

  set_listed (settings, g_object_get_data (button, "key"), item, false);
}

static void
on_folder_chosen (GtkFileChooser *chooser, int response, GSettings *settings)
{
  g_autofree char *folder =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename (chooser) : NULL;

  if (folder)
    set_listed (settings, "debug-folders", folder, true);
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
list_items (GtkWidget *card, const char *key, GSettings *settings)
{
  g_auto (GStrv) items = get_items (settings, key);
  bool are_folders = g_str_equal (key, "debug-folders");

  kiln_remove_children (card);
  for (char **item = items; *item; item++)
    {
      g_autofree char *name = kiln_format_printable (*item + (!are_folders && **item));
      g_autofree char *text = g_strdup_printf (are_folders     ? "%s"
                                               : **item == '+' ? _ ("Yours: %s")
                                                               : _ ("Not yours: %s"),
                                               name);
      GtkWidget *button = add_row (
          card, text,
          kiln_icon_button_new ("list-remove-symbolic",
                                are_folders ? _ ("Remove the Folder") : _ ("Forget This"), NULL));

      g_object_set_data (G_OBJECT (button), "key", (gpointer) g_intern_string (key));
      g_object_set_data_full (G_OBJECT (button), "item", g_strdup (*item), g_free);
      g_signal_connect (button, "clicked", G_CALLBACK (on_remove_clicked), settings);
    }
  if (are_folders)
    g_signal_connect (
        kiln_box_add (card, kiln_button_new (_ ("_Add a Folder…"), NULL, "flat kiln-row"), false),
        "clicked", G_CALLBACK (on_add_clicked), settings);
  else if (!*items)
    kiln_box_add (card,
                  kiln_paragraph_new (_ ("Kiln decides. Right-click a function to overrule it."),
                                      "dim-label kiln-row"),
                  false);
}

static GtkWidget *
add_card (GtkWidget *box, const char *heading)
{
  kiln_box_add (box, kiln_label_new (heading, "kiln-heading"), false);
  return kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-card"), false);
}

static void
add_list (GtkWidget *box, const char *heading, GSettings *settings, const char *key)
{
  GtkWidget *card = add_card (box, heading);
  g_autofree char *signal = g_strconcat ("changed::", key, NULL);

  g_signal_connect_object (settings, signal, G_CALLBACK (list_items), card, G_CONNECT_SWAPPED);
  list_items (card, key, settings);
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

  add_list (box, _ ("Folders with Binaries and Debug Files"), settings, "debug-folders");
  add_list (box, _ ("Whose Code It Is"), settings, "ownership");
  gtk_window_set_default_size (GTK_WINDOW (dialog), 480, -1);
  gtk_widget_show (dialog);
}
