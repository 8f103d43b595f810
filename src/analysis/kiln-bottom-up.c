/* Inverts a top-down tree.
 *
 * In full, the inverse can have as many nodes as all stacks have frames. So it is grown: each new
 * node owns a span of one array of pieces, and opening the node sorts that span by the function
 * that each piece stands at, then moves the pieces up to their callers.
 */
#include "analysis/kiln-call-trees.h"
#include "analysis/kiln-tree-private.h"

/* Together they keep a tree within a few tens of milliseconds. */
#define MAX_NODES 100000
#define MAX_MOVES 1500000

typedef struct
{
  KilnSpan pieces; /* none once it is open */
  uint64_t period;
  bool inlined;
} Bud;

typedef struct
{
  const KilnTree *source;
  KilnPiece *pieces;
  KilnPiece *spare;
  uint32_t *children; /* per key: the newest node that has it */
  KilnDraft draft;
  GArray *buds; /* per node of the draft */
  size_t moves;
} Growth;

static void
open_node (Growth *growth, uint32_t node, bool into_groups)
{
  const KilnTreeNode *source = growth->source->nodes;
  KilnSpan span = g_array_index (growth->buds, Bud, node).pieces;
  uint32_t first_child = growth->draft.n_nodes, n_moving = 0;

  g_array_index (growth->buds, Bud, node).pieces.count = 0;
  growth->draft.nodes[node].cost = (KilnCost){ 0 };
  growth->moves += span.count;
  for (uint32_t i = span.first; i < span.first + span.count; i++)
    {
      KilnPiece piece = growth->pieces[i];
      if (piece.node == 0)
        {
          kiln_cost_add (&growth->draft.nodes[node].cost, piece.cost);
          continue;
        }
      if (!into_groups)
        piece.key = kiln_key_as_called (source[piece.node].key);

      uint32_t *child = &growth->children[piece.key];
      if (*child < first_child)
        {
          *child = kiln_draft_append (&growth->draft, node, piece.key);
          g_array_append_vals (growth->buds, &(Bud){ .inlined = !into_groups }, 1);
        }
      Bud *bud = &g_array_index (growth->buds, Bud, *child);
      bud->pieces.count++;
      bud->period += piece.cost.period;
      bud->inlined &= source[piece.node].inlined;
      kiln_cost_add (&growth->draft.nodes[*child].cost, piece.cost);
      if (!into_groups)
        piece.node = source[piece.node].parent;
      growth->spare[n_moving++] = piece;
    }

  Bud *buds = (Bud *) growth->buds->data;
  for (uint32_t child = first_child, next = span.first; child < growth->buds->len; child++)
    {
      uint32_t count = buds[child].pieces.count;
      buds[child].pieces = (KilnSpan){ next, 0 };
      next += count;
    }
  for (uint32_t i = 0; i < n_moving; i++)
    {
      KilnSpan *to = &buds[growth->children[growth->spare[i].key]].pieces;
      growth->pieces[to->first + to->count++] = growth->spare[i];
    }
}

/* Opens the heavy nodes first, in rounds of a falling threshold. */
static bool
grow (Growth *growth, const KilnCancel *cancel)
{
  for (uint64_t threshold = growth->source->whole.period / 64;; threshold /= 4)
    {
      for (uint32_t node = 1; node < growth->buds->len; node++)
        {
          const Bud *bud = &g_array_index (growth->buds, Bud, node);
          if (growth->buds->len > MAX_NODES || growth->moves > MAX_MOVES)
            return true;
          if (kiln_is_cancelled_at (cancel, node - 1))
            return false;
          if (bud->pieces.count > 0 && bud->period >= threshold)
            open_node (growth, node, false);
        }
      if (threshold == 0)
        return true;
    }
}

static bool
has_callers (const Growth *growth, KilnSpan span)
{
  for (uint32_t i = span.first; i < span.first + span.count; i++)
    if (growth->pieces[i].node != 0)
      return true;
  return false;
}

