#include "ui/shell/kiln-notices.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "model/kiln-fetcher.h"
#include "ui/common/kiln-widgets.h"
#include "ui/shell/kiln-status-pages.h"

struct _KilnNotices
{
  GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE (KilnNotices, kiln_notices, GTK_TYPE_BOX)

/* Adds a bar around @content. Without a @button it has one that closes it. Returns: the bar. */
static GtkWidget *
add_bar (KilnNotices *self, GtkMessageType type, GtkWidget *content, GtkWidget *button)
{
  GtkWidget *bar = g_object_new (GTK_TYPE_INFO_BAR, "message-type", type, "show-close-button",
                                 button == NULL, "visible", TRUE, NULL);

  kiln_pack (gtk_info_bar_get_content_area (GTK_INFO_BAR (bar)), content, true);
  if (button)
    gtk_container_add (GTK_CONTAINER (gtk_info_bar_get_action_area (GTK_INFO_BAR (bar))), button);
  g_signal_connect (bar, "response", G_CALLBACK (gtk_widget_destroy), NULL);
  return kiln_pack (self, bar, false);
}

void
kiln_notices_clear (KilnNotices *self)
{
  kiln_remove_children (self);
}

void
kiln_notices_show_problem (KilnNotices *self, const char *text, const GError *error)
{
  g_autofree char *cause = error ? kiln_format_printable (error->message) : NULL;
  g_autofree char *message = g_strjoin ("\n", text, cause, NULL);

  add_bar (self, GTK_MESSAGE_WARNING, kiln_paragraph_new (message, NULL), NULL);
}

static gboolean
dismiss (gpointer bar)
{
  gtk_widget_destroy (bar);
  return G_SOURCE_REMOVE;
}

void
kiln_notices_show_done (KilnNotices *self, const char *text)
{
  const guint seconds = 6;
  GtkWidget *bar = add_bar (self, GTK_MESSAGE_INFO, kiln_paragraph_new (text, NULL), NULL);

  g_timeout_add_seconds_full (G_PRIORITY_DEFAULT, seconds, dismiss, g_object_ref (bar),
                              g_object_unref);
}

void
kiln_notices_show_changed (KilnNotices *self)
{
  kiln_notices_clear (self);
  add_bar (self, GTK_MESSAGE_INFO,
           kiln_paragraph_new (_ ("The recording has changed on disk."), NULL),
           kiln_button_new (_ ("_Reload"), "win.reload", NULL));
}

void
kiln_notices_show_loading (KilnNotices *self, KilnLoader *loader)
{
  kiln_notices_clear (self);
  add_bar (self, GTK_MESSAGE_OTHER, kiln_load_progress_new (loader),
           kiln_button_new (_ ("_Cancel"), "win.cancel", NULL));
}

static gboolean
update_fetch_progress (gpointer bar)
{
  const char *binary;
  double fraction = kiln_fetcher_get_progress (g_object_get_data (bar, "fetcher"), &binary);
  g_autofree char *name = binary ? kiln_format_printable (binary) : NULL;
  g_autofree char *text = name ? g_strdup_printf (_ ("Downloading debug information for %s"), name)
                               : g_strdup (_ ("Looking for debug information on the network"));

  kiln_progress_bar_set (bar, fraction, text);
  return G_SOURCE_CONTINUE;
}

static void
on_fetched (GtkWidget *bar, guint n_files)
{
  g_autoptr (KilnLoader) loader = g_object_ref (g_object_get_data (G_OBJECT (bar), "loader"));

  gtk_widget_destroy (bar);
  if (n_files > 0 && kiln_loader_get_file (loader))
    kiln_loader_reload (loader);
}

void
kiln_notices_fetch (KilnNotices *self, KilnLoader *loader, const KilnProfile *profile)
{
  KilnFetcher *fetcher =
      g_object_get_data (G_OBJECT (loader), "kiln-fetched") ? NULL : kiln_fetcher_new (profile);

  if (!fetcher)
    return;

  /* The progress bar owns the fetcher, so closing the notice cancels. */
  GtkWidget *progress = gtk_progress_bar_new ();
  GtkWidget *cancel = kiln_button_new (_ ("_Cancel"), NULL, NULL);
  GtkWidget *bar = add_bar (self, GTK_MESSAGE_OTHER, progress, cancel);

  g_object_set_data (G_OBJECT (loader), "kiln-fetched", loader);
  g_object_set_data_full (G_OBJECT (progress), "fetcher", fetcher, g_object_unref);
  g_object_set_data_full (G_OBJECT (bar), "loader", g_object_ref (loader), g_object_unref);
  g_signal_connect_object (fetcher, "finished", G_CALLBACK (on_fetched), bar, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (cancel, "clicked", G_CALLBACK (gtk_widget_destroy), bar);
  kiln_progress_bar_poll (progress, update_fetch_progress);
}

GtkWidget *
kiln_notices_new (void)
{
  return g_object_new (KILN_TYPE_NOTICES, "orientation", GTK_ORIENTATION_VERTICAL, "visible", TRUE,
                       NULL);
}

static void
kiln_notices_class_init (KilnNoticesClass *klass)
{
}

static void
kiln_notices_init (KilnNotices *self)
{
}
