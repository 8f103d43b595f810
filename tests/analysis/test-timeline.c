#include "analysis/kiln-timeline.h"
#include "test-profile.h"

static const char stacks[] = "main;a 4 period=100 tid=1\n"
                             "main;b 6 period=100 tid=2 cpu=1\n"
                             "other 1 period=100 pid=9 comm=other time=0\n"
                             "main;nap 1 event=off-cpu period=600 tid=1 time=400\n"
                             "main;nap 1 event=sched:sched_switch period=1 tid=1 time=400\n";

static void
test_lanes (void)
{
  KilnProfileBuilder *builder = test_profile_builder_new (stacks);
  g_array_append_vals (builder->losses, &(KilnLoss){ 700, 5, 1, 1 }, 1);

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  g_autoptr (KilnTimeline) threads = kiln_timeline_new (analysis, KILN_LANES_BY_THREAD, NULL);
  g_autoptr (KilnTimeline) cpus = kiln_timeline_new (analysis, KILN_LANES_BY_CPU, NULL);
  g_autofree bool *marks =
      kiln_analysis_mark_slots (threads->analysis, test_profile_function (profile, "b"));
  KilnBucket buckets[2];

  g_assert_cmpuint (threads->n_lanes, ==, 5);
  g_assert_cmpuint (threads->lanes[1].n_nested, ==, 2);
  g_assert_cmpstr (threads->lanes[2].name, ==, "app (2)");
  g_assert_cmpuint (cpus->lanes[2].cost.samples, ==, 6);
  kiln_timeline_fill (threads, 1, 0, 1000, marks, buckets, 2);
  g_assert_cmpmem (buckets, sizeof buckets,
                   ((KilnBucket[]){ { 500, 100, 100, 0, 5, 1 }, { 500, 500, 500, 5, 5, 0 } }),
                   sizeof buckets);
  query->time = (KilnTimeRange){ KILN_TIME_RELATIVE, 1, 2 };
  g_autoptr (KilnAnalysis) narrowed = kiln_analysis_derive (analysis, query, NULL);
  g_assert_true (kiln_timeline_fits (threads, narrowed));
  query->no_inline = true;
  g_autoptr (KilnAnalysis) reshaped = kiln_analysis_derive (analysis, query, NULL);
  g_assert_false (kiln_timeline_fits (threads, reshaped));
}

static void
test_waits_agree (void)
{
  g_autoptr (KilnProfile) profile = test_profile_new (stacks);
  g_autoptr (KilnQuery) query = kiln_query_new ();

  query->event = g_strdup ("off-cpu");
  for (uint64_t start = 0; start < 1000; start += 37)
    {
      query->time = (KilnTimeRange){ KILN_TIME_ABSOLUTE, start, start + 250 };
      g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
      g_autoptr (KilnTimeline) timeline = kiln_timeline_new (analysis, KILN_LANES_BY_THREAD, NULL);
      KilnBucket buckets[7];
      uint64_t waited = 0;

      kiln_timeline_fill (timeline, 0, start, start + 250, NULL, buckets, G_N_ELEMENTS (buckets));
      for (size_t i = 0; i < G_N_ELEMENTS (buckets); i++)
        waited += buckets[i].waited;
      g_assert_cmpuint (waited, ==, analysis->total.period);
      g_assert_cmpuint (waited, ==, CLAMP (start + 250, 400, 1000) - CLAMP (start, 400, 1000));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timeline/lanes", test_lanes);
  g_test_add_func ("/timeline/waits-agree", test_waits_agree);
  return g_test_run ();
}
