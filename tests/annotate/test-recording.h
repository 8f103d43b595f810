/* A recording in a test's workspace, loaded and ready to be annotated. */
#pragma once

#include "annotate/kiln-annotation.h"
#include "test-workspace.h"

typedef struct
{
  KilnProfile *profile;
  KilnAnalysis *analysis;
  KilnCodebase *codebase;
} TestRecording;

/* Loads perf.data. @query is nullable. Returns: (transfer full). */
TestRecording *test_recording_load (const TestWorkspace *workspace, const KilnQuery *query);
void test_recording_free (TestRecording *self);

/* The test fails unless both succeed. The annotation is (transfer full). */
uint32_t test_recording_find (const TestRecording *self, const char *function);
KilnAnnotation *test_recording_annotate (const TestRecording *self, const char *function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestRecording, test_recording_free)
