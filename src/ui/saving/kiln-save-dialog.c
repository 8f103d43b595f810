#include "ui/saving/kiln-save-dialog.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "model/kiln-job.h"
#include "ui/common/kiln-progress.h"
#include "ui/common/kiln-widgets.h"

typedef struct
{
  const KilnSaveFuncs *funcs;
  gpointer task;
  char *path;
  GStrv inputs;
  _Atomic double fraction;
  GError *error;
} Request;

struct _KilnSaveDialog
{
  GtkDialog parent_instance;
  const KilnSaveFuncs *funcs;
  gpointer task;
  char *inputs[3];
  KilnJob *job;
  const Request *request; /* while the job is pending */

  GtkWidget *content;
  GtkWidget *status;
};

G_DEFINE_FINAL_TYPE (KilnSaveDialog, kiln_save_dialog, GTK_TYPE_DIALOG)

static void
request_free (gpointer data)
{
  Request *request = data;

  g_atomic_rc_box_release_full (request->task, request->funcs->clear);
  g_free (request->path);
  g_strfreev (request->inputs);
  g_clear_error (&request->error);
  g_free (request);
}

static void
request_run (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  g_autoptr (KilnOutput) output = kiln_output_open_as (
      request->path, request->funcs->kind, (const char *const *) request->inputs, &request->error);

  if (output
      && request->funcs->write (request->task, output->stream, &request->fraction, cancellable,
                                &request->error)
      && !g_cancellable_is_cancelled (cancellable))
    kiln_output_commit (output, &request->error);
}

static void
set_status (KilnSaveDialog *self, GtkWidget *status)
{
  bool busy = kiln_job_is_pending (self->job);

  kiln_remove_children (self->status);
  kiln_box_add (self->status, status, false);
  gtk_widget_show (self->status);
  gtk_widget_set_sensitive (self->content, !busy);
  gtk_dialog_set_response_sensitive (GTK_DIALOG (self), GTK_RESPONSE_ACCEPT, !busy);
}

void
kiln_save_dialog_show_error (KilnSaveDialog *self, const GError *error)
{
  g_autofree char *text = kiln_format_printable (error->message);

  set_status (self, kiln_paragraph_new (text, "kiln-warning"));
}

static void
request_deliver (gpointer owner, gpointer data)
{
  const Request *request = data;

  if (request->error)
    kiln_save_dialog_show_error (owner, request->error);
  else
    {
      g_autofree char *path = kiln_format_printable (request->path);

      g_action_group_activate_action (
          G_ACTION_GROUP (gtk_window_get_transient_for (owner)), "saved",
          g_variant_new_take_string (g_strdup_printf (_ ("Saved as %s"), path)));
      gtk_widget_destroy (owner);
    }
  request_free (data);
}

static gboolean
update_progress (gpointer bar)
{
  const KilnSaveDialog *self = KILN_SAVE_DIALOG (gtk_widget_get_toplevel (bar));

  kiln_progress_bar_set (bar, self->request->fraction, _ ("Writing"));
  return G_SOURCE_CONTINUE;
}

void
kiln_save_dialog_save (KilnSaveDialog *self, const char *path)
{
  Request *request = g_new (Request, 1);
  GtkWidget *bar = gtk_progress_bar_new ();

  *request = (Request){ self->funcs, g_atomic_rc_box_acquire (self->task), g_strdup (path),
                        g_strdupv (self->inputs), -1 };
  self->request = request;
  kiln_job_submit (self->job, request);
  set_status (self, bar);
  kiln_progress_bar_poll (bar, update_progress);
}

static void
on_chosen (GtkFileChooser *chooser, int response, KilnSaveDialog *self)
{
  g_autofree char *path =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename (chooser) : NULL;

  if (path)
    kiln_save_dialog_save (self, path);
}

static void
choose_file (KilnSaveDialog *self)
{
  GtkFileChooser *chooser = kiln_file_chooser_new (
      GTK_WINDOW (self), gtk_window_get_title (GTK_WINDOW (self)), GTK_FILE_CHOOSER_ACTION_SAVE);
  g_autofree char *path = g_canonicalize_filename (
      g_str_equal (self->inputs[0], "-") ? "profile" : self->inputs[0], NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *stem = g_filename_display_basename (path);

  if (g_str_has_suffix (stem, ".data"))
    *strrchr (stem, '.') = '\0';

  g_autofree char *name = g_strconcat (stem, self->funcs->get_suffix (self->task), NULL);
  gtk_file_chooser_set_current_folder (chooser, folder);
  gtk_file_chooser_set_current_name (chooser, name);
  gtk_file_chooser_set_do_overwrite_confirmation (chooser, TRUE);
  g_signal_connect (chooser, "response", G_CALLBACK (on_chosen), self);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
response (GtkDialog *dialog, int id)
{
  if (id == GTK_RESPONSE_ACCEPT)
    choose_file (KILN_SAVE_DIALOG (dialog));
  else
    gtk_widget_destroy (GTK_WIDGET (dialog));
}

GtkWidget *
kiln_save_dialog_new (GtkWindow *parent,
                      const char *title,
                      GtkWidget *content,
                      const KilnProfile *profile,
                      const KilnProfile *base,
                      const KilnSaveFuncs *funcs,
                      gpointer task)
{
  KilnSaveDialog *self =
      g_object_new (KILN_TYPE_SAVE_DIALOG, "use-header-bar", TRUE, "title", title, "transient-for",
                    parent, "modal", TRUE, "destroy-with-parent", TRUE, "default-width", 600, NULL);
  GtkWidget *box = kiln_box_add (gtk_dialog_get_content_area (GTK_DIALOG (self)),
                                 kiln_box_new (GTK_ORIENTATION_VERTICAL, 12, "kiln-dialog"), true);

  self->funcs = funcs;
  self->task = task;
  self->inputs[0] = g_strdup (profile->recording.path);
  self->inputs[1] = base ? g_strdup (base->recording.path) : NULL;
  self->content = kiln_box_add (box, content, true);
  self->status = kiln_box_add (box, gtk_box_new (GTK_ORIENTATION_VERTICAL, 0), false);
  gtk_dialog_add_buttons (GTK_DIALOG (self), _ ("_Cancel"), GTK_RESPONSE_CANCEL, _ ("_Save…"),
                          GTK_RESPONSE_ACCEPT, NULL);
  gtk_dialog_set_default_response (GTK_DIALOG (self), GTK_RESPONSE_ACCEPT);
  return GTK_WIDGET (self);
}

static void
destroy (GtkWidget *widget)
{
  KilnSaveDialog *self = KILN_SAVE_DIALOG (widget);

  g_clear_pointer (&self->job, kiln_job_free);
  GTK_WIDGET_CLASS (kiln_save_dialog_parent_class)->destroy (widget);
}

static void
finalize (GObject *object)
{
  KilnSaveDialog *self = KILN_SAVE_DIALOG (object);

  g_atomic_rc_box_release_full (self->task, self->funcs->clear);
  g_free (self->inputs[0]);
  g_free (self->inputs[1]);
  G_OBJECT_CLASS (kiln_save_dialog_parent_class)->finalize (object);
}

static void
kiln_save_dialog_class_init (KilnSaveDialogClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
  GTK_DIALOG_CLASS (klass)->response = response;
}

static void
kiln_save_dialog_init (KilnSaveDialog *self)
{
  self->job = kiln_job_new (&(KilnJobFuncs){ request_run, request_deliver, request_free }, self);
}
