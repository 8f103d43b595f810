/* Recordings that the installed perf makes of a program whose stacks are known. */
#include "test-stacks.h"

#define COMPILE "gcc -O2 -g -pthread -fno-ipa-cp -fno-ipa-icf $TESTS/load/programs/awkward.c "
#define RECORD_CHAINS "perf record -q -N --no-bpf-event -e cpu-clock:u -F 1000 -g -o perf.data "
#define RECORD                                                                                     \
  "perf record -q -N --no-bpf-event -e cpu-clock:u -F 1000 -m 4M --call-graph dwarf,16384 "

typedef struct
{
  const char *name;
  const char *compile;
  const char *record;
} Variant;

static const Variant variants[] = {
  { "plain", "", "-o perf.data" },
  { "debug-frame-zstd", "-fno-asynchronous-unwind-tables -fno-unwind-tables", "-z -o perf.data" },
  { "static-pipe", "-static", "-o - > perf.data" },
  { "gold-threads", "-no-pie -fuse-ld=gold", "--threads -o perf.data" },
  { "lld-overwrite", "-fuse-ld=lld", "--overwrite -m 32M -o perf.data" },
  { "build-id-mmap", "-fno-omit-frame-pointer", "--buildid-mmap -o perf.data" },
};

/* Every sample that has the first pattern must have the second, and there must be some. */
static const char *const expectations[][2] = {
  { "descend;spin", "^_start;.*;main;(descend;){400}spin" },
  { "handler;spin", "^_start;.*;main;signalled;.*;handler;spin" },
  { "realigned;spin", "^_start;.*;main;realigned;spin" },
  { "too_deep;spin", "^\\[truncated\\];too_deep;spin" },
  { "never_returns;spin", "^_start;.*;main;ends_in_call;never_returns;spin" },
  { "outlive_main;spin", "^[^;]*;([^;]*;)?outlive_main;spin" },
  { "ask_the_time;[^;]*clock_gettime[^;]*;", "^_start;.*;main;ask_the_time;" },
#ifdef __x86_64__
  { "coroutine;spin", "^(__start_context|\\[libc[^;]*);coroutine;spin" },
  { "based_on_rbx;spin", "^_start;.*;main;based_on_rbx;spin" },
  { "\\.map\\];spin", "^_start;.*;main;run_generated_code;\\[perf-\\d+\\.map\\];spin" },
#endif
};

static const char *const dynamic_expectations[][2] = {
  { "first;spin", "^_start;.*;main;use_plugin;enter;first;spin" },
  { "second;spin", "^_start;.*;main;use_plugin;enter;second;spin" },
};

static void
assert_expectation (const KilnProfile *profile, const char *const patterns[2])
{
  g_autofree char *both = g_strdup_printf ("^(?=.*(?:%s))(?=.*(?:%s))", patterns[0], patterns[1]);
  uint32_t count = test_count_stacks (profile, patterns[0]);

  g_test_message ("%u samples in %s", count, patterns[0]);
  g_assert_cmpuint (count, >, 0);
  g_assert_cmpuint (test_count_stacks (profile, both), ==, count);
}

/* There must be stacks that have @frames, and all must stop early for the reason @cut. */
static void
assert_cut (const KilnProfile *profile, const char *frames, KilnCut cut)
{
  g_assert_cmpuint (test_count_stacks (profile, frames), >, 0);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      uint32_t root = profile->samples[i].stack;
      g_autofree char *stack = test_describe_stack (profile, root, false);

      while (profile->stacks[root].parent != KILN_NONE)
        root = profile->stacks[root].parent;
      if (strstr (stack, frames))
        g_assert_cmpint (kiln_profile_get_cut (profile, profile->stacks[root].address), ==, cut);
    }
}

static void
assert_same_tables (const KilnProfile *a, const KilnProfile *b)
{
  g_assert_cmpmem (a->samples, a->n_samples * sizeof *a->samples, b->samples,
                   b->n_samples * sizeof *b->samples);
  g_assert_cmpmem (a->stacks, a->n_stacks * sizeof *a->stacks, b->stacks,
                   b->n_stacks * sizeof *b->stacks);
  g_assert_cmpuint (a->n_addresses, ==, b->n_addresses);
  for (uint32_t i = 0; i < a->n_addresses; i++)
    {
      size_t size = offsetof (KilnAddress, inferred) + sizeof (bool);

      g_assert_cmpmem (&a->addresses[i], size, &b->addresses[i], size);
    }
  g_assert_cmpmem (a->frames, a->n_frames * sizeof *a->frames, b->frames,
                   b->n_frames * sizeof *b->frames);
  for (uint32_t i = 0; i < a->n_functions; i++)
    g_assert_cmpstr (a->functions[i].name, ==, b->functions[i].name);
}

