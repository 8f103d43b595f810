/* Each case is a sound recording and one change to it that raises one kind of diagnostic. */
#include "explain/kiln-health.h"
#include "test-profile.h"

#define SOUND "_start;main;work 600\n_start;main;?@libc 400\n"

/* The binaries of SOUND, and then that of a case's own stacks. */
enum
{
  APP,
  LIBC,
  OTHER
};

typedef struct
{
  const char *kind;
  const char *stacks;
  KilnRecording recording;
  bool no_stacks, frame_pointers;
  uint32_t binary;
  KilnFound lacks; /* for that binary, if it is OTHER */
  KilnCut cut;     /* unless none, why the stacks under [truncated] stop */
  bool refused;    /* a file for OTHER was found, but was of no use */
  bool inferred;   /* the addresses in OTHER are */
} Case;

static const Case cases[] = {
  { "truncated-file", SOUND, { .damage = "It ends early" } },
  { "lost-samples", SOUND, { .lost_samples = 100 } },
  { "throttled", SOUND, { .throttles = 100 } },
  { "truncated-stacks", SOUND "[truncated];work 100" },
  { "broken-frame-pointers", SOUND "work 900", .frame_pointers = true },
  { "no-call-stacks", SOUND, .no_stacks = true },
  { "missing-binary", SOUND "main;?@other 100", .binary = OTHER, .lacks = KILN_FOUND_NOTHING },
  { "binary-changed", SOUND "main;?@other 100", .binary = OTHER, .lacks = KILN_FOUND_CHANGED },
  { "missing-symbols", SOUND "main;?@other 100", .binary = OTHER, .lacks = KILN_FOUND_STRIPPED },
  { "missing-symbols", SOUND "?@libc 100" },
  { "missing-debug-info", SOUND "main;f@other 100", .binary = OTHER, .lacks = KILN_FOUND_SYMBOLS },
  { "kernel-symbols", SOUND "main;?@kernel 100" },
  { "missing-jit-map", SOUND "main;?@jit 100", .binary = OTHER, .lacks = KILN_FOUND_NOTHING },
  { "probe-overhead", SOUND "?@[uprobes] 100" },
  { "few-samples", "main;work 20\nmain;?@libc 1" },
  { "outlying-periods", SOUND "main;work 2 period=200000" },
  { "mostly-waiting", SOUND "main;work 1 time=900000000" },
};

static GPtrArray *
check (const Case *change)
{
  static const char *const command[] = { "perf", "record", "--", "./my app", "$(reboot)", NULL };
  KilnProfileBuilder *builder = test_profile_builder_new (change->stacks);
  KilnEvent *event = &g_array_index (builder->events, KilnEvent, 0);

  builder->recording = change->recording;
  builder->recording.path = "perf.data";
  builder->recording.command_line = command;
  g_array_index (builder->binaries, KilnBinary, LIBC).found = KILN_FOUND_STRIPPED;
  if (change->binary == OTHER)
    g_array_index (builder->binaries, KilnBinary, OTHER).found = change->lacks;
  if (change->no_stacks || change->frame_pointers)
    event->call_stacks = change->no_stacks ? KILN_CALL_STACKS_NONE : KILN_CALL_STACKS_FRAME_POINTER;

  if (change->refused)
    {
      static const KilnRefusal refusal = { "other", "It is not an ELF file." };

      g_array_index (builder->binaries, KilnBinary, OTHER).refusals = &refusal;
      g_array_index (builder->binaries, KilnBinary, OTHER).n_refusals = 1;
    }
  for (uint32_t i = 0; i < builder->addresses->len; i++)
    {
      KilnAddress *address = &g_array_index (builder->addresses, KilnAddress, i);

      address->inferred = change->inferred && address->binary == OTHER;
      if (change->cut
          && g_array_index (builder->binaries, KilnBinary, address->binary).kind
                 == KILN_BINARY_TRUNCATED)
        address->offset = change->cut;
    }

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  return kiln_health_check (profile);
}

static void
test_sound (void)
{
  g_autoptr (GPtrArray) dwarf =
      check (&(Case){ .stacks = SOUND "[truncated];work 3\nmain;?@kernel 3" });
  g_autoptr (GPtrArray) frame_pointers = check (&(Case){ .stacks = SOUND, .frame_pointers = true });

  g_assert_cmpuint (dwarf->len, ==, 0);
  g_assert_cmpuint (frame_pointers->len, ==, 0);
}

static void
test_each_kind (void)
{
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) diagnostics = check (&cases[i]);
      g_test_message ("%s", cases[i].kind);
      g_assert_cmpuint (diagnostics->len, ==, 1);

      const KilnDiagnostic *diagnostic = diagnostics->pdata[0];
      g_assert_cmpstr (diagnostic->kind, ==, cases[i].kind);
      g_assert_true (g_shell_parse_argv (diagnostic->fix, NULL, NULL, NULL));
      if (strstr (diagnostic->fix, "kiln-cli record"))
        g_assert_true (g_str_has_suffix (diagnostic->fix, "-- './my app' '$(reboot)'"));
    }
}

