/* Draws the jump arrows beside an instruction. */
#pragma once

#include <gtk/gtk.h>

#include "annotate/kiln-annotation.h"

#define KILN_TYPE_LANES_RENDERER (kiln_lanes_renderer_get_type ())
G_DECLARE_FINAL_TYPE (KilnLanesRenderer, kiln_lanes_renderer, KILN, LANES_RENDERER, GtkCellRenderer)

/* The lanes in @stressed stand out. */
void kiln_lanes_renderer_set (KilnLanesRenderer *self, KilnJumpLanes lanes, uint8_t stressed);
int kiln_lanes_renderer_get_width (uint32_t n_lanes);
