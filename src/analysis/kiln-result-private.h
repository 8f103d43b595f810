/* Results are reference-counted boxes that start with their public struct. */
#pragma once

#include <glib.h>

/* Defines prefix_ref() and prefix_unref() for a box from g_atomic_rc_box_new0() that is emptied by
 * name_clear(). Its arguments are types and declarators, which take no parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define KILN_DEFINE_RESULT(Type, prefix, name)                                                     \
  Type *prefix##_ref (const Type *name) { return g_atomic_rc_box_acquire ((Type *) name); }        \
  void prefix##_unref (Type *name) { g_atomic_rc_box_release_full (name, name##_clear); }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns: (transfer full): @n times KILN_NONE. */
static inline guint32 *
kiln_ids_new (size_t n)
{
  return memset (g_new (guint32, n + 1), 0xff, n * sizeof (guint32));
}
