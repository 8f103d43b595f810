/* Makes a recording that can be read in place of whatever the user named. A pipe is copied, and a
 * compressed file or an archive is unpacked, into a private temporary folder. */
#pragma once

#include "ingest/kiln-load.h"

typedef struct
{
  char *path;         /* of the recording itself */
  char *unpacked_dir; /* or NULL */
  int64_t time;       /* when the recording was last written, in microseconds; 0 if unknown */
  char *damage;       /* translated: why unpacking stopped early; or NULL */
  int dir_lock;       /* private */
} KilnInput;

/* Returns: (transfer full) (nullable): the input. */
KilnInput *kiln_input_open (const char *path,
                            KilnLoadProgress progress,
                            gpointer user_data,
                            GCancellable *cancellable,
                            GError **error);
/* Removes the temporary folder. */
void kiln_input_free (KilnInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnInput, kiln_input_free)
