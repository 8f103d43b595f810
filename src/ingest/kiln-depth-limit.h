/* The kernel stops a call chain at kernel.perf_event_max_stack frames, and a recording does not say
 * what that was. Chains are marked as cut at the default. Longer ones show that the limit had been
 * raised, and the marks are then put right. */
#pragma once

#include "ingest/kiln-stack-interner.h"

/* A sample whose chain has at least KILN_DEFAULT_MAX_STACK addresses, under an unknown limit. */
typedef struct
{
  uint32_t sample;
  uint32_t depth;
} KilnDeepSample;

/* @samples (element-type KilnDeepSample) are all those of one run of perf. */
void kiln_depth_limit_apply (KilnProfileBuilder *builder,
                             KilnStackInterner *interner,
                             const GArray *samples);
