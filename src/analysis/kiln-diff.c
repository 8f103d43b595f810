#include "analysis/kiln-diff.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-names.h"
#include "analysis/kiln-noise.h"
#include "analysis/kiln-tree-private.h"

enum
{
  BEFORE,
  AFTER,
  N_SIDES
};

typedef struct
{
  KilnAnalysis *analysis;
  KilnNoise noise;
  uint32_t *rows; /* per function, its place in all_rows or KILN_NONE */
} Side;

typedef struct
{
  KilnDiff diff;
  Side sides[N_SIDES];
  GArray *all_rows;
} Diff;

static void
diff_clear (gpointer data)
{
  Diff *self = data;

  for (int side = 0; side < N_SIDES; side++)
    {
      g_clear_pointer (&self->sides[side].analysis, kiln_analysis_unref);
      g_free (self->sides[side].rows);
    }
  g_array_unref (self->all_rows);
  g_free ((gpointer) self->diff.rows);
}

KILN_DEFINE_RESULT (KilnDiff, kiln_diff, diff_clear)

static KilnCost *
get_side (KilnChange *change, int side)
{
  return side == BEFORE ? &change->before : &change->after;
}

static void
judge (const Diff *self, KilnChange *change, size_t n_tests)
{
  kiln_change_judge (change, &self->sides[BEFORE].noise, &self->sides[AFTER].noise, n_tests);
}

/* Returns: (transfer full): the name of the binary of @function, without a library's version. */
static char *
get_binary_key (const KilnProfile *profile, uint32_t function)
{
  const char *name = profile->binaries[profile->functions[function].binary].name;
  const char *version = strstr (name, ".so.");

  return version ? g_strndup (name, version + strlen (".so") - name) : g_strdup (name);
}

static GHashTable *
list_binaries (const KilnAnalysis *analysis)
{
  GHashTable *keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (uint32_t i = 0; i < analysis->profile->n_functions; i++)
    if (analysis->functions[i].inclusive.samples > 0)
      g_hash_table_add (keys, get_binary_key (analysis->profile, i));
  return keys;
}

/* Binaries that only one side has count as one, so that a renamed program still pairs. */
static void
pair_functions (Diff *self, int side, GHashTable *ids)
{
  const KilnAnalysis *analysis = self->sides[side].analysis;
  const KilnProfile *profile = analysis->profile;
  g_autoptr (GHashTable) other_binaries = list_binaries (self->sides[!side].analysis);

  self->sides[side].rows = kiln_ids_new (profile->n_functions);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      if (analysis->functions[i].inclusive.samples == 0)
        continue;
      const KilnFunction *function = &profile->functions[i];
      g_autofree char *binary = get_binary_key (profile, i);
      g_autofree char *name = kiln_name_stabilize (function->name);
      char *key = g_strjoin ("/", g_hash_table_contains (other_binaries, binary) ? binary : "",
                             function->unnamed ? "" : name, NULL);
      gpointer id;

      if (!g_hash_table_lookup_extended (ids, key, NULL, &id))
        {
          id = GUINT_TO_POINTER (self->all_rows->len);
          g_array_append_vals (self->all_rows,
                               &(KilnDiffRow){ function->name,
                                               profile->binaries[function->binary].name, KILN_NONE,
                                               KILN_NONE },
                               1);
        }
      g_hash_table_insert (ids, key, id);
      self->sides[side].rows[i] = GPOINTER_TO_UINT (id);

      KilnDiffRow *row = &g_array_index (self->all_rows, KilnDiffRow, GPOINTER_TO_UINT (id));
      uint32_t *own = side == BEFORE ? &row->before_function : &row->after_function;
      if (*own == KILN_NONE || strlen (function->name) < strlen (profile->functions[*own].name))
        *own = i;
      if (*own == i && (side == AFTER || row->after_function == KILN_NONE))
        row->name = function->name;
    }
}

