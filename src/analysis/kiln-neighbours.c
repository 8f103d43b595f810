#include "analysis/kiln-neighbours.h"

#include "analysis/kiln-tree-private.h"

static void
neighbours_clear (gpointer data)
{
  KilnNeighbours *neighbours = data;

  kiln_analysis_unref ((KilnAnalysis *) neighbours->analysis);
  g_free ((gpointer) neighbours->callers);
  g_free ((gpointer) neighbours->callees);
}

KILN_DEFINE_RESULT (KilnNeighbours, kiln_neighbours, neighbours_clear)

static void
add_call (KilnCallSum *sum, const KilnTree *tree, uint32_t callee, bool reenters)
{
  sum->recursive |= reenters;
  sum->called |= kiln_key_kind (tree->nodes[callee].key) == KILN_KEY_CALLED;
  if (callee < sum->until)
    return;
  kiln_cost_add (&sum->cost, kiln_tree_get_total (tree, callee));
  sum->until = tree->nodes[callee].end;
}

void
kiln_tree_sum_calls (const KilnTree *tree,
                     const uint32_t *rows,
                     uint32_t n_rows,
                     uint32_t row,
                     KilnCallSum *callers,
                     KilnCallSum *callees)
{
  g_autofree uint32_t *until = g_new0 (uint32_t, n_rows + 1); /* the end of its outermost call */

  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      const KilnShapeNode *node = &tree->nodes[i];
      uint32_t callee = rows ? rows[kiln_key_index (node->key)] : kiln_key_index (node->key);
      bool reenters = i < until[callee];

      until[callee] = MAX (until[callee], node->end);
      if (node->parent == 0 || i >= until[row])
        continue;

      uint32_t caller = kiln_key_index (tree->nodes[node->parent].key);
      caller = rows ? rows[caller] : caller;
      if (callee == row)
        add_call (&callers[caller], tree, i, reenters);
      if (caller == row)
        add_call (&callees[callee], tree, i, reenters);
    }
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const KilnEdge *) a)->cost, ((const KilnEdge *) b)->cost);
}

static KilnEdge *
list_edges (const KilnCallSum *sums, uint32_t n_functions, uint32_t *n_edges)
{
  g_autoptr (GArray) edges = g_array_new (FALSE, FALSE, sizeof (KilnEdge));

  for (uint32_t i = 0; i < n_functions; i++)
    if (sums[i].cost.samples > 0)
      g_array_append_vals (edges,
                           &(KilnEdge){ i, sums[i].cost, sums[i].recursive, !sums[i].called }, 1);
  g_array_sort (edges, compare_edges);
  *n_edges = edges->len;
  return g_array_steal (edges, NULL);
}

/* Returns: the part of a node with @key, whose parent is in the part @above. */
static KilnPart
get_next_part (KilnPart above, uint32_t key, uint32_t function)
{
  if (kiln_key_function (key) == function)
    return KILN_PART_OWN;
  if (above >= KILN_PART_CALLEES)
    return above;
  return kiln_key_kind (key) == KILN_KEY_INLINED ? KILN_PART_INLINED : KILN_PART_CALLEES;
}

KilnPart
kiln_tree_get_part (const KilnTree *tree, uint32_t node, uint32_t function)
{
  KilnPart part = KILN_PART_OWN;

  for (; node != 0 && kiln_key_function (tree->nodes[node].key) != function;
       node = tree->nodes[node].parent)
    part = get_next_part (part, tree->nodes[node].key, function);
  return node == 0 ? KILN_PART_OUTSIDE : part;
}

/* A subtree whose top is in another part than its parent. */
typedef struct
{
  uint32_t end;
  uint32_t function; /* of its top */
  KilnPart part;
} Region;

static void
split_cost (KilnNeighbours *neighbours)
{
  const KilnTree *tree = neighbours->analysis->tree;
  size_t n_functions = tree->profile->n_functions;
  g_autofree Region *regions = kiln_rows_new (Region, tree->n_nodes);
  g_autofree uint64_t *sums = g_new0 (uint64_t, n_functions * KILN_N_PARTS);
  Region *region = regions;

  *region = (Region){ tree->n_nodes, 0, KILN_PART_OUTSIDE };
  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      const KilnShapeNode *node = &tree->nodes[i];

      while (i >= region->end)
        region--;

      KilnPart part = get_next_part (region->part, node->key, neighbours->function);
      if (part == KILN_PART_OUTSIDE)
        continue;
      if (part != region->part)
        *++region = (Region){ node->end, kiln_key_index (node->key), part };
      kiln_cost_add (&neighbours->parts[part], kiln_tree_get_self (tree, i));
      sums[part * n_functions + region->function] += kiln_tree_get_self (tree, i).period;
    }

  memset (neighbours->heaviest, 0xff, sizeof neighbours->heaviest);
  for (KilnPart part = KILN_PART_INLINED; part < KILN_N_PARTS; part++)
    for (uint64_t i = 0, greatest = 0; i < n_functions; i++)
      if (sums[part * n_functions + i] > greatest)
        {
          greatest = sums[part * n_functions + i];
          neighbours->heaviest[part] = i;
        }
}

KilnNeighbours *
kiln_neighbours_new (const KilnAnalysis *analysis, uint32_t function)
{
  KilnNeighbours *neighbours = g_atomic_rc_box_new0 (KilnNeighbours);
  uint32_t n_functions = analysis->profile->n_functions;
  g_autofree KilnCallSum *callers = g_new0 (KilnCallSum, n_functions);
  g_autofree KilnCallSum *callees = g_new0 (KilnCallSum, n_functions);

  neighbours->analysis = kiln_analysis_ref (analysis);
  neighbours->function = function;
  kiln_tree_sum_calls (analysis->tree, NULL, n_functions, function, callers, callees);
  neighbours->callers = list_edges (callers, n_functions, &neighbours->n_callers);
  neighbours->callees = list_edges (callees, n_functions, &neighbours->n_callees);
  split_cost (neighbours);
  return neighbours;
}
