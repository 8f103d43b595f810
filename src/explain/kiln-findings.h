/* What is slow, why, and on which line. docs/findings.md has the rules.
 *
 * All text is translated and printable, but is not escaped for markup. */
#pragma once

#include "analysis/kiln-analysis.h"
#include "annotate/kiln-source.h"
#include "explain/kiln-health.h"

/* The parts of the bar of where the time went. */
typedef enum
{
  KILN_SPENT_IN_OWN_CODE,
  KILN_SPENT_IN_LIBRARIES,
  KILN_SPENT_ON_MEMORY,
  KILN_SPENT_ON_IO,
  KILN_SPENT_ON_LOCKS,
  KILN_SPENT_IN_CHILDREN,
  KILN_SPENT_SLEEPING,
  KILN_SPENT_WAITING,
  KILN_SPENT_CROWDED_OUT, /* by other programs */
  KILN_SPENT_UNKNOWN,
  KILN_N_SPENDINGS
} KilnSpending;

/* Returns: a name for programs, such as "own-code". */
const char *kiln_spending_get_name (KilnSpending spending);
const char *kiln_spending_get_label (KilnSpending spending);

typedef struct
{
  const char *kind; /* "copying": the same in every locale */
  KilnSpending spending;
  KilnCost cost;
  uint32_t function;        /* the user's own, in which the change belongs; or KILN_NONE */
  uint32_t callee;          /* what it calls there, or KILN_NONE */
  uint64_t address;         /* in that line, as objdump shows it */
  const char *file;         /* (nullable): a path */
  uint32_t line;            /* 0 if unknown */
  const KilnSource *source; /* (nullable): that file, unless it is missing or has changed */

  const char *title;  /* "Copying Student in rank_of" */
  const char *place;  /* (nullable): "grades.cpp:19" */
  const char *code;   /* (nullable): the text of that line */
  const char *remedy; /* the usual one */
  const char *gain;   /* (nullable): the most that it could bring */
} KilnFinding;

/* A folder, file, namespace or library. */
typedef struct
{
  const char *name;
  KilnCost cost;
} KilnSubsystem;

typedef struct
{
  /* The same selection as was asked about, in elapsed time if the recording has that. */
  const KilnAnalysis *analysis;
  const KilnFinding *rows; /* no sample is in two of them */
  uint32_t n_rows;
  KilnCost spent[KILN_N_SPENDINGS]; /* all 0 unless the event stands for time */
  bool is_flat;
  const KilnSubsystem *subsystems; /* of a flat profile: the greatest */
  uint32_t n_subsystems;

  const char *headline; /* "Ran for 5.7 s" */
  /* (nullable): how much of the run the samples miss, because waits were not recorded. */
  const char *coverage;
  const char *note; /* (nullable): why there are no findings, or what to keep in mind */
} KilnFindings;

/* It reads binaries and sources through @codebase: (nullable): without one there are no lines.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnFindings *
kiln_findings_new (KilnCodebase *codebase, const KilnAnalysis *analysis, const KilnCancel *cancel);
KilnFindings *kiln_findings_ref (const KilnFindings *result);
void kiln_findings_unref (KilnFindings *result);

/* Returns: (transfer full): the samples of the finding @row, as a column like KilnTree.sums for the
 * shape of findings->analysis->tree. */
KilnCost *kiln_findings_sum_slots (const KilnFindings *findings, uint32_t row);

/* Returns: (transfer full): all that @finding says, with @separator between its parts. */
char *kiln_finding_format (const KilnFinding *finding,
                           const KilnAnalysis *analysis,
                           const char *separator,
                           bool with_code);

/* Returns: whether @findings already tell what @diagnostic does. */
bool kiln_findings_say_as_much (const KilnFindings *findings, const KilnDiagnostic *diagnostic);

/* Returns: the function whose calls were counted most often, or KILN_NONE. Counting distorts all
 * times of the recording. */
uint32_t kiln_profile_find_counted_function (const KilnProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFindings, kiln_findings_unref)
