/* Worked examples of queries, trees and tables. */
#include <math.h>

#include "analysis/kiln-flame.h"
#include "analysis/kiln-ownership.h"
#include "tables/kiln-tables.h"
#include "test-profile.h"

static const char stacks[] = "_start@libc;main;parse;^next 4\n"
                             "_start@libc;main;parse;^next;malloc@libc;brk@libc 3 tid=2 cpu=1\n"
                             "_start@libc;main;fib;fib;fib 2\n"
                             "_start@libc;main 1 comm=late\n";

static KilnQuery *
parse (const char *options, GError **error)
{
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autofree char *line = g_strconcat ("test ", options, NULL);
  g_auto (GStrv) arguments = g_strsplit (g_strchomp (line), " ", -1);

  g_option_context_add_group (context, kiln_query_get_option_group (query));
  return g_option_context_parse_strv (context, &arguments, error) ? g_steal_pointer (&query) : NULL;
}

static KilnAnalysis *
analyse (const char *text, const char *options)
{
  g_autoptr (KilnProfile) profile = test_profile_new (text);
  g_autoptr (KilnQuery) query = parse (options, NULL);
  g_autoptr (KilnQuery) copy = kiln_query_copy (query);

  g_assert_true (kiln_query_equal (query, copy));
  g_assert_true (kiln_query_resolve (query, profile, NULL));
  return kiln_analysis_new (profile, query, NULL);
}

static void
spell_children (GString *text, const KilnTree *tree, uint32_t parent, KilnSiblingOrder order)
{
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  kiln_tree_list_children (tree, parent, order, 0, children);
  for (uint32_t i = 0; i < children->len; i++)
    {
      uint32_t node = g_array_index (children, uint32_t, i);

      g_string_append_printf (text, "%s%s%s:%u",
                              i        ? " "
                              : parent ? "("
                                       : "",
                              kiln_tree_get_node (tree, node).inlined ? "^" : "",
                              kiln_tree_get_name (tree, node),
                              (unsigned) kiln_tree_get_total (tree, node).samples);
      spell_children (text, tree, node, order);
    }
  g_string_append (text, parent && children->len ? ")" : "");
}

/* @tree: (transfer full). Each node is spelled "name:samples(children)". */
static void
assert_tree (KilnTree *tree, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  spell_children (text, tree, 0, KILN_HEAVIEST_FIRST);
  g_assert_cmpstr (text->str, ==, expected);
  kiln_tree_unref (tree);
}

static void
test_queries (void)
{
  static const char *const cases[][2] = {
    { "", "_start:10(main:10(parse:7(^next:7(malloc:3(brk:3))) fib:2(fib:2(fib:2))))" },
    { "--focus parse --no-inline", "parse:7(malloc:3(brk:3))" },
    { "--focus fib --collapse-recursion", "fib:2" },
    { "--drop parse --merge _start", "main:3(fib:2(fib:2(fib:2)))" },
    { "--focus main --drop fib --merge parse", "main:8(next:7(malloc:3(brk:3)))" },
    { "--collapse-binary libc --focus next", "next:7(malloc:3)" },
    { "--own-code --drop fib", "main:8(parse:7(^next:7))" },
    { "--focus brk --own-code", "brk:3" },
    { "--tid 2 --focus malloc", "malloc:3(brk:3)" },
    { "--cpu 1-3 --dsos app", "" },
    { "--comms late", "_start:1(main:1)" },
    { "--symbols parse,main --own-code", "main:5(parse:4(^next:4))" },
    { "--time 0.000003,0.000004 --focus next", "next:2(malloc:1(brk:1))" },
    { "--time +0.000008, --own-code", "main:2(fib:1(fib:1(fib:1)))" },
    { "--time 50%/1 --focus next", "next:5(malloc:1(brk:1))" },
    { "--focus next --group-by thread", "late (1):4(next:4) app (2):3(next:3(malloc:3(brk:3)))" },
    { "--focus next --group-by binary", "app:4(next:4) libc:3(next:3(malloc:3(brk:3)))" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KilnAnalysis) analysis = analyse (stacks, cases[i][0]);
      assert_tree (kiln_tree_new_top_down (analysis, NULL), cases[i][1]);
    }
}

