#include "profile/kiln-stack-index.h"

#include "profile/kiln-rows.h"

/* A table with more slots is seldom in the processor's cache, and neither are its rows. */
#define CACHED_SLOTS 65536

typedef struct
{
  uint32_t hash;
  uint32_t stack; /* KILN_NONE in a free slot */
} Slot;

struct _KilnStackIndex
{
  GArray *stacks;
  uint32_t *hashes; /* for each stack; there is room for as many as there are slots */
  Slot *slots;
  size_t capacity;
};

KilnStackIndex *
kiln_stack_index_new (GArray *stacks)
{
  KilnStackIndex *index = g_new0 (KilnStackIndex, 1);

  index->stacks = stacks;
  return index;
}

void
kiln_stack_index_free (KilnStackIndex *index)
{
  g_free (index->hashes);
  g_free (index->slots);
  g_free (index);
}

/* For one address it is a permutation, so that paths which differ once stay apart. */
static inline uint32_t
extend_hash (uint32_t hash, uint32_t address)
{
  return ((hash ^ hash >> 15) + address * UINT32_C (0x85ebca6b) + 1) * UINT32_C (0x9e3779b1);
}

static inline size_t
get_home (const KilnStackIndex *index, uint32_t hash)
{
  return (uint64_t) hash * index->capacity >> 32;
}

static void
grow (KilnStackIndex *index)
{
  Slot *old = index->slots;
  size_t old_capacity = index->capacity;

  index->hashes =
      kiln_rows_grow (index->hashes, index->stacks->len, &index->capacity, sizeof (uint32_t));
  index->slots = kiln_rows_new_none (Slot, index->capacity);
  for (size_t i = 0; i < old_capacity; i++)
    {
      size_t at = get_home (index, old[i].hash);

      if (old[i].stack == KILN_NONE)
        continue;
      while (index->slots[at].stack != KILN_NONE)
        at = (at + 1) & (index->capacity - 1);
      index->slots[at] = old[i];
    }
  g_free (old);
}

static inline uint32_t
intern (KilnStackIndex *index, uint32_t hash, KilnStack row)
{
  for (size_t at = get_home (index, hash);; at = (at + 1) & (index->capacity - 1))
    {
      Slot *slot = &index->slots[at];

      if (slot->stack == KILN_NONE)
        {
          *slot = (Slot){ hash, index->stacks->len };
          g_array_append_val (index->stacks, row);
          index->hashes[slot->stack] = hash;
          return slot->stack;
        }
      if (slot->hash == hash
          && memcmp (&g_array_index (index->stacks, KilnStack, slot->stack), &row, sizeof row) == 0)
        return slot->stack;
    }
}

void
kiln_stack_index_intern (KilnStackIndex *index, uint32_t parent, uint32_t *path, uint32_t count)
{
  uint32_t first_hash = parent == KILN_NONE ? 0 : index->hashes[parent];

  while (((size_t) index->stacks->len + count) * 3 > index->capacity * 2)
    grow (index);
  for (uint32_t i = 0, hash = first_hash; i < count; i++)
    {
      hash = extend_hash (hash, path[i]);
      __builtin_prefetch (&index->slots[get_home (index, hash)]);
    }
  for (uint32_t i = 0, hash = first_hash; index->capacity > CACHED_SLOTS && i < count; i++)
    {
      hash = extend_hash (hash, path[i]);

      const Slot *slot = &index->slots[get_home (index, hash)];
      if (slot->hash == hash && slot->stack != KILN_NONE)
        __builtin_prefetch (&g_array_index (index->stacks, KilnStack, slot->stack));
    }
  for (uint32_t i = 0, hash = first_hash; i < count; i++)
    {
      hash = extend_hash (hash, path[i]);
      parent = path[i] = intern (index, hash, (KilnStack){ parent, path[i] });
    }
}
