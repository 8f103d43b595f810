#include "ui/common/kiln-table-rows.h"

enum
{
  COLUMN_ROW,
  COLUMN_IDENTITY,
  N_COLUMNS,
};

static uint32_t
get_column (GtkTreeModel *model, GtkTreeIter *iter, int column)
{
  guint value;

  gtk_tree_model_get (model, iter, column, &value, -1);
  return value;
}

uint32_t
kiln_table_rows_get (GtkTreeModel *model, GtkTreeIter *iter)
{
  return get_column (model, iter, COLUMN_ROW);
}

uint32_t
kiln_table_rows_get_identity (GtkTreeModel *model, GtkTreeIter *iter)
{
  return get_column (model, iter, COLUMN_IDENTITY);
}

/* Inserts @count of @rows from @first on, and a spare row if more follow. It goes backwards, since
 * GtkTreeStore walks all earlier siblings for each row. */
static void
insert_rows (GtkTreeStore *store,
             KilnTable *table,
             GtkTreeIter *parent,
             const GArray *rows,
             uint32_t first,
             uint32_t count)
{
  uint32_t end = MIN (first + count, rows->len);
  uint32_t seed = parent ? kiln_table_rows_get_identity (GTK_TREE_MODEL (store), parent) : 1;

  if (end < rows->len)
    gtk_tree_store_insert_with_values (store, NULL, parent, first, COLUMN_ROW, KILN_NONE, -1);
  for (uint32_t i = end; i-- > first;)
    {
      uint32_t row = g_array_index (rows, uint32_t, i);
      uint32_t key = table->funcs->get_key ? table->funcs->get_key (table, row) : row;
      GtkTreeIter iter;

      gtk_tree_store_insert_with_values (store, &iter, parent, first, COLUMN_ROW, row,
                                         COLUMN_IDENTITY, seed * 2654435761U + key + 1, -1);
      if (table->funcs->has_children && table->funcs->has_children (table, row))
        gtk_tree_store_insert_with_values (store, NULL, &iter, 0, COLUMN_ROW, KILN_NONE, -1);
    }
}

GtkTreeStore *
kiln_table_rows_new_empty (void)
{
  return gtk_tree_store_new (N_COLUMNS, G_TYPE_UINT, G_TYPE_UINT);
}

uint32_t
kiln_table_rows_prepend (GtkTreeStore *store, KilnTable *table, uint32_t end, uint32_t count)
{
  for (; end > 0 && count > 0; count--)
    gtk_tree_store_insert_with_values (store, NULL, NULL, 0, COLUMN_ROW,
                                       g_array_index (table->rows, uint32_t, --end), -1);
  return end;
}

GtkTreeStore *
kiln_table_rows_new (KilnTable *table, uint32_t n_rows)
{
  GtkTreeStore *store = kiln_table_rows_new_empty ();

  insert_rows (store, table, NULL, table->rows, 0, (n_rows / KILN_PAGE_ROWS + 1) * KILN_PAGE_ROWS);
  return store;
}

void
kiln_table_rows_fill (GtkTreeStore *store, KilnTable *table, GtkTreeIter *spare)
{
  GtkTreeModel *model = GTK_TREE_MODEL (store);
  GtkTreeIter parent_iter;
  GtkTreeIter *parent =
      gtk_tree_model_iter_parent (model, &parent_iter, spare) ? &parent_iter : NULL;
  g_autoptr (GArray) rows =
      parent ? kiln_table_get_children (table, kiln_table_rows_get (model, parent))
             : g_array_ref (table->rows);

  insert_rows (store, table, parent, rows, gtk_tree_model_iter_n_children (model, parent) - 1,
               KILN_PAGE_ROWS);
  gtk_tree_store_remove (store, spare);
}
