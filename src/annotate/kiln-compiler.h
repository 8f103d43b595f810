/* What a binary tells about how it was compiled. */
#pragma once

#include "annotate/kiln-codebase.h"

/* Goes by the options that the compiler noted, and else by the instructions.
 * Returns: whether the function at the profile's @address was built without optimisation. */
bool kiln_codebase_is_unoptimised (KilnCodebase *self, uint32_t address);

/* Work that compilers write out in place, so that no stack names it. */
typedef enum
{
  KILN_IDIOM_NONE,
  KILN_IDIOM_COPY, /* of a block of memory */
  KILN_IDIOM_SPIN, /* a tight loop that waits for a lock */
} KilnIdiom;

/* Returns: what the x86 code at the profile's @address is part of. */
KilnIdiom kiln_codebase_find_idiom (KilnCodebase *self, uint32_t address);
