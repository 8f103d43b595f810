/* A weighted tree of functions: top-down, bottom-up, around one function, or of a comparison.
 *
 * Node 0 is the root and stands for everything. Nodes are stored level by level, so the children
 * of a node are neighbours; they come heaviest first. A tree never changes. It holds every node
 * whatever the percent limit; a view of a tree always shows inclusive cost, so it gives
 * kiln_query_shows() a node's total for both costs.
 */
#pragma once

#include "analysis/kiln-cost.h"

typedef struct
{
  uint32_t function; /* KILN_NONE for the root, a group, and code only in a comparison's base */
  uint32_t key;      /* the same for the same node in any tree of the profile */
  uint32_t parent;   /* KILN_NONE for the root */
  uint32_t first_child;
  uint32_t n_children;
  uint32_t depth;
  bool inlined; /* into its caller */
  bool pruned;  /* its children are left to kiln_tree_expand() */
  /* Bottom-up, total is what reached the top function along this path, and self is that function's
   * self cost on its own row and zero below. */
  KilnCost self;
  KilnCost total;
} KilnTreeNode;

/* A cost in the two recordings of a comparison. */
typedef struct
{
  KilnCost before;
  KilnCost after;
  double delta;              /* of the share, in percentage points */
  bool significant;          /* the change of share is beyond sampling noise */
  bool significant_absolute; /* the change of cost is */
} KilnChange;

typedef struct
{
  const KilnProfile *profile;
  KilnUnit unit;
  bool inverted;  /* children are callers */
  KilnCost whole; /* what shares are of: the total of the analysis */
  const KilnTreeNode *nodes;
  uint32_t n_nodes;
  const KilnChange *changes; /* per node, of its total; NULL unless this is a comparison */
} KilnTree;

KilnTree *kiln_tree_ref (const KilnTree *result);
void kiln_tree_unref (KilnTree *result);

static inline KilnTreeNode
kiln_tree_get_node (const KilnTree *tree, uint32_t node)
{
  return tree->nodes[node];
}

/* Returns: the full name of the node's function or group; "all", translated, for the root. */
const char *kiln_tree_get_name (const KilnTree *tree, uint32_t node);
/* Returns: (nullable): its function, also one of a comparison's base; NULL for root and groups. */
const KilnFunction *kiln_tree_get_function (const KilnTree *tree, uint32_t node);
/* Returns: (nullable): the binary of that function. */
const KilnBinary *kiln_tree_get_binary (const KilnTree *tree, uint32_t node);

/* Returns: (transfer full): a tree whose root stands for the pruned @node, with its children. */
KilnTree *kiln_tree_expand (const KilnTree *tree, uint32_t node);

/* Returns: (transfer full) (element-type uint32_t): the keys from below the root down to @node. */
GArray *kiln_tree_get_path (const KilnTree *tree, uint32_t node);
/* Finds a node again after the query changed. Steps that no longer exist are passed over.
 * Returns: the deepest node on the way, which may be the root. */
uint32_t kiln_tree_find_path (const KilnTree *tree, const GArray *path);

/* Visits a subtree depth first, without recursion; each node is entered, and later left:
 *
 *   for (KilnTreeWalk walk = kiln_tree_walk (tree, 0); kiln_tree_walk_next (&walk);)
 */
typedef struct
{
  uint32_t node;
  bool leaving;
  bool skip; /* set it on entering a node to pass over its children */

  /*< private >*/
  const KilnTreeNode *nodes;
  uint32_t top;
} KilnTreeWalk;

static inline KilnTreeWalk
kiln_tree_walk (const KilnTree *tree, uint32_t top)
{
  return (KilnTreeWalk){ .node = KILN_NONE, .nodes = tree->nodes, .top = top };
}

static inline bool
kiln_tree_walk_next (KilnTreeWalk *walk)
{
  if (walk->node == KILN_NONE)
    {
      walk->node = walk->top;
      return true;
    }

  const KilnTreeNode *node = &walk->nodes[walk->node];
  if (!walk->leaving)
    {
      walk->leaving = walk->skip || node->n_children == 0;
      walk->skip = false;
      if (!walk->leaving)
        walk->node = node->first_child;
      return true;
    }
  if (walk->node == walk->top)
    return false;

  const KilnTreeNode *parent = &walk->nodes[node->parent];
  walk->leaving = walk->node + 1 == parent->first_child + parent->n_children;
  walk->node = walk->leaving ? node->parent : walk->node + 1;
  return true;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTree, kiln_tree_unref)
