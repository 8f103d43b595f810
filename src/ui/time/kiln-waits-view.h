/* Where threads waited, the longest waits at each place, and the stack that ended each. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_WAITS_VIEW (kiln_waits_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnWaitsView, kiln_waits_view, KILN, WAITS_VIEW, KilnView)

bool kiln_waits_view_applies (const KilnProfile *profile);
