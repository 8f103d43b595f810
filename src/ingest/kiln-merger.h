/* Adds unwound batches to the profile: samples, their stacks and branches, and waits.
 * One thread at a time may use it, and batches must come in order. */
#pragma once

#include "ingest/kiln-batch.h"

typedef struct _KilnMerger KilnMerger;

KilnMerger *kiln_merger_new (KilnProfileBuilder *builder, KilnObjects *objects);
void kiln_merger_free (KilnMerger *merger);

void kiln_merger_add (KilnMerger *merger, const KilnBatch *batch);

/* Returns: whether a table reached its limit, so that batches were dropped. For any thread. */
bool kiln_merger_is_full (const KilnMerger *merger);

/* Ends what is still open. Call it between the recordings of two runs of perf. */
void kiln_merger_end_run (KilnMerger *merger);

/* Ends the last run, and adds a row for each event of @reader.
 * Returns: how many samples were too damaged to read. */
uint64_t kiln_merger_finish (KilnMerger *merger, const PdReader *reader);

/* Returns: (transfer none) (element-type KilnObject): the object behind each binary. */
GPtrArray *kiln_merger_get_objects (KilnMerger *merger);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnMerger, kiln_merger_free)
