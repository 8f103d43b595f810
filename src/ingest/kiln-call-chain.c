#include "ingest/kiln-call-chain.h"

#define BPF_MAX_STACK 32 /* in perf's program for --off-cpu */
#define DEEPEST_HARDWARE_STACK 32
#define CONTEXT_GUEST_USER ((uint64_t) -2560)

/* Marks a chain that the kernel gave @depth addresses as cut, if that is all that it allows. */
static void
check_depth (KilnCallChain *chain, const PdEvent *event, KilnEventRole role, uint32_t depth)
{
  uint32_t limit = role == KILN_ROLE_WAIT && !kiln_event_is_packed (event)
                       ? BPF_MAX_STACK
                       : event->sample_max_stack;

  chain->cut = depth == (limit ? limit : KILN_DEFAULT_MAX_STACK) ? KILN_CUT_DEPTH : KILN_CUT_NONE;
  chain->depth_at_unknown_limit =
      limit == 0 && event->sample_stack_user == 0 && depth >= KILN_DEFAULT_MAX_STACK ? depth : 0;
}

/* Call it for rising @index. */
static void
mark_inferred (KilnCallChain *chain, uint32_t index)
{
  while (chain->inferred_end <= index)
    chain->inferred[chain->inferred_end++] = false;
  chain->inferred[index] = true;
}

/* Copies the words from @first on to @callers, if all are ordinary return addresses in user space.
 * The compiler turns this into vector instructions. */
static inline bool
copy_user_callers (uint64_t *restrict callers, const PdWords *words, uint32_t first)
{
  const uint8_t *restrict data = words->data + (size_t) first * sizeof (uint64_t);
  uint64_t signs = 0;

  for (size_t i = 0, count = words->count - first; i < count; i++)
    {
      uint64_t word;

      memcpy (&word, data + i * sizeof word, sizeof word);
      callers[i] = word - 1;
      signs |= word | (word - 1);
    }
  return signs <= INT64_MAX;
}

/* The first address after each mark is where the CPU was; the others are return addresses. In a
 * pack, two marks for user space come before an inferred caller.
 * Returns: how many addresses @words has. */
static uint32_t
append_recorded (KilnCallChain *restrict chain, const PdWords *restrict words, bool in_kernel)
{
  uint32_t count = chain->count, first = count, n_kernel = chain->n_kernel;
  uint64_t step_back = 0;
  bool may_copy = !words->swap;

  for (uint32_t i = 0; i < words->count; i++)
    {
      uint64_t word = pd_words_get (words, i);

      if (G_LIKELY (word - 1 < PD_CONTEXT_FIRST - 1))
        {
          chain->addresses[count++] = word - step_back;
          if (!in_kernel && may_copy && copy_user_callers (chain->addresses + count, words, i + 1))
            {
              count += words->count - i - 1;
              break;
            }
          may_copy &= in_kernel;
          step_back = 1;
          n_kernel = in_kernel ? count : n_kernel;
        }
      else if (word == PD_CONTEXT_USER_DEFERRED && i + 1 < words->count)
        {
          chain->is_deferred = true;
          chain->cookie = pd_words_get (words, i + 1);
          break;
        }
      else if (word != 0)
        {
          if (word == PD_CONTEXT_USER && i > 0 && count > n_kernel && i + 1 < words->count
              && pd_words_get (words, i - 1) == word
              && pd_words_get (words, i + 1) - 1 < PD_CONTEXT_FIRST - 1)
            mark_inferred (chain, count);
          in_kernel = word != PD_CONTEXT_USER && word != CONTEXT_GUEST_USER && n_kernel == count;
          step_back = 0;
        }
    }
  chain->count = count;
  chain->n_kernel = n_kernel;
  return count - first;
}

static void
insert (KilnCallChain *chain, uint32_t index, uint64_t address)
{
  memmove (chain->addresses + index + 1, chain->addresses + index,
           (chain->count++ - index) * sizeof address);
  chain->addresses[index] = address;
}

static void
mend (KilnCallChain *chain, const KilnBatchEntry *entry, const uint64_t *frames)
{
  uint32_t first = chain->n_kernel + 1, rest = first + entry->n_replaced;

  if ((entry->n_replaced == 0 && entry->frames.count == 0) || rest > chain->count)
    return;
  memmove (chain->addresses + first + entry->frames.count, chain->addresses + rest,
           (chain->count - rest) * sizeof *frames);
  chain->count += entry->frames.count - entry->n_replaced;
  for (uint32_t i = 0; i < entry->frames.count; i++)
    {
      chain->addresses[first + i] = frames[entry->frames.first + i];
      if (entry->inferred >> i & 1)
        mark_inferred (chain, first + i);
    }
}

