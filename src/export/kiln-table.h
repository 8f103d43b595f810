/* Rows of typed values that can be written as CSV, JSON or aligned text.
 *
 * Add all columns, then put the cells row by row. A column without a key is left out of CSV and
 * JSON; one without a title is left out of text.
 */
#pragma once

#include "analysis/kiln-cost.h"
#include "export/kiln-json.h"

typedef enum
{
  KILN_COLUMN_TEXT,     /* text */
  KILN_COLUMN_FUNCTION, /* text: a full name, which people see shortened */
  KILN_COLUMN_HINT,     /* text; it follows the cell before it, and needs no title */
  KILN_COLUMN_COUNT,    /* count */
  KILN_COLUMN_ID,       /* count, without separators between its digits */
  KILN_COLUMN_ADDRESS,  /* count, written as "0x..." */
  KILN_COLUMN_DEPTH,    /* count; in text it indents the next function, and needs no title */
  KILN_COLUMN_FLAG,     /* count, 0 or 1; in text the title follows the cell before it, if set */
  KILN_COLUMN_NUMBER,   /* number */
  KILN_COLUMN_PERCENT,  /* number, 0 to 100 */
  KILN_COLUMN_CHANGE,   /* number, a signed percentage */
  KILN_COLUMN_AMOUNT,   /* number, in the column's unit */
  KILN_COLUMN_COST,     /* cost; its keys are the column's with samples, period and percent added */
} KilnColumnType;

typedef struct
{
  KilnColumnType type;
  char *key;
  char *title;
  KilnUnit unit;
  KilnCost whole; /* what a cost is a share of */
} KilnColumn;

typedef struct
{
  bool empty;
  union
  {
    const char *text;
    uint64_t count;
    double number;
    KilnCost cost;
  };
} KilnCell;

typedef struct
{
  GArray *columns; /* KilnColumn */
  GArray *cells;   /* KilnCell */
  GStringChunk *strings;
} KilnTable;

KilnTable *kiln_table_new (void);
void kiln_table_free (KilnTable *table);

/* @key and @title: (nullable). Returns: the column, valid until the next is added. */
KilnColumn *
kiln_table_add_column (KilnTable *table, KilnColumnType type, const char *key, const char *title);
/* @key: a prefix such as "self_", or "". */
void kiln_table_add_cost_column (
    KilnTable *table, const char *key, const char *title, KilnUnit unit, KilnCost whole);

/* @text is copied. NULL, like NAN, makes an empty cell, which JSON leaves out. */
void kiln_table_put_text (KilnTable *table, const char *text);
void kiln_table_put_count (KilnTable *table, uint64_t count);
void kiln_table_put_number (KilnTable *table, double number);
void kiln_table_put_cost (KilnTable *table, KilnCost cost);
void kiln_table_put_empty (KilnTable *table);

static inline uint32_t
kiln_table_get_n_rows (const KilnTable *table)
{
  return table->cells->len / table->columns->len;
}

/* Text that a spreadsheet would take for a formula gets an apostrophe in front. */
void kiln_table_write_csv (const KilnTable *table, bool with_header, FILE *stream);
/* Writes an array of objects. */
void kiln_table_write_json (const KilnTable *table, const char *key, KilnJson *json);
/* Writes the first @max_rows rows. Text is cut so that lines fit @max_width, unless that is 0. */
void
kiln_table_write_text (const KilnTable *table, uint32_t max_rows, uint32_t max_width, FILE *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTable, kiln_table_free)
