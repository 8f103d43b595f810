/* What must hold for any profile, on seeded random ones. */
#include "analysis/kiln-neighbours.h"
#include "test-profile.h"

#define N_SEEDS 300

static KilnProfile *
make_profile (GRand *random)
{
  static const char *const frames[] = { "a", "b", "c", "d", "x@libx", "y@libx", "z@libz" };
  g_autoptr (GString) text = g_string_new (NULL);

  for (int line = g_rand_int_range (random, 1, 40); line > 0; line--)
    {
      g_string_append (text, g_rand_int_range (random, 0, 8) ? "" : "[truncated];");
      for (int depth = 0, n = g_rand_int_range (random, 1, 12); depth < n; depth++)
        g_string_append_printf (text, "%s%s",
                                depth == 0                        ? ""
                                : g_rand_int_range (random, 0, 3) ? ";"
                                                                  : ";^",
                                frames[g_rand_int_range (random, 0, G_N_ELEMENTS (frames))]);
      g_string_append_printf (text, " %d period=%d tid=%d\n", g_rand_int_range (random, 1, 5),
                              g_rand_int_range (random, 1, 1000), g_rand_int_range (random, 1, 4));
    }
  return test_profile_new (text->str);
}

static void
assert_same (KilnCost a, KilnCost b)
{
  g_assert_cmpuint (a.samples, ==, b.samples);
  g_assert_cmpuint (a.period, ==, b.period);
}

/* Counts straight from the samples, by the definitions. */
static void
check_by_definition (const KilnAnalysis *analysis, uint32_t function)
{
  const KilnProfile *profile = analysis->profile;
  KilnCost parts[KILN_N_PARTS + 1] = { 0 };

  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      KilnPart found = KILN_PART_OUTSIDE, here = KILN_PART_OWN;
      for (uint32_t stack = profile->samples[i].stack; stack != KILN_NONE;
           stack = profile->stacks[stack].parent, here = KILN_PART_CALLEES)
        for (uint32_t frame = profile->addresses[profile->stacks[stack].address].frame;
             frame != KILN_NONE;
             frame = profile->frames[frame].host, here = MAX (here, KILN_PART_INLINED))
          if (profile->frames[frame].function == function)
            found = MIN (found, here);
      kiln_cost_add (&parts[found], (KilnCost){ 1, profile->samples[i].period });
    }

  g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (analysis, function);
  for (KilnPart part = 0; part < KILN_N_PARTS; part++)
    assert_same (neighbours->parts[part], parts[part]);
}

static void
check_function (const KilnAnalysis *analysis, const KilnTree *bottom_up, uint32_t function)
{
  const KilnFunctionCost *cost = &analysis->functions[function];
  g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (analysis, function);
  g_autoptr (KilnTree) callers = kiln_tree_new_callers (analysis, function, NULL);
  g_autoptr (KilnTree) callees = kiln_tree_new_callees (analysis, function, NULL);
  KilnCost parts = { 0 }, inverted_self = { 0 };

  g_assert_cmpuint (cost->self.period, <=, cost->inclusive.period);
  g_assert_cmpuint (cost->inclusive.period, <=, analysis->total.period);
  for (KilnPart part = 0; part < KILN_N_PARTS; part++)
    kiln_cost_add (&parts, neighbours->parts[part]);
  assert_same (parts, cost->inclusive);
  assert_same (neighbours->parts[KILN_PART_OWN], cost->self);
  assert_same (kiln_tree_get_total (callers, 0), cost->inclusive);
  assert_same (kiln_tree_get_total (callees, 0), cost->inclusive);
  for (uint32_t i = 0; i < neighbours->n_callers; i++)
    g_assert_cmpuint (neighbours->callers[i].cost.period, <=, cost->inclusive.period);
  for (uint32_t i = 1; i < bottom_up->n_nodes; i++)
    if (kiln_tree_get_node (bottom_up, i).function == function)
      kiln_cost_add (&inverted_self, kiln_tree_get_node (bottom_up, i).self);
  assert_same (inverted_self, cost->self);
}

