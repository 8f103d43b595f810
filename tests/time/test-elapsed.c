/* Thread states, waits and elapsed time, on made-up schedules whose truth is known. */
#include "analysis/kiln-waits.h"
#include "ingest/kiln-wait-kind.h"
#include "test-cli-output.h"
#include "test-synthetic.h"

#define N_THREADS 5
#define START 1000000

static void
begin (TestSynthetic *file, const TestWorkspace *workspace)
{
  PdEvent event = { "cpu-clock", .type = PD_TYPE_SOFTWARE, .sample_period = 10,
                    .sample_type = PD_SAMPLE_CALLCHAIN | TEST_FIELDS,
                    .flags = PD_ATTR_CONTEXT_SWITCH | PD_ATTR_SAMPLE_ID_ALL };

  test_synthetic_begin (file, workspace, &event, 0);
  event.name = "context-switches";
  event.config = 3;
  pd_writer_add_event (file->writer, &event);
  test_synthetic_map_letters (file);
}

static TestSynthetic *
at (TestSynthetic *file, uint32_t tid, uint64_t time)
{
  file->origin.tid = tid;
  file->origin.time = START + time;
  return file;
}

static void
add_switch (TestSynthetic *file, uint16_t misc)
{
  test_synthetic_add (file, (PdSideband){ .type = PD_RECORD_SWITCH, .misc = misc });
}

/* The wait has a sample unless @ip is 0. */
static void
block (TestSynthetic *file, uint64_t ip)
{
  if (ip)
    test_synthetic_sample (file, 1, PD_MISC_USER, (PdSample){ .ip = ip });
  file->origin.time -= ip != 0;
  add_switch (file, PD_MISC_SWITCH_OUT);
}

/* Writes a random schedule, and adds up what each thread is due. Returns: its length. */
static uint64_t
simulate (TestSynthetic *file, double due[N_THREADS])
{
  KilnThreadState states[N_THREADS];
  int scale = g_test_rand_int_range (4, 23);
  uint64_t time = 0;

  for (uint32_t i = 0; i < N_THREADS; i++)
    {
      states[i] = KILN_THREAD_RUNNING;
      test_synthetic_hit (at (file, i + 1, 0), 0x1000);
    }
  for (int step = 0, n_active = N_THREADS; step < 300 || n_active == 0; step++)
    {
      uint32_t next = g_test_rand_int_range (0, N_THREADS);
      uint64_t length = g_test_rand_int_range (1, 1 << g_test_rand_int_range (1, scale + 3));
      uint64_t ip = 0x1000 * (uint64_t) g_test_rand_int_range (0, 8);
      int choice = g_test_rand_int_range (0, 8);

      for (uint32_t i = 0; i < N_THREADS; i++)
        due[i] += n_active == 0                      ? (double) length * (i == next)
                  : states[i] == KILN_THREAD_BLOCKED ? 0
                                                     : (double) length / n_active;
      at (file, next + 1, time += length);
      if (states[next] != KILN_THREAD_RUNNING && (n_active == 0 || choice < 3))
        {
          n_active += states[next] == KILN_THREAD_BLOCKED;
          states[next] = KILN_THREAD_RUNNING;
          add_switch (file, 0);
        }
      else if (states[next] != KILN_THREAD_RUNNING)
        add_switch (at (file, 0, time), 0);
      else if (choice < 2)
        test_synthetic_hit (file, ip + 0x1000);
      else if (choice == 2)
        {
          states[next] = KILN_THREAD_READY;
          add_switch (file, PD_MISC_SWITCH_OUT | PD_MISC_SWITCH_PREEMPTED);
        }
      else
        {
          states[next] = KILN_THREAD_BLOCKED;
          n_active--;
          block (file, ip);
        }
    }
  return time;
}

static void
assert_intervals_fill (const KilnProfile *profile)
{
  g_autoptr (KilnIntervals) intervals = kiln_intervals_new (profile);

  for (uint32_t i = 0; i < profile->n_threads; i++)
    {
      uint64_t time = profile->recording.first_time;

      for (uint32_t j = 0; j < intervals->threads[i].count; j++)
        {
          const KilnInterval *row = &intervals->rows[intervals->threads[i].first + j];

          g_assert_cmpuint (row->start, ==, time);
          if (row->state != KILN_THREAD_RUNNING)
            g_assert_cmpuint (profile->samples[row->sample].period, ==, row->end - row->start);
          time = row->end;
        }
      g_assert_cmpuint (time, ==, profile->recording.last_time);
    }
}

