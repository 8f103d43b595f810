/* What pointer and keyboard do in a flame graph. */
#include <glib/gi18n-lib.h>

#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-widgets.h"
#include "ui/flame/kiln-flame-graph-private.h"

/* Has the document select the function of the selected node. Returns: whether there is one. */
static bool
prepare_menu (KilnFlameGraph *self)
{
  uint32_t function = kiln_flame_graph_get_function (self, self->selected);

  if (function != KILN_NONE)
    kiln_view_select (self->view, function);
  return function != KILN_NONE;
}

static gboolean
button_press_event (GtkWidget *widget, GdkEventButton *event)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (widget);
  uint32_t node = kiln_flame_graph_find (self, event->x, event->y);

  gtk_widget_grab_focus (widget);
  if (gdk_event_triggers_context_menu ((GdkEvent *) event) && node != KILN_NONE)
    {
      kiln_flame_graph_select (self, node);
      if (prepare_menu (self))
        kiln_popup_function_menu (widget, NULL, NULL);
    }
  else if (event->button != GDK_BUTTON_PRIMARY || !self->flame)
    return GDK_EVENT_PROPAGATE;
  else if (event->type == GDK_BUTTON_PRESS)
    {
      self->pressed = true;
      self->press_x = event->x;
      self->press_y = event->y;
      self->press_viewport = *kiln_canvas_get_viewport (self);
    }
  else if (event->type == GDK_2BUTTON_PRESS)
    {
      self->pressed = false;
      kiln_flame_graph_activate (self, node == KILN_NONE ? 0 : node);
    }
  return GDK_EVENT_STOP;
}

static void
set_panning (KilnFlameGraph *self, bool panning)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GdkCursor) cursor =
      panning ? gdk_cursor_new_from_name (gtk_widget_get_display (widget), "grabbing") : NULL;

  self->panning = panning;
  gdk_window_set_cursor (gtk_widget_get_window (widget), cursor);
}

static gboolean
button_release_event (GtkWidget *widget, GdkEventButton *event)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (widget);

  if (event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  if (self->pressed && !self->panning)
    kiln_flame_graph_select (self, kiln_flame_graph_find (self, event->x, event->y));
  self->pressed = false;
  set_panning (self, false);
  return GDK_EVENT_STOP;
}

static gboolean
motion_notify_event (GtkWidget *widget, GdkEventMotion *event)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (widget);
  const KilnViewport *start = &self->press_viewport;

  if (self->pressed && !self->panning
      && gtk_drag_check_threshold (widget, self->press_x, self->press_y, event->x, event->y))
    set_panning (self, true);
  kiln_flame_graph_hover (self, self->panning ? KILN_NONE
                                              : kiln_flame_graph_find (self, event->x, event->y));
  if (self->panning)
    {
      double shift = (self->press_x - event->x) / start->width * (start->to - start->from);
      double lift = self->press_y - event->y;

      kiln_canvas_set_range (self, start->from + shift, start->to + shift);
      kiln_canvas_set_scroll (
          self, start->scroll + (kiln_flame_graph_get_scene (self).icicle ? lift : -lift));
    }
  return GDK_EVENT_PROPAGATE;
}

static gboolean
leave_notify_event (GtkWidget *widget, GdkEventCrossing *event)
{
  kiln_flame_graph_hover (KILN_FLAME_GRAPH (widget), KILN_NONE);
  return GDK_EVENT_PROPAGATE;
}

/* Returns: the widest child of @node that is in sight, or @node itself. */
static uint32_t
find_child (KilnFlameGraph *self, uint32_t node)
{
  const KilnFlameLayout *layout = kiln_flame_graph_get_scene (self).layout;
  uint32_t widest = node;
  double widest_width = 0;

  for (uint32_t i = 0; i < layout->boxes->len; i++)
    {
      const KilnFlameBox *box = &g_array_index (layout->boxes, KilnFlameBox, i);
      double width = MIN (box->x + box->width, layout->to) - MAX (box->x, layout->from);

      if (width > widest_width && self->flame->tree->nodes[box->node].parent == node)
        {
          widest = box->node;
          widest_width = width;
        }
    }
  return widest;
}

