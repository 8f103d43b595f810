#include "explain/kiln-command-line.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-findings.h"
#include "test-profile.h"

static KilnAnalysis *
analyse (const char *more)
{
  g_autofree char *text =
      g_strconcat ("main;hot 90\nmain;hot;^mix 200\nmain;hot;sort@libc;cmp 100\nmain;hot;sort@libc "
                   "500\nmain;fib;fib 109\nmain;\033x 1\n",
                   more, NULL);
  g_autoptr (KilnProfile) profile = test_profile_new (text);
  g_autoptr (KilnQuery) query = kiln_query_new ();

  return kiln_analysis_new (profile, query, NULL);
}

static void
assert_says (const char *text, const char *words)
{
  if (!strstr (text, words))
    g_error ("“%s” is not in: %s", words, text);
}

static void
test_function (void)
{
  static const struct
  {
    const char *function;
    uint32_t paragraph;
    const char *words;
  } cases[] = {
    { "hot", 0, "in 890 of 1,000 samples: that is its inclusive cost, 89.0%" },
    { "hot", 0,
      "for 90 of those, which is its self cost, 9.0%; code inlined into it, for 200; and functions "
      "that it called, for 600" },
    { "hot", 0, "look at sort next" },
    { "hot", 1, "perf report counts it as self cost" },
    { "hot", 2, "more than 100%" },
    { "main", 0, "no self cost" },
    { "cmp", 0, "its self cost is the same" },
    { "mix", 1, "It is inlined" },
    { "sort", 0, "its main caller, hot" },
    { "fib", 1, "recursive" },
    { "\033x", 0, "\\x1bx was" },
    { "\033x", 1, "too few" },
  };
  g_autoptr (KilnAnalysis) analysis = analyse ("");

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (
          analysis, test_profile_function (analysis->profile, cases[i].function));
      g_autoptr (GPtrArray) paragraphs = kiln_explain_function (neighbours);
      assert_says (((KilnText *) paragraphs->pdata[cases[i].paragraph])->text, cases[i].words);
    }
}

static void
test_calls (void)
{
  g_autoptr (KilnAnalysis) analysis =
      analyse ("main;hot 1234 event=probe_app:hot period=1 offset=0");
  g_autofree char *command = NULL;
  g_autoptr (KilnText) counted =
      kiln_explain_calls (analysis, test_profile_function (analysis->profile, "hot"), NULL);
  g_autoptr (KilnText) unknown =
      kiln_explain_calls (analysis, test_profile_function (analysis->profile, "fib"), &command);

  assert_says (counted->text, "called 1,234 times. Counting slows short calls too much");
  assert_says (unknown->text, "cannot tell");
  assert_says (command, "--count-calls fib --");
}

static void
test_events (void)
{
  static const char *const cases[][2] = {
    { "cycles:Pu", "cycles counts ticks" }, { "cycles:Pu", "“P”: samples point" },
    { "cycles:Pu", "kernel is left out" },  { "cpu_atom/cycles/ppk", "efficient cores" },
    { "cpu_atom/cycles/ppk", "“pp”" },      { "task-clock/period=5/u", "with a timer" },
    { "sched:sched_wakeup", "tracepoint" }, { "r01c2", "no description" },
    { "cycles:hGHISDeWbRX", "“X”" },        { "kiln_1:calls1_0", "is a probe" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = kiln_explain_event (cases[i][0], NULL);
      assert_says (text, cases[i][1]);
    }
}

/* Returns: (transfer full): all that is said about the only event of @stacks and about @function.
 */
static char *
explain_all (const char *stacks, const char *function)
{
  g_autoptr (KilnProfile) profile = test_profile_new (stacks);
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  g_autoptr (KilnNeighbours) neighbours =
      kiln_neighbours_new (analysis, test_profile_function (profile, function));
  g_autoptr (GPtrArray) paragraphs = kiln_explain_function (neighbours);
  g_autoptr (KilnFindings) findings = kiln_findings_new (NULL, analysis, NULL);
  g_autofree char *event = kiln_explain_event (analysis->measure->name, analysis->measure->event);
  GString *text = g_string_new (event);

  for (uint32_t i = 0; i < findings->n_rows; i++)
    {
      g_autofree char *finding = kiln_finding_format (&findings->rows[i], analysis, " ", true);

      g_string_append (text, finding);
    }
  for (uint32_t i = 0; i < paragraphs->len; i++)
    g_string_append (text, ((KilnText *) paragraphs->pdata[i])->text);
  return g_string_free (text, FALSE);
}

static void
test_other_events (void)
{
  static const char *const cases[][3] = {
    { "main;nap;usleep@libc;schedule@kernel 10 event=off-cpu period=9000000", "schedule",
      "threads did not run.*in nap.*stopped running" },
    { "poll@libc;do_poll@kernel;schedule@kernel 10 event=off-cpu period=9000000", "poll",
      "Waiting in poll" },
    { "schedule@kernel 10 event=off-cpu period=9000000", "schedule", "Waiting in schedule" },
    { "main;fill 10 event=page-faults period=1", "fill",
      "Events in fill.*not say how much time.*events happen here" },
    { "main;ask;write@libc;trace@kernel 10 event=sched:sched_wakeup period=1", "trace",
      "tracepoint.*Events in ask.*event is recorded" },
    { "main;hit 10 event=probe_app:hit period=1", "hit", "is a probe.*hit was on the stack" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = explain_all (cases[i][0], cases[i][1]);

      if (!g_regex_match_simple (cases[i][2], text, G_REGEX_DOTALL, 0)
          || g_regex_match_simple ("Computing|work is done|not counted|could save|as fast|too few",
                                   text, 0, 0))
        g_error ("%s: %s", cases[i][0], text);
    }
}

static void
test_hidden_arguments (void)
{
  static const char *const cases[][2] = {
    { "perf record -g -- app secret", "perf record -g -- app …" },
    { "perf record -F 99 -go out --call-graph dwarf app secret -- more",
      "perf record -F 99 -go out --call-graph dwarf app …" },
    { "perf sched record app record secret", "perf sched record app …" },
    { "perf record --novel value app secret", "perf record --novel value …" },
    { "perf record env KEY=secret app", "perf record env …" },
    { "perf record -p 1", "perf record -p 1" },
    { "perf record app", "perf record app" },
    { "", "" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) words = g_strsplit (cases[i][0], " ", -1);
      g_auto (GStrv) kept = kiln_command_line_hide_arguments ((const char *const *) words);
      g_autofree char *line = g_strjoinv (" ", kept);

      g_assert_cmpstr (line, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/explain/function", test_function);
  g_test_add_func ("/explain/calls", test_calls);
  g_test_add_func ("/explain/events", test_events);
  g_test_add_func ("/explain/other-events", test_other_events);
  g_test_add_func ("/explain/hidden-arguments", test_hidden_arguments);
  return g_test_run ();
}
