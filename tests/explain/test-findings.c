#include "explain/kiln-findings.h"
#include "test-profile.h"
#include "test-workspace.h"

static KilnFindings *
find (const char *stacks, uint32_t tid)
{
  g_autoptr (KilnProfile) profile = test_profile_new (stacks);
  g_autoptr (KilnQuery) query = kiln_query_new ();

  query->tids = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_array_append_vals (query->tids, &tid, tid != KILN_NONE);

  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  return kiln_findings_new (NULL, analysis, NULL);
}

static void
assert_finds (const char *stacks, uint32_t tid, const char *expected)
{
  g_autoptr (KilnFindings) findings = find (stacks, tid);
  g_autoptr (GString) text = g_string_new (NULL);

  for (const KilnFinding *row = findings->rows; row < findings->rows + findings->n_rows; row++)
    g_string_append_printf (text, "%s%s: %s %u", text->len ? "; " : "", row->kind, row->title,
                            (unsigned) row->cost.samples);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_causes (void)
{
  static const char *const cases[][2] = {
    { "main;shout;__strlen_avx2@libc 90\nmain;shout;strlen@libc 4\nmain;hash 30",
      "library-call: Calling strlen in shout 94; hot-code: Computing in hash 30" },
    { "main;rank;Row::Row(Row const&);operator new(unsigned long)@libc;malloc@libc 50\n"
      "main;rank;best;Row::~Row();free@libc 40\nmain;rank;malloc@libc 25",
      "copying: Copying Row in rank 90; allocation: Allocating and freeing in rank 25" },
    { "main;make;Row::Row(Name const&) 50", "hot-code: Computing in Row::Row 50" },
    { "main;drop;Row::~Row();free@libc 50", "allocation: Allocating and freeing in drop 50" },
    { "main;f;memcpy@libc 30\nmain;g;qsort@libc;memcpy@libc 40",
      "library-call: Calling qsort in g 40; copying: Copying in f 30" },
    { "main;fill;memset@libc;asm_exc_page_fault@kernel;clear_page_erms@kernel 50",
      "page-faults: Touching fresh memory in fill 50" },
    { "main;log;write@libc 20\nmain;log;write@libc;vfs_write@kernel 60",
      "small-io: Many small reads or writes in log 80" },
    { "main;load;read@libc 1\nmain;load;read@libc;vfs_read@kernel;_copy_to_iter@kernel 60",
      "library-call: Reading or writing in load 61" },
    { "main;parse;__cxa_throw@libc;malloc@libc 50", "exceptions: Throwing exceptions in parse 50" },
    { "main.grow;runtime.newobject@libgo 30\nruntime.gcBgMarkWorker@libgo 50",
      "garbage-collection: Collecting garbage; main.grow allocates most 50; "
      "allocation: Allocating and freeing in main.grow 30" },
    { "main;work;asm_sysvec_apic_timer_interrupt@kernel;tick@kernel 30",
      "hot-code: Computing in work 30" },
    { "main;work 10", "" },
    { "main;work 500\nmain;work 9 event=probe_app:work period=1", "" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_finds (cases[i][0], KILN_NONE, cases[i][1]);
}

static void
test_filters (void)
{
  assert_finds ("main;a 90 tid=1\nmain;b 30 tid=2", 2, "hot-code: Computing in b 30");
}

static void
test_flat (void)
{
  g_autoptr (GString) stacks = g_string_new (NULL);

  for (int i = 0; i < 50; i++)
    g_string_append_printf (stacks, "main;%s::step%d 20\n", i < 30 ? "Parser" : "Writer", i);

  g_autoptr (KilnFindings) findings = find (stacks->str, KILN_NONE);
  g_assert_true (findings->is_flat);
  g_assert_cmpuint (findings->n_rows, ==, 0);
  g_assert_cmpuint (findings->n_subsystems, ==, 2);
  g_assert_cmpstr (findings->subsystems[0].name, ==, "Parser");
  g_assert_cmpuint (findings->subsystems[0].cost.samples, ==, 600);
}

/* Whatever the stacks, the bar holds every sample once, and no two findings light the same one. */
static void
test_adds_up (void)
{
  static const char *const frames[] = {
    "f",       "g",          "malloc@libc",           "memcpy@libc", "A::A(A const&)",
    "A::~A()", "write@libc", "exc_page_fault@kernel", "?@libc"
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (16);

  for (int round = 0; round < 50; round++)
    {
      g_autoptr (GString) stacks = g_string_new (NULL);

      for (int line = 0; line < 12; line++)
        {
          g_string_append (stacks, "main");
          for (int depth = g_rand_int_range (random, 0, 4); depth > 0; depth--)
            g_string_append_printf (stacks, ";%s",
                                    frames[g_rand_int_range (random, 0, G_N_ELEMENTS (frames))]);
          g_string_append_printf (stacks, " %d\n", g_rand_int_range (random, 1, 60));
        }

      g_autoptr (KilnFindings) findings = find (stacks->str, KILN_NONE);
      const KilnTree *tree = findings->analysis->tree;
      uint32_t n_slots = tree->shape->n_slots;
      g_autofree uint64_t *lit = g_new0 (uint64_t, n_slots);
      uint64_t spent = 0;
      for (KilnSpending i = 0; i < KILN_N_SPENDINGS; i++)
        spent += findings->spent[i].period;
      g_assert_cmpuint (spent, ==, tree->whole.period);
      for (uint32_t row = 0; row < findings->n_rows; row++)
        {
          g_autofree KilnCost *sums = kiln_findings_sum_slots (findings, row);

          g_assert_cmpuint (sums[n_slots].period, ==, findings->rows[row].cost.period);
          for (uint32_t slot = 0; slot < n_slots; slot++)
            {
              lit[slot] += sums[slot + 1].period - sums[slot].period;
              g_assert_cmpuint (lit[slot], <=,
                                tree->sums[slot + 1].period - tree->sums[slot].period);
            }
        }
    }
}

typedef struct
{
  const char *name, *compiler, *source;
  const char *findings; /* a regular expression for the CSV */
} Puzzle;

static const Puzzle puzzles[] = {
  { "two-causes", "g++ -O2 -g", "two-causes.cpp",
    "^kind.*\nsleeping,main,[^\n]*usleep.*\ncopying,add_up[^\n]*first_price \\(order\\)" },
  { "queue", "gcc -O2 -g -pthread", "queue.c",
    "^kind[^\n]*\nlock-contention,deliver,[^\n]*pthread_mutex_lock" },
  { "sound", "gcc -O2 -g", "sound.c", "^kind[^\n]*\nhot-code,stir,[^\n]*sound.c,[78]," },
  { "unoptimised-by-flags", "gcc -g", "sound.c", "^kind[^\n]*\nunoptimised,stir," },
#ifdef __x86_64__
  { "unoptimised-by-code", "gcc", "sound.c", "^kind[^\n]*\nunoptimised,stir," },
  { "optimised-by-code", "gcc -O1 -fno-omit-frame-pointer", "sound.c",
    "^kind[^\n]*\nhot-code,stir," },
#endif
};

static void
test_puzzles (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "a perf that may record the stacks of waits",
                               "perf record -q -N --no-bpf-event -e context-switches:k -o t true"))
    return;
  for (const Puzzle *puzzle = puzzles; puzzle < puzzles + G_N_ELEMENTS (puzzles); puzzle++)
    {
      g_autofree char *csv = test_workspace_output (
          workspace,
          "%s \"$TESTS/explain/puzzles/%s\" -o program && " KILN_CLI
          " record -f -o perf.data -- ./program >&2 && " KILN_CLI " explain --format csv",
          puzzle->compiler, puzzle->source);

      if (!g_regex_match_simple (puzzle->findings, csv, G_REGEX_DOTALL, 0))
        g_error ("%s: %s", puzzle->name, csv);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/findings/causes", test_causes);
  g_test_add_func ("/findings/filters", test_filters);
  g_test_add_func ("/findings/flat", test_flat);
  g_test_add_func ("/findings/adds-up", test_adds_up);
  g_test_add_func ("/findings/puzzles", test_puzzles);
  return g_test_run ();
}