/* @names: (nullable): those of the groups in @pieces. With @from_leaves, the first functions of the
 * tree have their totals as self cost. */
static KilnTree *
invert (const KilnTree *source,
        GArray *pieces,
        GHashTable *names,
        bool from_leaves,
        const KilnCancel *cancel)
{
  const KilnProfile *profile = source->profile;
  g_autofree KilnPiece *spare = g_new (KilnPiece, pieces->len + 1);
  g_autofree uint32_t *children = g_new0 (
      uint32_t, (size_t) KILN_N_KEY_KINDS * (MAX (profile->n_functions, profile->n_threads) + 1));
  g_autoptr (GArray) buds = g_array_new (FALSE, FALSE, sizeof (Bud));
  g_autofree uint32_t *placed = NULL;
  Growth growth = { source, (KilnPiece *) pieces->data, spare, children, .buds = buds };

  kiln_draft_init (&growth.draft);
  g_array_append_vals (buds, &(Bud){ .pieces = { 0, pieces->len } }, 1);
  open_node (&growth, 0, names != NULL);
  if (!grow (&growth, cancel))
    {
      kiln_draft_clear (&growth.draft);
      return NULL;
    }

  KilnOwnedTree *owned = kiln_draft_finish (&growth.draft, source, false, &placed);
  kiln_draft_clear (&growth.draft);
  owned->tree.inverted = true;
  owned->group_names = names ? g_hash_table_ref (names) : NULL;
  owned->source = kiln_tree_ref (source);
  owned->pieces = g_array_ref (pieces);
  owned->node_pieces = kiln_rows_new0 (KilnSpan, owned->tree.n_nodes);
  for (uint32_t i = 0; i < buds->len; i++)
    {
      const Bud *bud = &g_array_index (buds, Bud, i);
      KilnTreeNode *node = (KilnTreeNode *) &owned->tree.nodes[placed[i]];

      node->inlined = bud->inlined;
      node->pruned = has_callers (&growth, bud->pieces);
      node->self = from_leaves && node->depth == (names ? 2 : 1) ? node->total : (KilnCost){ 0 };
      owned->node_pieces[placed[i]] = bud->pieces;
    }
  return &owned->tree;
}

KilnTree *
kiln_tree_new_bottom_up (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  g_autoptr (GHashTable) names = NULL;
  g_autoptr (GArray) pieces = kiln_analysis_get_pieces (analysis, &names);

  return invert (analysis->tree, pieces, names, true, cancel);
}

KilnTree *
kiln_tree_new_callers (const KilnAnalysis *analysis, uint32_t function, const KilnCancel *cancel)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (KilnPiece));

  for (KilnTreeWalk walk = kiln_tree_walk (analysis->tree, 0); kiln_tree_walk_next (&walk);)
    {
      const KilnTreeNode *node = &analysis->tree->nodes[walk.node];
      walk.skip = !walk.leaving && walk.node != 0 && node->function == function;
      if (walk.skip)
        g_array_append_vals (pieces, &(KilnPiece){ walk.node, KILN_NONE, node->total }, 1);
    }

  KilnTree *tree = invert (analysis->tree, pieces, NULL, false, cancel);
  if (tree && tree->n_nodes > 1)
    ((KilnTreeNode *) tree->nodes)[1].self = analysis->functions[function].self;
  return tree;
}

KilnTree *
kiln_tree_expand (const KilnTree *tree, uint32_t node)
{
  const KilnOwnedTree *owned = (const KilnOwnedTree *) tree;
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (KilnPiece));
  KilnSpan span = owned->node_pieces[node];

  g_array_append_vals (pieces, &g_array_index (owned->pieces, KilnPiece, span.first), span.count);
  return invert (owned->source, pieces, NULL,
                 kiln_key_kind (tree->nodes[node].key) == KILN_KEY_GROUP, NULL);
}
