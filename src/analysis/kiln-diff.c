#include "analysis/kiln-diff.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-names.h"
#include "analysis/kiln-pairing.h"
#include "analysis/kiln-tree-private.h"

typedef struct
{
  KilnAnalysis *analysis;
  KilnNoise noise;
  KilnTree *squares; /* see KilnNoise; the tree of the analysis itself if all periods are equal */
} Side;

typedef struct
{
  KilnDiff diff;
  Side sides[KILN_N_SIDES];
  KilnPairing *pairing;
  size_t n_tests;
} Diff;

static void
diff_clear (gpointer data)
{
  Diff *self = data;

  for (KilnSide side = 0; side < KILN_N_SIDES; side++)
    {
      g_clear_pointer (&self->sides[side].analysis, kiln_analysis_unref);
      g_clear_pointer (&self->sides[side].squares, kiln_tree_unref);
    }
  g_clear_pointer (&self->pairing, kiln_pairing_unref);
  g_free ((gpointer) self->diff.rows);
}

KILN_DEFINE_RESULT (KilnDiff, kiln_diff, diff_clear)

static void
measure_noise (Side *side)
{
  const KilnAnalysis *analysis = side->analysis;
  const KilnProfile *profile = analysis->profile;
  const KilnShape *shape = analysis->tree->shape;
  uint64_t period, least = UINT64_MAX, greatest = 0;
  double sum = 0;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      {
        uint64_t each =
            profile->sample_counts ? period / MAX (profile->sample_counts[i], 1) : period;

        sum += (double) period * (double) each;
        least = MIN (least, each);
        greatest = MAX (greatest, each);
      }
  side->noise = (KilnNoise){ analysis->total, sum / (double) MAX (analysis->total.period, 1) };
  if (greatest <= least)
    {
      side->squares = kiln_tree_ref (analysis->tree);
      return;
    }

  KilnCost *squares = kiln_sums_new (shape);
  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      {
        double square = (double) period * (double) period
                        / (double) MAX (kiln_profile_get_count (profile, i), 1);

        kiln_cost_add (&squares[shape->sample_slots[i] + 1],
                       (KilnCost){ 1, fmin (round (square / side->noise.typical_period), 0x1p63) });
      }
  side->squares = &kiln_tree_new (shape, kiln_sums_accumulate (squares, shape), NULL)->tree;
}

/* @costs has the cost and the squares of the earlier side, then those of the later. */
static KilnChange
judge (const Diff *self, const KilnCost *costs)
{
  return kiln_change_judge ((KilnNoisyCost){ costs[0], costs[1], &self->sides[KILN_BEFORE].noise },
                            (KilnNoisyCost){ costs[2], costs[3], &self->sides[KILN_AFTER].noise },
                            self->n_tests);
}

#define N_COLUMNS (2 * KILN_N_SIDES)

/* Returns: the tree for one of the four costs that judge() takes. */
static const KilnTree *
get_column (const Diff *self, int column)
{
  return column % 2 ? self->sides[column / 2].squares : self->sides[column / 2].analysis->tree;
}