/* Several functions may share a row, so inclusive cost is summed afresh, once per sample. */
static void
sum_rows (Diff *self, int side)
{
  const KilnTree *tree = self->sides[side].analysis->tree;
  g_autofree uint32_t *open_calls = g_new0 (uint32_t, self->all_rows->len + 1);

  for (KilnTreeWalk walk = kiln_tree_walk (tree, 0); kiln_tree_walk_next (&walk);)
    {
      if (walk.node == 0)
        continue;
      const KilnTreeNode *node = &tree->nodes[walk.node];
      uint32_t id = self->sides[side].rows[node->function];
      KilnDiffRow *row = &g_array_index (self->all_rows, KilnDiffRow, id);

      open_calls[id] += walk.leaving ? -1 : 1;
      if (!walk.leaving)
        kiln_cost_add (get_side (&row->self, side), node->self);
      if (!walk.leaving && open_calls[id] == 1)
        kiln_cost_add (get_side (&row->inclusive, side), node->total);
    }
}

static int
compare_changes (const KilnChange *a, const KilnChange *b)
{
  if (a->significant != b->significant)
    return a->significant ? -1 : 1;
  return (fabs (a->delta) < fabs (b->delta)) - (fabs (a->delta) > fabs (b->delta));
}

static int
compare_rows (const void *a, const void *b)
{
  const KilnDiffRow *left = a, *right = b;
  int order = compare_changes (&left->self, &right->self);

  if (order == 0)
    order = compare_changes (&left->inclusive, &right->inclusive);
  if (order == 0)
    order = kiln_cost_compare (left->inclusive.after, right->inclusive.after);
  return order ? order : strcmp (left->name, right->name);
}

static bool
shows (const KilnDiff *diff, const KilnChange *self, const KilnChange *inclusive)
{
  return kiln_query_shows (diff->before->query, self->before, inclusive->before,
                           diff->before->total)
         || kiln_query_shows (diff->after->query, self->after, inclusive->after,
                              diff->after->total);
}

static void
list_rows (Diff *self)
{
  KilnDiff *diff = &self->diff;
  KilnDiffRow *rows = g_new (KilnDiffRow, self->all_rows->len + 1);
  size_t n_tests = 2 * (size_t) self->all_rows->len + 1;

  diff->total = (KilnChange){ diff->before->total, diff->after->total };
  judge (self, &diff->total, n_tests);
  for (uint32_t i = 0; i < self->all_rows->len; i++)
    {
      KilnDiffRow *row = &g_array_index (self->all_rows, KilnDiffRow, i);
      judge (self, &row->self, n_tests);
      judge (self, &row->inclusive, n_tests);
      if (shows (diff, &row->self, &row->inclusive))
        rows[diff->n_rows++] = *row;
    }
  qsort (rows, diff->n_rows, sizeof *rows, compare_rows);
  diff->rows = rows;
}

/* Returns: (nullable): the one of @measures that counts what @wanted counts. */
static const KilnMeasure *
find_like (const GPtrArray *measures, const KilnMeasure *wanted)
{
  g_autofree char *generic = kiln_event_get_generic_name (wanted->event);
  const KilnMeasure *found = kiln_measures_find (measures, wanted->name);

  return found ? found : kiln_measures_find (measures, generic);
}

static bool
check_alike (const GPtrArray *measures,
             const KilnMeasure *before,
             const KilnMeasure *after,
             GError **error)
{
  if (measures->len == 0 || after->total.samples == 0)
    g_set_error_literal (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS,
                         _ ("A recording without samples cannot be compared."));
  else if (!before)
    g_set_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS,
                 _ ("The recordings count different things: %s before and %s after. Record both "
                    "with the same event."),
                 ((KilnMeasure *) measures->pdata[0])->name, after->name);
  else if (before->event->excludes_kernel != after->event->excludes_kernel
           || before->event->excludes_user != after->event->excludes_user)
    g_set_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS,
                 _ ("%s before and %s after do not cover the same of user and kernel code. Record "
                    "both with the same event and permissions."),
                 before->name, after->name);
  else
    return true;
  return false;
}

/* Another run has other process and thread ids. Adds to @ids: (nullable), which are those of
 * processes if @pids, the ones in @before that bear the same name as one that only @after has. */
