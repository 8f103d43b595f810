/* What the records of a recording mean: processes, chains, groups and waits. */
#include "test-synthetic.h"

#define KERNEL UINT64_C (0xffffffff81000000)

static void
add_task (TestSynthetic *file, uint32_t type, uint32_t pid, uint32_t tid)
{
  test_synthetic_add (file, (PdSideband){ .type = type, .task = { pid, 1, tid, 1 } });
}

static void
add_comm (TestSynthetic *file, uint16_t misc, const char *name)
{
  test_synthetic_add (file, (PdSideband){ .type = PD_RECORD_COMM,
                                          .misc = misc,
                                          .comm = { file->origin.pid, file->origin.tid, name } });
}

static void
hit_as (TestSynthetic *file, uint32_t pid, uint32_t tid, uint64_t ip)
{
  file->origin.pid = pid;
  file->origin.tid = tid;
  test_synthetic_hit (file, ip);
}

static void
test_processes (gconstpointer flags)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, GPOINTER_TO_UINT (flags));
  add_comm (&file, 0, "parent");
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x3000, 0x100000, "/none/old");
  add_task (&file, PD_RECORD_FORK, 2, 2);
  add_task (&file, PD_RECORD_FORK, 1, 3);
  test_synthetic_map (&file, PD_MISC_USER, 0x2000, 0x1000, 0, "/none/middle");
  hit_as (&file, 2, 2, 0x2000);
  add_comm (&file, PD_MISC_COMM_EXEC, "child\xff");
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x3000, 0, "/none/new");
  hit_as (&file, 2, 2, 0x2000);
  add_task (&file, PD_RECORD_EXIT, 1, 1);
  for (uint64_t ip = 0x1fff; ip < 0x5000; ip += 0x1000)
    hit_as (&file, 1, 3, ip);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[old]\n[new]\n[old]\n[middle]\n[old]\n[unknown]");
  g_assert_cmpuint (profile->addresses[profile->stacks[profile->samples[4].stack].address].offset,
                    ==, 0x102fff);
  g_assert_cmpstr (profile->comms[profile->samples[0].comm], ==, "parent");
  g_assert_cmpstr (profile->threads[profile->samples[0].thread].name, ==, "child\xef\xbf\xbd");
  g_assert_cmpstr (profile->threads[profile->samples[2].thread].process_name, ==, "parent");
  g_assert_cmpuint (profile->events[0].period, ==, 60);

  if (test_workspace_require (workspace, "perf", "perf --version"))
    {
      g_autofree char *seen = test_workspace_output (
          workspace, "perf script -i perf.data -G -F tid,period,ip,dso | tr -s ' \\n' ' '");
      g_assert_cmpstr (seen, ==,
                       " 2 10 2000 (/none/old) 2 10 2000 (/none/new) 3 10 1fff (/none/old) 3 10 "
                       "2fff (/none/middle) 3 10 3fff (/none/old) 3 10 4fff ([unknown]) ");
    }
}

static void
test_foreign_encoding (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x1000, 0, "/none/in/a/long/path/caf\xe9");
  test_synthetic_hit (&file, 0x1000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[caf\xef\xbf\xbd]");
}

static void
test_chains (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent event = { .name = "cycles:pp",
                          .sample_type = PD_SAMPLE_CALLCHAIN,
                          .sample_max_stack = 4 };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_letters (&file);
  /* A return address just past its function, and an interrupted one at a function's first byte. */
  test_synthetic_sample (&file, 0, PD_MISC_KERNEL,
                         (PdSample){ .ip = KERNEL,
                                     .callchain = TEST_WORDS (PD_CONTEXT_KERNEL, KERNEL,
                                                              PD_CONTEXT_USER, 0x2000, 0x1100) });
  /* The precise address wins over that of the interrupt, even if that came in the kernel. */
  test_synthetic_sample (&file, 0, PD_MISC_USER,
                         (PdSample){ .ip = 0x3000,
                                     .callchain = TEST_WORDS (PD_CONTEXT_KERNEL, KERNEL,
                                                              PD_CONTEXT_USER, 0x3004, 0x1010) });
  test_synthetic_sample (
      &file, 0, PD_MISC_USER,
      (PdSample){ .ip = 0x4000,
                  .callchain = TEST_WORDS (PD_CONTEXT_USER, 0x4000, 0x3010, 0x2010, 0x1010) });
  test_synthetic_sample (&file, 0, PD_MISC_GUEST_USER, (PdSample){ .ip = 0x4000 });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "a;b;[kernel.kallsyms]\na;c\n[truncated];a;b;c;d\n[unknown]");
}

