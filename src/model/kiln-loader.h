/* One open recording: loads it on a worker as often as asked, watches its file, and fetches what it
 * lacks from debuginfod servers. Dropping the last reference cancels all that.
 *
 * Signal: changed ()     anything in its KilnLoaderState
 */
#pragma once

#include "annotate/kiln-codebase.h"
#include "ingest/kiln-load.h"

#define KILN_TYPE_LOADER (kiln_loader_get_type ())
G_DECLARE_FINAL_TYPE (KilnLoader, kiln_loader, KILN, LOADER, GObject)

typedef struct
{
  GFile *file; /* the first; NULL for standard input, which cannot be loaded again */
  char *name;  /* as text to show */
  /* (nullable): the profile and its binaries. A load that fails leaves the earlier one. */
  KilnCodebase *codebase;
  GError *error; /* (nullable): of the last load */
  bool loading, fetching;
  bool growing;  /* its file is being written, and is loaded again and again without `loading` */
  bool outdated; /* the file has changed since; it may still be being written */
} KilnLoaderState;

/* Starts loading @paths as one recording; it needs neither a display nor a running main loop for
 * that. @ownership: (nullable): as in kiln-ownership.h. Returns: (transfer full). */
KilnLoader *kiln_loader_new (const char *const *paths,
                             const KilnLoadOptions *options,
                             const char *const *ownership);

const KilnLoaderState *kiln_loader_get_state (KilnLoader *self);
/* Returns: (transfer none): the options of the next load, which may be changed. */
KilnLoadOptions *kiln_loader_get_options (KilnLoader *self);

void kiln_loader_reload (KilnLoader *self);
/* Stops a load, or if there is none a download. */
void kiln_loader_cancel (KilnLoader *self);
/* Says that a recorder has begun to write the file. */
void kiln_loader_begin_growth (KilnLoader *self);
/* Says that it has ended, and has left the file at @path. */
void kiln_loader_end_growth (KilnLoader *self, const char *path);
/* If it @follows its file, it loads that again whenever it has been written anew and whole, and an
 * unfinished one as it grows. */
void kiln_loader_set_follows (KilnLoader *self, bool follows);
void kiln_loader_set_ownership (KilnLoader *self, const char *const *ownership);

/* Returns: what the load or else the download is doing, translated (transfer full). *@fraction is
 * set to how much of that is done, negative if unknown. */
char *kiln_loader_get_progress (KilnLoader *self, double *fraction);
