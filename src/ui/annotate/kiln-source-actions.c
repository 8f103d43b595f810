#include "ui/annotate/kiln-source-actions.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/annotate/kiln-code-widgets.h"
#include "ui/common/kiln-widgets.h"

#define MAX_REMEMBERED 50

void
kiln_remember_source (GSettings *settings, const char *path, const char *found_path)
{
  g_auto (GStrv) maps = kiln_settings_dup_source_maps (settings);
  g_autofree char *map = kiln_source_map_infer (path, found_path);
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  g_ptr_array_add (all, map);
  for (char **old = maps; *old && all->len < MAX_REMEMBERED; old++)
    if (!g_str_equal (*old, map))
      g_ptr_array_add (all, *old);
  g_settings_set_value (
      settings, "source-maps",
      g_variant_new_bytestring_array ((const char *const *) all->pdata, all->len));
}

static void
on_response (GtkFileChooser *dialog, int response, GSettings *settings)
{
  g_autofree char *found_path = gtk_file_chooser_get_filename (dialog);

  if (response == GTK_RESPONSE_ACCEPT && found_path)
    kiln_remember_source (settings, g_object_get_data (G_OBJECT (dialog), "kiln-path"), found_path);
}

void
kiln_locate_source (GtkWidget *widget, const KilnSource *source, GSettings *settings)
{
  g_autofree char *name = g_path_get_basename (source->path);
  g_autofree char *printable = kiln_format_printable (name);
  g_autofree char *title = g_strdup_printf (_ ("Locate %s"), printable);
  GtkFileChooser *dialog = kiln_file_chooser_new (GTK_WINDOW (gtk_widget_get_toplevel (widget)),
                                                  title, GTK_FILE_CHOOSER_ACTION_OPEN);

  g_object_set_data_full (G_OBJECT (dialog), "kiln-path", g_strdup (source->path), g_free);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), settings, 0);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

static bool
run_editor (const char *command, const char *path, uint32_t line, GError **error)
{
  g_autofree char *number = g_strdup_printf ("%u", line);
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (command, NULL, &words, error))
    return false;
  for (char **word = words + 1; *word; word++)
    {
      GString *filled = g_string_new (*word);

      g_string_replace (filled, "%l", number, 0);
      g_string_replace (filled, "%f", path, 0);
      g_free (*word);
      *word = g_string_free (filled, FALSE);
    }
  return g_spawn_async (NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

bool
kiln_open_in_editor (GSettings *settings, const char *path, uint32_t line, GError **error)
{
  g_autofree char *command = g_settings_get_string (settings, "editor-command");
  g_autoptr (GFile) file = g_file_new_for_path (path);

  /* An absolute path cannot be taken for an option. */
  if (*command)
    return run_editor (command, g_file_peek_path (file), line, error);

  g_autoptr (GAppInfo) editor = g_app_info_get_default_for_type ("text/plain", FALSE);
  if (editor)
    return g_app_info_launch (editor, &(GList){ file }, NULL, error);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       _ ("No text editor was found. Name one in the preferences."));
  return false;
}
