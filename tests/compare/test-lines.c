/* Lines are matched across an edit, with and without the earlier source. */
#include "test-workspace.h"

#define KILN "'" KILN_CLI "'"
#define LOOP(step) "  for (int i = 0; i < 20000000; i++) x " step ";\n"
#define START "volatile int x;\nint main (void) {\n"

static void
assert_pairs (const TestWorkspace *workspace)
{
  g_autofree char *pairs = test_workspace_output (
      workspace,
      KILN " diff a.data b.data --function main --format json | jq -r '.lines[]"
           " | select(.base_samples + .new_samples > 5) | \"\\(.base_line)>\\(.new_line)\"'");

  g_assert_cmpstr (pairs, ==, "3>5\n4>null\n5>6\n6>7\n");
}

static void
test_edit (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace))
    return;
  /* Two comments come, the second loop goes, and the last is changed. */
  test_workspace_write (workspace, "a.c",
                        START LOOP ("+= i") LOOP ("|= i") LOOP ("^= i") LOOP ("*= i") "}\n");
  test_workspace_write (workspace, "b.c",
                        "// one\n" START "// two\n" LOOP ("+= i") LOOP ("^= i")
                            LOOP ("-= i") "}\n");
  test_workspace_run (workspace,
                      "for p in a b; do cc -g $p.c -o $p && perf record -q -N --no-bpf-event "
                      "-e cpu-clock:u -F 10000 -g -o $p.data ./$p || exit 1; done");
  assert_pairs (workspace);
  test_workspace_run (workspace, "cp b.c a.c");
  assert_pairs (workspace);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lines/edit", test_edit);
  return g_test_run ();
}
