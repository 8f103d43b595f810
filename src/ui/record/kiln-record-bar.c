#include "ui/record/kiln-record-bar.h"

#include <glib/gi18n-lib.h>

#include "ui/common/kiln-widgets.h"

#define OUTPUT_HEIGHT 120
#define POLL_MS 100
#define MAX_OUTPUT_CHARS 16384

struct _KilnRecordBar
{
  GtkBox parent_instance;

  KilnRecorder *recorder;
  GtkWidget *bar, *icon, *status, *shows_output, *stop, *change, *output;
  guint timer; /* while it runs */
};

G_DEFINE_FINAL_TYPE (KilnRecordBar, kiln_record_bar, GTK_TYPE_BOX)

static gboolean
follow (gpointer data)
{
  KilnRecordBar *self = data;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->output));
  g_autofree char *text = kiln_recorder_take_output (self->recorder);
  g_autofree char *status = kiln_recorder_describe_progress (self->recorder);
  GtkTextIter start, end;

  if (!g_str_equal (status, gtk_label_get_text (GTK_LABEL (self->status))))
    gtk_label_set_text (GTK_LABEL (self->status), status);
  if (!*text)
    return G_SOURCE_CONTINUE;
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, text, -1);
  gtk_text_buffer_place_cursor (buffer, &end);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_iter_backward_chars (&end, MAX_OUTPUT_CHARS);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_view_scroll_mark_onscreen (GTK_TEXT_VIEW (self->output),
                                      gtk_text_buffer_get_insert (buffer));
  return G_SOURCE_CONTINUE;
}

static void
set_running (KilnRecordBar *self, bool running)
{
  g_object_set (self->bar, "message-type", GTK_MESSAGE_OTHER, "show-close-button", !running, NULL);
  gtk_widget_set_visible (self->icon, running);
  gtk_widget_set_visible (self->stop, running);
  gtk_widget_set_visible (self->change, !running);
}

static void
show_outcome (KilnRecordBar *self)
{
  const GError *error = kiln_recorder_get_error (self->recorder);
  int exit_status = kiln_recorder_get_exit_status (self->recorder);
  const char *counts = kiln_recorder_get_counts (self->recorder);
  bool has_failed = error || exit_status != 0;
  g_autofree char *failure = g_strdup_printf (
      _ ("The program ended with exit status %d. What it did until then is recorded."),
      exit_status);

  follow (self);
  g_clear_handle_id (&self->timer, g_source_remove);
  gtk_widget_set_visible (GTK_WIDGET (self), has_failed || counts);
  set_running (self, false);
  gtk_info_bar_set_message_type (GTK_INFO_BAR (self->bar),
                                 has_failed ? GTK_MESSAGE_WARNING : GTK_MESSAGE_INFO);
  gtk_widget_set_visible (self->change, has_failed);
  gtk_label_set_text (GTK_LABEL (self->status), error        ? error->message
                                                : has_failed ? failure
                                                             : counts);
  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (self->shows_output), has_failed);
}

static void
update (KilnRecordBar *self, KilnSession *session)
{
  if (g_set_object (&self->recorder, kiln_session_get_recorder (session)))
    {
      g_clear_handle_id (&self->timer, g_source_remove);
      gtk_widget_set_visible (GTK_WIDGET (self), self->recorder != NULL);
      if (!self->recorder)
        return;
      gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->output)), "", 0);
      set_running (self, true);
      follow (self);
      self->timer = g_timeout_add (POLL_MS, follow, self);
    }
  if (self->timer && !kiln_recorder_is_running (self->recorder))
    show_outcome (self);
}

static void
stop (KilnRecordBar *self)
{
  kiln_recorder_stop (self->recorder);
}

static GtkWidget *
build_output (KilnRecordBar *self)
{
  self->output =
      kiln_styled (g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                                 "monospace", TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin",
                                 8, "right-margin", 8, "top-margin", 6, "bottom-margin", 6, NULL),
                   "kiln-small");
  kiln_set_accessible_name (self->output, _ ("Output of the program"));

  GtkWidget *scrolled = kiln_scrolled_new (self->output, GTK_POLICY_AUTOMATIC);
  g_object_set (scrolled, "shadow-type", GTK_SHADOW_IN, "min-content-height", OUTPUT_HEIGHT, NULL);
  g_object_bind_property (self->shows_output, "active", scrolled, "visible", G_BINDING_SYNC_CREATE);
  return scrolled;
}

GtkWidget *
kiln_record_bar_new (KilnSession *session)
{
  KilnRecordBar *self =
      g_object_new (KILN_TYPE_RECORD_BAR, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->bar = kiln_box_add (self, kiln_styled (gtk_info_bar_new (), NULL), false);

  GtkWidget *content = gtk_info_bar_get_content_area (GTK_INFO_BAR (self->bar));
  GtkWidget *buttons = gtk_info_bar_get_action_area (GTK_INFO_BAR (self->bar));
  gtk_box_set_spacing (GTK_BOX (content), 8);
  self->icon = kiln_box_add (
      content,
      kiln_styled (gtk_image_new_from_icon_name ("media-record-symbolic", GTK_ICON_SIZE_BUTTON),
                   NULL),
      false);
  self->status = kiln_box_add (content, kiln_paragraph_new (NULL, NULL), true);
  self->shows_output = kiln_box_add (
      buttons, kiln_styled (gtk_toggle_button_new_with_label (_ ("Output")), NULL), false);
  self->change =
      kiln_box_add (buttons, kiln_button_new (_ ("Change Settings…"), "win.record", NULL), false);
  self->stop =
      kiln_box_add (buttons, kiln_button_new (_ ("_Stop"), NULL, "destructive-action"), false);
  kiln_box_add (self, build_output (self), false);
  g_signal_connect_swapped (self->stop, "clicked", G_CALLBACK (stop), self);
  g_signal_connect_swapped (self->bar, "response", G_CALLBACK (gtk_widget_hide), self);
  g_signal_connect_object (session, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
destroy (GtkWidget *widget)
{
  g_clear_handle_id (&KILN_RECORD_BAR (widget)->timer, g_source_remove);
  g_clear_object (&KILN_RECORD_BAR (widget)->recorder);
  GTK_WIDGET_CLASS (kiln_record_bar_parent_class)->destroy (widget);
}

static void
kiln_record_bar_class_init (KilnRecordBarClass *klass)
{
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
}

static void
kiln_record_bar_init (KilnRecordBar *self)
{
}
