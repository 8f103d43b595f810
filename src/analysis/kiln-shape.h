/* The shape of a call tree: which function stands on which, without any cost.
 *
 * Nodes are stored in preorder, so a node's descendants are the nodes between it and its end. A
 * node at which a stack ends has a slot, and slots are numbered in the same order. The cost of any
 * subtree is then the difference of two running sums over the slots: see KilnTree.
 *
 *   node  0 all   1 main   2 parse   3 hash   4 emit
 *   end   5       5        4         4        5
 *   slot  0       0        0 (own)   1 (own)  2 (own)
 *
 * A shape never changes. One serves every filter of time, thread and event.
 */
#pragma once

#include "analysis/kiln-query.h"

/* A node's key is an index, and what that index refers to. */
typedef enum
{
  KILN_KEY_CALLED,
  KILN_KEY_INLINED,
  KILN_KEY_GROUP, /* the root is one too */
  KILN_KEY_BASE,  /* a function of a comparison's earlier profile */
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

/* Returns: the function of the profile that @key names, or KILN_NONE. */
static inline uint32_t
kiln_key_function (uint32_t key)
{
  return kiln_key_kind (key) <= KILN_KEY_INLINED ? kiln_key_index (key) : KILN_NONE;
}

/* Returns: @key without the mark of inlining. */
static inline uint32_t
kiln_key_as_called (uint32_t key)
{
  return kiln_key_kind (key) == KILN_KEY_INLINED ? key - KILN_KEY_INLINED : key;
}

typedef struct
{
  uint32_t key;          /* the same for the same call in any tree of the profile */
  uint32_t parent;       /* KILN_NONE for the root */
  uint32_t end;          /* the node after its last descendant */
  uint32_t slot : 31;    /* how many nodes before it have a slot */
  uint32_t inferred : 1; /* in some sample of the recording, Kiln worked this frame out */
} KilnShapeNode;

typedef struct
{
  const KilnProfile *profile;
  const KilnShapeNode *nodes; /* one more than n_nodes: the last only gives the number of slots */
  const uint32_t *slot_nodes;
  uint32_t n_nodes, n_slots;
  /* Per sample, its slot, or KILN_NONE if a transform leaves it out. NULL unless the shape is that
   * of the profile's stacks. */
  const uint32_t *sample_slots;
  GHashTable *group_names; /* (nullable): by key */
  const KilnProfile *base; /* (nullable): for KILN_KEY_BASE */
} KilnShape;

KilnShape *kiln_shape_ref (const KilnShape *result);
void kiln_shape_unref (KilnShape *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnShape, kiln_shape_unref)
