/* The readers of other tools' profiles. What they accept must also be fit to analyse and export. */
#include "export/kiln-export.h"
#include "ingest/kiln-load.h"
#include "test-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd;
  g_autofree char *path = test_fuzz_make_file (data, size, &fd);
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnProfile) profile =
      kiln_load (path, &(KilnLoadOptions){ .jobs = 1 }, NULL, NULL, NULL, &error);

  close (fd);
  g_assert_true (!profile != !error);
  if (!profile)
    return 0;

  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  g_autoptr (KilnDiff) diff = kiln_diff_new (profile, analysis, NULL, NULL, NULL);
  FILE *nowhere = fopen ("/dev/null", "we");

  for (uint32_t i = 0; i < profile->n_functions; i++)
    g_assert_true (g_utf8_validate (profile->functions[i].name, -1, NULL));
  g_assert_cmpuint (analysis->total.period, ==, analysis->measure->total.period);
  kiln_export_folded (analysis, false, nowhere);
  kiln_export_pprof (analysis, &(KilnSearchPaths){ 0 }, nowhere);
  if (diff)
    kiln_export_markdown (diff, NULL, true, NULL, nowhere);
  fclose (nowhere);
  return 0;
}
