#include "pd-block.h"

#include <sys/mman.h>

#define SLAB_SIZE (2 * 1024 * 1024)

/* Records are visited long after they were read, in another order. Huge pages spare most of the
 * page faults and address translations that this costs. */
static void
add_slab (PdBlockPool *pool)
{
  PdBlock *slab = g_aligned_alloc (1, SLAB_SIZE, SLAB_SIZE);

  if (pool->slabs)
    madvise (slab, SLAB_SIZE, MADV_HUGEPAGE);
  pool->slabs = g_slist_prepend (pool->slabs, slab);
  for (size_t i = 0; i < SLAB_SIZE / sizeof *slab; i++)
    {
      slab[i].pool = pool;
      slab[i].next_spare = pool->spare;
      pool->spare = &slab[i];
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
  pool->n_in_use++;
  return block;
}

void
pd_block_pool_clear (PdBlockPool *pool)
{
  g_warn_if_fail (pool->n_in_use == 0);

  g_slist_free_full (pool->slabs, g_aligned_free);
  *pool = (PdBlockPool){ 0 };
}
