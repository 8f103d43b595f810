#include "analysis/kiln-branches.h"

#include <math.h>

#include "profile/kiln-id-map.h"

/* Bits of KilnBranchStats.types: a conditional branch has two, so each later type is one up. */
enum
{
  BIT_CONDITIONAL = 1,
  BIT_BACKWARD = 2,
  BIT_CROSS_4K = 33,
  BIT_CROSS_2M,
  N_BITS
};

static const char *const type_names[N_BITS] = {
  [BIT_CONDITIONAL] = "COND_FWD",
  [BIT_BACKWARD] = "COND_BWD",
  "UNCOND",
  "IND",
  "CALL",
  "IND_CALL",
  "RET",
  "SYSCALL",
  "SYSRET",
  "COND_CALL",
  "COND_RET",
  "ERET",
  "IRQ",
  "SERROR",
  "NO_TX",
  [KILN_BRANCH_TYPE_EXTENDED + 1] = "FAULT_ALGN",
  "FAULT_DATA",
  "FAULT_INST",
  "ARCH_1",
  "ARCH_2",
  "ARCH_3",
  "ARCH_4",
  "ARCH_5",
  [BIT_CROSS_4K] = "CROSS_4K",
  [BIT_CROSS_2M] = "CROSS_2M",
};

void
kiln_branch_stats_add (KilnBranchStats *stats, const KilnBranch *branch, uint64_t times)
{
  stats->count += times;
  stats->judged += branch->flags & (KILN_BRANCH_PREDICTED | KILN_BRANCH_MISPREDICTED) ? times : 0;
  stats->mispredicted += branch->flags & KILN_BRANCH_MISPREDICTED ? times : 0;
  stats->aborted += branch->flags & KILN_BRANCH_ABORTED ? times : 0;
  stats->timed += branch->cycles ? times : 0;
  stats->cycles += branch->cycles * times;
  if (branch->type == 0)
    return;

  bool forward_condition = branch->type == BIT_CONDITIONAL && branch->forward;
  stats->types |= UINT64_C (1) << (forward_condition ? BIT_CONDITIONAL : branch->type % 32 + 1);
  if (branch->crosses_4k)
    stats->types |= UINT64_C (1) << (branch->crosses_2m ? BIT_CROSS_2M : BIT_CROSS_4K);
}

char *
kiln_branch_stats_format_types (const KilnBranchStats *stats)
{
  GString *text = g_string_new (NULL);

  for (int bit = 0; bit < N_BITS; bit++)
    if (stats->types >> bit & 1 && type_names[bit])
      g_string_append_printf (text, "%s%s", text->len ? " " : "", type_names[bit]);
  return g_string_free (text, FALSE);
}

double
kiln_ratio (uint64_t part, uint64_t whole)
{
  return whole ? (double) part / (double) whole : NAN;
}

void
kiln_string_add_item (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append (text, ", ");
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

KilnSpan
kiln_analysis_get_branches (const KilnAnalysis *analysis, uint32_t sample)
{
  const KilnProfile *profile = analysis->profile;
  uint64_t period;

  if (!profile->sample_branches
      || !kiln_analysis_weigh (analysis, &profile->samples[sample], &period))
    return (KilnSpan){ 0 };
  return profile->sample_branches[sample];
}

uint32_t
kiln_analysis_get_function_at (const KilnAnalysis *analysis, uint32_t address)
{
  const KilnAddress *row = &analysis->profile->addresses[address];

  return analysis->query->no_inline ? row->symbol : analysis->profile->frames[row->frame].function;
}

uint32_t
kiln_analysis_get_called_function (const KilnAnalysis *analysis, uint32_t address)
{
  const KilnProfile *profile = analysis->profile;
  const KilnFrame *frame = &profile->frames[profile->addresses[address].frame];

  while (frame->host != KILN_NONE)
    frame = &profile->frames[frame->host];
  return analysis->query->no_inline ? profile->addresses[address].symbol : frame->function;
}

bool *
kiln_analysis_mark_addresses (const KilnAnalysis *analysis, uint32_t function)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree bool *frames = g_new0 (bool, profile->n_frames + 1);
  bool *marks = g_new0 (bool, profile->n_addresses + 1);

  for (uint32_t i = 0; i < profile->n_frames && !analysis->query->no_inline; i++)
    frames[i] = profile->frames[i].function == function
                || (profile->frames[i].host != KILN_NONE && frames[profile->frames[i].host]);
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    marks[i] = profile->addresses[i].symbol == function || frames[profile->addresses[i].frame];
  return marks;
}

static int
compare_counts (gconstpointer left, gconstpointer right)
{
  const KilnHotBranch *a = left, *b = right;

  return (a->stats.count < b->stats.count) - (a->stats.count > b->stats.count);
}

GArray *
kiln_hot_branches_list (const KilnAnalysis *analysis, uint32_t function, KilnBranchStats *total)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree uint64_t *counts = g_new0 (uint64_t, profile->n_branches + 1);
  g_autofree bool *wanted =
      function == KILN_NONE ? NULL : kiln_analysis_mark_addresses (analysis, function);
  g_auto (KilnIdMap) known = { 0 };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (KilnHotBranch));

  *total = (KilnBranchStats){ 0 };
  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      KilnSpan span = kiln_analysis_get_branches (analysis, i);

      for (uint32_t j = 0; j < span.count; j++)
        counts[profile->branch_entries[span.first + j]]++;
    }
  for (uint32_t i = 0; i < profile->n_branches; i++)
    {
      const KilnBranch *branch = &profile->branches[i];

      if (counts[i] == 0)
        continue;
      kiln_branch_stats_add (total, branch, counts[i]);
      if (wanted && !wanted[branch->from] && !wanted[branch->to])
        continue;
      uint32_t row = kiln_id_map_intern (&known, branch->from, branch->to, rows->len);
      if (row == rows->len)
        g_array_append_vals (rows, &(KilnHotBranch){ branch->from, branch->to }, 1);
      kiln_branch_stats_add (&g_array_index (rows, KilnHotBranch, row).stats, branch, counts[i]);
    }
  g_array_sort (rows, compare_counts);
  while (rows->len > 0
         && 100
                    * kiln_ratio (g_array_index (rows, KilnHotBranch, rows->len - 1).stats.count,
                                  total->count)
                < analysis->query->percent_limit)
    g_array_set_size (rows, rows->len - 1);
  return rows;
}
