#include "analysis/kiln-diff.h"
#include "explain/kiln-comparison.h"
#include "tables/kiln-tables.h"
#include "test-profile.h"

#define N_FUNCTIONS 40
#define N_COMPARISONS 300

static KilnDiff *
compare (const char *before_text, const char *after_text, GError **error)
{
  g_autoptr (KilnProfile) before = test_profile_new (before_text);
  g_autoptr (KilnProfile) after = test_profile_new (after_text);
  g_autoptr (KilnQuery) query = kiln_query_new ();

  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (after, query, NULL);

  return kiln_diff_new (before, analysis, NULL, NULL, error);
}

static void
test_pairing (void)
{
  g_autoptr (KilnDiff) diff =
      compare ("main@v1;f.isra.0@v1 100\nmain@v1;g@v1;h@libx.so.1 800\nmain@v1;old@v1 100",
               "main@v2;f@v2 100\nmain@v2;f@v2;f.cold@v2 150\nmain@v2;g@v2;h@libx.so.2 750", NULL);
  g_autoptr (KilnTree) tree = kiln_tree_new_diff (diff, false, NULL);
  g_autoptr (GArray) listed = kiln_diff_list_rows (diff, false);
  g_autoptr (GArray) callees =
      kiln_diff_list_edges (diff, kiln_diff_find_row (diff, 0), false, false);
  const KilnDiffRow *rows = (const KilnDiffRow *) listed->data;
  uint32_t last = tree->n_nodes - 1;

  g_assert_cmpuint (listed->len, ==, 5);
  g_assert_cmpstr (rows[0].function->name, ==, "f");
  g_assert_cmpfloat (rows[0].self.delta, ==, 15);
  g_assert_cmpuint (rows[0].inclusive.after.samples, ==, 250);
  g_assert_true (rows[0].self.significant);
  g_assert_cmpstr (rows[1].function->name, ==, "old");
  g_assert_cmpstr (rows[2].function->name, ==, "h");
  g_assert_false (rows[2].self.significant_absolute);
  g_assert_cmpuint (callees->len, ==, 3);
  g_assert_cmpfloat (g_array_index (callees, KilnDiffRow, 1).inclusive.delta, ==, -10);
  g_assert_cmpstr (kiln_tree_get_name (tree, last), ==, "old");
  g_assert_cmpuint (kiln_tree_get_total (tree, last).period, >, 0);
  g_assert_cmpfloat (kiln_tree_get_change (tree, last).delta, ==, -10);
}

/* One function has a few samples with long periods among many with short ones. */
static char *
draw_bursty (GRand *random)
{
  int n_long = 0;

  for (int i = 0; i < 400; i++)
    n_long += g_rand_double (random) < 0.025;
  return g_strdup_printf ("bursty %d period=3000\nbursty %d period=2\nsteady 3000 period=150",
                          n_long, 400 - n_long);
}

static void
test_rare_long_periods (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  int n_flagged = 0;

  for (int i = 0; i < 100; i++)
    {
      g_autofree char *before = draw_bursty (random), *after = draw_bursty (random);
      g_autoptr (KilnDiff) diff = compare (before, after, NULL);
      g_autoptr (KilnTree) tree = kiln_tree_new_diff (diff, false, NULL);

      n_flagged += diff->rows[0].self.significant || kiln_tree_get_change (tree, 1).significant;
    }
  g_assert_cmpint (n_flagged, <=, 5);
}

static void
test_unlike_events (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnDiff) clocks = compare ("main 1 event=task-clock", "main 1", NULL);

  g_assert_nonnull (clocks);
  g_assert_null (compare ("main 1 event=cycles", "main 1", &error));
  g_assert_error (error, KILN_QUERY_ERROR, KILN_QUERY_ERROR_UNLIKE_EVENTS);
}

static void
test_threads_of_another_run (void)
{
  g_autoptr (KilnProfile) before =
      test_profile_new ("f 3 tid=11 comm=reader\nf 5 tid=12 comm=writer");
  g_autoptr (KilnProfile) after =
      test_profile_new ("f 7 tid=21 comm=reader\nf 9 tid=22 comm=writer");
  g_autoptr (KilnQuery) query = kiln_query_new ();
  const uint32_t writer = 22;

  query->tids = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof writer), &writer, 1);

  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (after, query, NULL);
  g_autoptr (KilnDiff) diff = kiln_diff_new (before, analysis, NULL, NULL, NULL);
  g_assert_cmpuint (diff->total.before.samples, ==, 5);
  g_assert_cmpuint (diff->total.after.samples, ==, 9);
}

