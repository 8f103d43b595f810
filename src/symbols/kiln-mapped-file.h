/* Maps files that others may cut short meanwhile, as strip and cp do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Pages that the file loses read as zeros, where they would raise SIGBUS. Changes to a @writable
 * mapping stay private. Returns: (transfer full) (nullable): the first @size bytes of @fd. */
GBytes *kiln_mapped_file_new (int fd, size_t size, bool writable);

/* The same for a part that is read once, in order. @offset is at a page. The atomic_bool at
 * @lost_page, which must outlive the result, is set once zeros have taken the place of a page. */
GBytes *kiln_mapped_file_new_part (int fd, uint64_t offset, size_t size, gpointer lost_page);
