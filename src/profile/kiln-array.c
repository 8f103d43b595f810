#include "profile/kiln-array.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void
kiln_array_use_huge_pages (GArray *array)
{
  /* Advice for a part of its mapping would split that, and realloc() could no longer move it. */
  size_t before = (uintptr_t) array->data % (size_t) getpagesize ();

  madvise (array->data - before, before + malloc_usable_size (array->data), MADV_HUGEPAGE);
}
