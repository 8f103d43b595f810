#include "ui/common/kiln-canvas.h"

#include <math.h>

#include "ui/common/kiln-canvas-accessible.h"
#include "ui/common/kiln-widgets.h"

#define MIN_RANGE 1e-9
#define ZOOM_STEP 1.3

typedef struct
{
  KilnViewport viewport;
  double gutter;
  bool stands_on_bottom;
  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  bool adjusting;
  cairo_surface_t *picture;
  bool painted;
} KilnCanvasPrivate;

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (KilnCanvas,
                                  kiln_canvas,
                                  GTK_TYPE_DRAWING_AREA,
                                  G_ADD_PRIVATE (KilnCanvas)
                                      G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

const KilnViewport *
kiln_canvas_get_viewport (gpointer canvas)
{
  return &((KilnCanvasPrivate *) kiln_canvas_get_instance_private (canvas))->viewport;
}

static void
adjust (GtkAdjustment *adjustment, double value, double upper, double page)
{
  if (adjustment)
    gtk_adjustment_configure (adjustment, value, 0, upper, page / 10, page * 0.9, page);
}

void
kiln_canvas_invalidate (gpointer canvas)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (canvas);
  KilnViewport *viewport = &priv->viewport;
  double spare = MAX (KILN_CANVAS_GET_CLASS (canvas)->measure (canvas) - viewport->height, 0);
  double scale = viewport->width / (viewport->to - viewport->from);

  viewport->scroll = round (CLAMP (viewport->scroll, 0, spare));
  priv->adjusting = true;
  adjust (priv->adjustments[GTK_ORIENTATION_HORIZONTAL], viewport->from * scale, scale,
          viewport->width);
  adjust (priv->adjustments[GTK_ORIENTATION_VERTICAL],
          priv->stands_on_bottom ? spare - viewport->scroll : viewport->scroll,
          viewport->height + spare, viewport->height);
  priv->adjusting = false;
  priv->painted = false;
  gtk_widget_queue_draw (canvas);
}

void
kiln_canvas_reset_items (gpointer canvas)
{
  kiln_canvas_invalidate (canvas);
  kiln_canvas_accessible_reset (gtk_widget_get_accessible (canvas));
}

void
kiln_canvas_announce (gpointer canvas, uint32_t id)
{
  kiln_canvas_accessible_focus (gtk_widget_get_accessible (canvas), id);
}

static void
viewport_changed (KilnCanvas *self)
{
  kiln_canvas_reset_items (self);
  g_signal_emit_by_name (self, "viewport-changed");
}

void
kiln_canvas_configure (gpointer canvas, double gutter, bool stands_on_bottom)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (canvas);

  priv->gutter = gutter;
  priv->stands_on_bottom = stands_on_bottom;
}

void
kiln_canvas_set_range (gpointer canvas, double from, double to)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (canvas);
  double length = CLAMP (to - from, MIN_RANGE, 1);

  priv->viewport.from = CLAMP (from, 0, 1 - length);
  priv->viewport.to = priv->viewport.from + length;
  viewport_changed (canvas);
}

void
kiln_canvas_set_scroll (gpointer canvas, double scroll)
{
  ((KilnCanvasPrivate *) kiln_canvas_get_instance_private (canvas))->viewport.scroll = scroll;
  viewport_changed (canvas);
}

void
kiln_canvas_scroll_to (gpointer canvas, double start, double end)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (canvas);
  double scroll = MIN (MAX (viewport->scroll, end - viewport->height), start);

  if (scroll != viewport->scroll)
    kiln_canvas_set_scroll (canvas, scroll);
}

static void
on_adjusted (KilnCanvas *self, GtkAdjustment *adjustment)
{
  const KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (self);
  double value = gtk_adjustment_get_value (adjustment);
  double upper = gtk_adjustment_get_upper (adjustment);
  double page = gtk_adjustment_get_page_size (adjustment);

  if (priv->adjusting || upper <= 0)
    return;
  if (adjustment == priv->adjustments[GTK_ORIENTATION_HORIZONTAL])
    kiln_canvas_set_range (self, value / upper, (value + page) / upper);
  else
    kiln_canvas_set_scroll (self, priv->stands_on_bottom ? upper - page - value : value);
}

/* Zooms in by @steps, around the point at the fraction @anchor of the visible range. */
static void
zoom (KilnCanvas *self, double anchor, double steps)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  double length = viewport->to - viewport->from;
  double new_length = CLAMP (length / pow (ZOOM_STEP, steps), MIN_RANGE, 1);
  double from = viewport->from + anchor * (length - new_length);

  kiln_canvas_set_range (self, from, from + new_length);
}

static gboolean
kiln_canvas_scroll_event (GtkWidget *widget, GdkEventScroll *event)
{
  const KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (KILN_CANVAS (widget));
  double anchor = (event->x - priv->gutter) / MAX (priv->viewport.width - priv->gutter, 1);
  double steps = event->direction == GDK_SCROLL_SMOOTH
                     ? -event->delta_y
                     : (event->direction == GDK_SCROLL_UP) - (event->direction == GDK_SCROLL_DOWN);

  if (!(event->state & GDK_CONTROL_MASK))
    return GDK_EVENT_PROPAGATE;
  zoom (KILN_CANVAS (widget), CLAMP (anchor, 0, 1), steps);
  return GDK_EVENT_STOP;
}

