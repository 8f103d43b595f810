/* Turns a recording into a profile. */
#pragma once

#include <gio/gio.h>

#include "profile/kiln-profile.h"
#include "symbols/kiln-search-paths.h"

typedef enum
{
  KILN_UNWINDER_AUTO,
  KILN_UNWINDER_LIBUNWIND,
} KilnUnwinderKind;

/* Zeroed options are the defaults. */
typedef struct
{
  KilnSearchPaths paths;
  uint32_t jobs; /* threads; 0 for one per core */
  KilnUnwinderKind unwinder;
  gboolean no_repair; /* leave stacks as they were recorded, with no inferred caller */
  char *recording;    /* the one to read of several in an archive or a stream; NULL for all */
} KilnLoadOptions;

/* Returns: (transfer full): the options for finding files and for loading, which fill @options. */
GOptionGroup *kiln_load_options_get_group (KilnLoadOptions *options);
void kiln_load_options_clear (KilnLoadOptions *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnLoadOptions, kiln_load_options_clear)

typedef enum
{
  KILN_LOAD_UNPACKING,
  KILN_LOAD_READING,
  KILN_LOAD_NAMING,
} KilnLoadStage;

/* Called often, on the loading thread. @fraction is of the stage, and negative if unknown. */
typedef void (*KilnLoadProgress) (KilnLoadStage stage, double fraction, gpointer user_data);

/* Reads the file, directory or archive at @path, or standard input for "-". It blocks, uses no
 * network and runs nothing. A recording without samples is a valid, empty profile. The error's
 * message is translated and names the cause, but not @path.
 *
 * Returns: (transfer full) (nullable): the profile. */
KilnProfile *kiln_load (const char *path,
                        const KilnLoadOptions *options,
                        KilnLoadProgress progress,
                        gpointer user_data,
                        GCancellable *cancellable,
                        GError **error);
