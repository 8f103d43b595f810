/* What changed between two recordings. docs/compare.md describes the pairing and the statistic. */
#pragma once

#include "analysis/kiln-analysis.h"

/* A function of either recording or both. */
typedef struct
{
  const char *name;
  const char *binary;
  uint32_t before_function; /* in each side's profile; KILN_NONE where it has no cost */
  uint32_t after_function;
  KilnChange self;
  KilnChange inclusive;
} KilnDiffRow;

typedef struct
{
  const KilnAnalysis *before;
  const KilnAnalysis *after;
  KilnChange total;
  /* Those that pass the percent limit on either side: significant changes of self share first,
   * then by the size of that change. */
  const KilnDiffRow *rows;
  uint32_t n_rows;
} KilnDiff;

typedef struct
{
  const KilnDiffRow *row; /* the caller or callee; it lives as long as the diff */
  KilnChange change;
} KilnDiffEdge;

/* Applies @query to both profiles. Its event is looked up in @after, and @before must have one
 * that counts the same thing.
 * Returns: (transfer full) (nullable): NULL with an error, or without one if cancelled. */
KilnDiff *kiln_diff_new (const KilnProfile *before,
                         const KilnProfile *after,
                         const KilnQuery *query,
                         const KilnCancel *cancel,
                         GError **error);
KilnDiff *kiln_diff_ref (const KilnDiff *result);
void kiln_diff_unref (KilnDiff *result);

/* Returns: (nullable): the row of @function of the later profile, even if the limit hides it. */
const KilnDiffRow *kiln_diff_find_row (const KilnDiff *diff, uint32_t function);

/* Returns: (transfer full) (element-type KilnDiffEdge): its @callers or callees, by change. */
GArray *kiln_diff_get_edges (const KilnDiff *diff, const KilnDiffRow *row, bool callers);

/* The top-down tree of both sides, with KilnTree.changes. Its own costs serve only as widths: each
 * stack has the greater of its two shares, so that one which vanished is still there.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnTree *kiln_tree_new_diff (const KilnDiff *diff, const KilnCancel *cancel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnDiff, kiln_diff_unref)
