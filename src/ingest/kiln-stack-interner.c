#include "ingest/kiln-stack-interner.h"

#define N_RECENT 64
#define KNOWN_BITS 14
#define N_PENDING 4

/* A thread's last user stack, root first, up to any inferred frame. The next one nearly always
 * shares most of it. */
typedef struct
{
  uint64_t version;
  uint32_t root;
  uint32_t count, capacity;
  uint64_t *addresses;
  uint32_t *hashes; /* the root's comes before those of the addresses */
  uint32_t *stacks; /* these lag behind by the chains that are pending */
} Recent;

/* A chain that waits while the processor fetches its part of the stack index. */
typedef struct
{
  Recent *recent;
  uint32_t sample, root;
  uint32_t depth; /* up to which it is like the thread's chain before */
  uint32_t count, capacity;
  uint32_t *path;   /* only from `depth` on */
  uint32_t *hashes; /* as for kiln_stack_index_fetch_slots(), from `depth` on */
} Pending;

/* Remembers the row of a run-time address, for as long as the mappings stay the same. */
typedef struct
{
  uint64_t address;
  uint32_t version;
  uint32_t row;
} Known;

struct _KilnStackInterner
{
  KilnProfileBuilder *builder;
  KilnDsos *mapped;
  KilnDso *unknown, *truncated, *gap;
  GPtrArray *dsos;
  Recent recent[N_RECENT];
  Pending pending[N_PENDING]; /* a ring */
  uint64_t n_added, n_finished;
  Known known[1 << KNOWN_BITS];
};

KilnStackInterner *
kiln_stack_interner_new (KilnProfileBuilder *builder, KilnDsos *dsos)
{
  KilnStackInterner *interner = kiln_rows_new0 (KilnStackInterner, 1);

  interner->builder = builder;
  interner->mapped = dsos;
  interner->unknown = kiln_dsos_get_special (dsos, KILN_BINARY_UNKNOWN);
  interner->truncated = kiln_dsos_get_special (dsos, KILN_BINARY_TRUNCATED);
  interner->gap = kiln_dsos_get_gap (dsos);
  interner->dsos = g_ptr_array_new ();
  return interner;
}

void
kiln_stack_interner_free (KilnStackInterner *interner)
{
  for (size_t i = 0; i < N_RECENT; i++)
    {
      g_free (interner->recent[i].addresses);
      g_free (interner->recent[i].hashes);
      g_free (interner->recent[i].stacks);
    }
  for (size_t i = 0; i < N_PENDING; i++)
    {
      g_free (interner->pending[i].path);
      g_free (interner->pending[i].hashes);
    }
  g_ptr_array_unref (interner->dsos);
  g_free (interner);
}

GPtrArray *
kiln_stack_interner_get_dsos (KilnStackInterner *interner)
{
  return interner->dsos;
}

static uint32_t
add_place (KilnStackInterner *interner, KilnDso *dso, uint64_t offset)
{
  if (G_UNLIKELY (dso->binary == KILN_NONE))
    {
      dso->binary = interner->dsos->len;
      g_ptr_array_add (interner->dsos, dso);
      kiln_dsos_note_hit (interner->mapped, dso);
    }
  return kiln_profile_builder_intern_address (interner->builder, dso->binary, offset);
}

static uint32_t
add_root (KilnStackInterner *interner, KilnDso *dso, uint64_t offset)
{
  return kiln_profile_builder_intern_stack (interner->builder, KILN_NONE,
                                            add_place (interner, dso, offset));
}

uint32_t
kiln_stack_interner_add_cut (KilnStackInterner *interner, KilnCut cut)
{
  return cut == KILN_CUT_NONE ? KILN_NONE : add_root (interner, interner->truncated, cut);
}

/* A mapping of no length, or at no address, is that of a kernel whose place was hidden. */
static bool
kernel_image_holds (const KilnDso *image, uint64_t address)
{
  return image
         && (image->id.map_length == 0 || image->id.map_start == 0
             || address - image->id.map_start < image->id.map_length);
}

