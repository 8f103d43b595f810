#include "model/kiln-cost-columns.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"

static void
add_cost_column (KilnSheet *sheet, KilnSheetColumn column, const KilnAnalysis *analysis, bool named)
{
  g_autofree char *event = kiln_format_printable (analysis->measure->name);
  g_autofree char *title = named ? g_strjoin ("\n", column.title, event, NULL) : NULL;
  g_autofree char *words = kiln_explain_event (analysis->measure->name, NULL);
  g_autofree char *tooltip = g_strjoin ("\n\n", column.tooltip, named ? words : NULL, NULL);

  column.tooltip = tooltip;
  if (named)
    column.title = title;
  kiln_sheet_add_column (sheet, &column);
}

void
kiln_sheet_add_cost_columns (KilnSheet *sheet,
                             const KilnAnalysis *analysis,
                             uint32_t index,
                             bool named)
{
  KilnSheetColumn self = { KILN_SHEET_COST, _ ("Self"), (char *) kiln_explain_term (KILN_TERM_SELF),
                           KILN_ROLE_SELF, index };
  KilnSheetColumn inclusive = { KILN_SHEET_COST, _ ("Inclusive"),
                                (char *) kiln_explain_term (KILN_TERM_INCLUSIVE),
                                KILN_ROLE_INCLUSIVE, index };

  add_cost_column (sheet, self, analysis, named);
  if (!analysis->query->no_children)
    add_cost_column (sheet, inclusive, analysis, named);
  sheet->default_role = analysis->query->no_children ? KILN_ROLE_SELF : KILN_ROLE_INCLUSIVE;
}

void
kiln_sheet_add_name_column (KilnSheet *sheet, const char *title)
{
  kiln_sheet_add_column (
      sheet, &(KilnSheetColumn){ KILN_SHEET_NAME, (char *) title, .role = KILN_ROLE_NAME });
}

void
kiln_sheet_add_binary_column (KilnSheet *sheet)
{
  kiln_sheet_add_column (
      sheet, &(KilnSheetColumn){ KILN_SHEET_TEXT, _ ("Binary"), .role = KILN_ROLE_BINARY });
}

void
kiln_cell_set_cost (KilnSheetCell *cell, const KilnAnalysis *analysis, KilnCost cost)
{
  cell->cost = cost;
  cell->whole = analysis->total;
  cell->unit = analysis->unit;
}

void
kiln_cell_set_function (KilnSheetCell *cell,
                        const KilnSheetColumn *column,
                        const KilnProfile *profile,
                        uint32_t function,
                        bool inlined,
                        bool recursive)
{
  const KilnFunction *code = &profile->functions[function];

  if (column->role == KILN_ROLE_BINARY)
    {
      cell->text = profile->binaries[code->binary].name;
      return;
    }
  cell->text = code->name;
  cell->code = code;
  if (inlined)
    cell->note = recursive ? _ ("inlined, recursive") : _ ("inlined");
  else if (recursive)
    cell->note = _ ("recursive");
}