/* Several functions may share a row, so inclusive cost is summed afresh, once per sample. */
static void
sum_rows (Diff *self)
{
  KilnDiff *diff = &self->diff;
  uint32_t n_rows = self->pairing->rows->len;
  KilnDiffRow *rows = g_memdup2 (self->pairing->rows->data, n_rows * sizeof *rows);
  KilnFunctionCost *sums[N_COLUMNS];
  KilnCost selves[N_COLUMNS], totals[N_COLUMNS];

  for (int i = 0; i < N_COLUMNS; i++)
    {
      sums[i] = i % 2 && get_column (self, i) == get_column (self, i - 1)
                    ? g_memdup2 (sums[i - 1], n_rows * sizeof *sums[i])
                    : kiln_tree_sum_functions (get_column (self, i),
                                               self->pairing->function_rows[i / 2], n_rows);
      totals[i] = get_column (self, i)->whole;
    }
  self->n_tests = 1;
  for (uint32_t row = 0; row < n_rows; row++)
    self->n_tests += sums[0][row].inclusive.samples || sums[2][row].inclusive.samples ? 2 : 0;
  diff->total = judge (self, totals);
  for (uint32_t row = 0; row < n_rows; row++)
    {
      for (int i = 0; i < N_COLUMNS; i++)
        {
          selves[i] = sums[i][row].self;
          totals[i] = sums[i][row].inclusive;
        }
      rows[row].self = judge (self, selves);
      rows[row].inclusive = judge (self, totals);
      if (totals[0].samples == 0)
        rows[row].before_function = KILN_NONE;
      if (totals[2].samples == 0)
        rows[row].after_function = KILN_NONE;
    }
  for (int i = 0; i < N_COLUMNS; i++)
    g_free (sums[i]);
  diff->rows = rows;
  diff->n_rows = n_rows;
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

KilnDiff *
kiln_diff_new (const KilnProfile *before,
               const KilnAnalysis *after,
               const KilnDiff *previous,
               const KilnCancel *cancel,
               GError **error)
{
  g_autoptr (KilnDiff) diff = (KilnDiff *) g_atomic_rc_box_new0 (Diff);
  g_autoptr (GPtrArray) measures = kiln_measures_list (before);
  g_autoptr (KilnQuery) query = kiln_query_copy (after->query);
  const KilnMeasure *like = find_like (measures, after->measure);
  const KilnPairing *pairing = previous ? ((const Diff *) previous)->pairing : NULL;
  Diff *self = (Diff *) diff;

  if (!check_alike (measures, like, after->measure, error))
    return NULL;
  g_free (query->event);
  query->event = g_strdup (like->name);
  kiln_query_translate (query, after->profile, before);
  diff->after = self->sides[KILN_AFTER].analysis = kiln_analysis_ref (after);
  /* After a swap, the earlier recording is the one that was the later. */
  const KilnAnalysis *known = !previous                            ? NULL
                              : previous->after->profile == before ? previous->after
                                                                   : previous->before;
  diff->before = self->sides[KILN_BEFORE].analysis =
      known && known->profile == before ? kiln_analysis_derive (known, query, cancel)
                                        : kiln_analysis_new (before, query, cancel);
  if (!diff->before)
    return NULL;
  self->pairing = pairing && pairing->shapes[KILN_BEFORE] == diff->before->tree->shape
                          && pairing->shapes[KILN_AFTER] == after->tree->shape
                      ? kiln_pairing_ref (pairing)
                      : kiln_pairing_new (diff->before->tree->shape, after->tree->shape);
  for (KilnSide side = 0; side < KILN_N_SIDES; side++)
    measure_noise (&self->sides[side]);
  sum_rows (self);
  return g_steal_pointer (&diff);
}

/* Returns: the index of the row with this @id or function of the later profile, or KILN_NONE. */
static uint32_t
find_index (const KilnDiff *diff, uint32_t id)
{
  uint32_t *const *rows = ((const Diff *) diff)->pairing->function_rows;
  uint32_t n_functions = diff->after->profile->n_functions;

  if (id < n_functions)
    return rows[KILN_AFTER][id];
  return id - n_functions < diff->before->profile->n_functions ? rows[KILN_BEFORE][id - n_functions]
                                                               : KILN_NONE;
}

const KilnDiffRow *
kiln_diff_find_row (const KilnDiff *diff, uint32_t id)
{
  const KilnDiffRow *row =
      find_index (diff, id) == KILN_NONE ? NULL : &diff->rows[find_index (diff, id)];

  return row && (row->before_function != KILN_NONE || row->after_function != KILN_NONE) ? row
                                                                                        : NULL;
}

const KilnDiffRow *
kiln_diff_find_named (const KilnDiff *diff, const char *typed, GError **error)
{
  uint32_t function =
      kiln_function_find (diff->after->profile, typed, diff->after->query->no_inline, error);
  const KilnDiffRow *row = kiln_diff_find_row (diff, function);

  for (uint32_t i = 0; !row && i < diff->n_rows; i++)
    if (diff->rows[i].after_function == KILN_NONE && diff->rows[i].before_function != KILN_NONE
        && kiln_name_matches (diff->rows[i].function->name, typed))
      {
        g_clear_error (error);
        return &diff->rows[i];
      }
  if (!row && function != KILN_NONE)
    g_set_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_NO_MATCH,
                 _ ("“%s” is on none of the selected stacks."), typed);
  return row;
}

static int
compare_changes (const KilnChange *a, const KilnChange *b, bool absolute)
{
  double left = fabs (kiln_change_get_size (a, absolute));
  double right = fabs (kiln_change_get_size (b, absolute));

  if (kiln_change_is_significant (a, absolute) != kiln_change_is_significant (b, absolute))
    return kiln_change_is_significant (a, absolute) ? -1 : 1;
  return (left < right) - (left > right);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer absolute)
{
  const KilnDiffRow *left = a, *right = b;
  int order = compare_changes (&left->self, &right->self, *(bool *) absolute);

  if (order == 0)
    order = compare_changes (&left->inclusive, &right->inclusive, *(bool *) absolute);
  if (order == 0)
    order = kiln_cost_compare (left->inclusive.after, right->inclusive.after);
  return order ? order : strcmp (left->function->name, right->function->name);
}

static GArray *
list_shown (const KilnDiff *diff, const KilnDiffRow *all, bool absolute)
{
  const KilnQuery *query = diff->after->query;
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (KilnDiffRow));

  for (const KilnDiffRow *row = all; row < all + diff->n_rows; row++)
    if (kiln_query_shows (query, row->self.before, row->inclusive.before, diff->before->total)
        || kiln_query_shows (query, row->self.after, row->inclusive.after, diff->after->total))
      g_array_append_vals (rows, row, 1);
  g_array_sort_with_data (rows, compare_rows, &absolute);
  return rows;
}

