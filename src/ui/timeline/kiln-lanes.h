/* The lanes of the timeline. Dragging in them sets the query's time range, and their names choose
 * its threads, processes or CPUs. */
#pragma once

#include "model/kiln-activity.h"
#include "ui/common/kiln-canvas.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_LANES (kiln_lanes_get_type ())
G_DECLARE_FINAL_TYPE (KilnLanes, kiln_lanes, KILN, LANES, KilnCanvas)

/* Returns: (transfer floating). */
KilnLanes *kiln_lanes_new (KilnView *view);

/* Returns: an unfilled activity for what is in and near the viewport. */
KilnActivity kiln_lanes_get_wanted (KilnLanes *self);
/* Both must live until the next call. @marked says whether a function is marked in @activity. */
void kiln_lanes_show (KilnLanes *self,
                      const KilnTimeline *timeline,
                      const KilnActivity *activity,
                      bool marked);

/* Returns: the height of a lane, and of the time axis, in the font of @widget. */
int kiln_lanes_get_row_height (GtkWidget *widget);
