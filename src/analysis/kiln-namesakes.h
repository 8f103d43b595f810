/* Tells apart the rows of a list that shortening makes look alike: overloads, instances of a
 * template, and static functions of several files. */
#pragma once

#include "profile/kiln-profile.h"

/* Looks at the first 2,000 of @count functions, heaviest first, each @stride bytes after the one
 * before. Returns: (transfer full): for kiln_namesakes_get_hint(). */
GHashTable *kiln_namesakes_new (const KilnProfile *profile,
                                const uint32_t *functions,
                                size_t stride,
                                uint32_t count);

/* Returns: (nullable): if @function has a namesake in its binary, the file and line that define it
 * or else the part of its full name that differs. */
const char *kiln_namesakes_get_hint (GHashTable *namesakes, uint32_t function);
