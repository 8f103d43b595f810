#include "model/kiln-loader.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-ownership.h"
#include "model/kiln-job.h"
#include "symbols/kiln-debuginfod.h"

/* A file that is being replaced sends a burst of events. */
#define SETTLE_MS 300
/* The least time between two loads of a growing file. */
#define GROWTH_MS 250

typedef enum
{
  CAUSE_USER,
  CAUSE_FILE_CHANGED,
  CAUSE_FILE_GREW,
  CAUSE_FILES_FETCHED,
} Cause;

typedef struct
{
  GStrv paths;
  KilnLoadOptions options;
  Cause cause;
  bool is_growing;
  int64_t start_time;
  _Atomic KilnLoadStage stage;
  _Atomic double fraction;
  KilnProfile *profile;
  GError *error;
} Load;

typedef struct
{
  KilnProfile *profile;
  const char *_Atomic binary_name;
  _Atomic double fraction;
  uint32_t n_files;
} Fetch;

struct _KilnLoader
{
  GObject parent_instance;

  KilnLoaderState state;
  GStrv paths;
  KilnLoadOptions options;
  GStrv ownership;
  KilnProfile *loaded; /* before the rules of ownership */
  KilnJob *load_job, *fetch_job;
  const Load *load; /* each job's newest request, while that is pending */
  const Fetch *fetch;
  bool is_whole; /* that is of a finished file */
  bool follows, declines_fetching;
  GFileMonitor *monitor;
  guint settle_source;
  bool has_recorder, has_grown; /* since the last load began */
  guint pause_source;           /* after a load of a growing file */
};

G_DEFINE_FINAL_TYPE (KilnLoader, kiln_loader, G_TYPE_OBJECT)

static void
announce (KilnLoader *self)
{
  self->state.loading =
      kiln_job_is_pending (self->load_job) && self->load->cause != CAUSE_FILE_GREW;
  self->state.fetching = kiln_job_is_pending (self->fetch_job);
  g_signal_emit_by_name (self, "changed");
}

static void
copy_options (const KilnLoadOptions *options, KilnLoadOptions *copy)
{
  *copy = *options;
  copy->paths = (KilnSearchPaths){ 0 };
  copy->recording = g_strdup (options->recording);
  kiln_search_paths_copy (&options->paths, &copy->paths);
}

static void
load_free (gpointer request)
{
  Load *load = request;

  g_strfreev (load->paths);
  kiln_load_options_clear (&load->options);
  g_clear_pointer (&load->profile, kiln_profile_unref);
  g_clear_error (&load->error);
  g_free (load);
}

static void
note_load_progress (KilnLoadStage stage, double fraction, gpointer request)
{
  ((Load *) request)->stage = stage;
  ((Load *) request)->fraction = fraction;
}

static void
load_run (gpointer request, GCancellable *cancellable)
{
  Load *load = request;

  load->profile = kiln_load_several ((const char *const *) load->paths, &load->options,
                                     note_load_progress, load, cancellable, &load->error);
  /* It is no fault that the end is still to come. Nobody else has the profile yet. */
  if (load->profile && load->is_growing)
    load->profile->recording.damage = NULL;
}

static void
start_load (KilnLoader *self, Cause cause)
{
  Load *load = g_new0 (Load, 1);

  load->paths = g_strdupv (self->paths);
  load->cause = cause;
  load->stage = KILN_LOAD_READING;
  load->is_growing = self->state.growing;
  load->start_time = g_get_monotonic_time ();
  copy_options (&self->options, &load->options);
  /* The other cores are for the program that is being recorded. */
  if (load->is_growing)
    load->options.jobs = 1;
  self->has_grown = false;
  self->load = load;
  kiln_job_submit (self->load_job, load);
}

static void
fetch_free (gpointer request)
{
  kiln_profile_unref (((Fetch *) request)->profile);
  g_free (request);
}

static void
note_fetch_progress (const KilnBinary *binary,
                     uint64_t bytes,
                     uint64_t total_bytes,
                     gpointer request)
{
  ((Fetch *) request)->binary_name = binary->name;
  ((Fetch *) request)->fraction = total_bytes ? (double) bytes / total_bytes : -1;
}

static void
fetch_run (gpointer request, GCancellable *cancellable)
{
  Fetch *fetch = request;

  fetch->n_files = kiln_debuginfod_fetch (fetch->profile, note_fetch_progress, fetch, cancellable);
}

