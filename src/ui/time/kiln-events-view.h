/* Single events with their fields, or spans summed by name. A field can weigh, group or select. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_EVENTS_VIEW (kiln_events_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnEventsView, kiln_events_view, KILN, EVENTS_VIEW, KilnView)

bool kiln_events_view_applies (const KilnProfile *profile);
