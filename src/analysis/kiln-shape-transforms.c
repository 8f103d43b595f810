/* Applies a transform to a shape, in one pass over its nodes. */
#include "analysis/kiln-names.h"
#include "analysis/kiln-shape-private.h"

typedef struct
{
  KilnTransformKind kind;
  const bool *matches; /* per function */
  const KilnShapeNode *from;
  KilnDraft *to;
  uint32_t *moved; /* per node of from: its node in to, or KILN_NONE */
  bool *lost_call; /* per node of from: a real call was taken out since the last frame kept */
} Pass;

static uint32_t
keep_node (const Pass *pass, uint32_t index, uint32_t parent, uint32_t key)
{
  uint32_t node = kiln_draft_intern (pass->to, parent, key);

  pass->to->nodes[node].inferred |= pass->from[index].inferred;
  return node;
}

static uint32_t
move_node (const Pass *pass, uint32_t index)
{
  const KilnShapeNode *node = &pass->from[index];
  uint32_t parent = pass->moved[node->parent], called = kiln_key_as_called (node->key);
  bool matches = pass->matches[kiln_key_index (node->key)], merges = false;

  switch (pass->kind)
    {
    case KILN_TRANSFORM_FOCUS:
      if (parent == KILN_NONE)
        return matches ? keep_node (pass, index, 0, called) : KILN_NONE;
      break;
    case KILN_TRANSFORM_DROP:
      if (parent == KILN_NONE || matches)
        return KILN_NONE;
      break;
    case KILN_TRANSFORM_COLLAPSE_RECURSION:
      for (uint32_t above = parent; above != 0; above = pass->to->nodes[above].parent)
        if (kiln_key_as_called (pass->to->nodes[above].key) == called)
          return above;
      break;
    case KILN_TRANSFORM_COLLAPSE_BINARY:
      merges = matches && node->parent != 0
               && pass->matches[kiln_key_index (pass->from[node->parent].key)];
      break;
    case KILN_TRANSFORM_MERGE:
    case KILN_TRANSFORM_OWN_CODE:
      merges = matches;
      break;
    }
  if (!merges)
    return keep_node (pass, index, parent, pass->lost_call[node->parent] ? called : node->key);
  pass->lost_call[index] = pass->lost_call[node->parent] || node->key == called;
  return parent;
}

static bool
is_code (const KilnProfile *profile, uint32_t key)
{
  return profile->binaries[profile->functions[kiln_key_index (key)].binary].kind
         != KILN_BINARY_TRUNCATED;
}

KilnShape *
kiln_shape_new_transformed (const KilnShape *from,
                            const KilnTransform *transform,
                            const KilnCancel *cancel)
{
  const KilnProfile *profile = from->profile;
  g_autofree bool *matches = kiln_transform_match (transform, profile);
  g_autofree uint32_t *moved = kiln_rows_new (uint32_t, from->n_nodes);
  g_autofree bool *lost_call = kiln_rows_new0 (bool, from->n_nodes);
  g_autofree uint32_t *ends = kiln_rows_new (uint32_t, from->n_slots);
  g_auto (KilnDraft) draft;
  const Pass pass = { transform->kind, matches, from->nodes, &draft, moved, lost_call };

  kiln_draft_init (&draft, from->n_nodes);
  moved[0] = transform->kind == KILN_TRANSFORM_FOCUS ? KILN_NONE : 0;
  for (uint32_t i = 1; i < from->n_nodes; i++)
    {
      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      moved[i] = move_node (&pass, i);
    }
  for (uint32_t i = 0; i < from->n_slots; i++)
    {
      uint32_t key = from->nodes[from->slot_nodes[i]].key, end = moved[from->slot_nodes[i]];
      /* With no caller left to charge, the innermost function keeps its cost. */
      bool stays = end == 0
                   || (end != KILN_NONE && !is_code (profile, draft.nodes[end].key)
                       && is_code (profile, key));

      ends[i] = stays ? kiln_draft_intern (&draft, end, kiln_key_as_called (key)) : end;
    }

  KilnShape *shape = kiln_draft_finish (&draft, profile, ends, from->n_slots);
  uint32_t *slots = kiln_rows_new (uint32_t, profile->n_samples);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    slots[i] = from->sample_slots[i] == KILN_NONE ? KILN_NONE : ends[from->sample_slots[i]];
  shape->sample_slots = slots;
  return shape;
}
