#include "ui/timeline/kiln-heat-map.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "render/kiln-flame-scene.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"
#include "ui/timeline/kiln-lanes.h"

#define SECOND UINT64_C (1000000000)
#define N_ROWS 50
#define MAX_COLUMNS 1000 /* in a longer view, a column holds several seconds */
#define GUTTER_ROWS 4    /* its width, in heights of the time axis */
#define N_LABELS 5

/* A cell is the index of a bucket. */
struct _KilnHeatMap
{
  KilnCanvas parent_instance;

  KilnView *view;
  const KilnTimeline *timeline;
  const KilnActivity *activity;
  int axis_height;
  uint32_t anchor, cursor;
  bool dragging;
};

G_DEFINE_FINAL_TYPE (KilnHeatMap, kiln_heat_map, KILN_TYPE_CANVAS)

static GdkRectangle
get_area (KilnHeatMap *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  int gutter = GUTTER_ROWS * self->axis_height;

  return (GdkRectangle){ gutter, self->axis_height, MAX (viewport->width - gutter, 1),
                         MAX (viewport->height - self->axis_height, 1) };
}

static double
get_step (KilnHeatMap *self)
{
  return (double) (self->activity->end - self->activity->start) / self->activity->n_buckets;
}

static double
get_time (KilnHeatMap *self, uint32_t cell)
{
  return self->activity->start + cell * get_step (self);
}

static GdkRectangle
get_cell_area (KilnHeatMap *self, uint32_t cell)
{
  GdkRectangle area = get_area (self);
  int n_columns = self->activity->n_buckets / N_ROWS, column = cell / N_ROWS,
      row = N_ROWS - 1 - cell % N_ROWS;
  int x = area.width * column / n_columns, y = area.height * row / N_ROWS;

  return (GdkRectangle){ area.x + x, area.y + y, area.width * (column + 1) / n_columns - x,
                         area.height * (row + 1) / N_ROWS - y };
}

static uint32_t
find_cell (KilnHeatMap *self, double x, double y)
{
  GdkRectangle area = get_area (self);
  int n_columns = self->activity->n_buckets / N_ROWS;
  int column = floor ((x - area.x) * n_columns / area.width),
      row = floor ((y - area.y) * N_ROWS / area.height);

  return CLAMP (column, 0, n_columns - 1) * N_ROWS + N_ROWS - 1 - CLAMP (row, 0, N_ROWS - 1);
}

static KilnColor
get_color (KilnHeatMap *self, double heat)
{
  const KilnPalette *palette = &kiln_canvas_get_viewport (self)->palette;
  KilnColor hot =
      self->activity->function == KILN_NONE ? (KilnColor){ 0.90, 0.38, 0 } : palette->accent;

  return kiln_color_mix (kiln_color_mix (palette->background, palette->foreground, 0.05), hot,
                         heat > 0 ? 0.1 + 0.9 * MIN (heat, 1) : 0);
}

static void
paint (KilnCanvas *canvas, cairo_t *cr)
{
  KilnHeatMap *self = KILN_HEAT_MAP (canvas);
  const KilnPalette *palette = &kiln_canvas_get_viewport (self)->palette;
  const KilnActivity *activity = self->activity;
  GdkRectangle area = get_area (self);

  if (!self->timeline)
    return;

  const KilnRecording *recording = &self->timeline->analysis->profile->recording;
  for (uint32_t i = 0; i < activity->n_buckets
                       && get_time (self, i) <= recording->last_time - recording->first_time;
       i++)
    {
      const KilnBucket *bucket = &activity->buckets[i];
      float busy = self->timeline->analysis->measure->event->kind == KILN_EVENT_WAIT
                           && !self->timeline->has_states
                       ? bucket->blocked
                       : bucket->bar;
      GdkRectangle cell = get_cell_area (self, i);

      kiln_color_set_source (
          get_color (self, (activity->function == KILN_NONE ? busy : bucket->selected)
                               / activity->peaks[0]),
          cr);
      cairo_rectangle (cr, cell.x, cell.y, cell.width - (cell.width > 6), cell.height);
      cairo_fill (cr);
    }

  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  pango_layout_set_width (layout, (area.x - 8) * PANGO_SCALE);
  pango_layout_set_alignment (layout, PANGO_ALIGN_RIGHT);
  kiln_color_set_source (kiln_color_mix (palette->background, palette->foreground, 0.65), cr);
  for (int i = 0; i < N_LABELS; i += area.height < N_LABELS * self->axis_height ? N_LABELS : 1)
    {
      g_autofree char *offset = kiln_format_moment (get_step (self) * N_ROWS * i / N_LABELS, 1e8);
      g_autofree char *label = g_strconcat ("+", offset, NULL);

      pango_layout_set_text (layout, label, -1);
      cairo_move_to (cr, 0,
                     area.y + area.height * (1 - (double) i / N_LABELS) - self->axis_height + 4);
      pango_cairo_show_layout (cr, layout);
    }
  cairo_new_path (cr);
  kiln_time_axis_paint (GTK_WIDGET (self), cr, &(GdkRectangle){ area.x, 0, area.width, area.y },
                        palette, activity->start, activity->end, get_step (self) * N_ROWS);
}

