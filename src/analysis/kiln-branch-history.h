/* The paths of branches that led to the samples of a function, as a tree that goes back in time. */
#pragma once

#include "analysis/kiln-branch-loops.h"
#include "analysis/kiln-branches.h"

/* Paths with less than this share of their function's cost are gathered in one node. */
#define KILN_HISTORY_LEAST_PERCENT 0.5

typedef enum
{
  KILN_HISTORY_FUNCTION, /* a root: where the samples fell */
  KILN_HISTORY_BRANCH,
  KILN_HISTORY_CALLER, /* a frame of the call chain, after the oldest branch */
  KILN_HISTORY_RARE,   /* all the rare paths that part here */
} KilnHistoryKind;

typedef struct
{
  KilnHistoryKind kind;
  uint32_t function; /* of a root */
  uint32_t from;     /* the address of a branch or caller */
  uint32_t to;
  uint32_t first_child; /* children are neighbours, heaviest first */
  uint32_t n_children;
  KilnCost cost;
  KilnBranchStats stats; /* with the repeats that were folded */
  KilnLoop loop;
  uint64_t trips; /* summed over the samples */
  uint64_t timed_trips;
  uint64_t trip_cycles;
} KilnHistoryNode;

/* Follows the samples in @function, its inlined code included, or in every function for KILN_NONE.
 * The first *@n_roots nodes are the roots.
 * Returns: (transfer full) (nullable) (element-type KilnHistoryNode): NULL only if cancelled. */
GArray *kiln_branch_history_build (const KilnAnalysis *analysis,
                                   uint32_t function,
                                   uint32_t *n_roots,
                                   const KilnCancel *cancel);

/* Return: (transfer full): what is known about that end of a branch, in words; perhaps nothing. */
char *kiln_history_node_describe_to (const KilnHistoryNode *node);
char *kiln_history_node_describe_from (const KilnHistoryNode *node);
