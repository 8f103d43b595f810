/* The lanes of the timeline. Dragging in them sets the query's time range, and their names choose
 * its threads, processes or CPUs. */
#pragma once

#include "analysis/kiln-timeline.h"
#include "ui/common/kiln-canvas.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_LANES (kiln_lanes_get_type ())
G_DECLARE_FINAL_TYPE (KilnLanes, kiln_lanes, KILN, LANES, KilnCanvas)

/* Returns: (transfer floating). */
KilnLanes *kiln_lanes_new (KilnView *view);

/* Returns: an unfilled activity for what is in and near the viewport. */
KilnActivity kiln_lanes_get_wanted (KilnLanes *self);
/* Both must live until the next call; NULL for nothing. */
void kiln_lanes_show (KilnLanes *self, const KilnTimeline *timeline, const KilnActivity *activity);
/* Zooms and scrolls to @sample, and outlines it; with KILN_NONE it shows all again. */
void kiln_lanes_point_out (KilnLanes *self, uint32_t sample);
/* Returns: how many threads or CPUs are in view, and in *@total how many there are. */
uint32_t kiln_lanes_count_visible (KilnLanes *self, uint32_t *total);
/* Returns: (transfer full) (element-type KilnLegendEntry): what the colours in view mean. */
GArray *kiln_lanes_get_legend (KilnLanes *self);

/* Appends a line for each thing that happened in @bucket. */
void kiln_bucket_describe (const KilnBucket *bucket, const KilnTimeline *timeline, GString *text);

/* Returns: the height of a lane, and of the time axis, in the font of @widget. */
int kiln_lanes_get_row_height (GtkWidget *widget);
