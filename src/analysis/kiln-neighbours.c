#include "analysis/kiln-neighbours.h"

#include "analysis/kiln-namesakes.h"
#include "analysis/kiln-result-private.h"
#include "profile/kiln-id-map.h"

static void
neighbours_clear (gpointer data)
{
  KilnNeighbours *neighbours = data;

  kiln_analysis_unref ((KilnAnalysis *) neighbours->analysis);
  g_free ((gpointer) neighbours->callers);
  g_free ((gpointer) neighbours->callees);
  g_hash_table_unref (neighbours->caller_hints);
  g_hash_table_unref (neighbours->callee_hints);
}

KILN_DEFINE_RESULT (KilnNeighbours, kiln_neighbours, neighbours_clear)

typedef struct
{
  KilnEdge edge;
  uint32_t open; /* how often the edge is on the current path */
} Tally;

typedef struct
{
  GArray *tallies;
  KilnIdMap ids;
} Edges;

static void
cross_edge (Edges *edges, uint32_t other, const KilnTreeNode *callee, bool leaving, bool reenters)
{
  uint32_t id = kiln_id_map_intern (&edges->ids, other, 0, edges->tallies->len);

  if (id == edges->tallies->len)
    g_array_append_vals (edges->tallies, &(Tally){ { .function = other, .inlined = true } }, 1);

  Tally *tally = &g_array_index (edges->tallies, Tally, id);
  if (leaving)
    {
      tally->open--;
      return;
    }
  if (tally->open++ == 0)
    kiln_cost_add (&tally->edge.cost, callee->total);
  tally->edge.recursive |= reenters;
  tally->edge.inlined &= callee->inlined;
}

static int
compare_tallies (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const Tally *) a)->edge.cost, ((const Tally *) b)->edge.cost);
}

/* Consumes @edges. */
static KilnEdge *
list_edges (Edges *edges, const KilnAnalysis *analysis, uint32_t *n_edges, GHashTable **hints)
{
  KilnEdge *list = g_new0 (KilnEdge, edges->tallies->len + 1);

  g_array_sort (edges->tallies, compare_tallies);
  for (uint32_t i = 0; i < edges->tallies->len; i++)
    {
      const KilnEdge *edge = &g_array_index (edges->tallies, Tally, i).edge;
      if (kiln_query_shows (analysis->query, edge->cost, edge->cost, analysis->total))
        list[(*n_edges)++] = *edge;
    }
  *hints = kiln_namesakes_new (analysis->profile, &list->function, sizeof *list, *n_edges);
  for (uint32_t i = 0; i < *n_edges; i++)
    list[i].hint = kiln_namesakes_get_hint (*hints, list[i].function);
  g_array_unref (edges->tallies);
  kiln_id_map_clear (&edges->ids);
  return list;
}

static void
find_edges (KilnNeighbours *neighbours)
{
  const KilnTree *tree = neighbours->analysis->tree;
  uint32_t function = neighbours->function;
  g_autofree uint32_t *open_calls = g_new0 (uint32_t, tree->profile->n_functions + 1);
  Edges callers = { g_array_new (FALSE, FALSE, sizeof (Tally)) };
  Edges callees = { g_array_new (FALSE, FALSE, sizeof (Tally)) };

  for (KilnTreeWalk walk = kiln_tree_walk (tree, 0); kiln_tree_walk_next (&walk);)
    {
      if (walk.node == 0)
        continue;
      const KilnTreeNode *node = &tree->nodes[walk.node];
      uint32_t caller = tree->nodes[node->parent].function;
      bool reenters = open_calls[node->function] > 0;

      open_calls[node->function] += walk.leaving ? -1 : 1;
      if (node->function == function && caller != KILN_NONE)
        cross_edge (&callers, caller, node, walk.leaving, reenters);
      if (caller == function)
        cross_edge (&callees, node->function, node, walk.leaving, reenters);
    }
  neighbours->callers = list_edges (&callers, neighbours->analysis, &neighbours->n_callers,
                                    &neighbours->caller_hints);
  neighbours->callees = list_edges (&callees, neighbours->analysis, &neighbours->n_callees,
                                    &neighbours->callee_hints);
}

uint8_t *
kiln_tree_get_parts (const KilnTree *tree, uint32_t function)
{
  uint8_t *parts = kiln_rows_new (uint8_t, tree->n_nodes);

  parts[0] = KILN_PART_OUTSIDE;
  for (uint32_t i = 1; i < tree->n_nodes; i++)
    {
      const KilnTreeNode *node = &tree->nodes[i];
      KilnPart above = parts[node->parent];

      if (node->function == function && function != KILN_NONE)
        parts[i] = KILN_PART_OWN;
      else if (above >= KILN_PART_CALLEES)
        parts[i] = above;
      else
        parts[i] = node->inlined ? KILN_PART_INLINED : KILN_PART_CALLEES;
    }
  return parts;
}

static void
split_cost (KilnNeighbours *neighbours)
{
  const KilnTree *tree = neighbours->analysis->tree;
  g_autofree uint8_t *parts = kiln_tree_get_parts (tree, neighbours->function);
  /* Per node, the function at which its part begins; and per such function and part, the cost. */
  g_autofree uint32_t *entries = kiln_ids_new (tree->n_nodes);
  g_autofree uint64_t *sums =
      g_new0 (uint64_t, ((size_t) tree->profile->n_functions + 1) * KILN_N_PARTS);
  uint64_t greatest[KILN_N_PARTS] = { 0 };

  memset (neighbours->heaviest, 0xff, sizeof neighbours->heaviest);
  for (uint32_t i = 1; i < tree->n_nodes; i++)
    {
      const KilnTreeNode *node = &tree->nodes[i];
      KilnPart part = parts[i];

      if (part == KILN_PART_OUTSIDE)
        continue;
      kiln_cost_add (&neighbours->parts[part], node->self);
      if (part == KILN_PART_OWN)
        continue;
      entries[i] = parts[node->parent] == part ? entries[node->parent] : node->function;

      uint64_t *sum = &sums[(size_t) entries[i] * KILN_N_PARTS + part];
      *sum += node->self.period;
      if (*sum > greatest[part])
        {
          greatest[part] = *sum;
          neighbours->heaviest[part] = entries[i];
        }
    }
}

KilnNeighbours *
kiln_neighbours_new (const KilnAnalysis *analysis, uint32_t function)
{
  KilnNeighbours *neighbours = g_atomic_rc_box_new0 (KilnNeighbours);

  neighbours->analysis = kiln_analysis_ref (analysis);
  neighbours->function = function;
  find_edges (neighbours);
  split_cost (neighbours);
  return neighbours;
}
