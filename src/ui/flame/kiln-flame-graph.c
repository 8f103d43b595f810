#include <glib/gi18n-lib.h>
#include <math.h>

#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"
#include "ui/flame/kiln-flame-graph-private.h"

/* How many callers stay in sight beside the frame that is zoomed to. */
#define CONTEXT_ROWS 3

G_DEFINE_FINAL_TYPE (KilnFlameGraph, kiln_flame_graph, KILN_TYPE_CANVAS)

static bool
is_chart (const KilnFlameGraph *self)
{
  return self->flame && self->flame->order == KILN_BY_TIME;
}

static bool
shares_zoom (const KilnFlameGraph *self)
{
  return self->leads && !is_chart (self);
}

static KilnFlamePainter *
get_painter (KilnFlameGraph *self)
{
  if (!self->painter)
    self->painter = kiln_flame_painter_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  return self->painter;
}

/* A chart hangs from its time axis, which is a row high. */
static double
get_axis_height (KilnFlameGraph *self)
{
  return is_chart (self) ? kiln_flame_painter_get_row_height (get_painter (self)) + 1 : 0;
}

KilnFlameScene
kiln_flame_graph_get_scene (KilnFlameGraph *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);

  uint32_t n_pixels = MAX (viewport->width, 1);

  if (self->layout
      && (self->layout->from != viewport->from || self->layout->to != viewport->to
          || self->layout->n_pixels != n_pixels))
    g_clear_pointer (&self->layout, kiln_flame_layout_free);
  if (self->flame && !self->layout)
    self->layout = kiln_flame_layout_new (self->flame, viewport->from, viewport->to, n_pixels);
  return (KilnFlameScene){
    .flame = self->flame,
    .layout = self->layout,
    .legend = self->legend,
    .palette = viewport->palette,
    .width = viewport->width,
    .height = viewport->height,
    .row_height = kiln_flame_painter_get_row_height (get_painter (self)),
    .scroll = viewport->scroll - get_axis_height (self),
    .icicle = self->icicle || is_chart (self),
    .search = self->search,
    .lit_parts = self->lit_parts,
    .lit_function = self->lit_function,
    .lit_sums = self->flame && self->leads ? kiln_document_get_finding_sums (
                    kiln_view_get_document (self->view), self->flame->tree)
                                           : NULL,
  };
}

uint32_t
kiln_flame_graph_get_function (KilnFlameGraph *self, uint32_t node)
{
  return node == KILN_NONE ? KILN_NONE : kiln_tree_get_node (self->flame->tree, node).function;
}

uint32_t
kiln_flame_graph_find (KilnFlameGraph *self, double x, double y)
{
  KilnFlameScene scene = kiln_flame_graph_get_scene (self);

  return self->flame && y >= get_axis_height (self) ? kiln_flame_scene_find (&scene, x, y)
                                                    : KILN_NONE;
}

bool
kiln_flame_graph_get_area (KilnFlameGraph *self, uint32_t node, GdkRectangle *area)
{
  KilnFlameScene scene = kiln_flame_graph_get_scene (self);
  KilnFlameRect rect;

  if (node == KILN_NONE || !kiln_flame_scene_get_rect (&scene, node, &rect))
    return false;
  *area = (GdkRectangle){ rect.x, rect.y, rect.width, rect.height };
  return true;
}

static double
measure (KilnCanvas *canvas)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (canvas);

  if (!self->flame)
    return 0;

  KilnFlameScene scene = kiln_flame_graph_get_scene (self);
  uint32_t n_rows = kiln_flame_scene_count_rows (&scene);

  if (self->selected != KILN_NONE)
    n_rows = MAX (n_rows, kiln_tree_get_depth (self->flame->tree, self->selected) + 1);
  return (n_rows + 0.5) * scene.row_height + get_axis_height (self);
}

static void
paint (KilnCanvas *canvas, cairo_t *cr)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (canvas);
  KilnFlameScene scene = kiln_flame_graph_get_scene (self);

  g_clear_pointer (&self->rects, g_array_unref);
  if (!self->flame)
    {
      kiln_paint_notice (GTK_WIDGET (self), cr, self->empty_text);
      return;
    }
  self->rects = kiln_flame_scene_get_rects (&scene);
  kiln_flame_painter_paint (self->painter, cr, &scene);

  /* The callers of the zoomed frame are wider than they look, so they recede. */
  double callers =
      kiln_tree_get_depth (self->flame->tree, self->zoomed) * scene.row_height - scene.scroll;
  const KilnColor *paper = &scene.palette.background;
  if (callers > 0 && !is_chart (self))
    {
      cairo_set_source_rgba (cr, paper->red, paper->green, paper->blue, 0.4);
      cairo_rectangle (cr, 0, scene.icicle ? 0 : scene.height - callers, scene.width, callers);
      cairo_fill (cr);
    }
  if (is_chart (self))
    {
      double start = self->flame->start_time - self->flame->tree->profile->recording.first_time;
      double length = self->flame->end_time - self->flame->start_time;

      kiln_time_axis_paint (GTK_WIDGET (self), cr,
                            &(GdkRectangle){ 0, 0, scene.width, scene.row_height }, &scene.palette,
                            start + scene.layout->from * length, start + scene.layout->to * length,
                            0);
    }
}

