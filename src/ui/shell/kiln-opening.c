#include "ui/shell/kiln-opening.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"

#define MIME_TYPE "application/x-perf-data"
#define MAX_RECENT 5

static void
open_uri (GSimpleAction *action, GVariant *uri, gpointer window)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (uri, NULL));

  kiln_window_open (window, file);
}

static void
on_chosen (GtkFileChooser *chooser, int response, KilnWindow *window)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (file)
    kiln_window_open (window, file);
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *const *patterns)
{
  GtkFileFilter *filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, name);
  gtk_file_filter_add_mime_type (filter, MIME_TYPE);
  for (; *patterns; patterns++)
    gtk_file_filter_add_pattern (filter, *patterns);
  gtk_file_chooser_add_filter (chooser, filter);
}

/* Returns: (transfer none): a dialog, not yet shown, in the folder of the window's recording. */
static GtkFileChooser *
new_chooser (KilnWindow *window, const char *title)
{
  GtkFileChooser *chooser =
      kiln_file_chooser_new (GTK_WINDOW (window), title, GTK_FILE_CHOOSER_ACTION_OPEN);
  KilnLoader *loader = kiln_session_get_loader (kiln_window_get_session (window));
  GFile *file = loader ? kiln_loader_get_state (loader)->file : NULL;
  g_autoptr (GFile) folder = file ? g_file_get_parent (file) : NULL;

  add_filter (chooser, _ ("Recordings"),
              (const char *[]){ "*.data", "*.data.*", "*.perf", "*.tar", "*.tar.*", NULL });
  add_filter (chooser, _ ("All Files"), (const char *[]){ "*", NULL });
  if (folder)
    gtk_file_chooser_set_current_folder_file (chooser, folder, NULL);
  return chooser;
}

static void
choose (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  GtkFileChooser *chooser = new_chooser (window, _ ("Open a Recording"));

  g_signal_connect (chooser, "response", G_CALLBACK (on_chosen), window);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
on_base_chosen (GtkFileChooser *chooser, int response, KilnWindow *window)
{
  g_autofree char *path =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename (chooser) : NULL;

  if (path && kiln_window_get_workspace (window))
    kiln_session_compare (kiln_window_get_session (window), path);
}

static void
choose_base (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  KilnSession *session = kiln_window_get_session (window);
  GtkFileChooser *chooser = new_chooser (window, _ ("Compare with an Earlier Recording"));
  g_autofree char *name =
      g_strconcat (kiln_loader_get_state (kiln_session_get_loader (session))->name, ".old", NULL);
  g_autofree char *old = kiln_session_find_sibling (session, name);

  if (old)
    gtk_file_chooser_set_filename (chooser, old);
  g_object_set (chooser, "accept-label", _ ("C_ompare"), NULL);
  g_signal_connect (chooser, "response", G_CALLBACK (on_base_chosen), window);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
on_dropped (KilnWindow *window, GdkDragContext *context, int x, int y, GtkSelectionData *data)
{
  g_auto (GStrv) uris = gtk_selection_data_get_uris (data);

  for (size_t i = 0; uris && uris[i]; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (uris[i]);
      KilnWindow *target = i == 0 ? window : kiln_window_new_beside (window);

      kiln_window_open (target, file);
      gtk_widget_show (GTK_WIDGET (target));
    }
}

void
kiln_opening_install (KilnWindow *window)
{
  static const GActionEntry entries[] = { { "open", choose },
                                          { "open-uri", open_uri, "s" },
                                          { "compare", choose_base } };

  g_action_map_add_action_entries (G_ACTION_MAP (window), entries, G_N_ELEMENTS (entries), window);
  gtk_drag_dest_set (GTK_WIDGET (window), GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_dest_add_uri_targets (GTK_WIDGET (window));
  g_signal_connect (window, "drag-data-received", G_CALLBACK (on_dropped), NULL);
}

static gboolean
remember_uri (gpointer uri)
{
  GtkRecentData data = { .mime_type = MIME_TYPE, .app_name = "Kiln", .app_exec = "kiln %f" };

  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
  return G_SOURCE_REMOVE;
}

void
kiln_remember_recent (GFile *file)
{
  if (file)
    g_idle_add_full (G_PRIORITY_LOW, remember_uri, g_file_get_uri (file), g_free);
}

static int
compare_recent (gconstpointer a, gconstpointer b)
{
  time_t first = gtk_recent_info_get_modified ((GtkRecentInfo *) a);
  time_t second = gtk_recent_info_get_modified ((GtkRecentInfo *) b);

  return (first < second) - (first > second);
}

static GtkWidget *
new_recent_button (GtkRecentInfo *info)
{
  g_autofree char *path = gtk_recent_info_get_uri_display (info);
  g_autofree char *shown = kiln_format_printable (path ? path : "");
  g_autofree char *name = g_path_get_basename (shown);
  g_autofree char *folder = g_path_get_dirname (shown);
  GtkWidget *button =
      kiln_choice_button_new (name, folder, "win.open-uri", gtk_recent_info_get_uri (info));

  gtk_widget_set_tooltip_text (button, shown);
  return button;
}

GtkWidget *
kiln_recent_list_new (void)
{
  GList *items = g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()),
                              compare_recent);
  GtkWidget *list = NULL;
  int count = 0;

  for (const GList *item = items; item && count < MAX_RECENT; item = item->next)
    /* GTK's file choosers also enter what they pick, such as folders, under this program's name. */
    if (gtk_recent_info_has_application (item->data, "Kiln") && gtk_recent_info_exists (item->data)
        && g_strcmp0 (gtk_recent_info_get_mime_type (item->data), MIME_TYPE) == 0)
      {
        if (count++ == 0)
          list = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
        kiln_pack (list, new_recent_button (item->data), false);
      }
  g_list_free_full (items, (GDestroyNotify) gtk_recent_info_unref);
  return list;
}

static void
close_on_click (GtkWidget *button, gpointer popover)
{
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (gtk_widget_hide), popover);
}

static void
fill_popover (GtkWidget *popover)
{
  GtkWidget *list = kiln_recent_list_new ();

  if (list)
    gtk_container_foreach (GTK_CONTAINER (list), close_on_click, popover);
  kiln_remove_children (popover);
  gtk_container_add (
      GTK_CONTAINER (popover),
      kiln_styled (list ? list : gtk_label_new (_ ("No recent recordings")), "kiln-padded"));
}

GtkWidget *
kiln_open_button_new (KilnWindow *window)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked");
  GtkWidget *open = kiln_pack (box, kiln_button_new (_ ("_Open"), "win.open", NULL), false);
  GtkWidget *popover = gtk_popover_new (NULL);
  GtkWidget *recent = kiln_pack (box,
                                 g_object_new (GTK_TYPE_MENU_BUTTON, "popover", popover,
                                               "tooltip-text", _ ("Recent Recordings"),
                                               "focus-on-click", FALSE, "visible", TRUE, NULL),
                                 false);

  gtk_widget_set_focus_on_click (open, FALSE);
  gtk_widget_set_valign (box, GTK_ALIGN_CENTER);
  kiln_set_accessible_name (recent, _ ("Recent Recordings"));
  g_signal_connect (popover, "show", G_CALLBACK (fill_popover), NULL);
  return box;
}
