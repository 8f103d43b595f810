/* Steps one frame with libunwind, which can evaluate any DWARF expression. */
#pragma once

#include "symbols/kiln-dso.h"
#include "unwind/kiln-machine-state.h"

typedef struct _KilnLibunwind KilnLibunwind;

typedef enum
{
  KILN_LIBUNWIND_STEPPED,
  KILN_LIBUNWIND_OUTERMOST,
  KILN_LIBUNWIND_OUT_OF_STACK,
  KILN_LIBUNWIND_FAILED,
  KILN_LIBUNWIND_NO_TABLE, /* it reads only .eh_frame, for the host's CPU */
} KilnLibunwindResult;

bool kiln_libunwind_supports (const KilnArch *arch);

KilnLibunwind *kiln_libunwind_new (void);
void kiln_libunwind_free (KilnLibunwind *self);

/* Turns @state, which is at the run-time address @pc and at @offset in @dso, into its caller's. */
KilnLibunwindResult kiln_libunwind_step (KilnLibunwind *self,
                                         KilnDso *dso,
                                         uint64_t pc,
                                         uint64_t offset,
                                         bool is_signal_frame,
                                         KilnMachineState *state);
