/* Where the boxes of a flame graph go, in fractions of its whole width. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  uint32_t node;
  double x;
  double width;
} KilnFlameBox;

/* A tree and the way to arrange it. Nothing is placed until a part of it is to be drawn. */
typedef struct
{
  const KilnTree *tree;
  KilnSiblingOrder order;
  double percent_limit;

  /* Of a chart: the box of each node; its thread; the times at its two edges, on the recording's
   * clock; and how many samples in a row are drawn with the stack of the first, which is 1 unless
   * there are very many. */
  const KilnFlameBox *timed_boxes;
  uint32_t thread;
  uint64_t start_time, end_time;
  uint32_t stride;
} KilnFlame;

/* Returns: (transfer full). */
KilnFlame *kiln_flame_new (const KilnTree *tree, KilnSiblingOrder order, double percent_limit);

/* The selected samples of the thread with most of their cost, along the time axis.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnFlame *kiln_flame_new_chart (const KilnAnalysis *analysis, const KilnCancel *cancel);

KilnFlame *kiln_flame_ref (const KilnFlame *result);
void kiln_flame_unref (KilnFlame *result);

/* Returns: the box of @node, which has no width if the percent limit hides it. */
KilnFlameBox kiln_flame_get_box (const KilnFlame *flame, uint32_t node);

/* The boxes of a flame that lie between two fractions of its width. */
typedef struct
{
  double from, to;
  uint32_t n_pixels;
  GArray *boxes; /* KilnFlameBox, row by row and from left to right */
  GArray *rows;  /* KilnSpan: per depth, its boxes */
} KilnFlameLayout;

/* Unless @n_pixels is 0, a row that has far more boxes than that is thinned out: the heaviest box
 * in a pixel stands for the others there, so the work follows the picture's size, not the tree's.
 * Returns: (transfer full). */
KilnFlameLayout *
kiln_flame_layout_new (const KilnFlame *flame, double from, double to, uint32_t n_pixels);
void kiln_flame_layout_free (KilnFlameLayout *layout);

/* Returns: (nullable): the box that covers @x in row @depth. */
const KilnFlameBox *
kiln_flame_layout_find (const KilnFlameLayout *layout, uint32_t depth, double x);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFlame, kiln_flame_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFlameLayout, kiln_flame_layout_free)
