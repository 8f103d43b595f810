/* Presents a KilnCanvas to AT-SPI as a list whose children are the canvas's items. */
#pragma once

#include <gtk/gtk-a11y.h>
#include <stdint.h>

#define KILN_TYPE_CANVAS_ACCESSIBLE (kiln_canvas_accessible_get_type ())
G_DECLARE_FINAL_TYPE (
    KilnCanvasAccessible, kiln_canvas_accessible, KILN, CANVAS_ACCESSIBLE, GtkWidgetAccessible)

/* Forgets the children. They are made again when somebody asks for them. */
void kiln_canvas_accessible_reset (AtkObject *accessible);
void kiln_canvas_accessible_focus (AtkObject *accessible, uint32_t id);
