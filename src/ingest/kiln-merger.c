#include "ingest/kiln-merger.h"

#include "ingest/kiln-branch-interner.h"
#include "ingest/kiln-completion.h"
#include "ingest/kiln-depth-limit.h"
#include "profile/kiln-array.h"

/* Well under what row numbers of 32 bits and a GArray can count. */
#define MAX_ROWS (UINT32_C (1) << 28)
#define MAX_BRANCH_ENTRIES (UINT32_C (1) << 30)
#define MAX_FIELD_VALUES (UINT32_C (1) << 30)

/* A sample whose user stack is still to come. Meanwhile it has a cut one. */
typedef struct
{
  uint32_t sample;
  uint64_t cookie;
  uint32_t n_kernel, count;
  uint64_t addresses[];
} Deferred;

typedef struct
{
  GPtrArray *deferred;
} ThreadState;

struct _KilnMerger
{
  KilnProfileBuilder *builder;
  KilnStackInterner *interner;
  KilnBranchInterner *branches;
  KilnCompletion *completion;
  bool repair;
  GArray *threads;       /* ThreadState */
  GArray *branch_counts; /* uint64_t for each event */
  GArray *deep_samples;  /* KilnDeepSample, of the current run */
  uint64_t damaged;
  gint full; /* atomic */
  KilnCallChain chain;
};

static void
clear_thread (gpointer data)
{
  g_clear_pointer (&((ThreadState *) data)->deferred, g_ptr_array_unref);
}

KilnMerger *
kiln_merger_new (KilnProfileBuilder *builder, KilnDsos *dsos, bool repair)
{
  KilnMerger *merger = g_new0 (KilnMerger, 1);

  merger->builder = builder;
  merger->interner = kiln_stack_interner_new (builder, dsos);
  merger->branches = kiln_branch_interner_new (builder, merger->interner);
  merger->completion = kiln_completion_new (builder, merger->interner);
  merger->repair = repair;
  merger->threads = g_array_new (FALSE, TRUE, sizeof (ThreadState));
  g_array_set_clear_func (merger->threads, clear_thread);
  merger->branch_counts = g_array_new (FALSE, TRUE, sizeof (uint64_t));
  merger->deep_samples = g_array_new (FALSE, FALSE, sizeof (KilnDeepSample));
  return merger;
}

void
kiln_merger_free (KilnMerger *merger)
{
  kiln_completion_free (merger->completion);
  kiln_branch_interner_free (merger->branches);
  kiln_stack_interner_free (merger->interner);
  g_array_unref (merger->threads);
  g_array_unref (merger->branch_counts);
  g_array_unref (merger->deep_samples);
  g_free (merger);
}

GPtrArray *
kiln_merger_get_dsos (KilnMerger *merger)
{
  return kiln_stack_interner_get_dsos (merger->interner);
}

static gpointer
reach (GArray *array, uint32_t index)
{
  if (index >= array->len)
    g_array_set_size (array, index + 1);
  return array->data + (size_t) index * g_array_get_element_size (array);
}

static void
append_sample (KilnMerger *merger, const KilnBatchEntry *entry, const PdSample *sample)
{
  KilnSample row = { sample->origin.time, entry->period ? entry->period : sample->period,
                     KILN_NONE,           entry->thread,
                     entry->comm,         MIN (sample->origin.cpu, KILN_NO_CPU),
                     entry->event };

  kiln_array_append (merger->builder->samples, row);
  if (entry->fields == KILN_NONE)
    return;
  kiln_profile_builder_link_fields (merger->builder, entry->fields);
  if (entry->fields > MAX_FIELD_VALUES)
    g_atomic_int_set (&merger->full, 1);
}

static void
add_branches (KilnMerger *merger, const KilnBatchEntry *entry, const PdSample *sample)
{
  KilnProfileBuilder *builder = merger->builder;

  *(uint64_t *) reach (merger->branch_counts, entry->event) += sample->branches.count / 3;
  if (!(entry->record.event->branch_sample_type & PD_BRANCH_SAMPLE_CALL_STACK))
    *(KilnSpan *) reach (builder->sample_branches, builder->samples->len - 1) =
        kiln_branch_interner_add (merger->branches, entry, sample);
}

static void
defer_sample (KilnMerger *merger, const KilnBatchEntry *entry)
{
  ThreadState *thread = reach (merger->threads, entry->thread);
  KilnCallChain *chain = &merger->chain;
  Deferred *deferred = g_malloc (sizeof *deferred + chain->count * sizeof (uint64_t));

  deferred->sample = merger->builder->samples->len;
  deferred->cookie = chain->cookie;
  deferred->n_kernel = chain->n_kernel;
  deferred->count = chain->count;
  memcpy (deferred->addresses, chain->addresses, chain->count * sizeof (uint64_t));
  if (!thread->deferred)
    thread->deferred = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (thread->deferred, deferred);
  chain->cut = KILN_CUT_NO_USER_STACK;
}

