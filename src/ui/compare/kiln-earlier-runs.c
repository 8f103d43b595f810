#include "ui/compare/kiln-earlier-runs.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-command-line.h"
#include "ingest/kiln-input.h"
#include "ui/common/kiln-widgets.h"

#define MAX_OFFERED 8
#define MAX_EXAMINED 200

typedef struct
{
  KilnSession *session;
  KilnProfile *profile;
  KilnChooseBase fallback;
  GPtrArray *candidates; /* paths */
  GArray *runs;
} Offer;

typedef struct
{
  const char *path;
  int64_t time;
  ino_t inode;
} Run;

static void
offer_free (gpointer data)
{
  Offer *offer = data;

  g_object_unref (offer->session);
  kiln_profile_unref (offer->profile);
  g_ptr_array_unref (offer->candidates);
  g_array_unref (offer->runs);
  g_free (offer);
}

/* The time is 0 unless it is a file or folder. */
static Run
examine (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0 || !(S_ISREG (status.st_mode) || S_ISDIR (status.st_mode)))
    return (Run){ path };
  return (Run){ path, status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000,
                status.st_ino };
}

char *
kiln_describe_folder_and_time (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  g_autofree char *shown = kiln_format_printable (folder);
  g_autoptr (GDateTime) date =
      g_date_time_new_from_unix_local (examine (path).time / G_USEC_PER_SEC);
  g_autofree char *time = date ? g_date_time_format (date, "%x %X") : NULL;

  return g_strjoin (", ", shown, time, NULL);
}

/* The program may have been built in another folder. */
static bool
has_command (const char *path, const char *const *program)
{
  g_auto (GStrv) words = kiln_input_read_command_line (path);
  size_t n_words = words ? g_strv_length (words) : 0, length = g_strv_length ((char **) program);
  const char *const *end = n_words > length ? (const char *const *) words + n_words - length : NULL;

  return end && g_str_equal (kiln_path_get_file_name (*end), kiln_path_get_file_name (*program))
         && g_strv_equal (end + 1, program + 1);
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  return (((const Run *) a)->time < ((const Run *) b)->time)
         - (((const Run *) a)->time > ((const Run *) b)->time);
}

static void
find_runs (GTask *task, gpointer parent, gpointer data, GCancellable *cancellable)
{
  Offer *offer = data;
  const char *const *program = kiln_command_line_find_program (offer->profile);
  Run own = examine (offer->profile->recording.path), last = own;
  g_autofree char *folder = g_path_get_dirname (own.path);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) earlier = g_array_new (FALSE, FALSE, sizeof (Run));

  if (!program || !*program)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    g_ptr_array_add (offer->candidates, g_build_filename (folder, name, NULL));
  for (uint32_t i = 0; i < offer->candidates->len; i++)
    {
      Run run = examine (offer->candidates->pdata[i]);

      if (run.time > 0 && run.time <= own.time && run.inode != own.inode)
        g_array_append_val (earlier, run);
    }
  g_array_sort (earlier, compare_runs);
  for (uint32_t i = 0; i < MIN (earlier->len, MAX_EXAMINED) && offer->runs->len < MAX_OFFERED; i++)
    {
      Run run = g_array_index (earlier, Run, i);

      /* A recent file may also lie in the folder. */
      if ((run.inode != last.inode || run.time != last.time) && has_command (run.path, program))
        {
          g_array_append_val (offer->runs, run);
          last = run;
        }
    }
  g_task_return_boolean (task, TRUE);
}

static void
on_chosen (GObject *button, KilnSession *session)
{
  if (kiln_session_get_document (session))
    kiln_session_compare (session, g_object_get_data (button, "kiln-path"));
  gtk_widget_destroy (gtk_widget_get_toplevel (GTK_WIDGET (button)));
}

static void
on_response (GtkWindow *dialog, int response, GTask *task)
{
  const Offer *offer = g_task_get_task_data (task);
  GtkWindow *parent = gtk_window_get_transient_for (dialog);

  if (response == GTK_RESPONSE_APPLY)
    offer->fallback (parent, offer->session);
  gtk_widget_destroy (GTK_WIDGET (dialog));
}

static void
show_runs (GObject *parent, GAsyncResult *task, gpointer unused)
{
  const Offer *offer = g_task_get_task_data (G_TASK (task));

  if (!gtk_widget_get_visible (GTK_WIDGET (parent)) || !kiln_session_get_document (offer->session))
    return;
  if (offer->runs->len == 0)
    {
      offer->fallback (GTK_WINDOW (parent), offer->session);
      return;
    }

  GtkWidget *list = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-padded");
  GtkWidget *dialog =
      kiln_dialog_new (GTK_WINDOW (parent), _ ("Compare with an Earlier Run"), list);
  for (uint32_t i = 0; i < offer->runs->len; i++)
    {
      const char *path = g_array_index (offer->runs, Run, i).path;
      g_autofree char *name = kiln_format_printable (kiln_path_get_file_name (path));
      g_autofree char *remark = kiln_describe_folder_and_time (path);
      GtkWidget *button =
          kiln_box_add (list, kiln_choice_button_new (name, remark, NULL, ""), false);

      gtk_widget_set_tooltip_text (button, remark);
      g_object_set_data_full (G_OBJECT (button), "kiln-path", g_strdup (path), g_free);
      g_signal_connect_object (button, "clicked", G_CALLBACK (on_chosen), offer->session, 0);
      if (i == 0)
        gtk_widget_grab_focus (button);
    }
  gtk_dialog_add_button (GTK_DIALOG (dialog), _ ("_Other File…"), GTK_RESPONSE_APPLY);
  gtk_window_set_default_size (GTK_WINDOW (dialog), 560, -1);
  g_object_set_data_full (G_OBJECT (dialog), "kiln-task", g_object_ref (task), g_object_unref);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), task);
  gtk_widget_show (dialog);
}

void
kiln_earlier_runs_offer (GtkWindow *parent, KilnSession *session, KilnChooseBase fallback)
{
  g_autoptr (GTask) task = g_task_new (parent, NULL, show_runs, NULL);
  GList *recent = gtk_recent_manager_get_items (gtk_recent_manager_get_default ());
  Offer *offer = g_new (Offer, 1);

  *offer =
      (Offer){ g_object_ref (session),
               kiln_profile_ref (kiln_document_get_profile (kiln_session_get_document (session))),
               fallback, g_ptr_array_new_with_free_func (g_free),
               g_array_new (FALSE, FALSE, sizeof (Run)) };
  for (const GList *item = recent; item; item = item->next)
    {
      char *path = gtk_recent_info_has_application (item->data, "Kiln")
                       ? g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL)
                       : NULL;

      if (path)
        g_ptr_array_add (offer->candidates, path);
    }
  g_list_free_full (recent, (GDestroyNotify) gtk_recent_info_unref);
  g_task_set_task_data (task, offer, offer_free);
  g_task_run_in_thread (task, find_runs);
}