static void
add_namesakes (GArray *ids, bool pids, const KilnProfile *before, const KilnProfile *after)
{
  g_autoptr (GHashTable) foreign = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  const KilnThread *thread;

  for (uint32_t i = 0; ids && i < ids->len; i++)
    g_hash_table_add (foreign, GUINT_TO_POINTER (g_array_index (ids, uint32_t, i)));
  for (thread = before->threads; thread < before->threads + before->n_threads; thread++)
    g_hash_table_remove (foreign, GUINT_TO_POINTER (pids ? thread->pid : thread->tid));
  for (thread = after->threads; thread < after->threads + after->n_threads; thread++)
    if (g_hash_table_contains (foreign, GUINT_TO_POINTER (pids ? thread->pid : thread->tid)))
      g_hash_table_add (names, (gpointer) (pids ? thread->process_name : thread->name));
  for (thread = before->threads; ids && thread < before->threads + before->n_threads; thread++)
    if (g_hash_table_contains (names, pids ? thread->process_name : thread->name))
      g_array_append_vals (ids, pids ? &thread->pid : &thread->tid, 1);
}

KilnDiff *
kiln_diff_new (const KilnProfile *before,
               const KilnProfile *after,
               const KilnQuery *query,
               const KilnCancel *cancel,
               GError **error)
{
  g_autoptr (KilnDiff) diff = (KilnDiff *) g_atomic_rc_box_new0 (Diff);
  g_autoptr (GPtrArray) measures = kiln_measures_list (before);
  g_autoptr (KilnQuery) before_query = kiln_query_copy (query);
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Diff *self = (Diff *) diff;

  self->all_rows = g_array_new (FALSE, FALSE, sizeof (KilnDiffRow));
  diff->after = self->sides[AFTER].analysis = kiln_analysis_new (after, query, cancel);
  if (!diff->after)
    return NULL;

  const KilnMeasure *like = find_like (measures, diff->after->measure);
  if (!check_alike (measures, like, diff->after->measure, error))
    return NULL;
  g_free (before_query->event);
  before_query->event = g_strdup (like->name);
  add_namesakes (before_query->pids, true, before, after);
  add_namesakes (before_query->tids, false, before, after);
  diff->before = self->sides[BEFORE].analysis = kiln_analysis_new (before, before_query, cancel);
  if (!diff->before)
    return NULL;

  for (int side = AFTER; side >= BEFORE; side--)
    {
      self->sides[side].noise = kiln_noise_measure (self->sides[side].analysis);
      pair_functions (self, side, ids);
      sum_rows (self, side);
    }
  list_rows (self);
  return g_steal_pointer (&diff);
}

const KilnDiffRow *
kiln_diff_find_row (const KilnDiff *diff, uint32_t function)
{
  const Diff *self = (const Diff *) diff;
  uint32_t id = function == KILN_NONE ? KILN_NONE : self->sides[AFTER].rows[function];

  return id == KILN_NONE ? NULL : &g_array_index (self->all_rows, KilnDiffRow, id);
}

/* Adds to @changes, per row, the cost of its calls to or from the row @id. */
static void
sum_edges (const Diff *self, int side, uint32_t id, bool callers, KilnChange *changes)
{
  const KilnTree *tree = self->sides[side].analysis->tree;
  const uint32_t *rows = self->sides[side].rows;
  g_autofree uint32_t *open_calls = g_new0 (uint32_t, self->all_rows->len);

  for (KilnTreeWalk walk = kiln_tree_walk (tree, 0); kiln_tree_walk_next (&walk);)
    {
      const KilnTreeNode *node = &tree->nodes[walk.node];
      if (node->depth < 2)
        continue;
      uint32_t callee = rows[node->function], caller = rows[tree->nodes[node->parent].function];
      uint32_t other = callers ? caller : callee;
      if ((callers ? callee : caller) != id)
        continue;
      open_calls[other] += walk.leaving ? -1 : 1;
      if (!walk.leaving && open_calls[other] == 1)
        kiln_cost_add (get_side (&changes[other], side), node->total);
    }
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  return compare_changes (&((const KilnDiffEdge *) a)->change, &((const KilnDiffEdge *) b)->change);
}

