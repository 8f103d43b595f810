/* Turns DWARF's file numbers into paths, and addresses into lines. For one thread at a time. */
#pragma once

#include "symbols/kiln-line-table.h"

/* What a compiler noted about a source file. */
typedef struct
{
  const uint8_t *md5; /* or NULL */
  uint32_t last_line; /* the highest that has code; 0 if unknown */
} KilnSourceFacts;

typedef struct
{
  const KilnDebugData *data;
  GHashTable *tables; /* the DIE of a unit to its KilnLineTable */
  GHashTable *tidied; /* a path as units write it, to its tidy form */
  GStringChunk *strings;
} KilnSourceFiles;

void kiln_source_files_init (KilnSourceFiles *files, const KilnDebugData *data);
void kiln_source_files_clear (KilnSourceFiles *files);

/* In each, @unit is the skeleton of a split one, and a path lives as long as @files. */

/* Returns: (nullable): the file that @attribute (nullable), reached from @unit, has the number of.
 */
const char *
kiln_source_files_get (KilnSourceFiles *files, Dwarf_Die *unit, Dwarf_Attribute *attribute);
/* @function_line is as for kiln_line_table_find(). Returns: (nullable): the file of @address. */
const char *kiln_source_files_find_line (KilnSourceFiles *files,
                                         Dwarf_Die *unit,
                                         uint64_t address,
                                         uint32_t function_line,
                                         uint32_t *line);
KilnSourceFacts
kiln_source_files_describe (KilnSourceFiles *files, Dwarf_Die *unit, const char *path);
