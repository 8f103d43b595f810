/* The builder of a profile's tables. */
#include "profile/kiln-profile-builder.h"

#define N_SAMPLES 500

static void
add_sample (KilnProfileBuilder *builder, uint64_t time, uint64_t period)
{
  g_array_append_vals (builder->samples, &(KilnSample){ .time = time, .period = period }, 1);
}

static void
test_absent_columns (void)
{
  KilnProfileBuilder *builder = kiln_profile_builder_new ();

  g_array_set_size (builder->events, 1);
  add_sample (builder, 2, 10);
  add_sample (builder, 1, 10);

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  g_assert_null (profile->sample_counts);
  g_assert_null (profile->sample_fields);
  g_assert_null (kiln_profile_get_field_values (profile, 1));
  g_assert_cmpuint (kiln_profile_get_count (profile, 1), ==, 1);
  g_assert_cmpuint (profile->events[0].n_samples, ==, 2);
}

/* A sample's period is its number, from which its count and its fields follow. */
static void
test_columns_follow_the_sort (void)
{
  const KilnField fields[] = { { "result", KILN_FIELD_SIGNED }, { "file", KILN_FIELD_TEXT } };
  const char *const texts[] = { "odd", "even" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  KilnProfileBuilder *builder = kiln_profile_builder_new ();
  uint64_t total = 0;

  g_array_append_vals (builder->fields, fields, G_N_ELEMENTS (fields));
  g_array_append_vals (builder->events, &(KilnEvent){ .fields = { 0, 2 } }, 1);
  for (uint64_t i = 0; i < N_SAMPLES; i++)
    {
      uint64_t values[] = { -i, kiln_profile_builder_intern_field_text (builder, texts[i % 2]) };

      add_sample (builder, g_rand_int (random), i);
      if (i % 7 == 3)
        kiln_profile_builder_set_count (builder, i);
      if (i % 3 == 2)
        kiln_profile_builder_set_fields (builder, values, G_N_ELEMENTS (values));
      total += i % 7 == 3 ? i : 1;
    }

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  g_assert_cmpuint (profile->events[0].n_samples, ==, total);
  g_assert_cmpuint (profile->n_field_texts, ==, 2);
  for (uint32_t i = 0; i < N_SAMPLES; i++)
    {
      const uint64_t *values = kiln_profile_get_field_values (profile, i);
      uint64_t number = profile->samples[i].period;

      g_assert_true (i == 0 || profile->samples[i - 1].time <= profile->samples[i].time);
      g_assert_cmpuint (kiln_profile_get_count (profile, i), ==, number % 7 == 3 ? number : 1);
      g_assert_true ((values != NULL) == (number % 3 == 2));
      if (!values)
        continue;
      g_assert_cmpint ((int64_t) values[0], ==, -(int64_t) number);
      g_assert_cmpstr (profile->field_texts[values[1]], ==, texts[number % 2]);
    }
}

static void
test_processes (void)
{
  const KilnThread threads[] = {
    { .pid = 7, .tid = 7 },
    { .pid = 7, .tid = 7, .pid_generation = 1 },
    { .pid = 7, .tid = 8 },
    { .pid = 9, .tid = 9 },
  };
  const uint32_t expected[] = { 0, 1, 0, 3 };
  KilnProfileBuilder *builder = kiln_profile_builder_new ();

  g_array_append_vals (builder->threads, threads, G_N_ELEMENTS (threads));

  g_autoptr (KilnProfile) profile = kiln_profile_builder_finish (builder);
  for (size_t i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpuint (profile->threads[i].process, ==, expected[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/profile/absent-columns", test_absent_columns);
  g_test_add_func ("/profile/columns-follow-the-sort", test_columns_follow_the_sort);
  g_test_add_func ("/profile/processes", test_processes);
  return g_test_run ();
}
