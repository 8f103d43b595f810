#include "ui/record/kiln-record-dialog.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-names.h"
#include "ui/common/kiln-widgets.h"
#include "ui/record/kiln-record-form.h"

#define WIDTH 600

typedef struct
{
  KilnSession *session;
  char *base_path; /* to compare with, or NULL */
  KilnRecordForm *form;
  GtkWidget *dialog, *record;
} Dialog;

static void
update_button (Dialog *self)
{
  g_autoptr (KilnRecordPlan) plan = kiln_record_form_get_plan (self->form);

  gtk_widget_set_sensitive (self->record, plan != NULL);
}

static void
start (Dialog *self, bool overwrite)
{
  KilnRecordPlan *plan = kiln_record_form_get_plan (self->form);

  if (!plan)
    return;
  plan->overwrite = overwrite;
  kiln_session_record (self->session, plan, overwrite ? NULL : self->base_path);
  gtk_widget_destroy (self->dialog);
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
on_destroy (Dialog *self)
{
  g_signal_handlers_disconnect_by_data (self->dialog, self);
  g_signal_handlers_disconnect_by_data (self->form, self);
  g_free (self->base_path);
  g_free (self);
}

static void
build_buttons (Dialog *self)
{
  GtkHeaderBar *header = GTK_HEADER_BAR (gtk_dialog_get_header_bar (GTK_DIALOG (self->dialog)));
  GtkWidget *cancel = kiln_button_new (_ ("_Cancel"), NULL, NULL);

  self->record = kiln_button_new (_ ("_Record"), NULL, "suggested-action");
  gtk_header_bar_set_show_close_button (header, FALSE);
  gtk_header_bar_pack_start (header, cancel);
  gtk_header_bar_pack_end (header, self->record);
  gtk_widget_set_can_default (self->record, TRUE);
  gtk_widget_grab_default (self->record);
  g_signal_connect_swapped (cancel, "clicked", G_CALLBACK (gtk_widget_destroy), self->dialog);
  g_signal_connect_swapped (self->record, "clicked", G_CALLBACK (start_or_ask), self);
}

/* @plan: (transfer full). */
static void
show (GtkWindow *parent,
      KilnSession *session,
      KilnRecordPlan *plan,
      bool is_from_file,
      const char *base_path)
{
  Dialog *self = g_new0 (Dialog, 1);
  GtkWidget *content = kiln_box_new (GTK_ORIENTATION_VERTICAL, 16, "kiln-dialog");

  if (is_from_file && (plan->command || plan->pids->len > 0))
    kiln_box_add (content,
                  kiln_paragraph_new (
                      _ ("The command comes from the open recording. Check it before you run it."),
                      "kiln-warning"),
                  false);
  self->session = session;
  self->base_path = g_strdup (base_path);
  self->form =
      KILN_RECORD_FORM (kiln_box_add (content, GTK_WIDGET (kiln_record_form_new (plan)), false));
  self->dialog = kiln_dialog_new (parent, _ ("New Recording"), content);
  build_buttons (self);
  update_button (self);
  g_signal_connect_swapped (self->form, "changed", G_CALLBACK (update_button), self);
  g_signal_connect_swapped (self->dialog, "destroy", G_CALLBACK (on_destroy), self);
  gtk_widget_set_size_request (content, WIDTH, -1);
  gtk_widget_grab_focus (GTK_WIDGET (self->form));
  gtk_widget_show (self->dialog);
}

/* Returns: (nullable): the path of the open recording, if it could have been made here. */
static const char *
get_local_path (KilnSession *session)
{
  KilnDocument *document = kiln_session_get_document (session);
  GFile *file = document && !kiln_document_get_profile (document)->recording.unpacked_dir
                    ? kiln_loader_get_state (kiln_session_get_loader (session))->file
                    : NULL;

  return file ? g_file_peek_path (file) : NULL;
}

/* Returns: (transfer full): the settings of the open recording, as far as they are known. */
static KilnRecordPlan *
recall_plan (KilnSession *session)
{
  const char *path = get_local_path (session);
  KilnRecordPlan *plan = kiln_session_get_plan (session)
                             ? kiln_record_plan_copy (kiln_session_get_plan (session))
                         : path ? kiln_record_plan_new_from_profile (
                               kiln_document_get_profile (kiln_session_get_document (session)))
                                : kiln_record_plan_new ();

  if (!plan->folder || !g_file_test (plan->folder, G_FILE_TEST_IS_DIR))
    {
      g_free (plan->folder);
      plan->folder = path ? g_path_get_dirname (path) : g_get_current_dir ();
    }
  g_free (plan->output);
  plan->output = kiln_record_plan_suggest_output (plan);
  plan->overwrite = FALSE;
  return plan;
}

void
kiln_record_dialog_show (GtkWindow *parent, KilnSession *session, bool counts)
{
  KilnRecorder *last = kiln_session_get_recorder (session);
  bool has_failed = last && kiln_recorder_get_error (last);
  KilnDocument *document = kiln_session_get_document (session);
  uint32_t function = document && counts ? kiln_document_get_selection (document) : KILN_NONE;

  KilnRecordPlan *plan =
      has_failed ? kiln_record_plan_copy (kiln_recorder_get_plan (last)) : recall_plan (session);
  if (function != KILN_NONE)
    {
      g_autofree char *name =
          kiln_name_shorten (kiln_document_get_profile (document)->functions[function].name);

      g_strfreev (plan->counted);
      plan->counted = g_strdupv ((char *[]){ name, NULL });
    }
  show (parent, session, plan, !has_failed && !kiln_session_get_plan (session), NULL);
}

void
kiln_record_again (GtkWindow *parent, KilnSession *session, const char *remedy)
{

  KilnRecordPlan *plan = recall_plan (session);
  bool is_remedy = remedy && kiln_record_plan_apply_remedy (plan, remedy);
  g_autofree char *base_path = is_remedy ? NULL : g_strdup (get_local_path (session));

  if (kiln_session_get_plan (session) && kiln_record_plan_check (plan, NULL))
    kiln_session_record (session, plan, base_path);
  else
    show (parent, session, plan, !kiln_session_get_plan (session), base_path);
}

bool
kiln_record_is_remedy (const char *fix)
{
  return fix && g_str_has_prefix (fix, "kiln-cli record ") && strstr (fix, " -- ");
}
