/* What the pointer and the keyboard do in a table. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-table-cells.h"
#include "ui/common/kiln-table-view-private.h"
#include "ui/common/kiln-widgets.h"

static GtkWidgetClass *
get_parent_class (void)
{
  return g_type_class_peek (GTK_TYPE_TREE_VIEW);
}

static void
select_cursor (KilnTableView *self)
{
  uint32_t function = kiln_table_view_get_cursor_function (self);

  if (function != KILN_NONE)
    kiln_view_select (self->view, function);
}

static void
cursor_changed (GtkTreeView *tree_view)
{
  KilnTableView *self = KILN_TABLE_VIEW (tree_view);

  if (self->selects && !self->updating)
    select_cursor (self);
}

static void
row_activated (GtkTreeView *tree_view, GtkTreePath *path, GtkTreeViewColumn *column)
{
  KilnTableView *self = KILN_TABLE_VIEW (tree_view);
  GtkTreeIter iter;

  if (kiln_table_view_get_row (self, path) == KILN_NONE
      && gtk_tree_model_get_iter (self->model, &iter, path))
    kiln_table_view_fill (self, &iter);
  else if (!gtk_tree_view_collapse_row (tree_view, path))
    gtk_tree_view_expand_row (tree_view, path, FALSE);
  select_cursor (self);
}

static gboolean
popup_menu (GtkWidget *widget)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (widget);
  g_autoptr (GtkTreePath) path = kiln_table_view_get_cursor (KILN_TABLE_VIEW (widget));
  GdkRectangle area;

  if (kiln_table_view_get_cursor_function (KILN_TABLE_VIEW (widget)) == KILN_NONE)
    return FALSE;
  gtk_tree_view_get_cell_area (tree_view, path, gtk_tree_view_get_expander_column (tree_view),
                               &area);
  select_cursor (KILN_TABLE_VIEW (widget));
  kiln_popup_function_menu (widget, gtk_tree_view_get_bin_window (tree_view), &area);
  return TRUE;
}

static gboolean
button_press_event (GtkWidget *widget, GdkEventButton *event)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (widget);
  g_autoptr (GtkTreePath) path = NULL;

  if (!gdk_event_triggers_context_menu ((GdkEvent *) event)
      || event->window != gtk_tree_view_get_bin_window (tree_view)
      || !gtk_tree_view_get_path_at_pos (tree_view, event->x, event->y, &path, NULL, NULL, NULL))
    return get_parent_class ()->button_press_event (widget, event);
  gtk_tree_view_set_cursor (tree_view, path, NULL, FALSE);
  gtk_widget_grab_focus (widget);
  if (kiln_table_view_get_cursor_function (KILN_TABLE_VIEW (widget)) != KILN_NONE)
    {
      select_cursor (KILN_TABLE_VIEW (widget));
      kiln_popup_function_menu (widget, NULL, NULL);
    }
  return GDK_EVENT_STOP;
}

static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  KilnTableView *self = KILN_TABLE_VIEW (widget);
  GtkTreeView *tree_view = GTK_TREE_VIEW (widget);
  g_autoptr (GtkTreePath) path = kiln_table_view_get_cursor (self);
  uint32_t row = gtk_widget_is_focus (widget) ? kiln_table_view_get_row (self, path) : KILN_NONE;
  GdkModifierType modifiers = event->state & gtk_accelerator_get_default_mod_mask ();
  bool in_tree = row != KILN_NONE && self->table->funcs->has_children && !modifiers;

  if (self->whole && (event->keyval == GDK_KEY_End || event->keyval == GDK_KEY_KP_End))
    kiln_table_view_complete (self, self->n_missing);
  if (row != KILN_NONE && event->keyval == GDK_KEY_c && modifiers == GDK_CONTROL_MASK)
    {
      g_autofree char *text = kiln_table_format_row (self->table, row);
      kiln_copy_text (widget, text);
    }
  else if (in_tree && event->keyval == GDK_KEY_Right)
    {
      if (gtk_tree_view_row_expanded (tree_view, path))
        gtk_tree_path_down (path);
      else
        gtk_tree_view_expand_row (tree_view, path, FALSE);
      gtk_tree_view_set_cursor (tree_view, path, NULL, FALSE);
    }
  else if (in_tree && event->keyval == GDK_KEY_Left)
    {
      if (!gtk_tree_view_collapse_row (tree_view, path) && gtk_tree_path_get_depth (path) > 1
          && gtk_tree_path_up (path))
        gtk_tree_view_set_cursor (tree_view, path, NULL, FALSE);
    }
  else
    return get_parent_class ()->key_press_event (widget, event);
  return GDK_EVENT_STOP;
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  KilnTableView *self = KILN_TABLE_VIEW (widget);
  GtkTreeView *tree_view = GTK_TREE_VIEW (widget);
  GtkTreeViewColumn *view_column = gtk_tree_view_get_expander_column (tree_view);
  g_autoptr (GtkTreePath) path = NULL;

  if (!gtk_tree_view_get_tooltip_context (tree_view, &x, &y, by_keyboard, NULL, &path, NULL)
      || kiln_table_view_get_row (self, path) == KILN_NONE)
    return FALSE;
  if (!by_keyboard)
    gtk_tree_view_get_path_at_pos (tree_view, x, y, NULL, &view_column, NULL, NULL);

  const KilnColumn *column = kiln_table_view_get_column (self, view_column);
  KilnCell cell = kiln_table_get_cell (self->table, kiln_table_view_get_row (self, path), column);

  gtk_tree_view_set_tooltip_cell (tree_view, tooltip, path, view_column, NULL);
  if (cell.is_noise)
    {
      gtk_tooltip_set_text (tooltip, kiln_explain_term (KILN_TERM_NOISE));
      return TRUE;
    }
  if (column->type == KILN_COLUMN_COST)
    {
      g_autofree char *amount = kiln_format_cost (cell.cost, column->unit);
      g_autofree char *part = kiln_format_count (cell.cost.samples);
      g_autofree char *whole = kiln_format_count (column->whole.samples);
      g_autofree char *text = g_strdup_printf (
          ngettext ("%s, from %s of %s sample", "%s, from %s of %s samples", column->whole.samples),
          amount, part, whole);

      gtk_tooltip_set_text (tooltip, text);
      return TRUE;
    }
  if (column->type > KILN_COLUMN_NAME || cell.empty || !cell.text[0])
    return FALSE;
  kiln_tooltip_set_code (tooltip, cell.text, cell.code, cell.binary, NULL);
  return TRUE;
}

void
kiln_table_view_class_init_input (GtkTreeViewClass *tree_view_class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (tree_view_class);

  widget_class->button_press_event = button_press_event;
  widget_class->key_press_event = key_press_event;
  widget_class->popup_menu = popup_menu;
  widget_class->query_tooltip = query_tooltip;
  tree_view_class->cursor_changed = cursor_changed;
  tree_view_class->row_activated = row_activated;
}
