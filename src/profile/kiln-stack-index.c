#include "profile/kiln-stack-index.h"

#include "profile/kiln-rows.h"

/* More rows are seldom in the processor's cache. */
#define CACHED_ROWS 65536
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
  index->slots = kiln_rows_new_none (Slot, index->capacity = FEWEST_SLOTS);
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

  index->capacity = 2 * old_capacity;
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

uint32_t
kiln_stack_index_get_hash (const KilnStackIndex *index, uint32_t stack)
{
  return stack == KILN_NONE ? 0 : index->hashes[stack];
}

void
kiln_stack_index_fetch_slots (const KilnStackIndex *index,
                              const uint32_t *path,
                              uint32_t count,
                              uint32_t *hashes)
{
  for (uint32_t i = 0, hash = hashes[0]; i < count; i++)
    {
      hashes[i + 1] = hash = extend_hash (hash, path[i]);
      __builtin_prefetch (&index->slots[get_home (index, hash)]);
    }
}

void
kiln_stack_index_fetch_rows (const KilnStackIndex *index, const uint32_t *hashes, uint32_t count)
{
  for (uint32_t i = 1; i <= count && index->stacks->len > CACHED_ROWS; i++)
    {
      const Slot *slot = &index->slots[get_home (index, hashes[i])];
      uint32_t stack =
          slot->stack & -(uint32_t) (slot->hash == hashes[i] && slot->stack != KILN_NONE);

      __builtin_prefetch (&g_array_index (index->stacks, KilnStack, stack));
    }
}

void
kiln_stack_index_intern_hashed (
    KilnStackIndex *index, uint32_t parent, uint32_t hash, uint32_t *path, uint32_t count)
{
  uint32_t n_stacks = index->stacks->len;

  if (index->n_used * 2 >= index->capacity)
    grow (index);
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

void
kiln_stack_index_intern (KilnStackIndex *index, uint32_t parent, uint32_t *path, uint32_t count)
{
  kiln_stack_index_intern_hashed (index, parent, kiln_stack_index_get_hash (index, parent), path,
                                  count);
}
