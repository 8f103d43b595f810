#include "ui/saving/kiln-share-dialog.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "pack/kiln-share.h"
#include "ui/annotate/kiln-code-widgets.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"
#include "ui/saving/kiln-save-dialog.h"

enum
{
  COLUMN_SIZE,
  COLUMN_KIND,
  COLUMN_PATH,
  N_COLUMNS
};

/* A worker fills in the pack or the error; only after that does the dialog look at them. */
typedef struct
{
  KilnProfile *profile;
  KilnQuery *query;
  KilnSearchPaths paths;
  GStrv maps;
  KilnPack *pack;
  GError *error;
  KilnPackFlags flags;
} Task;

typedef struct
{
  Task *task; /* the dialog owns it */
  KilnJob *job;
  GtkWidget *dialog;
  GtkWidget *facts;
  GtkWidget *summary;
  GtkWidget *files;
  GtkWidget *source;
  GtkWidget *arguments;
  GtkWidget *fields;
} Sharing;

static void
task_clear (gpointer data)
{
  Task *task = data;

  g_clear_pointer (&task->pack, kiln_pack_free);
  g_clear_error (&task->error);
  g_strfreev (task->maps);
  kiln_search_paths_clear (&task->paths);
  kiln_query_free (task->query);
  kiln_profile_unref (task->profile);
}

static void
task_release (gpointer task)
{
  g_atomic_rc_box_release_full (task, task_clear);
}

/* Returns: (transfer full): a task that takes all events of the samples that the filters choose. */
static Task *
task_new (KilnDocument *document)
{
  g_autoptr (GSettings) settings = kiln_settings_new ();
  Task *task = g_atomic_rc_box_new0 (Task);

  task->profile = kiln_profile_ref (kiln_document_get_profile (document));
  task->query = kiln_query_copy (kiln_document_get_query (document));
  g_clear_pointer (&task->query->event, g_free);
  g_array_set_size (task->query->transforms, 0);
  kiln_search_paths_copy (kiln_document_get_search_paths (document), &task->paths);
  task->maps = kiln_settings_dup_source_maps (settings);
  return task;
}

static void
task_plan (gpointer data, GCancellable *cancellable)
{
  Task *task = data;

  task->pack = kiln_pack_new (task->profile, task->query, &task->paths, &task->error);
  if (task->pack && !g_cancellable_is_cancelled (cancellable))
    kiln_share_add_sources (task->pack, &task->paths, (const char *const *) task->maps);
}

static const char *
get_suffix (gpointer task)
{
  return ".tar.zst";
}

static void
note_progress (double done, gpointer fraction)
{
  *(_Atomic double *) fraction = done;
}

static bool
task_write (gpointer data,
            FILE *stream,
            _Atomic double *fraction,
            GCancellable *cancellable,
            GError **error)
{
  const Task *task = data;

  return kiln_pack_write (task->pack, task->flags, stream, note_progress, (gpointer) fraction,
                          cancellable, error);
}

static GtkListStore *
new_file_store (void)
{
  return gtk_list_store_new (N_COLUMNS, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);
}

static void
list_files (Sharing *self)
{
  const char *kinds[] = { [KILN_PACK_BINARY] = _ ("Binary"),
                          [KILN_PACK_DEBUG_FILE] = _ ("Debug data"),
                          [KILN_PACK_NAMES] = _ ("Names"),
                          [KILN_PACK_SOURCE] = _ ("Source") };
  g_autoptr (GtkListStore) store = new_file_store ();
  const GArray *items = self->task->pack->items;
  uint64_t total = 0;
  uint32_t count = 0, n_sources = 0;

  for (uint32_t i = 0; i < items->len; i++)
    {
      const KilnPackItem *item = &g_array_index (items, KilnPackItem, i);
      bool is_source = item->kind == KILN_PACK_SOURCE;

      if (is_source && !(self->task->flags & KILN_PACK_WITH_SOURCE))
        continue;

      g_autofree char *size = g_format_size (item->size);
      g_autofree char *path = kiln_format_printable (item->origin);
      /* Source goes on top, where whoever asked for it sees it. */
      gtk_list_store_insert_with_values (store, NULL, is_source ? (int) n_sources++ : -1,
                                         COLUMN_SIZE, size, COLUMN_KIND, kinds[item->kind],
                                         COLUMN_PATH, path, -1);
      total += item->size;
      count++;
    }

  g_autofree char *size = g_format_size (total);
  g_autofree char *summary = g_strdup_printf (
      ngettext ("%u File, %s Before Compression", "%u Files, %s Before Compression", count), count,
      size);
  gtk_label_set_text (GTK_LABEL (self->summary), summary);
  gtk_tree_view_set_model (GTK_TREE_VIEW (self->files), GTK_TREE_MODEL (store));
}

