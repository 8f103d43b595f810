/* With -gsplit-dwarf a binary holds only a skeleton of each unit. The rest is in a .dwo file, or
 * in a .dwp package of all of them. */
#pragma once

#include "symbols/kiln-debug-data.h"

#define KILN_PORTABLE_PACKAGE_NAME "units.dwp"

/* A zeroed one holds nothing. */
typedef struct
{
  Dwarf_Die root;
  uint64_t bias; /* add it to every address read from the unit */

  const char *path;
  char portable_name[24]; /* as for kiln_symbolizer_get_split_file() */

  /*< private >*/
  Dwarf *dwarf;
  KilnElf *file;
  uint8_t *addresses;
} KilnSplitUnit;

/* Returns: whether @skeleton is one, and its other half was found and is of the same build. */
bool kiln_split_unit_open (KilnSplitUnit *unit, const KilnDebugData *data, Dwarf_Die *skeleton);
void kiln_split_unit_clear (KilnSplitUnit *unit);
