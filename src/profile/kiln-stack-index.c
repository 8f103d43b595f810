#include "profile/kiln-stack-index.h"

#include "profile/kiln-rows.h"

/* A table with more slots is seldom in the processor's cache, and neither are its rows. */
#define CACHED_SLOTS 65536
#define FEWEST_SLOTS 64

typedef struct
{
  uint32_t hash;
  uint32_t stack; /* KILN_NONE in a free slot */
} Slot;

/* The new part of a path gets consecutive rows. A stack in the row after its parent's is found
 * there and needs no slot, so a path takes one slot however long it is. */
struct _KilnStackIndex
{
  GArray *stacks;
  uint32_t *hashes; /* for each stack */
  size_t hashes_capacity;
  Slot *slots;
  size_t n_used, capacity;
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

  index->capacity = MAX (2 * old_capacity, FEWEST_SLOTS);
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

static inline bool
is_row (const KilnStackIndex *index, uint32_t stack, KilnStack row)
{
  return memcmp (&g_array_index (index->stacks, KilnStack, stack), &row, sizeof row) == 0;
}

/* Returns: the slot that has @row, or the free one where it belongs. */
static inline Slot *
find_slot (const KilnStackIndex *index, uint32_t hash, KilnStack row)
{
  for (size_t at = get_home (index, hash);; at = (at + 1) & (index->capacity - 1))
    {
      Slot *slot = &index->slots[at];

      if (slot->stack == KILN_NONE || (slot->hash == hash && is_row (index, slot->stack, row)))
        return slot;
    }
}

/* @hash is that of @parent. */
static void
append_path (KilnStackIndex *index, uint32_t parent, uint32_t hash, uint32_t *path, uint32_t count)
{
  uint32_t first = index->stacks->len;

  while (index->hashes_capacity < (size_t) first + count)
    index->hashes = kiln_rows_grow (index->hashes, first, &index->hashes_capacity, sizeof hash);
  g_array_set_size (index->stacks, first + count);
  for (uint32_t i = 0; i < count; i++)
    {
      index->hashes[first + i] = hash = extend_hash (hash, path[i]);
      g_array_index (index->stacks, KilnStack, first + i) = (KilnStack){ parent, path[i] };
      parent = path[i] = first + i;
    }
}

/* GCC drops a call to a function that only prefetches, unless it is inlined first. */
G_ALWAYS_INLINE static inline void
prefetch_path (const KilnStackIndex *index,
               uint32_t first_hash,
               const uint32_t *path,
               uint32_t count)
{
  for (uint32_t i = 0, hash = first_hash; i < count; i++)
    {
      hash = extend_hash (hash, path[i]);
      __builtin_prefetch (&index->slots[get_home (index, hash)]);
    }
  for (uint32_t i = 0, hash = first_hash; i < count; i++)
    {
      hash = extend_hash (hash, path[i]);

      const Slot *slot = &index->slots[get_home (index, hash)];
      uint32_t stack = slot->stack & -(uint32_t) (slot->hash == hash && slot->stack != KILN_NONE);
      __builtin_prefetch (&g_array_index (index->stacks, KilnStack, stack));
    }
}

void
kiln_stack_index_intern (KilnStackIndex *index, uint32_t parent, uint32_t *path, uint32_t count)
{
  uint32_t hash = parent == KILN_NONE ? 0 : index->hashes[parent], n_stacks = index->stacks->len;

  if (index->n_used * 2 >= index->capacity)
    grow (index);
  if (index->capacity > CACHED_SLOTS)
    prefetch_path (index, hash, path, count);
  for (uint32_t i = 0; i < count; i++)
    {
      KilnStack row = { parent, path[i] };
      uint32_t longer = extend_hash (hash, path[i]), stack = parent + 1;

      if (stack == n_stacks || !is_row (index, stack, row))
        {
          Slot *slot = find_slot (index, longer, row);

          if ((stack = slot->stack) == KILN_NONE)
            {
              *slot = (Slot){ longer, n_stacks };
              index->n_used++;
              append_path (index, parent, hash, path + i, count - i);
              return;
            }
        }
      hash = longer;
      parent = path[i] = stack;
    }
}
