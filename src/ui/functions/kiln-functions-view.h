/* The Functions page: every function's cost, above the selected one's callers and callees. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_FUNCTIONS_VIEW (kiln_functions_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnFunctionsView, kiln_functions_view, KILN, FUNCTIONS_VIEW, KilnView)
