#include "model/kiln-sheet.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"

typedef struct
{
  uint32_t row;
  double number;
  char *text;
} SortKey;

static void
column_clear (gpointer data)
{
  KilnSheetColumn *column = data;

  g_free (column->title);
  g_free (column->tooltip);
}

gpointer
kiln_sheet_new (size_t size, const KilnSheetFuncs *funcs)
{
  KilnSheet *sheet = g_malloc0 (size);

  sheet->funcs = funcs;
  sheet->columns = g_array_new (FALSE, FALSE, sizeof (KilnSheetColumn));
  g_array_set_clear_func (sheet->columns, column_clear);
  sheet->rows = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  return sheet;
}

void
kiln_sheet_free (KilnSheet *sheet)
{
  sheet->funcs->clear (sheet);
  g_array_unref (sheet->columns);
  g_array_unref (sheet->rows);
  g_free (sheet);
}

void
kiln_sheet_add_column (KilnSheet *sheet, const KilnSheetColumn *column)
{
  KilnSheetColumn copy = *column;

  copy.title = g_strdup (column->title);
  copy.tooltip = g_strdup (column->tooltip);
  g_array_append_val (sheet->columns, copy);
}

KilnSheetCell
kiln_sheet_get_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column)
{
  KilnSheetCell cell = { .text = "", .number = NAN };

  sheet->funcs->get_cell (sheet, row, column, &cell);
  return cell;
}

const KilnSheetColumn *
kiln_sheet_get_sort_column (const KilnSheet *sheet)
{
  KilnOrder order = sheet->order.chosen ? sheet->order : (KilnOrder){ .role = sheet->default_role };

  for (uint32_t i = 0; i < sheet->columns->len; i++)
    {
      const KilnSheetColumn *column = &g_array_index (sheet->columns, KilnSheetColumn, i);

      if (column->role == order.role && column->index == order.index)
        return column;
    }
  return NULL;
}

static int
compare_keys (gconstpointer left, gconstpointer right, gpointer reversed)
{
  const SortKey *a = left;
  const SortKey *b = right;
  int sign = reversed ? -1 : 1;

  if (a->text)
    return sign * g_ascii_strcasecmp (a->text, b->text);
  if (isnan (a->number) || isnan (b->number))
    return !!isnan (a->number) - !!isnan (b->number);
  return sign * ((a->number < b->number) - (a->number > b->number));
}

static void
sort_rows (KilnSheet *sheet, GArray *rows)
{
  if (!sheet->order.chosen)
    return;

  const KilnSheetColumn *column = kiln_sheet_get_sort_column (sheet);
  g_autofree SortKey *keys = g_new (SortKey, rows->len + 1);
  bool by_text = column->kind == KILN_SHEET_NAME || column->kind == KILN_SHEET_TEXT;

  for (uint32_t i = 0; i < rows->len; i++)
    {
      uint32_t row = g_array_index (rows, uint32_t, i);
      KilnSheetCell cell = kiln_sheet_get_cell (sheet, row, column);

      keys[i] =
          (SortKey){ row,
                     kiln_column_has_cost (column->kind) ? (double) cell.cost.period : cell.number,
                     by_text ? kiln_cell_format (&cell, column->kind) : NULL };
    }
  g_qsort_with_data (keys, rows->len, sizeof *keys, compare_keys,
                     sheet->order.reversed ? sheet : NULL);
  for (uint32_t i = 0; i < rows->len; i++)
    {
      g_array_index (rows, uint32_t, i) = keys[i].row;
      g_free (keys[i].text);
    }
}

void
kiln_sheet_sort (KilnSheet *sheet, KilnOrder order)
{
  sheet->order = order;
  if (!kiln_sheet_get_sort_column (sheet))
    sheet->order = (KilnOrder){ 0 };
  sort_rows (sheet, sheet->rows);
}

GArray *
kiln_sheet_get_children (KilnSheet *sheet, uint32_t row)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  sheet->funcs->add_children (sheet, row, rows);
  sort_rows (sheet, rows);
  return rows;
}

static char *
format_change (const KilnSheetCell *cell)
{
  if (cell->number == 0)
    return g_strdup ("–");

  /* Translators: percentage points. */
  g_autofree char *size = cell->absolute ? kiln_format_amount (fabs (cell->number), cell->unit)
                                         : g_strdup_printf (_ ("%.1f pt"), fabs (cell->number));
  g_autofree char *change = g_strconcat (cell->number > 0 ? "+" : "−", size, NULL);

  /* Translators: a change that is within sampling noise, as in "noise +0.2 pt". */
  return cell->is_noise ? g_strdup_printf (_ ("noise %s"), change)
                        : g_strconcat (cell->number > 0 ? "▲ " : "▼ ", change, NULL);
}

char *
kiln_cell_format (const KilnSheetCell *cell, KilnSheetColumnKind kind)
{
  if (kind == KILN_SHEET_NAME || kind == KILN_SHEET_TEXT)
    {
      g_autofree char *shortened = cell->code ? kiln_name_shorten (cell->text) : NULL;
      return kiln_format_printable (shortened ? shortened : cell->text);
    }
  if (kiln_column_has_cost (kind) && !cell->cost.samples)
    return g_strdup ("–");
  if (kiln_column_has_cost (kind))
    return kind == KILN_SHEET_PERIOD ? kiln_format_cost (cell->cost, cell->unit)
                                     : kiln_format_share (cell->cost, cell->whole);
  if (kind == KILN_SHEET_CHANGE)
    return format_change (cell);
  if (isnan (cell->number))
    return g_strdup ("");
  if (kind == KILN_SHEET_AMOUNT)
    return kiln_format_amount (cell->number, cell->unit);
  if (kind == KILN_SHEET_RATIO)
    return g_strdup_printf ("%.2f", cell->number);
  if (kind == KILN_SHEET_PERCENT)
    return g_strdup_printf ("%.1f%%", 100 * cell->number);

  g_autofree char *count = kiln_format_count (cell->number);
  return g_strconcat (cell->note ? cell->note : "", count, NULL);
}

char *
kiln_sheet_format_row (KilnSheet *sheet, uint32_t row)
{
  GString *line = g_string_new (NULL);

  for (uint32_t i = 0; i < sheet->columns->len; i++)
    {
      const KilnSheetColumn *column = &g_array_index (sheet->columns, KilnSheetColumn, i);
      KilnSheetCell cell = kiln_sheet_get_cell (sheet, row, column);

      cell.code = NULL;
      g_autofree char *text = kiln_cell_format (&cell, column->kind);
      g_string_append_printf (line, "%s%s", i ? "\t" : "", text);
      if (column->kind == KILN_SHEET_COST)
        {
          g_autofree char *amount = kiln_format_cost (cell.cost, cell.unit);
          g_string_append_printf (line, "\t%s", amount);
        }
    }
  return g_string_free (line, FALSE);
}
