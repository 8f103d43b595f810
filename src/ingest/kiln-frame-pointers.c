#include "ingest/kiln-frame-pointers.h"

#define AARCH64_LINK_BIT 30

/* On POWER the chain has the link register, and then the word in the next frame where a function
 * saves that. Once the innermost function has a frame, only one of the two is its return address.
 * Returns: the place of the other, or 0. */
static uint8_t
find_spare_on_power (const KilnUnwindRule *rule, const KilnArch *arch, const PdWords *chain)
{
  if (!arch || rule->kind != KILN_RULE_RECIPES)
    return chain->count > 2 && pd_words_get (chain, 1) == pd_words_get (chain, 2) ? 1 : 0;
  if (rule->cfa.base == arch->sp && rule->cfa.offset == 0)
    return 0;
  return rule->recipes[0].load ? 1 : 2;
}

/* On AArch64 perf samples the link register too. Returns: the return address in it. */
static uint64_t
get_link_register (const PdEvent *event, const PdSample *sample, const KilnArch *arch)
{
  uint64_t bit = UINT64_C (1) << AARCH64_LINK_BIT;

  return arch->machine == EM_AARCH64 && event->sample_regs_user & bit
                 && sample->user_registers.values.count > 0
             ? pd_words_get (&sample->user_registers.values,
                             __builtin_popcountll (event->sample_regs_user % bit))
                   & arch->address_mask
             : 0;
}

/* A precise sample is a few instructions before the interrupt, where its chain starts. */
static bool
sample_has_frame (const KilnBatchEntry *entry,
                  const PdSample *sample,
                  uint64_t pc,
                  KilnUnwinder *unwinder)
{
  const KilnArch *arch;
  const KilnUnwindRule *rule =
      sample->ip == pc || entry->role == KILN_ROLE_WAIT
          ? NULL
          : kiln_unwinder_find_rule (unwinder, entry->memory.user, sample->ip, &arch);

  return rule && !rule->lacks_frame;
}

static void
put (KilnBatch *batch, KilnBatchEntry *entry, uint64_t address, bool is_inferred)
{
  entry->inferred |= is_inferred << entry->frames.count;
  batch->frames[entry->frames.first + entry->frames.count++] = address;
}

/* Puts in the callers that the function at @index in @chain hides. */
static void
add_hidden_callers (KilnBatch *batch,
                    KilnBatchEntry *entry,
                    const PdWords *chain,
                    uint32_t index,
                    KilnUnwinder *unwinder)
{
  uint64_t callers[KILN_MAX_HIDDEN_CALLERS];
  uint32_t count = kiln_caller_finder_find (
      kiln_unwinder_get_caller_finder (unwinder), entry->memory.user,
      pd_words_get (chain, index) - (index > 0), pd_words_get (chain, index + 1), callers);

  while (count > 0 && entry->n_replaced < index)
    put (batch, entry, pd_words_get (chain, ++entry->n_replaced) - 1, false);
  for (uint32_t i = 0; i < count; i++)
    put (batch, entry, callers[i], true);
}

/* Guesses that the chain of the sample after next starts at the same place in its record. */
static void
prefetch_rules (const KilnBatch *batch,
                const KilnBatchEntry *entry,
                const PdWords *chain,
                KilnUnwinder *unwinder)
{
  const PdRecord *later = &MIN (entry + 2, batch->entries + batch->n_entries - 1)->record;
  size_t place = chain->data - entry->record.body;

  if (place + 2 * sizeof (uint64_t) > later->size)
    return;

  PdWords guess = { later->body + place, 2, chain->swap };
  kiln_unwinder_prefetch_rule (unwinder, pd_words_get (&guess, 0));
  kiln_unwinder_prefetch_rule (unwinder, pd_words_get (&guess, 1) - 1);
}

void
kiln_mend_frame_pointers (KilnBatch *batch,
                          KilnBatchEntry *entry,
                          const PdSample *sample,
                          const PdWords *chain,
                          KilnUnwinder *unwinder)
{
  const PdEvent *event = entry->record.event;
  bool is_power = batch->arch_name && batch->arch_name[0] == 'p'; /* ppc64, ppc64le */
  bool repair = batch->repair && chain->count > 1;
  uint64_t pc = pd_words_get (chain, 0);
  const KilnArch *arch;

  /* These chains are not of frame pointers, or there is nothing to do about them. */
  if (event->sample_stack_user > 0 || event->branch_sample_type & PD_BRANCH_SAMPLE_CALL_STACK
      || (!repair && !is_power && sample->user_registers.values.count == 0))
    return;
  prefetch_rules (batch, entry, chain, unwinder);

  const KilnUnwindRule *rule = kiln_unwinder_find_rule (unwinder, entry->memory.user, pc, &arch);
  if (arch ? arch->machine == EM_PPC64 : is_power)
    {
      entry->n_replaced = find_spare_on_power (rule, arch, chain);
      if (entry->n_replaced == 2 && chain->count > 2)
        put (batch, entry, pd_words_get (chain, 1) - 1, false);
      return;
    }
  if (arch && rule->lacks_frame && !sample_has_frame (entry, sample, pc, unwinder))
    {
      uint64_t link = get_link_register (event, sample, arch);

      if (link && (chain->count == 1 || link != pd_words_get (chain, 1)))
        put (batch, entry, link - 1, false);
      else if (!link && repair)
        add_hidden_callers (batch, entry, chain, 0, unwinder);
    }

  /* A library without frame pointers may also call code that has them, as libc does the vDSO.
   * Looking up every address of every chain would cost as much as the rest of the load. */
  if (!repair || chain->count < 3 || !rule || rule->kind == KILN_RULE_NONE)
    return;
  rule = kiln_unwinder_find_rule (unwinder, entry->memory.user, pd_words_get (chain, 1) - 1, &arch);
  if (rule && rule->lacks_frame)
    add_hidden_callers (batch, entry, chain, 1, unwinder);
}
