#pragma once

#include "ui/common/kiln-sheet-view.h"

struct _KilnSheetView
{
  GtkTreeView parent_instance;

  KilnView *view;
  bool selects;
  KilnSheet *sheet;
  GtkTreeModel *model; /* the tree view owns it */
  const char *empty_text;
  KilnOrder order;
  bool updating;
  guint fill_source;
  GtkTreeStore *whole; /* the store that is to follow a paged one, while it is being filled */
  uint32_t n_missing;  /* from its start */
  guint completion_source;
};

/* Returns: the sheet's column behind @object, a column of the tree view. */
const KilnSheetColumn *kiln_sheet_view_get_column (KilnSheetView *self, gpointer object);
/* Returns: (transfer full) (nullable). */
GtkTreePath *kiln_sheet_view_get_cursor (KilnSheetView *self);

/* Replaces the @spare row with the next page of its siblings. */
void kiln_sheet_view_fill (KilnSheetView *self, GtkTreeIter *spare);
/* Adds @count rows to the whole store. Once none is missing, it replaces the paged one. */
void kiln_sheet_view_complete (KilnSheetView *self, uint32_t count);

/* kiln-sheet-input.c */
void kiln_sheet_view_class_init_input (GtkTreeViewClass *tree_view_class);
