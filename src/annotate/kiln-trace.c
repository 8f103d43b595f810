#include "annotate/kiln-trace.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LONGEST_BLOCK 16384 /* bytes */

static void
instruction_clear (gpointer data)
{
  KilnTracedInstruction *instruction = data;

  g_free (instruction->text);
  g_free (instruction->target_name);
}

/* Returns: (nullable): why the block cannot be decoded. */
static const char *
decode_block (KilnTrace *self, KilnCodebase *codebase, const KilnBlock *block, KilnSyntax syntax)
{
  const KilnAddress *start = &codebase->profile->addresses[block->start];
  const KilnAddress *end = &codebase->profile->addresses[block->end];
  const char *skipped = _ ("Code ran here whose branches were not recorded");
  KilnDecoded decoded;

  if (start->binary != end->binary || end->address - start->address > LONGEST_BLOCK)
    return skipped;

  const KilnCode *code = kiln_codebase_open (codebase, start->binary, NULL);
  if (code)
    kiln_code_enter (code, start->address);
  for (uint64_t address = start->address; address <= end->address; address += decoded.size)
    {
      KilnTracedInstruction instruction = { address };

      if (!code || !kiln_code_decode (code, address, syntax, &decoded, &instruction.target_name))
        return _ ("The code was not found");
      instruction.text = g_strdup (decoded.text);
      g_array_append_val (self->instructions, instruction);
      if (address == end->address)
        return NULL;
      /* A call to the next instruction only fetches its address, and is not recorded. */
      if (decoded.flow > KILN_FLOW_CONDITIONAL && decoded.flow != KILN_FLOW_INVALID
          && decoded.target != address + decoded.size)
        return skipped;
    }
  return _ ("The code does not match the recorded branches");
}

static void
add_block (
    KilnTrace *self, KilnCodebase *codebase, KilnBlock block, bool straight, KilnSyntax syntax)
{
  uint32_t cycles = block.branch ? block.branch->cycles : 0;
  bool first = self->blocks->len == 0;

  block.instructions.first = self->instructions->len;
  block.gap = straight || first ? decode_block (self, codebase, &block, syntax)
                                : _ ("Only some kinds of branch were recorded");
  if (block.gap)
    g_array_set_size (self->instructions, block.instructions.first);
  block.instructions.count = self->instructions->len - block.instructions.first;
  block.total_cycles =
      cycles
      + (first ? 0 : g_array_index (self->blocks, KilnBlock, self->blocks->len - 1).total_cycles);
  block.ipc = first || block.gap ? NAN : kiln_ratio (block.instructions.count, cycles);
  g_array_append_val (self->blocks, block);
}

KilnTrace *
kiln_trace_new (KilnCodebase *codebase, uint32_t sample, uint32_t max_blocks, KilnSyntax syntax)
{
  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (codebase);
  const KilnProfile *profile = codebase->profile;
  KilnSpan span = profile->sample_branches ? profile->sample_branches[sample] : (KilnSpan){ 0 };
  uint32_t sampled = profile->stacks[profile->samples[sample].stack].address;
  bool straight = profile->events[profile->samples[sample].event].records_all_branches;
  const KilnBranch *older = NULL;
  KilnTrace *self = g_new (KilnTrace, 1);

  self->blocks = g_array_new (FALSE, FALSE, sizeof (KilnBlock));
  self->instructions = g_array_new (FALSE, FALSE, sizeof (KilnTracedInstruction));
  g_array_set_clear_func (self->instructions, instruction_clear);
  for (uint32_t i = max_blocks && max_blocks < span.count ? max_blocks + 1 : span.count; i-- > 0;)
    {
      const KilnBranch *branch = &profile->branches[profile->branch_entries[span.first + i]];

      add_block (self, codebase,
                 (KilnBlock){ older ? older->to : branch->from, branch->from, branch }, straight,
                 syntax);
      older = branch;
    }
  if (older && older->from != sampled && !(older->flags & KILN_BRANCH_ABORTED))
    add_block (self, codebase, (KilnBlock){ older->to, sampled }, straight, syntax);
  return self;
}

void
kiln_trace_free (KilnTrace *self)
{
  g_array_unref (self->blocks);
  g_array_unref (self->instructions);
  g_free (self);
}

GArray *
kiln_trace_list_samples (const KilnAnalysis *analysis, uint32_t function)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree bool *wanted =
      function == KILN_NONE ? NULL : kiln_analysis_mark_addresses (analysis, function);
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period)
        && (!wanted || wanted[profile->stacks[profile->samples[i].stack].address]))
      g_array_append_val (samples, i);
  return samples;
}

char *
kiln_block_format_flags (const KilnBlock *block)
{
  uint8_t flags = block->branch ? block->branch->flags : 0;

  return g_strchomp (g_strconcat (flags & KILN_BRANCH_PREDICTED ? "PRED " : "",
                                  flags & KILN_BRANCH_MISPREDICTED ? "MISPRED " : "",
                                  flags & KILN_BRANCH_IN_TRANSACTION ? "INTX " : "",
                                  flags & KILN_BRANCH_ABORTED ? "ABORT" : "", NULL));
}