/* Returns: the next node in the row that is in sight and wide enough to see, or @node itself. */
static uint32_t
find_neighbour (KilnFlameGraph *self, uint32_t node, int direction)
{
  const KilnFlameLayout *layout = kiln_flame_graph_get_scene (self).layout;
  uint32_t depth = kiln_tree_get_depth (self->flame->tree, node);
  KilnSpan row =
      depth < layout->rows->len ? g_array_index (layout->rows, KilnSpan, depth) : (KilnSpan){ 0 };
  double x = kiln_flame_get_box (self->flame, node).x;
  GdkRectangle area;

  for (uint32_t i = direction > 0 ? 0 : row.count - 1; i < row.count; i += direction)
    {
      const KilnFlameBox *box = &g_array_index (layout->boxes, KilnFlameBox, row.first + i);

      if (box->node != node && direction * (box->x - x) > 0
          && box->width >= (layout->to - layout->from) / layout->n_pixels)
        return kiln_flame_graph_get_area (self, box->node, &area) ? box->node : node;
    }
  return node;
}

/* Goes on while a callee outweighs the self cost, and is wide enough to have a label. */
static uint32_t
follow_hottest_path (KilnFlameGraph *self, uint32_t node)
{
  const KilnTree *tree = self->flame->tree;
  GdkRectangle area;

  for (uint32_t child = find_child (self, node);
       child != node
       && kiln_tree_get_total (tree, child).period > kiln_tree_get_self (tree, node).period
       && kiln_flame_graph_get_area (self, child, &area) && area.width >= KILN_MIN_LABELLED_WIDTH;
       child = find_child (self, node))
    node = child;
  return node;
}

/* Returns: the node that an arrow key, Home or End leads to; KILN_NONE for any other key. */
static uint32_t
walk (KilnFlameGraph *self, guint key)
{
  uint32_t node = self->selected == KILN_NONE ? self->zoomed : self->selected;
  guint outwards = kiln_flame_graph_get_scene (self).icicle ? GDK_KEY_Down : GDK_KEY_Up;

  if (key == outwards)
    return find_child (self, node);
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    return node ? self->flame->tree->nodes[node].parent : 0;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    return find_neighbour (self, node, key == GDK_KEY_Left ? -1 : 1);
  if (key == GDK_KEY_End)
    return follow_hottest_path (self, node);
  return key == GDK_KEY_Home ? self->zoomed : KILN_NONE;
}

static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (widget);
  guint key =
      self->flame && !(event->state & gtk_accelerator_get_default_mod_mask ()) ? event->keyval : 0;
  uint32_t node = key ? walk (self, key) : KILN_NONE;

  if (node != KILN_NONE)
    kiln_flame_graph_select (self, node);
  else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && self->selected != KILN_NONE)
    kiln_flame_graph_activate (self, self->selected);
  else if (key == GDK_KEY_Escape)
    kiln_flame_graph_retreat (self);
  else
    return GTK_WIDGET_CLASS (g_type_class_peek (KILN_TYPE_CANVAS))->key_press_event (widget, event);
  return GDK_EVENT_STOP;
}

static gboolean
popup_menu (GtkWidget *widget)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (widget);
  GdkRectangle area;

  if (!kiln_flame_graph_get_area (self, self->selected, &area) || !prepare_menu (self))
    return FALSE;
  kiln_popup_function_menu (widget, gtk_widget_get_window (widget), &area);
  return TRUE;
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (widget);
  uint32_t node = by_keyboard ? self->selected : kiln_flame_graph_find (self, x, y);
  GdkRectangle area;

  if (self->panning || !kiln_flame_graph_get_area (self, node, &area))
    return FALSE;

  const KilnTree *tree = self->flame->tree;
  g_autofree char *costs = kiln_flame_describe (self->flame, node, self->zoomed);
  g_autoptr (GString) details = g_string_new (costs);

  if (kiln_tree_get_node (tree, node).inlined)
    g_string_append_printf (details, "\n%s", _ ("Inlined into its caller"));
  if (tree->nodes[node].inferred)
    g_string_append_printf (details, "\n%s",
                            _ ("Inferred: some of the recording’s stacks lacked this frame"));

  kiln_tooltip_set_code (tooltip, kiln_tree_get_name (tree, node),
                         kiln_tree_get_function (tree, node), kiln_tree_get_binary (tree, node),
                         details->str);
  if (!by_keyboard && area.width > 200)
    area = (GdkRectangle){ x - 100, area.y, 200, area.height };
  gtk_tooltip_set_tip_area (tooltip, &area);
  return TRUE;
}

void
kiln_flame_input_install (GtkWidgetClass *widget_class)
{
  widget_class->button_press_event = button_press_event;
  widget_class->button_release_event = button_release_event;
  widget_class->motion_notify_event = motion_notify_event;
  widget_class->leave_notify_event = leave_notify_event;
  widget_class->key_press_event = key_press_event;
  widget_class->popup_menu = popup_menu;
  widget_class->query_tooltip = query_tooltip;
}
