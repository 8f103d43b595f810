/* Time folded into columns: seconds run across, and the offset within each second runs up. What
 * happens at a steady beat lines up. Dragging from one cell to another sets the time range. */
#pragma once

#include "analysis/kiln-timeline.h"
#include "ui/common/kiln-canvas.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_HEAT_MAP (kiln_heat_map_get_type ())
G_DECLARE_FINAL_TYPE (KilnHeatMap, kiln_heat_map, KILN, HEAT_MAP, KilnCanvas)

/* Returns: (transfer floating). */
KilnHeatMap *kiln_heat_map_new (KilnView *view);
/* Returns: an unfilled activity, with a bucket for each cell in view. */
KilnActivity kiln_heat_map_get_wanted (KilnHeatMap *self);
/* Both must live until the next call; NULL for nothing. */
void
kiln_heat_map_show (KilnHeatMap *self, const KilnTimeline *timeline, const KilnActivity *activity);
/* Returns: (transfer full) (element-type KilnLegendEntry): what the colours mean. */
GArray *kiln_heat_map_get_legend (KilnHeatMap *self);
