/* Callers that Kiln infers: those of cut stacks, and those that a function without a frame hides.
 * Inferred frames are shown with a "?" here. */
#include "test-synthetic.h"

#define STACK_TOP UINT64_C (0x7000000)
#define FRAME_WORDS 4
#define MAX_DEPTH 40
#define REGISTERS (1 << 1 | 1 << 6 | 1 << 7 | 1 << 8) /* rbx, rbp, rsp, rip */
#define GAP KILN_GAP_NAME "?"

typedef struct
{
  TestWorkspace *workspace;
  TestSynthetic file;
  char *symbols; /* as nm lists them */
} Fixture;

static const PdEvent COPIES = { .name = "cycles",
                                .sample_type = PD_SAMPLE_REGS_USER | PD_SAMPLE_STACK_USER,
                                .sample_regs_user = REGISTERS,
                                .sample_stack_user = 8192 };

static void
set_up (Fixture *fixture, gconstpointer event)
{
  fixture->workspace = test_workspace_new ();
  if (!test_workspace_require (fixture->workspace, "a compiler for x86-64",
                               "gcc -nostdlib -static $TESTS/load/programs/frames.S -o program"))
    return;
  fixture->symbols = test_workspace_output (fixture->workspace, "nm program");
  test_workspace_run (fixture->workspace, "strip -w -N 'in_*' -N 'after_*' -N 'leaving_*' program");
  test_synthetic_begin (&fixture->file, fixture->workspace, event, 0);
  test_synthetic_map_program (&fixture->file, "program");
}

static void
tear_down (Fixture *fixture, gconstpointer event)
{
  g_free (fixture->symbols);
  test_workspace_free (fixture->workspace);
}

static uint64_t
at (const Fixture *fixture, const char *label)
{
  g_autofree char *ending = g_strconcat (" ", label, "\n", NULL);
  const char *found = strstr (fixture->symbols, ending);

  g_assert_nonnull (found);
  return g_ascii_strtoull (found - strlen ("0123456789abcdef t"), NULL, 16);
}

static char *
describe (const KilnProfile *profile, uint32_t sample)
{
  GString *text = g_string_new (NULL);

  for (uint32_t stack = profile->samples[sample].stack; stack != KILN_NONE;
       stack = profile->stacks[stack].parent)
    {
      const KilnAddress *address = &profile->addresses[profile->stacks[stack].address];

      g_string_prepend (text, text->len ? ";" : "");
      g_string_prepend (text, address->inferred ? "?" : "");
      g_string_prepend (text, profile->functions[address->symbol].name);
    }
  return g_string_free (text, FALSE);
}

static void
assert_stack (const KilnProfile *profile, uint32_t sample, const char *expected)
{
  g_autofree char *actual = describe (profile, sample);

  g_assert_cmpstr (actual, ==, expected);
}

static void
add_copy (Fixture *fixture, const uint64_t registers[4], const uint64_t *stack, size_t n_words)
{
  test_synthetic_sample (&fixture->file, 0, PD_MISC_USER,
                         (PdSample){ .ip = registers[3],
                                     .user_registers = { 2, pd_words_from_array (registers, 4) },
                                     .stack = { (const uint8_t *) stack, n_words * 8 } });
}

/* Samples the functions @names, outermost first, under _start. Each keeps its number from @rbx in
 * that register. Only the innermost @n_copied frames are in the copy. */
static void
sample_calls (Fixture *fixture, const char *names, const uint64_t *rbx, size_t n_copied)
{
  size_t depth = strlen (names);
  uint64_t stack[MAX_DEPTH * FRAME_WORDS] = { 0 }, pc = at (fixture, "in_start"), saved = 0;

  for (size_t i = 0; i < depth; i++)
    {
      uint64_t *frame = stack + (depth - 1 - i) * FRAME_WORDS;

      frame[2] = saved;
      frame[3] = pc;
      saved = rbx ? rbx[i] : 0;
      pc = at (fixture, (char[]){ 'i', 'n', '_', names[i], '\0' });
    }
  add_copy (fixture, (uint64_t[]){ saved, 0, STACK_TOP - depth * FRAME_WORDS * 8, pc }, stack,
            MIN (n_copied, depth) * FRAME_WORDS);
}

static void
test_chain (Fixture *fixture, gconstpointer event)
{
  if (!fixture->symbols)
    return;
  sample_calls (fixture, "abcda", NULL, 2);
  sample_calls (fixture, "abcd", NULL, 2);
  sample_calls (fixture, "abc", NULL, 2);
  sample_calls (fixture, "ab", NULL, 2);
  sample_calls (fixture, "ddddd", NULL, 2);
  sample_calls (fixture, "dddd", NULL, 2);
  fixture->file.origin.tid = 2;
  sample_calls (fixture, "abc", NULL, 2);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&fixture->file, NULL);
  assert_stack (profile, 0, "_start?;a?;b?;c;d;a");
  assert_stack (profile, 2, "_start?;a;b;c");
  assert_stack (profile, 3, "_start;a;b");
  assert_stack (profile, 4, "[truncated];d?;d;d;d");
  assert_stack (profile, 6, "[truncated];a;b;c");

  g_autoptr (KilnProfile) recorded =
      test_load (fixture->workspace, "perf.data", &(KilnLoadOptions){ .no_repair = true });
  assert_stack (recorded, 0, "[truncated];c;d;a");
}

