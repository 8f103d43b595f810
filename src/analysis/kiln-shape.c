#include "analysis/kiln-shape-private.h"

/* How many rows ahead a loop asks for the memory that it will need. */
#define LOOKAHEAD 16

static void
shape_clear (gpointer data)
{
  KilnShape *shape = data;

  kiln_profile_unref ((KilnProfile *) shape->profile);
  g_free ((gpointer) shape->nodes);
  g_free ((gpointer) shape->slot_nodes);
  g_free ((gpointer) shape->sample_slots);
  g_clear_pointer (&shape->group_names, g_hash_table_unref);
  if (shape->base)
    kiln_profile_unref ((KilnProfile *) shape->base);
}

KILN_DEFINE_RESULT (KilnShape, kiln_shape, shape_clear)

void
kiln_draft_init (KilnDraft *draft, size_t n_expected)
{
  *draft = (KilnDraft){ kiln_rows_new (KilnDraftNode, n_expected), .capacity = n_expected };
  kiln_draft_append (draft, KILN_NONE, kiln_key (KILN_KEY_GROUP, kiln_key_index (KILN_NONE)));
}

void
kiln_draft_clear (KilnDraft *draft)
{
  g_clear_pointer (&draft->nodes, g_free);
  kiln_id_map_clear (&draft->far_children);
}

/* Counts the nodes and slots of each subtree. A node's two ends are set to the distance from those
 * of its parent, which is the size of its later siblings. */
static void
measure_subtrees (KilnDraft *draft)
{
  for (uint32_t i = draft->n_nodes; i-- > 1;)
    {
      KilnDraftNode *node = &draft->nodes[i], *parent = &draft->nodes[node->parent];

      if (i > LOOKAHEAD)
        __builtin_prefetch (&draft->nodes[node[-LOOKAHEAD].parent], 1);
      node->n_slots += node->has_slot;
      node->end = parent->n_descendants;
      node->end_slot = parent->n_slots;
      parent->n_descendants += node->n_descendants + 1;
      parent->n_slots += node->n_slots;
    }
  draft->nodes[0].n_slots += draft->nodes[0].has_slot;
  draft->nodes[0].end = draft->n_nodes;
  draft->nodes[0].end_slot = draft->nodes[0].n_slots;
}

KilnShape *
kiln_draft_finish (KilnDraft *draft, const KilnProfile *profile, uint32_t *ends, uint32_t n_ends)
{
  kiln_id_map_clear (&draft->far_children);
  for (uint32_t i = 0; i < n_ends; i++)
    if (ends[i] != KILN_NONE)
      draft->nodes[ends[i]].has_slot = true;
  measure_subtrees (draft);

  KilnShape *shape = g_atomic_rc_box_new0 (KilnShape);
  uint32_t n_slots = draft->nodes[0].n_slots;
  KilnShapeNode *nodes = kiln_rows_new (KilnShapeNode, draft->n_nodes + 1);
  uint32_t *slot_nodes = kiln_rows_new (uint32_t, n_slots);

  for (uint32_t i = 0; i < draft->n_nodes; i++)
    {
      KilnDraftNode *node = &draft->nodes[i];

      if (i + LOOKAHEAD < draft->n_nodes)
        __builtin_prefetch (&draft->nodes[node[LOOKAHEAD].parent]);
      if (i > 0)
        {
          node->end = draft->nodes[node->parent].end - node->end;
          node->end_slot = draft->nodes[node->parent].end_slot - node->end_slot;
        }

      uint32_t place = kiln_draft_get_place (draft, i), slot = node->end_slot - node->n_slots;
      nodes[place] =
          (KilnShapeNode){ node->key, i ? kiln_draft_get_place (draft, node->parent) : KILN_NONE,
                           node->end, slot, node->inferred };
      if (node->has_slot)
        slot_nodes[slot] = place;
    }
  nodes[draft->n_nodes] = (KilnShapeNode){ .slot = n_slots };
  for (uint32_t i = 0; i < n_ends; i++)
    if (ends[i] != KILN_NONE)
      ends[i] = draft->nodes[ends[i]].end_slot - draft->nodes[ends[i]].n_slots;
  *shape = (KilnShape){ kiln_profile_ref (profile), nodes, slot_nodes, draft->n_nodes, n_slots };
  return shape;
}

/* Adds the functions at @address to the stack that ends in @node. @chain is room for them. */
static uint32_t
add_address (KilnDraft *draft,
             uint32_t node,
             const KilnProfile *profile,
             const KilnAddress *address,
             bool no_inline,
             uint32_t *chain)
{
  const KilnFunction *symbol = &profile->functions[address->symbol];
  uint32_t frame = address->frame, depth = 0, first_node = node;

  for (; !no_inline && profile->frames[frame].host != KILN_NONE;
       frame = profile->frames[frame].host)
    chain[depth++] = profile->frames[frame].function;

  /* A function that calls its own ".part", like a run of nameless frames, does not call itself. */
  uint32_t called = no_inline ? address->symbol : profile->frames[frame].function;
  if (kiln_key_function (draft->nodes[node].key) != called
      || !(symbol->is_catch_all || (symbol->is_part && !no_inline)))
    node = kiln_draft_intern (draft, node, kiln_key (KILN_KEY_CALLED, called));
  while (depth > 0)
    node = kiln_draft_intern (draft, node, kiln_key (KILN_KEY_INLINED, chain[--depth]));
  for (uint32_t added = node; address->inferred && added != first_node;
       added = draft->nodes[added].parent)
    draft->nodes[added].inferred = true;
  return node;
}

KilnShape *
kiln_shape_new (const KilnProfile *profile, bool no_inline, const KilnCancel *cancel)
{
  const KilnStack *stacks = profile->stacks;
  g_autofree uint32_t *chain = g_new (uint32_t, profile->n_frames + 1);
  g_autofree uint32_t *stack_nodes = kiln_rows_new (uint32_t, profile->n_stacks);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft, profile->n_stacks + 1);
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      const KilnAddress *address = &profile->addresses[stacks[i].address];
      uint32_t parent = stacks[i].parent == KILN_NONE ? 0 : stack_nodes[stacks[i].parent];

      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (i + 2 * LOOKAHEAD < profile->n_stacks && stacks[i + 2 * LOOKAHEAD].parent < i)
        __builtin_prefetch (&stack_nodes[stacks[i + 2 * LOOKAHEAD].parent]);
      if (i + LOOKAHEAD < profile->n_stacks && stacks[i + LOOKAHEAD].parent < i)
        __builtin_prefetch (&draft.nodes[stack_nodes[stacks[i + LOOKAHEAD].parent]], 1);
      stack_nodes[i] = add_address (&draft, parent, profile, address, no_inline, chain);
    }

  uint32_t *ends = kiln_rows_new (uint32_t, profile->n_samples);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    ends[i] = stack_nodes[profile->samples[i].stack];

  KilnShape *shape = kiln_draft_finish (&draft, profile, ends, profile->n_samples);
  shape->sample_slots = ends;
  return shape;
}
