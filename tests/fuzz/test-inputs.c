/* Runs a fuzz target without libFuzzer: on found/TARGET, and on seeded damage to its seeds. */
#include "test-fuzz.h"
#include "test-workspace.h"

#define DAMAGED_COPIES 40

static void
run_folder (const char *path, unsigned n_damaged_copies)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);
      g_autoptr (GRand) rand = g_rand_new_with_seed (g_str_hash (name));
      g_autofree char *data = NULL;
      size_t size;

      g_test_message ("%s", file);
      g_assert_true (g_file_get_contents (file, &data, &size, NULL));
      test_fuzz_is_thorough = true;
      LLVMFuzzerTestOneInput ((const uint8_t *) data, size);
      test_fuzz_is_thorough = false;
      for (unsigned i = 0; i < n_damaged_copies && size > 0; i++)
        {
          size_t at = g_rand_int_range (rand, 0, size);

          LLVMFuzzerTestOneInput ((const uint8_t *) data, at);
          data[at] ^= 1 << i % 8;
          LLVMFuzzerTestOneInput ((const uint8_t *) data, size);
        }
    }
}

static void
test_inputs (gconstpointer target)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *found = g_test_build_filename (G_TEST_DIST, "fuzz", "found", target, NULL);

  run_folder (found, 0);
  test_workspace_run (workspace, "$TESTS/fuzz/make-seeds %s .", (const char *) target);
  run_folder (workspace->dir, DAMAGED_COPIES);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_assert_cmpint (argc, ==, 2);
  g_test_add_data_func ("/fuzz/inputs", argv[1], test_inputs);
  return g_test_run ();
}
