#include "test-recording.h"

#include "analysis/kiln-names.h"
#include "ingest/kiln-load.h"

TestRecording *
test_recording_load (const TestWorkspace *workspace, const KilnQuery *query)
{
  g_autofree char *path = test_workspace_path (workspace, "perf.data");
  g_autoptr (KilnQuery) plain = kiln_query_new ();
  g_autoptr (GError) error = NULL;
  TestRecording *self = g_new (TestRecording, 1);
  KilnLoadOptions options = { 0 };

  self->profile = kiln_load (path, &options, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  self->analysis = kiln_analysis_new (self->profile, query ? query : plain, NULL);
  self->codebase = kiln_codebase_new (self->profile, &options.paths);
  return self;
}

void
test_recording_free (TestRecording *self)
{
  kiln_codebase_unref (self->codebase);
  kiln_analysis_unref (self->analysis);
  kiln_profile_unref (self->profile);
  g_free (self);
}

uint32_t
test_recording_find (const TestRecording *self, const char *function)
{
  g_autoptr (GError) error = NULL;
  uint32_t found =
      kiln_function_find (self->profile, function, self->analysis->query->no_inline, &error);

  g_assert_no_error (error);
  return found;
}

KilnAnnotation *
test_recording_annotate (const TestRecording *self, const char *function)
{
  g_autoptr (GError) error = NULL;
  KilnAnnotation *annotation =
      kiln_annotation_new (self->codebase, self->analysis, test_recording_find (self, function),
                           KILN_SYNTAX_ATT, NULL, &error);

  g_assert_no_error (error);
  return annotation;
}
