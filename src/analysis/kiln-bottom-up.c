/* Inverts a top-down tree.
 *
 * In full, the inverse can have as many nodes as all stacks have frames. So it is grown: each new
 * node owns a span of one array of costs, and opening the node sorts that span by the function that
 * each cost stands at, then moves the costs up to their callers.
 */
#include "analysis/kiln-tree-private.h"

/* Together they keep a tree within a few tens of milliseconds. */
#define MAX_NODES 100000
#define MAX_MOVES 1500000

/* What is known about a node of the draft. */
typedef struct
{
  KilnSpan pending; /* the costs that wait in it; none once it is open */
  bool inlined;
} NodeState;

typedef struct
{
  const KilnTree *source;
  KilnNodeCost *pending;
  KilnNodeCost *spare;
  uint32_t *children; /* per key: the newest node that has it */
  KilnDraft draft;
  GArray *states; /* NodeState */
  GArray *costs;  /* KilnCost: per node, what ends or waits in it */
  size_t moves;
} Inversion;

/* Returns: whether a cost that stands at @node has no caller left. */
static bool
is_outside (const KilnTree *source, uint32_t node)
{
  return kiln_key_kind (source->nodes[node].key) == KILN_KEY_GROUP;
}

/* With @into_groups the costs go to the groups that their keys name, and stay at their nodes. */
static void
open_node (Inversion *self, uint32_t node, bool into_groups)
{
  KilnSpan span = g_array_index (self->states, NodeState, node).pending;
  uint32_t first_child = self->draft.n_nodes, n_moving = 0;

  g_array_index (self->states, NodeState, node).pending.count = 0;
  g_array_index (self->costs, KilnCost, node) = (KilnCost){ 0 };
  self->moves += span.count;
  for (uint32_t i = span.first; i < span.first + span.count; i++)
    {
      KilnNodeCost moving = self->pending[i];
      const KilnShapeNode *from = &self->source->nodes[moving.node];

      if (is_outside (self->source, moving.node))
        {
          kiln_cost_add (&g_array_index (self->costs, KilnCost, node), moving.cost);
          continue;
        }
      if (!into_groups)
        moving = (KilnNodeCost){ from->parent, kiln_key_as_called (from->key), moving.cost };

      uint32_t *child = &self->children[moving.key];
      if (*child < first_child)
        {
          *child = kiln_draft_append (&self->draft, node, moving.key);
          g_array_append_vals (self->states, &(NodeState){ .inlined = !into_groups }, 1);
          g_array_set_size (self->costs, self->states->len);
        }

      NodeState *state = &g_array_index (self->states, NodeState, *child);
      state->pending.count++;
      state->inlined &= kiln_key_kind (from->key) == KILN_KEY_INLINED;
      if (from->inferred)
        self->draft.nodes[*child].inferred = true;
      kiln_cost_add (&g_array_index (self->costs, KilnCost, *child), moving.cost);
      self->spare[n_moving++] = moving;
    }

  NodeState *states = (NodeState *) self->states->data;
  for (uint32_t child = first_child, next = span.first; child < self->states->len; child++)
    {
      uint32_t count = states[child].pending.count;
      states[child].pending = (KilnSpan){ next, 0 };
      next += count;
    }
  for (uint32_t i = 0; i < n_moving; i++)
    {
      KilnSpan *to = &states[self->children[self->spare[i].key]].pending;
      self->pending[to->first + to->count++] = self->spare[i];
    }
}

/* Opens the heavy nodes first, in rounds of a falling threshold. */
static bool
grow (Inversion *self, const KilnCancel *cancel)
{
  for (uint64_t threshold = self->source->whole.period / 64;; threshold /= 4)
    {
      for (uint32_t node = 1; node < self->states->len; node++)
        {
          if (self->states->len > MAX_NODES || self->moves > MAX_MOVES)
            return true;
          if (kiln_is_cancelled_at (cancel, node - 1))
            return false;
          if (g_array_index (self->states, NodeState, node).pending.count > 0
              && g_array_index (self->costs, KilnCost, node).period >= threshold)
            open_node (self, node, false);
        }
      if (threshold == 0)
        return true;
    }
}

static bool
has_callers (const Inversion *self, KilnSpan span)
{
  for (uint32_t i = span.first; i < span.first + span.count; i++)
    if (!is_outside (self->source, self->pending[i].node))
      return true;
  return false;
}

