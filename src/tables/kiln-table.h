/* The rows and columns of a table or tree, defined once for text, CSV, JSON and the window.
 *
 * A row is a number that only its table understands, and a cell is worked out when it is asked for.
 * A table belongs to one thread at a time.
 */
#pragma once

#include "analysis/kiln-cost.h"
#include "tables/kiln-json.h"

/* Each says which field of a cell holds its value. */
typedef enum
{
  KILN_COLUMN_TEXT,       /* text */
  KILN_COLUMN_NAME,       /* text: what the row is about. People see the name of code shortened */
  KILN_COLUMN_COUNT,      /* count */
  KILN_COLUMN_ID,         /* count, without separators between its digits */
  KILN_COLUMN_ADDRESS,    /* count, written as "0x..." */
  KILN_COLUMN_DEPTH,      /* none: it is the row's depth in the tree. People see an indent */
  KILN_COLUMN_FLAG,       /* count, 0 or 1. If set, people see the title after the cell before */
  KILN_COLUMN_NUMBER,     /* number */
  KILN_COLUMN_PERCENT,    /* number, 0 to 100 */
  KILN_COLUMN_CHANGE,     /* number, a signed percentage */
  KILN_COLUMN_AMOUNT,     /* number, in the column's unit */
  KILN_COLUMN_DIFFERENCE, /* number, signed, and is_noise; in the column's form */
  KILN_COLUMN_COST, /* cost; its keys are the column's with samples, period and percent added */
} KilnColumnType;

/* How the window shows a cost or a difference. */
typedef enum
{
  KILN_FORM_BOTH,
  KILN_FORM_SHARE,
  KILN_FORM_AMOUNT,
} KilnCostForm;

typedef struct
{
  KilnColumnType type;
  uint32_t role; /* what it holds, in the table's own terms */
  /* A column is left out where it has no name. */
  const char *key;     /* in CSV and JSON */
  const char *title;   /* in text */
  const char *label;   /* in the window */
  const char *tooltip; /* (nullable) */
  int place;           /* the window puts columns in this order, and then in the table's */
  uint32_t index;      /* tells columns of one role apart */
  KilnUnit unit;
  KilnCost whole; /* what a cost is a share of */
  KilnCostForm form;
  bool narrow; /* a column of text that starts with less room than usual */
} KilnColumn;

typedef struct
{
  bool empty; /* so is a cell with no text or a number that is not finite, in such a column */
  union
  {
    const char *text; /* valid until the table's next cell is asked for */
    uint64_t count;
    double number;
    KilnCost cost;
  };
  const KilnFunction *code; /* (nullable): that a name stands for, with its binary */
  const KilnBinary *binary;
  const char *hint; /* (nullable): tells the code from a namesake */
  const char *note; /* (nullable): for the window, after a name or before a count */
  bool matches;     /* the search */
  bool is_noise;
} KilnCell;

/* A zeroed order is the table's own. */
typedef struct
{
  bool chosen;
  bool reversed; /* numbers rise, or text falls */
  uint32_t role, index;
} KilnOrder;

typedef struct _KilnTable KilnTable;

typedef struct
{
  void (*get_cell) (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell);
  void (*clear) (KilnTable *table);
  /* Returns: what to select for the row, or KILN_NONE. Only for the window. */
  uint32_t (*get_function) (KilnTable *table, uint32_t row);
  /* Returns: where the row is, as objdump shows it, or 0. Only for rows that are places in code. */
  uint64_t (*get_address) (KilnTable *table, uint32_t row);

  /* Only a tree has these. */
  bool (*has_children) (KilnTable *table, uint32_t row);
  void (*add_children) (KilnTable *table, uint32_t row, GArray *rows);
  /* Returns: what tells the row from its siblings, whatever the query. */
  uint32_t (*get_key) (KilnTable *table, uint32_t row);
  /* Returns: whether the row lies on the path that is to be open at first. */
  bool (*is_hot) (KilnTable *table, uint32_t row);
  /* Returns: the sample to go to for the row. Only for waits, spans and single events. */
  uint32_t (*get_sample) (KilnTable *table, uint32_t row);
} KilnTableFuncs;

