/* The DWARF of one binary, with an index of its units. Readers on any threads share it. */
#pragma once

#include "symbols/kiln-dwarf-image.h"
#include "symbols/kiln-range-index.h"

typedef struct
{
  KilnDwarfSections sections;
  KilnDwarfSections shared; /* of the dwz file; empty without one */
  KilnRangeIndex unit_index;
  GArray *unit_offsets; /* Dwarf_Off of each unit's first DIE */
  GStrv split_dirs;     /* folders that may hold .dwo files */
  KilnElf *package;     /* the .dwp, or NULL */
  char *symfs;
} KilnDebugData;

/* @elf and @shared (nullable) must outlive the result. Returns: (transfer full) (nullable). */
KilnDebugData *kiln_debug_data_new (KilnElf *elf, KilnElf *shared);
void kiln_debug_data_free (KilnDebugData *data);

/* Adds the code ranges of @die, moved by @bias, to @index. Returns: the first one's start, or 0. */
uint64_t
kiln_range_index_add_die (KilnRangeIndex *index, Dwarf_Die *die, uint64_t bias, uint32_t value);
