#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"
#include "ui/timeline/kiln-lanes-private.h"

#define SPARE_LANES 6
#define MAX_LISTED_LANES 200
#define GUTTER_ROWS 10 /* its width, in row heights */
#define PADDING 8

G_DEFINE_FINAL_TYPE (KilnLanes, kiln_lanes, KILN_TYPE_CANVAS)

static const KilnQuery *
get_query (KilnLanes *self)
{
  return kiln_document_get_query (kiln_view_get_document (self->view));
}

static const KilnProfile *
get_profile (KilnLanes *self)
{
  return self->timeline ? self->timeline->analysis->profile
                        : kiln_document_get_profile (kiln_view_get_document (self->view));
}

static double
get_length (KilnLanes *self)
{
  return MAX (get_profile (self)->recording.last_time - get_profile (self)->recording.first_time,
              1);
}

int
kiln_lanes_get_row_height (GtkWidget *widget)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "0");
  int height;

  pango_layout_get_pixel_size (layout, NULL, &height);
  return height + 5;
}

static double
get_scale (KilnLanes *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);

  return MAX (viewport->width - self->gutter, 1) / (viewport->to - viewport->from);
}

double
kiln_lanes_get_fraction (KilnLanes *self, double x)
{
  return CLAMP (kiln_canvas_get_viewport (self)->from + (x - self->gutter) / get_scale (self), 0,
                1);
}

double
kiln_lanes_get_x (KilnLanes *self, double fraction)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);

  return CLAMP (round (self->gutter + (fraction - viewport->from) * get_scale (self)), self->gutter,
                viewport->width);
}

static double
get_y (KilnLanes *self, uint32_t lane)
{
  return (lane - self->first_lane + 1.0) * self->row_height
         - kiln_canvas_get_viewport (self)->scroll;
}

uint32_t
kiln_lanes_find (KilnLanes *self, double y)
{
  double lane =
      self->first_lane + (y + kiln_canvas_get_viewport (self)->scroll) / self->row_height - 1;

  return self->timeline && y >= self->row_height && lane < self->timeline->n_lanes ? (uint32_t) lane
                                                                                   : KILN_NONE;
}

bool
kiln_lanes_get_range (KilnLanes *self, double *from, double *to)
{
  uint64_t first = get_profile (self)->recording.first_time;
  uint64_t start, end;
  bool limited = kiln_query_get_time_range (get_query (self), get_profile (self), &start, &end);

  *from = self->dragging ? MIN (self->anchor, self->cursor)
          : limited      ? MIN ((MAX (start, first) - first) / get_length (self), 1)
                         : 0;
  *to = self->dragging ? MAX (self->anchor, self->cursor)
        : limited      ? MIN ((MAX (end, first) - first) / get_length (self), 1)
                       : 1;
  return self->dragging || limited;
}

GArray **
kiln_lane_get_filter (const KilnLane *lane, const KilnQuery *query)
{
  GArray *const *filters[] = { [KILN_LANE_PROCESS] = &query->pids,
                               [KILN_LANE_THREAD] = &query->tids,
                               [KILN_LANE_CPU] = &query->cpus };

  return (GArray **) filters[lane->kind];
}

static uint32_t
find_id (const GArray *ids, uint32_t id)
{
  for (uint32_t i = 0; ids && i < ids->len; i++)
    if (g_array_index (ids, uint32_t, i) == id)
      return i;
  return KILN_NONE;
}

uint32_t
kiln_lane_find_in_filter (const KilnLane *lane, const KilnQuery *query)
{
  return lane->kind == KILN_LANE_ALL ? KILN_NONE
                                     : find_id (*kiln_lane_get_filter (lane, query), lane->id);
}

static bool
passes (const GArray *ids, uint32_t id)
{
  return !ids || ids->len == 0 || find_id (ids, id) != KILN_NONE;
}

/* Returns: whether all that the lane shows is counted, as far as the choice of lanes goes. */
static bool
is_counted (KilnLanes *self, const KilnLane *lane)
{
  const KilnQuery *query = get_query (self);
  uint32_t pid = lane->kind == KILN_LANE_THREAD    ? get_profile (self)->threads[lane->thread].pid
                 : lane->kind == KILN_LANE_PROCESS ? lane->id
                                                   : KILN_NONE;

  if (lane->kind == KILN_LANE_CPU)
    return passes (query->cpus, lane->id);
  return passes (query->pids, pid)
         && passes (query->tids, lane->kind == KILN_LANE_THREAD ? lane->id : KILN_NONE);
}