static void
check_views_agree (const KilnAnalysis *analysis)
{
  g_autoptr (KilnTree) top_down = kiln_tree_new_top_down (analysis, NULL);
  g_autoptr (KilnTree) bottom_up = kiln_tree_new_bottom_up (analysis, NULL);
  KilnCost sum = { 0 };

  assert_same (kiln_tree_get_total (top_down, 0), analysis->total);
  assert_same (kiln_tree_get_total (bottom_up, 0), analysis->total);
  for (uint32_t function = 0; function < analysis->profile->n_functions; function++)
    {
      KilnCost self = { 0 };
      for (uint32_t i = 1; i < top_down->n_nodes; i++)
        if (kiln_tree_get_node (top_down, i).function == function)
          kiln_cost_add (&self, kiln_tree_get_node (top_down, i).self);
      assert_same (self, analysis->functions[function].self);
      kiln_cost_add (&sum, self);
      check_function (analysis, bottom_up, function);
    }
  assert_same (sum, analysis->total);
}

static void
test_definitions (void)
{
  for (uint32_t seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (KilnProfile) profile = make_profile (random);
      g_autoptr (KilnQuery) query = kiln_query_new ();
      g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);

      check_views_agree (analysis);
      for (uint32_t function = 0; function < profile->n_functions; function++)
        check_by_definition (analysis, function);
    }
}

static void
test_transforms (void)
{
  for (uint32_t seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (KilnProfile) profile = make_profile (random);
      g_autoptr (KilnQuery) query = kiln_query_new ();

      query->no_inline = g_rand_boolean (random);
      query->grouping = g_rand_int_range (random, 0, KILN_GROUP_PROCESS + 1);
      for (int step = 0; step < 4; step++)
        {
          KilnTransformKind kind = g_rand_int_range (random, 0, KILN_TRANSFORM_OWN_CODE + 1);
          uint32_t function = g_rand_int_range (random, 0, profile->n_functions);
          g_autoptr (KilnAnalysis) before = kiln_analysis_new (profile, query, NULL);
          kiln_query_add_function_transform (query, kind, profile, function);

          g_autoptr (KilnAnalysis) after = kiln_analysis_new (profile, query, NULL);
          KilnCost total = after->total;
          if (kind == KILN_TRANSFORM_DROP)
            kiln_cost_add (&total, before->functions[function].inclusive);
          assert_same (total, kind == KILN_TRANSFORM_FOCUS ? before->functions[function].inclusive
                                                           : before->total);
          for (uint32_t i = 0;
               kind == KILN_TRANSFORM_COLLAPSE_RECURSION && i < profile->n_functions; i++)
            g_assert_false (after->functions[i].recursive);
          check_views_agree (after);
        }
    }
}

/* A shape that is used again gives what a new one would. */
static void
test_derived (void)
{
  for (uint32_t seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (KilnProfile) profile = make_profile (random);
      g_autoptr (KilnQuery) query = kiln_query_new ();
      g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);

      for (int step = 0; step < 12; step++)
        {
          g_autoptr (KilnAnalysis) before = analysis;
          int change = g_rand_int_range (random, 0, 5);

          if (change == 0)
            kiln_query_add_function_transform (
                query, g_rand_int_range (random, 0, KILN_TRANSFORM_OWN_CODE + 1), profile,
                g_rand_int_range (random, 0, profile->n_functions));
          else if (change == 1)
            g_array_set_size (query->transforms, query->transforms->len / 2);
          else if (change == 2)
            query->no_inline = !query->no_inline;
          else if (change == 3)
            query->percent_limit++;
          else
            query->time = (KilnTimeRange){ KILN_TIME_FRACTION,
                                           g_rand_int_range (random, 0, 1000000), 1000000 };
          analysis = kiln_analysis_derive (before, query, NULL);

          g_autoptr (KilnAnalysis) fresh = kiln_analysis_new (profile, query, NULL);
          g_assert_true (change < 3 || analysis->tree->shape == before->tree->shape);
          for (uint32_t i = 0; i < profile->n_functions; i++)
            {
              assert_same (analysis->functions[i].self, fresh->functions[i].self);
              assert_same (analysis->functions[i].inclusive, fresh->functions[i].inclusive);
            }
        }
      check_views_agree (analysis);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/properties/definitions", test_definitions);
  g_test_add_func ("/properties/transforms", test_transforms);
  g_test_add_func ("/properties/derived", test_derived);
  return g_test_run ();
}
