/* The annotate, branches and trace commands, read back by jq and Python's CSV reader. */
#include "test-workspace.h"

#define JSON(filter) " --format json | jq -r '[" filter "] | join(\" \")'"
#define CSV(filter)                                                                                \
  " --format csv | python3 \"$TESTS/annotate/csv-to-json.py\" | jq -r '[" filter "] | join(\" "    \
  "\")'"
#define STATUS " >/dev/null 2>&1 && echo 0 || echo $?"

static void
test_commands (void)
{
  static const char *const cases[][2] = {
    { "annotate calling" JSON (".lines, .instructions | map(.percent) | add | round"), "100 100" },
    { "annotate calling" JSON (
          "(.lines | map(.inclusive_percent) | add | round), .sources[0].state"),
      "100 missing" },
    { "annotate calling --percent-type hits-global" JSON (
          ".instructions | all(.percent - .self_samples / 30 | fabs < 1e-6)"),
      "true" },
    { "annotate calling -M intel --source-map \"$PWD/old=new\"" CSV (
          ".[0, 5].text | gsub(\" +\"; \" \") | ltrimstr(\" \")"),
      "mov $6, %ecx mov ecx, 0x6" },
    { "annotate calling --percent-limit 50 | grep -c branchy.S:", "2" },
    { "annotate calling --merge leaf" JSON ("(.lines | map(.self_samples) | add) == .self_samples, "
                                            ".self_samples == .inclusive_samples"),
      "true true" },
    { "branches" JSON (
          ".branches[0].from_function, .total_branches == (.branches | map(.count) | add)"),
      "nested true" },
    { "branches perf.data after_bottom --branch-history" CSV (
          ".[0].kind, (.[3] | .parent, .iterations, .cycles_per_iteration)"),
      "function 2 6 8" },
    { "branches perf.data after_bottom --branch-history | grep -m1 -o 'iterations: [0-9]*'",
      "iterations: 6" },
    { "trace perf.data after_example --sample 0 --max-blocks 3" JSON (
          ".samples[0].blocks[] | select(.ends_in_branch).total_cycles"),
      "24 31 55 68" },
    { "trace --max-blocks 1" CSV ("map(.sample) | unique | length"), "3000" },
    { "trace --sample 3000" STATUS, "2" },
    { "annotate calling --percent-type local" STATUS, "2" },
    { "annotate calling --source-map nowhere" STATUS, "2" },
    { "trace --sample 1 --symfs new" JSON (".samples[0].blocks | all(.gap)"), "true" },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "an x86-64 compiler and ptrace",
                               "mkdir old && cp \"$TESTS/annotate/branchy.S\" old && cc -g -static "
                               "-nostdlib old/branchy.S -o branchy && mv old new && '" STEP_BRANCHES
                               "' branchy 3000 perf.data"))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *output = test_workspace_output (workspace, "'" KILN_CLI "' %s", cases[i][0]);

      g_test_message ("%s", cases[i][0]);
      g_assert_cmpstr (g_strchomp (output), ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/commands/output", test_commands);
  return g_test_run ();
}
