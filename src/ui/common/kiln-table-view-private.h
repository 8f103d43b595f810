#pragma once

#include "ui/common/kiln-table-view.h"

struct _KilnTableView
{
  GtkTreeView parent_instance;

  KilnView *view;
  bool selects;
  KilnTable *table;
  GtkTreeModel *model; /* the tree view owns it */
  const char *empty_text;
  KilnTableKind kind;
  GPtrArray *columns; /* those of the table that are shown */
  bool updating;
  guint fill_source;
  GtkTreeStore *whole; /* the store that is to follow a paged one, while it is being filled */
  uint32_t n_missing;  /* from its start */
  guint completion_source;
};

/* Returns: the table's column behind @object, a column of the tree view. */
const KilnColumn *kiln_table_view_get_column (KilnTableView *self, gpointer object);
/* Returns: (transfer full) (nullable). */
GtkTreePath *kiln_table_view_get_cursor (KilnTableView *self);

/* Replaces the @spare row with the next page of its siblings. */
void kiln_table_view_fill (KilnTableView *self, GtkTreeIter *spare);
/* Adds @count rows to the whole store. Once none is missing, it replaces the paged one. */
void kiln_table_view_complete (KilnTableView *self, uint32_t count);

/* kiln-table-input.c */
void kiln_table_view_class_init_input (GtkTreeViewClass *tree_view_class);
