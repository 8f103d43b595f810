/* Memory for arrays that may have millions of rows. g_free() frees all of it.
 *
 * The first touch of a small page costs more than filling it does, so a large array gets huge
 * pages. A zeroed one is written at once: a page that the system zeroes lazily faults twice if it
 * is read first, and the second time interrupts every other thread.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Returns: (transfer full) (nullable): @size undefined bytes, if there is room for them. */
gpointer kiln_rows_try_alloc (size_t size);
/* Returns: (transfer full): @count rows of undefined bytes; never NULL, even for none. */
gpointer kiln_rows_alloc (size_t count, size_t row_size);
/* The same, with every byte set to @byte. */
gpointer kiln_rows_alloc_filled (size_t count, size_t row_size, uint8_t byte);
/* Makes @rows: (transfer full) (nullable), whose first @used are to be kept, twice as long as
 * *@capacity, which is updated. Returns: (transfer full): the new array. */
gpointer kiln_rows_grow (gpointer rows, size_t used, size_t *capacity, size_t row_size);

#define kiln_rows_new(Type, count) ((Type *) kiln_rows_alloc ((count), sizeof (Type)))
#define kiln_rows_new0(Type, count) ((Type *) kiln_rows_alloc_filled ((count), sizeof (Type), 0))
/* Each field of 32 bits is KILN_NONE. */
#define kiln_rows_new_none(Type, count)                                                            \
  ((Type *) kiln_rows_alloc_filled ((count), sizeof (Type), 0xff))
#define kiln_ids_new(count) kiln_rows_new_none (uint32_t, (count))
