/* A pack opens with the same samples and names when nothing else is left. */
#include "pack/kiln-pack.h"
#include "test-synthetic.h"

#define KERNEL UINT64_C (0xffffffff9a000000)
#define BPF UINT64_C (0xffffffffc0200000)

/* Packs @profile into a new workspace, and empties @origin. */
static TestWorkspace *
pack_and_remove (const TestWorkspace *origin, const KilnProfile *profile, const KilnQuery *query)
{
  TestWorkspace *away = test_workspace_new ();
  g_autofree char *path = test_workspace_path (away, "pack.tar.zst");
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnPack) pack = kiln_pack_new (profile, query, &(KilnSearchPaths){ 0 }, &error);
  FILE *stream = fopen (path, "we");

  g_assert_no_error (error);
  g_assert_true (kiln_pack_write (pack, false, stream, NULL, NULL, NULL, &error));
  g_assert_cmpint (fclose (stream), ==, 0);
  test_workspace_run (origin, "find . -mindepth 1 -delete");
  return away;
}

static void
assert_same (const KilnProfile *packed, const KilnProfile *original)
{
  g_autofree char *expected = test_describe_samples (original);

  test_assert_stacks (packed, expected);
  for (uint32_t i = 0; i < original->n_samples; i++)
    {
      const KilnSample *a = &packed->samples[i], *b = &original->samples[i];

      g_assert_true (a->time == b->time && a->period == b->period && a->cpu == b->cpu);
      g_assert_cmpstr (packed->events[a->event].name, ==, original->events[b->event].name);
      g_assert_cmpint (packed->events[a->event].call_stacks, ==,
                       original->events[b->event].call_stacks);
      g_assert_cmpstr (packed->comms[a->comm], ==, original->comms[b->comm]);
      g_assert_cmpuint (packed->threads[a->thread].tid, ==, original->threads[b->thread].tid);
      g_assert_cmpuint (packed->addresses[packed->stacks[a->stack].address].offset, ==,
                        original->addresses[original->stacks[b->stack].address].offset);
    }
}

static void
test_binary (gconstpointer build)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  if (!test_workspace_require (workspace, "dwz and dwp", "dwz --version && dwp --version"))
    return;
  test_workspace_run (workspace,
                      "cc() { gcc -O2 -g -no-pie $TESTS/load/programs/inlines.c -o program \"$@\" "
                      "&& nm program > symbols; }; %s",
                      (const char *) build);

  g_autofree char *symbol =
      test_workspace_output (workspace, "grep ' outer' symbols | grep -v cold");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  for (uint64_t i = 0; i < 60; i++)
    test_synthetic_hit (&file, g_ascii_strtoull (symbol, NULL, 16) + i);

  g_autoptr (KilnProfile) original = test_synthetic_load (&file, NULL);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);
  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  g_assert_cmpuint (test_count_stacks (packed, "between;innermost"), >, 0);
  assert_same (packed, original);
}

static KilnProfile *
load_mixture (const TestWorkspace *workspace)
{
  const PdEvent event = { .name = "sched:sched_switch",
                          .type = PD_TYPE_TRACEPOINT,
                          .sample_type = PD_SAMPLE_CALLCHAIN | PD_SAMPLE_BRANCH_STACK,
                          .sample_max_stack = 4 };
  g_autofree char *kallsyms = test_workspace_path (workspace, "symbols");
  g_autofree char *missing = test_workspace_path (workspace, "missing");
  TestSynthetic file;

  test_workspace_write (workspace, "symbols",
                        "ffffffff81000000 T _text\nffffffff81001000 T schedule\n");
  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_letters (&file);
  test_synthetic_map (&file, PD_MISC_USER, 0x401000, 0x1000, 0x1000, missing);
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 0x3000, KERNEL, "[kernel.kallsyms]_text");
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_KSYMBOL,
                                           .ksymbol = { BPF, 64, false, "bpf_prog_1_one" } });
  test_synthetic_sample (
      &file, 0, PD_MISC_KERNEL,
      (PdSample){ .ip = BPF + 9,
                  .callchain = TEST_WORDS (PD_CONTEXT_KERNEL, BPF + 9, KERNEL + 0x1004,
                                           PD_CONTEXT_USER, 0x2000, 0x1100) });
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_SWITCH, .misc = PD_MISC_SWITCH_OUT });
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_SWITCH });
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_COMM, .comm = { 1, 1, "renamed" } });
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_LOST, .lost = 3 });
  test_synthetic_sample (&file, 0, PD_MISC_USER,
                         (PdSample){ .ip = 0x401060,
                                     .callchain = TEST_WORDS (PD_CONTEXT_USER, 0x401060, 0x99999),
                                     .branches = TEST_WORDS (0x3004, 0x4000, 0x71) });
  return test_synthetic_load (&file, &(KilnLoadOptions){ .paths.kallsyms = kallsyms });
}

