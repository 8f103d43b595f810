/* The bar that says what is counted: the event, a chip per filter, the limit and inlining. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_FILTER_BAR (kiln_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (KilnFilterBar, kiln_filter_bar, KILN, FILTER_BAR, KilnView)
