/* Hot branches, the paths that they form, and traces. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_BRANCHES_VIEW (kiln_branches_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnBranchesView, kiln_branches_view, KILN, BRANCHES_VIEW, KilnView)