static void
test_bad_options (void)
{
  static const char *const cases[] = {
    "--time 5",  "--time 2,1",          "--time 50%/3",        "--time a,b",     "--pid x",
    "--cpu 3-1", "--percent-limit 101", "--percent-limit nan", "--group-by what"
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_assert_null (parse (cases[i], &error));
      g_assert_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE);
    }
}

static void
test_percent_limit (void)
{
  g_autoptr (KilnAnalysis) inclusive = analyse (stacks, "--percent-limit 70");
  g_autoptr (KilnAnalysis) self = analyse (stacks, "--percent-limit 30 --no-children");
  g_autoptr (KilnFunctionTable) own_event = kiln_function_table_new (inclusive, false, NULL);
  g_autoptr (KilnTable) by_inclusive = kiln_table_new_functions (inclusive, own_event, NULL);
  g_autoptr (KilnTable) by_self = kiln_table_new_functions (self, own_event, NULL);
  g_autoptr (KilnFlame) flame = kiln_flame_new (inclusive->tree, KILN_BY_NAME, 70);
  g_autoptr (KilnFlameLayout) layout = kiln_flame_layout_new (flame, 0, 1, 0);

  /* parse has no self cost and exactly 70%; brk has exactly 30% of self cost. */
  g_assert_cmpuint (by_inclusive->rows->len, ==, 4);
  g_assert_cmpuint (g_array_index (by_inclusive->rows, uint32_t, 3), ==,
                    test_profile_function (inclusive->profile, "parse"));
  g_assert_cmpuint (by_inclusive->n_hidden, ==, 3);
  g_assert_cmpuint (by_self->rows->len, ==, 2);
  g_assert_cmpuint (g_array_index (by_self->rows, uint32_t, 1), ==,
                    test_profile_function (self->profile, "brk"));
  g_assert_cmpuint (layout->boxes->len, ==, 5);
  g_assert_cmpstr (kiln_tree_get_name (flame->tree, kiln_flame_layout_find (layout, 4, 0)->node),
                   ==, "next");
}

static void
test_false_recursion (void)
{
  g_autoptr (KilnAnalysis) nameless =
      analyse ("main;?@libx;?@libx;?@libx 2\nmain;?@libx;f;?@libx 1", "");

  assert_tree (kiln_tree_ref (nameless->tree), "main:3([libx]:3(f:1([libx]:1)))");
}

static void
test_summed_input (void)
{
  KilnProfileBuilder *builder =
      test_profile_builder_new ("main;b 1 period=200\nmain;a 1 period=700");

  kiln_profile_builder_set_count (builder, 7);

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  assert_tree (kiln_tree_ref (analysis->tree), "main:8(a:7 b:1)");
}

static void
test_ownership (void)
{
  g_autoptr (KilnProfile) plain = test_profile_new ("main;f@libmine;g@libc;h@helper 1");
  g_autoptr (KilnQuery) query = parse ("--own-code", NULL);
  g_auto (GStrv) rules = NULL;

  kiln_ownership_add_rule (&rules, "lib*", true);
  kiln_ownership_add_rule (&rules, "/bin/libc", false);
  kiln_ownership_add_rule (&rules, "src/helper.c", false);
  kiln_ownership_add_rule (&rules, "elsewhere/", true);

  g_autoptr (KilnProfile) profile = kiln_ownership_apply (plain, (const char *const *) rules);
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  assert_tree (kiln_tree_ref (analysis->tree), "main:1(f:1)");
  g_assert_cmpstr (kiln_ownership_find_unused (plain, (const char *const *) rules), ==,
                   "elsewhere");
}

