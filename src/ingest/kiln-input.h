/* Makes recordings that can be read in place of whatever the user named. A pipe or a compressed
 * file is copied to a file without a name, and an archive is unpacked into a private folder. */
#pragma once

#include "ingest/kiln-load.h"
#include "ingest/kiln-temp-dir.h"
#include "profile/kiln-profile-builder.h"

typedef struct
{
  GPtrArray *files;      /* paths of the recordings, at least one, by name */
  KilnTempDir *unpacked; /* NULL unless it was an archive */
  int copy_fd;           /* of the file without a name, or -1 */
  int64_t time;          /* when it was last written, in microseconds; 0 if unknown */
  char *damage;          /* translated: why unpacking stopped early; or NULL */
  bool is_imported;      /* its one file is the profile of another tool */
} KilnInput;

/* Returns: (transfer full) (nullable): the input. */
KilnInput *kiln_input_open (const char *path,
                            KilnLoadProgress progress,
                            gpointer user_data,
                            GCancellable *cancellable,
                            GError **error);
/* Fills @builder from @inputs (element-type KilnInput), of which the first is imported from @path.
 */
bool kiln_inputs_import (const GPtrArray *inputs,
                         const char *path,
                         KilnProfileBuilder *builder,
                         KilnLoadProgress progress,
                         gpointer user_data,
                         GCancellable *cancellable,
                         GError **error);
/* Reads only the header of the plain recording at @path.
 * Returns: (transfer full) (nullable): perf's command line. */
GStrv kiln_input_read_command_line (const char *path);
/* Removes what was unpacked. */
void kiln_input_free (KilnInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnInput, kiln_input_free)
