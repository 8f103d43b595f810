/* Reads the names that Python, V8 and Java write into JIT maps and jitdumps. */
#pragma once

#include <glib.h>

#include "profile/kiln-code.h"

/* A zeroed one holds nothing. */
typedef struct
{
  KilnLanguage language;
  char *name; /* without prefix, tier and place */
  char *file; /* or NULL; for Java, relative to the root of the sources */
  uint32_t line, column;
  bool is_optimized; /* by a compiler that inlines */
} KilnRuntimeName;

/* Returns: whether @symbol names a function of one of those languages. */
bool kiln_runtime_name_parse (const char *symbol, KilnRuntimeName *parsed);
void kiln_runtime_name_clear (KilnRuntimeName *parsed);

bool kiln_runtime_name_is_v8 (const char *symbol);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnRuntimeName, kiln_runtime_name_clear)