static void
outline (KilnFlameGraph *self, cairo_t *cr, GdkRectangle area, double width, double alpha)
{
  const KilnColor *ink = &kiln_canvas_get_viewport (self)->palette.foreground;

  cairo_set_source_rgba (cr, ink->red, ink->green, ink->blue, alpha);
  cairo_set_line_width (cr, width);
  /* The lower edge lies just outside the box, where it hides no underscore. */
  cairo_rectangle (cr, area.x + width / 2, area.y + width / 2 - 1, MAX (area.width - width, 0.1),
                   area.height + 1);
  cairo_stroke (cr);
}

static void
paint_overlay (KilnCanvas *canvas, cairo_t *cr)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (canvas);

  if (!self->rects)
    return;

  uint32_t function = kiln_flame_graph_get_function (self, self->selected);
  GdkRectangle area;

  cairo_save (cr);
  cairo_rectangle (cr, 0, get_axis_height (self), G_MAXINT16, G_MAXINT16);
  cairo_clip (cr);
  for (uint32_t i = 0; function != KILN_NONE && i < self->rects->len; i++)
    {
      const KilnFlameRect *rect = &g_array_index (self->rects, KilnFlameRect, i);

      if (rect->width > 3 && kiln_flame_graph_get_function (self, rect->node) == function)
        outline (self, cr, (GdkRectangle){ rect->x, rect->y, rect->width, rect->height }, 1, 0.7);
    }
  if (kiln_flame_graph_get_area (self, self->hovered, &area))
    outline (self, cr, area, 1, 0.5);
  if (kiln_flame_graph_get_area (self, self->selected, &area))
    outline (self, cr, area, 2, 1);
  cairo_restore (cr);
}

void
kiln_flame_graph_hover (KilnFlameGraph *self, uint32_t node)
{
  uint32_t changed[] = { self->hovered, node };
  GdkRectangle area;

  if (node == self->hovered)
    return;
  self->hovered = node;
  for (size_t i = 0; i < G_N_ELEMENTS (changed); i++)
    if (kiln_flame_graph_get_area (self, changed[i], &area))
      gtk_widget_queue_draw_area (GTK_WIDGET (self), area.x - 1, area.y, area.width + 2,
                                  area.height);
}

static void
show_zoomed (KilnFlameGraph *self, uint32_t node)
{
  KilnFlameBox box = kiln_flame_get_box (self->flame, node);
  double row_height = kiln_flame_painter_get_row_height (get_painter (self));

  self->zoomed = node;
  self->hovered = KILN_NONE;
  kiln_canvas_set_range (self, box.width > 0 ? box.x : 0, box.width > 0 ? box.x + box.width : 1);
  kiln_canvas_set_scroll (
      self, ((double) kiln_tree_get_depth (self->flame->tree, node) - CONTEXT_ROWS) * row_height);
}

static void
zoom (KilnFlameGraph *self, uint32_t node)
{
  if (shares_zoom (self) && kiln_view_shows_profile (self->view))
    kiln_document_set_zoom (kiln_view_get_document (self->view),
                            kiln_tree_get_path (self->flame->tree, node));
  show_zoomed (self, node);
}

static void
scroll_to_selected (KilnFlameGraph *self)
{
  double row_height = kiln_flame_painter_get_row_height (get_painter (self));
  double offset = kiln_tree_get_depth (self->flame->tree, self->selected) * row_height;

  kiln_canvas_scroll_to (self, offset - row_height,
                         offset + 2 * row_height + get_axis_height (self));
}

/* Returns: what the document is to select for @node: its function, even one that has vanished. */
static uint32_t
get_id (KilnFlameGraph *self, uint32_t node)
{
  const KilnTree *tree = self->flame->tree;
  uint32_t key = tree->nodes[node].key;

  return kiln_key_kind (key) == KILN_KEY_BASE ? tree->profile->n_functions + kiln_key_index (key)
                                              : kiln_key_function (key);
}

