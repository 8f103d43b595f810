/* What pointer and keyboard do in the timeline. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"
#include "ui/timeline/kiln-lanes-private.h"

#define GRIP_WIDTH 5
#define KEY_STEPS 20
#define DRAG_INTERVAL_MS 16

static KilnDocument *
get_document (KilnLanes *self)
{
  return kiln_view_get_document (self->view);
}

static double
get_length (KilnLanes *self)
{
  const KilnRecording *recording = &kiln_document_get_profile (get_document (self))->recording;

  return recording->last_time - recording->first_time;
}

static void
set_range (KilnLanes *self, double one_end, double other_end, bool amending)
{
  kiln_choose_time (get_document (self), one_end * get_length (self), other_end * get_length (self),
                    amending);
}

void
kiln_lanes_toggle (KilnLanes *self, uint32_t index, bool adding)
{
  const KilnLane *lane = &self->timeline->lanes[index];
  KilnQuery *query = kiln_query_copy (kiln_document_get_query (get_document (self)));
  GArray **filter = kiln_lane_get_filter (lane, query);
  uint32_t position = kiln_lane_find_in_filter (lane, query);
  g_autoptr (GArray) ids = filter ? g_steal_pointer (filter) : NULL;

  g_clear_pointer (&query->pids, g_array_unref);
  g_clear_pointer (&query->tids, g_array_unref);
  g_clear_pointer (&query->cpus, g_array_unref);
  if (ids && position != KILN_NONE && (adding || ids->len == 1))
    *filter = g_array_remove_index (g_steal_pointer (&ids), position);
  else if (filter)
    *filter = g_array_append_vals (adding && ids ? g_steal_pointer (&ids)
                                                 : g_array_new (FALSE, FALSE, sizeof (uint32_t)),
                                   &lane->id, 1);
  kiln_document_set_query (get_document (self), query);
}

static void
commit_drag (KilnLanes *self)
{
  set_range (self, self->anchor, self->cursor, self->drag_began);
  self->drag_began = true;
}

/* The next range waits for the answers to the last, or every answer would be overtaken. */
static gboolean
follow_drag (gpointer data)
{
  if (!kiln_document_is_busy (get_document (data)))
    commit_drag (data);
  return G_SOURCE_CONTINUE;
}

/* Returns: whether @x is on an edge of the range; if so, *@other_end is set to the other. */
static bool
is_on_grip (KilnLanes *self, double x, double *other_end)
{
  double from, to;

  if (!kiln_lanes_get_range (self, &from, &to))
    return false;

  double to_left = fabs (x - kiln_lanes_get_x (self, from));
  double to_right = fabs (x - kiln_lanes_get_x (self, to));
  *other_end = to_left < to_right ? to : from;
  return MIN (to_left, to_right) <= GRIP_WIDTH;
}

/* The range is moved by its band in the time axis. */
static bool
is_on_band (KilnLanes *self, double x, double y)
{
  double from, to;

  return y < self->row_height && kiln_lanes_get_range (self, &from, &to)
         && x > kiln_lanes_get_x (self, from) && x < kiln_lanes_get_x (self, to);
}

static gboolean
button_press_event (GtkWidget *widget, GdkEventButton *event)
{
  KilnLanes *self = KILN_LANES (widget);
  uint32_t lane = kiln_lanes_find (self, event->y);

  if (event->type != GDK_BUTTON_PRESS || event->button != GDK_BUTTON_PRIMARY || !self->timeline)
    return GDK_EVENT_PROPAGATE;
  if (lane != KILN_NONE)
    self->cursor_lane = lane;
  if (event->x < self->gutter - GRIP_WIDTH)
    {
      if (lane != KILN_NONE)
        kiln_lanes_toggle (self, lane, event->state & (GDK_CONTROL_MASK | GDK_SHIFT_MASK));
      return GDK_EVENT_STOP;
    }

  bool gripped = is_on_grip (self, event->x, &self->anchor);
  self->pressed = true;
  self->press_x = event->x;
  self->drag_began = false;
  self->moving = !gripped && is_on_band (self, event->x, event->y);
  if (self->moving)
    {
      kiln_lanes_get_range (self, &self->anchor, &self->cursor);
      self->moved_start = self->anchor;
    }
  else if (!gripped)
    self->anchor = kiln_lanes_get_fraction (self, event->x);
  return GDK_EVENT_STOP;
}

