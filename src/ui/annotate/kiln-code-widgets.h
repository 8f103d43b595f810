/* What the views of code share. */
#pragma once

#include "annotate/kiln-codebase.h"
#include "annotate/kiln-tokens.h"
#include "ui/common/kiln-table-view.h"

/* Returns: (transfer full): the source maps that "Locate…" has remembered. */
GStrv kiln_settings_dup_source_maps (GSettings *settings);

/* Selects @function and opens Annotate at @address, or with 0 at its hottest line. */
void kiln_view_annotate (gpointer view, uint32_t function, uint64_t address);
/* Returns: (transfer floating): a view of a table whose rows have addresses, and open in Annotate.
 */
KilnTableView *kiln_code_table_new (gpointer view, KilnTableKind kind, const char *accessible_name);

/* Appends a column of small text of fixed pitch, @n_chars wide; with 0 it takes the spare room.
 * @set_cell gets @tree_view as its data. */
GtkTreeViewColumn *kiln_add_code_column (GtkTreeView *tree_view,
                                         const char *title,
                                         int n_chars,
                                         bool is_number,
                                         GtkTreeCellDataFunc set_cell);
void kiln_code_column_set_chars (GtkTreeViewColumn *column, int n_chars);
/* Shows @whole_text in syntax colours up to the byte @end, and plain from there on. */
void kiln_code_cell_set (GtkCellRenderer *cell,
                         GtkWidget *widget,
                         bool selected,
                         KilnLexer lexer,
                         const char *whole_text,
                         size_t end);
/* The same for an instruction, with its @target_name (nullable). */
void kiln_code_cell_set_instruction (GtkCellRenderer *cell,
                                     GtkWidget *widget,
                                     bool selected,
                                     const char *text,
                                     const char *target_name);
/* Shows @whole_text (nullable) dim. */
void kiln_code_cell_set_note (GtkCellRenderer *cell, const char *whole_text);