static void
test_deferred (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map_letters (&file);
  test_synthetic_sample (
      &file, 0, PD_MISC_USER,
      (PdSample){ .ip = 0x4000, .callchain = TEST_WORDS (PD_CONTEXT_USER_DEFERRED, 0x5000) });
  test_synthetic_sample (
      &file, 0, PD_MISC_USER,
      (PdSample){ .ip = 0x2000, .callchain = TEST_WORDS (PD_CONTEXT_USER_DEFERRED, 7) });
  test_synthetic_sample (&file, 0, PD_MISC_KERNEL,
                         (PdSample){ .ip = KERNEL,
                                     .callchain = TEST_WORDS (PD_CONTEXT_KERNEL, KERNEL,
                                                              PD_CONTEXT_USER_DEFERRED, 7) });
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_CALLCHAIN_DEFERRED,
                                           .deferred = { 7, TEST_WORDS (0x2000, 0x1100) } });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[truncated];d\na;b\na;b;[kernel.kallsyms]");
}

static void
test_hardware_stack (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent event = { .name = "cycles",
                          .sample_type = PD_SAMPLE_CALLCHAIN | PD_SAMPLE_BRANCH_STACK,
                          .branch_sample_type = PD_BRANCH_SAMPLE_CALL_STACK };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_letters (&file);
  test_synthetic_sample (
      &file, 0, PD_MISC_USER,
      (PdSample){ .ip = 0x4000,
                  .callchain = TEST_WORDS (PD_CONTEXT_USER, 0x4000, 0x8010),
                  .branches = TEST_WORDS (0x2000, 0x3000, 0, 0x1000, 0x2000, 0) });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "a;b;d");
  g_assert_cmpuint (profile->events[0].n_branch_entries, ==, 2);
  g_assert_null (profile->sample_branches);
}

static void
test_leader_sampling (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  PdEvent event = { .name = "cycles",
                    .sample_type = TEST_FIELDS | PD_SAMPLE_PERIOD | PD_SAMPLE_READ,
                    .read_format = PD_READ_GROUP | PD_READ_ID | PD_READ_LOST };
  const uint64_t totals[][2] = { { 100, 7 }, { 250, 7 }, { 300, 20 } };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  event.name = "instructions";
  pd_writer_add_event (file.writer, &event);
  for (size_t i = 0; i < G_N_ELEMENTS (totals); i++)
    test_synthetic_sample (
        &file, 0, PD_MISC_USER,
        (PdSample){ .ip = 1,
                    .period = 999,
                    .read = TEST_WORDS (2, totals[i][0], 1, 0, totals[i][1], 2, 0) });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (profile->events[0].n_samples, ==, 3);
  g_assert_cmpuint (profile->events[0].period, ==, 300);
  g_assert_cmpuint (profile->events[1].n_samples, ==, 2);
  g_assert_cmpuint (profile->events[1].period, ==, 20);
}

static void
wait_for (TestSynthetic *file, uint64_t length)
{
  test_synthetic_add (file, (PdSideband){ .type = PD_RECORD_SWITCH, .misc = PD_MISC_SWITCH_OUT });
  file->origin.time += length - 1;
  test_synthetic_add (file, (PdSideband){ .type = PD_RECORD_SWITCH });
}

static void
test_switches (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace,
                        &(PdEvent){ .name = "sched:sched_switch", .type = PD_TYPE_TRACEPOINT }, 0);
  test_synthetic_map_letters (&file);
  test_synthetic_hit (&file, 0x1000);
  wait_for (&file, 300);
  wait_for (&file, 100);
  add_task (&file, PD_RECORD_EXIT, 1, 1);
  wait_for (&file, 5000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  const KilnSample *first = &profile->samples[profile->waits[0].sample];
  g_autofree char *stack = test_describe_stack (profile, first->stack, true);
  g_assert_cmpstr (stack, ==, "a;[other]");
  g_assert_cmpstr (profile->events[1].name, ==, "off-cpu");
  g_assert_cmpuint (first->period, ==, 300);
  g_assert_cmpuint (profile->events[1].period, ==, 400);
}

