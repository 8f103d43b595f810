#include "ui/annotate/kiln-lanes-renderer.h"

#define LANE_WIDTH 4
#define HEAD_SIZE 5
#define MIN_LANES 3 /* as wide as an empty column header must be */

struct _KilnLanesRenderer
{
  GtkCellRenderer parent_instance;

  KilnJumpLanes lanes;
  uint8_t stressed;
};

G_DEFINE_FINAL_TYPE (KilnLanesRenderer, kiln_lanes_renderer, GTK_TYPE_CELL_RENDERER)

void
kiln_lanes_renderer_set (KilnLanesRenderer *self, KilnJumpLanes lanes, uint8_t stressed)
{
  self->lanes = lanes;
  self->stressed = stressed;
}

int
kiln_lanes_renderer_get_width (uint32_t n_lanes)
{
  return (int) MAX (n_lanes, MIN_LANES) * LANE_WIDTH + 2 * HEAD_SIZE;
}

static void
render (GtkCellRenderer *cell,
        cairo_t *cr,
        GtkWidget *widget,
        const GdkRectangle *background,
        const GdkRectangle *area,
        GtkCellRendererState flags)
{
  const KilnLanesRenderer *self = KILN_LANES_RENDERER (cell);
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  int half = background->height / 2, right = background->x + background->width;
  double middle = background->y + half + 0.5;
  GdkRGBA color;

  gtk_style_context_get_color (style, gtk_style_context_get_state (style), &color);
  cairo_set_line_width (cr, 1);
  for (int lane = 0; lane < KILN_N_LANES; lane++)
    {
      double x = right - HEAD_SIZE - (lane + 1) * LANE_WIDTH - 0.5;

      cairo_set_source_rgba (cr, color.red, color.green, color.blue,
                             self->stressed >> lane & 1 ? 1 : 0.45);
      cairo_move_to (cr, x, self->lanes.up >> lane & 1 ? background->y : middle);
      cairo_line_to (cr, x,
                     self->lanes.down >> lane & 1 ? background->y + background->height : middle);
      if (self->lanes.turns >> lane & 1)
        {
          cairo_move_to (cr, x, middle);
          cairo_line_to (cr, right - (self->lanes.is_target ? HEAD_SIZE : 0), middle);
        }
      cairo_stroke (cr);
    }
  if (self->lanes.is_target)
    {
      cairo_set_source_rgba (cr, color.red, color.green, color.blue,
                             self->stressed & self->lanes.turns ? 1 : 0.6);
      cairo_move_to (cr, right, middle);
      cairo_rel_line_to (cr, -HEAD_SIZE, -3);
      cairo_rel_line_to (cr, 0, 6);
      cairo_fill (cr);
    }
}

static void
kiln_lanes_renderer_class_init (KilnLanesRendererClass *klass)
{
  GTK_CELL_RENDERER_CLASS (klass)->render = render;
}

static void
kiln_lanes_renderer_init (KilnLanesRenderer *self)
{
}