/* The cells of the range are tinted. */
static void
paint_overlay (KilnCanvas *canvas, cairo_t *cr)
{
  KilnHeatMap *self = KILN_HEAT_MAP (canvas);
  const KilnPalette *palette = &kiln_canvas_get_viewport (self)->palette;
  uint64_t start, end;

  if (!self->timeline)
    return;

  const KilnProfile *profile = self->timeline->analysis->profile;
  const KilnQuery *query = kiln_document_get_query (kiln_view_get_document (self->view));
  bool limited = kiln_query_get_time_range (query, profile, &start, &end);
  GdkRectangle cell;

  for (uint32_t i = 0; (limited || self->dragging) && i < self->activity->n_buckets; i++)
    {
      double middle = profile->recording.first_time + get_time (self, i) + get_step (self) / 2;

      cell = get_cell_area (self, i);
      if (self->dragging
              ? i >= MIN (self->anchor, self->cursor) && i <= MAX (self->anchor, self->cursor)
              : middle >= start && middle <= end)
        gdk_cairo_rectangle (cr, &cell);
    }
  cairo_set_source_rgba (cr, palette->accent.red, palette->accent.green, palette->accent.blue, 0.5);
  cairo_fill (cr);
  if (!gtk_widget_has_visible_focus (GTK_WIDGET (self)))
    return;
  cell = get_cell_area (self, self->cursor);
  kiln_color_set_source (palette->foreground, cr);
  cairo_set_line_width (cr, 1);
  cairo_rectangle (cr, cell.x - 0.5, cell.y - 0.5, cell.width + 1, cell.height + 1);
  cairo_stroke (cr);
}

static void
choose (KilnHeatMap *self, bool amending)
{
  kiln_choose_time (kiln_view_get_document (self->view),
                    get_time (self, MIN (self->anchor, self->cursor)),
                    get_time (self, MAX (self->anchor, self->cursor) + 1), amending);
}

