#include <glib/gstdio.h>

#include "test-files.h"

static void
test_rounds (void)
{
  /* 3 crosses one round mark and is still sorted; 2 is two marks late, and is given as it comes. */
  const uint64_t times[] = { 5, 1, 0, 7, 3, 5, 0, 8, 2, 0 };
  g_autoptr (GByteArray) bytes = test_file_from_times (0, times, G_N_ELEMENTS (times));
  g_autoptr (PdReader) reader = test_file_open (bytes, bytes->len, NULL);
  g_autofree char *list = test_file_list_samples (reader);

  g_assert_cmpstr (list, ==, "1:1 3:4 5:0 5:5 2:8 7:3 8:7");
}

static void
assert_sorted (PdReader *reader, size_t expected)
{
  PdSample sample, previous = { 0 };
  size_t count = 0;

  for (PdRecord record; pd_reader_next (reader, &record); previous = sample, count++)
    {
      g_assert_true (pd_record_parse_sample (&record, &sample));
      g_assert_true (sample.origin.time > previous.origin.time
                     || (sample.origin.time == previous.origin.time && sample.ip > previous.ip));
    }
  g_assert_cmpuint (count, ==, expected);
}

/* Without round marks, as from --overwrite, any order must come out sorted and stable. */
static void
test_shuffled (void)
{
  for (uint32_t seed = 0; seed < 20; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      size_t count = g_rand_int_range (rand, 1, 20000);
      g_autofree uint64_t *times = g_new (uint64_t, count);

      for (size_t i = 0; i < count; i++)
        times[i] = seed == 0 ? count - i : (uint64_t) g_rand_int_range (rand, 1, 500);

      g_autoptr (GByteArray) bytes = test_file_from_times (0, times, count);
      g_autoptr (PdReader) reader = test_file_open (bytes, bytes->len, NULL);
      assert_sorted (reader, count);
    }
}

static void
test_directory (void)
{
  enum
  {
    N_RINGS = 3,
    PER_RING = 3000,
    SAMPLE_SIZE = 24,
    ROUND_SIZE = 8,
    FEATURE_BITS_OFFSET = 72,
    FEATURE_DIRECTORY = 24
  };
  static const char *const names[] = { "data.0", "data.1", "data.2", "data.3", "data" };
  g_autofree char *dir = g_dir_make_tmp ("perfdata-XXXXXX", NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_build_filename (dir, names[i], NULL);
      size_t count = i < N_RINGS ? PER_RING : 0;
      uint64_t times[PER_RING];
      bool is_main = i == G_N_ELEMENTS (names) - 1;

      for (size_t j = 0; j < count; j++)
        times[j] = 1 + i + N_RINGS * j * (i + 1);

      g_autoptr (GByteArray) bytes =
          test_file_from_times (is_main ? 0 : PD_WRITER_PIPE, times, count);
      /* perf's header says that the other files belong to it. */
      if (is_main)
        bytes->data[FEATURE_BITS_OFFSET + FEATURE_DIRECTORY / 8] |= 1 << FEATURE_DIRECTORY % 8;

      size_t size = is_main ? bytes->len : count * SAMPLE_SIZE;
      g_assert_true (g_file_set_contents (
          path, (char *) bytes->data + (is_main ? 0 : bytes->len - ROUND_SIZE - size), size, NULL));
    }

  g_autoptr (PdReader) reader = pd_reader_open (dir, NULL);
  assert_sorted (reader, N_RINGS * PER_RING);
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_build_filename (dir, names[i], NULL);
      g_remove (path);
    }
  g_rmdir (dir);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/order/rounds", test_rounds);
  g_test_add_func ("/order/shuffled", test_shuffled);
  g_test_add_func ("/order/directory", test_directory);
  return g_test_run ();
}
