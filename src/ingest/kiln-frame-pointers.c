#include "ingest/kiln-frame-pointers.h"

#define AARCH64_LINK_BIT 30

/* On POWER the chain has the link register, and then the word in the next frame where a function
 * saves that. Once the innermost function has a frame, only one of the two is its return address.
 * Returns: the place of the other, or 0. */
static uint8_t
find_spare_on_power (const KilnUnwindRule *rule, const KilnArch *arch, const PdWords *chain)
{
  if (!rule || rule->kind != KILN_RULE_RECIPES)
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

void
kiln_mend_frame_pointers (KilnBatch *batch,
                          KilnBatchEntry *entry,
                          const PdSample *sample,
                          const PdWords *chain,
                          KilnUnwinder *unwinder)
{
  const PdEvent *event = entry->record.event;
  bool is_power = batch->arch_name && g_str_has_prefix (batch->arch_name, "ppc");
  uint64_t pc = pd_words_get (chain, 0), next = chain->count > 1 ? pd_words_get (chain, 1) : 0;
  uint64_t *callers = batch->frames + entry->frames.first;
  const KilnArch *arch;

  /* These chains are not of frame pointers, or there is nothing to do about them. */
  if (event->sample_stack_user > 0 || event->branch_sample_type & PD_BRANCH_SAMPLE_CALL_STACK
      || (!(batch->repair && next) && !is_power && sample->user_registers.values.count == 0))
    return;

  const KilnUnwindRule *rule = kiln_unwinder_find_rule (unwinder, entry->memory.user, pc, &arch);
  if (arch ? arch->machine == EM_PPC64 : is_power)
    entry->spare = find_spare_on_power (rule, arch, chain);
  if (!rule || !rule->lacks_frame || sample_has_frame (entry, sample, pc, unwinder))
    return;

  uint64_t link = get_link_register (event, sample, arch);
  if (link)
    {
      callers[0] = link - 1;
      entry->frames.count = link != next;
    }
  else if (batch->repair && next)
    {
      entry->frames.count = kiln_caller_finder_find (kiln_unwinder_get_caller_finder (unwinder),
                                                     entry->memory.user, pc, next, callers);
      entry->inferred = true;
    }
}
