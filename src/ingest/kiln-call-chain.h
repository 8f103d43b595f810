/* One sample's stack as run-time addresses, put together from its instruction pointer, the
 * kernel's chain, unwound frames or the branch hardware's call stack. */
#pragma once

#include "ingest/kiln-batch.h"

/* A record holds at most 8,191 entries, and a deferred chain comes in two. */
#define KILN_MAX_CHAIN (KILN_MAX_UNWOUND_FRAMES + 2 * 8192)

/* The default of kernel.perf_event_max_stack. */
#define KILN_DEFAULT_MAX_STACK 127

typedef struct
{
  uint32_t count;
  uint32_t n_kernel; /* the innermost ones */
  KilnCut cut;
  uint32_t depth_at_unknown_limit; /* as in KilnDeepSample; 0 if the sample is not one */
  bool is_deferred;                /* the user part will come in the record that has this cookie */
  uint64_t cookie;
  uint64_t
      addresses[KILN_MAX_CHAIN]; /* innermost first; a caller's is its return address less one */
  uint32_t inferred_end;         /* no address from this one on is inferred */
  bool inferred[KILN_MAX_CHAIN]; /* valid below inferred_end */
} KilnCallChain;

/* Gives at least one address. @frames is that of the entry's batch. */
void kiln_call_chain_assemble (KilnCallChain *chain,
                               const KilnBatchEntry *entry,
                               const PdSample *sample,
                               const uint64_t *frames);

/* Makes a chain that @event has in a pack as it was recorded. */
void kiln_call_chain_drop_inferred (KilnCallChain *chain, const PdEvent *event);

/* Appends the user part that the later @entry brought to the kernel part that @chain holds. */
void kiln_call_chain_add_deferred (KilnCallChain *chain,
                                   const KilnBatchEntry *entry,
                                   const PdWords *user_part,
                                   const uint64_t *frames);
