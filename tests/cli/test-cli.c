/* kiln-cli as its users run it, on recordings made by perf. */
#include "test-workspace.h"
#include <stdint.h>

#define KILN "'" KILN_CLI "'"
#define BUILD "cc -D_GNU_SOURCE -O1 -pthread \"$TESTS/cli/workload.c\" -o workload "
#define PERF "perf record -q -N --no-bpf-event --sample-cpu -o perf.data "
#define RECORD PERF "-e cpu-clock:u -F 1500 "
#define GERMAN "LOCPATH=$PWD LC_ALL=de_DE.UTF-8 "
/* Prints what a filter of jq makes of the command's JSON. */
#define PICK(filter) " --format json | jq -r '" filter "'"
#define KINDS PICK ("[.diagnostics[].kind] - [\"lost-samples\"] | sort | join(\" \")")

static void
assert_output (const TestWorkspace *workspace, const char *command, const char *expected)
{
  g_autofree char *output = test_workspace_output (workspace, "%s", command);

  g_assert_cmpstr (g_strchomp (output), ==, expected);
}

static void
assert_status (const TestWorkspace *workspace, const char *arguments, const char *status)
{
  g_autofree char *command = g_strdup_printf (
      KILN " %s >/dev/null 2>errors && echo 0 || { echo $?; test -s errors; }", arguments);

  assert_output (workspace, command, status);
}

/* Returns: (nullable): a workspace with perf.data, unless the test is skipped. */
static TestWorkspace *
record (const char *compiler_flags, const char *perf_options)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace))
    return NULL;
  test_workspace_run (workspace, BUILD "%s && " RECORD "%s ./workload", compiler_flags,
                      perf_options);
  return g_steal_pointer (&workspace);
}

static void
test_usage (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_write (workspace, "notes.txt", "This is not a recording of anything.\n");
  assert_status (workspace, "--help", "0");
  assert_status (workspace, "help diff", "0");
  assert_status (workspace, "explain --event-name cycles:Pu", "0");
  assert_status (workspace, "report", "1");
  assert_status (workspace, "report notes.txt", "1");
  assert_status (workspace, "", "2");
  assert_status (workspace, "frobnicate", "2");
  assert_status (workspace, "callers", "2");
  assert_status (workspace, "report --format xml", "2");
  assert_status (workspace, "report -i a b", "2");
  assert_status (workspace, "diff a b c", "2");
  assert_status (workspace, "export", "2");
  assert_output (workspace, "readelf -d " KILN " | grep -c -e gtk -e pango || true", "0");
}

static void
test_equals_perf (gconstpointer call_graph)
{
  g_autoptr (TestWorkspace) workspace = record ("-g -fno-omit-frame-pointer", call_graph);

  if (!workspace)
    return;
  test_workspace_run (workspace, "python3 \"$TESTS/cli/compare-with-perf.py\" " KILN " perf.data");
  if (strstr (call_graph, "dwarf"))
    assert_output (workspace, KILN " info" KINDS, "");
}

static void
test_commands (void)
{
  g_autoptr (TestWorkspace) workspace = record ("-g", "--call-graph dwarf");

  if (!workspace)
    return;
  assert_output (workspace, KILN " callers descend" PICK ("[.callers[].name] | sort | join(\" \")"),
                 "descend work");
  assert_output (
      workspace,
      KILN " explain perf.data work" PICK (".inclusive_samples > 0 and .inclusive_samples == "
                                           ".own_samples + .inlined_samples + .callee_samples"),
      "true");
  assert_output (
      workspace,
      KILN " tree --inverted -i perf.data" PICK ("([.nodes[].self_period] | add) == .total_period"),
      "true");
  assert_output (workspace,
                 KILN " export - --format folded --focus tuned < perf.data | cut -d' ' -f1",
                 "tuned");
  assert_output (workspace,
                 KILN " export -o a.png && " KILN
                      " export -o a.pdf && head -qc 4 a.png a.pdf | tail -c 7",
                 "PNG%PDF");
  assert_output (workspace,
                 KILN
                 " report -o a.json && cp perf.data b.data && " KILN " report perf.data b.data"
                 " --format json | jq --slurpfile a a.json '.total_samples / $a[0].total_samples'",
                 "2");
  assert_output (workspace,
                 KILN " export --format folded --icicle 2>&1 >/dev/null | grep -c icicle", "1");
  assert_output (workspace,
                 KILN " export --format folded --own-code --not-own workload --own libc.so.6 "
                      "| grep -c work || true",
                 "0");
  assert_status (workspace, "callers nothing_like_it", "1");
  assert_status (workspace, "report --event off-cpu", "1");
  assert_status (workspace, "report -o ./perf.data", "1");
  assert_status (workspace, "report -o /dev/full", "1");
  assert_status (workspace, "report", "0");
  if (test_workspace_require (workspace, "go tool pprof", "go tool -n pprof"))
    assert_output (workspace,
                   KILN " export -o a.pb.gz && go tool pprof -top -lines a.pb.gz | grep -cm1 "
                        "'steady .*workload.c:[1-9]'",
                   "1");
}

