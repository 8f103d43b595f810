/* Results are reference-counted boxes that start with their public struct. */
#pragma once

#include "profile/kiln-rows.h"

/* Defines prefix_ref() and prefix_unref() for a box from g_atomic_rc_box_new0(). Declare their
 * parameter as "result". */
#define KILN_DEFINE_RESULT(Type, prefix, clear)                                                    \
  Type *prefix##_ref (const Type *result) { return g_atomic_rc_box_acquire ((Type *) result); }    \
  void prefix##_unref (Type *result) /* NOLINT(bugprone-macro-parentheses) */                      \
  {                                                                                                \
    g_atomic_rc_box_release_full (result, clear);                                                  \
  }
