#include "ui/common/kiln-table-view-private.h"

#include "ui/common/kiln-table-cells.h"
#include "ui/common/kiln-table-rows.h"
#include "ui/common/kiln-widgets.h"

/* About a screenful. */
#define MAX_OPEN_ROWS 40
#define INDENT_WIDTH 18
/* A long list gets all its rows once it has stood for this long, so many at a time. */
#define COMPLETION_DELAY_MS 250
#define COMPLETION_ROWS 2000

G_DEFINE_FINAL_TYPE (KilnTableView, kiln_table_view, GTK_TYPE_TREE_VIEW)

const KilnColumn *
kiln_table_view_get_column (KilnTableView *self, gpointer object)
{
  return self->columns->pdata[GPOINTER_TO_UINT (g_object_get_data (object, "kiln-column"))];
}

uint32_t
kiln_table_view_get_row (KilnTableView *self, GtkTreePath *path)
{
  GtkTreeIter iter;

  return path && self->model && gtk_tree_model_get_iter (self->model, &iter, path)
             ? kiln_table_rows_get (self->model, &iter)
             : KILN_NONE;
}

GtkTreePath *
kiln_table_view_get_cursor (KilnTableView *self)
{
  GtkTreePath *path = NULL;

  gtk_tree_view_get_cursor (GTK_TREE_VIEW (self), &path, NULL);
  return path;
}

uint32_t
kiln_table_view_get_cursor_row (KilnTableView *self)
{
  g_autoptr (GtkTreePath) path = kiln_table_view_get_cursor (self);
  uint32_t row = kiln_table_view_get_row (self, path);
  bool selected = row != KILN_NONE
                  && gtk_tree_selection_path_is_selected (
                      gtk_tree_view_get_selection (GTK_TREE_VIEW (self)), path);

  return selected ? row : KILN_NONE;
}

uint32_t
kiln_table_view_get_cursor_function (KilnTableView *self)
{
  uint32_t row = kiln_table_view_get_cursor_row (self);

  return row != KILN_NONE && self->table->funcs->get_function
             ? self->table->funcs->get_function (self->table, row)
             : KILN_NONE;
}

void
kiln_table_view_fill (KilnTableView *self, GtkTreeIter *spare)
{
  bool was_updating = self->updating;

  self->updating = true;
  kiln_table_rows_fill (GTK_TREE_STORE (self->model), self->table, spare);
  self->updating = was_updating;
}

/* Fills the list that the last visible row belongs to, if that is a spare one. */
static void
fill_visible (gpointer data)
{
  KilnTableView *self = data;
  g_autoptr (GtkTreePath) last = NULL;
  GtkTreeIter iter;

  self->fill_source = 0;
  if (gtk_tree_view_get_visible_range (data, NULL, &last)
      && gtk_tree_model_get_iter (self->model, &iter, last)
      && kiln_table_rows_get (self->model, &iter) == KILN_NONE)
    kiln_table_view_fill (self, &iter);
}

static void
set_cell (GtkTreeViewColumn *view_column,
          GtkCellRenderer *renderer,
          GtkTreeModel *model,
          GtkTreeIter *iter,
          gpointer data)
{
  KilnTableView *self = data;
  const KilnColumn *column = kiln_table_view_get_column (self, view_column);
  uint32_t row = kiln_table_rows_get (model, iter);

  kiln_table_view_column_set_row (view_column, self->table, column, row);
  if (row == KILN_NONE && !self->fill_source)
    self->fill_source = g_idle_add_once (fill_visible, self);
}

static void
on_header_clicked (KilnTableView *self, GtkTreeViewColumn *view_column)
{
  const KilnColumn *column = kiln_table_view_get_column (self, view_column);
  bool again = column == kiln_table_get_sort_column (self->table);

  kiln_document_set_order (
      kiln_view_get_document (self->view), self->kind,
      (KilnOrder){ true, again && !self->table->order.reversed, column->role, column->index });
  kiln_view_refresh (self->view);
}