static gboolean
motion_notify_event (GtkWidget *widget, GdkEventMotion *event)
{
  KilnLanes *self = KILN_LANES (widget);
  double unused;

  if (!self->pressed)
    {
      const char *name = is_on_grip (self, event->x, &unused)    ? "col-resize"
                         : is_on_band (self, event->x, event->y) ? "grab"
                         : event->x < self->gutter               ? "pointer"
                                                                 : "text";
      g_autoptr (GdkCursor) cursor =
          gdk_cursor_new_from_name (gtk_widget_get_display (widget), name);

      gdk_window_set_cursor (event->window, cursor);
      return GDK_EVENT_PROPAGATE;
    }
  if (!self->dragging && fabs (event->x - self->press_x) < 3)
    return GDK_EVENT_PROPAGATE;

  double fraction = kiln_lanes_get_fraction (self, event->x);
  if (self->moving)
    {
      double extent = self->cursor - self->anchor;

      self->anchor =
          CLAMP (self->moved_start + fraction - kiln_lanes_get_fraction (self, self->press_x), 0,
                 1 - extent);
      fraction = self->anchor + extent;
    }
  self->cursor = fraction;
  if (!self->dragging)
    self->drag_source = g_timeout_add (DRAG_INTERVAL_MS, follow_drag, self);
  self->dragging = true;
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static gboolean
button_release_event (GtkWidget *widget, GdkEventButton *event)
{
  KilnLanes *self = KILN_LANES (widget);
  double from, to;

  if (event->button != GDK_BUTTON_PRIMARY || !self->pressed)
    return GDK_EVENT_PROPAGATE;
  g_clear_handle_id (&self->drag_source, g_source_remove);
  if (self->dragging)
    commit_drag (self);
  else if (kiln_lanes_get_range (self, &from, &to) && (self->anchor < from || self->anchor > to))
    set_range (self, 0, 1, false);
  self->pressed = self->dragging = false;
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static void
move_lane_cursor (KilnLanes *self, int steps)
{
  self->cursor_lane =
      CLAMP ((int64_t) self->cursor_lane + steps, self->first_lane, self->timeline->n_lanes - 1);

  double top = (double) (self->cursor_lane - self->first_lane) * self->row_height;
  kiln_canvas_scroll_to (self, top, top + 2 * self->row_height);
  kiln_canvas_announce (self, self->cursor_lane);
}

static void
move_time_cursor (KilnLanes *self, double cursor, bool extending)
{
  self->cursor = CLAMP (cursor, 0, 1);
  if (extending)
    set_range (self, self->anchor, self->cursor, self->drag_began);
  else
    self->anchor = self->cursor;
  self->drag_began = extending;
}

static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  KilnLanes *self = KILN_LANES (widget);
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  double step = (viewport->to - viewport->from) / KEY_STEPS;
  bool shifted = event->state & GDK_SHIFT_MASK;

  switch (self->timeline && !self->pressed ? event->keyval : 0)
    {
    case GDK_KEY_Up:
    case GDK_KEY_Down:
      move_lane_cursor (self, event->keyval == GDK_KEY_Up ? -1 : 1);
      break;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      move_lane_cursor (self, event->keyval == GDK_KEY_Page_Up ? -10 : 10);
      break;
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      move_time_cursor (
          self, (round (self->cursor / step) + (event->keyval == GDK_KEY_Left ? -1 : 1)) * step,
          shifted);
      break;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      move_time_cursor (self, event->keyval == GDK_KEY_End, shifted);
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
    case GDK_KEY_space:
      kiln_lanes_toggle (self, self->cursor_lane, event->keyval == GDK_KEY_space);
      break;
    case GDK_KEY_Escape:
      kiln_show_moment (get_document (self), KILN_NONE);
      kiln_canvas_set_range (self, 0, 1);
      set_range (self, 0, 1, false);
      break;
    default:
      return GTK_WIDGET_CLASS (g_type_class_peek (KILN_TYPE_CANVAS))
          ->key_press_event (widget, event);
    }
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static void
append_count (GString *text, const char *format, uint64_t count)
{
  g_autofree char *number = kiln_format_count (count);

  if (count > 0)
    g_string_append_printf (g_string_append_c (text, '\n'), format, number);
}

static void
append_time (GString *text, const char *format, double time)
{
  g_autofree char *duration = kiln_format_duration (round (time));

  if (time >= 1)
    g_string_append_printf (g_string_append_c (text, '\n'), format, duration);
}

void
kiln_bucket_describe (const KilnBucket *bucket, const KilnTimeline *timeline, GString *text)
{
  const KilnAnalysis *analysis = timeline->analysis;

  append_time (text, _ ("Running for %s"), timeline->shows_time ? bucket->bar : 0);
  append_time (text, _ ("Ready to run for %s"), bucket->ready);
  append_time (text, _ ("Blocked for %s"), bucket->blocked);
  append_count (text, ngettext ("%s sample", "%s samples", bucket->samples), bucket->samples);
  if (bucket->samples == 1)
    {
      uint32_t function = kiln_key_function (
          analysis->tree->nodes[kiln_analysis_get_node (analysis, bucket->last_sample)].key);
      g_autofree char *name = function != KILN_NONE
                                  ? kiln_format_function (&analysis->profile->functions[function])
                                  : NULL;

      if (name)
        g_string_append_printf (text, ": %s", name);
    }
  append_count (text, ngettext ("%s other event", "%s other events", bucket->ticks), bucket->ticks);
  append_count (text, ngettext ("%s sample lost", "%s samples lost", bucket->lost), bucket->lost);
}

/* A lone sample is hard to point at, so the nearest one within a few pixels is taken. */
static void
append_bucket (KilnLanes *self, GString *text, uint32_t lane, double fraction)
{
  const KilnActivity *activity = self->activity;
  double step = (double) (activity->end - activity->start) / activity->n_buckets;
  double place = (fraction * get_length (self) - activity->start) / step;
  uint32_t row = lane - activity->lanes.first;

  if (row >= activity->lanes.count || !(place >= 0 && place < activity->n_buckets))
    return;

  const KilnBucket *buckets = &activity->buckets[(size_t) row * activity->n_buckets];
  uint32_t column = place;
  for (int i = 1; i <= 2 * GRIP_WIDTH && buckets[column].samples == 0; i++)
    {
      uint32_t near = (uint32_t) place + (i % 2 ? (i + 1) / 2 : -(i / 2));

      if (near < activity->n_buckets && buckets[near].samples > 0)
        column = near;
    }

  g_autofree char *moment = kiln_format_moment (activity->start + column * step, step);
  g_string_append_printf (text, "\n\n%s", moment);
  kiln_bucket_describe (&buckets[column], self->timeline, text);
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  KilnLanes *self = KILN_LANES (widget);
  uint32_t lane = by_keyboard && self->timeline ? self->cursor_lane : kiln_lanes_find (self, y);

  if (lane == KILN_NONE || self->pressed)
    return FALSE;

  g_autofree char *description = kiln_lanes_describe (self, lane);
  g_autoptr (GString) text = g_string_new (description);

  if (x >= self->gutter)
    append_bucket (self, text, lane, kiln_lanes_get_fraction (self, x));
  else if (!by_keyboard)
    g_string_append_printf (text, "\n\n%s", _ ("Click to count only this; Ctrl+click to add it."));
  gtk_tooltip_set_text (tooltip, text->str);
  return TRUE;
}

void
kiln_lanes_input_install (GtkWidgetClass *widget_class)
{
  widget_class->button_press_event = button_press_event;
  widget_class->button_release_event = button_release_event;
  widget_class->motion_notify_event = motion_notify_event;
  widget_class->key_press_event = key_press_event;
  widget_class->query_tooltip = query_tooltip;
}
