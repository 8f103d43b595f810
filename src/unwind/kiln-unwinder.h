/* Turns the registers and stack bytes of a sample into its call stack. One for each thread. */
#pragma once

#include "unwind/kiln-address-space.h"

/* A copied stack is at most 64 KiB, and a frame takes a word of it. */
#define KILN_MAX_UNWOUND_FRAMES 16384

#define KILN_NO_KEY 0
/* In place of an inferred address: a caller is missing here, and nothing tells who. */
#define KILN_GAP_ADDRESS 0

typedef struct _KilnUnwinder KilnUnwinder;

/* The user-space state of a thread, as perf recorded it. */
typedef struct
{
  const KilnAddressSpace *space;
  const char *arch_name; /* nullable; used if the innermost code is in no file */
  bool is_32_bit;
  bool swap; /* the stack's words are in foreign byte order */
  uint64_t register_mask;
  const uint64_t *registers; /* one for each bit of the mask */
  const uint8_t *stack;
  size_t stack_size;
  KilnBytes upcoming; /* what will be unwound next, to be fetched into the cache meanwhile */
} KilnSnapshot;

/* With @always_libunwind, libunwind steps every frame that it can, as a check on our rules. */
KilnUnwinder *kiln_unwinder_new (bool always_libunwind);
void kiln_unwinder_free (KilnUnwinder *unwinder);

/* Writes the stack to @frames, innermost first, as run-time addresses to look up: a caller's is
 * its return address less one. Returns: how many; @cut tells why there are no more. */
uint32_t kiln_unwinder_unwind (KilnUnwinder *unwinder,
                               const KilnSnapshot *snapshot,
                               uint64_t frames[KILN_MAX_UNWOUND_FRAMES],
                               KilnCut *cut);

/* The same, and slower. For each frame it also writes a hash of its address, stack pointer and
 * callee-saved registers to @keys. The innermost frame gets KILN_NO_KEY, and so does an outermost
 * one whose registers lie beyond the copied stack. */
uint32_t kiln_unwinder_unwind_with_keys (KilnUnwinder *unwinder,
                                         const KilnSnapshot *snapshot,
                                         uint64_t frames[KILN_MAX_UNWOUND_FRAMES],
                                         uint64_t keys[KILN_MAX_UNWOUND_FRAMES],
                                         KilnCut *cut);

/* Returns: whether the code at @pc has its return address only in the link register, so that a
 * chain of frame pointers passes over its caller. Sets @mask to what clears a signature from it. */
bool kiln_unwinder_returns_through_link (KilnUnwinder *unwinder,
                                         const KilnAddressSpace *space,
                                         uint64_t pc,
                                         uint64_t *mask);
