/* Finds which of many address ranges, nested or overlapping, holds an address. Where several do,
 * the one with the highest value wins: the deeper inline, or the newer JIT code. */
#pragma once

#include "profile/kiln-profile.h"

typedef struct
{
  uint64_t start;
  uint64_t end;
  uint32_t value;
  uint32_t enclosing; /* the nearest range before this one that reaches past its start */
} KilnRange;

/* A zeroed index is empty. */
typedef struct
{
  KilnRange *ranges;
  uint32_t count;
  size_t capacity;
} KilnRangeIndex;

void kiln_range_index_clear (KilnRangeIndex *index);
/* Makes room in an empty index, which spares growing it. */
void kiln_range_index_reserve (KilnRangeIndex *index, uint32_t count);
/* Passes over an empty range. */
void kiln_range_index_add (KilnRangeIndex *index, uint64_t start, uint64_t end, uint32_t value);
/* Sorts by start, ties in the order added. Call it between adding and finding. */
void kiln_range_index_sort (KilnRangeIndex *index);

/* Returns: the highest value under @limit among the ranges that hold @address, or KILN_NONE. */
uint32_t
kiln_range_index_find_below (const KilnRangeIndex *index, uint64_t address, uint32_t limit);

static inline uint32_t
kiln_range_index_find (const KilnRangeIndex *index, uint64_t address)
{
  return kiln_range_index_find_below (index, address, KILN_NONE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnRangeIndex, kiln_range_index_clear)
