/* Whose change a change is: that of the user's function which calls the code, or nobody's if cost
 * only moved among functions that were compiled into one. */
#include "analysis/kiln-diff-private.h"
#include "analysis/kiln-names.h"
#include "profile/kiln-id-map.h"

/* Returns: (transfer full): per node with a cost, the row of the innermost function on its stack
 * that is none of those that pass their cost on; without one, that of the outermost. */
static uint32_t *
find_payers (const KilnTree *tree, const uint32_t *rows, const bool *passes)
{
  uint32_t *payers = g_new0 (uint32_t, tree->n_nodes);

  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      uint32_t row = rows[kiln_key_index (tree->nodes[i].key)], parent = tree->nodes[i].parent;

      payers[i] = passes[row] && parent != 0 ? payers[parent] : row;
    }
  return payers;
}

/* A stack with none of the user's code on it is charged to the function that ran or waited. The
 * time without a CPU depends on other programs, and is charged to none. */
static KilnCost *
sum_caused (const KilnTree *tree, const uint32_t *rows, uint32_t n_rows, gconstpointer data)
{
  const bool *passes = data;
  g_autofree uint32_t *payers = find_payers (tree, rows, passes);
  KilnCost *sums = g_new0 (KilnCost, n_rows + 1);

  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      const KilnFunction *function = kiln_tree_get_function (tree, i);
      bool waits = function->binary == tree->profile->wait_binary;
      uint32_t leaf = waits && tree->nodes[i].parent != 0 ? tree->nodes[i].parent : i;

      if (!waits || !strstr (function->name, kiln_wait_kind_get_name (KILN_WAIT_PREEMPTED)))
        kiln_cost_add (
            &sums[passes[payers[i]] ? rows[kiln_key_index (tree->nodes[leaf].key)] : payers[i]],
            kiln_tree_get_self (tree, i));
    }
  return sums;
}

/* Whoever makes or drops an object pays for it. */
static bool
is_constructor_or_destructor (const KilnFunction *function)
{
  g_autofree char *name = kiln_name_shorten (function->name);
  char *last = g_strrstr (name, "::");

  if (!last)
    return false;
  *last = '\0';

  const char *scope = g_strrstr (name, "::");
  return last[2] == '~' || g_str_equal (scope ? scope + 2 : name, last + 2);
}

/* How the self cost of a row changed inside one function that is really called. */
typedef struct
{
  uint32_t row, host;
  double change;
} Share;

/* Returns: (transfer full): per row, how much of the change of its self cost is also a change of
 * the functions that it was compiled into. */
static double *
sum_net_changes (const KilnOwnedDiff *self)
{
  uint32_t n_rows = self->diff.n_rows;
  g_autofree bool *inlined = g_new0 (bool, n_rows + 1);
  g_autofree double *hosts = g_new0 (double, n_rows + 1);
  g_autoptr (GArray) shares = g_array_new (FALSE, FALSE, sizeof (Share));
  g_auto (KilnIdMap) ids = { 0 };
  double *net = g_new0 (double, n_rows + 1);

  for (const KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    for (uint32_t i = 0;
         (i = kiln_tree_seek (run->analysis->tree, i + 1)) < run->analysis->tree->n_nodes;)
      {
        uint32_t key = run->analysis->tree->nodes[i].key;

        inlined[run->rows[kiln_key_index (key)]] |= kiln_key_kind (key) == KILN_KEY_INLINED;
      }
  for (const KilnRun *run = self->runs; run < self->runs + self->n_runs; run++)
    {
      const KilnTree *tree = run->analysis->tree;
      g_autofree uint32_t *payers = find_payers (tree, run->rows, inlined);
      double weight = run < self->runs + self->diff.n_before ? -1.0 / self->diff.n_before
                                                             : 1.0 / self->diff.n_after;

      for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
        {
          Share share = { run->rows[kiln_key_index (tree->nodes[i].key)], payers[i] };
          double change = weight * (double) kiln_tree_get_self (tree, i).period;

          if (change == 0)
            continue;

          uint32_t id = kiln_id_map_intern (&ids, share.row, share.host, shares->len);
          if (id == shares->len)
            g_array_append_val (shares, share);
          g_array_index (shares, Share, id).change += change;
          hosts[share.host] += change;
        }
    }
  for (uint32_t i = 0; i < shares->len; i++)
    {
      const Share *share = &g_array_index (shares, Share, i);

      net[share->row] +=
          CLAMP (hosts[share->host], fmin (share->change, 0), fmax (share->change, 0));
    }
  return net;
}

/* @moved is the part of @change that is none. */
static void
discount (KilnChange *change, double moved)
{
  double size = kiln_change_get_size (change, true);

  if (fabs (size - moved) < fabs (size) / 2)
    change->significant = change->significant_absolute = change->unjudged = false;
}

void
kiln_diff_find_causes (const KilnOwnedDiff *self, KilnDiffRow *rows)
{
  uint32_t n_rows = self->diff.n_rows;
  g_autofree double *net = sum_net_changes (self);
  g_autofree bool *passes = g_new0 (bool, n_rows + 1);

  for (uint32_t i = 0; i < n_rows; i++)
    {
      KilnDiffRow *row = &rows[i];
      double size = kiln_change_get_size (&row->self, true);

      row->moved = kiln_change_stands_out (&row->self, true) && fabs (net[i]) < fabs (size) / 2;
      passes[i] = (row->function->kind != KILN_CODE_OWN && row->function->kind != KILN_CODE_JIT)
                  || is_constructor_or_destructor (row->function);
    }

  g_autofree KilnChange *caused = kiln_diff_judge (self, sum_caused, passes, self->n_tests);
  for (uint32_t i = 0; i < n_rows; i++)
    {
      KilnDiffRow *row = &rows[i];
      double moved = kiln_change_get_size (&row->self, true) - net[i];

      if (row->before_function != KILN_NONE || row->after_function != KILN_NONE)
        row->caused = caused[i];
      if (!row->moved)
        continue;
      discount (&row->self, moved);
      discount (&row->inclusive, moved);
      discount (&row->caused, moved);
    }
}

static int
compare_causes (gconstpointer a, gconstpointer b)
{
  double left = fabs (kiln_change_get_size (&((const KilnDiffRow *) a)->caused, true));
  double right = fabs (kiln_change_get_size (&((const KilnDiffRow *) b)->caused, true));

  return (left < right) - (left > right);
}

GArray *
kiln_diff_list_causes (const KilnDiff *diff)
{
  GArray *causes = g_array_new (FALSE, FALSE, sizeof (KilnDiffRow));

  for (const KilnDiffRow *row = diff->rows; row < diff->rows + diff->n_rows; row++)
    if (kiln_change_stands_out (&row->caused, true))
      g_array_append_vals (causes, row, 1);
  g_array_sort (causes, compare_causes);
  return causes;
}
