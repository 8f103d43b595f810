/* Follows processes and mappings through the records, and passes each sample on to the pipeline
 * with the address space that it had. */
#pragma once

#include "ingest/kiln-pipeline.h"

typedef struct _KilnReplay KilnReplay;

/* All arguments must outlive the replay. */
KilnReplay *kiln_replay_new (PdReader *reader,
                             KilnSite *site,
                             KilnObjects *objects,
                             KilnPipeline *pipeline,
                             KilnProfileBuilder *builder);
void kiln_replay_free (KilnReplay *replay);

void kiln_replay_add (KilnReplay *replay, const PdRecord *record);
/* Fills in the threads and the count of lost samples. */
void kiln_replay_finish (KilnReplay *replay);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnReplay, kiln_replay_free)
