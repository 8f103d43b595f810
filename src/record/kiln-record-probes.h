/* The probes that count calls during one recording.
 *
 * A probe outlives the process that added it. So a watcher process is started first, and removes
 * them when it is told to or when this process dies, however that happens. These calls block.
 */
#pragma once

#include "record/kiln-record-plan.h"

typedef struct _KilnProbes KilnProbes;

typedef void (*KilnCommandFunc) (const char *const *arguments, gpointer user_data);

/* Adds probes for plan->counted, showing the command to @show. On failure none is left.
 * Returns: (transfer full) (nullable). */
KilnProbes *kiln_probes_add (const KilnRecordPlan *plan,
                             KilnCommandFunc show,
                             gpointer user_data,
                             GError **error);
/* Frees @probes too. Returns: whether they are gone. */
bool kiln_probes_remove (KilnProbes *probes);
