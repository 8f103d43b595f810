#include "profile/kiln-id-map.h"

#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * 1024 * 1024)

gpointer
kiln_slots_new (size_t size)
{
  gpointer slots = g_aligned_alloc (1, size, size >= HUGE_PAGE ? HUGE_PAGE : sizeof (KilnIdSlot));

  /* Look-ups land anywhere, so with small pages most would also miss the translation cache. */
  if (size >= HUGE_PAGE)
    madvise (slots, size, MADV_HUGEPAGE);
  return memset (slots, 0xff, size);
}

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

  map->slots = kiln_slots_new (map->capacity * sizeof (KilnIdSlot));
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].id != KILN_NONE)
      *kiln_id_map_probe (map, old[i].key, old[i].tag) = old[i];
  g_aligned_free (old);
}
