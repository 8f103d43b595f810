#include "ingest/kiln-batch.h"

#include "ingest/kiln-frame-pointers.h"

#define MAX_BATCH_BYTES (1024 * 1024)
/* Each version of an address space keeps some nodes of its own alive. */
#define MAX_BATCH_SPACES 256
/* Keys cost time, so only a cut stack and this many entries on either side get them. */
#define N_NEIGHBOURS 16u
#define REGISTERS_ABI_32 1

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
  g_free (batch->keys);
  g_free (batch);
}

void
kiln_batch_reset (KilnBatch *batch)
{
  g_ptr_array_set_size (batch->blocks, 0);
  g_ptr_array_set_size (batch->spaces, 0);
  batch->n_entries = 0;
  batch->n_bytes = batch->n_changes = batch->newest_serial = 0;
  batch->n_frames = batch->keys_wanted_before = batch->keys_end = 0;
  batch->needs_unwinding = false;
}

static bool
has_user_stack (const KilnBatchEntry *entry)
{
  const PdEvent *event = entry->record.event;

  return entry->kind == KILN_ENTRY_SAMPLE
             ? (event->sample_type & (PD_SAMPLE_REGS_USER | PD_SAMPLE_CALLCHAIN)
                || entry->role == KILN_ROLE_WAIT)
                   && (!kiln_event_is_packed (event) || event->sample_type & PD_SAMPLE_AUX)
             : entry->kind == KILN_ENTRY_DEFERRED_CHAIN;
}

bool
kiln_batch_add (KilnBatch *batch, const KilnBatchEntry *entry, const char *arch_name)
{
  const KilnBatchEntry *last = batch->n_entries ? &batch->entries[batch->n_entries - 1] : NULL;

  if (!last || last->record.block != entry->record.block)
    g_ptr_array_add (batch->blocks, pd_block_ref (entry->record.block));
  if (!last || last->memory.user != entry->memory.user)
    g_ptr_array_add (batch->spaces, kiln_address_space_ref (entry->memory.user));
  if (!last || last->memory.kernel != entry->memory.kernel)
    g_ptr_array_add (batch->spaces, kiln_address_space_ref (entry->memory.kernel));
  uint64_t serial = kiln_address_space_get_serial (entry->memory.user);
  batch->n_changes += serial > batch->newest_serial;
  batch->newest_serial = MAX (batch->newest_serial, serial);
  batch->entries[batch->n_entries++] = *entry;
  batch->n_bytes += entry->record.size;
  batch->needs_unwinding |= has_user_stack (entry);
  batch->arch_name = arch_name;
  return batch->n_entries == KILN_BATCH_ENTRIES || batch->n_bytes >= MAX_BATCH_BYTES
         || batch->n_changes >= MAX_BATCH_SPACES;
}

/* Returns: the part of @chain that is in user space. */
static PdWords
get_user_part (PdWords chain)
{
  uint32_t index = 0;

  while (index < chain.count && pd_words_get (&chain, index++) != PD_CONTEXT_USER)
    continue;
  return (PdWords){ index ? chain.data + index * sizeof (uint64_t) : chain.data,
                    chain.count - index, chain.swap };
}

static void
unwind_stack (const KilnBatch *batch,
              KilnBatchEntry *entry,
              const PdSample *sample,
              KilnUnwinder *unwinder)
{
  const PdWords *values = &sample->user_registers.values;
  const PdRecord *next = &MIN (entry + 1, batch->entries + batch->n_entries - 1)->record;
  uint64_t registers[64];
  KilnStackCopy snapshot = {
    .space = entry->memory.user,
    .jit_tables = entry->memory.jit_dump ? entry->memory.jit_dump->tables : NULL,
    .jit_time = entry->jit_time,
    .arch_name = batch->arch_name,
    .is_32_bit = sample->user_registers.abi & REGISTERS_ABI_32,
    .swap = entry->record.swap,
    .register_mask = entry->record.event->sample_regs_user,
    .registers = registers,
    .stack = sample->stack.data,
    .stack_size = sample->stack.size,
    .upcoming = { next->body, next->size },
  };
  KilnCut cut;

  for (uint32_t i = 0; i < values->count; i++)
    registers[i] = pd_words_get (values, i);

  uint64_t *frames = batch->frames + entry->frames.first;
  entry->frames.count = entry->has_keys ? kiln_unwinder_unwind_with_keys (
                            unwinder, &snapshot, frames, batch->keys + entry->frames.first, &cut)
                                        : kiln_unwinder_unwind (unwinder, &snapshot, frames, &cut);
  entry->cut = cut;
  entry->unwound = true;
}

static void
start_frames (KilnBatch *batch, KilnBatchEntry *entry)
{
  if (batch->frames_capacity < batch->n_frames + KILN_MAX_UNWOUND_FRAMES)
    {
      batch->frames_capacity = 2 * (batch->n_frames + KILN_MAX_UNWOUND_FRAMES);
      batch->frames = g_renew (uint64_t, batch->frames, batch->frames_capacity);
      batch->keys = g_renew (uint64_t, batch->keys, batch->frames_capacity);
    }
  entry->frames = (KilnSpan){ batch->n_frames, 0 };
}