/* @text: (nullable) */
static void
add_fact (Sharing *self, const char *title, const char *text)
{
  if (!text || !*text)
    return;

  const int max_chars = 1000;
  g_autofree char *printable = kiln_format_printable (text);
  g_autofree char *cut =
      g_utf8_substring (printable, 0, MIN (g_utf8_strlen (printable, -1), max_chars));
  GtkWidget *line =
      kiln_box_add (self->facts, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, NULL), false);

  g_object_set (kiln_box_add (line, kiln_label_new (title, "dim-label"), false), "width-chars", 14,
                NULL);
  g_object_set (kiln_box_add (line, kiln_label_new (cut, NULL), true), "tooltip-text", cut,
                "max-width-chars", 30, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
}

static void
list_facts (Sharing *self)
{
  const KilnProfile *profile = self->task->profile;
  const KilnRecording *recording = &profile->recording;
  g_auto (GStrv) words = kiln_pack_get_command_line (profile, self->task->flags);
  g_autofree char *command = words ? g_strjoinv (" ", words) : NULL;
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) threads = g_string_new (NULL);

  for (uint32_t i = 0; i < profile->n_threads; i++)
    if (g_hash_table_add (seen, (gpointer) profile->threads[i].name))
      g_string_append_printf (threads, "%s%s", threads->len ? ", " : "", profile->threads[i].name);
  kiln_remove_children (self->facts);
  add_fact (self, _ ("Host name"), recording->hostname);
  add_fact (self, _ ("Command line"), command);
  add_fact (self, _ ("Thread names"), threads->str);
  add_fact (self, _ ("Paths"), _ ("Those of every binary and source file that was sampled"));
  if (kiln_job_is_pending (self->job) || !self->task->pack)
    return;

  g_autofree char *count = kiln_format_count (self->task->pack->n_samples);
  g_autofree char *samples =
      g_strdup_printf (_ ("%s, with whole stacks. Filters of time and threads apply."), count);
  add_fact (self, _ ("Samples"), samples);
}

/* Shows what the pack holds with the boxes as they are now. */
static void
update (Sharing *self)
{
  self->task->flags =
      (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->source)) ? KILN_PACK_WITH_SOURCE : 0)
      | (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->arguments))
             ? KILN_PACK_WITH_ARGUMENTS
             : 0)
      | (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->fields)) ? KILN_PACK_WITH_FIELDS
                                                                         : 0);
  list_facts (self);
  list_files (self);
}

static GtkWidget *
add_choice (Sharing *self, GtkWidget *box, const char *label)
{
  GtkWidget *choice =
      kiln_box_add (box, kiln_styled (gtk_check_button_new_with_mnemonic (label), NULL), false);

  gtk_widget_set_sensitive (choice, FALSE);
  g_signal_connect_swapped (choice, "toggled", G_CALLBACK (update), self);
  return choice;
}

