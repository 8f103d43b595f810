/* Reference-counted buffers that records point into. A pool and its blocks belong to one thread. */
#pragma once

#include "pd-types.h"

/* Well above the largest record, 64 KiB. Eight blocks with their headers fill a huge page. */
#define PD_BLOCK_SIZE (256 * 1024 - 64)

typedef struct _PdBlock PdBlock;

/* See pd_reader_set_map_func(). */
typedef GBytes *(*PdMapFunc) (int fd, uint64_t offset, size_t size, gpointer user_data);

/* A zeroed pool is empty. */
typedef struct
{
  PdBlock *spare;
  size_t bytes_in_use;
  GSList *slabs;
} PdBlockPool;

struct _PdBlock
{
  PdBlockPool *pool;
  PdBlock *next_spare;
  size_t references;
  uint8_t *data;
  size_t size;
  GBytes *mapping; /* (nullable): the part of a file that `data` is; it cannot be written to */
};

/* Returns: (transfer full): a block of PD_BLOCK_SIZE with undefined contents. */
PdBlock *pd_block_new (PdBlockPool *pool);
/* @mapping: (transfer full). Returns: (transfer full): a block with its bytes. */
PdBlock *pd_block_new_mapped (PdBlockPool *pool, GBytes *mapping);
/* For pd_block_unref(). */
void pd_block_release (PdBlock *block);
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
  if (--block->references == 0)
    pd_block_release (block);
}
