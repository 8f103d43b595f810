#include <inttypes.h>
#include <math.h>

#include "analysis/kiln-branch-history.h"
#include "annotate/kiln-trace.h"
#include "test-recording.h"

static TestWorkspace *workspace;
static TestRecording *recording;

static bool
prepare (void)
{
  if (!recording
      && test_workspace_require (
          workspace, "an x86-64 compiler and ptrace",
          "cc -g -static -nostdlib \"$TESTS/annotate/branchy.S\" -o branchy && '" STEP_BRANCHES
          "' branchy 3000 perf.data"))
    recording = test_recording_load (workspace, NULL);
  return recording;
}

static bool
prepare_with_perf (void)
{
  return prepare () && test_workspace_require (workspace, "perf", "perf --version");
}

static uint64_t
address_of (uint32_t row)
{
  return recording->profile->addresses[row].address;
}

static void
assert_same_lines (const GString *ours, const char *command)
{
  test_workspace_write (workspace, "ours", ours->str);
  g_assert_cmpuint (ours->len, >, 0);

  g_autofree char *differences = test_workspace_output (workspace, "%s | head", command);
  g_assert_cmpstr (differences, ==, "");
}

static void
test_counts_equal_perf (void)
{
  if (!prepare_with_perf ())
    return;

  KilnBranchStats total;
  g_autoptr (GArray) rows = kiln_hot_branches_list (recording->analysis, KILN_NONE, &total);
  g_autoptr (GString) text = g_string_new (NULL);

  for (uint32_t i = 0; i < rows->len; i++)
    {
      const KilnHotBranch *row = &g_array_index (rows, KilnHotBranch, i);

      g_string_append_printf (text,
                              "0x%" PRIx64 " 0x%" PRIx64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                              address_of (row->from), address_of (row->to), row->stats.count,
                              row->stats.mispredicted, row->stats.cycles);
    }
  assert_same_lines (
      text,
      "perf script -i perf.data -F brstack | tr -s ' ' '\\n' | awk -F/ 'NF > 5 { k = $1 \" \" $2; "
      "n[k]++; m[k] "
      "+= $3 == \"M\"; c[k] += $6 } "
      "END { for (k in n) print k, n[k], m[k], c[k] }' | sort > theirs; sort ours | diff - theirs");
}

static void
append_block (GString *text, const KilnTrace *trace, const KilnBlock *block)
{
  g_autofree char *flags = kiln_block_format_flags (block);

  g_assert_null (block->gap);
  for (uint32_t i = 0; i < block->instructions.count; i++)
    g_string_append_printf (
        text, "%s%016" PRIx64, i ? "\n" : "",
        g_array_index (trace->instructions, KilnTracedInstruction, block->instructions.first + i)
            .address);
  if (block->branch)
    g_string_append_printf (text, " # %s %u cycles [%" PRIu64 "]", flags, block->branch->cycles,
                            block->total_cycles);
  if (!isnan (block->ipc))
    g_string_append_printf (text, " %.2f IPC", block->ipc);
  g_string_append_c (text, '\n');
}

static void
test_trace_equals_perf (void)
{
  if (!prepare_with_perf ())
    return;

  g_autoptr (GString) text = g_string_new (NULL);
  for (uint32_t i = 0; i < recording->profile->n_samples; i++)
    {
      g_autoptr (KilnTrace) trace = kiln_trace_new (recording->codebase, i, 0, KILN_SYNTAX_ATT);

      g_string_append (text, "sample\n");
      for (uint32_t j = 0; j < trace->blocks->len; j++)
        append_block (text, trace, &g_array_index (trace->blocks, KilnBlock, j));
    }

  g_autofree char *output = test_workspace_output (
      workspace, "perf script -i perf.data -G -F +brstackinsn | sed -nE "
                 "'s/^\\t([0-9a-f]{16})\\t[^#]*(# .*)?/\\1 \\2/p; s/.*not reaching sample.*/.../p; "
                 "s/.*made-up-cycles.*/sample/p' | sed 's/ *$//'");
  char *ours = text->str, *theirs = output;
  while (theirs)
    {
      const char *line = strsep (&theirs, "\n");

      /* Older versions of perf stop short of the sample at a branch that was not taken. */
      if (!g_str_equal (line, "..."))
        g_assert_cmpstr (ours ? strsep (&ours, "\n") : NULL, ==, line);
      else
        while (ours && *ours == '0')
          g_assert_null (strchr (strsep (&ours, "\n"), '#'));
    }
  g_assert_null (ours);
}

