#include "profile/kiln-id-map.h"

void
kiln_id_map_clear (KilnIdMap *map)
{
  g_free (map->slots);
  *map = (KilnIdMap){ 0 };
}

void
kiln_id_map_grow (KilnIdMap *map)
{
  KilnIdSlot *old = map->slots;
  size_t old_capacity = map->capacity;

  map->capacity = MAX (old_capacity * 2, 64);
  map->slots = kiln_rows_new_none (KilnIdSlot, map->capacity);
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].id != KILN_NONE)
      *kiln_id_map_probe (map, old[i].key, old[i].tag) = old[i];
  g_free (old);
}
