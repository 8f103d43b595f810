/* Results arranged as the rows and columns of a table or tree, without GTK.
 *
 * A row is a number that only its sheet understands. A sheet is made and sorted on a worker, and
 * from then on belongs to the main thread, which asks for the rows it shows.
 */
#pragma once

#include "analysis/kiln-analysis.h"

typedef enum
{
  KILN_SHEET_NAME,    /* a function or group: text, note and code */
  KILN_SHEET_TEXT,    /* text */
  KILN_SHEET_COST,    /* cost, whole and unit */
  KILN_SHEET_COUNT,   /* number, and note as a prefix */
  KILN_SHEET_AMOUNT,  /* number and unit */
  KILN_SHEET_RATIO,   /* number */
  KILN_SHEET_PERCENT, /* number, as a fraction */
  KILN_SHEET_SHARE,   /* one half of a cost column each */
  KILN_SHEET_PERIOD,
  KILN_SHEET_CHANGE, /* number: percentage points, or if absolute an amount of unit; is_noise */
} KilnSheetColumnKind;

static inline bool
kiln_column_has_cost (KilnSheetColumnKind kind)
{
  return kind == KILN_SHEET_COST || kind == KILN_SHEET_SHARE || kind == KILN_SHEET_PERIOD;
}

typedef struct
{
  KilnSheetColumnKind kind;
  char *title;
  char *tooltip; /* (nullable) */
  uint32_t role; /* these two are the sheet's own, and identify the column */
  uint32_t index;
  bool narrow; /* a column of text that starts with less room than usual */
} KilnSheetColumn;

/* The column's kind says which fields are set. */
typedef struct
{
  const char *text;
  const char *note;         /* (nullable) */
  const char *hint;         /* (nullable): tells the code from a namesake */
  const KilnFunction *code; /* (nullable) */
  const KilnBinary *binary; /* of the code, if that is not of the document's profile */
  bool absolute, is_noise;
  bool matches; /* the search */
  KilnCost cost, whole;
  KilnUnit unit;
  double number; /* NAN if unknown */
} KilnSheetCell;

/* A zeroed order is the sheet's own: heaviest first. */
typedef struct
{
  bool chosen;
  bool reversed; /* numbers rise, or text falls */
  uint32_t role, index;
} KilnOrder;

typedef struct _KilnSheet KilnSheet;

typedef struct
{
  void (*get_cell) (KilnSheet *sheet,
                    uint32_t row,
                    const KilnSheetColumn *column,
                    KilnSheetCell *cell);
  /* Returns: the row's function, or KILN_NONE. */
  uint32_t (*get_function) (KilnSheet *sheet, uint32_t row);
  void (*clear) (KilnSheet *sheet);

  /* Only a tree has these. */
  bool (*has_children) (KilnSheet *sheet, uint32_t row);
  void (*add_children) (KilnSheet *sheet, uint32_t row, GArray *rows);
  /* Returns: what tells the row from its siblings, whatever the query. */
  uint32_t (*get_key) (KilnSheet *sheet, uint32_t row);
  /* Returns: whether the row lies on the path that is to be open at first. */
  bool (*is_hot) (KilnSheet *sheet, uint32_t row);
} KilnSheetFuncs;

struct _KilnSheet
{
  const KilnSheetFuncs *funcs;
  GArray *columns; /* KilnSheetColumn */
  GArray *rows;    /* uint32_t: the top level, in order */
  KilnOrder order;
  uint32_t default_role; /* of the column that the sheet's own order follows */
};

/* Returns: (transfer full): a zeroed struct of @size bytes that begins with an empty sheet. */
gpointer kiln_sheet_new (size_t size, const KilnSheetFuncs *funcs);
void kiln_sheet_free (KilnSheet *sheet);

/* Copies the strings of @column. */
void kiln_sheet_add_column (KilnSheet *sheet, const KilnSheetColumn *column);
void kiln_sheet_sort (KilnSheet *sheet, KilnOrder order);

/* Returns: (nullable): the column that the rows are sorted by. */
const KilnSheetColumn *kiln_sheet_get_sort_column (const KilnSheet *sheet);
/* Returns: (transfer full) (element-type uint32_t): the children of @row, in order. */
GArray *kiln_sheet_get_children (KilnSheet *sheet, uint32_t row);
KilnSheetCell kiln_sheet_get_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column);

/* Returns: (transfer full): the cell as printable text: a short name, or the share of a cost. */
char *kiln_cell_format (const KilnSheetCell *cell, KilnSheetColumnKind kind);
/* Returns: (transfer full): the row's cells, with full names, between tabs. */
char *kiln_sheet_format_row (KilnSheet *sheet, uint32_t row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSheet, kiln_sheet_free)