static void
test_worked_example (void)
{
  if (!prepare ())
    return;

  g_autoptr (GArray) samples = kiln_trace_list_samples (
      recording->analysis, test_recording_find (recording, "after_example"));
  g_autoptr (KilnTrace) trace = kiln_trace_new (
      recording->codebase, g_array_index (samples, uint32_t, 0), 3, KILN_SYNTAX_ATT);
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_cmpuint (trace->blocks->len, ==, 5);
  for (uint32_t i = 0; i < 4; i++)
    {
      const KilnBlock *block = &g_array_index (trace->blocks, KilnBlock, i);

      g_string_append_printf (text, "%u %" PRIu64 " %.2f; ", block->instructions.count,
                              block->total_cycles, block->ipc);
    }
  g_assert_cmpstr (text->str, ==, "1 24 nan; 6 31 0.86; 2 55 0.08; 4 68 0.31; ");
}

/* Returns: the notes of the loops in function @loop, on the heaviest path to function @after. */
static char *
describe_loops (const char *after, const char *loop)
{
  uint32_t n_roots, function = test_recording_find (recording, loop);
  g_autoptr (GArray) nodes = kiln_branch_history_build (
      recording->analysis, test_recording_find (recording, after), &n_roots, NULL);
  GString *text = g_string_new (NULL);

  g_assert_cmpuint (n_roots, ==, 1);
  for (const KilnHistoryNode *node = (KilnHistoryNode *) nodes->data; node->n_children > 0;)
    {
      node = &g_array_index (nodes, KilnHistoryNode, node->first_child);
      if (node->kind != KILN_HISTORY_BRANCH
          || recording->profile->addresses[node->from].symbol != function
          || node->loop == KILN_LOOP_NONE)
        continue;
      g_autofree char *note = kiln_history_node_describe_from (node);
      g_string_append_printf (text, "(%s)", note);
    }
  return g_string_free (text, FALSE);
}

static void
test_six_trips (void)
{
  static const char *const cases[][3] = {
    { "after_bottom", "bottom_tested", "(cycles: 8, iterations: 6, cycles per iteration: 8)*" },
    { "after_entered", "entered_at_test", "(cycles: *, iterations: 6, cycles per iteration: *)" },
    { "after_top", "top_tested", "(cycles: *, iterations: 6, cycles per iteration: *)" },
    { "after_calling", "calling", "(cycles: *, iterations: 6, cycles per iteration: *)" },
    { "after_nested", "nested", "(*iterations: 6,*)(*iterations: 3,*)(*iterations: 6,*)" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases) && prepare (); i++)
    {
      g_autofree char *notes = describe_loops (cases[i][0], cases[i][1]);

      g_test_message ("%s: %s", cases[i][1], notes);
      g_assert_true (g_pattern_match_simple (cases[i][2], notes));
      g_assert_null (strstr (notes, "at least"));
    }
}

