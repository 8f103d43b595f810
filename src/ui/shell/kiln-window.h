/* A window with at most one recording. */
#pragma once

#include "model/kiln-loader.h"
#include "ui/shell/kiln-workspace.h"

#define KILN_TYPE_WINDOW (kiln_window_get_type ())
G_DECLARE_FINAL_TYPE (KilnWindow, kiln_window, KILN, WINDOW, GtkApplicationWindow)

/* Returns: (transfer none): a window that is not yet shown, and is blank until it is loaded. */
KilnWindow *kiln_window_new (GtkApplication *application);

/* Replaces what the window shows with what @loader loads; with NULL, with the welcome page.
 * @query: (nullable): the first one. */
void kiln_window_load (KilnWindow *self, KilnLoader *loader, const KilnQuery *query);
void kiln_window_open (KilnWindow *self, GFile *file);

/* Compares the recording with what @base loads, until another is opened; NULL stops that. */
void kiln_window_compare (KilnWindow *self, KilnLoader *base);

/* Each returns NULL while there is none. */
KilnLoader *kiln_window_get_base (KilnWindow *self);
KilnLoader *kiln_window_get_loader (KilnWindow *self);
KilnWorkspace *kiln_window_get_workspace (KilnWindow *self);