static void
fill_rectangle (cairo_t *cr, KilnColor color, double x, double y, double width, double height)
{
  if (width <= 0 || height <= 0)
    return;
  kiln_color_set_source (color, cr);
  cairo_rectangle (cr, x, y, width, height);
  cairo_fill (cr);
}

static void
paint_text (PangoLayout *layout,
            cairo_t *cr,
            KilnColor color,
            const char *text,
            const GdkRectangle *area,
            PangoAlignment alignment)
{
  pango_layout_set_text (layout, text, -1);
  pango_layout_set_width (layout, area->width * PANGO_SCALE);
  pango_layout_set_alignment (layout, alignment);
  kiln_color_set_source (color, cr);
  cairo_move_to (cr, area->x, area->y + 2);
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
}

static bool
has_namesake (const KilnTimeline *timeline, const KilnLane *lane)
{
  for (const KilnLane *other = timeline->lanes; other < timeline->lanes + timeline->n_lanes;
       other++)
    if (other != lane && other->kind != KILN_LANE_PROCESS && other->parent != lane - timeline->lanes
        && g_str_equal (other->name, lane->name))
      return true;
  return false;
}

/* Returns: (transfer full). */
static char *
format_name (const KilnLane *lane, bool with_id)
{
  g_autofree char *name = kiln_format_excerpt (lane->name);

  if (!with_id || lane->id == KILN_NONE || lane->kind == KILN_LANE_CPU)
    return g_steal_pointer (&name);
  /* Translators: the name and the number of a thread or process. */
  return g_strdup_printf (_ ("%s, ID %u"), name, lane->id);
}

static void
paint_lane (KilnLanes *self, cairo_t *cr, PangoLayout *layout, uint32_t index)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  const KilnPalette *palette = &viewport->palette;
  const KilnLane *lane = &self->timeline->lanes[index];
  double fading = is_counted (self, lane) ? 0 : 0.6;
  int y = get_y (self, index);
  int indent = PADDING + (lane->parent ? 12 : 0);
  int share_width = 2.8 * self->row_height;
  g_autofree char *name = format_name (lane, has_namesake (self->timeline, lane));
  g_autofree char *share = kiln_format_share (lane->cost, self->timeline->lanes[0].cost);

  if (kiln_lane_find_in_filter (lane, get_query (self)) != KILN_NONE)
    {
      fill_rectangle (cr, kiln_color_mix (palette->background, palette->accent, 0.22), 0, y,
                      self->gutter, self->row_height);
      fill_rectangle (cr, palette->accent, 0, y, 3, self->row_height);
    }
  fill_rectangle (cr, kiln_color_mix (palette->background, palette->foreground, 0.07), 0,
                  y + self->row_height - 1, viewport->width, 1);
  paint_text (layout, cr, kiln_color_mix (palette->foreground, palette->background, 0.7 * fading),
              name, &(GdkRectangle){ indent, y, self->gutter - indent - share_width - PADDING },
              PANGO_ALIGN_LEFT);
  paint_text (layout, cr, kiln_color_mix (palette->foreground, palette->background, 0.4), share,
              &(GdkRectangle){ self->gutter - share_width - PADDING, y, share_width },
              PANGO_ALIGN_RIGHT);
  kiln_lanes_paint_buckets (self, cr, index, y, fading);
}

static void
paint (KilnCanvas *canvas, cairo_t *cr)
{
  KilnLanes *self = KILN_LANES (canvas);
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  const KilnPalette *palette = &viewport->palette;
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);

  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
  for (uint32_t lane = kiln_lanes_find (self, self->row_height);
       self->timeline && lane < self->timeline->n_lanes && get_y (self, lane) < viewport->height;
       lane++)
    paint_lane (self, cr, layout, lane);

  fill_rectangle (cr, palette->background, 0, 0, self->gutter, self->row_height);
  paint_text (layout, cr, kiln_color_mix (palette->foreground, palette->background, 0.4),
              _ ("Drag to choose a time"),
              &(GdkRectangle){ PADDING, 0, self->gutter - 2 * PADDING }, PANGO_ALIGN_LEFT);
  kiln_time_axis_paint (
      GTK_WIDGET (self), cr,
      &(GdkRectangle){ self->gutter, 0, viewport->width - self->gutter, self->row_height }, palette,
      viewport->from * get_length (self), viewport->to * get_length (self), 0);
}

