/* A function that has no frame of its own leaves its caller's frame pointer in place. A chain of
 * frame pointers then goes from it straight to the caller's caller.
 *
 * The call instruction there names the function that owns the frame, and that function's code
 * tells whether it calls the one without a frame. One finder for each thread.
 */
#pragma once

#include "unwind/kiln-address-space.h"

/* In place of an inferred address: a caller is missing here, and nothing tells who. */
#define KILN_GAP_ADDRESS 0
#define KILN_MAX_HIDDEN_CALLERS 2

typedef struct _KilnCallerFinder KilnCallerFinder;

KilnCallerFinder *kiln_caller_finder_new (void);
void kiln_caller_finder_free (KilnCallerFinder *finder);

/* The function at the run-time address @pc has no frame, and the chain goes on at @return_address.
 * Writes what lies between to @callers, innermost first: the last byte of a call, the start of a
 * function whose call is not known, or KILN_GAP_ADDRESS. Returns: how many. */
uint32_t kiln_caller_finder_find (KilnCallerFinder *finder,
                                  const KilnAddressSpace *space,
                                  uint64_t pc,
                                  uint64_t return_address,
                                  uint64_t callers[KILN_MAX_HIDDEN_CALLERS]);

/* For the unwinder, in code without tables at the run-time address @pc. */

/* Returns: whether the call before @return_address leads to that function, which has no frame. */
bool
kiln_is_return_from_frameless (const KilnAddressSpace *space, uint64_t pc, uint64_t return_address);
/* Returns: whether @return_address, which the frame pointer led to, is some other function's. */
bool
kiln_is_return_from_other (const KilnAddressSpace *space, uint64_t pc, uint64_t return_address);
