/* A row of swatches that says what colours mean. In too little room it loses its end. */
#pragma once

#include <gtk/gtk.h>

#include "render/kiln-flame-scene.h"

/* Returns: (transfer floating). */
GtkWidget *kiln_legend_new (void);
/* @entries: (nullable) (element-type KilnLegendEntry). */
void kiln_legend_set (GtkWidget *legend, GArray *entries);