/* Draws from one fixed profile with a few hot functions and a long tail. */
static char *
draw (GRand *random, int n_samples, bool uneven, double extra)
{
  static const int periods[] = { 100, 1000, 5000 };
  int counts[N_FUNCTIONS][G_N_ELEMENTS (periods)] = { 0 };
  GString *text = g_string_new (NULL);

  for (int i = 0; i < n_samples; i++)
    {
      double x = g_rand_double (random) < extra ? 0.5 : g_rand_double (random);
      counts[(int) (x * x * x * N_FUNCTIONS)][uneven ? g_rand_int_range (random, 0, 3) : 1]++;
    }
  for (int i = 0; i < N_FUNCTIONS; i++)
    for (size_t p = 0; p < G_N_ELEMENTS (periods); p++)
      if (counts[i][p])
        g_string_append_printf (text, "main;g%d;f%d %d period=%d\n", i % 5, i, counts[i][p],
                                periods[p]);
  return g_string_free (text, FALSE);
}

static int
count_flagged (int n_before, int n_after, bool uneven, double extra)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  int n_flagged = 0;

  for (int i = 0; i < N_COMPARISONS; i++)
    {
      g_autofree char *before = draw (random, n_before, uneven, 0);
      g_autofree char *after = draw (random, n_after, uneven, extra);
      g_autoptr (KilnDiff) diff = compare (before, after, NULL);
      bool flagged = false;

      for (uint32_t row = 0; row < diff->n_rows; row++)
        flagged |= diff->rows[row].self.significant || diff->rows[row].inclusive.significant;
      n_flagged += flagged;
    }
  g_test_message ("%d of %d comparisons flagged something", n_flagged, N_COMPARISONS);
  return n_flagged;
}

static void
test_false_alarms (void)
{
  g_assert_cmpint (count_flagged (4000, 4000, false, 0), <=, N_COMPARISONS / 20);
  g_assert_cmpint (count_flagged (100, 3000, false, 0), <=, N_COMPARISONS / 20);
  g_assert_cmpint (count_flagged (2000, 2000, true, 0), <=, N_COMPARISONS / 20);
  /* And yet a function that gains four points is found. */
  g_assert_cmpint (count_flagged (4000, 4000, false, 0.04), >=, N_COMPARISONS * 19 / 20);
}

static uint32_t
count_regressions (const KilnDiff *diff, const char *function, bool absolute)
{
  g_autoptr (GArray) found = kiln_diff_find_regressions (
      diff,
      (KilnGate){ 5, absolute, function ? kiln_diff_find_named (diff, function, NULL) : NULL });

  return found->len;
}

static void
test_gate (void)
{
  g_autoptr (KilnDiff) slower = compare ("main;f 500\nmain;g 500", "main;f 890\nmain;g 890", NULL);
  g_autoptr (KilnDiff) faster = compare ("main;f 100\nmain;g 900", "main;f 300\nmain;g 200", NULL);
  /* Two threads take more processor time, and end sooner. */
  g_autoptr (KilnDiff) parallel = compare ("f 1000", "f 700 time=0\nf 700 time=0 tid=2", NULL);
  g_autoptr (KilnDiff) sleepy = compare ("f 999\nf 1", "f 999\nf 1 time=3000000", NULL);
  g_autofree char *verdict = kiln_comparison_get_verdict (faster);

  g_assert_cmpuint (count_regressions (slower, NULL, true), >, 0);
  g_assert_cmpuint (count_regressions (slower, NULL, false), ==, 0);
  g_assert_cmpuint (count_regressions (faster, NULL, true), ==, 0);
  g_assert_cmpuint (count_regressions (faster, NULL, false), ==, 1);
  g_assert_cmpuint (count_regressions (faster, "f", true), ==, 1);
  g_assert_cmpuint (count_regressions (faster, "g", true), ==, 0);
  g_assert_cmpuint (count_regressions (parallel, NULL, true), ==, 0);
  g_assert_cmpuint (count_regressions (sleepy, NULL, true), ==, 1);
  g_assert_true (g_str_has_prefix (verdict, "Faster, beyond noise: elapsed time 1.00 ms → 500 µs"));
}

