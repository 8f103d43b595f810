/* The functions and nodes whose names match a regular expression. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  const bool *functions; /* per function of the profile; false for those without cost */
  uint32_t n_functions;  /* that match */
  KilnCost cost;         /* of the samples with a match on the stack, once each */
  const bool *nodes;     /* per node of the tree */
  const uint32_t *hits;  /* the matching nodes, heaviest first */
  uint32_t n_hits;
} KilnSearch;

/* Case counts only if @pattern has a capital. A pattern that is no valid expression, such as
 * "operator(", is taken literally. @tree: (nullable): any tree whose nodes are to be marked.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnSearch *kiln_search_new (const KilnAnalysis *analysis,
                             const KilnTree *tree,
                             const char *pattern,
                             const KilnCancel *cancel);
KilnSearch *kiln_search_ref (const KilnSearch *result);
void kiln_search_unref (KilnSearch *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSearch, kiln_search_unref)
