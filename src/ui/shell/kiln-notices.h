/* The bars at the top of a window: a reload or download under way, and what went wrong. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-loader.h"

#define KILN_TYPE_NOTICES (kiln_notices_get_type ())
G_DECLARE_FINAL_TYPE (KilnNotices, kiln_notices, KILN, NOTICES, GtkBox)

/* Returns: (transfer floating). */
GtkWidget *kiln_notices_new (void);
/* Takes every notice away, and stops a download. */
void kiln_notices_clear (KilnNotices *self);

/* @error: (nullable): the cause. */
void kiln_notices_show_problem (KilnNotices *self, const char *text, const GError *error);
/* This one goes by itself. */
void kiln_notices_show_done (KilnNotices *self, const char *text);
void kiln_notices_show_changed (KilnNotices *self);
void kiln_notices_show_loading (KilnNotices *self, KilnLoader *loader);

/* Downloads what @profile lacks, if a debuginfod server is set, and then has @loader load again.
 * It tries once per loader. */
void kiln_notices_fetch (KilnNotices *self, KilnLoader *loader, const KilnProfile *profile);