/* Gives the fractions that the moment lasts for. Returns: its lane, or KILN_NONE. */
static uint32_t
find_moment (KilnLanes *self, double *from, double *to)
{
  const KilnProfile *profile = get_profile (self);

  if (!self->timeline || self->moment >= profile->n_samples
      || profile->samples[self->moment].time == KILN_NO_TIME)
    return KILN_NONE;

  const KilnSample *sample = &profile->samples[self->moment];
  *from = ((double) sample->time - (double) profile->recording.first_time) / get_length (self);
  *to = *from
        + (kiln_event_has_length (&profile->events[sample->event])
               ? sample->period / get_length (self)
               : 0);
  for (uint32_t i = 0; i < self->timeline->n_lanes; i++)
    if (self->timeline->lanes[i].kind == KILN_LANE_CPU
            ? self->timeline->lanes[i].id == sample->cpu
            : self->timeline->lanes[i].thread == sample->thread)
      return i;
  return self->first_lane;
}

void
kiln_lanes_point_out (KilnLanes *self, uint32_t sample)
{
  double from = 0, to = 1;

  self->moment = sample;

  uint32_t lane = find_moment (self, &from, &to);
  double margin = to > from ? 2 * (to - from) : MIN (1e6 / get_length (self), 0.01);
  kiln_canvas_set_range (self, from - margin, to + margin);
  if (lane != KILN_NONE)
    kiln_canvas_scroll_to (self, (double) (lane - self->first_lane) * self->row_height,
                           (lane - self->first_lane + 2.0) * self->row_height);
}

static void
paint_moment (KilnLanes *self, cairo_t *cr)
{
  double from, to;
  uint32_t lane = find_moment (self, &from, &to);

  if (lane == KILN_NONE || get_y (self, lane) < self->row_height)
    return;
  kiln_color_set_source (kiln_canvas_get_viewport (self)->palette.foreground, cr);
  cairo_set_line_width (cr, 2);
  cairo_rectangle (cr, kiln_lanes_get_x (self, from) - 2, get_y (self, lane) + 1,
                   kiln_lanes_get_x (self, to) - kiln_lanes_get_x (self, from) + 4,
                   self->row_height - 2);
  cairo_stroke (cr);
}

static void
paint_overlay (KilnCanvas *canvas, cairo_t *cr)
{
  KilnLanes *self = KILN_LANES (canvas);
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  const KilnPalette *palette = &viewport->palette;
  double from, to;

  if (kiln_lanes_get_range (self, &from, &to))
    {
      double left = kiln_lanes_get_x (self, from);
      double right = kiln_lanes_get_x (self, to);

      cairo_set_source_rgba (cr, palette->background.red, palette->background.green,
                             palette->background.blue, 0.65);
      cairo_rectangle (cr, self->gutter, self->row_height, left - self->gutter, viewport->height);
      cairo_rectangle (cr, right, self->row_height, viewport->width - right, viewport->height);
      cairo_fill (cr);
      cairo_set_source_rgba (cr, palette->accent.red, palette->accent.green, palette->accent.blue,
                             0.22);
      cairo_rectangle (cr, left, 0, right - left, self->row_height);
      cairo_fill (cr);
      fill_rectangle (cr, palette->accent, left, 0, 2, viewport->height);
      fill_rectangle (cr, palette->accent, right - 2, 0, 2, viewport->height);
    }
  paint_moment (self, cr);
  if (self->timeline && gtk_widget_has_visible_focus (GTK_WIDGET (self)))
    {
      fill_rectangle (cr, palette->foreground,
                      MIN (kiln_lanes_get_x (self, self->cursor), viewport->width - 1), 0, 1,
                      viewport->height);
      cairo_set_line_width (cr, 1);
      cairo_rectangle (cr, 1.5, get_y (self, self->cursor_lane) + 0.5, self->gutter - 3,
                       self->row_height - 1);
      cairo_stroke (cr);
    }
}

static double
measure (KilnCanvas *canvas)
{
  KilnLanes *self = KILN_LANES (canvas);

  return self->timeline ? (self->timeline->n_lanes - self->first_lane + 1.0) * self->row_height : 0;
}

KilnActivity
kiln_lanes_get_wanted (KilnLanes *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  double first = MAX (viewport->scroll / self->row_height - SPARE_LANES, 0);

  return (KilnActivity){ { first, viewport->height / self->row_height + 2 * SPARE_LANES },
                         floor (viewport->from * get_length (self)),
                         ceil (viewport->to * get_length (self)),
                         MAX (viewport->width - self->gutter, 1) };
}

uint32_t
kiln_lanes_count_visible (KilnLanes *self, uint32_t *total)
{
  double bottom = kiln_canvas_get_viewport (self)->height - self->row_height / 2.0;
  uint32_t count = 0;

  *total = 0;
  for (uint32_t i = 0; self->timeline && i < self->timeline->n_lanes; i++)
    if (self->timeline->lanes[i].kind >= KILN_LANE_THREAD)
      {
        ++*total;
        count += get_y (self, i) >= self->row_height / 2.0 && get_y (self, i) <= bottom;
      }
  return count;
}

