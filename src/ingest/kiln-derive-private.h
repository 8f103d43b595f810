/* The steps of kiln_derive(). They read the samples in time order, and add none themselves. */
#pragma once

#include "ingest/kiln-derive.h"

/* What the samples of an event tell about their thread. */
typedef enum
{
  KILN_SIGN_NONE,
  KILN_SIGN_RUNS,    /* a clock or cycles */
  KILN_SIGN_LEAVES,  /* it is about to leave its CPU */
  KILN_SIGN_WAKES,   /* it wakes the thread in the field "pid" */
  KILN_SIGN_ENTERS,  /* a system call */
  KILN_SIGN_RETURNS, /* from one */
} KilnSign;

/* What else is known about a wait until it has its stack. */
typedef struct
{
  uint32_t syscall; /* in field_texts, or KILN_NONE */
  bool is_preempted;
  bool woken_in_softirq;
} KilnWaitClues;

typedef struct
{
  KilnProfileBuilder *builder;
  const KilnSample *samples;
  uint32_t n_samples, n_threads;
  uint8_t *signs; /* KilnSign, per event */
  GArray *waits;  /* KilnSample, for each of builder->waits; a stack may be KILN_NONE at first */
  GArray *clues;  /* KilnWaitClues, likewise */
} KilnDerivation;

/* Returns: the value in the @place of the fields of @sample, or @absent. */
static inline uint64_t
kiln_derivation_get_value (const KilnDerivation *self,
                           uint32_t sample,
                           uint32_t place,
                           uint64_t absent)
{
  uint32_t first = kiln_profile_builder_get_fields (self->builder, sample);

  return first == KILN_NONE || place == KILN_NONE
             ? absent
             : g_array_index (self->builder->field_values, uint64_t, first + place);
}

/* Returns: (transfer full): per event, the place of its field @name, or KILN_NONE. */
uint32_t *kiln_derivation_find_field (const KilnDerivation *self, const char *name);

/* kiln-thread-states.c: fills the state changes, the waits and their clues. */
void kiln_follow_threads (KilnDerivation *derivation, const KilnSwitchLog *log);

/* kiln-wait-stacks.c: makes the stacks of waits end in the user's call and a kind. */
typedef struct _KilnWaitStacks KilnWaitStacks;

KilnWaitStacks *kiln_wait_stacks_new (KilnProfileBuilder *builder);
void kiln_wait_stacks_free (KilnWaitStacks *self);
/* Returns: the stack for a wait that began at the sampled @stack. */
uint32_t kiln_wait_stacks_convert (KilnWaitStacks *self, uint32_t stack, uint32_t syscall);
/* Returns: the stack of a thread that has been woken from @wait_stack, and needs a CPU. */
uint32_t kiln_wait_stacks_get_ready (KilnWaitStacks *self, uint32_t wait_stack);
/* Returns: the stack for running time that no sample describes. */
uint32_t kiln_wait_stacks_get_unsampled (KilnWaitStacks *self);
/* Gives every wait of @derivation its stack, and its waker's. */
void kiln_wait_stacks_assign (KilnWaitStacks *self, KilnDerivation *derivation, bool repair);

/* kiln-elapsed.c. Returns: (transfer full) (element-type KilnSample): the rows for @event. */
GArray *kiln_share_elapsed (KilnDerivation *derivation,
                            const GArray *runs,
                            KilnWaitStacks *stacks,
                            uint16_t event);

/* kiln-span-pairs.c: adds the events and samples of spans. */
void kiln_add_spans (KilnDerivation *derivation);
/* Returns: whether some event of @builder is the exit of another. */
bool kiln_has_spans (KilnProfileBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnWaitStacks, kiln_wait_stacks_free)
