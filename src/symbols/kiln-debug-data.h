/* The DWARF of one binary, with an index of its units. Readers on any threads share it. */
#pragma once

#include "symbols/kiln-dwarf-image.h"
#include "symbols/kiln-range-index.h"

typedef struct
{
  KilnDwarfSections sections;
  KilnDwarfSections shared; /* of the dwz file; empty without one */
  uint64_t code_start, code_end;
  KilnRangeIndex unit_index;
  GArray *unit_offsets; /* Dwarf_Off of each unit's first DIE */
  uint64_t *unit_ends;  /* the address after the last code of each */
  GStrv split_dirs;     /* folders that may hold .dwo files */
  KilnElf *package;     /* the .dwp, or NULL */
  char *symfs;

  /*< private >*/
  Dwarf *spare; /* the handle that made the index, and so knows the units already */
} KilnDebugData;

/* @elf and @shared (nullable) must outlive the result. Returns: (transfer full) (nullable). */
KilnDebugData *kiln_debug_data_new (KilnElf *elf, KilnElf *shared);
void kiln_debug_data_free (KilnDebugData *data);

/* Returns: (transfer full) (nullable): a handle for one thread, as from kiln_dwarf_image_open(). */
Dwarf *kiln_debug_data_open (KilnDebugData *data);

/* Returns: whether code starts at @address. What a linker discards, it moves to 0, 1 or -1. */
bool kiln_debug_data_is_live (const KilnDebugData *data, uint64_t address);

/* Adds the live ranges of @die, moved by @bias, to @index. Returns: whether there are any. */
bool kiln_debug_data_add_ranges (const KilnDebugData *data,
                                 KilnRangeIndex *index,
                                 Dwarf_Die *die,
                                 uint64_t bias,
                                 uint32_t value);
