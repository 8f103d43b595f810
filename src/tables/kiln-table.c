#include "tables/kiln-table.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"

gpointer
kiln_table_alloc (size_t size, const KilnTableFuncs *funcs)
{
  KilnTable *table = g_malloc0 (size);

  table->funcs = funcs;
  table->columns = g_array_new (FALSE, FALSE, sizeof (KilnColumn));
  table->rows = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  table->default_role = KILN_NONE;
  table->strings = g_string_chunk_new (1024);
  return table;
}

void
kiln_table_free (KilnTable *table)
{
  table->funcs->clear (table);
  g_array_unref (table->columns);
  g_array_unref (table->rows);
  g_string_chunk_free (table->strings);
  g_free (table->cell_text);
  g_free (table);
}

static const char *
keep_text (KilnTable *table, const char *text)
{
  return text ? g_string_chunk_insert_const (table->strings, text) : NULL;
}

KilnColumn *
kiln_table_define_column (KilnTable *table, const KilnColumn *column)
{
  KilnColumn copy = *column;

  copy.key = keep_text (table, column->key);
  copy.title = keep_text (table, column->title);
  copy.label = keep_text (table, column->label);
  copy.tooltip = keep_text (table, column->tooltip);
  g_array_append_val (table->columns, copy);
  return &g_array_index (table->columns, KilnColumn, table->columns->len - 1);
}

const char *
kiln_table_hold_text (KilnTable *table, char *text)
{
  g_free (table->cell_text);
  return table->cell_text = text;
}

static bool
has_number (KilnColumnType type)
{
  return type >= KILN_COLUMN_NUMBER && type <= KILN_COLUMN_DIFFERENCE;
}

KilnCell
kiln_table_get_cell (KilnTable *table, uint32_t row, const KilnColumn *column)
{
  KilnCell cell = { .cost = { 0 } };

  table->funcs->get_cell (table, row, column, &cell);
  cell.empty |= column->type <= KILN_COLUMN_NAME
                    ? !cell.text
                    : has_number (column->type) && !isfinite (cell.number);
  return cell;
}

const KilnColumn *
kiln_table_get_sort_column (const KilnTable *table)
{
  KilnOrder order = table->order.chosen ? table->order : (KilnOrder){ .role = table->default_role };

  for (uint32_t i = 0; i < table->columns->len; i++)
    {
      const KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);

      if (column->label && column->role == order.role && column->index == order.index)
        return column;
    }
  return NULL;
}

typedef struct
{
  uint32_t row;
  double number; /* NAN for an empty cell, which comes last either way */
  char *text;
} SortKey;

static int
compare_keys (gconstpointer left, gconstpointer right, gpointer order)
{
  const SortKey *a = left, *b = right;
  int sign = ((const KilnOrder *) order)->reversed ? -1 : 1;

  if (a->text)
    return sign * g_ascii_strcasecmp (a->text, b->text);
  if (isnan (a->number) || isnan (b->number))
    return !!isnan (a->number) - !!isnan (b->number);
  return sign * ((a->number < b->number) - (a->number > b->number));
}

static void
sort_rows (KilnTable *table, GArray *rows)
{
  if (!table->order.chosen)
    return;

  const KilnColumn *column = kiln_table_get_sort_column (table);
  g_autofree SortKey *keys = g_new0 (SortKey, rows->len + 1);

  for (uint32_t i = 0; i < rows->len; i++)
    {
      KilnCell cell = kiln_table_get_cell (table, g_array_index (rows, uint32_t, i), column);

      keys[i].row = g_array_index (rows, uint32_t, i);
      if (column->type <= KILN_COLUMN_NAME)
        keys[i].text = kiln_cell_format (&cell, column);
      else if (cell.empty || has_number (column->type))
        keys[i].number = cell.empty ? NAN : cell.number;
      else
        keys[i].number =
            (double) (column->type == KILN_COLUMN_COST ? cell.cost.period : cell.count);
    }
  g_qsort_with_data (keys, rows->len, sizeof *keys, compare_keys, &table->order);
  for (uint32_t i = 0; i < rows->len; i++)
    {
      g_array_index (rows, uint32_t, i) = keys[i].row;
      g_free (keys[i].text);
    }
}

void
kiln_table_sort (KilnTable *table, KilnOrder order)
{
  table->order = order;
  if (!kiln_table_get_sort_column (table))
    table->order = (KilnOrder){ 0 };
  sort_rows (table, table->rows);
}

GArray *
kiln_table_get_children (KilnTable *table, uint32_t row)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  table->funcs->add_children (table, row, rows);
  sort_rows (table, rows);
  return rows;
}

static void
push_lines (GArray *stack, const GArray *rows, uint32_t depth)
{
  for (uint32_t i = rows->len; i-- > 0;)
    g_array_append_vals (stack, &(KilnTableLine){ g_array_index (rows, uint32_t, i), depth }, 1);
}

