/* Writes unwound samples with finished call chains, and without stack memory or registers. */
#pragma once

#include <pd-writer.h>

#include "ingest/kiln-batch.h"

typedef struct _KilnSampleWriter KilnSampleWriter;

typedef struct
{
  uint64_t samples;
  uint64_t calls;      /* that probes counted */
  uint64_t wait_bytes; /* that the samples of switches and wakings took in perf's stream */
} KilnSampleCounts;

/* Adds the events of @reader to @writer. Both must outlive the result: (transfer full). */
KilnSampleWriter *kiln_sample_writer_new (const PdReader *reader, PdWriter *writer);
/* Has samples whose records point to @event written as context switches, and adds that event if
 * perf lacks it. Call it before the first record is written. */
void kiln_sample_writer_adopt_switches (KilnSampleWriter *self, const PdEvent *event);
void kiln_sample_writer_free (KilnSampleWriter *self);

/* A KilnBatchFunc. A batch may get more keys from the next one, so it is written only then. */
void kiln_sample_writer_add (const KilnBatch *batch, gpointer data);
/* Writes what is held back. */
void kiln_sample_writer_flush (KilnSampleWriter *self);

/* Returns: whether @event only serves to explain waits. */
bool kiln_event_explains_waits (const PdEvent *event);
KilnSampleCounts kiln_sample_writer_get_counts (const KilnSampleWriter *self);
/* Returns: (transfer none): the set of the KilnDso that the stacks so far pass through. */
GHashTable *kiln_sample_writer_get_dsos (const KilnSampleWriter *self);
