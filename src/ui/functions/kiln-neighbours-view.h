/* The callers and callees of the selected function, as two tables or two small flames. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_NEIGHBOURS_VIEW (kiln_neighbours_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnNeighboursView, kiln_neighbours_view, KILN, NEIGHBOURS_VIEW, KilnView)
