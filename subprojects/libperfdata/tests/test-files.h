/* Recordings that live in memory. */
#pragma once

#include <pd-reader.h>
#include <pd-writer.h>

int test_file_new (void);
/* Closes @fd. Returns: (transfer full): what was written to it. */
GByteArray *test_file_finish (int fd);
PdReader *test_file_open (const GByteArray *bytes, size_t size, GError **error);

/* Returns: (transfer full): a recording with a sample at each of @times, whose ip is its place in
 * the file. A time of 0 stands for a round mark. */
GByteArray *test_file_from_times (PdWriterFlags flags, const uint64_t *times, size_t count);
/* Returns: (transfer full): "time:ip" for each sample that @reader gives, joined by spaces. */
char *test_file_list_samples (PdReader *reader);