static void
test_mixture (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) original = load_mixture (workspace);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);

  /* A file that has since appeared under a missing binary's name must not name anything. */
  test_workspace_run (
      workspace, "gcc -O2 $TESTS/load/programs/inlines.c -o missing && touch -d yesterday missing");

  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  test_assert_stacks (packed, "[truncated];a;b;schedule;bpf_prog_1_one\n[truncated];a;b;schedule;"
                              "bpf_prog_1_one\n[unknown];[missing]");
  assert_same (packed, original);
  g_assert_cmpuint (packed->recording.lost_samples, ==, 3);
  g_assert_cmpuint (packed->n_branches, ==, 1);
  g_assert_true (packed->branches[0].cycles == 7
                 && packed->branches[0].flags == KILN_BRANCH_MISPREDICTED);
  g_assert_cmpstr (packed->functions[packed->addresses[packed->branches[0].to].symbol].name, ==,
                   "d");
}

static void
test_filtered (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) original = load_mixture (workspace);
  g_autoptr (KilnQuery) query = kiln_query_new ();

  query->comms = g_strsplit ("renamed", ",", -1);

  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, query);
  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  test_assert_stacks (packed, "[unknown];[missing]");
}

static void
test_live (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require_perf (workspace)
      || !test_workspace_require (workspace, "zstd", "zstd --version"))
    return;
  /* The word is in the environment, and so at the top of the stack. */
  test_workspace_run (workspace,
                      "gcc -O2 -g -pthread $TESTS/load/programs/awkward.c -o program && env -i "
                      "WORD=confidential $(command -v perf) record -q -N --no-bpf-event -e "
                      "cpu-clock -F 1000 -o perf.data --call-graph dwarf,32768 ./program && grep "
                      "-q confidential perf.data");

  g_autoptr (KilnProfile) original = test_load (workspace, "perf.data", NULL);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);
  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  assert_same (packed, original);

  g_autofree char *seen = test_workspace_output (
      away,
      "tar xf pack.tar.zst && ! grep -q confidential perf.data && ! perf evlist -v | grep -q "
      "'REGS\\|STACK_USER'"
      " && perf --buildid-dir . report --stdio --no-inline --no-children -g folded,0,caller,count "
      "| awk '/;signalled;.*;handler;spin/ { n += $1 } END { print n }'");
  g_assert_cmpuint (g_ascii_strtoull (seen, NULL, 10), >, 0);
  g_assert_cmpuint (g_ascii_strtoull (seen, NULL, 10), ==,
                    test_count_stacks (original, ";signalled;.*;handler;spin"));
}

#define SPLIT_OFF                                                                                  \
  " && objcopy --only-keep-debug program program.debug && strip program && objcopy "               \
  "--add-gnu-debuglink=program.debug program"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/pack/binary/plain", "cc", test_binary);
  g_test_add_data_func ("/pack/binary/debuglink", "cc" SPLIT_OFF, test_binary);
  g_test_add_data_func ("/pack/binary/without-id", "cc -Wl,--build-id=none" SPLIT_OFF, test_binary);
  g_test_add_data_func ("/pack/binary/dwz", "cc && cp program twin && dwz -m shared program twin",
                        test_binary);
  g_test_add_data_func ("/pack/binary/split", "cc -gsplit-dwarf", test_binary);
  g_test_add_data_func ("/pack/binary/package",
                        "cc -gdwarf-4 -gsplit-dwarf && dwp -e program && rm *.dwo", test_binary);
  g_test_add_func ("/pack/mixture", test_mixture);
  g_test_add_func ("/pack/filtered", test_filtered);
  g_test_add_func ("/pack/live", test_live);
  return g_test_run ();
}