static void
test_two_callers (Fixture *fixture, gconstpointer event)
{
  if (!fixture->symbols)
    return;
  sample_calls (fixture, "accd", NULL, 4);
  sample_calls (fixture, "bccd", NULL, 4);
  sample_calls (fixture, "accdd", NULL, 2);
  /* A register tells these two apart. */
  sample_calls (fixture, "add", (uint64_t[]){ 0, 1, 0 }, 3);
  sample_calls (fixture, "bdd", (uint64_t[]){ 0, 2, 0 }, 3);
  sample_calls (fixture, "bdd", (uint64_t[]){ 0, 2, 0 }, 1);
  /* These callers differ in a register alone. */
  sample_calls (fixture, "cbb", (uint64_t[]){ 1, 0, 0 }, 3);
  sample_calls (fixture, "cbb", (uint64_t[]){ 2, 0, 0 }, 3);
  sample_calls (fixture, "cbb", (uint64_t[]){ 3, 0, 0 }, 1);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&fixture->file, NULL);
  assert_stack (profile, 2, "[truncated];c?;c;d;d");
  assert_stack (profile, 5, "_start?;b?;d;d");
  assert_stack (profile, 8, "_start?;c?;b;b");
}

/* The only sample that knows the callers is the last of one batch, or the first. */
static void
test_across_batches (Fixture *fixture, gconstpointer event)
{
  const uint32_t batch = 2048;

  if (!fixture->symbols)
    return;
  for (uint32_t i = 0; i <= 2 * batch; i++)
    sample_calls (fixture,
                  i == batch - 1 || i == batch ? "aaa"
                  : i >= 2 * batch - 1         ? "bbb"
                                               : "c",
                  NULL, i == batch || i == 2 * batch - 1 ? 1 : 3);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&fixture->file, NULL);
  assert_stack (profile, batch, "_start?;a?;a;a");
  assert_stack (profile, 2 * batch - 1, "_start?;b?;b;b");
}

/* A program calls and returns at random, and every call has a number of its own in rbx. */
static void
test_never_wrong (Fixture *fixture, gconstpointer event)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GPtrArray) truths = g_ptr_array_new_with_free_func (g_free);
  char names[MAX_DEPTH + 1] = "a";
  uint64_t rbx[MAX_DEPTH] = { 0 };
  uint32_t n_whole = 0;

  if (!fixture->symbols)
    return;
  for (size_t depth = 1, call = 1; truths->len < 5000; names[depth] = '\0')
    if (g_rand_int (random) % 3 == 0)
      {
        sample_calls (fixture, names, rbx, 5);
        g_ptr_array_add (truths, g_strdup (names));
      }
    else if (depth < MAX_DEPTH && g_rand_boolean (random))
      {
        rbx[depth] = call++;
        names[depth++] = (char) ('a' + g_rand_int (random) % 4);
      }
    else
      depth -= depth > 1;

  g_autoptr (KilnProfile) profile =
      test_synthetic_load (&fixture->file, &(KilnLoadOptions){ .jobs = 1 });
  g_autoptr (KilnProfile) parallel =
      test_load (fixture->workspace, "perf.data", &(KilnLoadOptions){ .jobs = 4 });
  for (uint32_t i = 0; i < truths->len; i++)
    {
      g_autofree char *stack = describe (profile, i);
      g_autoptr (GString) letters = g_string_new (strchr (stack, ';'));
      bool is_whole = g_str_has_prefix (stack, "_start");

      g_string_replace (letters, ";", "", 0);
      g_string_replace (letters, "?", "", 0);
      g_assert_true (is_whole ? g_str_equal (truths->pdata[i], letters->str)
                              : g_str_has_suffix (truths->pdata[i], letters->str));
      assert_stack (parallel, i, stack);
      n_whole += is_whole && letters->len > 10;
    }
  g_assert_cmpuint (n_whole, >, 1000);
}