/* With @from_leaves, the first functions of the tree have their totals as self cost. */
static KilnTree *
invert (const KilnTree *source,
        GArray *pending,
        bool into_groups,
        bool from_leaves,
        const KilnCancel *cancel)
{
  const KilnProfile *profile = source->profile;
  g_autofree KilnNodeCost *spare = kiln_rows_new (KilnNodeCost, pending->len);
  g_autofree uint32_t *children = g_new0 (
      uint32_t, (size_t) KILN_N_KEY_KINDS * (MAX (profile->n_functions, profile->n_threads) + 1));
  g_autoptr (GArray) states = g_array_new (FALSE, FALSE, sizeof (NodeState));
  g_autoptr (GArray) costs = g_array_new (FALSE, TRUE, sizeof (KilnCost));
  Inversion self = {
    source, (KilnNodeCost *) pending->data, spare, children, { 0 }, states, costs
  };

  kiln_draft_init (&self.draft, 0);
  g_array_append_vals (states, &(NodeState){ .pending = { 0, pending->len } }, 1);
  g_array_set_size (costs, 1);
  open_node (&self, 0, into_groups);

  bool finished = grow (&self, cancel);
  g_auto (KilnDraft) draft = self.draft;
  if (!finished)
    return NULL;

  g_autofree uint32_t *ends = g_new (uint32_t, draft.n_nodes);
  for (uint32_t i = 0; i < draft.n_nodes; i++)
    {
      ends[i] = i;
      draft.nodes[i].key += g_array_index (states, NodeState, i).inlined ? KILN_KEY_INLINED : 0;
    }

  KilnOwnedTree *owned =
      kiln_tree_new_drafted (&draft, ends, (KilnCost *) costs->data, draft.n_nodes, source);
  KilnTree *tree = &owned->tree;
  KilnCost *selves = g_new0 (KilnCost, draft.n_nodes);

  tree->inverted = true;
  tree->selves = selves;
  owned->source = kiln_tree_ref (source);
  owned->pending = g_array_ref (pending);
  owned->node_pending = g_new0 (KilnSpan, draft.n_nodes);
  for (uint32_t i = 1; i < draft.n_nodes; i++)
    {
      KilnSpan span = g_array_index (states, NodeState, i).pending;
      uint32_t node = kiln_draft_get_place (&draft, i);

      if (has_callers (&self, span))
        owned->node_pending[node] = span;
      if (from_leaves && !is_outside (tree, node) && is_outside (tree, tree->nodes[node].parent))
        selves[node] = kiln_tree_get_total (tree, node);
    }
  return tree;
}

KilnTree *
kiln_tree_new_bottom_up (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  g_autoptr (KilnTree) source = kiln_tree_new_top_down (analysis, cancel);

  if (!source)
    return NULL;

  const KilnShape *shape = source->shape;
  g_autoptr (GArray) pending =
      g_array_sized_new (FALSE, FALSE, sizeof (KilnNodeCost), shape->n_slots);
  for (uint32_t i = 0, group = 1; i < shape->n_slots; i++)
    {
      uint32_t node = shape->slot_nodes[i];

      while (shape->nodes[group].end <= node)
        group = shape->nodes[group].end;

      KilnNodeCost leaf = { node, shape->nodes[group].key, kiln_tree_get_self (source, node) };
      if (leaf.cost.samples > 0)
        g_array_append_val (pending, leaf);
    }
  return invert (source, pending, shape->group_names != NULL, true, cancel);
}

KilnTree *
kiln_tree_new_callers (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel)
{
  const KilnTree *source = analysis->tree;
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (KilnNodeCost));

  for (uint32_t i = 0; (i = kiln_tree_seek (source, i + 1)) < source->n_nodes;)
    if (kiln_key_function (source->nodes[i].key) == function)
      {
        g_array_append_vals (pending, &(KilnNodeCost){ i, 0, kiln_tree_get_total (source, i) }, 1);
        i = source->nodes[i].end - 1;
      }

  KilnTree *tree = invert (source, pending, false, false, cancel);
  if (tree && tree->n_nodes > 1)
    ((KilnCost *) tree->selves)[1] = analysis->functions[function].self;
  return tree;
}

bool
kiln_tree_is_pruned (const KilnTree *tree, uint32_t node)
{
  return tree->inverted && ((const KilnOwnedTree *) tree)->node_pending[node].count > 0;
}

KilnTree *
kiln_tree_expand (const KilnTree *tree, uint32_t node)
{
  const KilnOwnedTree *owned = (const KilnOwnedTree *) tree;
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (KilnNodeCost));
  KilnSpan span = owned->node_pending[node];

  g_array_append_vals (pending, &g_array_index (owned->pending, KilnNodeCost, span.first),
                       span.count);
  return invert (owned->source, pending, false, is_outside (tree, node), NULL);
}
