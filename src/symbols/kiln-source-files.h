/* Turns DWARF's file numbers into paths.
 *
 * The names are in the header of a unit's line table, but before 0.191 libdw decodes the whole
 * table to get at them. Unless lines are wanted it is therefore shown a section in which each
 * table, copied there when first needed, ends after its header.
 */
#pragma once

#include "symbols/kiln-dwarf-image.h"

typedef struct
{
  KilnBytes tables;
  uint8_t *headers; /* NULL when libdw sees the real tables */
  bool big_endian;
  GHashTable *paths; /* libdw's name to the full path */
  GStringChunk *strings;
} KilnSourceFiles;

/* Changes @sections to what libdw should be shown. */
void kiln_source_files_init (KilnSourceFiles *files, KilnDwarfSections *sections, bool with_lines);
void kiln_source_files_clear (KilnSourceFiles *files);

/* Returns: (transfer none): the path of @name, which libdw gave for a file of @unit. */
const char *kiln_source_files_resolve (KilnSourceFiles *files, Dwarf_Die *unit, const char *name);

/* Returns: (transfer none) (nullable): the file that @attribute (nullable) gives the number of.
 * It was reached from @unit, which is the skeleton of a split one. */
const char *
kiln_source_files_get (KilnSourceFiles *files, Dwarf_Die *unit, Dwarf_Attribute *attribute);
