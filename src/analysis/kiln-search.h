/* The functions whose names match a regular expression. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  const bool *functions; /* per function of the profile; false for those without cost */
  uint32_t n_functions;  /* that match */

  /*< private >*/
  GRegex *regex;
} KilnSearch;

/* Case counts only if @pattern has a capital. A pattern that is no valid expression, such as
 * "operator(", is taken literally. Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnSearch *
kiln_search_new (const KilnAnalysis *analysis, const char *pattern, const KilnCancel *cancel);
KilnSearch *kiln_search_ref (const KilnSearch *result);
void kiln_search_unref (KilnSearch *result);

bool kiln_search_matches_name (const KilnSearch *search, const char *name);
/* @tree is any of the analysis. */
bool kiln_search_matches (const KilnSearch *search, const KilnTree *tree, uint32_t node);

/* Returns: the cost of the samples of a top-down @tree with a match on the stack, once each. */
KilnCost kiln_search_sum (const KilnSearch *search, const KilnTree *tree);

/* Goes round the matching nodes of @tree, heaviest first. Returns: the one after (1) or before (-1)
 * @current; the first or last if that is no match; KILN_NONE if there is none. */
uint32_t
kiln_search_step (const KilnSearch *search, const KilnTree *tree, uint32_t current, int direction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSearch, kiln_search_unref)
