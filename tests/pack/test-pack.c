/* A pack opens with the same samples and names when nothing else is left. */
#include <sys/stat.h>

#include "export/kiln-output.h"
#include "pack/kiln-share.h"
#include "test-synthetic.h"

#define KERNEL UINT64_C (0xffffffff9a000000)
#define BPF UINT64_C (0xffffffffc0200000)

/* Returns: (transfer full): a new workspace with a pack of @profile. */
static TestWorkspace *
pack_away (const KilnProfile *profile, const KilnQuery *query, KilnPackFlags flags)
{
  TestWorkspace *away = test_workspace_new ();
  g_autofree char *path = test_workspace_path (away, "pack.tar.zst");
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnPack) pack = kiln_pack_new (profile, query, &(KilnSearchPaths){ 0 }, &error);
  FILE *stream = fopen (path, "we");

  g_assert_no_error (error);
  g_assert_true (kiln_pack_write (pack, flags, stream, NULL, NULL, NULL, &error));
  g_assert_cmpint (fclose (stream), ==, 0);
  return away;
}

/* The same, and empties @origin. */
static TestWorkspace *
pack_and_remove (const TestWorkspace *origin, const KilnProfile *profile, const KilnQuery *query)
{
  TestWorkspace *away = pack_away (profile, query, 0);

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

  test_workspace_write (
      workspace, "symbols",
      "ffffffff81000000 T _text\nffffffff81001000 T schedule\nffffffff81002000 T untouched\n");
  test_synthetic_begin (&file, workspace, &event, 0);
  static const char *const command[] = {
    "perf", "record", "-g", "./app", "--password=hunter2", NULL
  };
  file.info.command_line = (GStrv) command;
  test_synthetic_map_letters (&file);
  test_synthetic_map (&file, PD_MISC_USER, 0x401000, 0x1000, 0x1000, missing);
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 0x3000, KERNEL, "[kernel.kallsyms]_text");
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_THROTTLE });
  pd_writer_add_build_id (file.writer, "[kernel.kallsyms]", &(PdBuildId){ 20, { 1, 2, 3 } }, true);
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
  test_assert_stacks (packed, "[truncated];a;b;schedule;bpf_prog_1_one\n[not sampled]\n"
                              "[not sampled]\n[truncated];a;b;[other]\n[truncated];a;b;[other]\n"
                              "[unknown];[missing]");
  assert_same (packed, original);
  g_assert_cmpuint (packed->recording.lost_samples, ==, 3);
  g_assert_cmpuint (packed->recording.throttles, ==, 1);
  g_assert_cmpint (packed->events[0].kind, ==, KILN_EVENT_TRACEPOINT);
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
assert_output (const TestWorkspace *workspace, const char *command, const char *expected)
{
  g_autofree char *output = test_workspace_output (workspace, "%s", command);

  g_assert_cmpstr (g_strchomp (output), ==, expected);
}

static void
test_privacy (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) original = load_mixture (workspace);
  mode_t mask = umask (022);

  if (!test_workspace_require (workspace, "zstd", "zstd --version"))
    return;
  test_workspace_run (workspace, "chmod 600 perf.data");
  g_autoptr (TestWorkspace) private = pack_away (original, NULL, 0);
  test_workspace_run (workspace, "chmod 644 perf.data");
  g_autoptr (TestWorkspace) open = pack_away (original, NULL, KILN_PACK_WITH_ARGUMENTS);
  umask (mask);

#define LOOK                                                                                       \
  "stat -c %a pack.tar.zst; zstd -dc pack.tar.zst | grep -aoE 'hunter2|untouched|T schedule'"
  assert_output (private, LOOK, "600\nT schedule");
  assert_output (open, LOOK, "644\nhunter2\nT schedule");
}

static void
test_checksum (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) original = load_mixture (workspace);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);

  if (test_workspace_require (away, "zstd", "zstd --version"))
    assert_output (away,
                   "zstd -tq pack.tar.zst && zstd -lv pack.tar.zst 2>&1 | grep -o 'Check: XXH64'",
                   "Check: XXH64");
}

static void
test_perf_reads_tracepoint (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) original = load_mixture (workspace);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);

  if (test_workspace_require (away, "perf and zstd", "perf --version && zstd --version"))
    assert_output (away,
                   "tar xf pack.tar.zst && perf --buildid-dir . script -F event,ip,sym | grep -oE "
                   "'sched:sched_switch| schedule'",
                   "sched:sched_switch\n schedule\nsched:sched_switch");
}

/* Returns: (transfer full): the names of the source files in a pack of @profile. */
static char *
list_sources (const KilnProfile *profile)
{
  g_autoptr (KilnPack) pack = kiln_pack_new (profile, NULL, &(KilnSearchPaths){ 0 }, NULL);
  GString *names = g_string_new (NULL);

  kiln_share_add_sources (pack, &(KilnSearchPaths){ 0 }, NULL);
  for (uint32_t i = 0; i < pack->items->len; i++)
    if (g_array_index (pack->items, KilnPackItem, i).kind == KILN_PACK_SOURCE)
      g_string_append (names,
                       kiln_path_get_file_name (g_array_index (pack->items, KilnPackItem, i).name));
  return g_string_free (names, FALSE);
}

