#include "profile/kiln-id-map.h"

#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * 1024 * 1024)

void
kiln_id_map_clear (KilnIdMap *map)
{
  g_aligned_free (map->slots);
  *map = (KilnIdMap){ 0 };
}

void
kiln_id_map_grow (KilnIdMap *map)
{
  KilnIdSlot *old = map->slots;
  size_t old_capacity = map->capacity;

  map->capacity = MAX (old_capacity * 2, 64);

  /* Look-ups land anywhere, so with small pages most would also miss the translation cache. */
  size_t size = map->capacity * sizeof (KilnIdSlot);
  map->slots = g_aligned_alloc (1, size, size >= HUGE_PAGE ? HUGE_PAGE : sizeof (KilnIdSlot));
  if (size >= HUGE_PAGE)
    madvise (map->slots, size, MADV_HUGEPAGE);
  memset (map->slots, 0xff, size);
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].id != KILN_NONE)
      *kiln_id_map_probe (map, old[i].key, old[i].tag) = old[i];
  g_aligned_free (old);
}
