#include <glib/gi18n-lib.h>
#include <math.h>

#include "annotate/kiln-annotation-private.h"

/* The eye cannot follow an arrow over more rows than this. */
#define LONGEST_ARROW 150

/* All the near jumps to one instruction share an arrow. */
typedef struct
{
  uint32_t first, last, target;
} Arrow;

static bool
is_near (const KilnAnnotation *self, uint32_t row)
{
  uint32_t target = self->instructions[row].target_row;

  return target != KILN_NONE && MAX (row, target) - MIN (row, target) <= LONGEST_ARROW;
}

static int
compare_lengths (gconstpointer left, gconstpointer right)
{
  const Arrow *a = left, *b = right;

  return (int) (a->last - a->first) - (int) (b->last - b->first);
}

static void
place_arrow (KilnAnnotation *self, const Arrow *arrow)
{
  uint32_t taken = 0, lane = 0;

  for (uint32_t i = arrow->first; i <= arrow->last; i++)
    taken |= self->instructions[i].lanes.up | self->instructions[i].lanes.down;
  while (taken >> lane & 1)
    lane++;
  if (lane == KILN_N_LANES)
    return;
  self->n_lanes = MAX (self->n_lanes, lane + 1);
  self->instructions[arrow->target].lanes.is_target = true;
  for (uint32_t i = arrow->first; i <= arrow->last; i++)
    {
      KilnInstruction *row = &self->instructions[i];

      row->lanes.up |= (i > arrow->first) << lane;
      row->lanes.down |= (i < arrow->last) << lane;
      row->lanes.turns |=
          (i == arrow->target || (row->target_row == arrow->target && is_near (self, i))) << lane;
    }
}

static void
add_arrows (KilnAnnotation *self)
{
  g_autoptr (GArray) arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));
  g_auto (KilnIdMap) known = { 0 };

  for (uint32_t i = 0; i < self->n_instructions; i++)
    {
      KilnInstruction *row = &self->instructions[i];

      row->target_row = row->target && row->flow != KILN_FLOW_CALL
                            ? kiln_annotation_find (self, row->target)
                            : KILN_NONE;
      if (!is_near (self, i))
        continue;
      uint32_t id = kiln_id_map_intern (&known, row->target_row, 0, arrows->len);
      if (id == arrows->len)
        g_array_append_vals (arrows, &(Arrow){ MIN (i, row->target_row), 0, row->target_row }, 1);
      g_array_index (arrows, Arrow, id).last = MAX (i, row->target_row);
    }
  g_array_sort (arrows, compare_lengths);
  for (uint32_t i = 0; i < arrows->len; i++)
    place_arrow (self, &g_array_index (arrows, Arrow, i));
}

/* A run goes from one entry's target to the next newer entry's source. One that starts or ends
 * outside one heading of the listing is left out, as its length is not known. */
static void
add_branch_stacks (KilnAnnotation *self, const uint32_t *rows)
{
  const KilnAnalysis *analysis = self->analysis;
  const KilnProfile *profile = analysis->profile;
  g_autofree uint32_t *section_starts = g_new0 (uint32_t, self->n_instructions);
  g_autofree int64_t *changes = g_new0 (int64_t, self->n_instructions + 1);

  for (uint32_t i = 1; i < self->n_instructions; i++)
    section_starts[i] = self->instructions[i].heading ? i : section_starts[i - 1];
  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      KilnSpan span = kiln_analysis_get_branches (analysis, i);

      for (uint32_t j = span.first; j < span.first + span.count; j++)
        {
          const KilnBranch *branch = &profile->branches[profile->branch_entries[j]];
          uint32_t end = rows[branch->from];

          if (end == KILN_NONE)
            continue;
          KilnJumpStats *jump = &self->jumps[end];
          kiln_branch_stats_add (&jump->taken, branch, 1);
          if (j + 1 == span.first + span.count || !analysis->measure->event->records_all_branches)
            continue;
          uint32_t start = rows[profile->branches[profile->branch_entries[j + 1]].to];
          if (start > end || start < section_starts[end])
            continue;
          changes[start]++;
          changes[end + 1]--;
          jump->left++;
          jump->run_instructions += branch->cycles ? end - start + 1 : 0;
          jump->run_cycles += branch->cycles;
        }
    }

  int64_t reached = 0;
  for (uint32_t i = 0; i < self->n_instructions; i++)
    self->jumps[i].reached = reached += changes[i];
}

void
kiln_annotation_add_jumps (KilnAnnotation *self, const uint32_t *rows)
{
  add_arrows (self);
  if (!self->analysis->profile->sample_branches)
    return;
  self->jumps = g_new0 (KilnJumpStats, self->n_instructions);
  add_branch_stacks (self, rows);
}

double
kiln_annotation_get_jump_figure (const KilnAnnotation *self,
                                 uint32_t instruction,
                                 KilnJumpFigure figure)
{
  if (!self->jumps)
    return NAN;

  const KilnJumpStats *jump = &self->jumps[instruction];
  switch (figure)
    {
    case KILN_JUMP_TAKEN_PERCENT:
      return self->instructions[instruction].flow == KILN_FLOW_CONDITIONAL
                 ? 100 * kiln_ratio (jump->left, jump->reached)
                 : NAN;
    case KILN_JUMP_MISPREDICTED_PERCENT:
      return 100 * kiln_ratio (jump->taken.mispredicted, jump->taken.judged);
    case KILN_JUMP_CYCLES:
      return kiln_ratio (jump->taken.cycles, jump->taken.timed);
    default:
      return kiln_ratio (jump->run_instructions, jump->run_cycles);
    }
}

char *
kiln_annotation_describe_jump (const KilnAnnotation *self, uint32_t instruction)
{
  const char *const formats[KILN_N_JUMP_FIGURES] = { _ ("taken %.0f%%"), _ ("mispredicted %.1f%%"),
                                                     _ ("%.1f cycles"), _ ("IPC %.2f") };
  GString *text = g_string_new (NULL);

  for (int i = 0; i < KILN_N_JUMP_FIGURES; i++)
    {
      double value = kiln_annotation_get_jump_figure (self, instruction, i);

      if (!isnan (value) && (value > 0 || i != KILN_JUMP_MISPREDICTED_PERCENT))
        kiln_string_add_item (text, formats[i], value);
    }
  return g_string_free (text, FALSE);
}
