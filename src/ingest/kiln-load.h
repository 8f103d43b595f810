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
  char *recording;    /* the name or number of the one to read, among several; NULL for all */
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

#define KILN_LOAD_ERROR (kiln_load_error_quark ())
GQuark kiln_load_error_quark (void);

typedef enum
{
  /* There are several recordings, and their events differ or none has the name that was asked for.
   * The message lists them. */
  KILN_LOAD_ERROR_SEVERAL,
} KilnLoadError;

/* One of several recordings. Both strings are valid UTF-8, and untrusted. */
typedef struct
{
  char *name;   /* for KilnLoadOptions.recording */
  char *events; /* "cycles, instructions" */
} KilnLoadChoice;

/* Returns: (transfer none) (element-type KilnLoadChoice): those of a KILN_LOAD_ERROR_SEVERAL. */
const GArray *kiln_load_error_get_choices (const GError *error);

/* Has a signal that ends the process first remove the archives that it has unpacked. Signals that
 * are ignored or handled already are left alone. Call it once, early in main(). */
void kiln_load_clean_up_on_signals (void);

/* Reads the file, directory or archive at @path, or standard input for "-". It blocks, uses no
 * network and runs nothing. A recording without samples is a valid, empty profile. The error's
 * message is translated and names the cause, but not @path. Several recordings in one archive or
 * stream are read as one if their events agree.
 *
 * Returns: (transfer full) (nullable): the profile. */
KilnProfile *kiln_load (const char *path,
                        const KilnLoadOptions *options,
                        KilnLoadProgress progress,
                        gpointer user_data,
                        GCancellable *cancellable,
                        GError **error);

/* The same, for all the recordings at @paths, which ends in NULL and is not empty. An error
 * that is about one of several names it. */
KilnProfile *kiln_load_several (const char *const *paths,
                                const KilnLoadOptions *options,
                                KilnLoadProgress progress,
                                gpointer user_data,
                                GCancellable *cancellable,
                                GError **error);
