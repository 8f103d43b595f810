#include "ui/record/kiln-record-dialog.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-names.h"
#include "explain/kiln-command-line.h"
#include "record/kiln-recorder.h"
#include "ui/common/kiln-widgets.h"
#include "ui/record/kiln-record-form.h"

#define WIDTH 560
#define OUTPUT_HEIGHT 80
#define POLL_MS 100
#define MAX_OUTPUT_CHARS 65536

typedef enum
{
  STATE_EDITING,
  STATE_RECORDING,
  STATE_STOPPING,
  STATE_ENDED
} State;

typedef struct
{
  KilnSession *session;
  KilnRecordForm *form;
  GtkWidget *dialog, *close, *go, *progress, *spinner, *status, *output;
  State state;
  KilnRecorder *recorder;
  int64_t start_time;
  guint timer;
} Dialog;

static void
update_buttons (Dialog *self)
{
  const char *labels[] = { _ ("_Record"), _ ("_Stop"), _ ("_Stop"), _ ("_Open") };
  g_autoptr (KilnRecordPlan) plan = kiln_record_form_get_plan (self->form);

  gtk_button_set_label (GTK_BUTTON (self->go), labels[self->state]);
  gtk_widget_set_sensitive (self->go, self->state == STATE_EDITING ? plan != NULL
                                                                   : self->state != STATE_STOPPING);
  gtk_widget_set_visible (self->close, self->state == STATE_EDITING || self->state == STATE_ENDED);
}

/* @status: (nullable): the new one. */
static void
set_state (Dialog *self, State state, const char *status)
{
  bool busy = state == STATE_RECORDING || state == STATE_STOPPING;

  self->state = state;
  if (status)
    gtk_label_set_text (GTK_LABEL (self->status), status);
  g_object_set (self->spinner, "visible", busy, "active", busy, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->form), state == STATE_EDITING);
  gtk_widget_set_visible (gtk_widget_get_parent (self->output),
                          busy
                              || gtk_text_buffer_get_char_count (
                                     gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->output)))
                                     > 0);
  (busy ? gtk_style_context_remove_class : gtk_style_context_add_class) (
      gtk_widget_get_style_context (self->status), "kiln-warning");
  gtk_widget_show (self->progress);
  update_buttons (self);
  gtk_widget_grab_focus (state == STATE_EDITING ? GTK_WIDGET (self->form) : self->go);
}

static gboolean
follow (gpointer data)
{
  Dialog *self = data;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->output));
  g_autofree char *text = kiln_recorder_take_output (self->recorder);
  g_autofree char *status =
      g_strdup_printf (_ ("Recording: %d s"),
                       (int) ((g_get_monotonic_time () - self->start_time) / G_TIME_SPAN_SECOND));
  GtkTextIter start, end;

  if (self->state == STATE_RECORDING)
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
open_recording (Dialog *self)
{
  const KilnRecordPlan *plan = kiln_recorder_get_plan (self->recorder);
  g_autofree char *path = kiln_record_plan_resolve (plan, plan->output);
  kiln_session_open (self->session, (const char *[]){ path, NULL }, NULL);
  gtk_widget_destroy (self->dialog);
}

static void
on_finished (Dialog *self, const GError *error)
{
  int exit_status = kiln_recorder_get_exit_status (self->recorder);
  g_autofree char *failure = g_strdup_printf (
      _ ("The program ended with exit status %d. What it did until then is recorded."),
      exit_status);

  follow (self);
  g_clear_handle_id (&self->timer, g_source_remove);
  if (error)
    set_state (self, STATE_EDITING, error->message);
  else if (exit_status != 0)
    set_state (self, STATE_ENDED, failure);
  else if (!kiln_recorder_was_signalled (self->recorder))
    open_recording (self);
}

/* The application outlives its windows until perf has ended and the probes are gone. */
static void
release_application (KilnRecorder *recorder, const GError *error, GApplication *application)
{
  if (kiln_recorder_was_signalled (recorder))
    g_action_group_activate_action (G_ACTION_GROUP (application), "quit", NULL);
  g_application_release (application);
}

static void
start (Dialog *self, bool overwrite)
{
  KilnRecordPlan *plan = kiln_record_form_get_plan (self->form);
  GApplication *application = g_application_get_default ();

  if (!plan)
    return;
  plan->overwrite = overwrite;
  g_clear_object (&self->recorder);
  self->recorder = kiln_recorder_new (plan, true);
  self->start_time = g_get_monotonic_time ();
  self->timer = g_timeout_add (POLL_MS, follow, self);
  g_application_hold (application);
  g_signal_connect_swapped (self->recorder, "finished", G_CALLBACK (on_finished), self);
  g_signal_connect (self->recorder, "finished", G_CALLBACK (release_application), application);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->output)), "", 0);
  set_state (self, STATE_RECORDING, NULL);
  follow (self);
}

static void
on_answered (GtkWidget *question, int response, Dialog *self)
{
  gtk_widget_destroy (question);
  if (response == GTK_RESPONSE_ACCEPT)
    start (self, true);
}

