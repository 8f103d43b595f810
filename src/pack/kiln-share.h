#pragma once

#include "pack/kiln-pack.h"

/* Adds to @pack the source of each function that its samples touch, as annotation finds it, also
 * through @more_maps (nullable). Source that has changed since the build is left out. It blocks. */
void
kiln_share_add_sources (KilnPack *pack, const KilnSearchPaths *paths, const char *const *more_maps);
