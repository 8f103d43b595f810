/* The Call Tree page: top-down or bottom-up, and grouped if the query says so. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_TREE_VIEW (kiln_tree_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnTreeView, kiln_tree_view, KILN, TREE_VIEW, KilnView)
