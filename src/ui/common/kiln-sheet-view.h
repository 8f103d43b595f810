/* Shows a sheet, flat or as a tree, with the sorting, menu, tooltips and copying of every table. */
#pragma once

#include "model/kiln-sheet.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_SHEET_VIEW (kiln_sheet_view_get_type ())
G_DECLARE_FINAL_TYPE (KilnSheetView, kiln_sheet_view, KILN, SHEET_VIEW, GtkTreeView)

/* A click on a header refreshes @view, whose worker is to sort by kiln_sheet_view_get_order(). If
 * the table @selects, its cursor sets the document's selection; otherwise activating a row does.
 * Returns: (transfer floating). */
KilnSheetView *kiln_sheet_view_new (gpointer view, const char *accessible_name, bool selects);

KilnOrder kiln_sheet_view_get_order (KilnSheetView *self);

/* @sheet: (transfer full) (nullable). @empty_text is shown, and kept, while there are no rows. Open
 * rows stay open. */
void kiln_sheet_view_set_sheet (KilnSheetView *self, KilnSheet *sheet, const char *empty_text);
/* Returns: (nullable). */
KilnSheet *kiln_sheet_view_get_sheet (KilnSheetView *self);

/* Returns: the sheet's row at @path: (nullable), or KILN_NONE. */
uint32_t kiln_sheet_view_get_row (KilnSheetView *self, GtkTreePath *path);
/* Returns: the function of the row with the cursor, or KILN_NONE. */
uint32_t kiln_sheet_view_get_cursor_function (KilnSheetView *self);
/* Moves the cursor to the row that the @n_rows of @path lead to from the top level, or takes it
 * away if there is none. It leaves the document's selection alone. */
void kiln_sheet_view_reveal (KilnSheetView *self, const uint32_t *path, uint32_t n_rows);
