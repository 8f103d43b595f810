/* How trees are made: nodes are added to a draft in any order, which is then sorted and frozen. */
#pragma once

#include "analysis/kiln-analysis.h"
#include "analysis/kiln-result-private.h"
#include "profile/kiln-id-map.h"

/* A node's key is an index and what that index refers to. */
typedef enum
{
  KILN_KEY_CALLED,
  KILN_KEY_INLINED,
  KILN_KEY_GROUP,
  KILN_KEY_BASE, /* a function of a comparison's earlier profile */
  KILN_N_KEY_KINDS
} KilnKeyKind;

static inline uint32_t
kiln_key (KilnKeyKind kind, uint32_t index)
{
  return index * KILN_N_KEY_KINDS + kind;
}

static inline KilnKeyKind
kiln_key_kind (uint32_t key)
{
  return key % KILN_N_KEY_KINDS;
}

static inline uint32_t
kiln_key_index (uint32_t key)
{
  return key / KILN_N_KEY_KINDS;
}

/* Returns: @key without the mark of inlining. */
static inline uint32_t
kiln_key_as_called (uint32_t key)
{
  return kiln_key_kind (key) == KILN_KEY_INLINED ? key - KILN_KEY_INLINED : key;
}

/* Cost that stands at a node of a top-down tree, on its way into another tree. */
typedef struct
{
  uint32_t node;
  uint32_t key; /* of the node that it goes to next */
  KilnCost cost;
} KilnPiece;

typedef struct
{
  KilnTree tree;
  KilnProfile *base;       /* (nullable): for KILN_KEY_BASE */
  GHashTable *group_names; /* (nullable): by key */
  /* Of a bottom-up tree: what it inverts, and per pruned node the pieces that go on from there. */
  KilnTree *source;
  GArray *pieces;
  KilnSpan *node_pieces;
} KilnOwnedTree;

typedef struct
{
  uint32_t parent; /* precedes it */
  uint32_t key;
  KilnCost cost;        /* of the stacks that end here */
  uint32_t first_key;   /* most nodes have one child, which is found without hashing */
  uint32_t first_child; /* the first that was interned; 0 for none */
} KilnDraftNode;

typedef struct
{
  KilnDraftNode *nodes; /* the first is the root */
  uint32_t n_nodes;
  size_t capacity;
  KilnIdMap ids;
} KilnDraft;

void kiln_draft_init (KilnDraft *draft);
void kiln_draft_clear (KilnDraft *draft);

/* Returns: a new child of @parent. */
static inline uint32_t
kiln_draft_append (KilnDraft *draft, uint32_t parent, uint32_t key)
{
  if (G_UNLIKELY (draft->n_nodes == draft->capacity))
    draft->nodes =
        kiln_rows_grow (draft->nodes, draft->n_nodes, &draft->capacity, sizeof *draft->nodes);
  draft->nodes[draft->n_nodes] = (KilnDraftNode){ parent, key };
  return draft->n_nodes++;
}

/* Returns: the child of @parent with @key, which is added unless it exists. */
static inline uint32_t
kiln_draft_intern (KilnDraft *draft, uint32_t parent, uint32_t key)
{
  KilnDraftNode *node = &draft->nodes[parent];

  if (node->first_child == 0)
    {
      node->first_child = draft->n_nodes;
      node->first_key = key;
    }

  uint32_t id = node->first_key == key
                    ? node->first_child
                    : kiln_id_map_intern (&draft->ids, parent, key, draft->n_nodes);

  return id == draft->n_nodes ? kiln_draft_append (draft, parent, key) : id;
}

/* Makes a tree of the nodes that have samples at or below them, with the profile, unit and whole
 * of @like. Siblings come heaviest first, or as they were added with @keep_order. *@placed is set
 * to each draft node's index in the tree, or KILN_NONE: (transfer full).
 * Returns: (transfer full). */
KilnOwnedTree *
kiln_draft_finish (KilnDraft *draft, const KilnTree *like, bool keep_order, uint32_t **placed);

/* Returns: (transfer full): a tree like @tree in all but its nodes. Those are @nodes: (transfer
 * full), each of which was @origins[i] in @tree. */
KilnTree *kiln_tree_new_rearranged (const KilnTree *tree,
                                    KilnTreeNode *nodes,
                                    const uint32_t *origins,
                                    uint32_t n_nodes);

/* Fills @draft with the stacks that have cost, reshaped as @query says.
 * Returns: (transfer full) (nullable): per KilnStack, its node or KILN_NONE; NULL if cancelled. */
uint32_t *kiln_reshape_stacks (const KilnProfile *profile,
                               const KilnQuery *query,
                               const KilnCost *stack_costs,
                               KilnDraft *draft,
                               const KilnCancel *cancel);

/* Splits the self costs of analysis->tree by the query's grouping; each piece's key is its group.
 * *@names is set to what KilnOwnedTree.group_names holds. Returns: (transfer full): KilnPiece. */
GArray *kiln_analysis_get_pieces (const KilnAnalysis *analysis, GHashTable **names);

/* Returns: (transfer full): per node of @tree, whether it or an ancestor is among @functions. */
bool *kiln_tree_mark_below (const KilnTree *tree, const bool *functions);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnDraft, kiln_draft_clear)