static void
test_raw_waits (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent event = {
    .name = "offcpu-time", .type = PD_TYPE_SOFTWARE, .config = 10, .sample_type = PD_SAMPLE_RAW
  };
  struct
  {
    uint32_t first, second;
    uint64_t rest[6];
  } raw = { 1, 2, { 600, 3, PD_CONTEXT_USER, 0x2000, 0x1010, 0 } };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_letters (&file);
  add_task (&file, PD_RECORD_FORK, 1, 2);
  file.origin.time = 1000;
  test_synthetic_sample (&file, 0, PD_MISC_KERNEL,
                         (PdSample){ .raw = { (const uint8_t *) &raw, sizeof raw } });
  raw.first = 2;
  raw.second = 1;
  file.origin.time = UINT64_C (0xffffffff00000000);
  test_synthetic_sample (&file, 0, PD_MISC_USER,
                         (PdSample){ .raw = { (const uint8_t *) &raw, sizeof raw } });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "a;b;[other]\na;b;[other]");
  g_assert_cmpstr (profile->events[0].name, ==, "off-cpu");
  g_assert_cmpuint (profile->n_threads, ==, 1);
  g_assert_cmpuint (profile->samples[0].time, ==, 400);
  g_assert_cmpuint (profile->samples[1].time, ==, KILN_NO_TIME);
  g_assert_cmpuint (profile->recording.last_time, ==, 1000);
}

static void
test_losses (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_LOST, .lost = 5 });
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_LOST_SAMPLES, .lost = 5 });
  test_synthetic_add (
      &file,
      (PdSideband){ .type = PD_RECORD_LOST_SAMPLES, .misc = PD_MISC_LOST_BY_FILTER, .lost = 100 });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (profile->recording.lost_samples, ==, 5);
}

static void
test_losses_of_a_whole_run (gconstpointer name)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  file.info.command_line = (char *[]){ "perf", name ? NULL : "record", "--switch-output=1s", NULL };
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_LOST, .lost = 2 });
  file.origin.time = 0;
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_LOST_SAMPLES, .lost = 500 });
  test_synthetic_end (&file);
  test_workspace_run (workspace, "ln perf.data perf.data.2026010416041972");

  g_autoptr (KilnProfile) profile = test_load (workspace, name ? name : "perf.data", NULL);
  g_assert_cmpuint (profile->recording.lost_samples, ==, 2);
}

static void
test_no_period (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  PdEvent event = { .name = "cpu-clock",
                    .type = PD_TYPE_SOFTWARE,
                    .sample_type = TEST_FIELDS,
                    .sample_period = 500,
                    .flags = PD_ATTR_FREQ | PD_ATTR_SAMPLE_ID_ALL };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  event.name = "cycles";
  event.type = PD_TYPE_HARDWARE;
  pd_writer_add_event (file.writer, &event);
  test_synthetic_sample (&file, 0, PD_MISC_USER, (PdSample){ .ip = 1 });
  test_synthetic_sample (&file, 1, PD_MISC_USER, (PdSample){ .ip = 1 });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (profile->events[0].period, ==, 2000000);
  g_assert_cmpuint (profile->events[1].period, ==, 1);
  g_assert_cmpint (profile->events[1].unit, ==, KILN_UNIT_EVENTS);
}

static void
test_exec_from_second_thread (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_hit (&file, 1);
  add_task (&file, PD_RECORD_FORK, 1, 2);
  add_task (&file, PD_RECORD_EXIT, 1, 1);
  wait_for (&file, 5000);
  add_comm (&file, PD_MISC_COMM_EXEC, "sleep");
  wait_for (&file, 300);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (profile->events[1].period, ==, 300);
  g_assert_cmpuint (profile->n_threads, ==, 1);
  g_assert_false (profile->threads[0].exited);
}