uint32_t
kiln_stack_interner_add_address (KilnStackInterner *interner,
                                 const KilnMemoryMap *memory,
                                 uint64_t address,
                                 bool in_kernel,
                                 uint64_t jit_time)
{
  const KilnMapping *mapping = in_kernel ? NULL : kiln_address_space_find (memory->user, address);
  uint64_t offset;

  if (!in_kernel && memory->jit_dump
      && (!mapping || (!mapping->tables && mapping->owner != memory->jit_dump))
      && kiln_jit_dump_find (kiln_dso_get_jit_dump (memory->jit_dump), address, jit_time, &offset))
    return add_place (interner, memory->jit_dump, offset);
  if (!mapping && in_kernel)
    mapping = kiln_address_space_find (memory->kernel, address);
  if (mapping)
    return add_place (interner, mapping->owner, kiln_mapping_get_offset (mapping, address));
  return add_place (interner,
                    in_kernel && kernel_image_holds (memory->kernel_image, address)
                        ? memory->kernel_image
                        : interner->unknown,
                    address);
}

static inline uint32_t
recall_address (KilnStackInterner *interner,
                const KilnMemoryMap *memory,
                uint64_t address,
                bool in_kernel,
                uint64_t version,
                uint64_t jit_time)
{
  Known *known = &interner->known[address * UINT64_C (0x9e3779b97f4a7c15) >> (64 - KNOWN_BITS)];

  if (known->address != address || known->version != version || version == 0)
    *known =
        (Known){ address, version,
                 kiln_stack_interner_add_address (interner, memory, address, in_kernel, jit_time) };
  return known->row;
}

uint32_t
kiln_stack_interner_add_user_address (KilnStackInterner *interner,
                                      const KilnMemoryMap *memory,
                                      uint64_t address,
                                      uint64_t jit_time)
{
  return recall_address (interner, memory, address, false,
                         kiln_memory_map_get_user_version (memory), jit_time);
}

/* Fills @path, which is outermost first, from @depth on. */
static inline void
add_path (KilnStackInterner *interner,
          const KilnMemoryMap *memory,
          const KilnCallChain *chain,
          uint64_t jit_time,
          uint32_t depth,
          uint32_t *path)
{
  uint64_t user_version = kiln_memory_map_get_user_version (memory);
  uint32_t last = chain->count - 1, i = chain->count - depth;

  for (uint32_t plain = MAX (chain->n_kernel, chain->inferred_end); i > plain; i--)
    path[last + 1 - i] =
        recall_address (interner, memory, chain->addresses[i - 1], false, user_version, jit_time);
  while (i-- > 0)
    {
      bool in_kernel = i < chain->n_kernel;
      bool is_inferred = G_UNLIKELY (i < chain->inferred_end) && chain->inferred[i];

      path[last - i] =
          is_inferred && chain->addresses[i] == KILN_GAP_ADDRESS
              ? add_place (interner, interner->gap, KILN_CUT_NONE)
              : recall_address (interner, memory, chain->addresses[i], in_kernel,
                                in_kernel ? kiln_address_space_get_serial (memory->kernel)
                                          : user_version,
                                jit_time);
      if (is_inferred)
        path[last - i] = kiln_profile_builder_intern_inferred (interner->builder, path[last - i]);
    }
}

void
kiln_stack_interner_add_addresses (KilnStackInterner *interner,
                                   const KilnMemoryMap *memory,
                                   const KilnCallChain *chain,
                                   uint64_t jit_time,
                                   uint32_t *path)
{
  add_path (interner, memory, chain, jit_time, 0, path);
}

/* Returns: how many of @limit addresses agree, going up from @rising and down from @falling. */
static inline uint32_t
count_shared (const uint64_t *rising, const uint64_t *falling, uint32_t limit)
{
  uint32_t count = 0;

  for (; count + 4 <= limit; count += 4, rising += 4, falling -= 4)
    if ((rising[0] ^ falling[0]) | (rising[1] ^ falling[-1]) | (rising[2] ^ falling[-2])
        | (rising[3] ^ falling[-3]))
      break;
  while (count < limit && *rising++ == *falling--)
    count++;
  return count;
}

