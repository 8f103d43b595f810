/* The example, and the tour of it. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

/* Returns: (transfer full): the path of the example. */
char *kiln_example_find (void);

/* Returns: (transfer floating) (nullable): if @session shows the example, a bar that offers the
 * tour, or @begins it. */
GtkWidget *kiln_tour_bar_new (KilnSession *session, bool begins);
