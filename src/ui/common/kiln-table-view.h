/* Shows a table, flat or as a tree, with sorting, a menu, tooltips and copying. */
#pragma once

#include "tables/kiln-table.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_TABLE_VIEW (kiln_table_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnTableView, kiln_table_view, KILN, TABLE_VIEW, GtkTreeView)

/* A click on a header sets the document's order for this @kind of table, and refreshes @view. If
 * the table @selects, its cursor sets the document's selection; otherwise activating a row does.
 * Returns: (transfer floating). */
KilnTableView *
kiln_table_view_new (gpointer view, KilnTableKind kind, const char *accessible_name, bool selects);

/* @table: (transfer full) (nullable). @empty_text is shown, and kept, while there are no rows. Open
 * rows stay open. */
void kiln_table_view_set_table (KilnTableView *self, KilnTable *table, const char *empty_text);
/* Returns: (nullable). */
KilnTable *kiln_table_view_get_table (KilnTableView *self);

/* Returns: the table's row at @path: (nullable), or KILN_NONE. */
uint32_t kiln_table_view_get_row (KilnTableView *self, GtkTreePath *path);
/* Return: the row with the cursor, and its function; or KILN_NONE. */
uint32_t kiln_table_view_get_cursor_row (KilnTableView *self);
uint32_t kiln_table_view_get_cursor_function (KilnTableView *self);
/* Moves the cursor to the row that the @n_rows of @path lead to from the top level, or takes it
 * away if there is none. It leaves the document's selection alone. */
void kiln_table_view_reveal (KilnTableView *self, const uint32_t *path, uint32_t n_rows);
