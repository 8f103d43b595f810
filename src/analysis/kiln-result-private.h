/* Results are reference-counted boxes that start with their public struct. */
#pragma once

#include <glib.h>

/* Defines prefix_ref() and prefix_unref() for a box from g_atomic_rc_box_new0(). Declare their
 * parameter as "result". */
#define KILN_DEFINE_RESULT(Type, prefix, clear)                                                    \
  Type *prefix##_ref (const Type *result) { return g_atomic_rc_box_acquire ((Type *) result); }    \
  void prefix##_unref (Type *result) /* NOLINT(bugprone-macro-parentheses) */                      \
  {                                                                                                \
    g_atomic_rc_box_release_full (result, clear);                                                  \
  }

/* Returns: (transfer full): @n times KILN_NONE. */
static inline guint32 *
kiln_ids_new (size_t n)
{
  return memset (g_new (guint32, n + 1), 0xff, n * sizeof (guint32));
}
