/* Where the user wants binaries and their debug data looked for, besides the usual places. */
#pragma once

#include <glib.h>

/* Every field is owned and may be NULL. */
typedef struct
{
  char *symfs;      /* stands for / in every recorded path */
  GStrv debug_dirs; /* folders to search, or single files to try for every binary */
  char *kallsyms;
  char *vmlinux;
  GStrv source_maps; /* "OLD=NEW": sources that were compiled under OLD are now under NEW */
} KilnSearchPaths;

/* Fills @copy, which must hold nothing, with copies of the fields of @paths. */
void kiln_search_paths_copy (const KilnSearchPaths *paths, KilnSearchPaths *copy);
void kiln_search_paths_clear (KilnSearchPaths *paths);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KilnSearchPaths, kiln_search_paths_clear)
