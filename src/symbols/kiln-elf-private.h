#pragma once

#include "symbols/kiln-elf.h"

/* kiln-elf-relocate.c */
void kiln_elf_place_sections (KilnElf *elf);
/* Changes @data, a copy of the section @target. */
void kiln_elf_relocate (const KilnElf *elf, const KilnSection *target, uint8_t *data, size_t size);
