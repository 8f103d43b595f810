/* What changed between two recordings. docs/compare.md describes the pairing and the statistic. */
#pragma once

#include "analysis/kiln-analysis.h"

/* A function of either recording or both. */
typedef struct
{
  const KilnFunction *function; /* the later side's, if that has it */
  const char *binary;
  /* Its function in the later profile; or if that has none, a number beyond those. */
  uint32_t id;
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
  const KilnDiffRow *rows; /* in no order, and also those without a cost on either side */
  uint32_t n_rows;
} KilnDiff;

/* Applies the query of @after to the earlier profile @before, which must have an event that counts
 * the same thing. @previous: (nullable): a comparison whose work is used again where it fits.
 * Returns: (transfer full) (nullable): NULL with an error, or without one if cancelled. */
KilnDiff *kiln_diff_new (const KilnProfile *before,
                         const KilnAnalysis *after,
                         const KilnDiff *previous,
                         const KilnCancel *cancel,
                         GError **error);
KilnDiff *kiln_diff_ref (const KilnDiff *result);
void kiln_diff_unref (KilnDiff *result);

/* Returns: (nullable): the row with a cost that has this @id, or this function of the later
 * profile. */
const KilnDiffRow *kiln_diff_find_row (const KilnDiff *diff, uint32_t id);
/* The same for a name that a user typed, which may be that of a function that has vanished. */
const KilnDiffRow *kiln_diff_find_named (const KilnDiff *diff, const char *typed, GError **error);

/* The next two list the rows that pass the percent limit on either side: significant changes first,
 * then by the size of the change, of cost if @absolute and else of share.
 * Return: (transfer full) (element-type KilnDiffRow). */
GArray *kiln_diff_list_rows (const KilnDiff *diff, bool absolute);
/* Both changes of each are those of its calls to or from @row. */
GArray *
kiln_diff_list_edges (const KilnDiff *diff, const KilnDiffRow *row, bool callers, bool absolute);

/* Returns: by how many percent of the total the self cost of @row rose beyond noise; else 0. */
double kiln_diff_get_rise (const KilnDiff *diff, const KilnDiffRow *row, bool absolute);

/* The top-down tree of both sides. Each stack is as wide as the greater of its two costs if
 * @absolute, else of its two shares, so that one which vanished is still there.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnTree *kiln_tree_new_diff (const KilnDiff *diff, bool absolute, const KilnCancel *cancel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnDiff, kiln_diff_unref)