static gboolean
kiln_canvas_key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  gunichar key = gdk_keyval_to_unicode (event->keyval);

  if (key != '+' && key != '=' && key != '-')
    return GTK_WIDGET_CLASS (kiln_canvas_parent_class)->key_press_event (widget, event);
  zoom (KILN_CANVAS (widget), 0.5, key == '-' ? -2 : 2);
  return GDK_EVENT_STOP;
}

static gboolean
kiln_canvas_draw (GtkWidget *widget, cairo_t *cr)
{
  KilnCanvas *self = KILN_CANVAS (widget);
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (self);
  const KilnViewport *viewport = &priv->viewport;

  if (!priv->picture)
    {
      int scale = gtk_widget_get_scale_factor (widget);

      priv->picture = gdk_window_create_similar_image_surface (
          gtk_widget_get_window (widget), CAIRO_FORMAT_RGB24, viewport->width * scale,
          viewport->height * scale, scale);
      priv->painted = false;
    }
  if (!priv->painted)
    {
      cairo_t *picture = cairo_create (priv->picture);

      kiln_color_set_source (viewport->palette.background, picture);
      cairo_paint (picture);
      KILN_CANVAS_GET_CLASS (self)->paint (self, picture);
      cairo_destroy (picture);
      priv->painted = true;
    }
  cairo_set_source_surface (cr, priv->picture, 0, 0);
  cairo_paint (cr);
  KILN_CANVAS_GET_CLASS (self)->paint_overlay (self, cr);
  if (gtk_widget_has_visible_focus (widget))
    gtk_render_focus (gtk_widget_get_style_context (widget), cr, 0, 0, viewport->width,
                      viewport->height);
  return GDK_EVENT_PROPAGATE;
}

static void
drop_picture (KilnCanvas *self)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (self);

  g_clear_pointer (&priv->picture, cairo_surface_destroy);
}

static void
kiln_canvas_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (KILN_CANVAS (widget));

  GTK_WIDGET_CLASS (kiln_canvas_parent_class)->size_allocate (widget, allocation);
  if (allocation->width == priv->viewport.width && allocation->height == priv->viewport.height)
    return;
  priv->viewport.width = allocation->width;
  priv->viewport.height = allocation->height;
  drop_picture (KILN_CANVAS (widget));
  viewport_changed (KILN_CANVAS (widget));
}

static void
kiln_canvas_style_updated (GtkWidget *widget)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (KILN_CANVAS (widget));

  GTK_WIDGET_CLASS (kiln_canvas_parent_class)->style_updated (widget);
  priv->viewport.palette = kiln_get_palette (widget);
  kiln_canvas_invalidate (widget);
}

static void
kiln_canvas_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (KILN_CANVAS (object));

  if (id > PROP_VADJUSTMENT)
    return;

  GtkAdjustment **adjustment = &priv->adjustments[id - PROP_HADJUSTMENT];
  if (*adjustment)
    g_signal_handlers_disconnect_by_data (*adjustment, object);
  g_set_object (adjustment, g_value_get_object (value));
  if (*adjustment)
    g_signal_connect_object (*adjustment, "value-changed", G_CALLBACK (on_adjusted), object,
                             G_CONNECT_SWAPPED);
}

static void
kiln_canvas_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  const KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (KILN_CANVAS (object));

  if (id > PROP_VADJUSTMENT)
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
  else
    g_value_set_object (value, priv->adjustments[id - PROP_HADJUSTMENT]);
}

static void
kiln_canvas_finalize (GObject *object)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (KILN_CANVAS (object));

  drop_picture (KILN_CANVAS (object));
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_VERTICAL]);
  G_OBJECT_CLASS (kiln_canvas_parent_class)->finalize (object);
}

static void
kiln_canvas_class_init (KilnCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = kiln_canvas_set_property;
  object_class->get_property = kiln_canvas_get_property;
  object_class->finalize = kiln_canvas_finalize;
  widget_class->draw = kiln_canvas_draw;
  widget_class->size_allocate = kiln_canvas_size_allocate;
  widget_class->style_updated = kiln_canvas_style_updated;
  widget_class->scroll_event = kiln_canvas_scroll_event;
  widget_class->key_press_event = kiln_canvas_key_press_event;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  g_signal_new ("viewport-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_css_name (widget_class, "kilncanvas");
  gtk_widget_class_set_accessible_type (widget_class, KILN_TYPE_CANVAS_ACCESSIBLE);
}

static void
kiln_canvas_init (KilnCanvas *self)
{
  KilnCanvasPrivate *priv = kiln_canvas_get_instance_private (self);

  priv->viewport = (KilnViewport){ kiln_paper_palette, .width = 1, .height = 1, .to = 1 };
  g_object_set (self, "can-focus", TRUE, "has-tooltip", TRUE, "visible", TRUE, NULL);
  gtk_widget_add_events (GTK_WIDGET (self), GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK
                                                | GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK
                                                | GDK_SCROLL_MASK | GDK_SMOOTH_SCROLL_MASK);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (drop_picture), NULL);
}
