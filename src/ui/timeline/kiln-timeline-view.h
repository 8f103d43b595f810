/* The strip above the pages: activity over time, in which time and threads are chosen. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_TIMELINE_VIEW (kiln_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnTimelineView, kiln_timeline_view, KILN, TIMELINE_VIEW, KilnView)

/* Returns: a height that shows the first few lanes. */
int kiln_timeline_view_suggest_height (KilnTimelineView *self);