/* The third process has no fork in the recording. */
static void
test_reused_pid (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const char *const names[] = { "first", "second", "third" };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  file.origin.pid = file.origin.tid = 500;
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      if (i < 2)
        add_task (&file, PD_RECORD_FORK, 500, 500);
      add_comm (&file, PD_MISC_COMM_EXEC, names[i]);
      test_synthetic_hit (&file, 1);
      add_task (&file, PD_RECORD_EXIT, 500, 500);
    }

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpuint (profile->n_threads, ==, 3);
  for (uint32_t i = 0; i < profile->n_threads; i++)
    {
      g_assert_cmpuint (profile->threads[i].process, ==, i);
      g_assert_cmpstr (profile->threads[i].process_name, ==, names[i]);
      g_assert_true (profile->threads[i].exited);
    }
}

/* Only what a process did just after its exit, and perf's totals of waits, can still be placed. */
static void
test_mappings_end_with_their_process (gconstpointer has_waits)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent waits = { .name = "offcpu-time", .type = PD_TYPE_SOFTWARE, .config = 10 };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, has_waits ? &waits : NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x1000, 0, "/none/shell");
  for (uint32_t pid = 2; pid <= 200; pid++)
    {
      add_task (&file, PD_RECORD_FORK, pid, pid);
      add_task (&file, PD_RECORD_EXIT, pid, pid);
    }
  hit_as (&file, 200, 200, 0x1000);
  hit_as (&file, 2, 2, 0x1000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile,
                      has_waits ? "[shell];[other]\n[shell];[other]" : "[shell]\n[unknown]");
}

static void
test_moved_code (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const uint64_t huge = 2 << 20, library = 100 * huge;
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x3000, 0x100000, "/none/program");
  test_synthetic_map (&file, PD_MISC_USER, library, 3 * huge, 0, "/none/library");
  test_synthetic_map (&file, PD_MISC_USER, 0x2000, 0x4000, 0, "//anon");
  test_synthetic_map (&file, PD_MISC_USER, library, huge, 0, "/anon_hugepage (deleted)");
  test_synthetic_map (&file, PD_MISC_USER, library + huge, 0x1000, 0, "//anon");
  test_synthetic_hit (&file, 0x3010);
  test_synthetic_hit (&file, 0x4000);
  test_synthetic_hit (&file, library);
  test_synthetic_hit (&file, library + huge);
  add_comm (&file, PD_MISC_COMM_EXEC, "other");
  test_synthetic_map (&file, PD_MISC_USER, 0x2000, 0x1000, 0, "//anon");
  test_synthetic_hit (&file, 0x2000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[program]\n[perf-1.map]\n[library]\n[perf-1.map]\n[perf-1.map]");
  g_assert_cmpuint (profile->addresses[profile->stacks[profile->samples[0].stack].address].offset,
                    ==, 0x102010);
}

/* perf attached after the move, and found the first bytes of the code still in the file. */
static void
test_code_moved_earlier (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "program");
  TestSynthetic file;

  test_workspace_write (workspace, "main.s",
                        ".globl _start\n_start: .skip 4096\n.type moved, %function\nmoved: .skip "
                        "16\n.size moved, 16\n");
  test_workspace_run (workspace, "gcc -nostdlib -static -Wl,-Ttext=0x500000 main.s -o program");

  g_autofree char *offset =
      test_workspace_output (workspace, "objdump -h program | awk '/text/ { print $6 }'");
  test_synthetic_begin (&file, workspace, NULL, 0);
  file.origin.time = 0;
  test_synthetic_map (&file, PD_MISC_USER, 0x500000, 0x1000, g_ascii_strtoull (offset, NULL, 16),
                      path);
  file.origin.time = 0;
  test_synthetic_map (&file, PD_MISC_USER, 0x501000, 0x1000, 0, "//anon");
  test_synthetic_hit (&file, 0x501004);

  g_autoptr (KilnProfile) profile =
      test_synthetic_load (&file, &(KilnLoadOptions){ .paths.symfs = "/" });
  test_assert_stacks (profile, "moved");
}

