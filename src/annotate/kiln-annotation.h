/* The instructions and source lines of one function, with their costs.
 *
 * It holds the function's own code, its cold parts and clones, and its copies in every host that
 * the recording saw. A runtime's function whose machine code is not known has one instruction that
 * says so and bears its whole cost. It never changes, and may be shared between threads.
 */
#pragma once

#include "analysis/kiln-branches.h"
#include "annotate/kiln-percent-type.h"
#include "annotate/kiln-source.h"

#define KILN_N_LANES 8

typedef struct
{
  KilnCost self;
  KilnCost inclusive; /* once per sample */
} KilnCodeCost;

/* What branch stacks say about a jump, and about the straight runs of code that end in it. */
typedef struct
{
  KilnBranchStats taken;
  uint64_t reached;          /* runs that came to it */
  uint64_t left;             /* those of them that took it */
  uint64_t run_instructions; /* of the timed runs that took it */
  uint64_t run_cycles;
} KilnJumpStats;

/* Jump arrows at one instruction; a bit per lane, the lowest nearest to the text. */
typedef struct
{
  uint8_t up, down; /* lines to the rows before and after */
  uint8_t turns;    /* lines to the text */
  bool is_target;
} KilnJumpLanes;

typedef struct
{
  uint64_t address;
  uint64_t target; /* of a direct jump or call, else 0 */
  const char *text;
  const char *target_name; /* (nullable): where it leads, if to another function */
  const char *heading;     /* (nullable): the symbol, if a contiguous run of code starts here */
  uint32_t size;
  KilnFlow flow;
  uint32_t target_row; /* the instruction it jumps to; this and the next two may be KILN_NONE */
  uint32_t callee;     /* the function that samples under it mostly went to */
  uint32_t line;       /* the innermost row of lines */
  KilnJumpLanes lanes;
  KilnCodeCost cost;
} KilnInstruction;

/* Lines are in reading order, each followed by those of the code that is inlined there. */
typedef struct
{
  const KilnSource *source;
  const char *function; /* (nullable): the name of the inlined function that it is in */
  uint32_t number;
  uint32_t parent; /* or KILN_NONE */
  uint32_t depth;
  uint32_t end;         /* the row after its last descendant */
  uint32_t instruction; /* its hottest, inlined code included; KILN_NONE if it has none */
  KilnCodeCost cost;    /* inlined code is part of inclusive only */
  KilnCost inlined;     /* the self cost of its descendants */
} KilnLine;

typedef struct
{
  const KilnAnalysis *analysis;
  uint32_t function;
  KilnCodeCost total; /* self is the sum over the instructions */
  KilnInstruction *instructions;
  KilnJumpStats *jumps; /* per instruction; NULL without branch stacks */
  KilnLine *lines;
  uint32_t n_instructions, n_lines, n_lanes;
  bool lacks_code;
  GPtrArray *sources; /* KilnSource; the function's own file is the first */
  GStringChunk *strings;
} KilnAnnotation;

/* Returns: the function with the most self cost, preferring those with code; or KILN_NONE. */
uint32_t kiln_annotation_choose_function (const KilnAnalysis *analysis);

/* @more_maps: (nullable): as for kiln_source_new().
 * Returns: (transfer full) (nullable): NULL with a message if there is no code to show. */
KilnAnnotation *kiln_annotation_new (KilnCodebase *codebase,
                                     const KilnAnalysis *analysis,
                                     uint32_t function,
                                     KilnSyntax syntax,
                                     const char *const *more_maps,
                                     GError **error);
KilnAnnotation *kiln_annotation_ref (const KilnAnnotation *result);
void kiln_annotation_unref (KilnAnnotation *result);

/* Returns: what shares are of. Locally that is the function's inclusive cost if the query shows
 * it, so that no row's self share exceeds its inclusive one. */
KilnCost kiln_annotation_get_whole (const KilnAnnotation *self, KilnPercentType type);
/* Returns: (transfer full): the same in words, such as "557 ms" or "836 samples". */
char *kiln_annotation_format_whole (const KilnAnnotation *self, KilnPercentType type);
/* Returns: (nullable): a source that may have changed, or else the function's own if missing. */
const KilnSource *kiln_annotation_find_doubtful_source (const KilnAnnotation *self);
/* Returns: the instruction that covers @address, or KILN_NONE. */
uint32_t kiln_annotation_find (const KilnAnnotation *self, uint64_t address);

/* Return: what a row is ranked and coloured by: its inclusive cost, if the query shows that. */
KilnCost kiln_annotation_get_heat (const KilnAnnotation *self, const KilnCodeCost *cost);
KilnCost kiln_annotation_get_line_heat (const KilnAnnotation *self, const KilnLine *line);
/* Returns: (transfer full) (element-type uint32_t): the function's own @lines, or else its
 * instructions, that have a cost; hottest first. */
GArray *kiln_annotation_rank (const KilnAnnotation *self, bool lines);

/* Returns: (nullable): a hint, if costs may stand beside other code than caused them. */
const char *kiln_annotation_get_skid_hint (const KilnAnnotation *self);

typedef enum
{
  KILN_JUMP_TAKEN_PERCENT,
  KILN_JUMP_MISPREDICTED_PERCENT,
  KILN_JUMP_CYCLES,
  KILN_JUMP_IPC,
  KILN_N_JUMP_FIGURES
} KilnJumpFigure;

/* Returns: NAN unless branch stacks give that figure for the instruction. */
double kiln_annotation_get_jump_figure (const KilnAnnotation *self,
                                        uint32_t instruction,
                                        KilnJumpFigure figure);
/* Returns: (transfer full): the branch figures of an instruction in words; perhaps nothing. */
char *kiln_annotation_describe_jump (const KilnAnnotation *self, uint32_t instruction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnAnnotation, kiln_annotation_unref)
