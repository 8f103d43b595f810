#include <glib/gi18n-lib.h>

#include "analysis/kiln-diff-private.h"
#include "analysis/kiln-names.h"

static void
diff_clear (gpointer data)
{
  KilnOwnedDiff *self = data;

  for (KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    {
      g_clear_pointer (&run->analysis, kiln_analysis_unref);
      g_clear_pointer (&run->squares, kiln_tree_unref);
      g_free (run->rows);
    }
  g_free (self->runs);
  g_clear_pointer (&self->asked, kiln_analysis_unref);
  g_clear_pointer (&self->pairing, kiln_pairing_unref);
  g_free ((gpointer) self->diff.rows);
}

KILN_DEFINE_RESULT (KilnDiff, kiln_diff, diff_clear)

static void
measure_noise (KilnRun *side)
{
  const KilnAnalysis *analysis = side->analysis;
  const KilnProfile *profile = analysis->profile;
  const KilnShape *shape = analysis->tree->shape;
  uint64_t period, least = UINT64_MAX, greatest = 0;
  double sum = 0;

  /* Waits are timed, not sampled, so a long one is no less certain than running as long. */
  if (analysis->measure->event->derived && !analysis->query->cost_field)
    {
      side->noise = (KilnNoise){ analysis->total, kiln_profile_get_tick (profile) };
      side->squares = kiln_tree_ref (analysis->tree);
      return;
    }

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      {
        uint64_t each =
            profile->sample_counts ? period / MAX (profile->sample_counts[i], 1) : period;

        sum += (double) period * (double) each;
        least = MIN (least, each);
        greatest = MAX (greatest, each);
      }
  side->noise = (KilnNoise){ analysis->total, sum / (double) MAX (analysis->total.period, 1),
                             analysis->measure->event->uncounted };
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

KilnChange *
kiln_diff_judge (const KilnOwnedDiff *self, KilnSumRows sum, gconstpointer data, size_t n_tests)
{
  uint32_t n_rows = self->diff.n_rows;
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (g_free);
  g_autofree KilnNoisyCost *costs = g_new (KilnNoisyCost, self->n_runs);
  KilnChange *changes = g_new (KilnChange, n_rows + 1);

  for (const KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    {
      g_ptr_array_add (columns, sum (run->analysis->tree, run->rows, n_rows, data));
      g_ptr_array_add (columns, run->squares == run->analysis->tree
                                    ? NULL
                                    : sum (run->squares, run->rows, n_rows, data));
    }
  for (uint32_t row = 0; row <= n_rows; row++)
    {
      for (size_t i = 0; i < self->n_runs; i++)
        {
          const KilnCost *sums = columns->pdata[2 * i], *squares = columns->pdata[2 * i + 1];

          costs[i] =
              (KilnNoisyCost){ sums[row], (squares ? squares : sums)[row], &self->runs[i].noise };
        }
      changes[row] =
          kiln_change_judge_runs (costs, self->diff.n_before, self->diff.n_after, n_tests);
    }
  return changes;
}

/* Several functions may share a row, so inclusive cost is summed afresh, once per sample. */
KilnCost *
kiln_sum_inclusive (const KilnTree *tree,
                    const uint32_t *rows,
                    uint32_t n_rows,
                    gconstpointer unused)
{
  g_autofree KilnFunctionCost *functions = kiln_tree_sum_functions (tree, rows, n_rows);
  KilnCost *sums = g_new (KilnCost, n_rows + 1);

  for (uint32_t row = 0; row <= n_rows; row++)
    sums[row] = functions[row].inclusive;
  return sums;
}

static KilnCost *
sum_self (const KilnTree *tree, const uint32_t *rows, uint32_t n_rows, gconstpointer unused)
{
  KilnCost *sums = g_new0 (KilnCost, n_rows + 1);

  for (uint32_t slot = 0; slot < tree->shape->n_slots; slot++)
    if (tree->shape->slot_nodes[slot] != 0)
      kiln_cost_add (&sums[rows[kiln_key_index (tree->nodes[tree->shape->slot_nodes[slot]].key)]],
                     kiln_cost_subtract (tree->sums[slot + 1], tree->sums[slot]));
  return sums;
}

static void
sum_rows (KilnOwnedDiff *self)
{
  KilnDiff *diff = &self->diff;
  KilnDiffRow *rows = g_memdup2 (self->pairing->rows->data, diff->n_rows * sizeof *rows);
  g_autofree bool *used = g_new0 (bool, diff->n_rows + 1);

  self->n_tests = 1;
  for (KilnSide side = 0; side < KILN_N_SIDES; side++)
    {
      const KilnRun *run = kiln_diff_get_median (self, side);
      g_autofree bool *costs = g_new0 (bool, diff->n_rows + 1);

      for (uint32_t i = 0; i < run->analysis->profile->n_functions; i++)
        costs[run->rows[i]] |= run->analysis->functions[i].inclusive.samples > 0;
      for (uint32_t row = 0; row < diff->n_rows; row++)
        {
          self->n_tests += costs[row] && !used[row] ? 2 : 0;
          used[row] |= costs[row];
          if (!costs[row])
            *(side == KILN_BEFORE ? &rows[row].before_function : &rows[row].after_function) =
                KILN_NONE;
        }
    }

  g_autofree KilnChange *selves = kiln_diff_judge (self, sum_self, NULL, self->n_tests);
  g_autofree KilnChange *totals = kiln_diff_judge (self, kiln_sum_inclusive, NULL, self->n_tests);
  for (uint32_t row = 0; row < diff->n_rows; row++)
    if (used[row])
      {
        rows[row].self = selves[row];
        rows[row].inclusive = totals[row];
      }
  diff->rows = rows;
  kiln_diff_find_causes (self, rows);
}

/* Gives the functions of @run the rows that they have in the @median run, unless they have one. */
static void
pair_with_median (const KilnOwnedDiff *self, KilnRun *run, const KilnRun *median)
{
  g_autoptr (KilnPairing) pairing =
      kiln_pairing_new (run->analysis->tree->shape, median->analysis->tree->shape);

  for (uint32_t i = 0; i < run->analysis->profile->n_functions; i++)
    {
      uint32_t row = pairing->function_rows[KILN_BEFORE][i];
      uint32_t function =
          row == KILN_NONE ? row : g_array_index (pairing->rows, KilnDiffRow, row).after_function;

      if (function != KILN_NONE && run->rows[i] == self->diff.n_rows)
        run->rows[i] = median->rows[function];
    }
}

/* The median runs decide which rows there are. @known: (nullable). */
static void
pair_runs (KilnOwnedDiff *self, const KilnPairing *known)
{
  const KilnShape *before = self->diff.before->tree->shape, *after = self->diff.after->tree->shape;

  self->pairing =
      known && known->shapes[KILN_BEFORE] == before && known->shapes[KILN_AFTER] == after
          ? kiln_pairing_ref (known)
          : kiln_pairing_new (before, after);
  self->diff.n_rows = self->pairing->rows->len;
  for (uint32_t i = 0; i < self->n_runs; i++)
    {
      KilnRun *run = &self->runs[i];
      KilnSide side = i < self->diff.n_before ? KILN_BEFORE : KILN_AFTER;
      const uint32_t *rows =
          run == kiln_diff_get_median (self, side) ? self->pairing->function_rows[side] : NULL;

      run->rows = g_new (uint32_t, run->analysis->profile->n_functions + 1);
      for (uint32_t j = 0; j < run->analysis->profile->n_functions; j++)
        run->rows[j] = MIN (rows ? rows[j] : KILN_NONE, self->diff.n_rows);
    }
  for (uint32_t i = 0; i < self->n_runs; i++)
    {
      KilnSide side = i < self->diff.n_before ? KILN_BEFORE : KILN_AFTER;

      if (&self->runs[i] == kiln_diff_get_median (self, side))
        continue;
      pair_with_median (self, &self->runs[i], kiln_diff_get_median (self, side));
      pair_with_median (self, &self->runs[i], kiln_diff_get_median (self, !side));
    }
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const KilnRun *) a)->analysis->total,
                            ((const KilnRun *) b)->analysis->total);
}