/* A run of 1000 samples that then waits as long again for each of @n_waits. */
static KilnProfile *
new_waiting_run (int n_waits, KilnWaitKind kind)
{
  g_autofree char *text = g_strdup_printf ("main 1000\nmain 1000 event=elapsed\n"
                                           "main;wait@waits %d event=elapsed",
                                           1 + 1000 * n_waits);
  KilnProfileBuilder *builder = test_profile_builder_new (text);
  KilnEvent *elapsed = &g_array_index (builder->events, KilnEvent, 1);
  KilnAddress *wait = &g_array_index (builder->addresses, KilnAddress, builder->addresses->len - 1);

  *elapsed = (KilnEvent){ "elapsed", KILN_EVENT_ELAPSED, KILN_UNIT_NANOSECONDS, .type = KILN_NONE,
                          .derived = true };
  wait->offset = kind;
  builder->wait_binary = wait->binary;
  return kiln_profile_builder_finish (builder);
}

static void
test_busy_machine (void)
{
  static const KilnWaitKind kinds[] = { KILN_WAIT_SLEEP, KILN_WAIT_PREEMPTED };

  for (size_t i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_autoptr (KilnProfile) before = new_waiting_run (0, kinds[i]),
                              after = new_waiting_run (1, kinds[i]);
      g_autoptr (KilnQuery) query = kiln_query_new ();
      g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (after, query, NULL);
      g_autoptr (KilnDiff) diff = kiln_diff_new (before, analysis, NULL, NULL, NULL);

      g_assert_true (diff->elapsed.significant_absolute);
      g_assert_cmpuint (count_regressions (diff, NULL, true), ==, kinds[i] == KILN_WAIT_SLEEP);
    }
}

static void
test_causes (void)
{
  g_autoptr (KilnDiff) diff =
      compare ("main;rank;Name::Name;malloc@libc.so.6 900\nmain;rank 10\nmain;other 500",
               "main;other 500", NULL);
  g_autoptr (GArray) causes = kiln_diff_list_causes (diff);

  g_assert_cmpuint (causes->len, ==, 1);
  g_assert_cmpstr (g_array_index (causes, KilnDiffRow, 0).function->name, ==, "rank");
  g_assert_cmpuint (g_array_index (causes, KilnDiffRow, 0).caused.before.samples, ==, 910);
}

static void
test_findings (void)
{
  g_autoptr (KilnDiff) diff =
      compare ("main;f;malloc@libc.so.6 900\nmain;g 500", "main;g 400", NULL);
  g_autoptr (KilnTable) table = kiln_table_new_diff_findings (diff, NULL);
  const KilnColumn *columns = (const KilnColumn *) table->columns->data;

  g_assert_cmpuint (kiln_table_get_n_rows (table), ==, 2);
  g_assert_cmpstr (kiln_table_get_cell (table, 0, &columns[3]).text, ==, "allocation");
  g_assert_true (kiln_table_get_cell (table, 0, &columns[1]).empty);
  g_assert_cmpuint (kiln_table_get_cell (table, 1, &columns[0]).cost.samples, ==, 500);
  g_assert_cmpuint (kiln_table_get_cell (table, 1, &columns[1]).cost.samples, ==, 400);
}

static void
test_changed_signature (void)
{
  g_autoptr (KilnDiff) diff =
      compare ("f(Big) 900\ng(int) 1\ng(long) 1", "f(Big const&) 100\ng(char) 1", NULL);

  g_assert_cmpuint (diff->n_rows, ==, 4);
  g_assert_cmpuint (kiln_diff_find_named (diff, "f", NULL)->self.before.samples, ==, 900);
}

static void
test_moved_by_inlining (void)
{
  g_autoptr (KilnDiff) diff =
      compare ("main;f 800\nmain;f;^g 200\nmain;h 100\nmain;h;^i 100",
               "main;f 200\nmain;f;^g 800\nmain;h 100\nmain;h;^i 700", NULL);
  g_autoptr (KilnTree) tree = kiln_tree_new_diff (diff, true, NULL);
  g_autoptr (GArray) causes = kiln_diff_list_causes (diff);
  const KilnDiffRow *g = kiln_diff_find_named (diff, "g", NULL);

  g_assert_true (g->moved && kiln_diff_find_named (diff, "f", NULL)->moved);
  g_assert_false (g->self.significant_absolute || g->inclusive.significant_absolute);
  g_assert_false (
      kiln_tree_get_change (tree, kiln_tree_find_heaviest (tree, 0, g->id)).significant_absolute);
  g_assert_cmpuint (causes->len, ==, 1);
  g_assert_cmpstr (g_array_index (causes, KilnDiffRow, 0).function->name, ==, "i");
}

