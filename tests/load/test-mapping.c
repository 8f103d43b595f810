/* Recordings that are long enough to be mapped in several parts, and that shrink meanwhile. */
#include <fcntl.h>
#include <unistd.h>

#include "test-synthetic.h"

#define N_SAMPLES 6000

/* Writes 12 MB of samples of all sizes, so that records lie across the ends of the parts.
 * Returns: (transfer full): the path. */
static char *
write_recording (const TestWorkspace *workspace, bool with_rounds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  uint64_t chain[500] = { PD_CONTEXT_USER };
  TestSynthetic file;

  for (size_t i = 1; i < G_N_ELEMENTS (chain); i++)
    chain[i] = 0x1001;
  test_synthetic_begin (&file, workspace, NULL, 0);
  for (uint32_t i = 0; i < N_SAMPLES; i++)
    {
      PdWords words =
          pd_words_from_array (chain, g_rand_int_range (random, 2, G_N_ELEMENTS (chain)));

      test_synthetic_sample (&file, 0, PD_MISC_USER,
                             (PdSample){ .ip = 0x1001, .callchain = words });
      if (with_rounds && i % 100 == 0)
        pd_writer_finish_round (file.writer);
    }
  test_synthetic_end (&file);
  return test_workspace_path (workspace, "perf.data");
}

typedef struct
{
  const char *path;
  off_t size;
  bool done;
} Cut;

static void
cut_once (KilnLoadStage stage, double fraction, gpointer data)
{
  Cut *cut = data;

  if (stage == KILN_LOAD_READING && !cut->done)
    g_assert_no_errno (truncate (cut->path, cut->size));
  cut->done |= stage == KILN_LOAD_READING;
}

static KilnProfile *
load (const char *path, Cut *cut)
{
  g_autoptr (GError) error = NULL;
  KilnProfile *profile =
      kiln_load (path, &(KilnLoadOptions){ .jobs = 2 }, cut ? cut_once : NULL, cut, NULL, &error);

  g_assert_no_error (error);
  return profile;
}

static void
test_partly_cached (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = write_recording (workspace, true);
  g_autoptr (KilnProfile) cached = load (path, NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  g_assert_no_errno (fdatasync (fd));
  g_assert_cmpint (posix_fadvise (fd, 4 << 20, 0, POSIX_FADV_DONTNEED), ==, 0);
  close (fd);

  g_autoptr (KilnProfile) partly = load (path, NULL);
  g_assert_null (cached->recording.damage);
  g_assert_null (partly->recording.damage);
  g_assert_cmpuint (cached->n_samples, ==, N_SAMPLES);
  g_assert_cmpmem (partly->samples, partly->n_samples * sizeof (KilnSample), cached->samples,
                   cached->n_samples * sizeof (KilnSample));
}

/* The result is that of a file which was so short from the start. */
static void
test_shrinks_ahead (void)
{
  static const off_t sizes[] = { (2 << 20) + 65536, 4 << 20, (7 << 20) + 1234 };

  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (TestWorkspace) workspace = test_workspace_new ();
      g_autofree char *path = write_recording (workspace, true);
      g_autoptr (KilnProfile) shrunk = load (path, &(Cut){ path, sizes[i] });
      g_autoptr (KilnProfile) shorter = load (path, NULL);

      g_assert_cmpstr (shrunk->recording.damage, ==, "The file is cut off.");
      g_assert_cmpuint (shrunk->n_samples, <, N_SAMPLES);
      g_assert_cmpuint (shrunk->n_samples, ==, shorter->n_samples);
    }
}

static void
test_shrinks_into_mapped_part (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = write_recording (workspace, true);
  g_autoptr (KilnProfile) profile = load (path, &(Cut){ path, (1 << 20) + 777 });

  g_assert_nonnull (profile->recording.damage);
  g_assert_cmpuint (profile->n_samples, <, N_SAMPLES / 10);
}

/* Without rounds, all records have been sorted before the first is parsed. */
static void
test_shrinks_behind (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = write_recording (workspace, false);
  g_autoptr (KilnProfile) profile = load (path, &(Cut){ path, 1 << 20 });

  /* The system may have dropped the file from its cache; then it was copied, and nothing is lost.
   */
  if (!profile->recording.damage)
    for (uint32_t i = 0; i < profile->n_samples; i++)
      g_assert_cmpuint (profile->samples[i].time, !=, 0);
  else
    g_assert_nonnull (strstr (profile->recording.damage, "shrank"));
  g_test_message ("Notice: %s", profile->recording.damage ? profile->recording.damage : "none");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mapping/partly-cached", test_partly_cached);
  g_test_add_func ("/mapping/shrinks-ahead", test_shrinks_ahead);
  g_test_add_func ("/mapping/shrinks-into-mapped-part", test_shrinks_into_mapped_part);
  g_test_add_func ("/mapping/shrinks-behind", test_shrinks_behind);
  return g_test_run ();
}
