#include "pd-block.h"

#include <sys/mman.h>

#define SLAB_SIZE (2 * 1024 * 1024)

typedef struct
{
  PdBlock block;
  _Alignas(64) uint8_t data[PD_BLOCK_SIZE];
} Buffer;

/* Records are visited long after they were read, in another order. Huge pages spare most of the
 * page faults and address translations that this costs. */
static void
add_slab (PdBlockPool *pool)
{
  Buffer *slab = g_aligned_alloc (1, SLAB_SIZE, SLAB_SIZE);

  if (pool->slabs)
    madvise (slab, SLAB_SIZE, MADV_HUGEPAGE);
  pool->slabs = g_slist_prepend (pool->slabs, slab);
  for (size_t i = 0; i < SLAB_SIZE / sizeof *slab; i++)
    {
      slab[i].block = (PdBlock){ pool, pool->spare, 0, slab[i].data, PD_BLOCK_SIZE };
      pool->spare = &slab[i].block;
    }
}

PdBlock *
pd_block_new (PdBlockPool *pool)
{
  if (!pool->spare)
    add_slab (pool);

  PdBlock *block = pool->spare;
  pool->spare = block->next_spare;
  block->references = 1;
  pool->bytes_in_use += block->size;
  return block;
}

PdBlock *
pd_block_new_mapped (PdBlockPool *pool, GBytes *mapping)
{
  PdBlock *block = g_new (PdBlock, 1);

  *block = (PdBlock){ .pool = pool, .references = 1, .mapping = mapping };
  block->data = (uint8_t *) g_bytes_get_data (mapping, &block->size);
  pool->bytes_in_use += block->size;
  return block;
}

void
pd_block_release (PdBlock *block)
{
  block->pool->bytes_in_use -= block->size;
  if (block->mapping)
    {
      g_bytes_unref (block->mapping);
      g_free (block);
      return;
    }
  block->next_spare = block->pool->spare;
  block->pool->spare = block;
}

void
pd_block_pool_clear (PdBlockPool *pool)
{
  g_warn_if_fail (pool->bytes_in_use == 0);

  g_slist_free_full (pool->slabs, g_aligned_free);
  *pool = (PdBlockPool){ 0 };
}
