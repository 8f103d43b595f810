#include <glib/gi18n-lib.h>

#include "analysis/kiln-tree-private.h"

/* With more children than this, their order is remembered. */
#define MANY_CHILDREN 256

static void
tree_clear (gpointer data)
{
  KilnOwnedTree *owned = data;

  kiln_shape_unref ((KilnShape *) owned->tree.shape);
  g_free ((gpointer) owned->tree.sums);
  g_free ((gpointer) owned->tree.selves);
  g_mutex_clear (&owned->lock);
  g_hash_table_unref (owned->sorted);
  g_clear_pointer (&owned->source, kiln_tree_unref);
  g_clear_pointer (&owned->pending, g_array_unref);
  g_free (owned->node_pending);
  g_free (owned->unchanged);
  g_free (owned->before.sums);
  g_free (owned->before.squares);
  g_free (owned->after.sums);
  g_free (owned->after.squares);
}

KILN_DEFINE_RESULT (KilnTree, kiln_tree, tree_clear)

KilnCost *
kiln_sums_accumulate (KilnCost *sums, const KilnShape *shape)
{
  KilnCost sum = { 0 };

  for (uint32_t i = 1; i <= shape->n_slots; i++)
    {
      kiln_cost_add (&sum, sums[i]);
      sums[i] = sum;
    }
  return sums;
}

KilnOwnedTree *
kiln_tree_new (const KilnShape *shape, KilnCost *sums, const KilnTree *like)
{
  KilnOwnedTree *owned = g_atomic_rc_box_new0 (KilnOwnedTree);

  owned->tree = (KilnTree){ shape->profile,
                            kiln_shape_ref (shape),
                            shape->nodes,
                            shape->n_nodes,
                            sums,
                            like ? like->unit : KILN_UNIT_EVENTS,
                            like ? like->whole : sums[shape->n_slots] };
  g_mutex_init (&owned->lock);
  owned->sorted = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return owned;
}

KilnOwnedTree *
kiln_tree_new_drafted (
    KilnDraft *draft, uint32_t *ends, const KilnCost *costs, uint32_t n_ends, const KilnTree *like)
{
  g_autoptr (KilnShape) shape = kiln_draft_finish (draft, like->profile, ends, n_ends);
  KilnCost *sums = kiln_sums_new (shape);

  for (uint32_t i = 0; i < n_ends; i++)
    kiln_cost_add (&sums[ends[i] + 1], costs[i]);
  if (like->shape->group_names)
    shape->group_names = g_hash_table_ref (like->shape->group_names);
  return kiln_tree_new (shape, kiln_sums_accumulate (sums, shape), like);
}

static int
compare_totals (gconstpointer a, gconstpointer b, gpointer tree)
{
  return kiln_cost_compare (kiln_tree_get_total (tree, *(const uint32_t *) a),
                            kiln_tree_get_total (tree, *(const uint32_t *) b));
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer tree)
{
  int order = strcmp (kiln_tree_get_name (tree, *(const uint32_t *) a),
                      kiln_tree_get_name (tree, *(const uint32_t *) b));

  return order ? order : compare_totals (a, b, tree);
}

static void
sort_children (
    const KilnTree *tree, uint32_t node, KilnSiblingOrder order, uint32_t *children, uint32_t count)
{
  GCompareDataFunc compare = order == KILN_BY_NAME ? compare_names : compare_totals;
  KilnOwnedTree *owned = (KilnOwnedTree *) tree;

  if (count <= MANY_CHILDREN)
    {
      g_qsort_with_data (children, count, sizeof *children, compare, owned);
      return;
    }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&owned->lock);
  gpointer key = GUINT_TO_POINTER (2 * node + (order == KILN_BY_NAME));
  GArray *sorted = g_hash_table_lookup (owned->sorted, key);

  if (!sorted)
    {
      sorted = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *children), children, count);
      g_array_sort_with_data (sorted, compare, owned);
      g_hash_table_insert (owned->sorted, key, sorted);
    }
  memcpy (children, sorted->data, count * sizeof *children);
}

void
kiln_tree_list_children (const KilnTree *tree,
                         uint32_t node,
                         KilnSiblingOrder order,
                         double percent_limit,
                         GArray *children)
{
  uint32_t first = children->len, kept = first;

  for (uint32_t child = node + 1; child < tree->nodes[node].end; child = tree->nodes[child].end)
    if (kiln_tree_get_total (tree, child).samples > 0)
      g_array_append_val (children, child);

  uint32_t *all = (uint32_t *) children->data;
  if (children->len - first > 1 && order != KILN_BY_TIME)
    sort_children (tree, node, order, all + first, children->len - first);
  if (percent_limit == 0)
    return;
  for (uint32_t i = first; i < children->len; i++)
    if (kiln_cost_percent (kiln_tree_get_total (tree, all[i]), tree->whole) >= percent_limit)
      all[kept++] = all[i];
  g_array_set_size (children, kept);
}

