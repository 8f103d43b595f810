/* Unwinds batches on several threads and merges them in order, so that the profile is the same
 * at any number of threads. The thread that adds entries is one of them, and helps when it is
 * ahead.
 */
#pragma once

#include "ingest/kiln-load.h"
#include "ingest/kiln-merger.h"

typedef struct _KilnPipeline KilnPipeline;

/* @options must outlive the pipeline. */
KilnPipeline *
kiln_pipeline_new (KilnMerger *merger, uint32_t n_threads, const KilnLoadOptions *options);
/* Gets each batch once it is unwound. The batch before it stays valid until this returns, and may
 * have got more keys. */
typedef void (*KilnBatchFunc) (const KilnBatch *batch, gpointer user_data);
/* The same on one thread, with @sink in place of a merger. */
KilnPipeline *
kiln_pipeline_new_for_sink (KilnBatchFunc sink, gpointer user_data, const KilnLoadOptions *options);
/* Abandons what has not been merged. */
void kiln_pipeline_free (KilnPipeline *pipeline);

/* @arch_name (nullable) must outlive the pipeline. */
void kiln_pipeline_add (KilnPipeline *pipeline, const KilnBatchEntry *entry, const char *arch_name);
/* Returns once every entry has been merged. */
void kiln_pipeline_drain (KilnPipeline *pipeline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnPipeline, kiln_pipeline_free)
