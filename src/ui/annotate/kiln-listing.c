#include <glib/gi18n-lib.h>

#include "ui/annotate/kiln-listing-private.h"
#include "ui/common/kiln-view.h"
#include "ui/common/kiln-widgets.h"

#define MAX_MARKS 60

typedef struct
{
  double position; /* from 0 to 1 */
  GdkRGBA color;
} Mark;

G_DEFINE_FINAL_TYPE (KilnListing, kiln_listing, GTK_TYPE_TREE_VIEW)

static GtkTreePath *
get_path (KilnListing *self, uint32_t row)
{
  return gtk_tree_model_get_path (GTK_TREE_MODEL (self->rows->store), &self->rows->iters[row]);
}

static uint32_t
get_row (KilnListing *self, GtkTreePath *path)
{
  GtkTreeModel *model = gtk_tree_view_get_model (GTK_TREE_VIEW (self));
  GtkTreeIter iter;

  return path && model && gtk_tree_model_get_iter (model, &iter, path)
             ? kiln_listing_rows_get (model, &iter, NULL)
             : KILN_NONE;
}

static void
forget_marks (KilnListing *self)
{
  GtkWidget *parent = gtk_widget_get_parent (GTK_WIDGET (self));

  g_clear_pointer (&self->marks, g_array_unref);
  if (parent)
    gtk_widget_queue_draw (parent);
}

static void
place_marks (KilnListing *self, double height)
{
  self->marks = g_array_new (FALSE, FALSE, sizeof (Mark));
  for (uint32_t i = MIN (self->rows->ranking->len, MAX_MARKS); i-- > 0;)
    {
      uint32_t row = g_array_index (self->rows->ranking, uint32_t, i);
      Mark mark = { (row + 0.5) / self->rows->annotation->n_instructions,
                    kiln_listing_get_heat_color (self, kiln_listing_get_heat (self, row)) };

      if (self->lines)
        {
          g_autoptr (GtkTreePath) path = get_path (self, row);
          GdkRectangle area;

          gtk_tree_view_get_background_area (GTK_TREE_VIEW (self), path, NULL, &area);
          gtk_tree_view_convert_bin_window_to_tree_coords (GTK_TREE_VIEW (self), 0, area.y, &area.x,
                                                           &area.y);
          mark.position = (area.y + area.height / 2.0) / height;
        }
      mark.color.alpha += 0.3;
      g_array_append_val (self->marks, mark);
    }
}

static gboolean
draw_marks (GtkWidget *bar, cairo_t *cr, KilnListing *self)
{
  if (!self->rows || self->revealing)
    return GDK_EVENT_PROPAGATE;
  if (!self->marks)
    place_marks (self, gtk_adjustment_get_upper (gtk_range_get_adjustment (GTK_RANGE (bar))));
  for (uint32_t i = 0; i < self->marks->len; i++)
    {
      const Mark *mark = &g_array_index (self->marks, Mark, i);

      gdk_cairo_set_source_rgba (cr, &mark->color);
      cairo_rectangle (cr, 1, (int) (mark->position * (gtk_widget_get_allocated_height (bar) - 3)),
                       gtk_widget_get_allocated_width (bar) - 1, 3);
      cairo_fill (cr);
    }
  return GDK_EVENT_PROPAGATE;
}

GtkWidget *
kiln_listing_wrap (KilnListing *self)
{
  GtkScrolledWindow *scrolled =
      GTK_SCROLLED_WINDOW (kiln_scrolled_new (GTK_WIDGET (self), GTK_POLICY_AUTOMATIC));

  gtk_scrolled_window_set_overlay_scrolling (scrolled, FALSE);
  g_signal_connect_object (gtk_scrolled_window_get_vscrollbar (scrolled), "draw",
                           G_CALLBACK (draw_marks), self, G_CONNECT_AFTER);
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (scrolled), "changed",
                           G_CALLBACK (forget_marks), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (scrolled);
}

static gboolean
reveal_rows (gpointer data)
{
  KilnListing *self = data;
  bool has_more = kiln_listing_rows_reveal (self->rows);

  if (!has_more)
    {
      self->revealing = 0;
      forget_marks (self);
    }
  kiln_listing_go_to (self, self->goal);
  return has_more;
}

void
kiln_listing_set_rows (KilnListing *self, KilnListingRows *rows)
{
  g_clear_handle_id (&self->revealing, g_source_remove);
  gtk_tree_view_set_model (GTK_TREE_VIEW (self), NULL);
  g_clear_pointer (&self->rows, kiln_listing_rows_free);
  forget_marks (self);
  self->rows = rows;
  self->cursor = self->goal = self->marked_line = KILN_NONE;
  if (!rows)
    return;
  kiln_listing_update_columns (self);
  gtk_tree_view_set_model (GTK_TREE_VIEW (self), GTK_TREE_MODEL (rows->store));
  self->revealing = g_idle_add (reveal_rows, self);
}

