/* The Flame Graph page: top-down, inverted, or one thread over time. */
#pragma once

#include "ui/common/kiln-view.h"

#define KILN_TYPE_FLAME_VIEW (kiln_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnFlameView, kiln_flame_view, KILN, FLAME_VIEW, KilnView)
