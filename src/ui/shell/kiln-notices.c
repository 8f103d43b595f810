#include "ui/shell/kiln-notices.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-progress.h"
#include "ui/common/kiln-widgets.h"

typedef enum
{
  STATUS_NONE,
  STATUS_WORKING,
  STATUS_OUTDATED,
  STATUS_FAILED,
} Status;

struct _KilnNotices
{
  GtkBox parent_instance;

  Status status;
  gconstpointer loader;             /* that the bars are about; only to compare */
  GtkWidget *status_box, *done_box; /* each has at most one bar */
};

G_DEFINE_FINAL_TYPE (KilnNotices, kiln_notices, GTK_TYPE_BOX)

/* Adds a bar around @content. Without a @button it has one that closes it. Returns: the bar. */
static GtkWidget *
add_bar (gpointer box, GtkMessageType type, GtkWidget *content, GtkWidget *button)
{
  GtkWidget *bar = g_object_new (GTK_TYPE_INFO_BAR, "message-type", type, "show-close-button",
                                 button == NULL, "visible", TRUE, NULL);

  kiln_box_add (gtk_info_bar_get_content_area (GTK_INFO_BAR (bar)), content, true);
  if (button)
    gtk_container_add (GTK_CONTAINER (gtk_info_bar_get_action_area (GTK_INFO_BAR (bar))), button);
  g_signal_connect (bar, "response", G_CALLBACK (gtk_widget_destroy), NULL);
  return kiln_box_add (box, bar, false);
}

static void
add_problem (gpointer box, const char *text, const GError *error)
{
  g_autofree char *cause = error ? kiln_format_printable (error->message) : NULL;
  g_autofree char *message = g_strjoin ("\n", text, cause, NULL);

  add_bar (box, GTK_MESSAGE_WARNING, kiln_paragraph_new (message, NULL), NULL);
}

void
kiln_notices_show_problem (KilnNotices *self, const char *text, const GError *error)
{
  add_problem (self, text, error);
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
  kiln_remove_children (self->done_box);

  GtkWidget *bar =
      add_bar (self->done_box, GTK_MESSAGE_INFO, kiln_paragraph_new (text, NULL), NULL);

  g_timeout_add_seconds_full (G_PRIORITY_DEFAULT, seconds, dismiss, g_object_ref (bar),
                              g_object_unref);
}

static void
add_boxes (KilnNotices *self)
{
  self->status_box = kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), false);
  self->done_box = kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), false);
}

static void
update (KilnNotices *self, KilnSession *session)
{
  KilnLoader *loader =
      kiln_session_get_document (session) ? kiln_session_get_loader (session) : NULL;
  const KilnLoaderState *state = loader ? kiln_loader_get_state (loader) : &(KilnLoaderState){ 0 };
  Status status = state->loading || state->fetching ? STATUS_WORKING
                  : state->outdated                 ? STATUS_OUTDATED
                  : state->error                    ? STATUS_FAILED
                                                    : STATUS_NONE;

  if (loader != self->loader)
    {
      kiln_remove_children (self);
      add_boxes (self);
    }
  else if (status == self->status)
    return;
  self->loader = loader;
  self->status = status;
  kiln_remove_children (self->status_box);
  if (status == STATUS_WORKING)
    add_bar (self->status_box, GTK_MESSAGE_OTHER, kiln_load_progress_new (loader),
             kiln_button_new (_ ("_Cancel"), "win.cancel", NULL));
  else if (status == STATUS_OUTDATED)
    add_bar (self->status_box, GTK_MESSAGE_INFO,
             kiln_paragraph_new (_ ("The recording has changed on disk."), NULL),
             kiln_button_new (_ ("_Reload"), "win.reload", NULL));
  else if (status == STATUS_FAILED)
    add_problem (self->status_box,
                 _ ("The recording could not be loaded again, so this is the earlier one."),
                 state->error);
}

GtkWidget *
kiln_notices_new (KilnSession *session)
{
  KilnNotices *self = g_object_new (KILN_TYPE_NOTICES, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "visible", TRUE, NULL);

  add_boxes (self);
  g_signal_connect_object (session, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
kiln_notices_class_init (KilnNoticesClass *klass)
{
}

static void
kiln_notices_init (KilnNotices *self)
{
}
