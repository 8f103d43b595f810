/* The instructions that ran before a sample, worked out from its branch stack and the code. */
#pragma once

#include "analysis/kiln-branches.h"
#include "annotate/kiln-codebase.h"

typedef struct
{
  uint64_t address;
  char *text;
  char *target_name; /* (nullable) */
} KilnTracedInstruction;

/* Code that ran straight, up to and with a taken branch. The first block is the oldest branch
 * alone. The last may lead to the sampled instruction instead. */
typedef struct
{
  uint32_t start; /* addresses */
  uint32_t end;
  const KilnBranch *branch; /* NULL in a block that leads to the sample */
  uint64_t total_cycles;    /* up to its end */
  double ipc;               /* NAN if unknown */
  KilnSpan instructions;    /* none if it is a gap */
  const char *gap;          /* (nullable): why the instructions are not known */
} KilnBlock;

typedef struct
{
  GArray *blocks;       /* KilnBlock, oldest first */
  GArray *instructions; /* KilnTracedInstruction */
} KilnTrace;

/* Keeps the newest @max_blocks blocks that end in a branch, besides the first; 0 keeps all.
 * Returns: (transfer full): the trace of a row of the profile's samples. */
KilnTrace *
kiln_trace_new (KilnCodebase *codebase, uint32_t sample, uint32_t max_blocks, KilnSyntax syntax);
void kiln_trace_free (KilnTrace *self);

/* Returns: (transfer full) (element-type uint32_t): the selected samples, in time order. For a
 * @function other than KILN_NONE, only those in its code. */
GArray *kiln_trace_list_samples (const KilnAnalysis *analysis, uint32_t function);

/* Returns: (transfer full): those of PRED, MISPRED, INTX and ABORT that hold for its branch. */
char *kiln_block_format_flags (const KilnBlock *block);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnTrace, kiln_trace_free)
