/* Loads one recording on a worker, as often as asked, and watches its file.
 *
 * Signals:
 *   started ()
 *   loaded (const KilnProfile *profile)
 *   failed (const GError *error)          G_IO_ERROR_CANCELLED after kiln_loader_cancel()
 *   file-changed ()                       the file has been written anew and closed
 */
#pragma once

#include "ingest/kiln-load.h"

#define KILN_TYPE_LOADER (kiln_loader_get_type ())
G_DECLARE_FINAL_TYPE (KilnLoader, kiln_loader, KILN, LOADER, GObject)

/* Starts loading at once; it needs neither a display nor a running main loop for that.
 * Returns: (transfer full): the loader. */
KilnLoader *kiln_loader_new (const char *path, const KilnLoadOptions *options);

void kiln_loader_reload (KilnLoader *self);
/* Loads again, looking for binaries and debug files in the file or folder @path as well. */
void kiln_loader_add_debug_path (KilnLoader *self, const char *path);
/* Emits "failed" before it returns, if a load is under way. */
void kiln_loader_cancel (KilnLoader *self);

bool kiln_loader_is_loading (KilnLoader *self);
/* Returns: the fraction done of *@stage, negative if unknown. */
double kiln_loader_get_progress (KilnLoader *self, KilnLoadStage *stage);

/* Returns: (nullable): the file; NULL for standard input, which cannot be loaded again. */
GFile *kiln_loader_get_file (KilnLoader *self);
/* Returns: the file's name, as text to show. */
const char *kiln_loader_get_name (KilnLoader *self);
const KilnLoadOptions *kiln_loader_get_options (KilnLoader *self);