static void
test_common_scope (void)
{
  KilnProfileBuilder *builder = test_profile_builder_new ("main 500");
  g_array_index (builder->events, KilnEvent, 0).excludes_kernel = true;

  g_autoptr (KilnProfile) before = kiln_profile_builder_finish (builder);
  g_autoptr (KilnProfile) after = test_profile_new ("main 500\nmain;write@kernel 400");
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (after, query, NULL);
  g_autoptr (KilnDiff) diff = kiln_diff_new (before, analysis, NULL, NULL, NULL);

  g_assert_true (diff->user_only);
  g_assert_cmpuint (diff->total.after.samples, ==, 500);
  g_assert_cmpuint (diff->processor.after.samples, ==, 500);
}

/* Each run takes up to a fifth longer, which sampling noise does not explain. */
static int
count_failed_gates (double slowdown)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);
  g_autoptr (KilnQuery) query = kiln_query_new ();
  int n_failed = 0;

  for (int trial = 0; trial < 60; trial++)
    {
      g_autoptr (GPtrArray) before =
          g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_profile_unref);
      g_autoptr (GPtrArray) after =
          g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_profile_unref);

      for (int i = 0; i < 10; i++)
        {
          double load = g_rand_double_range (random, 1, 1.2) * (i < 5 ? 1 : slowdown);
          g_autofree char *text =
              g_strdup_printf ("main;rare%d 1\nmain;f %d", i, (int) (2000 * load));

          g_ptr_array_add (i < 5 ? before : after, test_profile_new (text));
        }

      g_autoptr (KilnDiff) diff = kiln_diff_new_runs (before, after, query, NULL);
      g_assert_cmpuint (kiln_diff_find_named (diff, "f", NULL)->self.after.period + 1000, ==,
                        diff->total.after.period);
      n_failed += count_regressions (diff, NULL, true) > 0;
    }
  return n_failed;
}

static void
test_spread_between_runs (void)
{
  g_assert_cmpint (count_failed_gates (1), <=, 3);
  g_assert_cmpint (count_failed_gates (1.3), >=, 54);
}

/* With 8 degrees of freedom, tables put the 5% level at t = 2.306. Here t is the step in shares. */
static void
test_student (void)
{
  const KilnNoise noise = { { 100000000, 100000000 }, 1 };

  for (uint64_t step = 2300000; step <= 2310000; step += 10000)
    {
      KilnNoisyCost costs[10];

      for (uint64_t i = 0; i < 10; i++)
        {
          KilnCost cost = { 1, 1000000 * (20 + i % 5) + i / 5 * step };
          costs[i] = (KilnNoisyCost){ cost, cost, &noise };
        }
      g_assert_cmpint (kiln_change_judge_runs (costs, 5, 5, 1).significant, ==, step > 2306000);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/diff/pairing", test_pairing);
  g_test_add_func ("/diff/unlike-events", test_unlike_events);
  g_test_add_func ("/diff/threads-of-another-run", test_threads_of_another_run);
  g_test_add_func ("/diff/false-alarms", test_false_alarms);
  g_test_add_func ("/diff/rare-long-periods", test_rare_long_periods);
  g_test_add_func ("/diff/gate", test_gate);
  g_test_add_func ("/diff/changed-signature", test_changed_signature);
  g_test_add_func ("/diff/busy-machine", test_busy_machine);
  g_test_add_func ("/diff/findings", test_findings);
  g_test_add_func ("/diff/causes", test_causes);
  g_test_add_func ("/diff/moved-by-inlining", test_moved_by_inlining);
  g_test_add_func ("/diff/common-scope", test_common_scope);
  g_test_add_func ("/diff/spread-between-runs", test_spread_between_runs);
  g_test_add_func ("/diff/student", test_student);
  return g_test_run ();
}
