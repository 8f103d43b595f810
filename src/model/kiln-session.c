#include "model/kiln-session.h"

#include "analysis/kiln-names.h"
#include "analysis/kiln-ownership.h"

#define GROWTH_POLL_MS 50

struct _KilnSession
{
  GObject parent_instance;

  const KilnLoadOptions *options;
  const char *const *ownership;
  GSettings *settings;
  KilnLoader *loader, *base;
  KilnDocument *document;
  KilnQuery *first_query;
  GError *query_error;

  KilnRecorder *recorder;
  KilnRecordPlan *plan; /* of the file that the loader was started for */
  KilnLoader *recorded; /* that loader; only to compare, since it may be swapped */
  bool awaits_counted;
  char *base_path;
  guint growth_source; /* until the recorder's file has something to show */
};

G_DEFINE_FINAL_TYPE (KilnSession, kiln_session, G_TYPE_OBJECT)

/* Returns: (nullable). */
static KilnCodebase *
get_codebase (KilnLoader *loader)
{
  return loader ? kiln_loader_get_state (loader)->codebase : NULL;
}

static bool
has_samples (KilnLoader *loader)
{
  return get_codebase (loader) && get_codebase (loader)->profile->n_samples > 0;
}

static void
make_document (KilnSession *self)
{
  KilnCodebase *codebase = get_codebase (self->loader);
  g_autoptr (KilnQuery) query = g_steal_pointer (&self->first_query);

  if (query && !kiln_query_resolve (query, codebase->profile, &self->query_error))
    g_clear_pointer (&query, kiln_query_free);
  if (!query)
    query = kiln_query_new ();
  if (!query->event && !query->where && !query->cost_field && query->grouping != KILN_GROUP_FIELD)
    {
      g_autoptr (GPtrArray) measures = kiln_measures_list (codebase->profile);
      const KilnMeasure *opening = kiln_measures_find_opening (measures, codebase->profile);

      query->event =
          opening != kiln_measures_find (measures, NULL) ? g_strdup (opening->name) : NULL;
    }
  /* Among a runtime's own frames, those of the user's scripts could hardly be found. */
  if (query->transforms->len == 0 && kiln_profile_has_own_scripts (codebase->profile))
    kiln_query_add_transform (query, KILN_TRANSFORM_OWN_CODE, NULL);
  self->document = kiln_document_new (codebase, query);
}

/* Selects the function whose calls are being counted, as soon as there is one. */
static void
select_counted (KilnSession *self)
{
  g_auto (GStrv) parts = g_strsplit (self->plan->counted[0], "@", 2);
  uint32_t function = parts[0] ? kiln_function_find (kiln_document_get_profile (self->document),
                                                     parts[0], false, NULL)
                               : KILN_NONE;

  self->awaits_counted = function == KILN_NONE;
  if (!self->awaits_counted)
    kiln_document_select (self->document, function);
}

static void
update (KilnSession *self)
{
  if (has_samples (self->loader) && !self->document)
    make_document (self);
  if (has_samples (self->loader))
    kiln_document_set_profiles (self->document, get_codebase (self->loader),
                                get_codebase (self->base) ? get_codebase (self->base)->profile
                                                          : NULL);
  if (has_samples (self->loader) && self->awaits_counted)
    select_counted (self);
  g_signal_emit_by_name (self, "changed");
}

/* Returns: (transfer full): @given: (nullable), with the list @key of the settings @before or
 * after.
 */