void
kiln_flame_graph_select (KilnFlameGraph *self, uint32_t node)
{
  GdkRectangle area;

  self->selected = node;
  if (self->leads)
    kiln_view_select (self->view, node == KILN_NONE ? KILN_NONE : get_id (self, node));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (node == KILN_NONE)
    return;
  if (!kiln_flame_graph_get_area (self, node, &area))
    zoom (self, 0);
  if (!self->pressed)
    scroll_to_selected (self);
  kiln_canvas_announce (self, node);
}

void
kiln_flame_graph_activate (KilnFlameGraph *self, uint32_t node)
{
  uint32_t function = kiln_flame_graph_get_function (self, node);

  kiln_flame_graph_select (self, node);
  if (self->leads)
    zoom (self, node);
  else if (function != KILN_NONE)
    kiln_view_select (self->view, function);
}

void
kiln_flame_graph_retreat (KilnFlameGraph *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self);
  double shown = viewport->to - viewport->from;

  if (fabs (shown - kiln_flame_get_box (self->flame, self->zoomed).width) > shown * 1e-6)
    show_zoomed (self, self->zoomed);
  else if (self->zoomed == 0)
    kiln_flame_graph_select (self, KILN_NONE);
  else if (shares_zoom (self))
    kiln_document_zoom_out (kiln_view_get_document (self->view));
  else
    show_zoomed (self, 0);
}

void
kiln_flame_graph_step (KilnFlameGraph *self, int direction)
{
  uint32_t hit = self->search
                     ? kiln_search_step (self->search, self->flame->tree, self->selected, direction)
                     : KILN_NONE;

  if (hit != KILN_NONE)
    kiln_flame_graph_select (self, hit);
}

/* Returns: the widest node of @function in the visible range, or KILN_NONE. */
static uint32_t
find_widest (KilnFlameGraph *self, uint32_t function)
{
  const GArray *boxes = kiln_flame_graph_get_scene (self).layout->boxes;
  KilnFlameBox widest = { KILN_NONE, 0, -1 };

  for (uint32_t i = 1; function != KILN_NONE && i < boxes->len; i++)
    {
      KilnFlameBox box = g_array_index (boxes, KilnFlameBox, i);

      if (box.width > widest.width && kiln_flame_graph_get_function (self, box.node) == function)
        widest = box;
    }
  /* It may be one of the boxes that were thinned out. */
  return widest.node == KILN_NONE && self->flame->percent_limit == 0
             ? kiln_tree_find_heaviest (self->flame->tree, self->zoomed, function)
             : widest.node;
}

void
kiln_flame_graph_follow (KilnFlameGraph *self, KilnAspects aspects)
{
  KilnDocument *document = kiln_view_get_document (self->view);
  uint32_t function = kiln_document_get_selection (document);

  if (!self->flame || !self->leads || !kiln_view_shows_profile (self->view))
    return;

  const KilnTree *tree = self->flame->tree;
  if ((aspects & KILN_ASPECT_ZOOM) && shares_zoom (self))
    {
      uint32_t node = kiln_tree_find_path (tree, kiln_document_get_zoom (document));

      if (node != self->zoomed)
        show_zoomed (self, node);
    }
  if ((aspects & KILN_ASPECT_SELECTION)
      && (self->selected == KILN_NONE
          || kiln_flame_graph_get_function (self, self->selected) != function))
    {
      self->selected = find_widest (self, function);
      kiln_canvas_invalidate (self);
      if (self->selected != KILN_NONE)
        scroll_to_selected (self);
    }
  if (aspects & KILN_ASPECT_MARK)
    {
      self->lit_parts =
          function == KILN_NONE || tree->inverted ? 0 : kiln_document_get_mark (document);
      self->lit_function = function;
      kiln_canvas_invalidate (self);
    }
}

static void
update_anchor (KilnFlameGraph *self)
{
  kiln_canvas_configure (self, 0, !self->icicle && !is_chart (self));
  kiln_canvas_reset_items (self);
}

