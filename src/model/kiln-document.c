#include "model/kiln-document.h"

#include "analysis/kiln-names.h"
#include "profile/kiln-id-map.h"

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
  KilnAnalysis *analysis;
  KilnDiff *diff;
  GError *refusal;
} Answer;

typedef struct
{
  KilnProfile *profile;
  KilnProfile *base;
  KilnQuery *query;
  Answer last; /* whose shapes are used again */
  Answer answer;
} Request;

struct _KilnDocument
{
  GObject parent_instance;

  KilnCodebase *codebase;
  const KilnProfile *profile; /* that of the codebase */
  KilnProfile *base;
  GArray *steps;
  uint32_t position;
  bool amending;
  char *search;
  uint32_t mark;
  KilnFindings *findings; /* (nullable): those with the one that is shown */
  uint32_t finding;
  KilnCost *finding_sums;
  uint64_t goal;
  GActionMap *options;
  KilnOrder orders[KILN_N_TABLES];
  KilnJob *job;
  Answer answer;        /* the last that arrived */
  KilnResults *results; /* NULL while the current query is being answered */
  GPtrArray *watched_jobs;
};

G_DEFINE_FINAL_TYPE (KilnDocument, kiln_document, G_TYPE_OBJECT)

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
answer_clear (Answer *answer)
{
  g_clear_pointer (&answer->analysis, kiln_analysis_unref);
  g_clear_pointer (&answer->diff, kiln_diff_unref);
  g_clear_error (&answer->refusal);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  answer_clear (&request->last);
  answer_clear (&request->answer);
  g_clear_pointer (&request->base, kiln_profile_unref);
  kiln_query_free (request->query);
  kiln_profile_unref (request->profile);
  g_free (request);
}

static void
request_run (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const KilnCancel *cancel = KILN_CANCEL (cancellable);
  const KilnAnalysis *known = request->last.analysis;
  Answer *answer = &request->answer;

  if (request->last.diff && request->last.diff->before->profile == request->profile)
    known = request->last.diff->before;
  answer->analysis = known && known->profile == request->profile
                         ? kiln_analysis_derive (known, request->query, cancel)
                         : kiln_analysis_new (request->profile, request->query, cancel);
  if (answer->analysis && request->base)
    answer->diff = kiln_diff_new (request->base, answer->analysis, request->last.diff, cancel,
                                  &answer->refusal);
}

/* Returns: whether the current query differs from that of the analysis in its limit alone. */
static bool
has_other_limit (KilnDocument *self)
{
  KilnQuery query = *get_step (self)->query;

  if (!self->results || self->base
      || query.percent_limit == self->answer.analysis->query->percent_limit)
    return false;
  query.percent_limit = self->answer.analysis->query->percent_limit;
  return kiln_query_equal (&query, self->answer.analysis->query);
}

static void
announce (KilnDocument *self, KilnAspects aspects)
{
  if ((aspects & KILN_ASPECT_QUERY) && has_other_limit (self))
    {
      g_autoptr (KilnAnalysis) before = self->answer.analysis;

      self->answer.analysis = kiln_analysis_derive (before, get_step (self)->query, NULL);
      aspects ^= KILN_ASPECT_QUERY | KILN_ASPECT_LIMIT;
    }
  if (aspects & KILN_ASPECT_QUERY)
    {
      Request *request = g_new0 (Request, 1);

      request->profile = kiln_profile_ref (self->profile);
      request->base = self->base ? kiln_profile_ref (self->base) : NULL;
      request->query = kiln_query_copy (get_step (self)->query);
      request->last.analysis =
          self->answer.analysis ? kiln_analysis_ref (self->answer.analysis) : NULL;
      request->last.diff = self->answer.diff ? kiln_diff_ref (self->answer.diff) : NULL;
      g_clear_pointer (&self->results, kiln_results_unref);
      kiln_job_submit (self->job, request);
    }
  if ((aspects & KILN_ASPECT_SELECTION) && self->mark)
    {
      self->mark = 0;
      aspects |= KILN_ASPECT_MARK;
    }
  if ((aspects & (KILN_ASPECT_SELECTION | KILN_ASPECT_QUERY)) && self->findings)
    {
      g_clear_pointer (&self->findings, kiln_findings_unref);
      aspects |= KILN_ASPECT_MARK;
    }
  g_signal_emit_by_name (self, "changed", aspects);
}

