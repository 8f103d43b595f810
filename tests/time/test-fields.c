/* Fields, wakers and spans, in made-up recordings. */
#include <pd-tracing.h>

#include "test-cli-output.h"
#include "test-synthetic.h"

#define FORMAT(name, id, fields)                                                                   \
  "name: " name "\nID: " #id "\nformat:\n"                                                         \
  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                           \
  "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"                           \
  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" fields "\nprint fmt: \"%d\", (\n"
#define FIELD(declaration, offset, size, is_signed)                                                \
  "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"
#define SYSCALL_FIELDS FIELD ("long id", 8, 8, 1) FIELD ("unsigned long args[2]", 16, 16, 0)

enum
{
  COPY,
  WAKING,
  ENTER,
  EXIT,
  PROBE,
  RETURN,
  SWITCH,
  N_EVENTS
};

static const char *const names[N_EVENTS] = {
  "demo:copy", "sched:sched_waking", "raw_syscalls:sys_enter", "raw_syscalls:sys_exit",
  "probe_a:f", "probe_a:f__return",  "sched:sched_switch"
};
static const char *const formats[] = {
  FORMAT ("copy",
          1,
          FIELD ("short delta", 8, 2, 1) FIELD ("u8 ip[2]", 10, 2, 0)
              FIELD ("__data_loc char[] file", 12, 4, 0) FIELD ("size_t count", 16, 8, 0)
                  FIELD ("void * far", 9000, 8, 0)),
  FORMAT ("sched_waking", 2, FIELD ("pid_t pid", 8, 4, 1)),
  FORMAT ("sys_enter", 3, SYSCALL_FIELDS),
  FORMAT ("sys_exit", 4, FIELD ("long id", 8, 8, 1)),
  FORMAT ("sched_switch",
          7,
          FIELD ("pid_t prev_pid", 8, 4, 1) FIELD ("int prev_state", 12, 4, 1)
              FIELD ("pid_t next_pid", 16, 4, 1)),
  NULL,
};

static void
begin (TestSynthetic *file, const TestWorkspace *workspace, PdWriterFlags flags, const char *arch)
{
  PdEvent event = { .type = PD_TYPE_TRACEPOINT,
                    .sample_period = 1,
                    .flags = PD_ATTR_SAMPLE_ID_ALL,
                    .sample_type = TEST_FIELDS | PD_SAMPLE_RAW };

  for (uint32_t i = 0; i < N_EVENTS; i++)
    {
      event.name = (char *) names[i];
      event.config = i + 1;
      if (i == 0)
        test_synthetic_begin (file, workspace, &event, flags);
      else
        pd_writer_add_event (file->writer, &event);
    }
  file->info.arch = (char *) arch;
  file->info.tracing_data =
      pd_tracing_data_new ((const char *[]){ "a", "b", "c", "d", "e", NULL }, formats);
  test_synthetic_map_letters (file);
}

static void
end (TestSynthetic *file)
{
  test_synthetic_end (file);
  g_bytes_unref (file->info.tracing_data);
}

static void
add (TestSynthetic *file, uint32_t event, uint64_t ip, const void *raw, size_t size)
{
  test_synthetic_sample (file, event, PD_MISC_USER, (PdSample){ .ip = ip, .raw = { raw, size } });
}

static void
add_copy (
    TestSynthetic *file, bool is_big, uint64_t ip, int16_t delta, uint64_t count, const char *name)
{
  struct
  {
    uint64_t common;
    int16_t delta;
    uint8_t ip[2];
    uint32_t file;
    uint64_t count;
    char text[16];
  } raw = { 0,
            is_big ? GINT16_TO_BE (delta) : GINT16_TO_LE (delta),
            { 127, 1 },
            is_big ? GUINT32_TO_BE (16 << 16 | 24) : GUINT32_TO_LE (16 << 16 | 24),
            is_big ? GUINT64_TO_BE (count) : GUINT64_TO_LE (count) };

  g_strlcpy (raw.text, name, sizeof raw.text);
  add (file, COPY, ip, &raw, sizeof raw);
}

static void
write_copies (const TestWorkspace *workspace, PdWriterFlags flags)
{
  TestSynthetic file;

  begin (&file, workspace, flags, NULL);
  add_copy (&file, flags & PD_WRITER_BIG_ENDIAN, 0x1000, -3, 10, "secret.txt");
  add_copy (&file, flags & PD_WRITER_BIG_ENDIAN, 0x1000, -3, 10, "secret.txt");
  add_copy (&file, flags & PD_WRITER_BIG_ENDIAN, 0x2000, 7, 5000, "b c");
  end (&file);
}

