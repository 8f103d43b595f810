#include "pd-block.h"

PdBlock *
pd_block_new (PdBlockPool *pool)
{
  PdBlock *block = pool->spare;

  if (block)
    pool->spare = block->next_spare;
  else
    block = g_new (PdBlock, 1);
  block->pool = pool;
  block->references = 1;
  pool->n_in_use++;
  return block;
}

void
pd_block_pool_clear (PdBlockPool *pool)
{
  g_warn_if_fail (pool->n_in_use == 0);

  while (pool->spare)
    {
      PdBlock *next = pool->spare->next_spare;
      g_free (pool->spare);
      pool->spare = next;
    }
}
