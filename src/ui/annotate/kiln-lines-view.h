/* The hottest lines of the selected function. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_LINES_VIEW (kiln_lines_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnLinesView, kiln_lines_view, KILN, LINES_VIEW, KilnView)
