/* Follows processes and mappings through the records, and passes each sample on to the pipeline
 * with the address space that it had. */
#pragma once

#include "ingest/kiln-pipeline.h"
#include "ingest/kiln-switch-log.h"

typedef struct _KilnReplay KilnReplay;

/* The arguments must outlive the replay. */
KilnReplay *kiln_replay_new (KilnDsos *dsos, KilnProfileBuilder *builder);
void kiln_replay_free (KilnReplay *replay);

/* Has the replay read the fields of samples into its builder, and put switches in @log. Call it
 * before the first recording. */
void kiln_replay_keep_details (KilnReplay *replay, KilnSwitchLog *log);

/* Starts on a recording. Its events become those of the first one, which must stay open. With
 * @continues it is the next file of the same perf run, and has the same processes. */
void kiln_replay_begin (KilnReplay *replay,
                        PdReader *reader,
                        KilnLocator *locator,
                        KilnPipeline *pipeline,
                        bool continues);
void kiln_replay_add (KilnReplay *replay, const PdRecord *record);
/* Adds up the recording's lost samples. */
void kiln_replay_end (KilnReplay *replay);

/* Fills in the threads and the events' fields, once the builder has its events. */
void kiln_replay_finish (KilnReplay *replay);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnReplay, kiln_replay_free)