/* Adds a chain of @depth calls of "b", of which the outermost is "a" if @is_whole. */
static void
add_deep_chain (TestSynthetic *file, uint32_t depth, bool is_whole)
{
  uint64_t words[400] = { PD_CONTEXT_USER };

  for (uint32_t i = 1; i <= depth; i++)
    words[i] = i == depth && is_whole ? 0x1010 : 0x2010;
  test_synthetic_sample (
      file, 0, PD_MISC_USER,
      (PdSample){ .ip = 0x2010, .callchain = pd_words_from_array (words, depth + 1) });
}

static void
test_depth_limits (void)
{
  const PdEvent waits = { .name = "offcpu-time",
                          .type = PD_TYPE_SOFTWARE,
                          .config = 10,
                          .sample_type = PD_SAMPLE_CALLCHAIN };
  const struct
  {
    const PdEvent *event;
    uint32_t whole, cut; /* depths */
  } cases[] = { { NULL, 126, 127 }, { NULL, 127, 333 }, { NULL, 333, 0 }, { &waits, 31, 32 } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (TestWorkspace) workspace = test_workspace_new ();
      g_autofree char *whole = g_strdup_printf ("^a(;b){%u}(;.other.)?$", cases[i].whole - 1);
      g_autofree char *cut = g_strdup_printf ("^\\[truncated\\](;b){%u}(;.other.)?$", cases[i].cut);
      TestSynthetic file;

      test_synthetic_begin (&file, workspace, cases[i].event, 0);
      test_synthetic_map_letters (&file);
      add_deep_chain (&file, cases[i].whole, true);
      if (cases[i].cut)
        add_deep_chain (&file, cases[i].cut, false);

      g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
      g_assert_cmpuint (test_count_stacks (profile, whole), ==, 1);
      g_assert_cmpuint (test_count_stacks (profile, cut), ==, cases[i].cut > 0);
    }
}

static void
cancel_on_progress (KilnLoadStage stage, double fraction, gpointer data)
{
  GCancellable *cancellable = data;

  g_assert_false (g_cancellable_is_cancelled (cancellable));
  if (fraction > 0)
    g_cancellable_cancel (cancellable);
}

static void
test_cancel (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *path = test_workspace_path (workspace, "perf.data");
  g_autoptr (GError) error = NULL;
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, NULL, 0);
  for (uint64_t i = 0; i < 20000; i++)
    test_synthetic_hit (&file, i);
  test_synthetic_end (&file);
  g_assert_null (kiln_load (path, &(KilnLoadOptions){ .jobs = 3 }, cancel_on_progress, cancellable,
                            cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/replay/processes", GUINT_TO_POINTER (0), test_processes);
  g_test_add_data_func ("/replay/processes-big-endian", GUINT_TO_POINTER (PD_WRITER_BIG_ENDIAN),
                        test_processes);
  g_test_add_func ("/replay/foreign-encoding", test_foreign_encoding);
  g_test_add_func ("/replay/chains", test_chains);
  g_test_add_func ("/replay/deferred", test_deferred);
  g_test_add_func ("/replay/hardware-stack", test_hardware_stack);
  g_test_add_func ("/replay/leader-sampling", test_leader_sampling);
  g_test_add_func ("/replay/switches", test_switches);
  g_test_add_func ("/replay/raw-waits", test_raw_waits);
  g_test_add_func ("/replay/losses", test_losses);
  g_test_add_data_func ("/replay/losses-of-a-whole-run", NULL, test_losses_of_a_whole_run);
  g_test_add_data_func ("/replay/losses-of-a-whole-run-by-name", "perf.data.2026010416041972",
                        test_losses_of_a_whole_run);
  g_test_add_func ("/replay/no-period", test_no_period);
  g_test_add_func ("/replay/exec-from-second-thread", test_exec_from_second_thread);
  g_test_add_func ("/replay/reused-pid", test_reused_pid);
  g_test_add_data_func ("/replay/mappings-end-with-their-process", NULL,
                        test_mappings_end_with_their_process);
  g_test_add_data_func ("/replay/mappings-stay-for-waits", "waits",
                        test_mappings_end_with_their_process);
  g_test_add_func ("/replay/moved-code", test_moved_code);
  g_test_add_func ("/replay/code-moved-earlier", test_code_moved_earlier);
  g_test_add_func ("/replay/depth-limits", test_depth_limits);
  g_test_add_func ("/replay/cancel", test_cancel);
  return g_test_run ();
}
