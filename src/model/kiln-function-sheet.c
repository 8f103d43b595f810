#include <glib/gi18n-lib.h>

#include "analysis/kiln-function-table.h"
#include "model/kiln-cost-columns.h"
#include "model/kiln-cost-sheets.h"

/* Its rows are functions. */
typedef struct
{
  KilnSheet sheet;
  KilnFunctionTable *table;
} FunctionSheet;

static void
get_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column, KilnSheetCell *cell)
{
  const KilnFunctionTable *table = ((FunctionSheet *) sheet)->table;
  const KilnAnalysis *analysis =
      table->columns[column->kind == KILN_SHEET_COST ? column->index : 0];
  const KilnFunctionCost *cost = &analysis->functions[row];

  switch (column->role)
    {
    case KILN_ROLE_SELF:
      kiln_cell_set_cost (cell, analysis, cost->self);
      break;
    case KILN_ROLE_INCLUSIVE:
      kiln_cell_set_cost (cell, analysis, cost->inclusive);
      break;
    case KILN_ROLE_CALLS:
      if (table->calls[row] > 0)
        cell->number = table->calls[row];
      cell->note = table->calls_are_lower_bound ? "≥ " : NULL;
      break;
    case KILN_ROLE_PER_CALL:
      cell->number = kiln_function_table_get_cost_per_call (table, row);
      cell->unit = analysis->unit;
      break;
    case KILN_ROLE_RATIO:
      cell->number =
          kiln_function_table_get_ratio (table, column->index, row, !analysis->query->no_children);
      break;
    default:
      kiln_cell_set_function (cell, column, analysis->profile, row, cost->inlined, cost->recursive);
      cell->hint = kiln_namesakes_get_hint (table->namesakes, row);
    }
}

static uint32_t
get_function (KilnSheet *sheet, uint32_t row)
{
  return row;
}

static void
clear (KilnSheet *sheet)
{
  kiln_function_table_unref (((FunctionSheet *) sheet)->table);
}

static void
add_columns (KilnSheet *sheet, const KilnFunctionTable *table)
{
  bool several = table->n_columns > 1;

  if (several)
    kiln_sheet_add_name_column (sheet, _ ("Function"));
  kiln_sheet_add_cost_columns (sheet, table->columns[0], 0, several);
  /* Behind all the other events, these would be out of sight. */
  for (uint32_t i = 0; i < table->n_ratios; i++)
    kiln_sheet_add_column (
        sheet,
        &(KilnSheetColumn){
            table->ratios[i].is_share ? KILN_SHEET_PERCENT : KILN_SHEET_RATIO,
            (char *) table->ratios[i].title,
            table->columns[0]->query->no_children
                ? _ ("Worked out from self cost. Empty where there are too few samples.")
                : _ ("Worked out from inclusive cost. Empty where there are too few samples."),
            .role = KILN_ROLE_RATIO, .index = i });
  if (table->calls)
    {
      kiln_sheet_add_column (
          sheet, &(KilnSheetColumn){ KILN_SHEET_COUNT, _ ("Calls"),
                                     table->calls_are_lower_bound
                                         ? _ ("How often a probe saw the function being entered. "
                                              "Events were lost, so the true count may be higher.")
                                         : _ ("How often a probe saw the function being entered. "
                                              "Empty for functions without a probe."),
                                     .role = KILN_ROLE_CALLS });
      kiln_sheet_add_column (
          sheet, &(KilnSheetColumn){ KILN_SHEET_AMOUNT, _ ("Per Call"),
                                     _ ("Inclusive cost divided by the number of calls."),
                                     .role = KILN_ROLE_PER_CALL });
    }
  for (uint32_t i = 1; i < table->n_columns; i++)
    kiln_sheet_add_cost_columns (sheet, table->columns[i], i, true);
  if (!several)
    kiln_sheet_add_name_column (sheet, _ ("Function"));
  kiln_sheet_add_binary_column (sheet);
}

KilnSheet *
kiln_function_sheet_new (const KilnAnalysis *analysis,
                         bool all_events,
                         const char *pattern,
                         const KilnCancel *cancel)
{
  static const KilnSheetFuncs funcs = { get_cell, get_function, clear };
  g_autoptr (KilnFunctionTable) table = kiln_function_table_new (analysis, all_events, cancel);
  g_autoptr (KilnSearch) search =
      pattern ? kiln_search_new (analysis, NULL, pattern, cancel) : NULL;

  if (!table || (pattern && !search))
    return NULL;

  FunctionSheet *self = kiln_sheet_new (sizeof *self, &funcs);
  self->table = kiln_function_table_ref (table);
  add_columns (&self->sheet, table);
  for (uint32_t i = 0; i < table->n_rows; i++)
    if (!search || search->functions[table->rows[i]])
      g_array_append_vals (self->sheet.rows, &table->rows[i], 1);
  return &self->sheet;
}
