/* Turns the columns of a sheet into those of a tree view. */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-sheet.h"

/* Makes a fixed-size column for @column: (transfer floating). */
GtkTreeViewColumn *kiln_sheet_view_column_new (GtkWidget *table, const KilnSheetColumn *column);
/* Sets the renderers of @view_column to @cell; or with no @cell, to the text of a spare row. */
void kiln_sheet_view_column_set_cell (GtkTreeViewColumn *view_column,
                                      KilnSheetColumnKind kind,
                                      const KilnSheetCell *cell,
                                      const char *spare_text);
