/* Reference-counted buffers that records point into. A pool and its blocks belong to one thread. */
#pragma once

#include "pd-types.h"

/* Well above the largest record, 64 KiB. Eight blocks fill a huge page. */
#define PD_BLOCK_SIZE (256 * 1024 - 64)

typedef struct _PdBlock PdBlock;

/* A zeroed pool is empty. */
typedef struct
{
  PdBlock *spare;
  size_t n_in_use;
  GSList *slabs;
} PdBlockPool;

struct _PdBlock
{
  PdBlockPool *pool;
  PdBlock *next_spare;
  size_t references;
  _Alignas(64) uint8_t data[PD_BLOCK_SIZE];
};

/* Returns: (transfer full): a block with undefined contents. */
PdBlock *pd_block_new (PdBlockPool *pool);
/* Every block must have come back. */
void pd_block_pool_clear (PdBlockPool *pool);

static inline PdBlock *
pd_block_ref (PdBlock *block)
{
  block->references++;
  return block;
}

static inline void
pd_block_unref (PdBlock *block)
{
  if (--block->references > 0)
    return;
  block->next_spare = block->pool->spare;
  block->pool->spare = block;
  block->pool->n_in_use--;
}
