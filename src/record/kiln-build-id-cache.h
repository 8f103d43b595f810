/* Adds to perf's build-id cache, where a load finds what has been rebuilt or has gone. A file that
 * cannot be kept is passed over. */
#pragma once

#include "symbols/kiln-dso.h"

/* Returns: (transfer full). */
char *kiln_build_id_cache_get_dir (void);

/* Keeps the files that were found for @dso, or the running kernel's symbols. */
void kiln_build_id_cache_add (KilnDso *dso);
