/* Turns the columns of a table into those of a tree view. */
#pragma once

#include <gtk/gtk.h>

#include "tables/kiln-table.h"

/* Returns: (transfer full) (element-type KilnColumn): those that the window shows, in its order. */
GPtrArray *kiln_table_list_shown_columns (const KilnTable *table);

/* Makes a fixed-size column for @column: (transfer floating). */
GtkTreeViewColumn *kiln_table_view_column_new (GtkWidget *widget, const KilnColumn *column);
/* Sets the renderers of @view_column to the cell in @row; for KILN_NONE, to that of a spare row. */
void kiln_table_view_column_set_row (GtkTreeViewColumn *view_column,
                                     KilnTable *table,
                                     const KilnColumn *column,
                                     uint32_t row);

/* Returns: (transfer full): the row's cells, with full names, between tabs. */
char *kiln_table_format_row (KilnTable *table, uint32_t row);
