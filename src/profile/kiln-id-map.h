/* A hash table from a pair of integers to a row index, for the loops that run once per frame.
 * GHashTable would need an allocated key per entry and two indirect calls per look-up. */
#pragma once

#include "profile/kiln-profile.h"
#include "profile/kiln-rows.h"

typedef struct
{
  uint64_t key;
  uint32_t tag;
  uint32_t id; /* KILN_NONE in a free slot */
} KilnIdSlot;

/* A zeroed map is empty. */
typedef struct
{
  KilnIdSlot *slots;
  size_t capacity;
  size_t used;
} KilnIdMap;

void kiln_id_map_clear (KilnIdMap *map);
void kiln_id_map_grow (KilnIdMap *map);

static inline size_t
kiln_id_map_hash (uint64_t key, uint32_t tag)
{
  uint64_t hash =
      (key ^ (key >> 29) ^ (tag * UINT64_C (0xc2b2ae3d27d4eb4f))) * UINT64_C (0x9e3779b97f4a7c15);

  return hash >> 32;
}

/* Has the CPU fetch the pair's slot, for a look-up that comes soon. */
static inline void
kiln_id_map_prefetch (const KilnIdMap *map, uint64_t key, uint32_t tag)
{
  if (map->capacity)
    __builtin_prefetch (&map->slots[kiln_id_map_hash (key, tag) & (map->capacity - 1)]);
}

static inline KilnIdSlot *
kiln_id_map_probe (const KilnIdMap *map, uint64_t key, uint32_t tag)
{
  for (size_t i = kiln_id_map_hash (key, tag);; i++)
    {
      KilnIdSlot *slot = &map->slots[i & (map->capacity - 1)];
      if (slot->id == KILN_NONE || (slot->key == key && slot->tag == tag))
        return slot;
    }
}

/* Returns: the id stored for the pair, or KILN_NONE. */
static inline uint32_t
kiln_id_map_lookup (const KilnIdMap *map, uint64_t key, uint32_t tag)
{
  return map->capacity ? kiln_id_map_probe (map, key, tag)->id : KILN_NONE;
}

/* Returns: the id stored for the pair; if there is none, @new_id, which is then stored. */
static inline uint32_t
kiln_id_map_intern (KilnIdMap *map, uint64_t key, uint32_t tag, uint32_t new_id)
{
  if (G_UNLIKELY (map->used * 3 >= map->capacity * 2))
    kiln_id_map_grow (map);

  KilnIdSlot *slot = kiln_id_map_probe (map, key, tag);
  if (slot->id == KILN_NONE)
    {
      *slot = (KilnIdSlot){ key, tag, new_id };
      map->used++;
    }
  return slot->id;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnIdMap, kiln_id_map_clear)
