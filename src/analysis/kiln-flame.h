/* Where the boxes of a flame graph go, in fractions of its whole width. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef enum
{
  KILN_FLAME_HEAVIEST_FIRST,
  KILN_FLAME_BY_NAME,
  KILN_FLAME_BY_TIME, /* only from kiln_flame_new_chart() */
} KilnFlameOrder;

typedef struct
{
  double x;
  double width;
} KilnFlameBox;

typedef struct
{
  /* Siblings are in the flame's order, so within a row x rises with the node's index. Node
   * indexes refer to this tree, which need not be the one that the flame was made from. */
  const KilnTree *tree;
  KilnFlameOrder order;
  const KilnFlameBox *boxes; /* per node */
  const KilnSpan *rows;      /* per depth, its nodes */
  uint32_t n_rows;

  /* Of a chart: the times at its two edges, on the recording's clock; and how many samples in a
   * row are drawn with the stack of the first, which is 1 unless there are very many. */
  uint64_t start_time, end_time;
  uint32_t stride;
} KilnFlame;

/* Leaves out the nodes below the percent limit of @query: (nullable).
 * Returns: (transfer full). */
KilnFlame *kiln_flame_new (const KilnTree *tree, KilnFlameOrder order, const KilnQuery *query);

/* The selected samples of one thread (an index in the profile's threads) along the time axis.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnFlame *
kiln_flame_new_chart (const KilnAnalysis *analysis, uint32_t thread, const KilnCancel *cancel);

KilnFlame *kiln_flame_ref (const KilnFlame *result);
void kiln_flame_unref (KilnFlame *result);

/* Returns: the node whose box covers @x in row @depth, or KILN_NONE. */
uint32_t kiln_flame_find (const KilnFlame *flame, uint32_t depth, double x);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFlame, kiln_flame_unref)