static void
start_or_ask (Dialog *self)
{
  g_autoptr (KilnRecordPlan) plan = kiln_record_form_get_plan (self->form);

  if (!plan || kiln_record_plan_check (plan, NULL))
    {
      start (self, false);
      return;
    }

  GtkWidget *question = gtk_message_dialog_new (
      GTK_WINDOW (self->dialog), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
      GTK_MESSAGE_QUESTION, GTK_BUTTONS_CANCEL, _ ("Replace “%s”?"), plan->output);
  gtk_message_dialog_format_secondary_text (
      GTK_MESSAGE_DIALOG (question), _ ("The file is lost once the new recording has been made."));
  kiln_styled (gtk_dialog_add_button (GTK_DIALOG (question), _ ("_Replace"), GTK_RESPONSE_ACCEPT),
               "destructive-action");
  g_signal_connect (question, "response", G_CALLBACK (on_answered), self);
  gtk_widget_show (question);
}

static void
on_go (Dialog *self)
{
  if (self->state == STATE_EDITING)
    start_or_ask (self);
  else if (self->state == STATE_ENDED)
    open_recording (self);
  else
    {
      kiln_recorder_stop (self->recorder);
      set_state (self, STATE_STOPPING, _ ("Finishing the recording…"));
    }
}

static void
on_destroy (Dialog *self)
{
  if (self->recorder)
    {
      g_signal_handlers_disconnect_by_data (self->recorder, self);
      kiln_recorder_stop (self->recorder);
    }
  g_signal_handlers_disconnect_by_data (self->dialog, self);
  g_signal_handlers_disconnect_by_data (self->form, self);
  g_clear_handle_id (&self->timer, g_source_remove);
  g_clear_object (&self->recorder);
  g_free (self);
}

static GtkWidget *
build_progress (Dialog *self)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, NULL);
  GtkWidget *head = kiln_pack (box, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, NULL), false);

  self->spinner = kiln_pack (head, gtk_spinner_new (), false);
  self->status = kiln_pack (head, kiln_paragraph_new (NULL, NULL), true);
  self->output =
      kiln_styled (g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                                 "monospace", TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin",
                                 8, "right-margin", 8, "top-margin", 6, "bottom-margin", 6, NULL),
                   "kiln-small");
  kiln_set_accessible_name (self->output, _ ("Output of the program"));
  g_object_set (kiln_pack (box, kiln_scrolled_new (self->output, GTK_POLICY_AUTOMATIC), true),
                "shadow-type", GTK_SHADOW_IN, "min-content-height", OUTPUT_HEIGHT, NULL);
  gtk_widget_hide (box);
  return box;
}

static void
build_buttons (Dialog *self)
{
  GtkHeaderBar *header = GTK_HEADER_BAR (gtk_dialog_get_header_bar (GTK_DIALOG (self->dialog)));

  self->close = kiln_button_new (_ ("_Cancel"), NULL, NULL);
  self->go = kiln_button_new (_ ("_Record"), NULL, "suggested-action");
  gtk_header_bar_set_show_close_button (header, FALSE);
  gtk_header_bar_pack_start (header, self->close);
  gtk_header_bar_pack_end (header, self->go);
  gtk_widget_set_can_default (self->go, TRUE);
  gtk_widget_grab_default (self->go);
  g_signal_connect_swapped (self->close, "clicked", G_CALLBACK (gtk_widget_destroy), self->dialog);
  g_signal_connect_swapped (self->go, "clicked", G_CALLBACK (on_go), self);
}

/* Starts from the recording in the window. Returns: (transfer none). */
static KilnRecordForm *
add_form (GtkWidget *content, KilnSession *session, bool counts)
{
  KilnDocument *document = kiln_session_get_document (session);
  const KilnProfile *profile = document ? kiln_document_get_profile (document) : NULL;
  bool is_local = profile && !profile->recording.unpacked_dir;
  const char *const *program = is_local ? kiln_command_line_find_program (profile) : NULL;
  uint32_t function = profile && counts ? kiln_document_get_selection (document) : KILN_NONE;
  GFile *file = is_local ? kiln_loader_get_state (kiln_session_get_loader (session))->file : NULL;
  g_autofree char *folder = file ? g_path_get_dirname (g_file_peek_path (file)) : NULL;
  g_autofree char *command = program ? kiln_command_line_quote (program) : NULL;
  g_autofree char *counted =
      function != KILN_NONE ? kiln_name_shorten (profile->functions[function].name) : NULL;

  GtkWidget *form =
      kiln_pack (content, GTK_WIDGET (kiln_record_form_new (command, folder, counted)), false);

  if (command)
    gtk_box_reorder_child (
        GTK_BOX (form),
        kiln_pack (form,
                   kiln_paragraph_new (
                       _ ("The command comes from the open recording. Check it before you run it."),
                       "kiln-warning"),
                   false),
        0);
  return KILN_RECORD_FORM (form);
}

void
kiln_record_dialog_show (GtkWindow *parent, KilnSession *session, bool counts)
{
  Dialog *self = g_new0 (Dialog, 1);
  GtkWidget *content = kiln_box_new (GTK_ORIENTATION_VERTICAL, 16, "kiln-dialog");

  self->session = session;
  self->form = add_form (content, session, counts);
  self->progress = kiln_pack (content, build_progress (self), true);
  self->dialog = kiln_dialog_new (parent, _ ("New Recording"), content);
  build_buttons (self);
  update_buttons (self);
  g_signal_connect_swapped (self->form, "changed", G_CALLBACK (update_buttons), self);
  g_signal_connect_swapped (self->dialog, "destroy", G_CALLBACK (on_destroy), self);
  gtk_widget_set_size_request (content, WIDTH, -1);
  gtk_widget_grab_focus (GTK_WIDGET (self->form));
  gtk_widget_show (self->dialog);
}
