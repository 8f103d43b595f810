/* One .tar.zst that opens anywhere with the same stacks, names and annotation. It holds a standard
 * perf.data whose stacks are already unwound, and so no stack memory or registers, and the files
 * that it needs in the layout of perf archive. The zstd frame has a checksum. */
#pragma once

#include <gio/gio.h>
#include <stdio.h>

#include "analysis/kiln-query.h"
#include "symbols/kiln-search-paths.h"

typedef enum
{
  KILN_PACK_BINARY,
  KILN_PACK_DEBUG_FILE,
  KILN_PACK_NAMES, /* kernel symbols, and the names and code of JIT functions */
  KILN_PACK_SOURCE,
} KilnPackItemKind;

/* What goes in only on request. */
typedef enum
{
  KILN_PACK_WITH_SOURCE = 1 << 0,
  KILN_PACK_WITH_ARGUMENTS = 1 << 1, /* those of the recorded program */
  KILN_PACK_WITH_FIELDS = 1 << 2,    /* they can hold file names and data */
} KilnPackFlags;

typedef struct
{
  KilnPackItemKind kind;
  char *origin; /* path of the file that it is a copy of; for showing */
  char *name;   /* path in the archive */
  uint64_t size;

  /*< private >*/
  GBytes *contents;     /* NULL for a file that is copied from origin */
  struct timespec time; /* when origin was last written */
} KilnPackItem;

typedef struct
{
  const KilnProfile *profile;
  uint64_t n_samples;
  GArray *items;              /* KilnPackItem: all that goes in beside the recording */
  const bool *used_addresses; /* per address of the profile */

  /*< private >*/
  bool *samples;       /* none is of a derived event: those are derived again */
  bool *threads;       /* whose switches go in */
  uint64_t start, end; /* of the selected time */
  GHashTable *names;
  GPtrArray *links; /* pairs: name, target */
} KilnPack;

/* Works out what goes in; this opens the binaries. Of @query (nullable) only the choice of
 * samples counts, and all events go in unless it names one. Returns: (transfer full) (nullable). */
KilnPack *kiln_pack_new (const KilnProfile *profile,
                         const KilnQuery *query,
                         const KilnSearchPaths *paths,
                         GError **error);
void kiln_pack_free (KilnPack *pack);

/* Adds the source file that debug data calls @path, and that was read from @origin. */
void kiln_pack_add_source (KilnPack *pack, const char *path, const char *origin, GBytes *contents);

/* Returns: (transfer full) (nullable): perf's command line as a pack of @profile holds it. */
GStrv kiln_pack_get_command_line (const KilnProfile *profile, KilnPackFlags flags);

/* Called on the writing thread. */
typedef void (*KilnPackProgress) (double fraction, gpointer user_data);

/* For @stream, see KilnOutput. Its file becomes as private as the recording. */
bool kiln_pack_write (const KilnPack *pack,
                      KilnPackFlags flags,
                      FILE *stream,
                      KilnPackProgress progress,
                      gpointer user_data,
                      GCancellable *cancellable,
                      GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnPack, kiln_pack_free)
