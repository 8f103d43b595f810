/* Downloads missing binaries and debug files into debuginfod's cache, where loads look. */
#pragma once

#include <gio/gio.h>

#include "profile/kiln-profile.h"

/* Called on the fetching thread. @total_bytes is 0 while unknown. */
typedef void (*KilnFetchProgress) (const KilnBinary *binary,
                                   uint64_t bytes,
                                   uint64_t total_bytes,
                                   gpointer user_data);

/* Returns: whether DEBUGINFOD_URLS is set and @profile lacks files that a server might have. */
bool kiln_debuginfod_is_wanted (const KilnProfile *profile);

/* Blocks until every binary has been asked for, or @cancellable is cancelled.
 * Returns: how many files arrived. If any did, loading again gives better stacks and names. */
uint32_t kiln_debuginfod_fetch (const KilnProfile *profile,
                                KilnFetchProgress progress,
                                gpointer user_data,
                                GCancellable *cancellable);
