/* Findings are made in steps:
 *
 *   kiln-causes.c          gives each sample one cause, and sums them by origin as shares
 *   kiln-findings.c        joins the shares that one change would remove, and ranks them
 *   kiln-findings-place.c  finds the line
 *   kiln-findings-words.c  says it
 */
#pragma once

#include "explain/kiln-findings.h"
#include "explain/kiln-origins.h"

/* Several may go by one kind. */
typedef enum
{
  KILN_CAUSE_UNKNOWN,
  KILN_CAUSE_CROWDED_OUT, /* these two are never a finding */
  KILN_CAUSE_UNOPTIMISED,
  KILN_CAUSE_HOT_CODE,
  KILN_CAUSE_LIBRARY_CALL,
  KILN_CAUSE_COPYING,
  KILN_CAUSE_ALLOCATION,
  KILN_CAUSE_PAGE_FAULTS,
  KILN_CAUSE_FILE_FAULTS,
  KILN_CAUSE_COLLECTION,
  KILN_CAUSE_SMALL_IO,
  KILN_CAUSE_BULK_IO,
  KILN_CAUSE_EXCEPTIONS,
  KILN_CAUSE_CONTENTION,
  KILN_CAUSE_CHILDREN,
  KILN_CAUSE_SERIAL,
  KILN_CAUSE_EVENTS, /* of something other than time */
  KILN_CAUSE_SLEEPING,
  KILN_CAUSE_WAITING_FOR_IO,
  KILN_CAUSE_WAITING,
  KILN_N_CAUSES
} KilnCause;

/* The samples of one cause and origin. */
typedef struct
{
  KilnCause cause;
  uint32_t origin;
  uint32_t stack; /* one of them */
  uint32_t finding;
  KilnCost cost;
  uint64_t n_seen; /* samples that were not just waiting for a CPU */
  uint64_t alone;  /* the period in which the program's other workers had nothing to do */
} KilnShare;

typedef struct
{
  KilnFindings public;
  KilnOrigins origins;
  GArray *shares;
  uint32_t *sample_shares; /* from the filter's first sample on; KILN_NONE if not selected */
  GPtrArray *strings, *sources;
} KilnOwnedFindings;

/* Fills in the shares. Returns: false if cancelled. */
bool
kiln_findings_share_out (KilnOwnedFindings *self, KilnCodebase *codebase, const KilnCancel *cancel);

/* Sets the function, callee and line of the finding @row. Returns: (nullable): its usual remedy. */
const char *kiln_findings_locate (KilnOwnedFindings *self,
                                  KilnCodebase *codebase,
                                  uint32_t row,
                                  KilnCause cause);
void kiln_findings_sum_subsystems (KilnOwnedFindings *self);

KilnSpending kiln_cause_get_spending (KilnCause cause);
/* @remedy: (nullable): untranslated. */
void kiln_findings_describe_row (KilnOwnedFindings *self,
                                 KilnFinding *finding,
                                 KilnCause cause,
                                 const char *remedy);
void kiln_findings_describe (KilnOwnedFindings *self);

/* Returns: the total, without the time that other programs took from this one. */
static inline KilnCost
kiln_findings_get_own_total (const KilnFindings *findings)
{
  return kiln_cost_subtract (findings->analysis->total, findings->spent[KILN_SPENT_CROWDED_OUT]);
}

/* Returns: @text: (transfer full), which now lives as long as @self. */
static inline const char *
kiln_findings_keep (KilnOwnedFindings *self, char *text)
{
  g_ptr_array_add (self->strings, text);
  return text;
}

static inline const KilnOrigin *
kiln_findings_get_origin (const KilnOwnedFindings *self, const KilnShare *share)
{
  return kiln_origins_get (&self->origins, share->origin);
}

#define KILN_FOR_EACH_SHARE(share, self)                                                           \
  for (KilnShare *share = (KilnShare *) (self)->shares->data; /* NOLINT(bugprone-macro-*) */       \
       (self)->shares->len && (share) < (KilnShare *) (self)->shares->data + (self)->shares->len;  \
       (share)++)