void
kiln_lanes_show (KilnLanes *self, const KilnTimeline *timeline, const KilnActivity *activity)
{
  bool is_first = !self->timeline;

  self->timeline = timeline;
  self->activity = activity;
  if (!timeline)
    return;
  self->first_lane = timeline->n_lanes > 1 && timeline->lanes[1].n_nested + 2 == timeline->n_lanes;
  self->cursor_lane = CLAMP (self->cursor_lane, self->first_lane, timeline->n_lanes - 1);
  kiln_canvas_reset_items (self);
  if (is_first)
    g_signal_emit_by_name (self, "viewport-changed");
}

char *
kiln_lanes_describe (KilnLanes *self, uint32_t index)
{
  const KilnLane *lane = &self->timeline->lanes[index];
  const char *formats[] = { [KILN_LANE_ALL] = "%s",
                            [KILN_LANE_PROCESS] = _ ("Process %s"),
                            [KILN_LANE_THREAD] = _ ("Thread %s"),
                            [KILN_LANE_CPU] = "%s" };
  g_autofree char *name = format_name (lane, true);
  g_autofree char *share = kiln_format_share (lane->cost, self->timeline->lanes[0].cost);
  g_autofree char *cost = kiln_format_cost (lane->cost, self->timeline->analysis->unit);
  g_autofree char *waited = kiln_format_duration (lane->waited);
  GString *text = g_string_new (NULL);

  g_string_printf (text, formats[lane->kind], name);
  g_string_append_printf (text, "\n%s (%s)", share, cost);
  if (lane->waited)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Waited for %s"), waited);
  if (kiln_lane_find_in_filter (lane, get_query (self)) != KILN_NONE)
    g_string_append (g_string_append_c (text, '\n'), _ ("Chosen"));
  return g_string_free (text, FALSE);
}

static void
list_items (KilnCanvas *canvas, GArray *ids)
{
  KilnLanes *self = KILN_LANES (canvas);
  uint32_t top = kiln_lanes_find (self, self->row_height);
  uint32_t first = MAX (top, self->first_lane + MAX_LISTED_LANES / 2) - MAX_LISTED_LANES / 2;

  for (uint32_t lane = first;
       self->timeline && lane < self->timeline->n_lanes && ids->len < MAX_LISTED_LANES; lane++)
    g_array_append_val (ids, lane);
}

static void
describe_item (KilnCanvas *canvas, KilnCanvasItem *item)
{
  KilnLanes *self = KILN_LANES (canvas);

  item->name = kiln_lanes_describe (self, item->id);
  item->area = (GdkRectangle){ 0, get_y (self, item->id), kiln_canvas_get_viewport (self)->width,
                               self->row_height };
}

static void
activate_item (KilnCanvas *canvas, uint32_t id)
{
  kiln_lanes_toggle (KILN_LANES (canvas), id, false);
}

static void
style_updated (GtkWidget *widget)
{
  KilnLanes *self = KILN_LANES (widget);

  GTK_WIDGET_CLASS (kiln_lanes_parent_class)->style_updated (widget);
  self->row_height = kiln_lanes_get_row_height (widget);
  self->gutter = GUTTER_ROWS * self->row_height;
  kiln_canvas_configure (self, self->gutter, false);
}

static void
destroy (GtkWidget *widget)
{
  KilnLanes *self = KILN_LANES (widget);

  g_clear_handle_id (&self->drag_source, g_source_remove);
  self->timeline = NULL;
  GTK_WIDGET_CLASS (kiln_lanes_parent_class)->destroy (widget);
}

KilnLanes *
kiln_lanes_new (KilnView *view)
{
  KilnLanes *self = g_object_new (KILN_TYPE_LANES, NULL);

  self->view = view;
  kiln_set_accessible_name (GTK_WIDGET (self), _ ("Timeline"));
  return self;
}

static void
kiln_lanes_class_init (KilnLanesClass *klass)
{
  KilnCanvasClass *canvas_class = KILN_CANVAS_CLASS (klass);

  GTK_WIDGET_CLASS (klass)->destroy = destroy;
  GTK_WIDGET_CLASS (klass)->style_updated = style_updated;
  kiln_lanes_input_install (GTK_WIDGET_CLASS (klass));
  canvas_class->measure = measure;
  canvas_class->paint = paint;
  canvas_class->paint_overlay = paint_overlay;
  canvas_class->list_items = list_items;
  canvas_class->describe_item = describe_item;
  canvas_class->activate_item = activate_item;
}

static void
kiln_lanes_init (KilnLanes *self)
{
  self->row_height = 1;
  self->moment = KILN_NONE;
}
