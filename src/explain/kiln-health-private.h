/* What the checks of a recording share. */
#pragma once

#include "analysis/kiln-measure.h"
#include "explain/kiln-health.h"
#include "explain/kiln-writer.h"

typedef struct
{
  const KilnProfile *profile;
  const KilnEvent *event; /* the main one */
  KilnCost total;
  const KilnCost *stack_costs;
  bool runs_java;
  KilnWriter writer;
  GPtrArray *diagnostics;
} KilnCheckup;

/* Adds a diagnostic whose message is what the writer has been told. The rest make its fix. */
void kiln_checkup_add (KilnCheckup *checkup,
                       const char *kind,
                       const char *title,
                       uint64_t samples,
                       double percent,
                       const char *format,
                       ...) G_GNUC_PRINTF (6, 7);

/* Returns: a command that records the same program and event again, with more @options. */
const char *kiln_checkup_spell_record (KilnCheckup *checkup, const char *options);

/* Looks for faults in the stacks and names. */
void kiln_checkup_check_stacks (KilnCheckup *checkup);