/* Each run has the analysis of some query so far. */
static bool
compare (KilnOwnedDiff *self,
         const KilnAnalysis *after,
         const KilnPairing *pairing,
         const KilnCancel *cancel,
         GError **error)
{
  KilnDiff *diff = &self->diff;

  self->asked = kiln_analysis_ref (after);
  if (!kiln_diff_align_runs (self, cancel, error))
    return false;
  qsort (self->runs, diff->n_before, sizeof *self->runs, compare_runs);
  qsort (self->runs + diff->n_before, diff->n_after, sizeof *self->runs, compare_runs);
  diff->before = kiln_diff_get_median (self, KILN_BEFORE)->analysis;
  diff->after = kiln_diff_get_median (self, KILN_AFTER)->analysis;
  pair_runs (self, pairing);
  for (uint32_t i = 0; i < self->n_runs; i++)
    measure_noise (&self->runs[i]);
  sum_rows (self);
  return kiln_diff_sum_totals (self, cancel);
}

static KilnOwnedDiff *
diff_new (uint32_t n_before, uint32_t n_after)
{
  KilnOwnedDiff *self = g_atomic_rc_box_new0 (KilnOwnedDiff);

  self->diff.n_before = n_before;
  self->diff.n_after = n_after;
  self->n_runs = n_before + n_after;
  self->runs = g_new0 (KilnRun, self->n_runs);
  return self;
}

