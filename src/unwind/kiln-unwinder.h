/* Turns the registers and stack bytes of a sample into its call stack. One for each thread. */
#pragma once

#include "unwind/kiln-hidden-caller.h"

/* A copied stack is at most 64 KiB, and a frame takes a word of it. */
#define KILN_MAX_UNWOUND_FRAMES 16384

#define KILN_NO_KEY 0

typedef struct _KilnUnwinder KilnUnwinder;

/* The user-space state of a thread, as perf recorded it. */
typedef struct
{
  const KilnAddressSpace *space;
  KilnUnwindTables *jit_tables; /* of the process's jitdump, or NULL */
  uint64_t jit_time;            /* as for kiln_jit_dump_find() */
  const char *arch_name;        /* nullable; used if the innermost code is in no file */
  bool is_32_bit;
  bool swap; /* the stack's words are in foreign byte order */
  uint64_t register_mask;
  const uint64_t *registers; /* one for each bit of the mask */
  const uint8_t *stack;
  size_t stack_size;
  KilnBytes upcoming; /* what will be unwound next, to be fetched into the cache meanwhile */
} KilnStackCopy;

/* With @always_libunwind, libunwind steps every frame that it can, as a check on our rules. */
KilnUnwinder *kiln_unwinder_new (bool always_libunwind);
void kiln_unwinder_free (KilnUnwinder *unwinder);

/* Writes the stack to @frames, innermost first, as run-time addresses to look up: a caller's is
 * its return address less one. Returns: how many; @cut tells why there are no more. */
uint32_t kiln_unwinder_unwind (KilnUnwinder *unwinder,
                               const KilnStackCopy *snapshot,
                               uint64_t frames[KILN_MAX_UNWOUND_FRAMES],
                               KilnCut *cut);

/* The same, and slower. For each frame it also writes a hash of its address, stack pointer and
 * callee-saved registers to @keys. The innermost frame gets KILN_NO_KEY, and so does an outermost
 * one whose registers lie beyond the copied stack. */
uint32_t kiln_unwinder_unwind_with_keys (KilnUnwinder *unwinder,
                                         const KilnStackCopy *snapshot,
                                         uint64_t frames[KILN_MAX_UNWOUND_FRAMES],
                                         uint64_t keys[KILN_MAX_UNWOUND_FRAMES],
                                         KilnCut *cut);

/* These two are for mending chains of frame pointers. */

/* Returns: (nullable): the rule for the run-time address @pc, if it is in a binary that was found.
 * Sets @arch to that binary's. */
const KilnUnwindRule *kiln_unwinder_find_rule (KilnUnwinder *unwinder,
                                               const KilnAddressSpace *space,
                                               uint64_t pc,
                                               const KilnArch **arch);
/* Returns: (transfer none): a finder for the same thread. */
KilnCallerFinder *kiln_unwinder_get_caller_finder (KilnUnwinder *unwinder);

/* Has the CPU fetch what kiln_unwinder_find_rule() will probably read for @pc. */
void kiln_unwinder_prefetch_rule (KilnUnwinder *unwinder, uint64_t pc);
