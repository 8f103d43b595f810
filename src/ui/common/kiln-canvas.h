/* A drawn widget that scrolls up and down, zooms sideways, and lists what it shows to screen
 * readers. It keeps the painted picture, so that a hover or a cursor over it costs next to nothing.
 */
#pragma once

#include <gtk/gtk.h>

#include "render/kiln-palette.h"

/* Something on a canvas that a screen reader can visit. */
typedef struct
{
  uint32_t id;
  char *name;
  GdkRectangle area;
} KilnCanvasItem;

typedef struct
{
  KilnPalette palette;
  double width, height;
  double from, to; /* the fractions of the content at the gutter's and at the right edge */
  double scroll;   /* from the top, or from the bottom if the content stands on it */
} KilnViewport;

#define KILN_TYPE_CANVAS (kiln_canvas_get_type ())
G_DECLARE_DERIVABLE_TYPE (KilnCanvas, kiln_canvas, KILN, CANVAS, GtkDrawingArea)

/* Signal: viewport-changed () */
struct _KilnCanvasClass
{
  GtkDrawingAreaClass parent_class;

  /* Returns: the height of the content, in the current viewport. */
  double (*measure) (KilnCanvas *canvas);
  void (*paint) (KilnCanvas *canvas, cairo_t *cr);
  void (*paint_overlay) (KilnCanvas *canvas, cairo_t *cr);

  /* Appends the ids, as uint32_t, of the items that a screen reader is to be offered. */
  void (*list_items) (KilnCanvas *canvas, GArray *ids);
  /* Sets the name and area of the item with @item's id. */
  void (*describe_item) (KilnCanvas *canvas, KilnCanvasItem *item);
  void (*activate_item) (KilnCanvas *canvas, uint32_t id);
};

const KilnViewport *kiln_canvas_get_viewport (gpointer canvas);

/* Has the content measured and painted anew. */
void kiln_canvas_invalidate (gpointer canvas);
/* The same, when the ids of the items have changed their meaning. */
void kiln_canvas_reset_items (gpointer canvas);
/* Tells screen readers which item the keyboard is on. */
void kiln_canvas_announce (gpointer canvas, uint32_t id);

/* A @gutter at the left does not zoom. */
void kiln_canvas_configure (gpointer canvas, double gutter, bool stands_on_bottom);
void kiln_canvas_set_range (gpointer canvas, double from, double to);
void kiln_canvas_set_scroll (gpointer canvas, double scroll);
/* Scrolls as little as it takes to show what lies from @start to @end in the content's height. */
void kiln_canvas_scroll_to (gpointer canvas, double start, double end);