static void
request_deliver (gpointer owner, gpointer data)
{
  KilnDocument *self = owner;
  Request *request = data;

  answer_clear (&self->answer);
  self->answer = request->answer;
  self->results = kiln_results_new ();
  request->answer = (Answer){ 0 };
  request_free (request);
  announce (self, KILN_ASPECT_ANALYSIS);
}

KilnDocument *
kiln_document_new (const KilnCodebase *codebase, const KilnQuery *query)
{
  KilnDocument *self = g_object_new (KILN_TYPE_DOCUMENT, NULL);
  Step first = { kiln_query_copy (query), KILN_NONE,
                 g_array_new (FALSE, FALSE, sizeof (uint32_t)) };

  self->codebase = kiln_codebase_ref (codebase);
  self->profile = codebase->profile;
  g_array_append_val (self->steps, first);
  kiln_document_ensure_option (self, "all-events", g_variant_new_boolean (TRUE));
  kiln_document_ensure_option (self, "tree-mode", g_variant_new_string ("top-down"));
  kiln_document_ensure_option (self, "changes", g_variant_new_string ("absolute"));
  announce (self, KILN_ASPECT_QUERY);
  return self;
}

/* Finds the functions of one profile in another, each once. */
typedef struct
{
  const KilnProfile *from, *to;
  KilnIdMap found; /* one more than the function, so that KILN_NONE can be stored */
} Translation;

static uint32_t
translate_function (Translation *translation, uint32_t function)
{
  uint32_t known = kiln_id_map_lookup (&translation->found, function, 0);

  if (function >= translation->from->n_functions)
    return KILN_NONE;
  if (known == KILN_NONE)
    known = kiln_id_map_intern (
        &translation->found, function, 0,
        kiln_function_find_again (translation->from, function, translation->to) + 1);
  return known - 1;
}

/* Takes those of @ids: (nullable) out that @profile lacks; they are of processes if @pids. */
static void
drop_missing_ids (GArray *ids, bool pids, const KilnProfile *profile)
{
  for (uint32_t i = ids ? ids->len : 0; i-- > 0;)
    {
      const KilnThread *thread = profile->threads, *end = thread + profile->n_threads;

      while (thread < end && (pids ? thread->pid : thread->tid) != g_array_index (ids, uint32_t, i))
        thread++;
      if (thread == end)
        g_array_remove_index (ids, i);
    }
}

static void
translate_step (Translation *translation, Step *step)
{
  g_autoptr (GArray) zoom = step->zoom;

  kiln_query_translate (step->query, translation->from, translation->to);
  drop_missing_ids (step->query->pids, true, translation->to);
  drop_missing_ids (step->query->tids, false, translation->to);
  step->function = translate_function (translation, step->function);
  step->zoom = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  for (uint32_t i = 0; i < zoom->len; i++)
    {
      uint32_t key = g_array_index (zoom, uint32_t, i);
      uint32_t function = translate_function (translation, kiln_key_function (key));

      if (function != KILN_NONE)
        g_array_append_vals (step->zoom, &(uint32_t){ kiln_key (kiln_key_kind (key), function) },
                             1);
    }
}

void
kiln_document_set_profiles (KilnDocument *self,
                            const KilnCodebase *codebase,
                            const KilnProfile *base)
{
  if (codebase == self->codebase && base == self->base)
    return;

  g_autoptr (KilnCodebase) before = self->codebase;
  g_autoptr (KilnProfile) base_before = self->base;
  Translation translation = { self->profile, codebase->profile };

  for (Step *step = &g_array_index (self->steps, Step, 0);
       step < &g_array_index (self->steps, Step, self->steps->len); step++)
    if (codebase != before)
      translate_step (&translation, step);
    else if (step->function >= self->profile->n_functions)
      step->function = KILN_NONE;
  kiln_id_map_clear (&translation.found);
  self->codebase = kiln_codebase_ref (codebase);
  self->profile = codebase->profile;
  self->base = base ? kiln_profile_ref (base) : NULL;
  g_clear_pointer (&self->results, kiln_results_unref);
  announce (self, KILN_ASPECT_QUERY | (codebase == before ? 0 : KILN_ASPECT_PROFILE));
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
  return &self->codebase->paths;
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
  return self->results ? self->answer.analysis : NULL;
}

