/* What changed between two recordings. docs/compare.md describes the pairing and the statistic. */
#pragma once

#include "analysis/kiln-analysis.h"

/* A function of either recording or both. */
typedef struct
{
  const KilnFunction *function; /* the later side's, if that has it */
  const char *binary;
  /* Its function in the later profile; or if that has none, a number beyond those. */
  uint32_t id;
  uint32_t before_function; /* in each side's profile; KILN_NONE where it has no cost */
  uint32_t after_function;
  KilnChange self;
  KilnChange inclusive;
  KilnChange caused; /* of the user's function: its self cost, and that of the libraries it calls */
  bool moved;        /* its self cost only went to or came from code that it is inlined with */
} KilnDiffRow;

/* With several runs a side, every change is of the means. */
typedef struct
{
  const KilnAnalysis *before; /* of the side's median run */
  const KilnAnalysis *after;
  uint32_t n_before, n_after; /* runs */
  KilnChange total;
  KilnChange elapsed;   /* in nanoseconds; zeroed if a side does not tell */
  KilnChange processor; /* the same, in processor_unit */
  KilnUnit processor_unit;
  /* The elapsed time less that which threads spent waiting for a CPU, as far as switches tell. */
  KilnChange unhindered;
  bool total_is_time; /* the total is one of those two */
  bool user_only;     /* a side lacks the kernel's samples, so those of the other are left out */
  bool kernel_only;
  bool cut_short;          /* on some side the busiest thread outlived the recording */
  const KilnDiffRow *rows; /* in no order, and also those without a cost on either side */
  uint32_t n_rows;
} KilnDiff;

/* Applies the query of @after to the earlier profile @before, which must have an event that counts
 * the same thing. @previous: (nullable): a comparison whose work is used again where it fits.
 * Returns: (transfer full) (nullable): NULL with an error, or without one if cancelled. */
KilnDiff *kiln_diff_new (const KilnProfile *before,
                         const KilnAnalysis *after,
                         const KilnDiff *previous,
                         const KilnCancel *cancel,
                         GError **error);
/* The same for the runs @before and @after (element-type KilnProfile), neither of them empty. */
KilnDiff *kiln_diff_new_runs (const GPtrArray *before,
                              const GPtrArray *after,
                              const KilnQuery *query,
                              GError **error);
KilnDiff *kiln_diff_ref (const KilnDiff *result);
void kiln_diff_unref (KilnDiff *result);

/* Returns: (nullable): the row with a cost that has this @id, or this function of the later
 * profile. */
const KilnDiffRow *kiln_diff_find_row (const KilnDiff *diff, uint32_t id);
/* The same for a name that a user typed, which may be that of a function that has vanished. */
const KilnDiffRow *kiln_diff_find_named (const KilnDiff *diff, const char *typed, GError **error);

/* The next two list the rows that pass the percent limit on either side: significant changes first,
 * then by the size of the change, of cost if @absolute and else of share.
 * Return: (transfer full) (element-type KilnDiffRow). */
GArray *kiln_diff_list_rows (const KilnDiff *diff, bool absolute);
/* Both changes of each are those of its calls to or from @row. */
GArray *
kiln_diff_list_edges (const KilnDiff *diff, const KilnDiffRow *row, bool callers, bool absolute);

/* Returns: (transfer full) (element-type KilnDiffRow): those whose caused cost changed beyond
 * noise, the greatest change first. */
GArray *kiln_diff_list_causes (const KilnDiff *diff);

/* Judges one of @n_parts of the cost of @row in the median runs, such as that of a line. */
KilnChange kiln_diff_judge_part (
    const KilnDiff *diff, const KilnDiffRow *row, KilnCost before, KilnCost after, size_t n_parts);

/* Returns: 1 if the later side ends sooner, and -1 if later, beyond noise and not just for the
 * machine being busier; else 0. */
int kiln_diff_get_pace (const KilnDiff *diff);

/* What fails a gate. */
typedef struct
{
  const KilnChange *total; /* (nullable): the total, elapsed or processor of the comparison */
  const KilnDiffRow *row;  /* (nullable): else the function */
  double rise;             /* in percent of its earlier cost; for shares, in points */
} KilnRegression;

typedef struct
{
  double limit;           /* in percent; for shares, in points */
  bool absolute;          /* else shares are tested; without a row, every function's self share */
  const KilnDiffRow *row; /* (nullable): its inclusive cost is tested instead of the total */
  bool event_only;        /* else a total of time is tested as elapsed and as processor time */
} KilnGate;

/* Returns: (transfer full) (element-type KilnRegression): what rose above the limit, beyond noise.
 */
GArray *kiln_diff_find_regressions (const KilnDiff *diff, KilnGate gate);

/* The top-down tree of both sides. Each stack is as wide as the greater of its two costs if
 * @absolute, else of its two shares, so that one which vanished is still there.
 * Returns: (transfer full) (nullable): NULL only if cancelled. */
KilnTree *kiln_tree_new_diff (const KilnDiff *diff, bool absolute, const KilnCancel *cancel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnDiff, kiln_diff_unref)
