/* A private folder under TMPDIR that does not outlive its process.
 *
 * It is removed when it is freed, or when a signal ends the process (see
 * kiln_load_clean_up_on_signals()). After SIGKILL, the next process that makes one removes it.
 */
#pragma once

#include <glib.h>

typedef struct
{
  char *path;
  int lock; /* private */
} KilnTempDir;

/* Returns: (transfer full) (nullable): the folder; on failure, errno says why. */
KilnTempDir *kiln_temp_dir_new (void);
void kiln_temp_dir_free (KilnTempDir *dir);