GArray *
kiln_diff_get_edges (const KilnDiff *diff, const KilnDiffRow *row, bool callers)
{
  const Diff *self = (const Diff *) diff;
  uint32_t id = row->after_function != KILN_NONE ? self->sides[AFTER].rows[row->after_function]
                                                 : self->sides[BEFORE].rows[row->before_function];
  g_autofree KilnChange *changes = g_new0 (KilnChange, self->all_rows->len);
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (KilnDiffEdge));

  for (int side = 0; side < N_SIDES; side++)
    sum_edges (self, side, id, callers, changes);
  for (uint32_t i = 0; i < self->all_rows->len; i++)
    if (shows (diff, &changes[i], &changes[i]))
      {
        judge (self, &changes[i], 2 * (size_t) self->all_rows->len);
        g_array_append_vals (
            edges, &(KilnDiffEdge){ &g_array_index (self->all_rows, KilnDiffRow, i), changes[i] },
            1);
      }
  g_array_sort (edges, compare_edges);
  return edges;
}

/* Adds one side's tree to @draft, and its self costs to @changes, which has a row per node. */
static void
merge_tree (const Diff *self, int side, KilnDraft *draft, GArray *changes)
{
  const KilnTree *tree = self->sides[side].analysis->tree;
  g_autofree uint32_t *merged = kiln_rows_new0 (uint32_t, tree->n_nodes);

  for (uint32_t i = 1; i < tree->n_nodes; i++)
    {
      const KilnDiffRow *row = &g_array_index (self->all_rows, KilnDiffRow,
                                               self->sides[side].rows[tree->nodes[i].function]);
      uint32_t key = row->after_function != KILN_NONE
                         ? kiln_key (KILN_KEY_CALLED, row->after_function)
                         : kiln_key (KILN_KEY_BASE, row->before_function);

      merged[i] = kiln_draft_intern (draft, merged[tree->nodes[i].parent], key);
      if (merged[i] == changes->len)
        g_array_set_size (changes, draft->n_nodes);
      kiln_cost_add (get_side (&g_array_index (changes, KilnChange, merged[i]), side),
                     tree->nodes[i].self);
    }
}

KilnTree *
kiln_tree_new_diff (const KilnDiff *diff, const KilnCancel *cancel)
{
  const Diff *self = (const Diff *) diff;
  g_autoptr (GArray) drafted = g_array_new (FALSE, TRUE, sizeof (KilnChange));
  g_autofree uint32_t *placed = NULL;
  KilnTree like = *diff->after->tree;
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft);
  g_array_set_size (drafted, 1);
  for (int side = AFTER; side >= BEFORE; side--)
    merge_tree (self, side, &draft, drafted);
  if (kiln_is_cancelled (cancel))
    return NULL;

  /* Widths are in the later recording's scale, unless it is empty. */
  if (like.whole.period == 0)
    like.whole = diff->before->total;
  for (uint32_t i = draft.n_nodes; i-- > 1;)
    {
      KilnChange *change = &g_array_index (drafted, KilnChange, i);
      double share = kiln_cost_percent (change->before, diff->before->total) / 100;
      draft.nodes[i].cost =
          (KilnCost){ MAX (change->before.samples, change->after.samples),
                      MAX ((uint64_t) fmin (ceil (share * (double) like.whole.period), 0x1p62),
                           change->after.period) };
    }

  KilnOwnedTree *owned = kiln_draft_finish (&draft, &like, false, &placed);
  KilnChange *changes = kiln_rows_new0 (KilnChange, owned->tree.n_nodes);
  for (uint32_t i = draft.n_nodes; i-- > 0;)
    {
      KilnChange *change = &g_array_index (drafted, KilnChange, i);
      KilnTreeNode *node = (KilnTreeNode *) &owned->tree.nodes[placed[i]];

      for (int side = 0; i > 0 && side < N_SIDES; side++)
        kiln_cost_add (get_side (&g_array_index (drafted, KilnChange, draft.nodes[i].parent), side),
                       *get_side (change, side));
      judge (self, change, owned->tree.n_nodes);
      changes[placed[i]] = *change;
      node->inlined = node->function != KILN_NONE && diff->after->functions[node->function].inlined;
    }
  owned->tree.changes = changes;
  owned->base = kiln_profile_ref (diff->before->profile);
  return &owned->tree;
}
