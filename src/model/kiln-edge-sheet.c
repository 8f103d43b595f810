#include <glib/gi18n-lib.h>

#include "model/kiln-cost-columns.h"
#include "model/kiln-cost-sheets.h"

/* Its rows are indexes in edges. */
typedef struct
{
  KilnSheet sheet;
  KilnNeighbours *neighbours;
  const KilnEdge *edges;
} EdgeSheet;

static void
get_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column, KilnSheetCell *cell)
{
  const EdgeSheet *self = (EdgeSheet *) sheet;
  const KilnAnalysis *analysis = self->neighbours->analysis;
  const KilnEdge *edge = &self->edges[row];

  if (column->role == KILN_ROLE_INCLUSIVE)
    kiln_cell_set_cost (cell, analysis, edge->cost);
  else
    kiln_cell_set_function (cell, column, analysis->profile, edge->function, edge->inlined,
                            edge->recursive);
  cell->hint = edge->hint;

  /* It is the callee that is inlined, not its caller. */
  if (edge->inlined && self->edges == self->neighbours->callers)
    cell->note = edge->recursive ? _ ("inlines it, recursive") : _ ("inlines it");
}

static uint32_t
get_function (KilnSheet *sheet, uint32_t row)
{
  return ((EdgeSheet *) sheet)->edges[row].function;
}

static void
clear (KilnSheet *sheet)
{
  kiln_neighbours_unref (((EdgeSheet *) sheet)->neighbours);
}

KilnSheet *
kiln_edge_sheet_new (const KilnNeighbours *neighbours, bool callers)
{
  static const KilnSheetFuncs funcs = { get_cell, get_function, clear };
  EdgeSheet *self = kiln_sheet_new (sizeof *self, &funcs);
  KilnSheet *sheet = &self->sheet;

  self->neighbours = kiln_neighbours_ref (neighbours);
  self->edges = callers ? neighbours->callers : neighbours->callees;
  sheet->default_role = KILN_ROLE_INCLUSIVE;
  kiln_sheet_add_column (
      sheet,
      &(KilnSheetColumn){ KILN_SHEET_COST, _ ("Inclusive"),
                          _ ("Inclusive: what was spent while this call was on the stack, as a "
                             "share of everything. Recursive calls overlap the others, so the rows "
                             "can add up to more than the function’s own total."),
                          .role = KILN_ROLE_INCLUSIVE });
  kiln_sheet_add_column (
      sheet, &(KilnSheetColumn){ KILN_SHEET_NAME, callers ? _ ("Callers") : _ ("Callees"),
                                 callers ? _ ("The functions that called the selected one")
                                         : _ ("The functions that the selected one called"),
                                 .role = KILN_ROLE_NAME });
  for (uint32_t i = 0; i < (callers ? neighbours->n_callers : neighbours->n_callees); i++)
    g_array_append_val (sheet->rows, i);
  return sheet;
}