static void
test_health (void)
{
  /* Linked statically, so that it does not matter whether the C library's names are installed. */
  g_autoptr (TestWorkspace) workspace = record ("-static -fomit-frame-pointer", "-g");

  if (!workspace)
    return;
  assert_output (workspace, KILN " info" KINDS, "broken-frame-pointers missing-debug-info");
  assert_output (workspace, RECORD "./workload && strip workload && " KILN " info" KINDS,
                 "missing-symbols no-call-stacks");
  assert_output (workspace, BUILD "-DWEIGHT=2 && " KILN " info" KINDS,
                 "binary-changed no-call-stacks");
  assert_output (workspace, "rm workload && " KILN " info" KINDS, "missing-binary no-call-stacks");
}

static void
test_decimal_comma (void)
{
  const char *const commands[] = { "info --format json",     "explain --format json",
                                   "report --format csv",    "tree --format json",
                                   "export --format folded", "export --format speedscope" };
  g_autoptr (TestWorkspace) workspace = record ("", "-g");

  if (!workspace
      || !test_workspace_require (workspace, "a German locale",
                                  "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8"))
    return;
  test_workspace_run (workspace, GERMAN KILN " report | grep -q '[0-9],[0-9][^0-9]*%%'");
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    test_workspace_run (workspace, KILN " %s >plain && " GERMAN KILN " %s | cmp - plain",
                        commands[i], commands[i]);
}

static void
test_waiting (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "a perf that may trace the scheduler",
                               PERF "-e sched:sched_switch true"))
    return;
  test_workspace_run (workspace, BUILD
                      "-g && " PERF
                      "-e sched:sched_switch --switch-events --call-graph dwarf ./workload nap");

  g_autofree char *waits = test_workspace_output (
      workspace, "%s",
      KILN " report --event off-cpu" PICK (
          "[.functions[] | select(.name | endswith(\"_nap\"))] | map(.inclusive_period / 1e6 | "
          "floor) + map(.name) | join(\" \")"));
  char *rest = waits;
  uint64_t first = g_ascii_strtoull (rest, &rest, 10), second = g_ascii_strtoull (rest, &rest, 10);

  /* A busy machine may wake the program late, but never early. */
  g_assert_cmpstr (rest, ==, " long_nap short_nap\n");
  g_assert_true (first >= 295 && first < 400);
  g_assert_true (second >= 95 && second < 200);
}

static void
test_regression (void)
{
  g_autoptr (TestWorkspace) workspace = record ("-g", "--call-graph dwarf -o old.data");

  if (!workspace)
    return;
  test_workspace_run (workspace, "mkdir new && cd new && " BUILD "-g -DWEIGHT=8 && " RECORD
                                 "--call-graph dwarf ./workload");
  assert_output (workspace,
                 KILN " diff old.data new/perf.data" PICK (
                     ".functions[] | select(.significant and .delta > 10) | .name"),
                 "tuned");
  assert_status (workspace, "diff old.data new/perf.data --shares --fail-above 10", "3");
  assert_status (workspace, "diff old.data new/perf.data --shares --fail-above 95 --function work",
                 "0");
  assert_status (workspace, "diff new/perf.data old.data --fail-above 0 --function tuned", "0");
  assert_status (workspace,
                 "diff old.data old.data --against new/perf.data new/perf.data --function tuned "
                 "--fail-above 10",
                 "3");
  assert_status (workspace, "diff old.data --against", "2");
  assert_output (workspace,
                 KILN " diff old.data new/perf.data -o a.md && grep -m1 -o '` [a-z]* `' a.md",
                 "` tuned `");
  assert_status (workspace, "diff old.data old.data --fail-above 0 --format svg", "0");
  assert_output (
      workspace,
      KILN " diff old.data new/perf.data --absolute -o a.svg && grep -c '>▲ Costs more<' a.svg",
      "1");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cli/usage", test_usage);
  g_test_add_data_func ("/cli/equals-perf/dwarf", "--call-graph dwarf", test_equals_perf);
  g_test_add_data_func ("/cli/equals-perf/frame-pointer", "-g", test_equals_perf);
  g_test_add_func ("/cli/commands", test_commands);
  g_test_add_func ("/cli/health", test_health);
  g_test_add_func ("/cli/decimal-comma", test_decimal_comma);
  g_test_add_func ("/cli/waiting", test_waiting);
  g_test_add_func ("/cli/regression", test_regression);
  return g_test_run ();
}
