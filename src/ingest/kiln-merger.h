/* Adds unwound batches to the profile: samples, their stacks and branches.
 * One thread at a time may use it, and batches must come in order. */
#pragma once

#include "ingest/kiln-batch.h"

typedef struct _KilnMerger KilnMerger;

/* Without @repair, the frames that a pack marks as inferred are left out. */
KilnMerger *kiln_merger_new (KilnProfileBuilder *builder, KilnDsos *dsos, bool repair);
void kiln_merger_free (KilnMerger *merger);

void kiln_merger_add (KilnMerger *merger, const KilnBatch *batch);
/* Takes in the keys that @batch got after it was added. */
void kiln_merger_learn (KilnMerger *merger, const KilnBatch *batch);

/* Returns: whether a table reached its limit, so that batches were dropped. For any thread. */
bool kiln_merger_is_full (const KilnMerger *merger);

/* Call it between the recordings of two runs of perf. */
void kiln_merger_end_run (KilnMerger *merger);

/* Ends the last run, and adds a row for each event of @reader.
 * Returns: how many samples were too damaged to read. */
uint64_t kiln_merger_finish (KilnMerger *merger, const PdReader *reader);
/* Then gives their stacks to the samples that waited for the end. It touches only those two
 * tables, so addresses can be named meanwhile. */
void kiln_merger_set_stacks (KilnMerger *merger);

/* Returns: (transfer none) (element-type KilnDso): the dso behind each binary. */
GPtrArray *kiln_merger_get_dsos (KilnMerger *merger);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnMerger, kiln_merger_free)