uint32_t
kiln_tree_get_depth (const KilnTree *tree, uint32_t node)
{
  uint32_t depth = 0;

  for (; node != 0; node = tree->nodes[node].parent)
    depth++;
  return depth;
}

/* Returns: (nullable): the profile that has the node's function. */
static const KilnProfile *
get_profile (const KilnTree *tree, uint32_t node)
{
  KilnKeyKind kind = kiln_key_kind (tree->nodes[node].key);

  return kind == KILN_KEY_GROUP ? NULL : kind == KILN_KEY_BASE ? tree->shape->base : tree->profile;
}

const KilnFunction *
kiln_tree_get_function (const KilnTree *tree, uint32_t node)
{
  const KilnProfile *profile = get_profile (tree, node);

  return profile ? &profile->functions[kiln_key_index (tree->nodes[node].key)] : NULL;
}

const KilnBinary *
kiln_tree_get_binary (const KilnTree *tree, uint32_t node)
{
  const KilnProfile *profile = get_profile (tree, node);

  return profile ? &profile->binaries[kiln_tree_get_function (tree, node)->binary] : NULL;
}

const char *
kiln_tree_get_name (const KilnTree *tree, uint32_t node)
{
  const KilnFunction *function = kiln_tree_get_function (tree, node);

  if (function)
    return function->name;
  if (node == 0)
    /* Translators: the box of a flame graph that stands for all samples. */
    return _ ("all");
  return g_hash_table_lookup (tree->shape->group_names, GUINT_TO_POINTER (tree->nodes[node].key));
}

static KilnNoisyCost
get_side (const KilnTree *tree, const KilnTreeSide *side, uint32_t node)
{
  uint32_t end = tree->nodes[node].end;
  KilnCost cost = kiln_sums_get (side->sums, tree->nodes, node, end);

  return (KilnNoisyCost){
    cost, side->squares ? kiln_sums_get (side->squares, tree->nodes, node, end) : cost, &side->noise
  };
}

KilnChange
kiln_tree_get_change (const KilnTree *tree, uint32_t node)
{
  const KilnOwnedTree *owned = (const KilnOwnedTree *) tree;

  KilnChange change = kiln_change_judge (get_side (tree, &owned->before, node),
                                         get_side (tree, &owned->after, node), owned->n_tests);

  if (owned->unchanged[node])
    change.significant = change.significant_absolute = change.unjudged = false;
  return change;
}

uint32_t
kiln_tree_find_heaviest (const KilnTree *tree, uint32_t top, uint32_t function)
{
  uint32_t heaviest = KILN_NONE;
  KilnCost greatest = { 0 };

  for (uint32_t i = top; function != KILN_NONE && i < tree->nodes[top].end;)
    {
      KilnTreeNode node = kiln_tree_get_node (tree, i);
      bool is_heavier = kiln_cost_compare (node.total, greatest) < 0;

      if (is_heavier && node.function == function)
        {
          heaviest = i;
          greatest = node.total;
        }
      i = is_heavier ? i + 1 : tree->nodes[i].end;
    }
  return heaviest;
}

GArray *
kiln_tree_get_path (const KilnTree *tree, uint32_t node)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  g_array_set_size (path, kiln_tree_get_depth (tree, node));
  for (uint32_t i = path->len; i-- > 0; node = tree->nodes[node].parent)
    g_array_index (path, uint32_t, i) = tree->nodes[node].key;
  return path;
}

uint32_t
kiln_tree_find_path (const KilnTree *tree, const GArray *path)
{
  uint32_t node = 0;

  for (uint32_t step = 0; step < path->len; step++)
    {
      uint32_t key = g_array_index (path, uint32_t, step), end = tree->nodes[node].end;

      /* The same key wins; failing that, the same function, inlined or not. */
      for (uint32_t i = node + 1; i < end; i = tree->nodes[i].end)
        if (kiln_key_as_called (tree->nodes[i].key) == kiln_key_as_called (key)
            && kiln_tree_get_total (tree, i).samples > 0)
          {
            node = i;
            if (tree->nodes[i].key == key)
              break;
          }
    }
  return node;
}
