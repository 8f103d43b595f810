#pragma once

#include "pack/kiln-pack.h"

/* Adds to @pack the source of each function that its samples touch, as annotation finds it, also
 * through @more_maps (nullable). Only files that were compiled into the program go in. It blocks.
 */
void
kiln_share_add_sources (KilnPack *pack, const KilnSearchPaths *paths, const char *const *more_maps);
