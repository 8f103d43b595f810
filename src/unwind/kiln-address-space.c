#include "unwind/kiln-address-space.h"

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
  if (space && --space->references == 0)
    g_free (space);
}

static size_t
get_size (uint32_t count)
{
  return sizeof (KilnAddressSpace) + count * sizeof (KilnMapping);
}

void
kiln_address_space_map (KilnAddressSpace **space, const KilnMapping *mapping, uint64_t serial)
{
  KilnAddressSpace *old = *space;
  uint32_t count = old ? old->count : 0, first = kiln_address_space_search (old, mapping->start),
           after = first;
  KilnMapping pieces[3];
  uint32_t n_pieces = 0;

  while (after < count && old->mappings[after].start < mapping->end)
    after++;
  if (mapping->start >= mapping->end || (!mapping->owner && after == first))
    return;

  if (after > first && old->mappings[first].start < mapping->start)
    {
      pieces[n_pieces] = old->mappings[first];
      pieces[n_pieces++].end = mapping->start;
    }
  if (mapping->owner)
    pieces[n_pieces++] = *mapping;
  if (after > first && old->mappings[after - 1].end > mapping->end)
    {
      pieces[n_pieces] = old->mappings[after - 1];
      pieces[n_pieces].offset += mapping->end - pieces[n_pieces].start;
      pieces[n_pieces++].start = mapping->end;
    }

  bool in_place = old && old->references == 1;
  KilnAddressSpace *fresh = g_realloc (in_place ? old : NULL, get_size (count + 2));
  if (old && !in_place)
    {
      memcpy (fresh, old, get_size (count));
      kiln_address_space_unref (old);
    }
  memmove (fresh->mappings + first + n_pieces, fresh->mappings + after,
           (count - after) * sizeof (KilnMapping));
  memcpy (fresh->mappings + first, pieces, n_pieces * sizeof (KilnMapping));
  fresh->serial = serial;
  fresh->references = 1;
  fresh->count = count - (after - first) + n_pieces;
  *space = fresh;
}
