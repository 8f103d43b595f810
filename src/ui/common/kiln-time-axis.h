/* The ruler above the timeline and the flame chart. */
#pragma once

#include <gtk/gtk.h>

#include "render/kiln-palette.h"

/* Paints into @area the ticks of the time from @start to @end, in nanoseconds since the start of
 * the recording. */
void kiln_time_axis_paint (GtkWidget *widget,
                           cairo_t *cr,
                           const GdkRectangle *area,
                           const KilnPalette *palette,
                           double start,
                           double end);

/* Returns: (transfer full): @time in seconds, with the decimals that @resolution calls for. Both
 * are in nanoseconds. */
char *kiln_format_moment (double time, double resolution);
