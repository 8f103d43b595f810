/* Maps files that others may cut short meanwhile, as strip and cp do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Pages that the file loses read as zeros, where they would raise SIGBUS. Changes to a @writable
 * mapping stay private. Returns: (transfer full) (nullable): the first @size bytes of @fd. */
GBytes *kiln_mapped_file_new (int fd, size_t size, bool writable);
