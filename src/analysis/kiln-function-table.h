/* What stands beside the functions of an analysis: other events, ratios and call counts. */
#pragma once

#include "analysis/kiln-analysis.h"

/* A quotient of two columns that means something. */
typedef struct
{
  const char *id;     /* "ipc", for machine-readable output */
  const char *title;  /* translated */
  uint32_t numerator; /* in columns */
  uint32_t denominator;
  bool is_share; /* best shown as a percentage */
} KilnRatio;

typedef struct
{
  /* One per event; the costs of a row are columns[i]->functions[function]. The first is the
   * analysis that the table was made from. */
  const KilnAnalysis *const *columns;
  uint32_t n_columns;
  const KilnRatio *ratios;
  uint32_t n_ratios;

  const uint64_t *calls; /* per function, 0 if not counted; NULL without entry probes */
  bool calls_are_lower_bound;
} KilnFunctionTable;

/* With @all_events, up to seven more of the profile's events get a column.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnFunctionTable *
kiln_function_table_new (const KilnAnalysis *analysis, bool all_events, const KilnCancel *cancel);
KilnFunctionTable *kiln_function_table_ref (const KilnFunctionTable *result);
void kiln_function_table_unref (KilnFunctionTable *result);

/* Returns: the ratio of the function's self or @inclusive costs; NAN with too few samples. */
double kiln_function_table_get_ratio (const KilnFunctionTable *table,
                                      uint32_t ratio,
                                      uint32_t function,
                                      bool inclusive);

/* Returns: the inclusive period per call in the first column; NAN if calls were not counted or are
 * so short that the probe distorts them, or are what that column counts. */
double kiln_function_table_get_cost_per_call (const KilnFunctionTable *table, uint32_t function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFunctionTable, kiln_function_table_unref)