void
kiln_listing_set_percent_type (KilnListing *self, KilnPercentType type)
{
  self->type = type;
  if (self->rows)
    kiln_listing_update_columns (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

uint32_t
kiln_listing_get_cursor (KilnListing *self)
{
  return self->cursor;
}

void
kiln_listing_go_to (KilnListing *self, uint32_t row)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (self);
  g_autoptr (GtkTreePath) first = NULL;
  g_autoptr (GtkTreePath) last = NULL;

  if (!self->rows || row == KILN_NONE)
    return;
  self->goal = kiln_listing_rows_is_revealed (self->rows, row) ? KILN_NONE : row;
  if (self->goal != KILN_NONE)
    return;
  for (uint32_t i = self->lines ? self->rows->annotation->lines[row].parent : KILN_NONE;
       i != KILN_NONE; i = self->rows->annotation->lines[i].parent)
    {
      g_autoptr (GtkTreePath) parent = get_path (self, i);

      if (!gtk_tree_view_row_expanded (tree_view, parent))
        row = i;
    }

  g_autoptr (GtkTreePath) path = get_path (self, row);
  bool in_sight =
      self->cursor != KILN_NONE && gtk_tree_view_get_visible_range (tree_view, &first, &last)
      && gtk_tree_path_compare (first, path) < 0 && gtk_tree_path_compare (path, last) < 0;
  gtk_tree_view_set_cursor (tree_view, path, NULL, FALSE);
  if (!in_sight)
    gtk_tree_view_scroll_to_cell (tree_view, path, NULL, TRUE, 0.4F, 0);
}

void
kiln_listing_step (KilnListing *self, int direction)
{
  const GArray *ranking = self->rows ? self->rows->ranking : NULL;
  uint32_t row = direction ? self->cursor : KILN_NONE;

  if (!ranking)
    return;
  while (self->lines && row != KILN_NONE && self->rows->annotation->lines[row].parent != KILN_NONE)
    row = self->rows->annotation->lines[row].parent;
  if (ranking->len > 0)
    kiln_listing_go_to (self, kiln_step_among ((uint32_t *) ranking->data, ranking->len, row,
                                               direction ? direction : 1));
}

void
kiln_listing_mark_line (KilnListing *self, uint32_t line)
{
  self->marked_line = line;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_cursor_changed (KilnListing *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (GTK_TREE_VIEW (self), &path, NULL);
  self->cursor = get_row (self, path);
  self->goal = KILN_NONE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GtkTreePath) path = NULL;

  if (!gtk_tree_view_get_tooltip_context (GTK_TREE_VIEW (widget), &x, &y, by_keyboard, NULL, &path,
                                          NULL))
    return FALSE;

  g_autofree char *text =
      kiln_listing_describe_row (KILN_LISTING (widget), get_row (KILN_LISTING (widget), path));
  gtk_tooltip_set_text (tooltip, text);
  gtk_tree_view_set_tooltip_row (GTK_TREE_VIEW (widget), tooltip, path);
  return TRUE;
}

static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  KilnListing *self = KILN_LISTING (widget);
  GdkModifierType modifiers = event->state & gtk_accelerator_get_default_mod_mask ();
  g_autoptr (GtkTreePath) path = self->cursor == KILN_NONE ? NULL : get_path (self, self->cursor);

  if (path && event->keyval == GDK_KEY_c && modifiers == GDK_CONTROL_MASK)
    {
      g_autofree char *text = kiln_listing_format_row (self, self->cursor);

      kiln_copy_text (widget, text);
    }
  else if (path && self->lines && !modifiers && event->keyval == GDK_KEY_Right)
    gtk_tree_view_expand_row (GTK_TREE_VIEW (self), path, FALSE);
  else if (path && self->lines && !modifiers && event->keyval == GDK_KEY_Left)
    {
      if (!gtk_tree_view_collapse_row (GTK_TREE_VIEW (self), path))
        kiln_listing_go_to (self, self->rows->annotation->lines[self->cursor].parent);
    }
  else
    return GTK_WIDGET_CLASS (kiln_listing_parent_class)->key_press_event (widget, event);
  return GDK_EVENT_STOP;
}

static gboolean
button_press_event (GtkWidget *widget, GdkEventButton *event)
{
  gboolean handled =
      GTK_WIDGET_CLASS (kiln_listing_parent_class)->button_press_event (widget, event);

  if (!gdk_event_triggers_context_menu ((GdkEvent *) event))
    return handled;
  kiln_popup_function_menu (widget, NULL, NULL);
  return GDK_EVENT_STOP;
}

static gboolean
popup_menu (GtkWidget *widget)
{
  kiln_popup_function_menu (widget, gtk_widget_get_window (widget), &(GdkRectangle){ 0 });
  return TRUE;
}

static void
destroy (GtkWidget *widget)
{
  KilnListing *self = KILN_LISTING (widget);

  g_clear_handle_id (&self->revealing, g_source_remove);
  GTK_WIDGET_CLASS (kiln_listing_parent_class)->destroy (widget);
  g_clear_pointer (&self->rows, kiln_listing_rows_free);
  g_clear_pointer (&self->marks, g_array_unref);
}

KilnListing *
kiln_listing_new (bool lines)
{
  KilnListing *self =
      g_object_new (KILN_TYPE_LISTING, "fixed-height-mode", TRUE, "enable-search", FALSE,
                    "has-tooltip", TRUE, "show-expanders", lines, "visible", TRUE, NULL);

  self->lines = lines;
  kiln_listing_add_columns (self);
  kiln_set_accessible_name (GTK_WIDGET (self), lines ? _ ("Source") : _ ("Assembly"));
  return self;
}

static void
kiln_listing_class_init (KilnListingClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->destroy = destroy;
  widget_class->button_press_event = button_press_event;
  widget_class->key_press_event = key_press_event;
  widget_class->popup_menu = popup_menu;
  widget_class->query_tooltip = query_tooltip;
}

static void
kiln_listing_init (KilnListing *self)
{
  self->cursor = self->goal = self->marked_line = KILN_NONE;
  g_signal_connect (self, "cursor-changed", G_CALLBACK (on_cursor_changed), NULL);
}
