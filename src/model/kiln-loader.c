#include "model/kiln-loader.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "model/kiln-job.h"

/* A file that is being replaced sends a burst of events. */
#define SETTLE_MS 300

typedef struct
{
  char *path;
  KilnLoadOptions options;
  _Atomic KilnLoadStage stage;
  _Atomic double fraction;
  KilnProfile *profile;
  GError *error;
} Load;

struct _KilnLoader
{
  GObject parent_instance;

  GFile *file;
  char *name;
  KilnLoadOptions options;
  KilnJob *job;
  const Load *load; /* the job's newest request, while that is pending */
  GFileMonitor *monitor;
  guint settle_source;
};

G_DEFINE_FINAL_TYPE (KilnLoader, kiln_loader, G_TYPE_OBJECT)

static void
copy_options (const KilnLoadOptions *options, KilnLoadOptions *copy)
{
  *copy = *options;
  copy->paths = (KilnSearchPaths){ 0 };
  kiln_search_paths_copy (&options->paths, &copy->paths);
}

static void
load_free (gpointer request)
{
  Load *load = request;

  g_free (load->path);
  kiln_search_paths_clear (&load->options.paths);
  g_clear_pointer (&load->profile, kiln_profile_unref);
  g_clear_error (&load->error);
  g_free (load);
}

static void
note_progress (KilnLoadStage stage, double fraction, gpointer request)
{
  Load *load = request;

  load->stage = stage;
  load->fraction = fraction;
}

static void
load_run (gpointer request, GCancellable *cancellable)
{
  Load *load = request;

  load->profile =
      kiln_load (load->path, &load->options, note_progress, load, cancellable, &load->error);
}

static void
load_deliver (gpointer owner, gpointer request)
{
  const Load *load = request;

  if (load->profile)
    g_signal_emit_by_name (owner, "loaded", load->profile);
  else
    g_signal_emit_by_name (owner, "failed", load->error);
  load_free (request);
}

void
kiln_loader_reload (KilnLoader *self)
{
  Load *load = g_new0 (Load, 1);

  load->path = self->file ? g_file_get_path (self->file) : g_strdup ("-");
  load->stage = KILN_LOAD_READING;
  copy_options (&self->options, &load->options);
  self->load = load;
  kiln_job_submit (self->job, load);
  g_signal_emit_by_name (self, "started");
}

void
kiln_loader_add_debug_path (KilnLoader *self, const char *path)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) before = self->options.paths.debug_dirs;

  g_strv_builder_add (builder, path);
  if (before)
    g_strv_builder_addv (builder, (const char **) before);
  self->options.paths.debug_dirs = g_strv_builder_end (builder);
  kiln_loader_reload (self);
}

void
kiln_loader_cancel (KilnLoader *self)
{
  if (!kiln_loader_is_loading (self))
    return;

  g_autoptr (GError) error =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Loading was cancelled."));
  kiln_job_cancel (self->job);
  g_signal_emit_by_name (self, "failed", error);
}

static void
on_file_settled (gpointer data)
{
  KILN_LOADER (data)->settle_source = 0;
  g_signal_emit_by_name (data, "file-changed");
}

static void
on_file_event (KilnLoader *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_ATTRIBUTE_CHANGED)
    return;
  g_clear_handle_id (&self->settle_source, g_source_remove);
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
    self->settle_source = g_timeout_add_once (SETTLE_MS, on_file_settled, self);
}

KilnLoader *
kiln_loader_new (const char *path, const KilnLoadOptions *options)
{
  KilnLoader *self = g_object_new (KILN_TYPE_LOADER, NULL);

  if (!g_str_equal (path, "-"))
    self->file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  self->name = self->file ? g_filename_display_basename (g_file_peek_path (self->file))
                          : g_strdup (_ ("Standard Input"));
  copy_options (options, &self->options);
  kiln_loader_reload (self);

  if (self->file)
    self->monitor = g_file_monitor (self->file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
    g_signal_connect_object (self->monitor, "changed", G_CALLBACK (on_file_event), self,
                             G_CONNECT_SWAPPED);
  return self;
}

bool
kiln_loader_is_loading (KilnLoader *self)
{
  return kiln_job_is_pending (self->job);
}

double
kiln_loader_get_progress (KilnLoader *self, KilnLoadStage *stage)
{
  bool loading = kiln_loader_is_loading (self);

  *stage = loading ? self->load->stage : KILN_LOAD_NAMING;
  return loading ? self->load->fraction : 1;
}

GFile *
kiln_loader_get_file (KilnLoader *self)
{
  return self->file;
}

const char *
kiln_loader_get_name (KilnLoader *self)
{
  return self->name;
}

const KilnLoadOptions *
kiln_loader_get_options (KilnLoader *self)
{
  return &self->options;
}

static void
kiln_loader_finalize (GObject *object)
{
  KilnLoader *self = KILN_LOADER (object);

  kiln_job_free (self->job);
  g_clear_handle_id (&self->settle_source, g_source_remove);
  g_clear_object (&self->monitor);
  g_clear_object (&self->file);
  g_free (self->name);
  kiln_search_paths_clear (&self->options.paths);
  G_OBJECT_CLASS (kiln_loader_parent_class)->finalize (object);
}

static void
kiln_loader_class_init (KilnLoaderClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kiln_loader_finalize;
  g_signal_new ("started", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("loaded", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  g_signal_new ("failed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_ERROR);
  g_signal_new ("file-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
kiln_loader_init (KilnLoader *self)
{
  self->job = kiln_job_new (&(KilnJobFuncs){ load_run, load_deliver, load_free }, self);
}
