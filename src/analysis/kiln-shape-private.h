/* How shapes are made: nodes are added to a draft in any order, which is then put in preorder. */
#pragma once

#include "analysis/kiln-result-private.h"
#include "analysis/kiln-shape.h"
#include "profile/kiln-id-map.h"

#define KILN_N_NEAR_CHILDREN 2

typedef struct
{
  uint32_t parent; /* precedes it */
  uint32_t key;
  uint32_t n_descendants; /* these two are counted at the end */
  uint32_t n_slots : 30;
  uint32_t has_slot : 1;
  uint32_t inferred : 1;
  union
  {
    /* Few nodes have more children than these, which are found without hashing. 0 is none. */
    struct
    {
      uint32_t key, node;
    } near[KILN_N_NEAR_CHILDREN];
    struct
    {
      uint32_t end, end_slot;
    };
  };
} KilnDraftNode;

typedef struct
{
  KilnDraftNode *nodes; /* the first is the root */
  uint32_t n_nodes;
  size_t capacity;
  KilnIdMap far_children;
} KilnDraft;

/* Makes room for @n_expected nodes; a draft grows beyond that as needed. */
void kiln_draft_init (KilnDraft *draft, size_t n_expected);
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

  for (int i = 0; i < KILN_N_NEAR_CHILDREN; i++)
    if (node->near[i].node == 0)
      {
        node->near[i].key = key;
        node->near[i].node = draft->n_nodes;
        return kiln_draft_append (draft, parent, key);
      }
    else if (node->near[i].key == key)
      return node->near[i].node;

  uint32_t id = kiln_id_map_intern (&draft->far_children, parent, key, draft->n_nodes);
  return id == draft->n_nodes ? kiln_draft_append (draft, parent, key) : id;
}

/* Makes the shape, in which siblings stand in the order in which they were added. Each of the
 * @n_ends @ends is a node of the draft at which a stack ends, or KILN_NONE; it is replaced by that
 * node's slot. Returns: (transfer full). */
KilnShape *
kiln_draft_finish (KilnDraft *draft, const KilnProfile *profile, uint32_t *ends, uint32_t n_ends);

/* Returns: where @node of a finished @draft stands in the shape. */
static inline uint32_t
kiln_draft_get_place (const KilnDraft *draft, uint32_t node)
{
  return draft->nodes[node].end - draft->nodes[node].n_descendants - 1;
}

/* The steps from a profile to the shape of a query. Each is (transfer full), and NULL only if
 * cancelled. */
KilnShape *kiln_shape_new (const KilnProfile *profile, bool no_inline, const KilnCancel *cancel);
KilnShape *kiln_shape_new_transformed (const KilnShape *from,
                                       const KilnTransform *transform,
                                       const KilnCancel *cancel);
KilnShape *
kiln_shape_new_grouped (const KilnShape *from, const KilnQuery *query, const KilnCancel *cancel);

/* The shapes that were last made of one profile. Safe from any thread. */
typedef struct _KilnShapeCache KilnShapeCache;

KilnShapeCache *kiln_shape_cache_new (const KilnProfile *profile);
KilnShapeCache *kiln_shape_cache_ref (const KilnShapeCache *result);
void kiln_shape_cache_unref (KilnShapeCache *result);
/* Returns: (transfer full) (nullable): the shape for the inlining and transforms of @query, under
 * the levels of @grouping; NULL only if cancelled. */
KilnShape *kiln_shape_cache_get (KilnShapeCache *cache,
                                 const KilnQuery *query,
                                 KilnGrouping grouping,
                                 const KilnCancel *cancel);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnDraft, kiln_draft_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnShapeCache, kiln_shape_cache_unref)
