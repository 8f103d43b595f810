/* The line at the bottom: the selected function, where it is, and its costs. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_STATUS_BAR (kiln_status_bar_get_type ())
G_DECLARE_FINAL_TYPE (KilnStatusBar, kiln_status_bar, KILN, STATUS_BAR, KilnView)
