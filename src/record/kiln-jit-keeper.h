/* Keeps what JIT compilers write about their code, while they write it: it goes with a container,
 * and the next process of that number overwrites it.
 *
 * Each process gets a jitdump in perf's cache. Its own is copied. A map is turned into one without
 * code, which gives each line the time that it appeared, for addresses that are used again.
 */
#pragma once

#include <pd-types.h>

#include "record/kiln-record-plan.h"

typedef struct _KilnJitKeeper KilnJitKeeper;

/* @plan must outlive it. Returns: (transfer full). */
KilnJitKeeper *kiln_jit_keeper_new (const KilnRecordPlan *plan);
/* Takes in the rest, and removes the files that were written only because Kiln asked for them. */
void kiln_jit_keeper_free (KilnJitKeeper *keeper);

/* Notes that @pid has mapped anonymous code, or the jitdump at @dump_path (nullable).
 * Returns: (transfer none) (nullable): the path of its kept jitdump, if the recording is to map
 * that now. */
const char *kiln_jit_keeper_add (KilnJitKeeper *keeper, uint32_t pid, const char *dump_path);
/* Notes that @pid now runs another program. */
void kiln_jit_keeper_restart (KilnJitKeeper *keeper, uint32_t pid);

/* Takes in what has been written since the last call. */
void kiln_jit_keeper_update (KilnJitKeeper *keeper);