const KilnDiff *
kiln_document_get_diff (KilnDocument *self)
{
  return self->results ? self->answer.diff : NULL;
}

const GError *
kiln_document_get_refusal (KilnDocument *self)
{
  return self->results ? self->answer.refusal : NULL;
}

const KilnDiffRow *
kiln_document_get_selected_change (KilnDocument *self)
{
  const KilnDiff *diff = kiln_document_get_diff (self);

  return diff ? kiln_diff_find_row (diff, get_step (self)->function) : NULL;
}

bool
kiln_option_is (GAction *option, const char *value)
{
  g_autoptr (GVariant) state = g_action_get_state (option);

  return value ? g_str_equal (g_variant_get_string (state, NULL), value)
               : g_variant_get_boolean (state);
}

void
kiln_document_take_snapshot (KilnDocument *self, KilnSnapshot *snapshot)
{
  *snapshot = (KilnSnapshot){
    .codebase = kiln_codebase_ref (self->codebase),
    .analysis = kiln_analysis_ref (self->answer.analysis),
    .diff = self->answer.diff ? kiln_diff_ref (self->answer.diff) : NULL,
    .change = kiln_document_get_selected_change (self),
    .function = kiln_document_get_selection (self),
    .search = g_strdup (self->search),
    .all_events = kiln_option_is (g_action_map_lookup_action (self->options, "all-events"), NULL),
    .bottom_up =
        kiln_option_is (g_action_map_lookup_action (self->options, "tree-mode"), "bottom-up"),
    .absolute = kiln_option_is (g_action_map_lookup_action (self->options, "changes"), "absolute"),
    .results = kiln_results_ref (self->results),
  };
  memcpy (snapshot->orders, self->orders, sizeof self->orders);
}

void
kiln_document_set_order (KilnDocument *self, KilnTableKind table, KilnOrder order)
{
  self->orders[table] = order;
}

void
kiln_document_set_goal (KilnDocument *self, uint64_t address)
{
  self->goal = address;
}

uint64_t
kiln_document_take_goal (KilnDocument *self)
{
  uint64_t goal = self->goal;

  self->goal = 0;
  return goal;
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

void
kiln_document_show_finding (KilnDocument *self, const KilnFindings *findings, uint32_t row)
{
  KilnFindings *kept = findings ? kiln_findings_ref (findings) : NULL;

  if (kept && self->answer.analysis
      && (self->answer.analysis->measure != kept->analysis->measure
          || get_step (self)->query->grouping != KILN_GROUP_NONE))
    {
      KilnQuery *query = kiln_query_copy (get_step (self)->query);

      g_free (query->event);
      query->event = g_strdup (kept->analysis->measure->name);
      query->grouping = KILN_GROUP_NONE;
      kiln_document_set_query (self, query);
    }
  if (kept)
    kiln_document_set_zoom (self, NULL);
  g_clear_pointer (&self->findings, kiln_findings_unref);
  g_free (self->finding_sums);
  self->findings = kept;
  self->finding = row;
  self->finding_sums = kept ? kiln_findings_sum_slots (kept, row) : NULL;
  announce (self, KILN_ASPECT_MARK);
}

const KilnFinding *
kiln_document_get_finding (KilnDocument *self)
{
  return self->findings ? &self->findings->rows[self->finding] : NULL;
}

const KilnCost *
kiln_document_get_finding_sums (KilnDocument *self, const KilnTree *tree)
{
  const KilnTree *own = self->findings ? self->findings->analysis->tree : NULL;

  return own && own->shape == tree->shape && kiln_cost_compare (own->whole, tree->whole) == 0
             ? self->finding_sums
             : NULL;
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
  answer_clear (&self->answer);
  g_clear_pointer (&self->results, kiln_results_unref);
  g_clear_pointer (&self->base, kiln_profile_unref);
  g_clear_pointer (&self->findings, kiln_findings_unref);
  g_free (self->finding_sums);
  g_array_unref (self->steps);
  g_free (self->search);
  kiln_codebase_unref (self->codebase);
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