static void
test_hidden_callers (Fixture *fixture, gconstpointer event)
{
  static const struct
  {
    const char *chain[3];
    const char *expected;
  } cases[] = {
    { { "leaf", "after_direct" }, "_start;direct?;leaf" },
    { { "leaf", "after_twice" }, "_start;twice?;leaf" },
    { { "leaf", "after_by_pointer" }, "_start;by_pointer?;leaf" },
    { { "leaf", "after_jumper" }, "_start;direct?;leaf" },
    { { "leaf", "after_via_forwarder" }, "_start;via_forwarder?;leaf" },
    { { "leaf", "after_frameless_caller" }, "_start;frameless_caller?;" GAP ";leaf" },
    { { "leaf", "after_undecided" }, "_start;" GAP ";leaf" },
    { { "leaf", "in_start" }, "_start;" GAP ";leaf" },
    { { "leaf", "after_leaf" }, "_start;leaf" },
    { { "framed", "after_direct" }, "_start;direct?;framed" },
    { { "leaving_framed", "after_direct" }, "_start;direct?;framed" },
    { { "in_framed", "in_start" }, "_start;framed" },
    { { "in_framed", "in_relay", "after_direct" }, "_start;direct?;relay;framed" },
  };

  if (!fixture->symbols)
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      uint64_t words[4] = { PD_CONTEXT_USER };
      uint32_t count = 1;

      for (; count < 4 && cases[i].chain[count - 1]; count++)
        words[count] = at (fixture, cases[i].chain[count - 1]);
      test_synthetic_sample (
          &fixture->file, 0, PD_MISC_USER,
          (PdSample){ .ip = words[1], .callchain = pd_words_from_array (words, count) });
    }
  test_synthetic_sample (
      &fixture->file, 0, PD_MISC_KERNEL,
      (PdSample){ .ip = INT64_MIN, .callchain = TEST_WORDS (PD_CONTEXT_USER_DEFERRED, 7) });
  test_synthetic_add (&fixture->file,
                      (PdSideband){ .type = PD_RECORD_CALLCHAIN_DEFERRED,
                                    .deferred = { 7, TEST_WORDS (at (fixture, "leaf"),
                                                                 at (fixture, "after_direct")) } });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&fixture->file, NULL);
  for (uint32_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_stack (profile, i, cases[i].expected);
  assert_stack (profile, G_N_ELEMENTS (cases), "_start;direct?;leaf;[kernel.kallsyms]");

  const KilnStack *caller = &profile->stacks[profile->stacks[profile->samples[0].stack].parent];
  g_assert_cmpuint (profile->addresses[caller->address].address, ==,
                    at (fixture, "after_call_of_leaf") - 1);

  g_autoptr (KilnProfile) recorded =
      test_load (fixture->workspace, "perf.data", &(KilnLoadOptions){ .no_repair = true });
  assert_stack (recorded, 0, "_start;leaf");
}

/* The frame pointer is that of a function which _start called, and points at the third word. */
static void
test_code_without_tables (Fixture *fixture, gconstpointer event)
{
  static const char *const cases[][3] = {
    { "no_tables", "after_no_tables", "_start;direct;no_tables" },
    { "no_tables", "after_pointer", "[truncated];no_tables" },
    { "in_framed_no_tables", "after_no_tables", "_start;framed_no_tables" },
  };

  if (!fixture->symbols)
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    add_copy (fixture, (uint64_t[]){ 0, STACK_TOP + 16, STACK_TOP, at (fixture, cases[i][0]) },
              (uint64_t[]){ at (fixture, cases[i][1]), 0, 0, at (fixture, "in_start") }, 4);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&fixture->file, NULL);
  for (uint32_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_stack (profile, i, cases[i][2]);
}

/* The generated function has 24 bytes of stack and no frame pointer. */
static void
test_jitdump_rules (Fixture *fixture, gconstpointer event)
{
  g_autofree char *path = test_workspace_path (fixture->workspace, "jit-1.dump");

  if (!fixture->symbols)
    return;
  test_workspace_run (
      fixture->workspace,
      "gcc -c $TESTS/load/programs/jitdump.S && objcopy -O binary -j .data jitdump.o jit-1.dump");
  test_synthetic_map (&fixture->file, PD_MISC_USER, 0x1000, 0x1000, 0, "//anon");
  test_synthetic_map (&fixture->file, PD_MISC_USER, 0x9000, 0x1000, 0, path);
  add_copy (fixture, (uint64_t[]){ 0, 0, STACK_TOP, 0x1004 },
            (uint64_t[]){ 0, 0, 0, at (fixture, "in_start") }, 4);
  add_copy (fixture, (uint64_t[]){ 0, 0, STACK_TOP, 0x1000 },
            (uint64_t[]){ at (fixture, "in_start") }, 1);

  g_autoptr (KilnProfile) profile = test_synthetic_load (&fixture->file, NULL);
  test_assert_stacks (profile, "_start;generated\n_start;generated");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(path, event, function) g_test_add (path, Fixture, event, set_up, function, tear_down)
  ADD ("/repair/chain", &COPIES, test_chain);
  ADD ("/repair/two-callers", &COPIES, test_two_callers);
  ADD ("/repair/across-batches", &COPIES, test_across_batches);
  ADD ("/repair/never-wrong", &COPIES, test_never_wrong);
  ADD ("/repair/hidden-callers", NULL, test_hidden_callers);
  ADD ("/repair/code-without-tables", &COPIES, test_code_without_tables);
  ADD ("/repair/jitdump-rules", &COPIES, test_jitdump_rules);
  return g_test_run ();
}
