#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Set for a seed or a found input. For the many near copies of one, a target may do only a part of
 * its work on each. */
__attribute__ ((weak)) bool test_fuzz_is_thorough;

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Puts @data in a file in memory, to be closed through @fd. Returns: (transfer full): its path. */
static inline char *
test_fuzz_make_file (const uint8_t *data, size_t size, int *fd)
{
  *fd = memfd_create ("input", MFD_CLOEXEC);
  g_assert_cmpint (write (*fd, data, size), ==, size);
  return g_strdup_printf ("/proc/self/fd/%d", *fd);
}
