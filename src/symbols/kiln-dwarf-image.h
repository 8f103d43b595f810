/* Presents chosen byte ranges to libdw as the sections of an ELF file, without copying them.
 *
 * libdw then reads only what we give it. It unpacks no section that we do not need, opens no
 * file on its own, and takes zstd sections and parts of a .dwp in any version. Several images can
 * share the bytes, which gives each thread the handle of its own that libdw requires.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/kiln-cursor.h"

typedef enum
{
  KILN_DWARF_INFO,
  KILN_DWARF_ABBREV,
  KILN_DWARF_STR,
  KILN_DWARF_STR_OFFSETS,
  KILN_DWARF_RNGLISTS,
  KILN_DWARF_RANGES,
  KILN_DWARF_ADDR,
  KILN_DWARF_LINE,
  KILN_DWARF_LINE_STR,
  KILN_DWARF_ARANGES,
  KILN_DWARF_FRAME, /* not read by kiln_dwarf_sections_read() */
  KILN_N_DWARF_SECTIONS
} KilnDwarfSection;

typedef struct
{
  const KilnElf *elf;
  bool is_split;
  KilnBytes bytes[KILN_N_DWARF_SECTIONS];
} KilnDwarfSections;

/* Returns: the sections of @elf that hold names and lines; with @is_split, their .dwo forms. */
KilnDwarfSections kiln_dwarf_sections_read (KilnElf *elf, bool is_split);

/* Returns: (transfer full) (nullable): a handle for kiln_dwarf_image_close(). */
Dwarf *kiln_dwarf_image_open (const KilnDwarfSections *sections);
void kiln_dwarf_image_close (Dwarf *dwarf);

/* Returns: the bytes that @dwarf was given for @section. */
KilnBytes kiln_dwarf_image_get_section (Dwarf *dwarf, KilnDwarfSection section);
/* Returns: the whole unit of @die, with its header. */
KilnCursor kiln_dwarf_image_get_unit (Dwarf_Die *die);