GArray *
kiln_table_list_lines (KilnTable *table)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (KilnTableLine));
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (KilnTableLine));

  for (push_lines (stack, table->rows, 0); stack->len > 0;)
    {
      KilnTableLine line = g_array_index (stack, KilnTableLine, stack->len - 1);
      g_autoptr (GArray) children =
          table->funcs->has_children && table->funcs->has_children (table, line.row)
              ? kiln_table_get_children (table, line.row)
              : NULL;

      g_array_append_val (lines, line);
      g_array_set_size (stack, stack->len - 1);
      if (children)
        push_lines (stack, children, line.depth + 1);
    }
  return lines;
}

/* Only time needs its unit in every row, since a heading names the event. */
static KilnUnit
get_brief_unit (const KilnColumn *column)
{
  return column->unit == KILN_UNIT_NANOSECONDS ? column->unit : KILN_UNIT_EVENTS;
}

static char *
format_difference (const KilnCell *cell, const KilnColumn *column)
{
  if (cell->number == 0)
    return g_strdup ("–");

  g_autofree char *size = column->form == KILN_FORM_AMOUNT
                              ? kiln_format_amount (fabs (cell->number), get_brief_unit (column))
                              /* Translators: percentage points. */
                              : g_strdup_printf (_ ("%.1f pt"), fabs (cell->number));
  g_autofree char *change = g_strconcat (cell->number > 0 ? "+" : "−", size, NULL);

  /* Translators: a change that is within sampling noise, as in "noise +0.2 pt". */
  return cell->is_noise ? g_strdup_printf (_ ("noise %s"), change)
                        : g_strconcat (cell->number > 0 ? "▲ " : "▼ ", change, NULL);
}

char *
kiln_cell_format_amount (const KilnCell *cell, const KilnColumn *column)
{
  return cell->empty || cell->cost.samples == 0
             ? g_strdup ("")
             : kiln_format_cost (cell->cost, get_brief_unit (column));
}

char *
kiln_cell_format (const KilnCell *cell, const KilnColumn *column)
{
  if (cell->empty)
    return g_strdup ("");
  switch (column->type)
    {
    case KILN_COLUMN_TEXT:
    case KILN_COLUMN_NAME:
      {
        g_autofree char *brief = cell->code ? kiln_function_shorten (cell->code) : NULL;
        return kiln_format_printable (brief ? brief : cell->text);
      }
    case KILN_COLUMN_ID:
      return g_strdup_printf ("%" PRIu64, cell->count);
    case KILN_COLUMN_ADDRESS:
      return g_strdup_printf ("%" PRIx64, cell->count);
    case KILN_COLUMN_NUMBER:
      return g_strdup_printf ("%.2f", cell->number);
    case KILN_COLUMN_PERCENT:
      return g_strdup_printf ("%.1f%%", cell->number);
    case KILN_COLUMN_CHANGE:
      return g_strdup_printf ("%+.1f%%", cell->number);
    case KILN_COLUMN_AMOUNT:
      return kiln_format_amount (cell->number, column->unit);
    case KILN_COLUMN_DIFFERENCE:
      return format_difference (cell, column);
    case KILN_COLUMN_COST:
      return kiln_format_share (cell->cost, column->whole);
    default:
      return kiln_format_count (cell->count);
    }
}

/* A table that holds its cells. A column's role is its place among them. */
typedef struct
{
  KilnTable table;
  GArray *cells;
} HeldTable;

static void
get_held_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  *cell = g_array_index (((HeldTable *) table)->cells, KilnCell,
                         (size_t) row * table->columns->len + column->role);
}

static void
clear_held (KilnTable *table)
{
  g_array_unref (((HeldTable *) table)->cells);
}

KilnTable *
kiln_table_new (void)
{
  static const KilnTableFuncs funcs = { get_held_cell, clear_held };
  HeldTable *self = kiln_table_alloc (sizeof *self, &funcs);

  self->cells = g_array_new (FALSE, FALSE, sizeof (KilnCell));
  return &self->table;
}

KilnColumn *
kiln_table_add_column (KilnTable *table, KilnColumnType type, const char *key, const char *title)
{
  return kiln_table_define_column (table, &(KilnColumn){ type, table->columns->len, key, title });
}

void
kiln_table_add_cost_column (
    KilnTable *table, const char *key, const char *title, KilnUnit unit, KilnCost whole)
{
  kiln_table_define_column (table, &(KilnColumn){ KILN_COLUMN_COST, table->columns->len, key, title,
                                                  .unit = unit, .whole = whole });
}

void
kiln_table_put (KilnTable *table, KilnCell cell)
{
  GArray *cells = g_array_append_val (((HeldTable *) table)->cells, cell);

  if (cells->len % table->columns->len == 0)
    g_array_append_vals (table->rows, &(uint32_t){ table->rows->len }, 1);
}

void
kiln_table_put_text (KilnTable *table, const char *text)
{
  kiln_table_put (table, (KilnCell){ .text = keep_text (table, text) });
}
