/* Asks debuginfod servers, on a worker, for the files that a profile lacks.
 * Dropping the last reference cancels.
 *
 * Signal: finished (guint n_files)
 */
#pragma once

#include <glib-object.h>

#include "profile/kiln-profile.h"

#define KILN_TYPE_FETCHER (kiln_fetcher_get_type ())
G_DECLARE_FINAL_TYPE (KilnFetcher, kiln_fetcher, KILN, FETCHER, GObject)

/* Returns: (transfer full) (nullable): a running fetcher, or NULL if there is nothing to ask for
 * or no server to ask. */
KilnFetcher *kiln_fetcher_new (const KilnProfile *profile);

/* Returns: the fraction received of the file for *@binary_name, negative if unknown. The name is
 * NULL until a server has been asked. */
double kiln_fetcher_get_progress (KilnFetcher *self, const char **binary_name);