static void
test_recursion (void)
{
  g_autoptr (KilnAnalysis) analysis = analyse (stacks, "--merge _start");
  uint32_t fib = test_profile_function (analysis->profile, "fib");
  g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (analysis, fib);
  g_autoptr (KilnSearch) search = kiln_search_new (analysis, "^(fib|malloc|brk)$", NULL);

  g_assert_cmpuint (neighbours->n_callers, ==, 2);
  g_assert_false (neighbours->callers[0].recursive);
  g_assert_true (neighbours->callers[1].recursive);
  g_assert_cmpuint (neighbours->callers[1].cost.samples, ==, 2);
  g_assert_cmpuint (kiln_search_sum (search, analysis->tree).samples, ==, 5);

  g_autoptr (GString) hits = g_string_new (NULL);
  for (uint32_t i = 0, hit = KILN_NONE; i < 7; i++)
    {
      hit = kiln_search_step (search, analysis->tree, hit, i < 6 ? 1 : -1);
      g_string_append_printf (hits, "%s ", kiln_tree_get_name (analysis->tree, hit));
    }
  g_assert_cmpstr (hits->str, ==, "malloc brk fib fib fib malloc fib ");
  assert_tree (kiln_tree_new_callers (analysis, fib, NULL), "fib:2(main:2)");
  assert_tree (kiln_tree_new_callees (analysis, fib, NULL), "fib:2(fib:2(fib:2))");
  assert_tree (kiln_tree_new_bottom_up (analysis, NULL),
               "^next:4(parse:4(main:4)) brk:3(malloc:3(^next:3(parse:3(main:3)))) "
               "fib:2(fib:2(fib:2(main:2))) main:1");
}

static void
test_flame (void)
{
  g_autoptr (KilnAnalysis) analysis = analyse (stacks, "");
  g_autoptr (KilnAnalysis) merged = analyse (stacks, "--merge main");
  g_autoptr (KilnFlame) flame = kiln_flame_new (analysis->tree, KILN_BY_NAME, 0);
  g_autoptr (KilnFlameLayout) layout = kiln_flame_layout_new (flame, 0, 1, 0);
  uint32_t node = kiln_flame_layout_find (layout, 4, 0.25)->node;
  g_autoptr (GArray) path = kiln_tree_get_path (flame->tree, node);

  g_assert_cmpstr (kiln_tree_get_name (flame->tree, node), ==, "next");
  g_assert_cmpfloat_with_epsilon (kiln_flame_get_box (flame, node).x, 0.2, 1e-9);
  g_assert_null (kiln_flame_layout_find (layout, 3, 0.95));
  g_assert_cmpstr (kiln_tree_get_name (merged->tree, kiln_tree_find_path (merged->tree, path)), ==,
                   "next");
}

static void
test_chart (void)
{
  g_autoptr (KilnAnalysis) analysis =
      analyse ("main;a 2\nmain;b 1\nmain;a 1\nmain;a 2 time=9000", "");
  g_autoptr (KilnFlame) chart = kiln_flame_new_chart (analysis, NULL);
  g_autoptr (KilnFlameLayout) layout = kiln_flame_layout_new (chart, 0, 1, 0);
  g_autoptr (GString) text = g_string_new (NULL);

  spell_children (text, chart->tree, 0, KILN_BY_TIME);
  g_assert_cmpstr (text->str, ==, "main:4(a:2 b:1 a:1) main:2(a:2)");
  /* A sample ends the time that it stands for, so that of the first lies before the start. */
  g_assert_cmpfloat_with_epsilon (kiln_flame_get_box (chart, 1).width, 0.3, 1e-9);
  g_assert_null (kiln_flame_layout_find (layout, 1, 0.6));
}

/* Thinning out keeps each row as full as it was, with few boxes. */
static void
test_thinning (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 3000; i++)
    g_string_append_printf (text, "main;f%d;g 1\n", i);

  g_autoptr (KilnAnalysis) analysis = analyse (text->str, "");
  g_autoptr (KilnFlame) flame = kiln_flame_new (analysis->tree, KILN_HEAVIEST_FIRST, 0);
  g_autoptr (KilnFlameLayout) layout = kiln_flame_layout_new (flame, 0, 1, 100);
  KilnSpan row = g_array_index (layout->rows, KilnSpan, 3);
  double covered = 0;

  for (uint32_t i = 0; i < row.count; i++)
    covered += g_array_index (layout->boxes, KilnFlameBox, row.first + i).width;
  g_assert_cmpuint (row.count, <=, 101);
  g_assert_cmpfloat_with_epsilon (covered, 1, 1e-9);
}

