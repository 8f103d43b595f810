/* The executable mappings of a process at one moment.
 *
 * A space that has been handed to another holder never changes. A change makes a new space, which
 * shares all but a few nodes of a search tree with the old one. Any thread may look an address up,
 * but only one may change spaces and count their references.
 */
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

/* A node of a treap: in the order of addresses, and under nodes of higher priority. */
typedef struct _KilnMappingNode
{
  struct _KilnMappingNode *lower, *higher;
  KilnMapping mapping;
  uint32_t references;
  uint32_t priority;
} KilnMappingNode;

typedef struct
{
  uint64_t serial; /* differs whenever the mappings do */
  uint32_t references;
  KilnMappingNode *root;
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

/* Returns: (nullable): the first mapping that ends after @address. */
static inline const KilnMapping *
kiln_address_space_find_next (const KilnAddressSpace *space, uint64_t address)
{
  const KilnMapping *next = NULL;

  for (const KilnMappingNode *node = space ? space->root : NULL; node;)
    if (address >= node->mapping.end)
      node = node->higher;
    else
      {
        next = &node->mapping;
        node = address < next->start ? node->lower : NULL;
      }
  return next;
}

/* Returns: (nullable): the mapping that holds @address. */
static inline const KilnMapping *
kiln_address_space_find (const KilnAddressSpace *space, uint64_t address)
{
  const KilnMapping *next = kiln_address_space_find_next (space, address);

  return next && next->start <= address ? next : NULL;
}

/* Returns: where the run-time @address is in the binary of @mapping. */
static inline uint64_t
kiln_mapping_get_offset (const KilnMapping *mapping, uint64_t address)
{
  return address - mapping->start + mapping->offset;
}

/* Returns: @mapping, shortened or lengthened to reach from @start to @end. */
static inline KilnMapping
kiln_mapping_resize (const KilnMapping *mapping, uint64_t start, uint64_t end)
{
  return (KilnMapping){ start, end, kiln_mapping_get_offset (mapping, start), mapping->tables,
                        mapping->owner };
}
