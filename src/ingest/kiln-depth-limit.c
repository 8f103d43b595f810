#include "ingest/kiln-depth-limit.h"

/* People set the limit to such a number. */
static bool
is_round (uint32_t depth)
{
  return depth % 50 == 0 || (depth & (depth - 1)) == 0 || (depth & (depth + 1)) == 0;
}

/* Returns: (transfer full): for each address, whether some stack shows a caller of it. */
static bool *
find_called_addresses (const KilnProfileBuilder *builder, uint32_t cut_root)
{
  const KilnStack *stacks = (const KilnStack *) builder->stacks->data;
  bool *called = g_new0 (bool, builder->addresses->len);

  for (uint32_t i = 0; i < builder->stacks->len; i++)
    called[stacks[i].address] |= stacks[i].parent != KILN_NONE && stacks[i].parent != cut_root;
  return called;
}

/* Sets @path to the addresses of @stack that are under @root, outermost first. */
static void
get_path (const KilnProfileBuilder *builder, uint32_t stack, uint32_t root, GArray *path)
{
  const KilnStack *stacks = (const KilnStack *) builder->stacks->data;
  uint32_t depth = 0;

  for (uint32_t at = stack; at != root && at != KILN_NONE; at = stacks[at].parent)
    depth++;
  g_array_set_size (path, depth);
  for (; depth > 0; stack = stacks[stack].parent)
    g_array_index (path, uint32_t, --depth) = stacks[stack].address;
}

void
kiln_depth_limit_apply (KilnProfileBuilder *builder,
                        KilnStackInterner *interner,
                        const GArray *samples)
{
  const KilnDeepSample *deep = (const KilnDeepSample *) samples->data;
  uint32_t deepest = 0;

  for (uint32_t i = 0; i < samples->len; i++)
    deepest = MAX (deepest, deep[i].depth);
  if (deepest <= KILN_DEFAULT_MAX_STACK)
    return;

  uint32_t cut_root = kiln_stack_interner_add_cut (interner, KILN_CUT_DEPTH);
  g_autofree bool *called = find_called_addresses (builder, cut_root);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  for (uint32_t i = 0; i < samples->len; i++)
    {
      KilnSample *sample = &g_array_index (builder->samples, KilnSample, deep[i].sample);

      if (deep[i].depth != deepest && deep[i].depth != KILN_DEFAULT_MAX_STACK)
        continue;
      get_path (builder, sample->stack, cut_root, path);

      /* The deepest chains may also be whole, under a limit that none has reached. */
      uint32_t *addresses = (uint32_t *) path->data;
      bool is_cut = deep[i].depth == deepest && (is_round (deepest) || called[addresses[0]]);
      kiln_stack_index_intern (builder->stack_index, is_cut ? cut_root : KILN_NONE, addresses,
                               path->len);
      sample->stack = addresses[path->len - 1];
    }
}
