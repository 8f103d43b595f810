/* Writes perf.data in a workspace, record by record. Each is one nanosecond after the last. */
#pragma once

#include <pd-writer.h>

#include "test-stacks.h"

#define TEST_FIELDS (PD_SAMPLE_IDENTIFIER | PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME)
#define TEST_WORDS(...)                                                                            \
  pd_words_from_array ((const uint64_t[]){ __VA_ARGS__ },                                          \
                       sizeof ((uint64_t[]){ __VA_ARGS__ }) / sizeof (uint64_t))

typedef struct
{
  const TestWorkspace *workspace;
  PdWriter *writer;
  PdInfo info;
  int fd;
  PdOrigin origin; /* of the next record; at first thread 1 of process 1 */
} TestSynthetic;

/* @event (nullable) gets TEST_FIELDS added; by default it has call chains and a period of 10. */
void test_synthetic_begin (TestSynthetic *file,
                           const TestWorkspace *workspace,
                           const PdEvent *event,
                           PdWriterFlags flags);
void test_synthetic_end (TestSynthetic *file);
/* Ends the file. Returns: (transfer full): its profile. */
KilnProfile *test_synthetic_load (TestSynthetic *file, const KilnLoadOptions *options);

void test_synthetic_add (TestSynthetic *file, PdSideband record);
void test_synthetic_map (TestSynthetic *file,
                         uint16_t mode,
                         uint64_t start,
                         uint64_t length,
                         uint64_t offset,
                         const char *path);
/* Maps the code of the workspace's program @name at its own addresses, with its build id. */
void test_synthetic_map_program (TestSynthetic *file, const char *name);
/* Maps anonymous memory whose JIT map names "a" to "h" at 0x1000 to 0x8000. */
void test_synthetic_map_letters (TestSynthetic *file);

void test_synthetic_sample (TestSynthetic *file, uint32_t event, uint16_t mode, PdSample sample);
/* A sample of the first event without a call chain; its address tells kernel from user. */
void test_synthetic_hit (TestSynthetic *file, uint64_t ip);
