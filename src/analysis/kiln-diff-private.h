/* What the parts of a comparison share. */
#pragma once

#include "analysis/kiln-pairing.h"
#include "analysis/kiln-tree-private.h"

typedef struct
{
  KilnAnalysis *analysis;
  KilnNoise noise;
  KilnTree *squares; /* see KilnNoise; the tree of the analysis itself if all periods are equal */
  uint32_t *rows;    /* per function, its row; or n_rows, which is a spare one */
} KilnRun;

typedef struct
{
  KilnDiff diff;
  KilnAnalysis *asked; /* of a later run: it has the query and the event that the user chose */
  KilnRun *runs;       /* the earlier side's first; each side's by cost */
  uint32_t n_runs;
  KilnPairing *pairing; /* of the median runs */
  size_t n_tests;
} KilnOwnedDiff;

static inline KilnRun *
kiln_diff_get_median (const KilnOwnedDiff *self, KilnSide side)
{
  return &self->runs[side == KILN_BEFORE ? self->diff.n_before / 2
                                         : self->diff.n_before + self->diff.n_after / 2];
}

/* Returns: (transfer full): some cost of @tree for each row, and for the spare one. */
typedef KilnCost *(*KilnSumRows) (const KilnTree *tree,
                                  const uint32_t *rows,
                                  uint32_t n_rows,
                                  gconstpointer data);
KilnCost *kiln_sum_inclusive (const KilnTree *tree,
                              const uint32_t *rows,
                              uint32_t n_rows,
                              gconstpointer unused);

/* Returns: (transfer full): per row, how the cost that @sum gives has changed. */
KilnChange *
kiln_diff_judge (const KilnOwnedDiff *self, KilnSumRows sum, gconstpointer data, size_t n_tests);

/* Replaces the analysis of each run with one of what was asked for, as far as all runs have that.
 * Returns: false with an error, or without one if cancelled. */
bool kiln_diff_align_runs (KilnOwnedDiff *self, const KilnCancel *cancel, GError **error);
/* Sets the totals of the comparison. Returns: false if cancelled. */
bool kiln_diff_sum_totals (KilnOwnedDiff *self, const KilnCancel *cancel);
/* Returns: the nanoseconds between two samples of a running thread. */
double kiln_profile_get_tick (const KilnProfile *profile);

/* Sets what is caused and moved in @rows, which have their other changes. */
void kiln_diff_find_causes (const KilnOwnedDiff *self, KilnDiffRow *rows);
