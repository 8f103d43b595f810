/* A shape with a column of costs: a call tree that is top-down, bottom-up, around one function, or
 * of a comparison.
 *
 * Node 0 is the root and stands for everything. Nodes that no selected sample passes through are
 * still there, with no cost. A tree never changes, and knows nothing of the percent limit.
 */
#pragma once

#include "analysis/kiln-noise.h"
#include "analysis/kiln-shape.h"

typedef struct
{
  const KilnProfile *profile;
  const KilnShape *shape;
  const KilnShapeNode *nodes; /* those of the shape */
  uint32_t n_nodes;
  const KilnCost *sums; /* per slot and one more: the cost of the slots before it */
  KilnUnit unit;
  KilnCost whole; /* what shares are of: the total of the analysis */
  bool inverted;  /* children are callers */
  bool compares;  /* its costs are only widths; see kiln_tree_get_change() */
  bool absolute;  /* it compares costs, not shares */

  /*< private >*/
  const KilnCost *selves; /* per node of an inverted tree */
} KilnTree;

KilnTree *kiln_tree_ref (const KilnTree *result);
void kiln_tree_unref (KilnTree *result);

/* Returns: the cost of the nodes from @first up to @end, in a column like KilnTree.sums. */
static inline KilnCost
kiln_sums_get (const KilnCost *sums, const KilnShapeNode *nodes, uint32_t first, uint32_t end)
{
  return kiln_cost_subtract (sums[nodes[end].slot], sums[nodes[first].slot]);
}

/* Returns: the cost of @node with its descendants. Bottom-up, that is what reached the top function
 * along this path. */
static inline KilnCost
kiln_tree_get_total (const KilnTree *tree, uint32_t node)
{
  return kiln_sums_get (tree->sums, tree->nodes, node, tree->nodes[node].end);
}

/* Returns: the cost of the stacks that end in @node. Bottom-up, it is the top function's self cost
 * on that function's own row, and zero below. */
static inline KilnCost
kiln_tree_get_self (const KilnTree *tree, uint32_t node)
{
  return tree->selves ? tree->selves[node]
                      : kiln_sums_get (tree->sums, tree->nodes, node, node + 1);
}

typedef struct
{
  uint32_t function; /* KILN_NONE for the root, a group, and code only in a comparison's base */
  uint32_t parent;
  bool inlined; /* into its caller */
  KilnCost self;
  KilnCost total;
} KilnTreeNode;

static inline KilnTreeNode
kiln_tree_get_node (const KilnTree *tree, uint32_t node)
{
  uint32_t key = tree->nodes[node].key;

  return (KilnTreeNode){ kiln_key_function (key), tree->nodes[node].parent,
                         kiln_key_kind (key) == KILN_KEY_INLINED, kiln_tree_get_self (tree, node),
                         kiln_tree_get_total (tree, node) };
}

/* Returns: the first node from @node on that has a cost, or n_nodes. This visits all but the root,
 * parents first:
 *
 *   for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
 */
static inline uint32_t
kiln_tree_seek (const KilnTree *tree, uint32_t node)
{
  while (node < tree->n_nodes && kiln_tree_get_total (tree, node).samples == 0)
    node = tree->nodes[node].end;
  return node;
}

typedef enum
{
  KILN_HEAVIEST_FIRST,
  KILN_BY_NAME,
  KILN_BY_TIME, /* as they stand, which in a chart is the order of time */
} KilnSiblingOrder;

/* Appends to @children, as uint32_t, those of @node that have a cost of @percent_limit or more. */
void kiln_tree_list_children (const KilnTree *tree,
                              uint32_t node,
                              KilnSiblingOrder order,
                              double percent_limit,
                              GArray *children);

uint32_t kiln_tree_get_depth (const KilnTree *tree, uint32_t node);
/* Returns: the full name of the node's function or group; "all", translated, for the root. */
const char *kiln_tree_get_name (const KilnTree *tree, uint32_t node);
/* Returns: (nullable): its function, also one of a comparison's base; NULL for root and groups. */
const KilnFunction *kiln_tree_get_function (const KilnTree *tree, uint32_t node);
/* Returns: (nullable): the binary of that function. */
const KilnBinary *kiln_tree_get_binary (const KilnTree *tree, uint32_t node);
/* Returns: how the total of @node changed, in a tree that compares. */
KilnChange kiln_tree_get_change (const KilnTree *tree, uint32_t node);

/* Returns: the heaviest node of @function among @top and its descendants, or KILN_NONE. */
uint32_t kiln_tree_find_heaviest (const KilnTree *tree, uint32_t top, uint32_t function);

/* Returns: (transfer full) (element-type uint32_t): the keys from below the root down to @node. */
GArray *kiln_tree_get_path (const KilnTree *tree, uint32_t node);
/* Finds a node again after the query changed. Steps that no longer exist are passed over.
 * Returns: the deepest node on the way, which may be the root. */
uint32_t kiln_tree_find_path (const KilnTree *tree, const GArray *path);

/* Returns: whether the children of @node, in an inverted tree, are left to kiln_tree_expand(). */
bool kiln_tree_is_pruned (const KilnTree *tree, uint32_t node);
/* Returns: (transfer full): a tree whose root stands for the pruned @node, with its children. */
KilnTree *kiln_tree_expand (const KilnTree *tree, uint32_t node);

/* Returns: (transfer full): @tree with siblings of one name merged, as formats that know only names
 * need. */
KilnTree *kiln_tree_new_by_name (const KilnTree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTree, kiln_tree_unref)