static void
test_source (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_write (workspace, "secret", "one\ntwo\nthree\n");
  test_workspace_write (
      workspace, "app.c",
      "int main (void) { return 0; }\n#line 2 \"secret\"\nint sly (void) { return 1; }\n");
  test_workspace_run (workspace,
                      "touch -d yesterday app.c secret; gcc -g -no-pie app.c -o program");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  for (int i = 0; i < 2; i++)
    {
      g_autofree char *symbol =
          test_workspace_output (workspace, "nm program | grep ' %s$'", i ? "sly" : "main");
      test_synthetic_hit (&file, g_ascii_strtoull (symbol, NULL, 16));
    }

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_autofree char *before = list_sources (profile);
  g_assert_cmpstr (before, ==, "app.c");

  test_workspace_run (workspace, "sed -i '1i /* later */' app.c; touch -d tomorrow app.c");
  g_autofree char *after = list_sources (profile);
  g_assert_cmpstr (after, ==, "");
}

static void
test_rebuilt_meanwhile (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GError) error = NULL;
  TestSynthetic file;

  test_workspace_run (workspace, "gcc -O2 -no-pie $TESTS/load/programs/inlines.c -o program");

  g_autofree char *symbol = test_workspace_output (workspace, "nm program | grep ' main$'");
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_program (&file, "program");
  test_synthetic_hit (&file, g_ascii_strtoull (symbol, NULL, 16));

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_autoptr (KilnPack) pack = kiln_pack_new (profile, NULL, &(KilnSearchPaths){ 0 }, NULL);
  FILE *stream = fopen ("/dev/null", "we");
  test_workspace_run (workspace,
                      "rm program; gcc -g -no-pie $TESTS/load/programs/inlines.c -o program");
  g_assert_false (kiln_pack_write (pack, 0, stream, NULL, NULL, NULL, &error));
  g_assert_nonnull (strstr (error->message, "changed while"));
  g_assert_cmpint (fclose (stream), ==, 0);
}

/* A symbol costs the same however long it is. */
static void
test_long_symbol (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_add (
      &file, (PdSideband){ .type = PD_RECORD_KSYMBOL,
                           .ksymbol = { KERNEL - G_MAXUINT32, G_MAXUINT32, false, "vast" } });
  test_synthetic_hit (&file, KERNEL - 16);
  test_synthetic_hit (&file, KERNEL - G_MAXINT32);

  g_autoptr (KilnProfile) original = test_synthetic_load (&file, NULL);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);
  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  test_assert_stacks (packed, "vast\nvast");
}

/* Packs store inferred frames and gaps in this form, so it must read back, also from a second pack.
 */
static void
test_inferred_frames (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent event = { .name = "cpu-clock",
                          .type = PD_TYPE_SOFTWARE,
                          .sample_period = 10,
                          .sample_type = PD_SAMPLE_CALLCHAIN,
                          .sample_max_stack = 7000 };
  const uint64_t user = PD_CONTEXT_USER;
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_letters (&file);
  test_synthetic_map (&file, PD_MISC_USER, 0x100000, 0x1000, 0, KILN_GAP_NAME);
  test_synthetic_sample (
      &file, 0, PD_MISC_USER,
      (PdSample){ .ip = 0x4000,
                  .callchain = TEST_WORDS (user, 0x4000, user, user, 0x100000, 0x3001, user, user,
                                           0x2000, 0x1001) });

  g_autoptr (KilnProfile) original = test_synthetic_load (&file, NULL);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);
  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  bool is_inferred = false;

  test_assert_stacks (packed, "a;b;c;" KILN_GAP_NAME ";d");
  for (uint32_t at = packed->samples[0].stack; at != KILN_NONE;
       at = packed->stacks[at].parent, is_inferred = !is_inferred)
    g_assert_true (packed->addresses[packed->stacks[at].address].inferred == is_inferred);
  if (test_workspace_require (away, "perf and zstd", "perf --version && zstd --version"))
    assert_output (away, "tar xf pack.tar.zst && perf script -F ip | grep -c .", "5");
}

/* Two processes had one pid in turn, and only the first was seen to end. */
static void
test_reused_pid (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  for (int i = 0; i < 2; i++)
    {
      test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_FORK, .task = { 1, 9, 1, 9 } });
      test_synthetic_add (
          &file, (PdSideband){ .type = PD_RECORD_COMM, .comm = { 1, 1, i ? "second" : "first" } });
      test_synthetic_map_letters (&file);
      test_synthetic_hit (&file, 0x1000);
      if (i == 0)
        test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_EXIT, .task = { 1, 9, 1, 9 } });
    }

  g_autoptr (KilnProfile) original = test_synthetic_load (&file, NULL);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);
  g_autoptr (KilnProfile) packed = test_load (away, "pack.tar.zst", NULL);
  const KilnThread *first = &packed->threads[packed->samples[0].thread];
  const KilnThread *second = &packed->threads[packed->samples[1].thread];
  assert_same (packed, original);
  g_assert_true (first->process != second->process && first->exited && !second->exited);
  g_assert_cmpstr (first->process_name, ==, "first");
  g_assert_cmpstr (second->process_name, ==, "second");
}

