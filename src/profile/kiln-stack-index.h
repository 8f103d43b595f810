/* Finds the rows of a path of frames, and adds those that are new.
 *
 * A stack's slot follows from a hash of all its addresses, not from its parent's row. The slots of
 * a whole path are thus known at once and can be fetched from memory together, where a table
 * keyed by parent would miss the cache once per level, one after another.
 */
#pragma once

#include "profile/kiln-profile.h"

typedef struct _KilnStackIndex KilnStackIndex;

/* @stacks (element-type KilnStack) must be empty, and outlive the index. */
KilnStackIndex *kiln_stack_index_new (GArray *stacks);
void kiln_stack_index_free (KilnStackIndex *index);

/* @path has @count addresses, outermost first, that continue @parent. Each is replaced by the row
 * of the stack that ends in it. */
void
kiln_stack_index_intern (KilnStackIndex *index, uint32_t parent, uint32_t *path, uint32_t count);

/* The same in three steps, between which the processor can fetch what the next one needs. @hashes
 * starts with the hash of the parent; the first step adds one for each address of @path. */
void kiln_stack_index_fetch_slots (const KilnStackIndex *index,
                                   const uint32_t *path,
                                   uint32_t count,
                                   uint32_t *hashes);
void
kiln_stack_index_fetch_rows (const KilnStackIndex *index, const uint32_t *hashes, uint32_t count);
void kiln_stack_index_intern_hashed (
    KilnStackIndex *index, uint32_t parent, uint32_t hash, uint32_t *path, uint32_t count);
/* @stack may be KILN_NONE. */
uint32_t kiln_stack_index_get_hash (const KilnStackIndex *index, uint32_t stack);
