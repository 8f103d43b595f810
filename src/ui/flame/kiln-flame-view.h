/* The Flame Graph page: top-down, inverted, or one thread over time. */
#pragma once

#include "render/kiln-flame-scene.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_FLAME_VIEW (kiln_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnFlameView, kiln_flame_view, KILN, FLAME_VIEW, KilnView)

/* Returns: what is drawn; without a flame if there is none, or if it has been overtaken. */
KilnFlameScene kiln_flame_view_get_scene (KilnFlameView *self);