/* version-1.tar.zst was made by Kiln's first version, from a made-up recording. */
static void
test_first_version (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  test_workspace_run (workspace, "cp $TESTS/pack/version-1.tar.zst .");

  g_autoptr (KilnProfile) profile = test_load (workspace, "version-1.tar.zst", NULL);
  const char *const stacks[] = { "^_start;work;twice$", "^_start;jitted$",
                                 "^_start;work;schedule;bpf_prog_1_one$",
                                 "^\\[truncated\\](;jitted){127}$" };
  g_autofree char *source =
      g_build_filename (profile->recording.unpacked_dir, "source/opt/app.c", NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (stacks); i++)
    g_assert_cmpuint (test_count_stacks (profile, stacks[i]), ==, 1);
  g_assert_null (profile->recording.damage);
  g_assert_cmpuint (profile->events[0].period, ==, 7000000);
  g_assert_cmpuint (profile->recording.lost_samples, ==, 3);
  g_assert_cmpstr (profile->recording.command_line[5], ==, "argument");
  g_assert_true (g_file_test (source, G_FILE_TEST_IS_REGULAR));
}

/* What each kind of output may replace. */
static void
test_replacing (void)
{
  enum
  {
    RESULT = 1 << KILN_OUTPUT_RESULT,
    PACK = 1 << KILN_OUTPUT_PACK,
    RECORDING = 1 << KILN_OUTPUT_RECORDING,
    ALL = RESULT | PACK | RECORDING
  };
  static const struct
  {
    const char *name;
    int kinds;
  } cases[] = {
    { "new", ALL },
    { "text", ALL },
    { "text.gz", ALL },
    { "empty", ALL },
    { "plain/new", ALL },
    { "pack.tar.zst", PACK | RECORDING },
    { "perf.data", RECORDING },
    { "link", RECORDING },
    { "perf.data.gz", RECORDING },
    { "backup.tar.zst", 0 },
    { "program", 0 },
    { "program.gz", 0 },
    { "script", 0 },
    { "threads/new", 0 },
    { "threads/data.0", 0 },
    { "threads/kcore_dir/kcore", 0 },
    { "alias/new", 0 },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (KilnProfile) original = load_mixture (workspace);
  g_autoptr (TestWorkspace) away = pack_and_remove (workspace, original, NULL);

  if (!test_workspace_require (away, "zstd", "zstd --version"))
    return;
  test_workspace_run (
      away,
      "tar xf pack.tar.zst perf.data; tar caf backup.tar.zst perf.data; echo a >text; : >empty; cp "
      "/bin/true program;"
      "gzip -k text perf.data program; echo '#!/bin/sh' >script; ln -s perf.data link; mkdir -p "
      "plain threads/kcore_dir;"
      "cp perf.data plain/data; cp perf.data threads/data; : >threads/data.0; ln -s threads alias");
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    for (KilnOutputKind kind = 0; kind <= KILN_OUTPUT_RECORDING; kind++)
      {
        g_autofree char *path = test_workspace_path (away, cases[i].name);
        g_autoptr (KilnOutput) output = kiln_output_open_as (path, kind, NULL, NULL);

        if (!output != !(cases[i].kinds & 1 << kind))
          g_error ("Output %d is wrong about %s", kind, cases[i].name);
      }
}

/* An unfinished output has no name, so not even SIGKILL can leave it behind. */
static void
test_nameless (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "out");

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (KilnOutput) output = kiln_output_open (path, NULL, NULL);

      fprintf (output->stream, "%d", i);
      fflush (output->stream);
      assert_output (workspace, "ls -A", i ? "out" : "");
      g_assert_true (kiln_output_commit (output, NULL));
      assert_output (workspace, "ls -A; cat out", i ? "out\n1" : "out\n0");
    }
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
  g_test_add_func ("/pack/privacy", test_privacy);
  g_test_add_func ("/pack/checksum", test_checksum);
  g_test_add_func ("/pack/perf-reads-tracepoint", test_perf_reads_tracepoint);
  g_test_add_func ("/pack/long-symbol", test_long_symbol);
  g_test_add_func ("/pack/reused-pid", test_reused_pid);
  g_test_add_func ("/output/replacing", test_replacing);
  g_test_add_func ("/output/nameless", test_nameless);
  g_test_add_func ("/pack/first-version", test_first_version);
  g_test_add_func ("/pack/inferred-frames", test_inferred_frames);
  g_test_add_func ("/pack/rebuilt-meanwhile", test_rebuilt_meanwhile);
  g_test_add_func ("/pack/source", test_source);
  g_test_add_func ("/pack/live", test_live);
  return g_test_run ();
}