static void
fetch_deliver (gpointer owner, gpointer request)
{
  if (((Fetch *) request)->n_files > 0 && KILN_LOADER (owner)->state.file)
    start_load (owner, CAUSE_FILES_FETCHED);
  fetch_free (request);
  announce (owner);
}

/* A download goes on through other loads. */
static void
start_fetch (KilnLoader *self)
{
  if (self->declines_fetching || kiln_job_is_pending (self->fetch_job)
      || !kiln_debuginfod_is_wanted (self->loaded))
    return;

  Fetch *fetch = g_new0 (Fetch, 1);
  fetch->profile = kiln_profile_ref (self->loaded);
  fetch->fraction = -1;
  self->fetch = fetch;
  kiln_job_submit (self->fetch_job, fetch);
}

static void
publish (KilnLoader *self)
{
  g_autoptr (KilnProfile) profile =
      kiln_ownership_apply (self->loaded, (const char *const *) self->ownership);

  if (self->state.codebase && self->state.codebase->profile == profile)
    return;
  g_clear_pointer (&self->state.codebase, kiln_codebase_unref);
  self->state.codebase = kiln_codebase_new (profile, &self->options.paths);
}

static bool
is_whole (const KilnProfile *profile)
{
  return profile && profile->n_samples > 0 && !profile->recording.damage;
}

static void
follow_growth (KilnLoader *self)
{
  if (self->state.growing && self->has_grown && !self->pause_source
      && !kiln_job_is_pending (self->load_job))
    start_load (self, CAUSE_FILE_GREW);
}

static void
on_pause_over (gpointer self)
{
  KILN_LOADER (self)->pause_source = 0;
  follow_growth (self);
}

static void
load_deliver (gpointer owner, gpointer request)
{
  KilnLoader *self = owner;
  Load *load = request;

  /* A writer that pauses looks like one that has finished, until its file is read. */
  self->state.outdated = load->cause != CAUSE_USER && self->is_whole && !is_whole (load->profile);
  /* Loading takes half the time of one core at most. */
  if (load->is_growing && !self->pause_source)
    self->pause_source = g_timeout_add_once (
        MAX (GROWTH_MS, (g_get_monotonic_time () - load->start_time) / G_TIME_SPAN_MILLISECOND),
        on_pause_over, self);
  if (!self->state.outdated)
    {
      g_clear_error (&self->state.error);
      self->state.error = g_steal_pointer (&load->error);
    }
  if (!self->state.outdated && load->profile)
    {
      g_clear_pointer (&self->loaded, kiln_profile_unref);
      self->loaded = g_steal_pointer (&load->profile);
      self->is_whole = !load->is_growing && is_whole (self->loaded);
      publish (self);
      if (load->cause != CAUSE_FILES_FETCHED && !load->is_growing)
        start_fetch (self);
    }
  load_free (load);
  announce (self);
}

void
kiln_loader_reload (KilnLoader *self)
{
  start_load (self, CAUSE_USER);
  announce (self);
}

void
kiln_loader_cancel (KilnLoader *self)
{
  self->declines_fetching |= !self->state.loading && self->state.fetching;
  kiln_job_cancel (self->state.loading ? self->load_job : self->fetch_job);
  announce (self);
}

static void
on_file_settled (gpointer data)
{
  KilnLoader *self = data;

  self->settle_source = 0;
  self->state.growing = false;
  if (self->follows)
    start_load (self, CAUSE_FILE_CHANGED);
  else
    self->state.outdated = true;
  announce (self);
}

static void
on_file_event (KilnLoader *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_ATTRIBUTE_CHANGED)
    return;
  g_clear_handle_id (&self->settle_source, g_source_remove);
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT && !self->has_recorder)
    self->settle_source = g_timeout_add_once (SETTLE_MS, on_file_settled, self);
  if (event != G_FILE_MONITOR_EVENT_CHANGED)
    return;
  self->has_grown = true;
  self->state.growing |= self->follows && !self->is_whole && !self->state.loading;
  follow_growth (self);
}