static void
test_adds_up (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  for (int round = 0; round < 30; round++)
    {
      g_autoptr (KilnQuery) query = kiln_query_new ();
      double due[N_THREADS] = { 0 };
      TestSynthetic file;

      begin (&file, workspace);
      uint64_t length = simulate (&file, due);
      query->event = g_strdup ("elapsed");

      g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
      g_autoptr (KilnAnalysis) whole = kiln_analysis_new (profile, query, NULL);
      g_autofree KilnCost *costs = kiln_analysis_sum_threads (whole);
      g_assert_cmpuint (whole->total.period, ==, length);
      g_assert_cmpuint (profile->recording.last_time - profile->recording.first_time, ==, length);
      /* Whole nanoseconds cannot be shared exactly. */
      for (uint32_t i = 0; i < N_THREADS; i++)
        g_assert_cmpfloat_with_epsilon (costs[i].period, due[profile->threads[i].tid - 1], 300);
      assert_intervals_fill (profile);
      for (int i = 0; i < 30; i++)
        {
          uint64_t a = g_test_rand_double_range (0, (double) length);
          uint64_t b =
              a + (uint64_t) g_test_rand_double_range (0, (double) (length - a)) / (1 + i % 3 * 99);

          query->time = (KilnTimeRange){ KILN_TIME_RELATIVE, a, b };
          g_autoptr (KilnAnalysis) part = kiln_analysis_derive (whole, query, NULL);
          g_assert_cmpuint (part->total.period, ==, b - a);
        }
    }
}

#define MS UINT64_C (1000000)
#define FOLDED(arguments) "export --format folded --weight period " arguments " 2>/dev/null | sort"

/* a runs alone, then b beside c, and then d sleeps. A third thread idles in e throughout. */
static void
write_phases (const TestWorkspace *workspace)
{
  TestSynthetic file;

  begin (&file, workspace);
  block (at (&file, 3, 0), 0x5000);
  for (uint64_t i = 0; i <= 60; i++)
    {
      test_synthetic_hit (at (&file, 1, i * MS), i <= 30 ? 0x1000 : 0x2000);
      if (i >= 30)
        test_synthetic_hit (at (&file, 2, i * MS), 0x3000);
    }
  test_synthetic_add (at (&file, 2, 60 * MS),
                      (PdSideband){ .type = PD_RECORD_EXIT, .task = { 1, 1, 2, 1 } });
  block (at (&file, 1, 60 * MS), 0x4000);
  add_switch (at (&file, 1, 100 * MS), 0);
  test_synthetic_end (&file);
}

static void
test_phases (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  write_phases (workspace);
  assert_cli (workspace, FOLDED ("-e elapsed"),
              "a 30000000\nb 15000000\nc 15000000\nd;[other] 40000000");
  assert_cli (workspace, FOLDED ("-e elapsed --time +0.05,+0.07 --group-by wait"),
              "other;d;[other] 10000000\nrunning;b 5000000\nrunning;c 5000000");
  assert_cli (workspace, "waits" PICK ("[.waits[] | [.tid, .period, .stack[0]]]"),
              "[[3,100000000,\"e\"],[1,40000000,\"d\"]]");

  g_autoptr (KilnProfile) profile = test_load (workspace, "perf.data", NULL);
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  g_assert_cmpuint (profile->recording.idle_time, ==, 40 * MS);
  g_assert_cmpuint (profile->recording.serial_time, ==, 30 * MS);
  g_assert_cmpstr (kiln_measures_find_opening (measures, profile)->name, ==, "elapsed");
}

static void
test_packs (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  write_phases (workspace);
  assert_cli (workspace, "pack -o all.tar.zst 2>&1 >/dev/null | grep -c Packed", "1");
  assert_cli (workspace, FOLDED ("all.tar.zst -e elapsed"),
              "a 30000000\nb 15000000\nc 15000000\nd;[other] 40000000");
  assert_cli (workspace, "pack -o part.tar.zst --time +0.07,+0.08 2>&1 | grep -c Packed", "1");
  assert_cli (workspace, FOLDED ("part.tar.zst -e off-cpu"),
              "d;[other] 10000000\ne;[other] 10000000");
}

static void
test_busy_opening (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  begin (&file, workspace);
  test_synthetic_hit (at (&file, 1, 0), 0x1000);
  block (at (&file, 1, 950), 0);
  add_switch (at (&file, 1, 1000), 0);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  g_assert_cmpstr (kiln_measures_find_opening (measures, profile)->name, ==, "cpu-clock");
}

static void
test_coverage (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  begin (&file, workspace);
  for (uint64_t time = 0; time <= 1000; time += time == 200 ? 710 : 10)
    test_synthetic_hit (at (&file, 1, time), 0x1000);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  g_assert_cmpfloat_with_epsilon (kiln_profile_get_coverage (profile), 0.3, 1e-9);
  g_assert_cmpuint (profile->n_state_changes, ==, 0);
}