static gboolean
button_event (GtkWidget *widget, GdkEventButton *event)
{
  KilnHeatMap *self = KILN_HEAT_MAP (widget);

  if (!self->timeline || event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  self->cursor = find_cell (self, event->x, event->y);
  if (event->type != GDK_BUTTON_RELEASE)
    self->anchor = self->cursor;
  else if (self->dragging)
    choose (self, false);
  self->dragging = event->type != GDK_BUTTON_RELEASE;
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static gboolean
motion_notify_event (GtkWidget *widget, GdkEventMotion *event)
{
  KilnHeatMap *self = KILN_HEAT_MAP (widget);

  if (!self->dragging || !self->timeline)
    return GDK_EVENT_PROPAGATE;
  self->cursor = find_cell (self, event->x, event->y);
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  static const int moves[] = { -N_ROWS, 1, N_ROWS, -1 }; /* left, up, right and down */
  KilnHeatMap *self = KILN_HEAT_MAP (widget);
  guint arrow = event->keyval - GDK_KEY_Left;
  bool had_range = self->anchor != self->cursor;

  if (self->timeline && event->keyval == GDK_KEY_Escape)
    kiln_choose_time (kiln_view_get_document (self->view), 0, 0, false);
  else if (!self->timeline || arrow >= G_N_ELEMENTS (moves))
    return GTK_WIDGET_CLASS (kiln_heat_map_parent_class)->key_press_event (widget, event);
  else
    {
      self->cursor =
          CLAMP ((int) self->cursor + moves[arrow], 0, (int) self->activity->n_buckets - 1);
      if (event->state & GDK_SHIFT_MASK)
        choose (self, had_range);
      else
        self->anchor = self->cursor;
    }
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static char *
describe (KilnHeatMap *self, uint32_t cell)
{
  g_autofree char *moment = kiln_format_moment (get_time (self, cell), get_step (self));
  GString *text = g_string_new (moment);

  kiln_bucket_describe (&self->activity->buckets[cell], self->timeline, text);
  return g_string_free (text, FALSE);
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  KilnHeatMap *self = KILN_HEAT_MAP (widget);

  if (!self->timeline || self->dragging)
    return FALSE;

  g_autofree char *text = describe (self, by_keyboard ? self->cursor : find_cell (self, x, y));
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

/* A screen reader is offered the column that the keyboard is in. */
static void
list_items (KilnCanvas *canvas, GArray *ids)
{
  KilnHeatMap *self = KILN_HEAT_MAP (canvas);

  for (uint32_t i = self->cursor / N_ROWS * N_ROWS; self->timeline && ids->len < N_ROWS; i++)
    g_array_append_val (ids, i);
}

static void
describe_item (KilnCanvas *canvas, KilnCanvasItem *item)
{
  item->name = describe (KILN_HEAT_MAP (canvas), item->id);
  item->area = get_cell_area (KILN_HEAT_MAP (canvas), item->id);
}

static void
activate_item (KilnCanvas *canvas, uint32_t id)
{
  KILN_HEAT_MAP (canvas)->anchor = KILN_HEAT_MAP (canvas)->cursor = id;
  choose (KILN_HEAT_MAP (canvas), false);
}

static double
measure (KilnCanvas *canvas)
{
  return 0;
}

KilnActivity
kiln_heat_map_get_wanted (KilnHeatMap *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  const KilnRecording *recording =
      &kiln_document_get_profile (kiln_view_get_document (self->view))->recording;
  uint64_t n_seconds =
      MIN (recording->last_time - recording->first_time, INT64_MAX / 2) / SECOND + 1;
  uint64_t first = viewport->from * n_seconds,
           count = MAX (ceil (viewport->to * n_seconds) - first, 1);
  uint64_t per_column = (count + MAX_COLUMNS - 1) / MAX_COLUMNS,
           n_columns = (count + per_column - 1) / per_column;

  return (KilnActivity){
    { 0, 1 }, first * SECOND, (first + n_columns * per_column) * SECOND, n_columns * N_ROWS
  };
}

void
kiln_heat_map_show (KilnHeatMap *self, const KilnTimeline *timeline, const KilnActivity *activity)
{
  self->timeline = timeline;
  self->activity = activity;
  self->cursor = timeline ? MIN (self->cursor, activity->n_buckets - 1) : 0;
  self->anchor = timeline ? MIN (self->anchor, activity->n_buckets - 1) : 0;
  kiln_canvas_reset_items (self);
}

GArray *
kiln_heat_map_get_legend (KilnHeatMap *self)
{
  const KilnLegendEntry entries[] = {
    { _ ("Nothing"), get_color (self, 0) },
    { _ ("Some"), get_color (self, 0.35) },
    { self->activity->function == KILN_NONE ? _ ("Most") : _ ("Most, in the selected function"),
      get_color (self, 1) },
  };

  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *entries), entries,
                              G_N_ELEMENTS (entries));
}

static void
style_updated (GtkWidget *widget)
{
  KilnHeatMap *self = KILN_HEAT_MAP (widget);

  GTK_WIDGET_CLASS (kiln_heat_map_parent_class)->style_updated (widget);
  self->axis_height = kiln_lanes_get_row_height (widget);
  kiln_canvas_configure (self, GUTTER_ROWS * self->axis_height, false);
}

static void
destroy (GtkWidget *widget)
{
  KILN_HEAT_MAP (widget)->timeline = NULL;
  GTK_WIDGET_CLASS (kiln_heat_map_parent_class)->destroy (widget);
}

KilnHeatMap *
kiln_heat_map_new (KilnView *view)
{
  KilnHeatMap *self = g_object_new (KILN_TYPE_HEAT_MAP, NULL);

  self->view = view;
  kiln_set_accessible_name (GTK_WIDGET (self), _ ("Heat map"));
  return self;
}

static void
kiln_heat_map_class_init (KilnHeatMapClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  KilnCanvasClass *canvas_class = KILN_CANVAS_CLASS (klass);

  widget_class->destroy = destroy;
  widget_class->style_updated = style_updated;
  widget_class->button_press_event = widget_class->button_release_event = button_event;
  widget_class->motion_notify_event = motion_notify_event;
  widget_class->key_press_event = key_press_event;
  widget_class->query_tooltip = query_tooltip;
  canvas_class->measure = measure;
  canvas_class->paint = paint;
  canvas_class->paint_overlay = paint_overlay;
  canvas_class->list_items = list_items;
  canvas_class->describe_item = describe_item;
  canvas_class->activate_item = activate_item;
}

static void
kiln_heat_map_init (KilnHeatMap *self)
{
}
