/* What a binary tells about how it was compiled. */
#pragma once

#include "annotate/kiln-codebase.h"

/* Goes by the options that the compiler noted, and else by the instructions.
 * Returns: whether the function at the profile's @address was built without optimisation. */
bool kiln_codebase_is_unoptimised (KilnCodebase *self, uint32_t address);
