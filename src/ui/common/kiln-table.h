/* Shows a sheet, flat or as a tree, with the sorting, menu, tooltips and copying of every table. */
#pragma once

#include "model/kiln-sheet.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_TABLE (kiln_table_get_type ())
G_DECLARE_FINAL_TYPE (KilnTable, kiln_table, KILN, TABLE, GtkTreeView)

/* A click on a header refreshes @view, whose worker is to sort by kiln_table_get_order(). If the
 * table @selects, its cursor sets the document's selection; otherwise activating a row does.
 * Returns: (transfer floating). */
KilnTable *kiln_table_new_for_view (gpointer view, const char *accessible_name, bool selects);

KilnOrder kiln_table_get_order (KilnTable *self);

/* @sheet: (transfer full) (nullable). @empty_text is shown, and kept, while there are no rows. Open
 * rows stay open. */
void kiln_table_set_sheet (KilnTable *self, KilnSheet *sheet, const char *empty_text);
/* Returns: (nullable). */
KilnSheet *kiln_table_get_sheet (KilnTable *self);

/* Returns: the function of the row with the cursor, or KILN_NONE. */
uint32_t kiln_table_get_cursor_function (KilnTable *self);
/* Moves the cursor to the row that the @n_rows of @path lead to from the top level, or takes it
 * away if there is none. It leaves the document's selection alone. */
void kiln_table_reveal (KilnTable *self, const uint32_t *path, uint32_t n_rows);