/* Thread 2 waits from before the start, and thread 1 until after the end. */
static void
test_open_waits (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  begin (&file, workspace);
  block (at (&file, 1, 0), 0x1000);
  add_switch (at (&file, 2, 30 * MS), 0);
  block (at (&file, 2, 40 * MS), 0);
  test_synthetic_sample (at (&file, 2, 70 * MS), 1, PD_MISC_USER, (PdSample){ .ip = 0x2000 });
  file.info.last_sample_time = START + 100 * MS;
  test_synthetic_end (&file);
  assert_cli (workspace, FOLDED ("-e off-cpu"),
              "[other] 30000000\na;[other] 100000000\nb;[other] 60000000");
  assert_cli (workspace, FOLDED ("-e elapsed"),
              "[not sampled] 10000000\n[other] 30000000\nb;[other] 60000000");
}

static void
test_borrowed_stacks (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const uint64_t waits[][2] = {
    { 0x1000, 5000 }, { 0x2000, 300000 }, { 0, 6000 }, { 0x3000, 50 * MS }, { 0, 40 * MS }
  };
  uint64_t time = 0;
  TestSynthetic file;

  begin (&file, workspace);
  for (size_t i = 0; i < G_N_ELEMENTS (waits); i++)
    {
      block (at (&file, 1, time += 100), waits[i][0]);
      add_switch (at (&file, 1, time += waits[i][1]), 0);
    }
  test_synthetic_end (&file);
#define FIRST_FRAMES                                                                               \
  PICK ("[.waits[] | .stack[0] + (if .inferred then \"?\" else \"\" end)] | join(\" \")")
  assert_cli (workspace, "waits" FIRST_FRAMES, "c [other] b a? a");
  assert_cli (workspace, "waits --no-repair" FIRST_FRAMES, "c [other] b [other] a");
}

static GPtrArray *
split_names (const char *text)
{
  g_autofree char **names = g_strsplit (text, ";", -1);
  GPtrArray *array = g_ptr_array_new_with_free_func (g_free);

  for (char **name = names; *name; name++)
    g_ptr_array_add (array, *name);
  return array;
}

static void
test_kinds (void)
{
  static const struct
  {
    const char *kernel, *syscall, *user, *kind;
  } cases[] = {
    { "schedule;anon_pipe_read;vfs_read;__x64_sys_read", NULL, "read", "pipe" },
    { "schedule;io_schedule;folio_wait_bit;filemap_fault", NULL, "parse", "disk" },
    { "schedule;sk_wait_data;tcp_recvmsg", NULL, "read", "network" },
    { "schedule;helper;__arm64_sys_fdatasync", NULL, "", "disk" },
    { "futex_wait", NULL, "__lll_lock_wait;pthread_mutex_lock@@GLIBC_2.2.5", "lock" },
    { "futex_wait", NULL, "syscall;g_cond_wait;wait_for_clock", "condition" },
    { "futex_wait", NULL,
      "pthread_cond_wait;std::condition_variable::wait(std::unique_lock<std::mutex>&)",
      "condition" },
    { "futex_wait", NULL, "pthread_cond_timedwait;take_gil", "lock" },
    { "", NULL, "__futex_abstimed_wait_common64;__pthread_clockjoin_ex", "child" },
    { "", NULL, "__syscall_cancel_arch;__GI___clock_nanosleep;hold_lock_and_wait", "sleep" },
    { "", NULL, "epoll_wait;WaitLatch;ProcSleep;LockAcquireExtended", "lock" },
    { "", NULL, "__GI___poll;g_main_context_iterate;unlock_screen", "poll" },
    { "", NULL, "runtime.futex.abi0;runtime.futexsleep;runtime.lock2", "lock" },
    { "", NULL, "__libc_read;connect", "other" },
    { "", "recvfrom", "syscall", "network" },
    { "", NULL, "", "other" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) kernel = split_names (cases[i].kernel),
                            user = split_names (cases[i].user);

      g_test_message ("%s", cases[i].user);
      g_assert_cmpstr (
          kiln_wait_kind_get_name (kiln_wait_kind_guess (kernel, cases[i].syscall, user)), ==,
          cases[i].kind);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/elapsed/adds-up", test_adds_up);
  g_test_add_func ("/elapsed/phases", test_phases);
  g_test_add_func ("/elapsed/packs", test_packs);
  g_test_add_func ("/elapsed/busy-opening", test_busy_opening);
  g_test_add_func ("/elapsed/coverage", test_coverage);
  g_test_add_func ("/waits/open", test_open_waits);
  g_test_add_func ("/waits/borrowed-stacks", test_borrowed_stacks);
  g_test_add_func ("/waits/kinds", test_kinds);
  return g_test_run ();
}