/* Sets the ip, callchain and user registers of @sample, and with registers its stack too. */
static inline bool
parse_stack (const KilnBatchEntry *entry, PdSample *sample)
{
  PdSideband record;

  if (entry->kind == KILN_ENTRY_SAMPLE
      && (entry->record.event->sample_type & PD_SAMPLE_REGS_USER || entry->role == KILN_ROLE_WAIT))
    return kiln_event_parse_sample (&entry->record, entry->role, sample);
  sample->user_registers = (PdRegisters){ 0 };
  if (entry->kind == KILN_ENTRY_SAMPLE)
    return pd_record_parse_callchain (&entry->record, sample);
  if (!pd_record_parse_sideband (&entry->record, &record))
    return false;
  sample->ip = 0;
  sample->callchain = record.deferred.callchain;
  return true;
}

/* Takes up a stack where the recorder left it, so that a cut one can still be completed. */
static void
resume_stack (KilnBatch *batch, KilnBatchEntry *entry, bool with_keys)
{
  PdSample sample;

  if (!pd_record_parse_sample (&entry->record, &sample) || sample.aux.size < sizeof (uint64_t))
    return;

  PdWords notes = { sample.aux.data, sample.aux.size / sizeof (uint64_t), entry->record.swap };
  PdWords chain = get_user_part (sample.callchain);
  uint64_t cut = pd_words_get (&notes, 0);

  start_frames (batch, entry);
  entry->unwound = true;
  entry->cut = cut < KILN_N_CUTS ? cut : KILN_CUT_NO_UNWIND_INFO;
  entry->has_keys = with_keys && notes.count == chain.count + 1;
  for (uint32_t i = 0; i < chain.count; i++)
    {
      batch->frames[batch->n_frames + i] = pd_words_get (&chain, i) - (i > 0);
      batch->keys[batch->n_frames + i] = entry->has_keys ? pd_words_get (&notes, i + 1) : 0;
    }
  entry->frames.count = chain.count;
  batch->n_frames += chain.count;
}

static void
unwind_entry (KilnBatch *batch, KilnBatchEntry *entry, KilnUnwinder *unwinder, bool with_keys)
{
  const PdEvent *event = entry->record.event;
  PdSample sample;

  if (!has_user_stack (entry))
    return;
  if (entry->kind == KILN_ENTRY_SAMPLE && kiln_event_is_packed (event))
    {
      resume_stack (batch, entry, batch->repair);
      return;
    }
  if (!parse_stack (entry, &sample))
    return;

  PdWords user_part =
      entry->kind == KILN_ENTRY_SAMPLE ? get_user_part (sample.callchain) : sample.callchain;
  start_frames (batch, entry);

  /* simpleperf unwinds on the device, and leaves the stack's bytes out. */
  if (event->sample_type & PD_SAMPLE_STACK_USER && sample.user_registers.values.count > 0
      && (sample.stack.size > 0 || user_part.count == 0))
    {
      entry->has_keys = with_keys;
      unwind_stack (batch, entry, &sample, unwinder);
    }
  else if (user_part.count > 0)
    kiln_mend_frame_pointers (batch, entry, &sample, &user_part, unwinder);
  batch->n_frames += entry->frames.count;
}

/* Unwinds the entries from @first up to @end again. Returns: whether any had no keys. */
static bool
add_keys (KilnBatch *batch, KilnUnwinder *unwinder, uint32_t first, uint32_t end)
{
  uint32_t n_frames = batch->n_frames;

  for (uint32_t i = first; i < end; i++)
    if (batch->entries[i].unwound && !batch->entries[i].has_keys)
      unwind_entry (batch, &batch->entries[i], unwinder, true);
  return batch->n_frames > n_frames;
}

void
kiln_batch_unwind (KilnBatch *batch, KilnUnwinder *unwinder, bool repair)
{
  batch->repair = repair;
  for (uint32_t i = 0; i < batch->n_entries && batch->needs_unwinding; i++)
    {
      kiln_batch_prefetch (batch, i);
      unwind_entry (batch, &batch->entries[i], unwinder, i < batch->keys_end);
      if (!repair || batch->entries[i].cut != KILN_CUT_STACK_SIZE)
        continue;
      add_keys (batch, unwinder, MAX (i - MIN (i, N_NEIGHBOURS), MIN (batch->keys_end, i)), i + 1);
      if (batch->keys_end == 0)
        batch->keys_wanted_before = N_NEIGHBOURS - MIN (i, N_NEIGHBOURS);
      batch->keys_end = i + 1 + N_NEIGHBOURS;
    }
}

bool
kiln_batch_add_keys_across (KilnBatch *before, KilnBatch *batch, KilnUnwinder *unwinder)
{
  uint32_t wanted_after = before->keys_end - MIN (before->keys_end, before->n_entries);
  uint32_t first = before->n_entries - MIN (before->n_entries, batch->keys_wanted_before);

  add_keys (batch, unwinder, 0, MIN (wanted_after, batch->n_entries));
  return add_keys (before, unwinder, first, before->n_entries);
}