struct _KilnTable
{
  const KilnTableFuncs *funcs;
  GArray *columns;   /* KilnColumn */
  GArray *rows;      /* uint32_t: the top level, in order */
  uint32_t n_hidden; /* by the percent limit, where that is counted */
  KilnOrder order;
  uint32_t default_role; /* of the column that the table's own order follows, or KILN_NONE */

  /*< private >*/
  GStringChunk *strings;
  char *cell_text;
};

/* Returns: (transfer full): a zeroed struct of @size bytes that begins with an empty table. */
gpointer kiln_table_alloc (size_t size, const KilnTableFuncs *funcs);
void kiln_table_free (KilnTable *table);

/* Copies the strings of @column. Returns: the column, valid until the next is added. */
KilnColumn *kiln_table_define_column (KilnTable *table, const KilnColumn *column);
/* Returns: @text: (transfer full), which is kept for as long as the text of a cell must be. */
const char *kiln_table_hold_text (KilnTable *table, char *text);

void kiln_table_sort (KilnTable *table, KilnOrder order);
/* Returns: (nullable): the column that the rows are sorted by. */
const KilnColumn *kiln_table_get_sort_column (const KilnTable *table);
/* Returns: (transfer full) (element-type uint32_t): the children of @row, in order. */
GArray *kiln_table_get_children (KilnTable *table, uint32_t row);
KilnCell kiln_table_get_cell (KilnTable *table, uint32_t row, const KilnColumn *column);

typedef struct
{
  uint32_t row;
  uint32_t depth;
} KilnTableLine;

/* Returns: (transfer full) (element-type KilnTableLine): every row, a tree's depth first. */
GArray *kiln_table_list_lines (KilnTable *table);

/* Returns: (transfer full): the cell as printable text; of a cost, its share or else its amount. */
char *kiln_cell_format (const KilnCell *cell, const KilnColumn *column);
/* Returns: (transfer full): the amount of a cost, to stand beside its share. */
char *kiln_cell_format_amount (const KilnCell *cell, const KilnColumn *column);

/* Text that a spreadsheet would take for a formula gets an apostrophe in front. */
void kiln_table_write_csv (KilnTable *table, bool with_header, FILE *stream);
/* Writes an array of objects. */
void kiln_table_write_json (KilnTable *table, const char *key, KilnJson *json);
/* Writes the first @max_rows rows. Text is cut so that lines fit @max_width, unless that is 0.
 * Returns: how many rows were left out. */
uint32_t
kiln_table_write_text (KilnTable *table, uint32_t max_rows, uint32_t max_width, FILE *stream);

/* A short table can hold its cells instead: add all columns, then put the cells row by row. */
KilnTable *kiln_table_new (void);
/* @key and @title: (nullable). Returns: the column, valid until the next is added. */
KilnColumn *
kiln_table_add_column (KilnTable *table, KilnColumnType type, const char *key, const char *title);
/* @key: a prefix such as "self_", or "". */
void kiln_table_add_cost_column (
    KilnTable *table, const char *key, const char *title, KilnUnit unit, KilnCost whole);
void kiln_table_put (KilnTable *table, KilnCell cell);
/* @text: (nullable): is copied. */
void kiln_table_put_text (KilnTable *table, const char *text);
#define kiln_table_put_count(table, value) kiln_table_put ((table), (KilnCell){ .count = (value) })
#define kiln_table_put_number(table, value)                                                        \
  kiln_table_put ((table), (KilnCell){ .number = (value) })
#define kiln_table_put_cost(table, value) kiln_table_put ((table), (KilnCell){ .cost = (value) })
#define kiln_table_put_empty(table) kiln_table_put ((table), (KilnCell){ .empty = true })

static inline uint32_t
kiln_table_get_n_rows (const KilnTable *table)
{
  return table->rows->len;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTable, kiln_table_free)
