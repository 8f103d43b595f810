/* The ruler above the timeline and the flame chart, and what views do with a time. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-document.h"
#include "render/kiln-palette.h"

/* Paints into @area the ticks of the time from @start to @end, in nanoseconds since the start of
 * the recording. They are at least @min_step apart. */
void kiln_time_axis_paint (GtkWidget *widget,
                           cairo_t *cr,
                           const GdkRectangle *area,
                           const KilnPalette *palette,
                           double start,
                           double end,
                           double min_step);

/* Returns: (transfer full): @time in seconds, with the decimals that @resolution calls for. Both
 * are in nanoseconds. */
char *kiln_format_moment (double time, double resolution);

/* Counts only the time between two ends, in nanoseconds since the recording's start. An empty
 * range, like the whole one, selects all. @amending is as for the document. */
void kiln_choose_time (KilnDocument *document, double one_end, double other_end, bool amending);

/* Returns: (transfer none): the option whose state is the index of the sample that the timeline is
 * to point out, as text; or empty. */
GAction *kiln_get_moment_option (KilnDocument *document);
/* Has the timeline zoom to @sample and point it out. No filter changes. */
void kiln_show_moment (KilnDocument *document, uint32_t sample);
