/* A profile's numbers in words, for someone who has never used a profiler. All text is translated
 * and printable, but is not escaped for markup. */
#pragma once

#include "analysis/kiln-neighbours.h"
#include "explain/kiln-text.h"

/* Returns: (transfer full) (element-type KilnText): first what the function's self and inclusive
 * cost mean, ending in where to look next; then a paragraph per special case. */
GPtrArray *kiln_explain_function (const KilnNeighbours *neighbours);

/* Returns: (transfer full): the one sentence of those that matters most. It may be empty. */
KilnText *kiln_explain_next_step (const KilnNeighbours *neighbours);

/* How often @function was called, or that sampling cannot know. *@command: (out) (optional) is set
 * to a shell command that counts the calls; or to NULL if they are known or cannot be counted.
 * Returns: (transfer full). */
KilnText *kiln_explain_calls (const KilnAnalysis *analysis, uint32_t function, char **command);

/* Returns: (transfer full): a shell command that records the same program with Kiln's defaults. */
char *kiln_explain_record_command (const KilnProfile *profile);

/* What the event counts, its modifiers, and period against samples. @event: (nullable): adds how
 * it was recorded. Returns: (transfer full): a paragraph per line. */
char *kiln_explain_event (const char *name, const KilnEvent *event);

typedef enum
{
  KILN_TERM_SELF,
  KILN_TERM_INCLUSIVE,
  KILN_TERM_SAMPLES,
  KILN_TERM_CALLS,
  KILN_TERM_RECURSIVE,
  KILN_TERM_NOISE,
} KilnTerm;

/* Returns: a sentence or two, as for the tooltip of a column. */
const char *kiln_explain_term (KilnTerm term);
/* Returns: the label of one of the three parts of inclusive cost. */
const char *kiln_explain_part (KilnPart part);
/* Returns: a few words on what was found for a binary. */
const char *kiln_explain_found (KilnFound found);
