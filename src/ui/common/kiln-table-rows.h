/* Keeps a GtkTreeStore as a lazy projection of a table.
 *
 * The store holds only row numbers. Children go in when their parent opens, and a long list a page
 * at a time. A spare row stands for whatever is still missing.
 */
#pragma once

#include <gtk/gtk.h>

#include "tables/kiln-table.h"

#define KILN_PAGE_ROWS 300

/* These two make a store with all rows of a flat table, from the last on. The first is (transfer
 * full). The second puts in front up to @count rows that come before @end, and gives the new end.
 */
GtkTreeStore *kiln_table_rows_new_empty (void);
uint32_t
kiln_table_rows_prepend (GtkTreeStore *store, KilnTable *table, uint32_t end, uint32_t count);

/* Returns: (transfer full): a store with the first page of the table's top level, or with as many
 * pages as it takes to hold its first @n_rows. */
GtkTreeStore *kiln_table_rows_new (KilnTable *table, uint32_t n_rows);

/* Returns: the table's row at @iter; KILN_NONE for a spare row. */
uint32_t kiln_table_rows_get (GtkTreeModel *model, GtkTreeIter *iter);
/* Returns: a hash of the keys down to @iter, by which a later store's row can be recognised. */
uint32_t kiln_table_rows_get_identity (GtkTreeModel *model, GtkTreeIter *iter);

/* Replaces the spare row at @spare with the next page of its siblings. */
void kiln_table_rows_fill (GtkTreeStore *store, KilnTable *table, GtkTreeIter *spare);