static void
finish_oldest (KilnStackInterner *interner)
{
  const Pending *pending = &interner->pending[interner->n_finished++ % N_PENDING];
  uint32_t *stacks = pending->recent->stacks, depth = pending->depth,
           n_new = pending->count - depth;

  memcpy (stacks + depth, pending->path + depth, n_new * sizeof *stacks);
  kiln_stack_index_intern_hashed (interner->builder->stack_index,
                                  depth > 0 ? stacks[depth - 1] : pending->root, pending->hashes[0],
                                  stacks + depth, n_new);
  g_array_index (interner->builder->samples, KilnSample, pending->sample).stack =
      stacks[pending->count - 1];
}

void
kiln_stack_interner_flush (KilnStackInterner *interner)
{
  while (interner->n_finished < interner->n_added)
    finish_oldest (interner);
}

/* Returns: the place for one more chain, of @count addresses. */
static Pending *
advance_pending (KilnStackInterner *interner, uint32_t count)
{
  if (interner->n_added - interner->n_finished == N_PENDING)
    finish_oldest (interner);
  if (interner->n_added - interner->n_finished >= N_PENDING / 2)
    {
      const Pending *halfway = &interner->pending[(interner->n_added - N_PENDING / 2) % N_PENDING];

      kiln_stack_index_fetch_rows (interner->builder->stack_index, halfway->hashes,
                                   halfway->count - halfway->depth);
    }

  Pending *pending = &interner->pending[interner->n_added++ % N_PENDING];
  if (pending->capacity <= count)
    {
      pending->capacity = 2 * count + 1;
      pending->path = g_renew (uint32_t, pending->path, pending->capacity);
      pending->hashes = g_renew (uint32_t, pending->hashes, pending->capacity);
    }
  pending->count = count;
  return pending;
}

void
kiln_stack_interner_add_chain (KilnStackInterner *interner,
                               const KilnMemoryMap *memory,
                               const KilnCallChain *chain,
                               uint32_t thread,
                               uint64_t jit_time,
                               uint32_t sample)
{
  const KilnStackIndex *index = interner->builder->stack_index;
  Pending *pending = advance_pending (interner, chain->count);
  Recent *recent = &interner->recent[thread % N_RECENT];
  uint32_t stack = kiln_stack_interner_add_cut (interner, chain->cut);
  uint32_t n_plain = chain->count - MAX (chain->n_kernel, chain->inferred_end), depth = 0;
  const uint64_t *root = chain->addresses + chain->count - 1;

  uint64_t version = kiln_memory_map_get_user_version (memory);
  if (version != 0 && recent->version == version && recent->root == stack)
    depth = count_shared (recent->addresses, root, MIN (n_plain, recent->count));
  if (recent->capacity < chain->count)
    {
      recent->capacity = 2 * chain->count;
      recent->addresses = g_renew (uint64_t, recent->addresses, recent->capacity);
      recent->hashes = g_renew (uint32_t, recent->hashes, recent->capacity + 1);
      recent->stacks = g_renew (uint32_t, recent->stacks, recent->capacity);
    }
  recent->version = version;
  recent->root = stack;
  recent->count = n_plain;

  for (uint32_t i = depth; i < recent->count; i++)
    recent->addresses[i] = *(root - i);
  add_path (interner, memory, chain, jit_time, depth, pending->path);
  recent->hashes[0] = kiln_stack_index_get_hash (index, stack);
  kiln_stack_index_fetch_slots (index, pending->path + depth, chain->count - depth,
                                recent->hashes + depth);
  memcpy (pending->hashes, recent->hashes + depth, (chain->count - depth + 1) * sizeof (uint32_t));
  pending->recent = recent;
  pending->sample = sample;
  pending->root = stack;
  pending->depth = depth;
}
