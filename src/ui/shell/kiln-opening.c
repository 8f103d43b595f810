#include "ui/shell/kiln-opening.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-earlier-runs.h"

#define MIME_TYPE "application/x-perf-data"
#define MAX_RECENT 5

static void
on_chosen (GtkFileChooser *chooser, int response, GActionGroup *window)
{
  g_autofree char *uri =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_uri (chooser) : NULL;

  if (uri)
    g_action_group_activate_action (window, "open-uri", g_variant_new_string (uri));
}

static void
on_base_chosen (GtkFileChooser *chooser, int response, KilnSession *session)
{
  g_autofree char *path =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename (chooser) : NULL;

  if (path && kiln_session_get_document (session))
    kiln_session_compare (session, path);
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

static void
show_chooser (GtkWindow *parent, KilnSession *session, bool to_compare)
{
  GtkFileChooser *chooser = kiln_file_chooser_new (
      parent, to_compare ? _ ("Compare with an Earlier Recording") : _ ("Open a Recording"),
      GTK_FILE_CHOOSER_ACTION_OPEN);
  KilnLoader *loader = kiln_session_get_loader (session);
  GFile *file = loader ? kiln_loader_get_state (loader)->file : NULL;
  g_autoptr (GFile) folder = file ? g_file_get_parent (file) : NULL;

  add_filter (chooser, _ ("Recordings"),
              (const char *[]){ "*.data", "*.data.*", "*.perf", "*.tar", "*.tar.*", "*.folded",
                                "*.collapsed", "*.txt", "*.pb.gz", "*.pprof", "*.prof", "*.json",
                                "*.cpuprofile", NULL });
  add_filter (chooser, _ ("All Files"), (const char *[]){ "*", NULL });
  if (folder)
    gtk_file_chooser_set_current_folder_file (chooser, folder, NULL);
  if (to_compare)
    {
      g_autofree char *name = g_strconcat (kiln_loader_get_state (loader)->name, ".old", NULL);
      g_autofree char *old = kiln_session_find_sibling (session, name);

      if (old)
        gtk_file_chooser_set_filename (chooser, old);
      g_object_set (chooser, "accept-label", _ ("C_ompare"), NULL);
    }
  g_signal_connect_object (chooser, "response",
                           to_compare ? G_CALLBACK (on_base_chosen) : G_CALLBACK (on_chosen),
                           to_compare ? (gpointer) session : parent, 0);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
choose_base (GtkWindow *parent, KilnSession *session)
{
  show_chooser (parent, session, true);
}

void
kiln_choose_recording (GtkWindow *parent, KilnSession *session, bool to_compare)
{
  if (to_compare)
    kiln_earlier_runs_offer (parent, session, choose_base);
  else
    show_chooser (parent, session, false);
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
  g_autoptr (GDateTime) opened =
      g_date_time_new_from_unix_local (gtk_recent_info_get_modified (info));
  /* Translators: when a file was last opened, as for strftime(). */
  g_autofree char *date = g_date_time_format (opened, _ ("%-d %b, %H:%M"));
  g_autofree char *remark = g_strdup_printf ("%s · %s", date, folder);
  GtkWidget *button =
      kiln_choice_button_new (name, remark, "win.open-uri", gtk_recent_info_get_uri (info));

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
        kiln_box_add (list, new_recent_button (item->data), false);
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
kiln_open_button_new (void)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked");
  GtkWidget *open = kiln_box_add (box, kiln_button_new (_ ("_Open"), "win.open", NULL), false);
  GtkWidget *popover = gtk_popover_new (NULL);
  GtkWidget *recent = kiln_box_add (box,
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
