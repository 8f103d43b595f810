#include "profile/kiln-rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t) 2 * 1024 * 1024)
#define FIRST_CAPACITY 4

gpointer
kiln_rows_try_alloc (size_t size)
{
  gpointer rows = NULL;

  if (size < HUGE_PAGE / 2 || size > SIZE_MAX / 2)
    return g_try_malloc (MAX (size, 1));

  /* A last page that would be mostly empty is made of small ones. */
  size = MAX (size, (size + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE);
  if (posix_memalign (&rows, HUGE_PAGE, size) != 0)
    return NULL;
  madvise (rows, size, MADV_HUGEPAGE);
  return rows;
}

gpointer
kiln_rows_alloc (size_t count, size_t row_size)
{
  size_t size;
  gpointer rows = g_size_checked_mul (&size, count, row_size) ? kiln_rows_try_alloc (size) : NULL;

  if (!rows)
    g_error ("No memory for %zu rows of %zu bytes", count, row_size);
  return rows;
}

gpointer
kiln_rows_alloc_filled (size_t count, size_t row_size, uint8_t byte)
{
  return memset (kiln_rows_alloc (count, row_size), byte, count * row_size);
}

gpointer
kiln_rows_grow (gpointer rows, size_t used, size_t *capacity, size_t row_size)
{
  *capacity = MAX (*capacity * 2, FIRST_CAPACITY);

  gpointer longer = kiln_rows_alloc (*capacity, row_size);
  if (rows)
    memcpy (longer, rows, used * row_size);
  g_free (rows);
  return longer;
}
