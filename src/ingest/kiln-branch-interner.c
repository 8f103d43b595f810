#include "ingest/kiln-branch-interner.h"

#define BRANCH_TYPE_SEE_NEW 15
#define KNOWN_BITS 14

/* Remembers the row of an entry as the file has it, for as long as the mappings stay the same. */
typedef struct
{
  uint64_t words[3];
  uint32_t version;
  uint32_t row;
} Known;

struct _KilnBranchInterner
{
  KilnProfileBuilder *builder;
  KilnStackInterner *addresses;
  uint64_t kernel_version;
  Known known[1 << KNOWN_BITS];
};

KilnBranchInterner *
kiln_branch_interner_new (KilnProfileBuilder *builder, KilnStackInterner *addresses)
{
  KilnBranchInterner *interner = g_new0 (KilnBranchInterner, 1);

  interner->builder = builder;
  interner->addresses = addresses;
  return interner;
}

void
kiln_branch_interner_free (KilnBranchInterner *interner)
{
  g_free (interner);
}

static uint32_t
add_end (const KilnBranchInterner *interner, const KilnBatchEntry *entry, uint64_t address)
{
  const KilnDso *kernel = entry->memory.kernel_image;
  bool is_high = address > INT64_MAX
                 || (kernel && kernel->id.map_start > 0 && address >= kernel->id.map_start);

  return kiln_stack_interner_add_address (
      interner->addresses, &entry->memory, address,
      is_high && !kiln_address_space_find (entry->memory.user, address), entry->jit_time);
}

static uint32_t
add_branch (const KilnBranchInterner *interner, const KilnBatchEntry *entry, PdBranch recorded)
{
  KilnBranch branch = {
    .cycles = recorded.cycles,
    .type = recorded.type == BRANCH_TYPE_SEE_NEW ? KILN_BRANCH_TYPE_EXTENDED + recorded.new_type
                                                 : recorded.type,
    .flags = (recorded.mispredicted ? KILN_BRANCH_MISPREDICTED : 0)
             | (recorded.predicted ? KILN_BRANCH_PREDICTED : 0)
             | (recorded.in_transaction ? KILN_BRANCH_IN_TRANSACTION : 0)
             | (recorded.aborted ? KILN_BRANCH_ABORTED : 0),
    .forward = recorded.to > recorded.from,
    .crosses_4k = (recorded.from ^ recorded.to) >> 12 != 0,
    .crosses_2m = (recorded.from ^ recorded.to) >> 21 != 0,
  };

  branch.from = add_end (interner, entry, recorded.from);
  branch.to = add_end (interner, entry, recorded.to);
  return kiln_profile_builder_intern_branch (interner->builder, &branch);
}

KilnSpan
kiln_branch_interner_add (KilnBranchInterner *interner,
                          const KilnBatchEntry *entry,
                          const PdSample *sample)
{
  GArray *entries = interner->builder->branch_entries;
  uint32_t count = sample->branches.count / 3;
  uint64_t user_version = kiln_memory_map_get_user_version (&entry->memory);
  KilnSpan span = { entries->len, 0 };

  if (interner->kernel_version != kiln_address_space_get_serial (entry->memory.kernel))
    {
      interner->kernel_version = kiln_address_space_get_serial (entry->memory.kernel);
      memset (interner->known, 0, sizeof interner->known);
    }
  g_array_set_size (entries, span.first + count);
  for (uint32_t i = 0; i < count; i++)
    {
      uint64_t words[3];

      memcpy (words, sample->branches.data + i * sizeof words, sizeof words);
      if (words[0] == 0 && words[1] == 0)
        continue; /* a slot that the hardware never filled */

      Known *known = &interner->known[(words[0] + (words[1] << 13) + (words[2] << 29))
                                          * UINT64_C (0x9e3779b97f4a7c15)
                                      >> (64 - KNOWN_BITS)];
      if (known->version != user_version || user_version == 0
          || memcmp (known->words, words, sizeof words) != 0)
        *known = (Known){ { words[0], words[1], words[2] },
                          user_version,
                          add_branch (interner, entry, pd_sample_get_branch (sample, i)) };
      g_array_index (entries, uint32_t, span.first + span.count++) = known->row;
    }
  g_array_set_size (entries, span.first + span.count);
  return span;
}
