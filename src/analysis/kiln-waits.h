/* What threads waited for, and when each ran. */
#pragma once

#include "analysis/kiln-analysis.h"

typedef struct
{
  uint64_t start, end;
  uint32_t sample; /* of its wait; KILN_NONE while it runs */
  KilnThreadState state;
} KilnInterval;

/* A wait whose waker is known has two intervals: blocked, then ready. */
typedef struct
{
  const KilnInterval *rows;
  const KilnSpan *threads; /* per thread, its rows in time order */
} KilnIntervals;

/* Returns: (transfer full): no rows, for a recording without switches. */
KilnIntervals *kiln_intervals_new (const KilnProfile *profile);
KilnIntervals *kiln_intervals_ref (const KilnIntervals *result);
void kiln_intervals_unref (KilnIntervals *result);

/* The waits of one kind in one function. */
typedef struct
{
  KilnWaitKind kind;
  uint32_t function; /* see kiln_stack_find_place() */
  KilnCost cost;
  uint32_t longest;     /* a sample */
  uint32_t stack;       /* that has the most of the cost */
  uint32_t waker_stack; /* that ended the most of that stack's, or KILN_NONE */
} KilnWaitPlace;

typedef struct
{
  const KilnAnalysis *analysis; /* of off-cpu, if the profile has that */
  const KilnWaitPlace *places;  /* greatest first */
  uint32_t n_places;
  KilnCost kinds[KILN_N_WAIT_KINDS];

  /*< private >*/
  uint32_t *stack_places;
} KilnWaits;

/* @from may be of any event. Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnWaits *kiln_waits_new (const KilnAnalysis *from, const KilnCancel *cancel);
KilnWaits *kiln_waits_ref (const KilnWaits *result);
void kiln_waits_unref (KilnWaits *result);

/* Returns: (transfer full) (element-type uint32_t): the samples of the @max_count longest waits (0
 * for all) in @place, or anywhere for KILN_NONE. Their lengths count as the time filter cuts them.
 */
GArray *kiln_waits_list_longest (const KilnWaits *self, uint32_t place, uint32_t max_count);

/* Returns: (transfer full) (element-type uint32_t): the functions of @stack, root first. */
GArray *kiln_stack_list_functions (const KilnProfile *profile, uint32_t stack, bool no_inline);
/* Returns: the innermost function of @stack that is the user's own, else the innermost; of either,
 * one with a name comes first. KILN_NONE if it has no code. */
uint32_t kiln_stack_find_place (const KilnProfile *profile, uint32_t stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnIntervals, kiln_intervals_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnWaits, kiln_waits_unref)
