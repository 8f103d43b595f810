/* Reads the profiles of other tools. docs/formats.md describes the formats and their limits. */
#pragma once

#include <gio/gio.h>

#include "profile/kiln-profile-builder.h"

/* Returns: whether the @size bytes at @start, which begin a decompressed file, are of a format. */
bool kiln_import_recognizes (const char *start, size_t size);

typedef void (*KilnImportProgress) (double fraction, gpointer user_data);

/* Adds the decompressed files at @paths, which ends in NULL, to the empty @builder. They must be of
 * one format. The kind and library of the functions are left to the caller. @progress: (nullable).
 * The error's message is translated. */
bool kiln_import (KilnProfileBuilder *builder,
                  const char *const *paths,
                  KilnImportProgress progress,
                  gpointer user_data,
                  GCancellable *cancellable,
                  GError **error);
