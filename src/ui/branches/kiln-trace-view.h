/* The instructions that ran before one sample. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_TRACE_VIEW (kiln_trace_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnTraceView, kiln_trace_view, KILN, TRACE_VIEW, KilnView)

/* The option that limits the Branches view to the selected function. */
#define KILN_OPTION_ONLY_SELECTED "branches-of-selection"
