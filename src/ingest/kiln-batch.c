#include "ingest/kiln-batch.h"

#define MAX_BATCH_BYTES (1024 * 1024)
#define REGISTERS_ABI_32 1
#define AARCH64_LINK_BIT 30

KilnBatch *
kiln_batch_new (void)
{
  KilnBatch *batch = g_new0 (KilnBatch, 1);

  batch->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) pd_block_unref);
  batch->spaces = g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_address_space_unref);
  return batch;
}

void
kiln_batch_free (KilnBatch *batch)
{
  g_ptr_array_unref (batch->blocks);
  g_ptr_array_unref (batch->spaces);
  g_free (batch->frames);
  g_free (batch);
}

void
kiln_batch_reset (KilnBatch *batch)
{
  g_ptr_array_set_size (batch->blocks, 0);
  g_ptr_array_set_size (batch->spaces, 0);
  batch->n_jobs = 0;
  batch->n_bytes = 0;
  batch->needs_unwinding = false;
}

static bool
has_registers (const KilnJob *job)
{
  return job->kind == KILN_JOB_SAMPLE && job->record.event->sample_type & PD_SAMPLE_REGS_USER;
}

bool
kiln_batch_add (KilnBatch *batch, const KilnJob *job, const char *arch_name)
{
  const KilnJob *last = batch->n_jobs ? &batch->jobs[batch->n_jobs - 1] : NULL;

  if (!last || last->record.block != job->record.block)
    g_ptr_array_add (batch->blocks, pd_block_ref (job->record.block));
  if (!last || last->view.user != job->view.user)
    g_ptr_array_add (batch->spaces, kiln_address_space_ref (job->view.user));
  if (!last || last->view.kernel != job->view.kernel)
    g_ptr_array_add (batch->spaces, kiln_address_space_ref (job->view.kernel));
  batch->jobs[batch->n_jobs++] = *job;
  batch->n_bytes += job->record.size;
  batch->needs_unwinding |= has_registers (job);
  batch->arch_name = arch_name;
  return batch->n_jobs == KILN_BATCH_JOBS || batch->n_bytes >= MAX_BATCH_BYTES;
}

/* Returns: the index of the innermost user frame in @chain, or its length. */
static uint32_t
find_user_part (const PdWords *chain)
{
  uint32_t index = 0;

  while (index < chain->count && pd_words_get (chain, index++) != PD_CONTEXT_USER)
    continue;
  return index;
}

static void
unwind_stack (const KilnBatch *batch, KilnJob *job, const PdSample *sample, KilnUnwinder *unwinder)
{
  const PdWords *values = &sample->user_registers.values;
  const PdRecord *next = &MIN (job + 1, batch->jobs + batch->n_jobs - 1)->record;
  uint64_t registers[64];
  KilnSnapshot snapshot = {
    .space = job->view.user,
    .arch_name = batch->arch_name,
    .is_32_bit = sample->user_registers.abi & REGISTERS_ABI_32,
    .swap = job->record.swap,
    .register_mask = job->record.event->sample_regs_user,
    .registers = registers,
    .stack = sample->stack.data,
    .stack_size = sample->stack.size,
    .upcoming = { next->body, next->size },
  };
  KilnCut cut;

  for (uint32_t i = 0; i < values->count; i++)
    registers[i] = pd_words_get (values, i);
  job->frames.count =
      kiln_unwinder_unwind (unwinder, &snapshot, batch->frames + job->frames.first, &cut);
  job->cut = cut;
  job->unwound = true;
}

/* On AArch64 perf samples the link register along with a frame pointer chain, which lacks the
 * caller of a function that has not saved it. */
static void
find_leaf_caller (const KilnBatch *batch,
                  KilnJob *job,
                  const PdSample *sample,
                  KilnUnwinder *unwinder)
{
  uint64_t mask = job->record.event->sample_regs_user, address_mask;
  uint32_t user = find_user_part (&sample->callchain);

  if (user == sample->callchain.count || !(mask >> AARCH64_LINK_BIT & 1)
      || !kiln_unwinder_returns_through_link (
          unwinder, job->view.user, pd_words_get (&sample->callchain, user), &address_mask))
    return;

  uint64_t link = pd_words_get (&sample->user_registers.values,
                                __builtin_popcountll (mask % (UINT64_C (1) << AARCH64_LINK_BIT)))
                  & address_mask;
  if (user + 1 < sample->callchain.count && pd_words_get (&sample->callchain, user + 1) == link)
    return;
  batch->frames[job->frames.first] = link - 1;
  job->frames.count = 1;
}

void
kiln_batch_unwind (KilnBatch *batch, KilnUnwinder *unwinder)
{
  uint32_t n_frames = 0;

  for (uint32_t i = 0; i < batch->n_jobs && batch->needs_unwinding; i++)
    {
      KilnJob *job = &batch->jobs[i];
      PdSample sample;

      kiln_batch_prefetch (batch, i);
      if (!has_registers (job) || !pd_record_parse_sample (&job->record, &sample)
          || sample.user_registers.values.count == 0)
        continue;
      if (batch->frames_capacity < n_frames + KILN_MAX_UNWOUND_FRAMES)
        batch->frames = g_renew (uint64_t, batch->frames,
                                 batch->frames_capacity = 2 * (n_frames + KILN_MAX_UNWOUND_FRAMES));
      job->frames.first = n_frames;

      /* simpleperf unwinds on the device, and leaves the stack's bytes out. */
      const PdEvent *event = job->record.event;
      if (event->sample_type & PD_SAMPLE_STACK_USER
          && (sample.stack.size > 0
              || find_user_part (&sample.callchain) == sample.callchain.count))
        unwind_stack (batch, job, &sample, unwinder);
      else
        find_leaf_caller (batch, job, &sample, unwinder);
      n_frames += job->frames.count;
    }
}