GArray *
kiln_diff_list_rows (const KilnDiff *diff, bool absolute)
{
  return list_shown (diff, diff->rows, absolute);
}

GArray *
kiln_diff_list_edges (const KilnDiff *diff, const KilnDiffRow *row, bool callers, bool absolute)
{
  const Diff *self = (const Diff *) diff;
  size_t n_rows = diff->n_rows;
  g_autofree KilnDiffRow *edges = g_memdup2 (diff->rows, n_rows * sizeof *edges);
  /* Per column, the callees and then the callers. */
  g_autofree KilnCallSum *sums = g_new0 (KilnCallSum, N_COLUMNS * 2 * n_rows);
  KilnCost costs[N_COLUMNS];

  for (int i = 0; i < N_COLUMNS; i++)
    if (i % 2 && get_column (self, i) == get_column (self, i - 1))
      memcpy (&sums[2 * i * n_rows], &sums[2 * (i - 1) * n_rows], 2 * n_rows * sizeof *sums);
    else
      kiln_tree_sum_calls (get_column (self, i), self->pairing->function_rows[i / 2], n_rows,
                           find_index (diff, row->id), &sums[(2 * i + 1) * n_rows],
                           &sums[2 * i * n_rows]);
  for (uint32_t other = 0; other < n_rows; other++)
    {
      for (int i = 0; i < N_COLUMNS; i++)
        costs[i] = sums[(2 * i + callers) * n_rows + other].cost;
      edges[other].self = edges[other].inclusive = judge (self, costs);
    }
  return list_shown (diff, edges, absolute);
}

double
kiln_diff_get_rise (const KilnDiff *diff, const KilnDiffRow *row, bool absolute)
{
  double size = kiln_change_get_size (&row->self, absolute);

  if (!kiln_change_is_significant (&row->self, absolute))
    return 0;
  return absolute ? 100 * size / (double) MAX (diff->total.before.period, 1) : size;
}

/* Returns: (transfer full): the costs of @tree, which is of that @side, in the merged shape. */
static KilnCost *
move_column (const KilnPairing *pairing, KilnSide side, const KilnTree *tree)
{
  const uint32_t *slots =
      pairing->merged_slots + (side == KILN_AFTER ? pairing->shapes[KILN_BEFORE]->n_slots : 0);
  KilnCost *sums = kiln_sums_new (pairing->merged);

  for (uint32_t i = 0; i < tree->shape->n_slots; i++)
    kiln_cost_add (&sums[slots[i] + 1], kiln_cost_subtract (tree->sums[i + 1], tree->sums[i]));
  return kiln_sums_accumulate (sums, pairing->merged);
}

static KilnTreeSide
move_side (const Diff *self, KilnSide index)
{
  const Side *side = &self->sides[index];

  return (KilnTreeSide){ side->noise, move_column (self->pairing, index, side->analysis->tree),
                         side->squares == side->analysis->tree
                             ? NULL
                             : move_column (self->pairing, index, side->squares) };
}

KilnTree *
kiln_tree_new_diff (const KilnDiff *diff, bool absolute, const KilnCancel *cancel)
{
  const Diff *self = (const Diff *) diff;

  if (!kiln_pairing_merge (self->pairing, cancel))
    return NULL;

  const KilnShape *shape = self->pairing->merged;
  KilnTreeSide before = move_side (self, KILN_BEFORE), after = move_side (self, KILN_AFTER);
  KilnCost *widths = kiln_sums_new (shape);
  KilnTree like = *diff->after->tree;

  /* Widths are in the later recording's scale, unless it is empty. */
  if (like.whole.period == 0)
    like.whole = diff->before->total;
  for (uint32_t i = 1; i <= shape->n_slots; i++)
    {
      KilnCost was = kiln_cost_subtract (before.sums[i], before.sums[i - 1]);
      KilnCost is = kiln_cost_subtract (after.sums[i], after.sums[i - 1]);
      double share = kiln_cost_percent (was, diff->before->total) / 100;

      if (!absolute)
        was.period = (uint64_t) MIN (ceil (share * (double) like.whole.period), 0x1p62);
      widths[i] = (KilnCost){ MAX (was.samples, is.samples), MAX (was.period, is.period) };
    }

  KilnOwnedTree *owned = kiln_tree_new (shape, kiln_sums_accumulate (widths, shape), &like);
  owned->tree.compares = true;
  owned->tree.absolute = absolute;
  owned->before = before;
  owned->after = after;
  for (uint32_t i = 0; i < shape->n_nodes; i = kiln_tree_seek (&owned->tree, i + 1))
    owned->n_tests++;
  return &owned->tree;
}
