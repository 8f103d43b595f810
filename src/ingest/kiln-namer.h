/* Names every distinct address once, binaries and stretches of large ones in parallel. */
#pragma once

#include "ingest/kiln-load.h"
#include "ingest/kiln-objects.h"
#include "profile/kiln-profile-builder.h"
#include "symbols/kiln-stretches.h"

/* Adds the binaries, functions and frames. @objects has the KilnObject of each binary.
 * Cancelling leaves @builder unusable.
 * Returns: (transfer full): what was read, which is slow to free. */
KilnStretches *kiln_name_addresses (KilnProfileBuilder *builder,
                                    GPtrArray *objects,
                                    uint32_t n_threads,
                                    KilnLoadProgress progress,
                                    gpointer user_data,
                                    GCancellable *cancellable);
