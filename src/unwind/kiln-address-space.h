/* The executable mappings of a process at one moment. A space that has been handed to another
 * holder never changes; only one thread may count its references. */
#pragma once

#include "unwind/kiln-unwind-tables.h"

typedef struct
{
  uint64_t start;
  uint64_t end;
  uint64_t offset;          /* of start, in the binary */
  KilnUnwindTables *tables; /* NULL for memory that no file backs */
  gpointer owner;
} KilnMapping;

typedef struct
{
  uint64_t serial; /* differs whenever the mappings do */
  uint32_t references;
  uint32_t count;
  KilnMapping mappings[]; /* by address, disjoint */
} KilnAddressSpace;

/* @space may be NULL, which is an empty one, throughout. */
KilnAddressSpace *kiln_address_space_ref (KilnAddressSpace *space);
void kiln_address_space_unref (KilnAddressSpace *space);

/* Replaces *@space by one in which @mapping has taken the place of all that it overlaps. Without
 * an owner, @mapping just leaves a hole. */
void kiln_address_space_map (KilnAddressSpace **space, const KilnMapping *mapping, uint64_t serial);

static inline uint64_t
kiln_address_space_get_serial (const KilnAddressSpace *space)
{
  return space ? space->serial : 0;
}

/* Returns: the index of the first mapping that ends after @address. */
static inline uint32_t
kiln_address_space_search (const KilnAddressSpace *space, uint64_t address)
{
  uint32_t low = 0, high = space ? space->count : 0;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (space->mappings[middle].end <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Returns: (nullable): the mapping that holds @address. */
static inline const KilnMapping *
kiln_address_space_find (const KilnAddressSpace *space, uint64_t address)
{
  uint32_t index = kiln_address_space_search (space, address);

  return space && index < space->count && space->mappings[index].start <= address
             ? &space->mappings[index]
             : NULL;
}