static void
test_java (void)
{
  g_autoptr (GPtrArray) diagnostics =
      check (&(Case){ NULL, SOUND "main;?@jit 100\nmain;gc@libjvm.so 1", .binary = OTHER,
                      .lacks = KILN_FOUND_NOTHING });

  const KilnDiagnostic *diagnostic = diagnostics->pdata[0];

  g_assert_nonnull (strstr (diagnostic->message, "-XX:+DumpPerfMapAtExit"));
  g_assert_null (strstr (diagnostic->message, "--perf-basic-prof"));
  g_assert_true (g_str_has_prefix (diagnostic->fix, "kiln-cli record -- "));
}

/* Each diagnostic names the true cause, and its fix suits that cause. */
static void
test_advice (void)
{
#define JVM "main;gc@libjvm.so 1\n"
#define STOPS .cut = KILN_CUT_NO_UNWIND_INFO
  static const struct
  {
    Case change;
    const char *message, *fix;
  } advice[] = {
    { { NULL, SOUND "[truncated];handler 900", .cut = KILN_CUT_SIGNAL_STACK },
      "sigaltstack",
      "--stack-size 0" },
    { { NULL, SOUND JVM "[truncated];work 900", STOPS }, "with unwind tables", "-fasynchronous" },
    { { NULL, SOUND "main;f@jit 1\n" JVM "[truncated];?@jit 900", .binary = OTHER,
        .lacks = KILN_FOUND_SYMBOLS, STOPS },
      "-XX:+PreserveFramePointer",
      "kiln-cli record -- " },
    { { NULL, SOUND "[truncated];f@jit 900", STOPS }, "generated code", "--stack-size 0" },
    { { NULL, SOUND "[truncated];runtime.mcall 900" }, "Go code", "--stack-size 0" },
    { { NULL, SOUND "[truncated];runtime.mallocgc 900", STOPS }, "Go code", "--stack-size 0" },
    { { NULL, SOUND "main;f@other 1\n[truncated];f@other 900", .binary = OTHER,
        .lacks = KILN_FOUND_STRIPPED, STOPS },
      "do not strip",
      "--debug-dir" },
    { { NULL, SOUND "[truncated];work 900", .cut = KILN_CUT_DEPTH },
      "recursion",
      "--collapse-recursion" },
    { { NULL, SOUND "[truncated];main;work 900", .cut = KILN_CUT_DEPTH, .frame_pointers = true },
      "kernel’s limit",
      "max_stack=1024" },
    { { NULL, SOUND "?@libc 1000" }, "50.0% of the cost is self cost", "--debug-dir" },
    { { NULL, SOUND "main;?@other 900", .binary = OTHER, .lacks = KILN_FOUND_NOTHING,
        .refused = true },
      "not an ELF file",
      "--symfs" },
    { { NULL, SOUND "main;f@other;work 1000", .binary = OTHER, .lacks = KILN_FOUND_DEBUG_INFO,
        .inferred = true },
      "50.0% of the samples have callers that Kiln inferred",
      "--no-repair" },
    { { NULL, "main;?@libc 20 event=page-faults period=9" }, "off by", "-e page-faults -F" },
    { { NULL, SOUND, { .lacks_thread_files = true } }, "data.0", "kiln DIR" },
    { { NULL, SOUND, { .has_hardware_trace = true } }, "hardware trace", "perf inject --itrace" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (advice); i++)
    {
      g_autoptr (GPtrArray) diagnostics = check (&advice[i].change);
      const KilnDiagnostic *first = diagnostics->len ? diagnostics->pdata[0] : NULL;

      if (!first || !strstr (first->message, advice[i].message)
          || !strstr (first->fix, advice[i].fix))
        g_error ("“%s” is not in: %s", advice[i].message, first ? first->message : "");
    }
}

static void
test_trace_without_samples (void)
{
  KilnProfileBuilder *builder = test_profile_builder_new ("");

  builder->recording = (KilnRecording){ .path = "perf.data", .has_hardware_trace = true };

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  g_autoptr (GPtrArray) diagnostics = kiln_health_check (profile);
  g_assert_cmpuint (diagnostics->len, ==, 1);
  g_assert_cmpstr (((KilnDiagnostic *) diagnostics->pdata[0])->kind, ==, "hardware-trace");
}

static void
test_ranking (void)
{
  g_autoptr (GPtrArray) diagnostics =
      check (&(Case){ NULL, SOUND "[truncated];work 1000", { .lost_samples = 10 } });
  const KilnDiagnostic *first = diagnostics->pdata[0], *second = diagnostics->pdata[1];

  g_assert_cmpstr (first->kind, ==, "truncated-stacks");
  g_assert_cmpuint (first->samples, ==, 1000);
  g_assert_false (first->minor);
  g_assert_true (second->minor);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/health/sound", test_sound);
  g_test_add_func ("/health/each-kind", test_each_kind);
  g_test_add_func ("/health/java", test_java);
  g_test_add_func ("/health/ranking", test_ranking);
  g_test_add_func ("/health/advice", test_advice);
  g_test_add_func ("/health/trace-without-samples", test_trace_without_samples);
  return g_test_run ();
}
