/* The tour of the open recording, and the example. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-session.h"

/* Returns: (transfer full): the path of the example. */
char *kiln_example_find (void);

/* Returns: (transfer floating): a bar that offers the tour: for the example, and for any recording
 * until the user has once taken or closed it. Otherwise it starts hidden. */
GtkWidget *kiln_tour_bar_new (KilnSession *session);
void kiln_tour_bar_begin (GtkWidget *widget);
