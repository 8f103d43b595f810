/* Real recordings, and what perf itself says about them. */
#include "test-cli-output.h"

#define PERF "perf record -q -N --no-bpf-event -m 1024 -o perf.data "

/* Returns: (nullable): a workspace with perf.data, unless the test is skipped. */
static TestWorkspace *
record (const char *command)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "the right to record tracepoints",
                               PERF "-e sched:sched_waking -e syscalls:sys_enter_write true"))
    return NULL;
  test_workspace_run (workspace,
                      "cc -O1 -g -pthread \"$TESTS/time/waiting.c\" -o waiting && %s ./waiting",
                      command);
  return g_steal_pointer (&workspace);
}

static void
assert_agreement (const TestWorkspace *workspace, const char *what, int64_t least)
{
  g_autofree char *count = test_workspace_output (
      workspace, "python3 \"$TESTS/time/compare.py\" %s '" KILN_CLI "' perf.data", what);

  g_assert_cmpint (g_ascii_strtoll (count, NULL, 10), >=, least);
}

static void
test_waits (void)
{
  g_autoptr (TestWorkspace) workspace =
      record (PERF "-e sched:sched_switch -e sched:sched_waking -e syscalls:sys_enter_write "
                   "--switch-events --call-graph dwarf");

  if (!workspace)
    return;
  assert_cli (workspace,
              "waits" PICK ("[.waits[] | select(.period > 3e7 and (.stack | index(\"main\")) and "
                            ".kind != \"preempted\") | .stack[-1]] | unique"),
              "[\"[child]\",\"[lock]\",\"[pipe]\",\"[sleep]\"]");
  assert_cli (workspace,
              "waits" PICK ("[.places[] | select(.function == \"main\" and .waker_function == "
                            "\"feed\") | .kind] | unique"),
              "[\"lock\",\"pipe\"]");
  assert_agreement (workspace, "fields", 30);
}

static void
test_spans (void)
{
  g_autoptr (TestWorkspace) workspace = record (PERF "-R -c 1 -e 'raw_syscalls:*'");

  if (workspace)
    assert_agreement (workspace, "spans", 10);
}

static void
test_page_faults (void)
{
  g_autoptr (TestWorkspace) workspace = record (PERF "-d -c 1 -e page-faults");

  if (!workspace)
    return;

  g_autofree char *addresses =
      test_workspace_output (workspace, "perf script -i perf.data -F addr | sed 's/^ */0x/'");
  assert_cli (workspace, "events" PICK (".samples[].fields.addr"), g_strchomp (addresses));
  assert_cli (
      workspace,
      "events" PICK (
          "[.samples[].fields.mapping] | contains([\"[stack]\", \"libc.so\", \"/waiting\"])"),
      "true");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/with-perf/waits", test_waits);
  g_test_add_func ("/with-perf/spans", test_spans);
  g_test_add_func ("/with-perf/page-faults", test_page_faults);
  return g_test_run ();
}
