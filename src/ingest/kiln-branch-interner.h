/* Turns the branch stacks of samples into rows of the profile. */
#pragma once

#include "ingest/kiln-stack-interner.h"

typedef struct _KilnBranchInterner KilnBranchInterner;

/* Both arguments must outlive the result. */
KilnBranchInterner *kiln_branch_interner_new (KilnProfileBuilder *builder,
                                              KilnStackInterner *addresses);
void kiln_branch_interner_free (KilnBranchInterner *interner);

/* Returns: the branch entries that were added for @sample. */
KilnSpan kiln_branch_interner_add (KilnBranchInterner *interner,
                                   const KilnBatchEntry *entry,
                                   const PdSample *sample);