static void
add_column (KilnTableView *self, uint32_t index)
{
  const KilnColumn *column = self->columns->pdata[index];
  GtkTreeViewColumn *view_column = kiln_table_view_column_new (GTK_WIDGET (self), column);
  g_autoptr (GList) renderers = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (view_column));

  g_object_set_data (G_OBJECT (view_column), "kiln-column", GUINT_TO_POINTER (index));
  g_object_set_data (G_OBJECT (view_column), "kiln-form", GUINT_TO_POINTER (column->form));
  gtk_tree_view_column_set_cell_data_func (view_column, renderers->data, set_cell, self, NULL);
  g_signal_connect_swapped (view_column, "clicked", G_CALLBACK (on_header_clicked), self);
  gtk_tree_view_append_column (GTK_TREE_VIEW (self), view_column);
  if (column->type == KILN_COLUMN_NAME)
    gtk_tree_view_set_expander_column (GTK_TREE_VIEW (self), view_column);
}

/* Columns that the last table had too keep the widths that the user gave them. */
static void
update_columns (KilnTableView *self)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (self);
  g_clear_pointer (&self->columns, g_ptr_array_unref);

  const GPtrArray *columns = self->columns = kiln_table_list_shown_columns (self->table);
  bool same = gtk_tree_view_get_n_columns (tree_view) == columns->len;

  for (uint32_t i = 0; same && i < columns->len; i++)
    {
      GtkTreeViewColumn *view_column = gtk_tree_view_get_column (tree_view, i);
      const KilnColumn *column = columns->pdata[i];

      same = g_str_equal (gtk_tree_view_column_get_title (view_column), column->label)
             && GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (view_column), "kiln-form"))
                    == column->form;
    }
  while (!same && gtk_tree_view_get_n_columns (tree_view) > 0)
    gtk_tree_view_remove_column (tree_view, gtk_tree_view_get_column (tree_view, 0));
  for (uint32_t i = 0; !same && i < columns->len; i++)
    add_column (self, i);
}

/* A change of model makes GTK take the arrow from the header, so it is put there again. */
static void
set_model (KilnTableView *self, GtkTreeStore *store)
{
  const GPtrArray *columns = self->columns;

  self->model = GTK_TREE_MODEL (store);
  gtk_tree_view_set_model (GTK_TREE_VIEW (self), self->model);
  for (uint32_t i = 0; i < columns->len; i++)
    {
      const KilnColumn *column = columns->pdata[i];
      bool is_text = column->type <= KILN_COLUMN_NAME;

      /* GTK 3 draws its "ascending" as an arrow that points down. */
      g_object_set (gtk_tree_view_get_column (GTK_TREE_VIEW (self), i), "sort-order",
                    is_text == self->table->order.reversed ? GTK_SORT_ASCENDING
                                                           : GTK_SORT_DESCENDING,
                    "sort-indicator", column == kiln_table_get_sort_column (self->table), NULL);
    }
}

static void
note_open_row (GtkTreeView *tree_view, GtkTreePath *path, gpointer identities)
{
  GtkTreeModel *model = gtk_tree_view_get_model (tree_view);
  GtkTreeIter iter;

  if (gtk_tree_model_get_iter (model, &iter, path))
    g_hash_table_add (identities, GUINT_TO_POINTER (kiln_table_rows_get_identity (model, &iter)));
}

/* Opens, under @parent, the hot rows and those in @open, and gives @cursor the cursor.
 * Returns: what is left of the @budget of rows to open, which also bounds the recursion. */
static int
restore_rows (KilnTableView *self,
              GtkTreeIter *parent,
              bool is_hot,
              GHashTable *open,
              uint32_t cursor,
              int budget)
{
  GtkTreeIter iter;

  for (bool more = gtk_tree_model_iter_children (self->model, &iter, parent); more;
       more = gtk_tree_model_iter_next (self->model, &iter))
    {
      uint32_t row = kiln_table_rows_get (self->model, &iter);
      uint32_t identity = kiln_table_rows_get_identity (self->model, &iter);

      if (row == KILN_NONE)
        break;

      bool row_is_hot = is_hot && self->table->funcs->is_hot (self->table, row);
      bool opens =
          budget > 0 && (row_is_hot || g_hash_table_contains (open, GUINT_TO_POINTER (identity)));
      g_autoptr (GtkTreePath) path =
          opens || identity == cursor ? gtk_tree_model_get_path (self->model, &iter) : NULL;

      if (identity == cursor)
        gtk_tree_view_set_cursor (GTK_TREE_VIEW (self), path, NULL, FALSE);
      if (opens && gtk_tree_view_expand_row (GTK_TREE_VIEW (self), path, FALSE))
        budget = restore_rows (self, &iter, row_is_hot, open, cursor, budget - 1);
    }
  return budget;
}