/* Each branch is a call that has not returned. Its `from` is the call instruction itself. */
static void
append_hardware_stack (KilnCallChain *chain, const PdSample *sample)
{
  uint32_t depth = sample->branches.count / 3;

  if (chain->count == chain->n_kernel)
    chain->addresses[chain->n_kernel] = pd_sample_get_branch (sample, 0).to;
  chain->count = chain->n_kernel + 1;
  for (uint32_t i = 0; i < depth; i++)
    chain->addresses[chain->count++] = pd_sample_get_branch (sample, i).from;
  chain->cut = depth >= DEEPEST_HARDWARE_STACK ? KILN_CUT_DEPTH : KILN_CUT_NONE;
}

/* With a precise event the chain starts where the interrupt came, a little after the sample. */
static inline void
put_leaf (KilnCallChain *chain, uint64_t ip, bool in_kernel)
{
  if (in_kernel && chain->n_kernel == 0)
    {
      insert (chain, 0, ip);
      chain->n_kernel = 1;
      memmove (chain->inferred + 1, chain->inferred, chain->inferred_end++);
    }
  else if (!in_kernel && chain->n_kernel > 0)
    {
      chain->count -= chain->n_kernel;
      memmove (chain->addresses, chain->addresses + chain->n_kernel, chain->count * sizeof ip);
      chain->inferred_end -= MIN (chain->inferred_end, chain->n_kernel);
      memmove (chain->inferred, chain->inferred + chain->n_kernel, chain->inferred_end);
      chain->n_kernel = 0;
    }
  chain->addresses[0] = ip;
  chain->inferred[0] = false;
  chain->count = MAX (chain->count, 1);
}

void
kiln_call_chain_assemble (KilnCallChain *chain,
                          const KilnBatchEntry *entry,
                          const PdSample *sample,
                          const uint64_t *frames)
{
  const PdEvent *event = entry->record.event;
  unsigned mode = entry->record.misc & PD_MISC_CPUMODE;
  bool in_kernel =
      mode == PD_MISC_KERNEL || mode == PD_MISC_HYPERVISOR || mode == PD_MISC_GUEST_KERNEL;

  chain->count = chain->n_kernel = chain->inferred_end = 0;
  chain->is_deferred = false;
  check_depth (chain, event, entry->role, append_recorded (chain, &sample->callchain, in_kernel));

  if (entry->unwound)
    {
      memcpy (chain->addresses + chain->n_kernel, frames + entry->frames.first,
              entry->frames.count * sizeof *frames);
      chain->count = chain->n_kernel + entry->frames.count;
      chain->cut = entry->cut;
      chain->is_deferred = false;
      chain->inferred_end = 0;
    }
  else if (event->branch_sample_type & PD_BRANCH_SAMPLE_CALL_STACK && sample->branches.count > 0)
    append_hardware_stack (chain, sample);
  else
    mend (chain, entry, frames);

  /* The CPU mode of a wait is that of whatever wrote it down. */
  if ((sample->ip != 0 && entry->role != KILN_ROLE_WAIT) || chain->count == 0)
    put_leaf (chain, sample->ip, in_kernel);
}

void
kiln_call_chain_drop_inferred (KilnCallChain *chain, const PdEvent *event)
{
  uint32_t kept = 1;

  if (chain->inferred_end == 0 || !kiln_event_is_packed (event))
    return;
  for (uint32_t i = 1; i < chain->count && chain->cut != KILN_CUT_STACK_SIZE; i++)
    if (i >= chain->inferred_end || !chain->inferred[i])
      chain->addresses[kept++] = chain->addresses[i];
    else if (event->sample_stack_user > 0)
      chain->cut = KILN_CUT_STACK_SIZE;
  chain->count = kept;
  chain->inferred_end = 0;
}

void
kiln_call_chain_add_deferred (KilnCallChain *chain,
                              const KilnBatchEntry *entry,
                              const PdWords *user_part,
                              const uint64_t *frames)
{
  bool has_user_leaf = chain->count > chain->n_kernel;
  uint64_t leaf = chain->addresses[0];

  chain->count = chain->n_kernel;
  chain->inferred_end = 0;
  check_depth (chain, entry->record.event, KILN_ROLE_PLAIN,
               append_recorded (chain, user_part, false));
  mend (chain, entry, frames);
  if (has_user_leaf)
    put_leaf (chain, leaf, false);
}
