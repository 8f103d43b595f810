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
  const struct _KilnRuntime
  {
    const char *binary; /* how its name starts */
    const char *name;
    const char *setting; /* that has it name its code */
  } * runtime;           /* (nullable): the one in the recording */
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

typedef enum
{
  FAULT_MISSING,
  FAULT_CHANGED,
  FAULT_STRIPPED,
  FAULT_NO_DEBUG_INFO,
  FAULT_REFUSED,
  FAULT_STRIPPED_SYSTEM,
  FAULT_KERNEL,
  FAULT_JIT,
  FAULT_PROBES,
  FAULT_FRAME_POINTERS,
  FAULT_INFERRED,
  FAULT_GAP,
  FAULT_STOPS_IN_JAVA, /* these four are kinds of KILN_CUT_NO_UNWIND_INFO with their own remedy */
  FAULT_STOPS_IN_JIT,
  FAULT_STOPS_IN_GO,
  FAULT_STOPS_WITHOUT_DEBUG_DATA,
  FAULT_CUT, /* plus the KilnCut */
  N_FAULTS = FAULT_CUT + KILN_N_CUTS
} KilnFault;

/* The samples that have one fault. */
typedef struct
{
  KilnCost cost;
  const KilnBinary *binary; /* the one most to blame, or NULL */
  uint32_t depth;           /* of the deepest stack */
} KilnFaultTally;

void kiln_checkup_report_fault (KilnCheckup *checkup, KilnFault fault, const KilnFaultTally *tally);