static void
set_store (KilnTableView *self, uint32_t n_rows)
{
  g_autoptr (GtkTreeStore) store = kiln_table_rows_new (self->table, n_rows);

  set_model (self, store);
}

static void
stop_completing (KilnTableView *self)
{
  g_clear_handle_id (&self->completion_source, g_source_remove);
  g_clear_object (&self->whole);
}

void
kiln_table_view_complete (KilnTableView *self, uint32_t count)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (self);
  g_autoptr (GtkTreePath) top = NULL;

  self->n_missing = kiln_table_rows_prepend (self->whole, self->table, self->n_missing, count);
  if (self->n_missing > 0)
    return;

  g_autoptr (GtkTreePath) cursor =
      kiln_table_view_get_cursor_row (self) != KILN_NONE ? kiln_table_view_get_cursor (self) : NULL;
  gtk_tree_view_get_visible_range (tree_view, &top, NULL);
  self->updating = true;
  set_model (self, self->whole);
  if (cursor)
    gtk_tree_view_set_cursor (tree_view, cursor, NULL, FALSE);
  if (top)
    gtk_tree_view_scroll_to_cell (tree_view, top, NULL, TRUE, 0, 0);
  self->updating = false;
  stop_completing (self);
}

static gboolean
complete_some (gpointer self)
{
  kiln_table_view_complete (self, COMPLETION_ROWS);
  return G_SOURCE_CONTINUE;
}

static void
start_completing (gpointer self)
{
  KILN_TABLE_VIEW (self)->completion_source =
      g_idle_add_full (G_PRIORITY_LOW, complete_some, self, NULL);
}

void
kiln_table_view_set_table (KilnTableView *self, KilnTable *table, const char *empty_text)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (self);
  g_autoptr (GHashTable) open = g_hash_table_new (NULL, NULL);
  uint32_t cursor = 0;
  GtkTreeIter iter;

  self->updating = true;
  if (self->model
      && gtk_tree_selection_get_selected (gtk_tree_view_get_selection (tree_view), NULL, &iter))
    cursor = kiln_table_rows_get_identity (self->model, &iter);
  gtk_tree_view_map_expanded_rows (tree_view, note_open_row, open);
  stop_completing (self);
  self->model = NULL;
  gtk_tree_view_set_model (tree_view, NULL);
  g_clear_pointer (&self->table, kiln_table_free);

  self->table = table;
  self->empty_text = empty_text;
  gtk_tree_view_set_headers_visible (tree_view, table && self->kind != KILN_TABLE_STACK);
  if (table)
    {
      update_columns (self);
      gtk_tree_view_set_show_expanders (tree_view, table->funcs->has_children != NULL);
      set_store (self, 0);
      if (table->funcs->has_children)
        restore_rows (self, NULL, true, open, cursor, MAX_OPEN_ROWS);
      else if (table->rows->len > KILN_PAGE_ROWS)
        {
          self->whole = kiln_table_rows_new_empty ();
          self->n_missing = table->rows->len;
          self->completion_source =
              g_timeout_add_once (COMPLETION_DELAY_MS, start_completing, self);
        }
    }
  self->updating = false;
}

KilnTable *
kiln_table_view_get_table (KilnTableView *self)
{
  return self->table;
}

