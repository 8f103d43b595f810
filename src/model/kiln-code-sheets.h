/* Sheets whose rows are places in code. Each is (transfer full), and NULL only if cancelled. */
#pragma once

#include "annotate/kiln-annotation.h"
#include "model/kiln-sheet.h"

/* In both, @function may be KILN_NONE for all. */
KilnSheet *kiln_branch_sheet_new (KilnCodebase *codebase,
                                  const KilnAnalysis *analysis,
                                  uint32_t function,
                                  const KilnCancel *cancel);
/* A tree in which a path is a list of rows that ends with its forks. It is not for sorting. */
KilnSheet *kiln_history_sheet_new (KilnCodebase *codebase,
                                   const KilnAnalysis *analysis,
                                   uint32_t function,
                                   const KilnCancel *cancel);

/* The function's own lines that have a cost. */
KilnSheet *kiln_line_sheet_new (const KilnAnnotation *annotation);

/* What they all begin with. */
typedef struct
{
  KilnSheet sheet;
  /* Returns: where the row is, as objdump shows it; 0 if it has no one place. */
  uint64_t (*get_address) (KilnSheet *sheet, uint32_t row);
} KilnCodeSheet;
