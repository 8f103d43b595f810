/* The columns that the sheets of an analysis have in common. */
#pragma once

#include "model/kiln-sheet.h"

typedef enum
{
  KILN_ROLE_SELF,
  KILN_ROLE_INCLUSIVE,
  KILN_ROLE_NAME,
  KILN_ROLE_BINARY,
  KILN_ROLE_CALLS,
  KILN_ROLE_PER_CALL,
  KILN_ROLE_RATIO,
} KilnRole;

/* Adds Self, and Inclusive unless the query leaves it out. With @named, the titles name the event.
 */
void kiln_sheet_add_cost_columns (KilnSheet *sheet,
                                  const KilnAnalysis *analysis,
                                  uint32_t index,
                                  bool named);
void kiln_sheet_add_name_column (KilnSheet *sheet, const char *title);
void kiln_sheet_add_binary_column (KilnSheet *sheet);

void kiln_cell_set_cost (KilnSheetCell *cell, const KilnAnalysis *analysis, KilnCost cost);
/* Fills a cell of the name or the binary column. */
void kiln_cell_set_function (KilnSheetCell *cell,
                             const KilnSheetColumn *column,
                             const KilnProfile *profile,
                             uint32_t function,
                             bool inlined,
                             bool recursive);
