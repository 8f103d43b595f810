#include <math.h>

#include "analysis/kiln-flame.h"
#include "analysis/kiln-timeline.h"
#include "test-profile.h"

static const char stacks[] = "main;a 4 period=100 tid=1\n"
                             "main;b 6 period=100 tid=2 cpu=1\n"
                             "other 1 period=100 pid=9 comm=other time=0\n"
                             "main;nap 1 event=off-cpu period=600 tid=1 time=400\n"
                             "main;nap 1 event=sched:sched_switch period=1 tid=1 time=400\n";

static KilnActivity
fill (const KilnTimeline *timeline,
      uint32_t lane,
      uint64_t start,
      uint64_t end,
      uint32_t n_buckets,
      uint32_t function)
{
  KilnActivity activity = { { lane, 1 }, start, end, n_buckets, function };

  kiln_activity_fill (&activity, timeline, NULL);
  return activity;
}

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
  g_auto (KilnActivity) activity =
      fill (threads, 1, 0, 1000, 2, test_profile_function (profile, "b"));
  const KilnBucket *buckets = activity.buckets;

  g_assert_cmpuint (threads->n_lanes, ==, 5);
  g_assert_cmpuint (threads->lanes[1].n_nested, ==, 2);
  g_assert_cmpuint (threads->lanes[2].id, ==, 2);
  g_assert_cmpuint (cpus->lanes[2].cost.samples, ==, 6);
  /* A sample of a clock ends the time that it stands for, so the first lies before the start. */
  for (int i = 0; i < 2; i++)
    {
      g_assert_cmpfloat_with_epsilon (buckets[i].bar, i ? 400 : 500, 0.01);
      g_assert_cmpfloat_with_epsilon (buckets[i].selected, i ? 400 : 200, 0.01);
      g_assert_cmpfloat_with_epsilon (buckets[i].blocked, i ? 500 : 100, 0.01);
      g_assert_cmpuint (buckets[i].samples, ==, 5);
      g_assert_cmpuint (buckets[i].ticks, ==, !i);
      g_assert_cmpuint (buckets[i].lost, ==, i ? 5 : 0);
    }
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
      g_auto (KilnActivity) activity = fill (timeline, 0, start, start + 250, 7, KILN_NONE);
      double sum = 0;

      for (size_t i = 0; i < activity.n_buckets; i++)
        sum += activity.buckets[i].blocked;

      uint64_t waited = lround (sum);
      g_assert_cmpuint (waited, ==, analysis->total.period);
      g_assert_cmpuint (waited, ==, CLAMP (start + 250, 400, 1000) - CLAMP (start, 400, 1000));
    }
}

/* A burst is as wide as it was long, however few samples the recording has. */
static void
test_burst (void)
{
  g_autoptr (KilnProfile) profile =
      test_profile_new ("start 1 period=1000 time=0\nburst 6 period=1000 time=501000\n"
                        "end 1 period=1000 time=1000000");
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  g_autoptr (KilnTimeline) timeline = kiln_timeline_new (analysis, KILN_LANES_BY_THREAD, NULL);
  g_auto (KilnActivity) activity = fill (timeline, 1, 0, 1000000, 1000, KILN_NONE);

  for (uint32_t i = 0; i < 999; i++)
    g_assert_cmpfloat_with_epsilon (activity.buckets[i].bar / activity.peaks[0],
                                    i >= 500 && i < 506, 1e-3);
}

/* A thread that ran for an eighth of the time covers an eighth of the chart. */
static void
test_seldom_running (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i <= 100; i++)
    g_string_append_printf (text, "main;work 1 period=1000 time=%d\n", 8000 * i);

  g_autoptr (KilnProfile) profile = test_profile_new (text->str);
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  g_autoptr (KilnFlame) flame = kiln_flame_new_chart (analysis, NULL);
  double covered = 0;

  for (uint32_t node = 1; node < flame->tree->n_nodes; node = flame->tree->nodes[node].end)
    covered += flame->timed_boxes[node].width;
  g_assert_cmpfloat_with_epsilon (covered, 0.125, 0.002);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timeline/lanes", test_lanes);
  g_test_add_func ("/timeline/waits-agree", test_waits_agree);
  g_test_add_func ("/timeline/burst", test_burst);
  g_test_add_func ("/timeline/seldom-running", test_seldom_running);
  return g_test_run ();
}
