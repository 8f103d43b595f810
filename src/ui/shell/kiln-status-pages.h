/* What a window shows in place of a workspace. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-loader.h"

/* Returns: (transfer floating): the welcome page without a @loader: (nullable); else one that says
 * that it is loading, why it failed, which recordings there are to choose from, or that there are
 * no samples. */
GtkWidget *kiln_status_page_new (KilnLoader *loader);
