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

  g_assert_true (
      g_str_has_prefix (((KilnDiagnostic *) diagnostics->pdata[0])->fix, "JAVA_TOOL_OPTIONS="));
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
  return g_test_run ();
}
