#pragma once

#include "pack/kiln-pack.h"

/* Returns: (transfer full) (nullable): the build id under which @binary is packed. */
char *kiln_pack_get_build_id (const KilnBinary *binary);

/* Writes the pack's perf.data to @fd, which must be seekable. */
bool kiln_pack_write_recording (
    const KilnPack *pack, KilnPackFlags flags, int fd, GCancellable *cancellable, GError **error);
