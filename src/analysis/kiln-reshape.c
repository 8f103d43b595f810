/* Turns stacks of addresses into paths of functions, then applies one transform after another.
 * Each step is one pass over a draft, in which parents precede their children. */
#include "analysis/kiln-names.h"
#include "analysis/kiln-tree-private.h"

static uint32_t
add_frames (
    KilnDraft *draft, uint32_t node, const KilnProfile *profile, uint32_t frame, uint32_t *chain)
{
  uint32_t depth = 0;

  for (; profile->frames[frame].host != KILN_NONE; frame = profile->frames[frame].host)
    chain[depth++] = profile->frames[frame].function;
  node =
      kiln_draft_intern (draft, node, kiln_key (KILN_KEY_CALLED, profile->frames[frame].function));
  while (depth > 0)
    node = kiln_draft_intern (draft, node, kiln_key (KILN_KEY_INLINED, chain[--depth]));
  return node;
}

static uint32_t *
add_stacks (const KilnProfile *profile,
            bool no_inline,
            const KilnCost *costs,
            KilnDraft *draft,
            const KilnCancel *cancel)
{
  g_autofree bool *needed = kiln_rows_new0 (bool, profile->n_stacks + 1);
  g_autofree uint32_t *chain = g_new (uint32_t, profile->n_frames + 1);
  g_autofree uint32_t *nodes = kiln_ids_new (profile->n_stacks);

  for (uint32_t i = profile->n_stacks; i-- > 0;)
    {
      needed[i] |= costs[i].samples > 0;
      if (needed[i] && profile->stacks[i].parent != KILN_NONE)
        needed[profile->stacks[i].parent] = true;
    }
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (!needed[i])
        continue;
      const KilnStack *stack = &profile->stacks[i];
      const KilnAddress *address = &profile->addresses[stack->address];
      uint32_t parent = stack->parent == KILN_NONE ? 0 : nodes[stack->parent];
      nodes[i] =
          no_inline ? kiln_draft_intern (draft, parent, kiln_key (KILN_KEY_CALLED, address->symbol))
                    : add_frames (draft, parent, profile, address->frame, chain);
    }
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    if (costs[i].samples == 0)
      nodes[i] = KILN_NONE;
  return g_steal_pointer (&nodes);
}

typedef struct
{
  KilnTransformKind kind;
  const bool *matches; /* per function */
  const KilnDraft *from;
  KilnDraft *to;
  uint32_t *moved; /* per node of from: its node in to, or KILN_NONE */
  bool *lost_call; /* per node of from: a real call was taken out since the last frame kept */
} Pass;

static uint32_t
move_node (Pass *pass, uint32_t index)
{
  const KilnDraftNode *node = &pass->from->nodes[index];
  uint32_t parent = pass->moved[node->parent], called = kiln_key_as_called (node->key);
  bool matches = pass->matches[kiln_key_index (node->key)], merges = false;

  switch (pass->kind)
    {
    case KILN_TRANSFORM_FOCUS:
      if (parent == KILN_NONE)
        return matches ? kiln_draft_intern (pass->to, 0, called) : KILN_NONE;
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
               && pass->matches[kiln_key_index (pass->from->nodes[node->parent].key)];
      break;
    case KILN_TRANSFORM_MERGE:
    case KILN_TRANSFORM_OWN_CODE:
      merges = matches;
      break;
    }
  if (merges)
    {
      pass->lost_call[index] = pass->lost_call[node->parent] || node->key == called;
      return parent;
    }
  return kiln_draft_intern (pass->to, parent, pass->lost_call[node->parent] ? called : node->key);
}

static bool
is_code (const KilnProfile *profile, const KilnDraft *draft, uint32_t node)
{
  return node != 0
         && profile->binaries[profile->functions[kiln_key_index (draft->nodes[node].key)].binary]
                    .kind
                != KILN_BINARY_TRUNCATED;
}

static bool
apply_transform (const KilnProfile *profile,
                 const KilnTransform *transform,
                 KilnDraft *draft,
                 uint32_t *stack_nodes,
                 const KilnCancel *cancel)
{
  g_auto (KilnDraft) from = *draft;
  g_autofree bool *matches = kiln_transform_match (transform, profile);
  g_autofree uint32_t *moved = kiln_rows_new (uint32_t, from.n_nodes);
  g_autofree bool *lost_call = kiln_rows_new0 (bool, from.n_nodes);
  Pass pass = { transform->kind, matches, &from, draft, moved, lost_call };

  kiln_draft_init (draft);
  moved[0] = transform->kind == KILN_TRANSFORM_FOCUS ? KILN_NONE : 0;
  for (uint32_t i = 1; i < from.n_nodes; i++)
    {
      if (kiln_is_cancelled_at (cancel, i))
        return false;
      moved[i] = move_node (&pass, i);
    }

  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      uint32_t old = stack_nodes[i];
      if (old == KILN_NONE)
        continue;
      stack_nodes[i] = moved[old];
      /* With no caller left to charge, the innermost function keeps its cost. */
      if (moved[old] == 0
          || (moved[old] != KILN_NONE && !is_code (profile, draft, moved[old])
              && is_code (profile, &from, old)))
        stack_nodes[i] =
            kiln_draft_intern (draft, moved[old], kiln_key_as_called (from.nodes[old].key));
    }
  return true;
}

uint32_t *
kiln_reshape_stacks (const KilnProfile *profile,
                     const KilnQuery *query,
                     const KilnCost *stack_costs,
                     KilnDraft *draft,
                     const KilnCancel *cancel)
{
  g_autofree uint32_t *nodes = add_stacks (profile, query->no_inline, stack_costs, draft, cancel);

  for (uint32_t i = 0; nodes && i < query->transforms->len; i++)
    if (!apply_transform (profile, &g_array_index (query->transforms, KilnTransform, i), draft,
                          nodes, cancel))
      return NULL;
  return g_steal_pointer (&nodes);
}
