/* The source lines of many of a profile's addresses, found on all cores. */
#pragma once

#include "symbols/kiln-symbolizer.h"

typedef struct _KilnSourceLines KilnSourceLines;

typedef struct
{
  const char *file; /* NULL if unknown */
  uint32_t line;
} KilnSourcePlace;

/* @wanted has a flag for each address. Returns: (transfer full). */
KilnSourceLines *kiln_source_lines_new (const KilnProfile *profile,
                                        const KilnSearchPaths *paths,
                                        const bool *wanted);
void kiln_source_lines_free (KilnSourceLines *lines);

/* Returns: where the function @level steps out from the innermost one is at the profile's
 * @address. A host is at the line that calls what is inlined into it. */
KilnSourcePlace
kiln_source_lines_get (const KilnSourceLines *lines, uint32_t address, uint32_t level);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSourceLines, kiln_source_lines_free)