/* Gives the row @sample the stack of merger->chain, by the end of the batch. */
static void
add_chain (KilnMerger *merger, const KilnBatchEntry *entry, uint32_t sample)
{
  KilnDeepSample deep = { sample, merger->chain.depth_at_unknown_limit };

  if (deep.depth > 0)
    g_array_append_val (merger->deep_samples, deep);
  kiln_stack_interner_add_chain (merger->interner, &entry->memory, &merger->chain, entry->thread,
                                 entry->jit_time, sample);
}

static void
add_sample (KilnMerger *merger, const KilnBatch *batch, const KilnBatchEntry *entry)
{
  PdSample sample;

  if (!kiln_event_parse_sample (&entry->record, entry->role, &sample))
    {
      merger->damaged++;
      return;
    }
  kiln_call_chain_assemble (&merger->chain, entry, &sample, batch->frames);
  if (merger->chain.is_deferred)
    defer_sample (merger, entry);

  if (!merger->repair)
    kiln_call_chain_drop_inferred (&merger->chain, entry->record.event);
  if (entry->has_keys)
    kiln_completion_learn (merger->completion, batch, entry);

  uint32_t row = merger->builder->samples->len;
  if (!entry->has_keys
      || !kiln_completion_put_off (merger->completion, batch, entry, &merger->chain, row))
    add_chain (merger, entry, row);
  append_sample (merger, entry, &sample);
  if (sample.branches.count > 0)
    add_branches (merger, entry, &sample);
}

static void
add_deferred_chain (KilnMerger *merger,
                    const KilnBatch *batch,
                    const KilnBatchEntry *entry,
                    ThreadState *thread,
                    const PdDeferred *record)
{
  KilnCallChain *chain = &merger->chain;

  for (uint32_t i = 0; thread->deferred && i < thread->deferred->len; i++)
    {
      const Deferred *deferred = thread->deferred->pdata[i];

      if (deferred->cookie != record->cookie)
        continue;
      chain->n_kernel = deferred->n_kernel;
      chain->count = deferred->count;
      memcpy (chain->addresses, deferred->addresses, deferred->count * sizeof (uint64_t));
      kiln_call_chain_add_deferred (chain, entry, &record->callchain, batch->frames);
      add_chain (merger, entry, deferred->sample);
    }
  clear_thread (thread);
}

void
kiln_merger_add (KilnMerger *merger, const KilnBatch *batch)
{
  const KilnProfileBuilder *builder = merger->builder;

  if (MAX (builder->samples->len, builder->stacks->len) > MAX_ROWS
      || builder->branch_entries->len > MAX_BRANCH_ENTRIES)
    {
      g_atomic_int_set (&merger->full, 1);
      return;
    }
  for (uint32_t i = 0; i < batch->n_entries; i++)
    {
      const KilnBatchEntry *entry = &batch->entries[i];
      PdSideband record;

      kiln_batch_prefetch (batch, i);
      if (G_LIKELY (entry->kind == KILN_ENTRY_SAMPLE))
        add_sample (merger, batch, entry);
      else if (pd_record_parse_sideband (&entry->record, &record))
        add_deferred_chain (merger, batch, entry, reach (merger->threads, entry->thread),
                            &record.deferred);
    }
  kiln_stack_interner_flush (merger->interner);
}

void
kiln_merger_learn (KilnMerger *merger, const KilnBatch *batch)
{
  for (uint32_t i = 0; i < batch->n_entries; i++)
    if (batch->entries[i].has_keys)
      kiln_completion_learn (merger->completion, batch, &batch->entries[i]);
}

bool
kiln_merger_is_full (const KilnMerger *merger)
{
  return g_atomic_int_get (&merger->full);
}

void
kiln_merger_end_run (KilnMerger *merger)
{
  kiln_depth_limit_apply (merger->builder, merger->interner, merger->deep_samples);
  g_array_set_size (merger->deep_samples, 0);
}

uint64_t
kiln_merger_finish (KilnMerger *merger, const PdReader *reader)
{
  KilnProfileBuilder *builder = merger->builder;

  kiln_events_add_rows (builder, reader);
  for (uint32_t i = 0; i < merger->branch_counts->len; i++)
    g_array_index (builder->events, KilnEvent, i).n_branch_entries =
        g_array_index (merger->branch_counts, uint64_t, i);
  kiln_merger_end_run (merger);
  kiln_completion_find_callers (merger->completion);
  return merger->damaged;
}

void
kiln_merger_set_stacks (KilnMerger *merger)
{
  kiln_completion_set_stacks (merger->completion);
}