#define FIRST_FIELDS                                                                               \
  "{\"delta\":-3,\"ip\":\"7f 01\",\"file\":\"secret.txt\",\"count\":10,\"far\":\"0x0\"}"
#define FOLDED(arguments) "export --format folded --weight period " arguments " 2>/dev/null | sort"

static void
test_forms (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdWriterFlags forms[] = { 0, PD_WRITER_PIPE, PD_WRITER_BIG_ENDIAN };

  for (size_t i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      write_copies (workspace, forms[i]);
      assert_cli (workspace, "events" PICK (".samples[0].fields"), FIRST_FIELDS);
    }
}

static void
test_queries (void)
{
  static const char *const cases[][2] = {
    { FOLDED ("--cost field:count"), "a 20\nb 5000" },
    { FOLDED ("--cost field:delta --where 'delta >= 0'"), "b 7" },
    { FOLDED ("--group-by field:file"), "file=b c;b 1\nfile=secret.txt;a 2" },
    { FOLDED ("--where 'delta < -2'"), "a 2" },
    { FOLDED ("--where 'count & 0x1000 || file ~ *.c'"), "b 1" },
    { FOLDED ("--where '!(file == \"b c\") && period == 1'"), "a 2" },
    { FOLDED ("--where 'count > 1' --where 'count < 11'"), "a 2" },
    { "report --cost field:count --where 'delta > 0'" PICK ("[.total_period, .unfiltered_period]"),
      "[5000,5020]" },
    { "report --where 'count >' 2>/dev/null || echo $?", "2" },
    { "report --where 'count == ten' 2>/dev/null || echo $?", "2" },
    { "report --cost field:file 2>/dev/null || echo $?", "1" },
    { "report --group-by field:size --where 'size > 1' 2>&1 | grep -o 'delta, .*'",
      "delta, ip, file, count, far" },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  write_copies (workspace, 0);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_cli (workspace, cases[i][0], cases[i][1]);
}

static void
test_packs (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "zstd", "zstd --version"))
    return;
  write_copies (workspace, 0);
  assert_cli (workspace, "pack -o a.tar.zst 2>/dev/null && ! zstd -dc a.tar.zst | grep -a secret",
              "");
  assert_cli (workspace, "events a.tar.zst" PICK (".samples[0].fields"), "{}");
  assert_cli (workspace, "pack -o b.tar.zst --with-fields 2>/dev/null", "");
  assert_cli (workspace, "events b.tar.zst" PICK (".samples[0].fields"), FIRST_FIELDS);
}

/* Runs @arguments on the recording and on a pack of it. */
static void
assert_also_packed (const TestWorkspace *workspace, const char *arguments, const char *expected)
{
  assert_cli (workspace, arguments, expected);
  assert_cli (workspace, "pack -o pack.tar.zst 2>/dev/null && mv pack.tar.zst perf.data", "");
  assert_cli (workspace, arguments, expected);
}

static void
test_wakers (gconstpointer data)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const uint8_t flags[] = { 0, 0x08, 0x10 }; /* in a thread, a hardirq and a softirq */
  uint32_t host = GPOINTER_TO_UINT (data);
  TestSynthetic file;

  begin (&file, workspace, 0, NULL);
  add (&file, WAKING, 0x1000, (uint32_t[]){ 0, host + 1, 999 }, 12);
  for (size_t i = 0; i < G_N_ELEMENTS (flags); i++)
    {
      uint32_t raw[] = { 0, host + 2, host + 1 };

      ((uint8_t *) raw)[2] = flags[i];
      test_synthetic_add (&file,
                          (PdSideband){ .type = PD_RECORD_SWITCH, .misc = PD_MISC_SWITCH_OUT });
      file.origin = (PdOrigin){ file.origin.time + 90 - i, 1, 2 };
      add (&file, WAKING, 0x2000, raw, sizeof raw);
      file.origin = (PdOrigin){ file.origin.time + 4, 1, 1 };
      test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_SWITCH });
    }
  end (&file);
  assert_also_packed (
      workspace,
      "waits" PICK ("[.waits[] | [.time + .period - .ready_time, .waker_tid, .waker_stack]]"),
      "[[5,2,[\"b\"]],[5,null,null],[5,null,null]]");
}

