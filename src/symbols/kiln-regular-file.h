/* Opens files that a recording names. Those may be devices or pipes, which must not be touched. */
#pragma once

#include <glib.h>

/* Returns: a read-only descriptor, or -1 unless @path is a readable regular file. */
int kiln_regular_file_open (const char *path, GError **error);

/* Returns: (transfer full) (nullable): the contents, followed by a NUL that the size leaves out.
 * A file over @max_size bytes is refused. */
GBytes *kiln_regular_file_read (const char *path, size_t max_size, GError **error);