static void
test_variant (gconstpointer data)
{
  const Variant *variant = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *trial =
      g_strdup_printf (COMPILE "%s -o program && " RECORD "%s -- true && rm -r perf.data",
                       variant->compile, variant->record);
  bool is_dynamic = !strstr (variant->compile, "-static");

  if (!test_workspace_require_perf (workspace)
      || !test_workspace_require (workspace, "this linker, and a perf that may use these options",
                                  trial))
    return;
  if (is_dynamic)
    test_workspace_run (workspace,
                        COMPILE "-shared -fPIC -DPLUGIN=first -DPADDING=200 -o 1.so && " COMPILE
                                "-shared -fPIC -DPLUGIN=second -DPADDING=900 -o 2.so");
  test_workspace_run (workspace, RECORD "%s -- ./program %s", variant->record,
                      is_dynamic ? "./1.so ./2.so" : "");

  g_autoptr (KilnProfile) profile =
      test_load (workspace, "perf.data", &(KilnLoadOptions){ .jobs = 1 });
  if (profile->recording.lost_samples > 0)
    {
      g_test_skip ("the machine was too busy for perf to keep every record");
      return;
    }
  for (size_t i = 0; i < G_N_ELEMENTS (expectations); i++)
    assert_expectation (profile, expectations[i]);
  for (size_t i = 0; i < G_N_ELEMENTS (dynamic_expectations) && is_dynamic; i++)
    assert_expectation (profile, dynamic_expectations[i]);
#ifdef __x86_64__
  /* libunwind, which evaluates expressions, does not read .debug_frame. */
  assert_expectation (profile, (const char *[]){ "by_expression;spin",
                                                 strstr (variant->compile, "-fno-unwind-tables")
                                                     ? "^\\[truncated\\];by_expression"
                                                     : "^_start;.*;main;by_expression;spin" });
#endif
  assert_cut (profile, ";aside;spin", KILN_CUT_SIGNAL_STACK);
  assert_cut (profile, "too_deep;spin", KILN_CUT_STACK_SIZE);

  g_autoptr (KilnProfile) parallel =
      test_load (workspace, "perf.data", &(KilnLoadOptions){ .jobs = 4 });
  assert_same_tables (profile, parallel);
  g_autoptr (KilnProfile) checked =
      test_load (workspace, "perf.data", &(KilnLoadOptions){ .unwinder = KILN_UNWINDER_LIBUNWIND });
  assert_same_tables (profile, checked);
}

static void
test_go (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace)
      || !test_workspace_require (
          workspace, "Go",
          "GOFLAGS=-buildvcs=false go build -o program $TESTS/load/programs/collected.go"))
    return;
  test_workspace_run (workspace, "GOGC=10 " RECORD "-o perf.data ./program");

  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  assert_expectation (profile, (const char *[]){ "runtime\\.systemstack(\\.abi0)?;",
                                                 "^\\[truncated\\];runtime\\.systemstack" });
  g_assert_cmpuint (test_count_stacks (profile, "^runtime\\.goexit.*;main\\.main;sort\\."), >, 0);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (g_str_has_prefix (profile->functions[i].name, "sort."))
      g_assert_cmpint (profile->functions[i].kind, ==, KILN_CODE_LIBRARY);

  /* Stripped, it has only Go's own table, and most stacks are still whole. */
  test_workspace_run (workspace, "strip program && " RECORD "-o stripped.data ./program");
  g_autoptr (KilnProfile) stripped = test_load (workspace, "stripped.data", NULL);
  g_assert_cmpuint (test_count_stacks (stripped, "^runtime\\.goexit.*;main\\.main;"), >,
                    stripped->n_samples / 4);

  test_workspace_run (workspace, RECORD_CHAINS "./program");
  g_autoptr (KilnProfile) chains = test_load (workspace, "perf.data", NULL);
  assert_expectation (chains,
                      (const char *[]){ "main\\.leaf$", "main\\.main;main\\.outer;main\\.leaf$" });
}

static void
test_trampoline (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace)
      || !test_workspace_require (workspace, "x86-64", "test $(uname -m) = x86_64"))
    return;
  test_workspace_run (workspace,
                      "gcc -O2 -rdynamic $TESTS/load/programs/trampolines.c -o program && " RECORD
                      "-o perf.data ./program");

  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  assert_expectation (
      profile, (const char *[]){
                   "Default;.*Default",
                   "^_start;.*;main;(\\[perf-\\d+\\.map\\];_PyEval_EvalFrameDefault(;|$)){2}" });
}

/* Its calls go through the PLT or the GOT, to a version of memset that the C library picks. */
static void
test_frameless_library (gconstpointer flags)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace)
      || !test_workspace_require (workspace, "x86-64", "test $(uname -m) = x86_64"))
    return;
  test_workspace_run (workspace,
                      "gcc -O2 -fno-omit-frame-pointer %s $TESTS/load/programs/frameless.c -o "
                      "program && " RECORD_CHAINS "./program",
                      (const char *) flags);

  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  g_assert_cmpuint (test_count_stacks (profile, "main;clear;[^;]*$"), >, 0);
  g_assert_cmpuint (test_count_stacks (profile, "main;ask_the_time;[^;]*;[^;]*"), >, 0);
  g_assert_cmpuint (test_count_stacks (profile, "main;[^;]*(memset|gettime)"), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *path = g_strconcat ("/live/", variants[i].name, NULL);
      g_test_add_data_func (path, &variants[i], test_variant);
    }
  g_test_add_func ("/live/go", test_go);
  g_test_add_data_func ("/live/frameless-library", "", test_frameless_library);
  g_test_add_data_func ("/live/frameless-library-no-plt", "-fno-plt", test_frameless_library);
  g_test_add_func ("/live/trampoline", test_trampoline);
  return g_test_run ();
}
