/* How the cost of each line of a function changed. docs/compare.md tells how lines are matched. */
#pragma once

#include "tables/kiln-tables.h"

typedef struct
{
  uint32_t before, after; /* rows of each side's lines; KILN_NONE for a line that is new or gone */
  KilnChange change;      /* of its heat */
} KilnLineChange;

typedef struct
{
  KilnAnnotation *before, *after;
  GArray *lines; /* KilnLineChange: the function's own lines, in reading order */
} KilnLineChanges;

/* Compares the function of @after, an annotation of diff->after's profile, with its earlier form.
 * @more_maps: (nullable): as for kiln_source_new().
 * Returns: (transfer full) (nullable): NULL with a message if a side has no lines for it. */
KilnLineChanges *kiln_line_changes_new (const KilnDiff *diff,
                                        const KilnAnnotation *after,
                                        const KilnSearchPaths *paths,
                                        const char *const *more_maps,
                                        GError **error);
void kiln_line_changes_free (KilnLineChanges *changes);

/* Returns: (transfer full): a table of the lines that have a cost. */
KilnTable *kiln_table_new_line_changes (const KilnLineChanges *changes);
/* Returns: (transfer full) (nullable): a sentence on the costly lines that are gone, if any. */
char *kiln_line_changes_describe_gone (const KilnLineChanges *changes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnLineChanges, kiln_line_changes_free)
