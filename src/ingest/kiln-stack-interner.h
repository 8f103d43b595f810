/* Turns run-time addresses into rows of the profile: binaries, addresses and stacks. */
#pragma once

#include "ingest/kiln-call-chain.h"

typedef struct _KilnStackInterner KilnStackInterner;

KilnStackInterner *kiln_stack_interner_new (KilnProfileBuilder *builder, KilnDsos *dsos);
void kiln_stack_interner_free (KilnStackInterner *interner);

/* @jit_time is the time on the clock of the process's jitdump, as for kiln_jit_dump_find(). */
uint32_t kiln_stack_interner_add_address (KilnStackInterner *interner,
                                          const KilnMemoryMap *memory,
                                          uint64_t address,
                                          bool in_kernel,
                                          uint64_t jit_time);
uint32_t kiln_stack_interner_add_user_address (KilnStackInterner *interner,
                                               const KilnMemoryMap *memory,
                                               uint64_t address,
                                               uint64_t jit_time);
/* Writes the row of each address of @chain to @path, outermost first. */
void kiln_stack_interner_add_addresses (KilnStackInterner *interner,
                                        const KilnMemoryMap *memory,
                                        const KilnCallChain *chain,
                                        uint64_t jit_time,
                                        uint32_t *path);
/* Gives the row @sample the stack of @chain, during a later call or on the next flush. */
void kiln_stack_interner_add_chain (KilnStackInterner *interner,
                                    const KilnMemoryMap *memory,
                                    const KilnCallChain *chain,
                                    uint32_t thread,
                                    uint64_t jit_time,
                                    uint32_t sample);
void kiln_stack_interner_flush (KilnStackInterner *interner);
/* Returns: the stack of one frame that is the root of those which stop early for @cut. */
uint32_t kiln_stack_interner_add_cut (KilnStackInterner *interner, KilnCut cut);

/* Returns: (transfer none) (element-type KilnDso): the dso behind each binary. */
GPtrArray *kiln_stack_interner_get_dsos (KilnStackInterner *interner);