static GStrv
join_with_setting (KilnSession *self, const char *const *given, const char *key, bool before)
{
  g_autoptr (GVariant) value = g_settings_get_value (self->settings, key);
  g_autofree const char **stored = g_variant_get_bytestring_array (value, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (given && !before)
    g_strv_builder_addv (builder, (const char **) given);
  g_strv_builder_addv (builder, stored);
  if (given && before)
    g_strv_builder_addv (builder, (const char **) given);
  return g_strv_builder_end (builder);
}

static void
on_settings_changed (KilnSession *self, const char *key)
{
  g_auto (GStrv) ownership = join_with_setting (self, self->ownership, "ownership", true);
  KilnLoader *loaders[] = { self->loader, self->base };

  for (size_t i = 0; i < G_N_ELEMENTS (loaders); i++)
    if (loaders[i] && g_str_equal (key, "ownership"))
      kiln_loader_set_ownership (loaders[i], (const char *const *) ownership);
    else if (loaders[i] && g_str_equal (key, "reload-on-change"))
      kiln_loader_set_follows (loaders[i], g_settings_get_boolean (self->settings, key));
}

/* Replaces *@loader with one of @paths: (nullable). */
static void
replace_loader (KilnSession *self,
                KilnLoader **loader,
                const char *const *paths,
                const KilnLoadOptions *options)
{
  g_auto (GStrv) ownership = join_with_setting (self, self->ownership, "ownership", true);

  if (*loader)
    g_signal_handlers_disconnect_by_data (*loader, self);
  g_clear_object (loader);
  if (!paths)
    return;
  *loader = kiln_loader_new (paths, options, (const char *const *) ownership);
  kiln_loader_set_follows (*loader, g_settings_get_boolean (self->settings, "reload-on-change"));
  g_signal_connect_swapped (*loader, "changed", G_CALLBACK (update), self);
}

static void
drop_recorder (KilnSession *self)
{
  if (self->recorder)
    {
      g_signal_handlers_disconnect_by_data (self->recorder, self);
      kiln_recorder_stop (self->recorder);
    }
  g_clear_object (&self->recorder);
  g_clear_handle_id (&self->growth_source, g_source_remove);
  g_clear_pointer (&self->base_path, g_free);
}

static void
close_all (KilnSession *self)
{
  g_clear_pointer (&self->plan, kiln_record_plan_free);
  self->awaits_counted = false;
  self->recorded = NULL;
  replace_loader (self, &self->loader, NULL, NULL);
  replace_loader (self, &self->base, NULL, NULL);
  g_clear_object (&self->document);
  g_clear_pointer (&self->first_query, kiln_query_free);
  g_clear_error (&self->query_error);
}

KilnSession *
kiln_session_new (const KilnLoadOptions *options, const char *const *ownership, GSettings *settings)
{
  KilnSession *self = g_object_new (KILN_TYPE_SESSION, NULL);

  self->options = options;
  self->ownership = ownership;
  self->settings = g_object_ref (settings);
  g_signal_connect_object (settings, "changed", G_CALLBACK (on_settings_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

KilnSession *
kiln_session_new_like (KilnSession *self)
{
  return kiln_session_new (self->options, self->ownership, self->settings);
}

static void
open_paths (KilnSession *self, const char *const *paths, const KilnQuery *query)
{
  KilnLoadOptions options = *self->options;
  g_auto (GStrv) debug_dirs = join_with_setting (
      self, (const char *const *) options.paths.debug_dirs, "debug-folders", false);

  close_all (self);
  options.paths.debug_dirs = debug_dirs;
  self->first_query = query ? kiln_query_copy (query) : NULL;
  replace_loader (self, &self->loader, paths, &options);
  update (self);
}

void
kiln_session_open (KilnSession *self, const char *const *paths, const KilnQuery *query)
{
  drop_recorder (self);
  open_paths (self, paths, query);
}

static void
open_recorded (KilnSession *self, const char *path)
{
  g_clear_handle_id (&self->growth_source, g_source_remove);
  open_paths (self, (const char *[]){ path, NULL }, NULL);
  self->plan = kiln_record_plan_copy (kiln_recorder_get_plan (self->recorder));
  self->recorded = self->loader;
  self->awaits_counted = self->plan->counted != NULL;
}

static gboolean
await_growth (gpointer data)
{
  KilnSession *self = data;
  const char *path = kiln_recorder_get_growing_path (self->recorder);

  if (path)
    {
      open_recorded (self, path);
      kiln_loader_begin_growth (self->loader);
    }
  return G_SOURCE_CONTINUE;
}

static void
on_recorded (KilnSession *self, const GError *error)
{
  const KilnRecordPlan *plan = kiln_recorder_get_plan (self->recorder);
  g_autofree char *path = kiln_record_plan_resolve (plan, plan->output);

  if (!self->growth_source && self->recorded)
    kiln_loader_end_growth (self->recorded, path);
  else if (!error && !kiln_recorder_was_signalled (self->recorder))
    open_recorded (self, path);
  g_clear_handle_id (&self->growth_source, g_source_remove);
  if (!error && self->base_path && self->loader == self->recorded && self->loader)
    kiln_session_compare (self, self->base_path);
  update (self);
}

/* The application outlives its windows until perf has ended and the probes are gone. */
static void
release_application (KilnRecorder *recorder, const GError *error, GApplication *application)
{
  if (kiln_recorder_was_signalled (recorder))
    g_action_group_activate_action (G_ACTION_GROUP (application), "quit", NULL);
  g_application_release (application);
}

void
kiln_session_record (KilnSession *self, KilnRecordPlan *plan, const char *base_path)
{
  GApplication *application = g_application_get_default ();

  drop_recorder (self);
  self->recorder = kiln_recorder_new (plan, true);
  self->base_path = g_strdup (base_path);
  self->growth_source = g_timeout_add (GROWTH_POLL_MS, await_growth, self);
  g_signal_connect_swapped (self->recorder, "finished", G_CALLBACK (on_recorded), self);
  if (application)
    {
      g_application_hold (application);
      g_signal_connect (self->recorder, "finished", G_CALLBACK (release_application), application);
    }
  update (self);
}

bool
kiln_session_is_recording (KilnSession *self)
{
  return self->recorder && kiln_recorder_is_running (self->recorder);
}

KilnRecorder *
kiln_session_get_recorder (KilnSession *self)
{
  return self->recorder;
}

const KilnRecordPlan *
kiln_session_get_plan (KilnSession *self)
{
  return self->plan;
}

void
kiln_session_compare (KilnSession *self, const char *path)
{
  if (self->base == self->recorded)
    self->recorded = NULL;
  replace_loader (self, &self->base, path ? (const char *[]){ path, NULL } : NULL,
                  kiln_loader_get_options (self->loader));
  update (self);
}

void
kiln_session_swap (KilnSession *self)
{
  KilnLoader *later = self->base;

  self->base = self->loader;
  self->loader = later;
  update (self);
}

void
kiln_session_reload (KilnSession *self)
{
  KilnLoader *loaders[] = { self->loader, self->base };

  for (size_t i = 0; i < G_N_ELEMENTS (loaders); i++)
    if (loaders[i] && kiln_loader_get_state (loaders[i])->file)
      kiln_loader_reload (loaders[i]);
}

void
kiln_session_add_debug_path (KilnSession *self, const char *path)
{
  KilnSearchPaths *paths = &kiln_loader_get_options (self->loader)->paths;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) before = paths->debug_dirs;

  g_strv_builder_add (builder, path);
  g_strv_builder_addv (builder, (const char **) before);
  paths->debug_dirs = g_strv_builder_end (builder);
  kiln_loader_reload (self->loader);
}

void
kiln_session_choose_recording (KilnSession *self, const char *name)
{
  KilnLoadOptions *options = kiln_loader_get_options (self->loader);

  g_free (options->recording);
  options->recording = g_strdup (name);
  kiln_loader_reload (self->loader);
}

void
kiln_session_set_repair (KilnSession *self, bool repair)
{
  kiln_loader_get_options (self->loader)->no_repair = !repair;
  if (self->base)
    kiln_loader_get_options (self->base)->no_repair = !repair;
  kiln_session_reload (self);
}

void
kiln_session_cancel (KilnSession *self)
{
  if (self->loader && kiln_loader_get_state (self->loader)->loading && !get_codebase (self->loader))
    kiln_session_open (self, NULL, NULL);
  else if (self->loader)
    kiln_loader_cancel (self->loader);
}

void
kiln_session_set_own (KilnSession *self, const char *pattern, bool own)
{
  g_auto (GStrv) rules = join_with_setting (self, NULL, "ownership", true);

  kiln_ownership_add_rule (&rules, pattern, own);
  g_settings_set_value (self->settings, "ownership",
                        g_variant_new_bytestring_array ((const char *const *) rules, -1));
}

KilnLoader *
kiln_session_get_loader (KilnSession *self)
{
  return self->loader;
}

KilnLoader *
kiln_session_get_base (KilnSession *self)
{
  return self->base;
}

KilnDocument *
kiln_session_get_document (KilnSession *self)
{
  return has_samples (self->loader) ? self->document : NULL;
}

const GError *
kiln_session_get_query_error (KilnSession *self)
{
  return self->query_error;
}

char *
kiln_session_find_sibling (KilnSession *self, const char *name)
{
  GFile *file = self->loader ? kiln_loader_get_state (self->loader)->file : NULL;
  g_autoptr (GFile) folder = file ? g_file_get_parent (file) : NULL;
  g_autoptr (GFile) sibling = folder ? g_file_get_child (folder, name) : NULL;

  return sibling && !g_file_equal (sibling, file) && g_file_query_exists (sibling, NULL)
             ? g_file_get_path (sibling)
             : NULL;
}

static bool
is_working (KilnLoader *loader)
{
  return loader
         && (kiln_loader_get_state (loader)->loading || kiln_loader_get_state (loader)->fetching);
}

bool
kiln_session_is_busy (KilnSession *self)
{
  return is_working (self->loader) || is_working (self->base)
         || (self->document && kiln_document_is_busy (self->document));
}

static void
kiln_session_finalize (GObject *object)
{
  drop_recorder (KILN_SESSION (object));
  close_all (KILN_SESSION (object));
  g_object_unref (KILN_SESSION (object)->settings);
  G_OBJECT_CLASS (kiln_session_parent_class)->finalize (object);
}

static void
kiln_session_class_init (KilnSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kiln_session_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
kiln_session_init (KilnSession *self)
{
}
