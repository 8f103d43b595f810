#include "model/kiln-document.h"

#include "analysis/kiln-names.h"
#include "analysis/kiln-path.h"

#define MAX_STEPS 200

typedef struct
{
  KilnQuery *query;
  uint32_t function;
  GArray *zoom;
  KilnAspects cause; /* what set it apart from the step before */
} Step;

typedef struct
{
  KilnProfile *profile;
  KilnQuery *query;
  KilnProfile *base;
  KilnAnalysis *analysis;
  KilnDiff *diff;
  GError *refusal;
} Request;

struct _KilnDocument
{
  GObject parent_instance;

  KilnProfile *profile;
  KilnSearchPaths paths;
  GArray *steps;
  uint32_t position;
  bool amending;
  char *search;
  uint32_t mark;
  GActionMap *options;
  KilnProfile *base;
  KilnJob *job;
  Request *answered; /* NULL while the current query is being answered */
  GPtrArray *watched_jobs;
};

G_DEFINE_FINAL_TYPE (KilnDocument, kiln_document, G_TYPE_OBJECT)

gboolean
kiln_cancellable_is_cancelled (gpointer cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static void
step_clear (gpointer data)
{
  Step *step = data;

  kiln_query_free (step->query);
  g_array_unref (step->zoom);
}

static Step *
get_step (KilnDocument *self)
{
  return &g_array_index (self->steps, Step, self->position);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->analysis, kiln_analysis_unref);
  g_clear_pointer (&request->diff, kiln_diff_unref);
  g_clear_pointer (&request->base, kiln_profile_unref);
  g_clear_error (&request->refusal);
  kiln_query_free (request->query);
  kiln_profile_unref (request->profile);
  g_free (request);
}

static void
request_run (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (request->base)
    request->diff = kiln_diff_new (request->base, request->profile, request->query,
                                   KILN_CANCEL (cancellable), &request->refusal);
  request->analysis = request->diff ? kiln_analysis_ref (request->diff->after)
                                    : kiln_analysis_new (request->profile, request->query,
                                                         KILN_CANCEL (cancellable));
}

static void
announce (KilnDocument *self, KilnAspects aspects)
{
  if (aspects & KILN_ASPECT_QUERY)
    {
      Request *request = g_new0 (Request, 1);

      request->profile = kiln_profile_ref (self->profile);
      request->query = kiln_query_copy (get_step (self)->query);
      request->base = self->base ? kiln_profile_ref (self->base) : NULL;
      g_clear_pointer (&self->answered, request_free);
      kiln_job_submit (self->job, request);
    }
  if ((aspects & KILN_ASPECT_SELECTION) && self->mark)
    {
      self->mark = 0;
      aspects |= KILN_ASPECT_MARK;
    }
  g_signal_emit_by_name (self, "changed", aspects);
}

static void
request_deliver (gpointer owner, gpointer data)
{
  KILN_DOCUMENT (owner)->answered = data;
  announce (owner, KILN_ASPECT_ANALYSIS);
}

KilnDocument *
kiln_document_new (const KilnProfile *profile, const KilnSearchPaths *paths, const KilnQuery *query)
{
  KilnDocument *self = g_object_new (KILN_TYPE_DOCUMENT, NULL);
  Step first = { kiln_query_copy (query), KILN_NONE,
                 g_array_new (FALSE, FALSE, sizeof (uint32_t)) };

  self->profile = kiln_profile_ref (profile);
  kiln_search_paths_copy (paths, &self->paths);
  g_array_append_val (self->steps, first);
  announce (self, KILN_ASPECT_QUERY);
  return self;
}

static bool
has_thread (const KilnProfile *profile, const GArray *ids, bool pids)
{
  for (uint32_t i = 0; i < profile->n_threads; i++)
    for (uint32_t j = 0; j < ids->len; j++)
      if (g_array_index (ids, uint32_t, j)
          == (pids ? profile->threads[i].pid : profile->threads[i].tid))
        return true;
  return false;
}