KilnDiff *
kiln_diff_new (const KilnProfile *before,
               const KilnAnalysis *after,
               const KilnDiff *previous,
               const KilnCancel *cancel,
               GError **error)
{
  g_autoptr (KilnDiff) diff = &diff_new (1, 1)->diff;
  KilnOwnedDiff *self = (KilnOwnedDiff *) diff;
  /* After a swap, the earlier recording is the one that was the later. */
  const KilnAnalysis *known = !previous                            ? NULL
                              : previous->after->profile == before ? previous->after
                                                                   : previous->before;

  self->runs[0].analysis = known && known->profile == before
                               ? kiln_analysis_ref (known)
                               : kiln_analysis_new (before, after->query, cancel);
  self->runs[1].analysis = kiln_analysis_ref (after);
  return self->runs[0].analysis
                 && compare (self, after,
                             previous ? ((const KilnOwnedDiff *) previous)->pairing : NULL, cancel,
                             error)
             ? g_steal_pointer (&diff)
             : NULL;
}

KilnDiff *
kiln_diff_new_runs (const GPtrArray *before,
                    const GPtrArray *after,
                    const KilnQuery *query,
                    GError **error)
{
  g_autoptr (KilnDiff) diff = &diff_new (before->len, after->len)->diff;
  KilnOwnedDiff *self = (KilnOwnedDiff *) diff;

  for (uint32_t i = 0; i < self->n_runs; i++)
    self->runs[i].analysis = kiln_analysis_new (
        i < before->len ? before->pdata[i] : after->pdata[i - before->len], query, NULL);

  return compare (self, self->runs[before->len].analysis, NULL, NULL, error)
             ? g_steal_pointer (&diff)
             : NULL;
}

/* Returns: the index of the row with this @id or function of the later profile, or KILN_NONE. */
static uint32_t
find_index (const KilnDiff *diff, uint32_t id)
{
  uint32_t *const *rows = ((const KilnOwnedDiff *) diff)->pairing->function_rows;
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

  if (kiln_change_stands_out (a, absolute) != kiln_change_stands_out (b, absolute))
    return kiln_change_stands_out (a, absolute) ? -1 : 1;
  return (left < right) - (left > right);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer absolute)
{
  const KilnDiffRow *left = a, *right = b;
  /* A change of inclusive cost says more than noise in self cost. */
  bool by_self = kiln_change_stands_out (&left->self, *(bool *) absolute)
                 || kiln_change_stands_out (&right->self, *(bool *) absolute)
                 || !(kiln_change_stands_out (&left->inclusive, *(bool *) absolute)
                      || kiln_change_stands_out (&right->inclusive, *(bool *) absolute));
  int order = by_self ? compare_changes (&left->self, &right->self, *(bool *) absolute) : 0;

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
    if (kiln_query_shows (query, row->self.before, row->inclusive.before, diff->total.before)
        || kiln_query_shows (query, row->self.after, row->inclusive.after, diff->total.after))
      g_array_append_vals (rows, row, 1);
  g_array_sort_with_data (rows, compare_rows, &absolute);
  return rows;
}

