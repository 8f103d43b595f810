/* The annotate, branches and trace commands, read back by Python's JSON and CSV readers. */
#include "test-workspace.h"

#define JSON(expression)                                                                           \
  " --format json | python3 -c 'import json, sys; d = json.load(sys.stdin); print(" expression ")" \
  "'"
#define CSV(expression)                                                                            \
  " --format csv | python3 -c 'import csv, sys; d = list(csv.DictReader(sys.stdin)); "             \
  "print(" expression ")'"
#define STATUS " >/dev/null 2>&1 && echo 0 || echo $?"

static void
test_commands (void)
{
  static const char *const cases[][2] = {
    { "annotate calling" JSON (
          "*[round(sum(r[\"percent\"] for r in d[k])) for k in (\"lines\", \"instructions\")]"),
      "100 100" },
    { "annotate calling" JSON ("round(sum(r[\"inclusive_percent\"] for r in d[\"lines\"])), "
                               "d[\"sources\"][0][\"state\"]"),
      "100 missing" },
    { "annotate calling --percent-type hits-global" JSON (
          "all(abs(r[\"percent\"] - r[\"self_samples\"] / 30) < 1e-6 for r in "
          "d[\"instructions\"])"),
      "True" },
    { "annotate calling -M intel --source-map \"$PWD/old=new\"" CSV (
          "*[\" \".join(d[i][\"text\"].split()) for i in (0, 5)]"),
      "mov $6, %ecx mov ecx, 0x6" },
    { "annotate calling --percent-limit 50 | grep -c branchy.S:", "2" },
    { "annotate calling --merge leaf" JSON ("sum(r[\"self_samples\"] for r in d[\"lines\"]) == "
                                            "d[\"self_samples\"] == d[\"inclusive_samples\"]"),
      "True" },
    { "branches" JSON ("d[\"branches\"][0][\"from_function\"], d[\"total_branches\"] == "
                       "sum(b[\"count\"] for b in d[\"branches\"])"),
      "nested True" },
    { "branches perf.data after_bottom --branch-history" CSV (
          "d[0][\"kind\"], *[d[3][k] for k in (\"parent\", \"iterations\", "
          "\"cycles_per_iteration\")]"),
      "function 2 6 8" },
    { "branches perf.data after_bottom --branch-history | grep -m1 -o 'iterations: [0-9]*'",
      "iterations: 6" },
    { "trace perf.data after_example --sample 0 --max-blocks 3" JSON (
          "*[b[\"total_cycles\"] for b in d[\"samples\"][0][\"blocks\"] if b[\"ends_in_branch\"]]"),
      "24 31 55 68" },
    { "trace --max-blocks 1" CSV ("len({r[\"sample\"] for r in d})"), "3000" },
    { "trace --sample 3000" STATUS, "2" },
    { "annotate calling --percent-type local" STATUS, "2" },
    { "annotate calling --source-map nowhere" STATUS, "2" },
    { "trace --sample 1 --symfs new" JSON (
          "all(b[\"gap\"] for b in d[\"samples\"][0][\"blocks\"])"),
      "True" },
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
