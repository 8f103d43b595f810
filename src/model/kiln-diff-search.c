#include "model/kiln-diff-search.h"

#include "analysis/kiln-search.h"

GArray *
kiln_diff_search (const KilnDiff *diff, const char *pattern)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (KilnDiffRow));
  g_autoptr (KilnSearch) before =
      pattern ? kiln_search_new (diff->before, NULL, pattern, NULL) : NULL;
  g_autoptr (KilnSearch) after =
      pattern ? kiln_search_new (diff->after, NULL, pattern, NULL) : NULL;

  for (const KilnDiffRow *row = diff->rows; row < diff->rows + diff->n_rows; row++)
    if (!pattern
        || (row->after_function != KILN_NONE ? after->functions[row->after_function]
                                             : before->functions[row->before_function]))
      g_array_append_vals (rows, row, 1);
  return rows;
}