/* Every stack is deep and ends differently, so the whole inverse has millions of nodes. */
static void
test_deep_inverse (void)
{
  g_autoptr (GString) stack = g_string_new ("main");
  g_autoptr (GString) text = g_string_new (NULL);
  uint32_t depth = 0;

  for (int i = 0; i < 1500; i++)
    g_string_append (stack, ";f");
  for (int i = 0; i < 100; i++)
    g_string_append_printf (text, "%s;leaf%d 1\n", stack->str, i);

  g_autoptr (KilnAnalysis) analysis = analyse (text->str, "");
  g_autoptr (KilnTree) tree = kiln_tree_new_bottom_up (analysis, NULL);
  uint32_t last = tree->n_nodes - 1;
  g_assert_true (kiln_tree_is_pruned (tree, last));

  g_autoptr (KilnTree) rest = kiln_tree_expand (tree, last);
  depth = kiln_tree_get_depth (tree, last) + kiln_tree_get_depth (rest, rest->n_nodes - 1);
  g_assert_cmpuint (depth, ==, 1502);
  g_assert_cmpstr (kiln_tree_get_name (rest, rest->n_nodes - 1), ==, "main");
}

static void
test_events (void)
{
  g_autoptr (KilnAnalysis) analysis =
      analyse ("main;f 20 event=cpu_core/cycles/u\nmain;f 10 event=cpu_atom/cycles/u\n"
               "main;f 30 event=cpu_core/instructions/u\nmain;f 1234 event=probe_app:f period=1 "
               "offset=0\nmain;f 5 event=probe_app:line period=1",
               "");
  g_autoptr (KilnFunctionTable) table = kiln_function_table_new (analysis, true, NULL);
  uint32_t f = test_profile_function (analysis->profile, "f");

  g_assert_cmpstr (analysis->measure->name, ==, "cycles:u");
  g_assert_cmpuint (analysis->total.samples, ==, 30);
  g_assert_cmpuint (table->n_ratios, ==, 1);
  g_assert_cmpfloat (kiln_function_table_get_ratio (table, 0, f, false), ==, 1.5);
  g_assert_cmpuint (table->calls[f], ==, 1234);
  g_assert_true (isnan (kiln_function_table_get_cost_per_call (table, f)));

  g_autoptr (KilnAnalysis) slow =
      analyse ("main;f 3 period=1000000\nmain;f 4 event=probe_app:f period=1 offset=0", "");
  g_autoptr (KilnFunctionTable) slow_table = kiln_function_table_new (slow, true, NULL);
  g_assert_cmpfloat (kiln_function_table_get_cost_per_call (
                         slow_table, test_profile_function (slow->profile, "f")),
                     ==, 750000);
}

static gboolean
always (gpointer data)
{
  return TRUE;
}

static void
test_cancel_and_empty (void)
{
  g_autoptr (KilnAnalysis) analysis = analyse (stacks, "");
  g_autoptr (KilnAnalysis) empty = analyse ("", "--group-by process");
  g_autoptr (KilnFlame) chart = kiln_flame_new_chart (empty, NULL);
  const KilnCancel cancel = { always };

  g_assert_null (kiln_analysis_new (analysis->profile, analysis->query, &cancel));
  g_assert_null (kiln_tree_new_bottom_up (analysis, &cancel));
  assert_tree (kiln_tree_new_bottom_up (empty, NULL), "");
  assert_tree (kiln_tree_ref (chart->tree), "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/queries", test_queries);
  g_test_add_func ("/analysis/bad-options", test_bad_options);
  g_test_add_func ("/analysis/percent-limit", test_percent_limit);
  g_test_add_func ("/analysis/recursion", test_recursion);
  g_test_add_func ("/analysis/false-recursion", test_false_recursion);
  g_test_add_func ("/analysis/summed-input", test_summed_input);
  g_test_add_func ("/analysis/ownership", test_ownership);
  g_test_add_func ("/analysis/flame", test_flame);
  g_test_add_func ("/analysis/thinning", test_thinning);
  g_test_add_func ("/analysis/chart", test_chart);
  g_test_add_func ("/analysis/deep-inverse", test_deep_inverse);
  g_test_add_func ("/analysis/events", test_events);
  g_test_add_func ("/analysis/cancel-and-empty", test_cancel_and_empty);
  return g_test_run ();
}
