/* Progress bars that follow work on another thread. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-loader.h"

/* Returns: (transfer floating): a bar that follows @loader, without keeping it alive. */
GtkWidget *kiln_load_progress_new (KilnLoader *loader);

/* Calls @function on @widget every @interval milliseconds, for as long as that lives. */
void kiln_widget_add_timeout (GtkWidget *widget, guint interval, GSourceFunc function);

/* Calls @update on @bar ten times a second for as long as that lives. */
void kiln_progress_bar_poll (GtkWidget *bar, GSourceFunc update);
/* A negative @fraction is an unknown one. */
void kiln_progress_bar_set (GtkProgressBar *bar, double fraction, const char *text);
