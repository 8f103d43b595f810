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
