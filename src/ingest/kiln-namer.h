/* Names every distinct address once, binaries and batches of large ones in parallel. */
#pragma once

#include "ingest/kiln-dsos.h"
#include "ingest/kiln-load.h"
#include "profile/kiln-profile-builder.h"
#include "symbols/kiln-address-batches.h"

/* Adds the binaries, functions and frames. @dsos has the KilnDso of each binary.
 * Cancelling leaves @builder unusable.
 * Returns: (transfer full): what was read, which is slow to free. */
KilnAddressBatches *kiln_name_addresses (KilnProfileBuilder *builder,
                                         GPtrArray *dsos,
                                         uint32_t n_threads,
                                         KilnLoadProgress progress,
                                         gpointer user_data,
                                         GCancellable *cancellable);
