/* The things that a profile can be measured in: each event, and on hybrid CPUs the sum of an
 * event over the core types. */
#pragma once

#include "analysis/kiln-cost.h"

typedef struct
{
  char *name;             /* unique in its profile; what KilnQuery.event holds */
  const KilnEvent *event; /* its only or first event, for the unit, kind and settings */
  GArray *events;         /* uint32_t */
  KilnCost total;
} KilnMeasure;

/* Returns: (transfer full) (element-type KilnMeasure): those with samples, in the file's order,
 * then the sums. They point into @profile. */
GPtrArray *kiln_measures_list (const KilnProfile *profile);

/* @name: (nullable): a whole name, one without its modifiers, or NULL for the default.
 * Returns: (transfer none) (nullable): the one of @measures that it stands for. */
const KilnMeasure *kiln_measures_find (const GPtrArray *measures, const char *name);

/* Returns: (transfer none) (nullable): the one to show first: elapsed time if that differs much
 * from processor time, else the default. */
const KilnMeasure *kiln_measures_find_opening (const GPtrArray *measures,
                                               const KilnProfile *profile);

/* Returns: the share of the recording's length, from 0 to 1, in which some thread was sampled
 * running; NAN without samples of a clock or of cycles. It needs no switches. */
double kiln_profile_get_coverage (const KilnProfile *profile);

/* The parts of a name such as "cycles:Pu" or "cpu_core/cycles/Pu". None is NULL. */
typedef struct
{
  char *pmu;
  char *base;
  char *modifiers;
} KilnEventName;

void kiln_event_name_parse (const char *name, KilnEventName *parts);
void kiln_event_name_clear (KilnEventName *parts);

/* Returns: (transfer full): one name for all spellings of what @event counts, such as "cycles". */
char *kiln_event_get_generic_name (const KilnEvent *event);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnEventName, kiln_event_name_clear)
