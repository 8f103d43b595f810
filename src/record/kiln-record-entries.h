/* Finds where a function begins, in a program that is about to be recorded. */
#pragma once

#include "record/kiln-record-plan.h"

/* perf probe takes no more at once. */
#define KILN_RECORD_MAX_PROBES 128

/* Looks for @typed, NAME or NAME@BINARY, in the program and then in its shared libraries. Appends
 * to @offsets (uint64_t) the place in the file of each overload and clone, and of each
 * implementation of an IFUNC. Returns: (transfer full) (nullable): the path of that file. */
char *kiln_record_find_entries (const KilnRecordPlan *plan,
                                const char *typed,
                                GArray *offsets,
                                GError **error);