/* Returns: whether @row is among the children of @parent; if so, @iter is set to it. */
static bool
find_child (KilnTableView *self, GtkTreeIter *parent, uint32_t row, GtkTreeIter *iter)
{
  g_autoptr (GArray) rows =
      parent ? kiln_table_get_children (self->table, kiln_table_rows_get (self->model, parent))
             : g_array_ref (self->table->rows);
  uint32_t index = 0;

  while (index < rows->len && g_array_index (rows, uint32_t, index) != row)
    index++;
  if (index == rows->len)
    return false;
  while (!gtk_tree_model_iter_nth_child (self->model, iter, parent, index)
         || kiln_table_rows_get (self->model, iter) == KILN_NONE)
    {
      gtk_tree_model_iter_nth_child (self->model, iter, parent,
                                     gtk_tree_model_iter_n_children (self->model, parent) - 1);
      if (parent)
        kiln_table_view_fill (self, iter);
      else
        set_store (self, index);
    }
  return true;
}

void
kiln_table_view_reveal (KilnTableView *self, const uint32_t *path, uint32_t n_rows)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (self);
  GtkTreeIter parent, iter;

  self->updating = true;
  gtk_tree_selection_unselect_all (gtk_tree_view_get_selection (tree_view));
  for (uint32_t i = 0;
       self->model && i < n_rows && find_child (self, i ? &parent : NULL, path[i], &iter); i++)
    {
      g_autoptr (GtkTreePath) tree_path = gtk_tree_model_get_path (self->model, &iter);

      parent = iter;
      if (i + 1 < n_rows)
        gtk_tree_view_expand_row (tree_view, tree_path, FALSE);
      else
        gtk_tree_view_set_cursor (tree_view, tree_path, NULL, FALSE);
    }
  self->updating = false;
}

static gboolean
test_expand_row (GtkTreeView *tree_view, GtkTreeIter *iter, GtkTreePath *path)
{
  KilnTableView *self = KILN_TABLE_VIEW (tree_view);
  GtkTreeViewColumn *names = gtk_tree_view_get_expander_column (tree_view);
  GtkTreeIter child;

  if (gtk_tree_model_iter_children (self->model, &child, iter)
      && kiln_table_rows_get (self->model, &child) == KILN_NONE)
    kiln_table_view_fill (self, &child);
  gtk_tree_view_column_set_fixed_width (names,
                                        MAX (gtk_tree_view_column_get_fixed_width (names),
                                             (gtk_tree_path_get_depth (path) + 14) * INDENT_WIDTH));
  return !gtk_tree_model_iter_has_child (self->model, iter);
}

static gboolean
draw (GtkWidget *widget, cairo_t *cr)
{
  const KilnTableView *self = KILN_TABLE_VIEW (widget);

  GTK_WIDGET_CLASS (kiln_table_view_parent_class)->draw (widget, cr);
  if (self->empty_text && (!self->table || self->table->rows->len == 0))
    kiln_paint_notice (widget, cr, self->empty_text);
  return GDK_EVENT_PROPAGATE;
}

static void
destroy (GtkWidget *widget)
{
  KilnTableView *self = KILN_TABLE_VIEW (widget);

  self->updating = true;
  self->model = NULL;
  GTK_WIDGET_CLASS (kiln_table_view_parent_class)->destroy (widget);
  g_clear_handle_id (&self->fill_source, g_source_remove);
  stop_completing (self);
  g_clear_pointer (&self->columns, g_ptr_array_unref);
  g_clear_pointer (&self->table, kiln_table_free);
}

KilnTableView *
kiln_table_view_new (gpointer view, KilnTableKind kind, const char *accessible_name, bool selects)
{
  KilnTableView *self =
      g_object_new (KILN_TYPE_TABLE_VIEW, "fixed-height-mode", TRUE, "enable-search", FALSE,
                    "has-tooltip", TRUE, "visible", TRUE, NULL);

  self->view = view;
  self->kind = kind;
  self->selects = selects;
  kiln_set_accessible_name (GTK_WIDGET (self), accessible_name);
  return self;
}

static void
kiln_table_view_class_init (KilnTableViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GtkTreeViewClass *tree_view_class = GTK_TREE_VIEW_CLASS (klass);

  widget_class->destroy = destroy;
  widget_class->draw = draw;
  tree_view_class->test_expand_row = test_expand_row;
  kiln_table_view_class_init_input (tree_view_class);
}

static void
kiln_table_view_init (KilnTableView *self)
{
}