/* Without the idle thread's samples, nothing says when the others came back. */
static void
test_traced_switches (gconstpointer has_idle_thread)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  /* The thread that leaves, its state, the next thread, and how long that runs. */
  const uint32_t steps[][4] = {
    { 1, 1, 0, 70 }, { 0, 0, 1, 10 }, { 1, 0x100, 0, 20 }, { 0, 0, 1, 1 }
  };
  TestSynthetic file;

  begin (&file, workspace, 0, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      file.origin.pid = file.origin.tid = steps[i][0];
      if (has_idle_thread || steps[i][0] != 0)
        add (&file, SWITCH, 0x1000,
             (uint32_t[]){ 0, steps[i][0], steps[i][0], steps[i][1], steps[i][2] }, 20);
      file.origin.time += steps[i][3] - 1;
    }
  end (&file);
  assert_also_packed (workspace, FOLDED ("-e elapsed"),
                      has_idle_thread ? "[not sampled] 10\na;[other] 70\na;[preempted] 20" : "");
}

static void
test_spans (gconstpointer data)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  bool is_arm = g_str_equal (data, "aarch64");
  const uint64_t read = is_arm ? 63 : 0, write = is_arm ? 64 : 1;
  /* The event, the system call, and the time until the next. */
  const uint64_t steps[][3] = {
    { EXIT, write, 1 },  { PROBE, 0, 100 },  { ENTER, read, 30 }, { EXIT, read, 1 },
    { PROBE, 0, 7 },     { RETURN, 0, 1 },   { ENTER, read, 10 }, { EXIT, read, 1 },
    { RETURN, 0, 1 },    { ENTER, read, 9 }, { ENTER, 9999, 5 },  { EXIT, 9999, 1 },
    { ENTER, write, 1 },
  };
  TestSynthetic file;

  begin (&file, workspace, 0, data);
  for (size_t i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      add (&file, steps[i][0], 0x1000 + i / 4 * 0x1000, (uint64_t[]){ 0, steps[i][1], i, 0 }, 32);
      file.origin.time += steps[i][2] - 1;
    }
  end (&file);
  assert_cli (workspace, FOLDED ("-e span:syscalls --where 'args[0] < 8' --group-by field:syscall"),
              "syscall=read;a 30\nsyscall=read;b 10");
  assert_also_packed (workspace,
                      "spans" PICK (".spans[] | [.name, .count, .period, .longest] | join(\" \")"),
                      "probe_a:f 2 157 150\nread 2 40 30\nsyscall_9999 1 5 5\nwrite 1 0 0");
}

static void
test_memory (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent event = { "loads", .type = PD_TYPE_RAW, .sample_period = 1,
                          .sample_type =
                              PD_SAMPLE_ADDR | PD_SAMPLE_WEIGHT_STRUCT | PD_SAMPLE_DATA_SRC };
  TestSynthetic file;

  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_letters (&file);
  test_synthetic_add (&file, (PdSideband){ .type = PD_RECORD_MMAP2,
                                           .misc = PD_MISC_USER | PD_MISC_MMAP_DATA,
                                           .mmap = { 1, 1, 0x50000, 0x1000, .path = "/table" } });
  test_synthetic_sample (&file, 0, PD_MISC_USER,
                         (PdSample){ .ip = 0x1000,
                                     .addr = 0x50008,
                                     .weight = UINT64_C (9) << 32 | 40,
                                     .data_src = 0x68100842 });
  test_synthetic_end (&file);
  assert_cli (workspace,
              "events" PICK (".samples[0].fields | [.addr, .mapping, .weight, .ins_lat, .mem_op, "
                             ".mem_level, .mem_tlb] | join(\"/\")"),
              "0x50008//table/40/9/load/L3 hit/L1 or L2 hit");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fields/forms", test_forms);
  g_test_add_func ("/fields/queries", test_queries);
  g_test_add_func ("/fields/packs", test_packs);
  g_test_add_func ("/fields/memory", test_memory);
  g_test_add_data_func ("/wakers/host", GUINT_TO_POINTER (0), test_wakers);
  g_test_add_data_func ("/wakers/container", GUINT_TO_POINTER (7000), test_wakers);
  g_test_add_data_func ("/spans/x86_64", "x86_64", test_spans);
  g_test_add_data_func ("/spans/aarch64", "aarch64", test_spans);
  g_test_add_data_func ("/traced-switches/cpus", "", test_traced_switches);
  g_test_add_data_func ("/traced-switches/program", NULL, test_traced_switches);
  return g_test_run ();
}
