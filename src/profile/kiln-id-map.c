#include "profile/kiln-id-map.h"

#include <string.h>

void
kiln_id_map_clear (KilnIdMap *map)
{
  g_free (map->slots);
  *map = (KilnIdMap){ 0 };
}

void
kiln_id_map_grow (KilnIdMap *map)
{
  g_autofree KilnIdSlot *old = map->slots;
  size_t old_capacity = map->capacity;

  map->capacity = MAX (old_capacity * 2, 64);
  map->slots = g_new (KilnIdSlot, map->capacity);
  memset (map->slots, 0xff, map->capacity * sizeof (KilnIdSlot));
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].id != KILN_NONE)
      *kiln_id_map_probe (map, old[i].key, old[i].tag) = old[i];
}
