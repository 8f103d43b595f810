/* Other tools' profiles: samples with known contents, and files fresh from their real writers. */
#include "test-workspace.h"

#define KILN "'" KILN_CLI "'"
#define FOLD KILN " export --format folded "
#define SAMPLES "\"$TESTS\"/import/samples/"

static void
assert_output (const TestWorkspace *workspace, const char *command, const char *expected)
{
  g_autofree char *output = test_workspace_output (workspace, "%s", command);

  g_assert_cmpstr (g_strchomp (output), ==, expected);
}

static void
assert_same (const TestWorkspace *workspace, const char *command, const char *other)
{
  g_autofree char *expected = test_workspace_output (workspace, "%s", other);

  g_assert_cmpstr (g_strchomp (expected), !=, "");
  assert_output (workspace, command, expected);
}

static void
test_samples (void)
{
  static const char *const cases[][2] = {
    { "stacks.folded",
      "main;operator new(unsigned long) 2\nmain;parse 10\nmain;parse;next_token 30\n"
      "main;parse;next_token;hash 3\nmain;parse;read 5" },
    { "stacks.folded --no-inline --focus parse", "parse 43\nparse;read 5" },
    { "script.txt", "[libnode.so];fib 250\nmain;parse(char const*);hash 500\nvfs_read 125" },
    { "script.txt --no-inline --comms 'Worker 1' --tid 101 --cpu 2",
      "main;parse(char const*) 500" },
    { "speedscope.json", "main 2015000\nmain;f 2030000" },
    { "node.cpuprofile", "<anonymous> (a b.js:1) 100000\n<anonymous> (a b.js:1);fib 400000" },
    { "node.cpuprofile --event idle", "(idle) 300000" },
    { "cpu.pprof", "main;parse 10\nmain;parse;next_token 30\nmain;parse;read 5" },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *command = g_strconcat (FOLD SAMPLES, cases[i][0], NULL);

      assert_output (workspace, command, cases[i][1]);
    }
  test_workspace_run (workspace,
                      "for f in " SAMPLES "*; do " FOLD "\"$f\" >plain && gzip <\"$f\" | " FOLD
                      "- | cmp - plain || exit 1; done");
}

static void
test_odd_text (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  assert_output (workspace,
                 "printf '\\357\\273\\277a;b\\t1\\r\\n\\r\\na;bc  2\\r\\na 3' | " FOLD "-",
                 "a 3\na;b 1\na;bc 2");
  assert_output (workspace, "printf 'a 2\\nb 0.25\\n' | " FOLD "-", "a 2000\nb 250");
  assert_output (workspace, "printf 'a 2\\nb -1\\nc 1\\n' | " KILN " info - | grep -c 'line 2'",
                 "1");
  assert_output (workspace, "printf 'a 1 2\\nb 3 4\\n' | " FOLD "- 2>&1 | grep -c 'two weights'",
                 "1");
  assert_output (workspace,
                 "head -c 200 " SAMPLES "node.cpuprofile | " FOLD "- 2>&1 | grep -c 'cut off'",
                 "1");
}

/* Weights may be nanoseconds, so even a large change proves nothing; several runs do. */
static void
test_no_significance (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_run (workspace,
                      "for n in 1000 1010 1020 2000 2010 2020; do echo \"main;f $n\" >$n; done");
  assert_output (
      workspace,
      KILN " diff 1000 2000 --format json | grep -c 'significant[a-z_]*\": true' || true", "0");
  assert_output (workspace, KILN " diff 1000 2000 | head -1",
                 "Before and after: weight 1,000 → 2,000 (+100%).");
  assert_output (workspace, KILN " diff 1??? --against 2??? | head -1",
                 "Costs more, beyond noise: weight 1,010 → 2,010 (+99%).");
}

static void
test_perf (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace))
    return;
  test_workspace_run (
      workspace,
      "cc -D_GNU_SOURCE -O1 -fno-omit-frame-pointer -pthread \"$TESTS/cli/workload.c\" -o w && "
      "perf record -q -N --no-bpf-event -e cpu-clock:u -F 999 -g -o perf.data ./w && "
      "perf script --no-inline >script.txt && " KILN " export -o a.pb.gz && " KILN
      " export -o a.json");
  assert_same (workspace, FOLD "a.pb.gz", FOLD "perf.data");
  assert_same (workspace, FOLD "a.json", FOLD "perf.data");
  assert_same (workspace, FOLD "perf.data | " FOLD "-", FOLD "perf.data");
  assert_same (workspace, FOLD "script.txt --focus work --dsos w",
               FOLD "perf.data --no-repair --focus work --dsos w");
}

static void
test_go (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "Go", "go version"))
    return;
  test_workspace_run (workspace, "go run \"$TESTS/import/spin.go\"");
  assert_same (workspace,
               KILN " report cpu.pprof --format json | jq -r '.functions[] | \"\\(.name) "
                    "\\(.self_period) \\(.inclusive_period)\"' | sort",
               "go tool pprof -top -nodefraction=0 -unit=ns cpu.pprof | awk '$2 ~ /[0-9]%$/ { "
               "printf \"%s %d %d\\n\", $6, $1, $4 }' | sort");
  assert_same (workspace,
               FOLD
               "heap.pprof --event alloc_space | awk '{ sum += $NF } END { printf \"%dB\", sum }'",
               "go tool pprof -top -alloc_space -unit=B heap.pprof | awk '/^Showing nodes/ { print "
               "$(NF - 1) }'");
}

static void
test_node (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "Node", "node --version"))
    return;
  test_workspace_write (
      workspace, "a.js",
      "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\nfib(34);\n");
  test_workspace_run (workspace, "node --cpu-prof --cpu-prof-name=a.cpuprofile a.js");
  assert_same (workspace,
               KILN " report a.cpuprofile --format json | jq '.functions[] | select(.name == "
                    "\"fib\") | .self_samples'",
               "jq '[.nodes[] | select(.callFrame.functionName == \"fib\") | .id] as $fib"
               " | [.samples[] | select(IN($fib[]))] | length' a.cpuprofile");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/import/samples", test_samples);
  g_test_add_func ("/import/odd-text", test_odd_text);
  g_test_add_func ("/import/no-significance", test_no_significance);
  g_test_add_func ("/import/perf", test_perf);
  g_test_add_func ("/import/go", test_go);
  g_test_add_func ("/import/node", test_node);
  return g_test_run ();
}
