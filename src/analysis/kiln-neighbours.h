/* One function's callers and callees, and where its inclusive cost was spent. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  uint32_t function;
  KilnCost cost;  /* of the samples with this call on the stack, once each */
  bool recursive; /* it can enter a function that is running, so edges overlap */
  bool inlined;   /* the callee is inlined at every such call */
} KilnEdge;

/* Where a sample fell, seen from a function. The innermost call of the function decides. */
typedef enum
{
  KILN_PART_OWN,     /* in its own lines: its self cost */
  KILN_PART_INLINED, /* in code inlined into it */
  KILN_PART_CALLEES, /* in functions that it, or code inlined into it, called */
  KILN_N_PARTS,
  KILN_PART_OUTSIDE = KILN_N_PARTS,
} KilnPart;

typedef struct
{
  const KilnAnalysis *analysis;
  uint32_t function;
  const KilnEdge *callers; /* heaviest first, whatever the percent limit */
  const KilnEdge *callees;
  uint32_t n_callers, n_callees;
  KilnCost parts[KILN_N_PARTS]; /* they add up to its inclusive cost */
  /* The inlined and the called function through which most of those parts went, or KILN_NONE. */
  uint32_t heaviest[KILN_N_PARTS];
} KilnNeighbours;

/* Returns: (transfer full). It takes two passes over the tree. */
KilnNeighbours *kiln_neighbours_new (const KilnAnalysis *analysis, uint32_t function);
KilnNeighbours *kiln_neighbours_ref (const KilnNeighbours *result);
void kiln_neighbours_unref (KilnNeighbours *result);

/* Returns: the part of the cost of @function that the self cost of @node is, in a top-down @tree.
 */
KilnPart kiln_tree_get_part (const KilnTree *tree, uint32_t node, uint32_t function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnNeighbours, kiln_neighbours_unref)
