/* What a window shows in place of a workspace. All are (transfer floating). */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-loader.h"

GtkWidget *kiln_welcome_page_new (void);
GtkWidget *kiln_loading_page_new (KilnLoader *loader);
GtkWidget *kiln_failed_page_new (KilnLoader *loader, const GError *error);
/* For a recording without samples. */
GtkWidget *kiln_empty_page_new (const KilnProfile *profile);

/* Returns: a bar that follows @loader. */
GtkWidget *kiln_load_progress_new (KilnLoader *loader);
/* Calls @update on @bar ten times a second for as long as that lives. */
void kiln_progress_bar_poll (GtkWidget *bar, GSourceFunc update);
/* A negative @fraction is an unknown one. */
void kiln_progress_bar_set (GtkProgressBar *bar, double fraction, const char *text);
