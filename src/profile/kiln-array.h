/* Appending to a GArray that may come to hold millions of rows. */
#pragma once

#include <glib.h>

/* Has the system back @array with huge pages as it grows. */
void kiln_array_use_huge_pages (GArray *array);

#define KILN_MANY_ROWS (1 << 18)

#define kiln_array_append(array, row)                                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_array_append_val ((array), (row));                                                           \
    if (G_UNLIKELY ((array)->len % KILN_MANY_ROWS == 1 && (array)->len > 1))                       \
      kiln_array_use_huge_pages (array);                                                           \
  }                                                                                                \
  G_STMT_END