void
kiln_flame_graph_set_flame (KilnFlameGraph *self,
                            const KilnFlame *flame,
                            GArray *legend,
                            const KilnSearch *search,
                            const char *empty_text)
{
  g_autoptr (KilnFlame) before = self->flame;
  g_autoptr (GArray) selected = before && flame && before->tree->profile == flame->tree->profile
                                        && self->selected != KILN_NONE && self->leads
                                    ? kiln_tree_get_path (before->tree, self->selected)
                                    : NULL;
  bool is_empty = !flame || kiln_tree_get_total (flame->tree, 0).samples == 0;

  g_clear_pointer (&self->search, kiln_search_unref);
  self->search = search && !is_empty ? kiln_search_ref (search) : NULL;
  self->flame = is_empty ? NULL : kiln_flame_ref (flame);
  g_clear_pointer (&self->legend, g_array_unref);
  self->legend = legend ? g_array_ref (legend) : NULL;
  self->empty_text = empty_text;
  if (before && self->flame == before)
    {
      kiln_canvas_invalidate (self);
      return;
    }

  bool was_zoomed = self->zoomed != 0;
  g_clear_pointer (&self->rects, g_array_unref);
  g_clear_pointer (&self->layout, kiln_flame_layout_free);
  self->lit_parts = 0;
  self->selected = self->hovered = KILN_NONE;
  self->zoomed = 0;
  if (self->flame && selected)
    self->selected = kiln_tree_find_path (flame->tree, selected);
  update_anchor (self);
  if (is_empty)
    return;
  if (was_zoomed || !before || !self->leads || before->order != flame->order
      || before->tree->inverted != flame->tree->inverted)
    kiln_canvas_set_scroll (self, 0);
  kiln_canvas_set_range (self, 0, 1);
  kiln_flame_graph_follow (self, KILN_ASPECT_ALL);
}

void
kiln_flame_graph_set_icicle (KilnFlameGraph *self, bool icicle)
{
  self->icicle = icicle;
  update_anchor (self);
}

static void
list_items (KilnCanvas *canvas, GArray *ids)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (canvas);
  KilnFlameScene scene = kiln_flame_graph_get_scene (self);
  g_autoptr (GArray) rects = self->flame ? kiln_flame_scene_get_rects (&scene) : NULL;

  for (uint32_t i = 0; rects && i < rects->len; i++)
    {
      const KilnFlameRect *rect = &g_array_index (rects, KilnFlameRect, i);

      if (rect->node != KILN_NONE
          && (rect->width >= KILN_MIN_LABELLED_WIDTH || rect->node == self->selected))
        g_array_append_vals (ids, &rect->node, 1);
    }
}

static void
describe_item (KilnCanvas *canvas, KilnCanvasItem *item)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (canvas);
  const KilnTree *tree = self->flame->tree;
  g_autofree char *label = kiln_flame_get_label (self->flame, item->id);
  g_autofree char *costs = kiln_flame_describe (self->flame, item->id, self->zoomed);

  item->name =
      g_strdup_printf (kiln_tree_get_node (tree, item->id).inlined ? _ ("%s, inlined, level %u\n%s")
                                                                   : _ ("%s, level %u\n%s"),
                       label, kiln_tree_get_depth (tree, item->id), costs);
  kiln_flame_graph_get_area (self, item->id, &item->area);
}

static void
activate_item (KilnCanvas *canvas, uint32_t id)
{
  kiln_flame_graph_activate (KILN_FLAME_GRAPH (canvas), id);
}

static void
style_updated (GtkWidget *widget)
{
  g_clear_pointer (&KILN_FLAME_GRAPH (widget)->painter, kiln_flame_painter_free);
  GTK_WIDGET_CLASS (kiln_flame_graph_parent_class)->style_updated (widget);
}

static void
finalize (GObject *object)
{
  KilnFlameGraph *self = KILN_FLAME_GRAPH (object);

  g_clear_pointer (&self->flame, kiln_flame_unref);
  g_clear_pointer (&self->search, kiln_search_unref);
  g_clear_pointer (&self->painter, kiln_flame_painter_free);
  g_clear_pointer (&self->rects, g_array_unref);
  g_clear_pointer (&self->layout, kiln_flame_layout_free);
  g_clear_pointer (&self->legend, g_array_unref);
  G_OBJECT_CLASS (kiln_flame_graph_parent_class)->finalize (object);
}

KilnFlameGraph *
kiln_flame_graph_new (gpointer view, const char *accessible_name, bool leads)
{
  KilnFlameGraph *self = g_object_new (KILN_TYPE_FLAME_GRAPH, NULL);

  self->view = view;
  self->leads = leads;
  kiln_set_accessible_name (GTK_WIDGET (self), accessible_name);
  update_anchor (self);
  return self;
}

static void
kiln_flame_graph_class_init (KilnFlameGraphClass *klass)
{
  KilnCanvasClass *canvas_class = KILN_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->style_updated = style_updated;
  kiln_flame_input_install (GTK_WIDGET_CLASS (klass));
  canvas_class->measure = measure;
  canvas_class->paint = paint;
  canvas_class->paint_overlay = paint_overlay;
  canvas_class->list_items = list_items;
  canvas_class->describe_item = describe_item;
  canvas_class->activate_item = activate_item;
}

static void
kiln_flame_graph_init (KilnFlameGraph *self)
{
  self->selected = self->hovered = KILN_NONE;
}