static void
set_paths (KilnLoader *self, const char *const *paths)
{
  KilnLoaderState *state = &self->state;
  g_autofree char *name = g_str_equal (paths[0], "-") ? g_strdup (_ ("Standard Input"))
                                                      : g_filename_display_basename (paths[0]);

  g_strfreev (self->paths);
  self->paths = g_strdupv ((char **) paths);
  for (char **path = self->paths; *path; path++)
    {
      g_autofree char *given = *path;
      *path = g_str_equal (given, "-") ? g_strdup (given) : g_canonicalize_filename (given, NULL);
    }
  g_free (state->name);
  /* Translators: a file's name, and the number of other files that are read with it. */
  state->name = paths[1]
                    ? g_strdup_printf (_ ("%s and %u more"), name, g_strv_length (self->paths) - 1)
                    : g_steal_pointer (&name);
  g_clear_object (&state->file);
  g_clear_object (&self->monitor);
  if (g_strv_contains (paths, "-"))
    return;
  state->file = g_vfs_get_file_for_path (g_vfs_get_local (), self->paths[0]);
  self->monitor = g_file_monitor (state->file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (!self->monitor)
    return;
  g_file_monitor_set_rate_limit (self->monitor, GROWTH_MS / 2);
  g_signal_connect_object (self->monitor, "changed", G_CALLBACK (on_file_event), self,
                           G_CONNECT_SWAPPED);
}

KilnLoader *
kiln_loader_new (const char *const *paths,
                 const KilnLoadOptions *options,
                 const char *const *ownership)
{
  KilnLoader *self = g_object_new (KILN_TYPE_LOADER, NULL);

  set_paths (self, paths);
  self->ownership = g_strdupv ((char **) ownership);
  copy_options (options, &self->options);
  kiln_loader_reload (self);
  return self;
}

void
kiln_loader_begin_growth (KilnLoader *self)
{
  self->has_recorder = self->state.growing = true;
  kiln_loader_reload (self);
}

void
kiln_loader_end_growth (KilnLoader *self, const char *path)
{
  self->has_recorder = self->state.growing = false;
  set_paths (self, (const char *[]){ path, NULL });
  kiln_loader_reload (self);
}

const KilnLoaderState *
kiln_loader_get_state (KilnLoader *self)
{
  return &self->state;
}

KilnLoadOptions *
kiln_loader_get_options (KilnLoader *self)
{
  return &self->options;
}

void
kiln_loader_set_follows (KilnLoader *self, bool follows)
{
  self->follows = follows;
}

void
kiln_loader_set_ownership (KilnLoader *self, const char *const *ownership)
{
  g_strfreev (self->ownership);
  self->ownership = g_strdupv ((char **) ownership);
  if (self->loaded)
    publish (self);
  announce (self);
}

char *
kiln_loader_get_progress (KilnLoader *self, double *fraction)
{
  const char *stages[] = { [KILN_LOAD_UNPACKING] = _ ("Unpacking"),
                           [KILN_LOAD_READING] = _ ("Reading samples and their stacks"),
                           [KILN_LOAD_NAMING] = _ ("Looking up names") };

  *fraction = self->state.loading    ? self->load->fraction
              : self->state.fetching ? self->fetch->fraction
                                     : 1;
  if (self->state.loading || !self->state.fetching)
    return g_strdup (stages[self->state.loading ? self->load->stage : KILN_LOAD_NAMING]);

  const char *binary = self->fetch->binary_name;
  g_autofree char *name = binary ? kiln_format_printable (binary) : NULL;
  return name ? g_strdup_printf (_ ("Downloading debug information for %s"), name)
              : g_strdup (_ ("Looking for debug information on the network"));
}

static void
kiln_loader_finalize (GObject *object)
{
  KilnLoader *self = KILN_LOADER (object);

  kiln_job_free (self->load_job);
  kiln_job_free (self->fetch_job);
  g_clear_handle_id (&self->settle_source, g_source_remove);
  g_clear_handle_id (&self->pause_source, g_source_remove);
  g_clear_object (&self->monitor);
  g_clear_object (&self->state.file);
  g_free (self->state.name);
  g_clear_pointer (&self->state.codebase, kiln_codebase_unref);
  g_clear_error (&self->state.error);
  g_clear_pointer (&self->loaded, kiln_profile_unref);
  g_strfreev (self->paths);
  g_strfreev (self->ownership);
  kiln_load_options_clear (&self->options);
  G_OBJECT_CLASS (kiln_loader_parent_class)->finalize (object);
}

static void
kiln_loader_class_init (KilnLoaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kiln_loader_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
kiln_loader_init (KilnLoader *self)
{
  self->load_job = kiln_job_new (&(KilnJobFuncs){ load_run, load_deliver, load_free }, self);
  self->fetch_job = kiln_job_new (&(KilnJobFuncs){ fetch_run, fetch_deliver, fetch_free }, self);
}