GArray *
kiln_diff_list_rows (const KilnDiff *diff, bool absolute)
{
  return list_shown (diff, diff->rows, absolute);
}

KilnChange
kiln_diff_judge_part (
    const KilnDiff *diff, const KilnDiffRow *row, KilnCost before, KilnCost after, size_t n_parts)
{
  const KilnOwnedDiff *self = (const KilnOwnedDiff *) diff;
  KilnChange change = kiln_change_judge (
      (KilnNoisyCost){ before, before, &kiln_diff_get_median (self, KILN_BEFORE)->noise },
      (KilnNoisyCost){ after, after, &kiln_diff_get_median (self, KILN_AFTER)->noise }, n_parts);

  /* The function answers for the spread between runs. */
  if (self->n_runs > 2 && !row->inclusive.significant_absolute)
    change.significant = change.significant_absolute = false;
  return change;
}

typedef struct
{
  uint32_t row;
  bool callers;
} Edges;

static KilnCost *
sum_edges (const KilnTree *tree, const uint32_t *rows, uint32_t n_rows, gconstpointer data)
{
  const Edges *edges = data;
  g_autofree KilnCallSum *callers = g_new0 (KilnCallSum, n_rows + 1);
  g_autofree KilnCallSum *callees = g_new0 (KilnCallSum, n_rows + 1);
  KilnCost *sums = g_new (KilnCost, n_rows + 1);

  kiln_tree_sum_calls (tree, rows, n_rows, edges->row, callers, callees);
  for (uint32_t row = 0; row <= n_rows; row++)
    sums[row] = (edges->callers ? callers : callees)[row].cost;
  return sums;
}

GArray *
kiln_diff_list_edges (const KilnDiff *diff, const KilnDiffRow *row, bool callers, bool absolute)
{
  const KilnOwnedDiff *self = (const KilnOwnedDiff *) diff;
  g_autofree KilnDiffRow *edges = g_memdup2 (diff->rows, diff->n_rows * sizeof *edges);
  g_autofree KilnChange *changes = kiln_diff_judge (
      self, sum_edges, &(Edges){ find_index (diff, row->id), callers }, self->n_tests);

  for (uint32_t other = 0; other < diff->n_rows; other++)
    {
      if (kiln_diff_find_row (diff, edges[other].id))
        edges[other].self = edges[other].inclusive = changes[other];
      edges[other].moved = false;
    }
  return list_shown (diff, edges, absolute);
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
move_side (const KilnOwnedDiff *self, KilnSide index)
{
  const KilnRun *side = kiln_diff_get_median (self, index);

  return (KilnTreeSide){ side->noise, move_column (self->pairing, index, side->analysis->tree),
                         side->squares == side->analysis->tree
                             ? NULL
                             : move_column (self->pairing, index, side->squares) };
}

/* A box can only be tested for sampling noise, so its function answers for the rest: for cost that
 * moved, and for the spread between runs. */
static bool *
mark_unchanged (const KilnDiff *diff, const KilnShape *shape, bool absolute)
{
  bool *marks = g_new0 (bool, shape->n_nodes);
  bool has_spread = diff->n_before + diff->n_after > 2;

  marks[0] = has_spread && !diff->total.significant_absolute;
  for (uint32_t i = 1; i < shape->n_nodes; i++)
    {
      uint32_t key = shape->nodes[i].key;
      uint32_t first = kiln_key_kind (key) == KILN_KEY_BASE ? diff->after->profile->n_functions : 0;
      const KilnDiffRow *row = &diff->rows[find_index (diff, first + kiln_key_index (key))];

      marks[i] = (has_spread || row->moved) && !kiln_change_stands_out (&row->inclusive, absolute);
    }
  return marks;
}

KilnTree *
kiln_tree_new_diff (const KilnDiff *diff, bool absolute, const KilnCancel *cancel)
{
  const KilnOwnedDiff *self = (const KilnOwnedDiff *) diff;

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
  owned->unchanged = mark_unchanged (diff, shape, absolute);
  for (uint32_t i = 0; i < shape->n_nodes; i = kiln_tree_seek (&owned->tree, i + 1))
    owned->n_tests++;
  return &owned->tree;
}