KilnDocument *
kiln_document_new_reloaded (const KilnProfile *profile,
                            const KilnSearchPaths *paths,
                            KilnDocument *previous)
{
  const Step *before = get_step (previous);
  g_autoptr (KilnQuery) query = kiln_query_copy (before->query);

  /* Another run of the program has other process and thread ids. */
  if (query->pids && !has_thread (profile, query->pids, true))
    g_clear_pointer (&query->pids, g_array_unref);
  if (query->tids && !has_thread (profile, query->tids, false))
    g_clear_pointer (&query->tids, g_array_unref);

  KilnDocument *self = kiln_document_new (profile, paths, query);
  Step *step = get_step (self);

  if (kiln_document_get_selection (previous) != KILN_NONE)
    step->function = kiln_function_find_again (previous->profile, before->function, profile);
  g_array_unref (step->zoom);
  step->zoom = kiln_path_find_again (previous->profile, before->zoom, profile);
  self->search = g_strdup (previous->search);
  g_set_object (&self->options, previous->options);
  return self;
}

/* Returns: the step that is to take a change of @cause. */
static Step *
begin_step (KilnDocument *self, KilnAspects cause)
{
  const Step *current = get_step (self);

  g_array_set_size (self->steps, self->position + 1);
  if (!self->amending || current->cause != cause)
    {
      Step next = { kiln_query_copy (current->query), current->function,
                    g_array_ref (current->zoom), cause };

      g_array_append_val (self->steps, next);
      if (self->steps->len > MAX_STEPS)
        g_array_remove_index (self->steps, 0);
      self->position = self->steps->len - 1;
    }
  return get_step (self);
}

const KilnProfile *
kiln_document_get_profile (KilnDocument *self)
{
  return self->profile;
}

const KilnSearchPaths *
kiln_document_get_search_paths (KilnDocument *self)
{
  return &self->paths;
}

const KilnQuery *
kiln_document_get_query (KilnDocument *self)
{
  return get_step (self)->query;
}

void
kiln_document_set_query (KilnDocument *self, KilnQuery *query)
{
  if (kiln_query_equal (query, get_step (self)->query))
    {
      kiln_query_free (query);
      return;
    }

  Step *step = begin_step (self, KILN_ASPECT_QUERY);
  kiln_query_free (step->query);
  step->query = query;
  announce (self, KILN_ASPECT_QUERY);
}

const KilnAnalysis *
kiln_document_get_analysis (KilnDocument *self)
{
  return self->answered ? self->answered->analysis : NULL;
}

void
kiln_document_set_base (KilnDocument *self, const KilnProfile *base)
{
  if (base == self->base)
    return;
  g_clear_pointer (&self->base, kiln_profile_unref);
  self->base = base ? kiln_profile_ref (base) : NULL;
  for (uint32_t i = 0; i < self->steps->len; i++)
    if (g_array_index (self->steps, Step, i).function >= self->profile->n_functions)
      g_array_index (self->steps, Step, i).function = KILN_NONE;
  announce (self, KILN_ASPECT_QUERY);
}

const KilnDiff *
kiln_document_get_diff (KilnDocument *self)
{
  return self->answered ? self->answered->diff : NULL;
}

const GError *
kiln_document_get_refusal (KilnDocument *self)
{
  return self->answered ? self->answered->refusal : NULL;
}

const KilnDiffRow *
kiln_document_get_selected_change (KilnDocument *self)
{
  const KilnDiff *diff = kiln_document_get_diff (self);
  uint32_t id = get_step (self)->function;

  if (!diff || id == KILN_NONE)
    return NULL;
  if (id < self->profile->n_functions)
    return kiln_diff_find_row (diff, id);
  for (uint32_t i = 0; i < diff->n_rows; i++)
    if (kiln_diff_row_get_id (diff, &diff->rows[i]) == id)
      return &diff->rows[i];
  return NULL;
}

uint32_t
kiln_document_get_selection (KilnDocument *self)
{
  return get_step (self)->function < self->profile->n_functions ? get_step (self)->function
                                                                : KILN_NONE;
}

void
kiln_document_select (KilnDocument *self, uint32_t function)
{
  if (function == get_step (self)->function)
    return;
  begin_step (self, KILN_ASPECT_SELECTION)->function = function;
  announce (self, KILN_ASPECT_SELECTION);
}

const GArray *
kiln_document_get_zoom (KilnDocument *self)
{
  return get_step (self)->zoom;
}

static bool
paths_equal (const GArray *a, const GArray *b)
{
  return a->len == b->len
         && (a->len == 0 || memcmp (a->data, b->data, a->len * sizeof (uint32_t)) == 0);
}

void
kiln_document_set_zoom (KilnDocument *self, GArray *path)
{
  g_autoptr (GArray) zoom = path ? path : g_array_new (FALSE, FALSE, sizeof (uint32_t));

  if (paths_equal (zoom, get_step (self)->zoom))
    return;

  Step *step = begin_step (self, KILN_ASPECT_ZOOM);
  g_array_unref (step->zoom);
  step->zoom = g_steal_pointer (&zoom);
  announce (self, KILN_ASPECT_ZOOM);
}