static void
on_planned (gpointer owner, gpointer task)
{
  Sharing *self = owner;

  task_release (task);
  if (self->task->pack)
    {
      update (self);
      gtk_widget_set_sensitive (self->arguments, TRUE);
      gtk_widget_set_sensitive (self->source, TRUE);
      gtk_widget_set_sensitive (self->fields, TRUE);
    }
  else
    {
      gtk_label_set_text (GTK_LABEL (self->summary), NULL);
      kiln_save_dialog_show_error (KILN_SAVE_DIALOG (self->dialog), self->task->error);
    }
  gtk_dialog_set_response_sensitive (GTK_DIALOG (self->dialog), GTK_RESPONSE_ACCEPT,
                                     self->task->pack != NULL);
}

static GtkWidget *
new_file_list (void)
{
  /* Typing searches the list, and GTK needs a model for that even before there are files. */
  g_autoptr (GtkListStore) store = new_file_store ();
  GtkTreeView *list = g_object_new (GTK_TYPE_TREE_VIEW, "model", store, "headers-visible", FALSE,
                                    "search-column", COLUMN_PATH, "visible", TRUE, NULL);

  for (int i = 0; i < N_COLUMNS; i++)
    gtk_tree_view_insert_column_with_attributes (
        list, -1, NULL,
        g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "xpad", 6, "xalign",
                      i == COLUMN_SIZE ? 1.0 : 0.0, "ellipsize",
                      i == COLUMN_PATH ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_NONE, NULL),
        "text", i, NULL);
  kiln_set_accessible_name (GTK_WIDGET (list), _ ("Files"));
  return GTK_WIDGET (list);
}

static void
stop_planning (Sharing *self)
{
  g_clear_pointer (&self->job, kiln_job_free);
}

void
kiln_share_dialog_show (GtkWindow *parent, KilnDocument *document)
{
  static const KilnSaveFuncs funcs = { get_suffix, task_write, task_clear, KILN_OUTPUT_PACK };
  Sharing *self = g_new0 (Sharing, 1);
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, NULL);

  self->task = task_new (document);
  self->dialog = kiln_save_dialog_new (parent, _ ("Share"), box, self->task->profile, NULL, &funcs,
                                       self->task);
  g_object_set_data_full (G_OBJECT (self->dialog), "kiln-sharing", self, g_free);
  kiln_box_add (
      box,
      kiln_paragraph_new (_ ("One file that opens anywhere with the same stacks, names and "
                             "annotation. It holds no stack memory and no registers."),
                          NULL),
      false);
  if (kiln_document_get_query (document)->transforms->len > 0)
    kiln_box_add (
        box,
        kiln_paragraph_new (
            _ ("Focus, Drop and other reshaping do not apply: what they hide is included."),
            "kiln-warning"),
        false);
  kiln_box_add (box, kiln_label_new (_ ("What It Tells"), "kiln-heading kiln-section"), false);
  self->facts = kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 4, NULL), false);
  self->summary = kiln_box_add (
      box, kiln_label_new (_ ("Looking for Files…"), "kiln-heading kiln-section"), false);
  self->files = new_file_list ();
  g_object_set (kiln_box_add (box, kiln_scrolled_new (self->files, GTK_POLICY_NEVER), true),
                "shadow-type", GTK_SHADOW_IN, "min-content-height", 170, NULL);
  self->source = add_choice (self, box, _ ("_Include source code"));
  self->arguments = add_choice (self, box, _ ("Include the program’s _arguments"));
  self->fields = add_choice (
      self, box, _ ("Include the _fields of events, which can hold file names and data"));
  gtk_widget_set_visible (self->fields, kiln_document_get_profile (document)->n_fields > 0);
  gtk_dialog_set_response_sensitive (GTK_DIALOG (self->dialog), GTK_RESPONSE_ACCEPT, FALSE);

  g_signal_connect_swapped (self->dialog, "destroy", G_CALLBACK (stop_planning), self);

  self->job = kiln_job_new (&(KilnJobFuncs){ task_plan, on_planned, task_release }, self);
  kiln_job_submit (self->job, g_atomic_rc_box_acquire (self->task));
  list_facts (self);
  gtk_widget_show (self->dialog);
}
