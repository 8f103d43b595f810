#include "ingest/kiln-pipeline.h"

#define MAX_BATCHES 64

struct _KilnPipeline
{
  KilnMerger *merger;
  KilnBatchFunc sink;
  gpointer user_data;
  const KilnLoadOptions *options;
  KilnUnwinder *own_unwinder;
  GPtrArray *threads;
  KilnBatch *filling;
  uint32_t n_batches; /* in use; more would push the records out of the cache before their turn */

  GMutex lock; /* for all below */
  GCond changed;
  KilnBatch *batches[MAX_BATCHES]; /* a ring */
  bool unwound[MAX_BATCHES];
  uint64_t n_submitted, n_claimed, n_merged;
  bool merging;
  bool stopping;
};

static void
merge_oldest (KilnPipeline *pipeline, KilnUnwinder *unwinder)
{
  KilnBatch *batch = pipeline->batches[pipeline->n_merged % pipeline->n_batches];
  KilnBatch *before =
      pipeline->n_merged ? pipeline->batches[(pipeline->n_merged - 1) % pipeline->n_batches] : NULL;

  if (before && kiln_batch_add_keys_across (before, batch, unwinder) && pipeline->merger)
    kiln_merger_learn (pipeline->merger, before);
  if (pipeline->merger)
    kiln_merger_add (pipeline->merger, batch);
  else
    pipeline->sink (batch, pipeline->user_data);
}

static KilnUnwinder *
new_unwinder (const KilnPipeline *pipeline)
{
  return kiln_unwinder_new (pipeline->options->unwinder == KILN_UNWINDER_LIBUNWIND);
}

/* Called with the lock held, which it drops while it works or waits. */
static void
work_or_wait (KilnPipeline *pipeline, KilnUnwinder *unwinder)
{
  size_t oldest = pipeline->n_merged % pipeline->n_batches;

  if (!pipeline->merging && pipeline->unwound[oldest])
    {
      pipeline->merging = true;
      g_mutex_unlock (&pipeline->lock);
      merge_oldest (pipeline, unwinder);
      g_mutex_lock (&pipeline->lock);
      pipeline->merging = pipeline->unwound[oldest] = false;
      pipeline->n_merged++;
    }
  else if (pipeline->n_claimed < pipeline->n_submitted)
    {
      size_t slot = pipeline->n_claimed++ % pipeline->n_batches;

      g_mutex_unlock (&pipeline->lock);
      kiln_batch_unwind (pipeline->batches[slot], unwinder, !pipeline->options->no_repair);
      g_mutex_lock (&pipeline->lock);
      pipeline->unwound[slot] = true;
    }
  else
    {
      g_cond_wait (&pipeline->changed, &pipeline->lock);
      return;
    }
  g_cond_broadcast (&pipeline->changed);
}

static gpointer
run_worker (gpointer data)
{
  KilnPipeline *pipeline = data;
  KilnUnwinder *unwinder = new_unwinder (pipeline);

  g_mutex_lock (&pipeline->lock);
  while (!pipeline->stopping)
    work_or_wait (pipeline, unwinder);
  g_mutex_unlock (&pipeline->lock);
  kiln_unwinder_free (unwinder);
  return NULL;
}

KilnPipeline *
kiln_pipeline_new (KilnMerger *merger, uint32_t n_threads, const KilnLoadOptions *options)
{
  KilnPipeline *pipeline = g_new0 (KilnPipeline, 1);

  pipeline->merger = merger;
  pipeline->n_batches = MIN (3 * n_threads + (n_threads > 1), MAX_BATCHES);
  pipeline->options = options;
  pipeline->own_unwinder = new_unwinder (pipeline);
  pipeline->threads = g_ptr_array_new ();
  g_mutex_init (&pipeline->lock);
  g_cond_init (&pipeline->changed);
  for (uint32_t i = 1; i < MIN (n_threads, pipeline->n_batches); i++)
    g_ptr_array_add (pipeline->threads, g_thread_new ("kiln-unwind", run_worker, pipeline));
  return pipeline;
}

KilnPipeline *
kiln_pipeline_new_for_sink (KilnBatchFunc sink, gpointer user_data, const KilnLoadOptions *options)
{
  KilnPipeline *pipeline = kiln_pipeline_new (NULL, 1, options);

  pipeline->sink = sink;
  pipeline->user_data = user_data;
  return pipeline;
}

void
kiln_pipeline_free (KilnPipeline *pipeline)
{
  g_mutex_lock (&pipeline->lock);
  pipeline->stopping = true;
  g_cond_broadcast (&pipeline->changed);
  g_mutex_unlock (&pipeline->lock);
  for (uint32_t i = 0; i < pipeline->threads->len; i++)
    g_thread_join (pipeline->threads->pdata[i]);
  g_ptr_array_unref (pipeline->threads);

  for (size_t i = 0; i < MAX_BATCHES; i++)
    g_clear_pointer (&pipeline->batches[i], kiln_batch_free);
  kiln_unwinder_free (pipeline->own_unwinder);
  g_mutex_clear (&pipeline->lock);
  g_cond_clear (&pipeline->changed);
  g_free (pipeline);
}

/* Hands over the batch being filled, then helps until at most @backlog are unmerged. */
static void
submit (KilnPipeline *pipeline, uint64_t backlog)
{
  g_mutex_lock (&pipeline->lock);
  pipeline->n_submitted += pipeline->filling != NULL;
  pipeline->filling = NULL;
  g_cond_broadcast (&pipeline->changed);
  while (pipeline->n_submitted - pipeline->n_merged > backlog)
    work_or_wait (pipeline, pipeline->own_unwinder);
  g_mutex_unlock (&pipeline->lock);
}

void
kiln_pipeline_add (KilnPipeline *pipeline, const KilnBatchEntry *entry, const char *arch_name)
{
  if (!pipeline->filling)
    {
      KilnBatch **slot = &pipeline->batches[pipeline->n_submitted % pipeline->n_batches];

      if (*slot)
        kiln_batch_reset (*slot);
      else
        *slot = kiln_batch_new ();
      pipeline->filling = *slot;
    }
  /* The batch that was merged last is kept as well. */
  if (kiln_batch_add (pipeline->filling, entry, arch_name))
    submit (pipeline, pipeline->threads->len > 0 ? pipeline->n_batches - 2 : 0);
}

void
kiln_pipeline_drain (KilnPipeline *pipeline)
{
  submit (pipeline, 0);
}