/* No loop that is said to be whole may have any other length, wherever the record cuts it. */
static void
test_whole_history (void)
{
  if (!prepare ())
    return;

  uint32_t n_roots, n_callers = 0, n_parts = 0;
  g_autoptr (GArray) array =
      kiln_branch_history_build (recording->analysis, KILN_NONE, &n_roots, NULL);
  const KilnHistoryNode *nodes = (KilnHistoryNode *) array->data;

  for (uint32_t i = 0; i < array->len; i++)
    {
      const KilnHistoryNode *node = &nodes[i];
      uint64_t below = 0;

      if (i < n_roots)
        g_assert_cmpuint (node->cost.period, ==,
                          recording->analysis->functions[node->function].self.period);
      for (uint32_t j = 0; j < node->n_children; j++)
        below += nodes[node->first_child + j].cost.samples;
      g_assert_cmpuint (below, <=, node->cost.samples);
      if (node->loop == KILN_LOOP_WHOLE && node->trips != 6 * node->cost.samples)
        {
          g_assert_cmpuint (node->trips, ==, 3 * node->cost.samples);
          g_assert_cmpuint (recording->profile->addresses[node->from].symbol, ==,
                            test_recording_find (recording, "nested"));
        }
      g_assert_cmpuint (node->trips, <=, 6 * node->cost.samples);
      n_callers += node->kind == KILN_HISTORY_CALLER;
      n_parts += node->loop == KILN_LOOP_PART;
    }
  g_assert_cmpuint (n_callers, >, 0);
  g_assert_cmpuint (n_parts, >, 0);
}

static void
test_figures_in_annotation (void)
{
  if (!prepare ())
    return;

  g_autoptr (KilnAnnotation) annotation = test_recording_annotate (recording, "bottom_tested");
  const KilnJumpStats *jump = &annotation->jumps[5];

  g_assert_true (g_str_has_prefix (annotation->instructions[5].text, "jne "));
  g_assert_cmpuint (annotation->instructions[5].target_row, ==, 2);
  g_assert_cmpuint (annotation->instructions[3].lanes.up & annotation->instructions[3].lanes.down,
                    ==, 1);
  g_assert_cmpfloat_with_epsilon (kiln_ratio (jump->left, jump->reached), 5.0 / 6, 0.02);
  g_assert_cmpfloat (kiln_ratio (jump->taken.cycles, jump->taken.timed), ==, 8);
  g_assert_cmpfloat_with_epsilon (kiln_ratio (jump->run_instructions, jump->run_cycles),
                                  (6 + 4 * 4) / 40.0, 0.02);
}

static void
test_notes (void)
{
  KilnHistoryNode node = { KILN_HISTORY_BRANCH };

  kiln_branch_stats_add (&node.stats, &(KilnBranch){ .crosses_4k = true }, 997);
  g_autofree char *silent_to = kiln_history_node_describe_to (&node);
  g_autofree char *silent_from = kiln_history_node_describe_from (&node);
  g_assert_cmpstr (silent_to, ==, "");
  g_assert_cmpstr (silent_from, ==, "");

  kiln_branch_stats_add (
      &node.stats, &(KilnBranch){ .type = 1, .flags = KILN_BRANCH_PREDICTED, .forward = true }, 2);
  kiln_branch_stats_add (&node.stats,
                         &(KilnBranch){ .type = 6,
                                        .flags = KILN_BRANCH_MISPREDICTED | KILN_BRANCH_ABORTED,
                                        .crosses_4k = true,
                                        .crosses_2m = true },
                         1);
  g_autofree char *to = kiln_history_node_describe_to (&node);
  g_assert_cmpstr (to, ==, "COND_FWD RET CROSS_2M, predicted 66.7%, aborted 0.1%");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/branches/counts-equal-perf", test_counts_equal_perf);
  g_test_add_func ("/branches/trace-equals-perf", test_trace_equals_perf);
  g_test_add_func ("/branches/worked-example", test_worked_example);
  g_test_add_func ("/branches/six-trips", test_six_trips);
  g_test_add_func ("/branches/whole-history", test_whole_history);
  g_test_add_func ("/branches/figures-in-annotation", test_figures_in_annotation);
  g_test_add_func ("/branches/notes", test_notes);

  workspace = test_workspace_new ();
  int status = g_test_run ();
  g_clear_pointer (&recording, test_recording_free);
  test_workspace_free (workspace);
  return status;
}
