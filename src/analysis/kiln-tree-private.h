/* What the makers of trees share. */
#pragma once

#include "analysis/kiln-analysis.h"
#include "analysis/kiln-shape-private.h"

/* A cost that stands at a node of a top-down tree. */
typedef struct
{
  uint32_t node;
  uint32_t key; /* of the node of an inverted tree that it goes to next */
  KilnCost cost;
} KilnNodeCost;

/* One recording's part in a tree that compares. The columns are like KilnTree.sums. */
typedef struct
{
  KilnNoise noise;
  KilnCost *sums;
  KilnCost *squares; /* (nullable): see KilnNoise */
} KilnTreeSide;

typedef struct
{
  KilnTree tree;
  GMutex lock;
  GHashTable *sorted; /* the children of nodes that have very many, by node and order */

  /* Of an inverted tree: what it inverts, and per pruned node the costs that go on from there. */
  KilnTree *source;
  GArray *pending;
  KilnSpan *node_pending;

  KilnTreeSide before, after;
  uint32_t n_tests;
  bool *unchanged; /* per node: whatever its samples say */
} KilnOwnedTree;

/* Returns: (transfer full): a column for @shape. The cost of a slot is to be added at the next. */
static inline KilnCost *
kiln_sums_new (const KilnShape *shape)
{
  return kiln_rows_new0 (KilnCost, shape->n_slots + 1);
}

/* Turns such a column into running sums. Returns: @sums. */
KilnCost *kiln_sums_accumulate (KilnCost *sums, const KilnShape *shape);

/* @sums: (transfer full). The whole and unit are those of @like: (nullable): else the whole is the
 * root's total. Returns: (transfer full). */
KilnOwnedTree *kiln_tree_new (const KilnShape *shape, KilnCost *sums, const KilnTree *like);

/* Finishes @draft as a tree @like that one, in which each of the @n_ends @ends has its cost.
 * Returns: (transfer full). */
KilnOwnedTree *kiln_tree_new_drafted (
    KilnDraft *draft, uint32_t *ends, const KilnCost *costs, uint32_t n_ends, const KilnTree *like);

/* Sums the costs of a tree without groups per function; or with @rows: (nullable), per row that it
 * gives for a function. Returns: (transfer full): @n_rows of them. */
KilnFunctionCost *
kiln_tree_sum_functions (const KilnTree *tree, const uint32_t *rows, uint32_t n_rows);

/* The calls between one function and another. */
typedef struct
{
  KilnCost cost;
  bool recursive, called; /* at any of them */
  uint32_t until;         /* the end of the last that was counted */
} KilnCallSum;

/* Sums likewise the calls to and from @row. Each has a sum per row, and starts zeroed. */
void kiln_tree_sum_calls (const KilnTree *tree,
                          const uint32_t *rows,
                          uint32_t n_rows,
                          uint32_t row,
                          KilnCallSum *callers,
                          KilnCallSum *callees);
