#include "unwind/kiln-address-space.h"

static KilnMappingNode *
ref_node (KilnMappingNode *node)
{
  if (node)
    node->references++;
  return node;
}

static void
unref_node (KilnMappingNode *node)
{
  if (!node || --node->references > 0)
    return;
  unref_node (node->lower);
  unref_node (node->higher);
  g_free (node);
}

/* Takes a reference to @node. Returns: (transfer full): an equal node that nobody else holds. */
static KilnMappingNode *
make_private (KilnMappingNode *node)
{
  if (node->references == 1)
    return node;

  KilnMappingNode *copy = g_memdup2 (node, sizeof *node);
  node->references--;
  copy->references = 1;
  ref_node (copy->lower);
  ref_node (copy->higher);
  return copy;
}

/* Takes @tree apart, into the mappings that start below @address and the others. */
static void
split (KilnMappingNode *tree, uint64_t address, KilnMappingNode **lower, KilnMappingNode **higher)
{
  while (tree)
    {
      KilnMappingNode *node = make_private (tree);

      if (node->mapping.start < address)
        {
          *lower = node;
          lower = &node->higher;
          tree = node->higher;
        }
      else
        {
          *higher = node;
          higher = &node->lower;
          tree = node->lower;
        }
    }
  *lower = *higher = NULL;
}

/* Takes two trees, of which @lower has the lower addresses. Returns: (transfer full): one. */
static KilnMappingNode *
join (KilnMappingNode *lower, KilnMappingNode *higher)
{
  if (!lower || !higher)
    return lower ? lower : higher;
  if (lower->priority > higher->priority)
    {
      lower = make_private (lower);
      lower->higher = join (lower->higher, higher);
      return lower;
    }
  higher = make_private (higher);
  higher->lower = join (lower, higher->lower);
  return higher;
}

static KilnMappingNode *
append (KilnMappingNode *tree, KilnMapping mapping)
{
  /* Random priorities keep the tree shallow, whatever the order of a recording's mappings. */
  KilnMappingNode node = { .mapping = mapping, .references = 1, .priority = g_random_int () };

  return mapping.owner && mapping.start < mapping.end ? join (tree, g_memdup2 (&node, sizeof node))
                                                      : tree;
}

KilnAddressSpace *
kiln_address_space_ref (KilnAddressSpace *space)
{
  if (space)
    space->references++;
  return space;
}

void
kiln_address_space_unref (KilnAddressSpace *space)
{
  if (!space || --space->references > 0)
    return;
  unref_node (space->root);
  g_free (space);
}

void
kiln_address_space_map (KilnAddressSpace **space, const KilnMapping *mapping, uint64_t serial)
{
  const KilnMapping *first = kiln_address_space_find_next (*space, mapping->start);
  const KilnMapping *last = kiln_address_space_find (*space, mapping->end - 1);
  bool overlaps = first && first->start < mapping->end;
  KilnMapping before = { .start = mapping->start }, after = { 0 };
  KilnMappingNode *lower, *covered, *higher;

  if (mapping->start >= mapping->end || (!mapping->owner && !overlaps))
    return;
  if (overlaps && first->start < mapping->start)
    before = kiln_mapping_resize (first, first->start, mapping->start);
  if (last)
    after = kiln_mapping_resize (last, mapping->end, last->end);

  KilnMappingNode *tree = *space ? ref_node ((*space)->root) : NULL;
  kiln_address_space_unref (*space);
  split (tree, before.start, &lower, &tree);
  split (tree, mapping->end, &covered, &higher);
  unref_node (covered);
  tree = join (append (append (append (lower, before), *mapping), after), higher);
  *space = g_memdup2 (&(KilnAddressSpace){ serial, 1, tree }, sizeof (KilnAddressSpace));
}