void
kiln_document_zoom_out (KilnDocument *self)
{
  GArray *wider = NULL;

  for (uint32_t i = self->position; i-- > 0 && !wider;)
    if (g_array_index (self->steps, Step, i).zoom->len < get_step (self)->zoom->len)
      wider = g_array_ref (g_array_index (self->steps, Step, i).zoom);
  kiln_document_set_zoom (self, wider);
}

GActionMap *
kiln_document_get_options (KilnDocument *self)
{
  return self->options;
}

GAction *
kiln_document_ensure_option (KilnDocument *self, const char *name, GVariant *value)
{
  bool is_string = g_variant_is_of_type (value, G_VARIANT_TYPE_STRING);
  g_autoptr (GSimpleAction) fresh =
      g_simple_action_new_stateful (name, is_string ? G_VARIANT_TYPE_STRING : NULL, value);

  if (!g_action_map_lookup_action (self->options, name))
    g_action_map_add_action (self->options, G_ACTION (fresh));
  return g_action_map_lookup_action (self->options, name);
}

const char *
kiln_document_get_search (KilnDocument *self)
{
  return self->search;
}

void
kiln_document_set_search (KilnDocument *self, const char *pattern)
{
  if (pattern && !*pattern)
    pattern = NULL;
  if (g_strcmp0 (pattern, self->search) == 0)
    return;
  g_free (self->search);
  self->search = g_strdup (pattern);
  announce (self, KILN_ASPECT_SEARCH);
}

uint32_t
kiln_document_get_mark (KilnDocument *self)
{
  return self->mark;
}

void
kiln_document_set_mark (KilnDocument *self, uint32_t parts)
{
  if (parts == self->mark)
    return;
  self->mark = parts;
  announce (self, KILN_ASPECT_MARK);
}

void
kiln_document_set_amending (KilnDocument *self, bool amending)
{
  self->amending = amending;
}

bool
kiln_document_can_go (KilnDocument *self, int steps)
{
  int64_t target = (int64_t) self->position + steps;

  return target >= 0 && target < self->steps->len;
}

void
kiln_document_go (KilnDocument *self, int steps)
{
  if (!kiln_document_can_go (self, steps))
    return;

  const Step *from = get_step (self);
  self->position += steps;
  const Step *to = get_step (self);

  announce (self, (kiln_query_equal (from->query, to->query) ? 0 : KILN_ASPECT_QUERY)
                      | (from->function == to->function ? 0 : KILN_ASPECT_SELECTION)
                      | (paths_equal (from->zoom, to->zoom) ? 0 : KILN_ASPECT_ZOOM));
}

void
kiln_document_watch_job (KilnDocument *self, KilnJob *job)
{
  g_ptr_array_add (self->watched_jobs, job);
}

void
kiln_document_unwatch_job (KilnDocument *self, KilnJob *job)
{
  g_ptr_array_remove_fast (self->watched_jobs, job);
}

bool
kiln_document_is_busy (KilnDocument *self)
{
  for (uint32_t i = 0; i < self->watched_jobs->len; i++)
    if (kiln_job_is_pending (self->watched_jobs->pdata[i]))
      return true;
  return kiln_job_is_pending (self->job);
}

static void
kiln_document_finalize (GObject *object)
{
  KilnDocument *self = KILN_DOCUMENT (object);

  kiln_job_free (self->job);
  g_ptr_array_unref (self->watched_jobs);
  g_object_unref (self->options);
  g_clear_pointer (&self->answered, request_free);
  g_clear_pointer (&self->base, kiln_profile_unref);
  g_array_unref (self->steps);
  g_free (self->search);
  kiln_search_paths_clear (&self->paths);
  kiln_profile_unref (self->profile);
  G_OBJECT_CLASS (kiln_document_parent_class)->finalize (object);
}

static void
kiln_document_class_init (KilnDocumentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kiln_document_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
kiln_document_init (KilnDocument *self)
{
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_array_set_clear_func (self->steps, step_clear);
  self->job = kiln_job_new (&(KilnJobFuncs){ request_run, request_deliver, request_free }, self);
  self->watched_jobs = g_ptr_array_new ();
  self->options = G_ACTION_MAP (g_simple_action_group_new ());
}
