/* The whole load of a recording: container, archives, replay and chains. */
#include "ingest/kiln-load.h"
#include "test-fuzz.h"

static void
check_tables (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      const KilnSample *sample = &profile->samples[i];

      g_assert_true (sample->stack < profile->n_stacks && sample->thread < profile->n_threads
                     && sample->event < profile->n_events && sample->comm < profile->n_comms);
      g_assert_true (i == 0 || sample->time >= sample[-1].time);
    }
  for (uint32_t i = 0; i < profile->n_addresses; i++)
    g_assert_true (profile->addresses[i].frame < profile->n_frames
                   && profile->addresses[i].symbol < profile->n_functions);
  for (uint32_t i = 0; i < profile->n_functions; i++)
    g_assert_true (g_utf8_validate (profile->functions[i].name, -1, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  /* The paths in the recording then lead nowhere. */
  const KilnLoadOptions options = {
    .paths = { .symfs = "/nonexistent", .kallsyms = "/nonexistent" }, .jobs = 1
  };
  int fd;
  g_autofree char *path = test_fuzz_make_file (data, size, &fd);
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnProfile) profile = kiln_load (path, &options, NULL, NULL, NULL, &error);

  close (fd);
  g_assert_true (!profile != !error);
  if (profile)
    check_tables (profile);
  return 0;
}
