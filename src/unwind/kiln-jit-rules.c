#include "unwind/kiln-jit-rules.h"

#include <stdlib.h>

#define CODE_ADDRESS 0x10000
#define SECTION_NAMES "\0.eh_frame"

/* libdw reads call frame information only from an ELF file. */
typedef struct
{
  Elf64_Ehdr header;
  Elf64_Shdr sections[3];
  char names[16];
  uint8_t eh_frame[];
} Image;

/* The record's addresses are relative, as if it followed its code at the next multiple of 8. */
static Image *
make_image (const KilnJitUnwinding *unwinding, const KilnArch *arch)
{
  Image *image = g_malloc (sizeof *image + unwinding->eh_frame.size);

  *image = (Image){
    .header = {
      .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                   G_BYTE_ORDER == G_LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT },
      .e_type = ET_DYN,
      .e_machine = arch->machine,
      .e_version = EV_CURRENT,
      .e_shoff = offsetof (Image, sections),
      .e_ehsize = sizeof (Elf64_Ehdr),
      .e_shentsize = sizeof (Elf64_Shdr),
      .e_shnum = 3,
      .e_shstrndx = 1,
    },
    .sections[1] = { .sh_type = SHT_STRTAB, .sh_offset = offsetof (Image, names), .sh_size = sizeof SECTION_NAMES },
    .sections[2] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_addr = CODE_ADDRESS + (unwinding->code_size + 7) / 8 * 8,
                     .sh_offset = offsetof (Image, eh_frame), .sh_size = unwinding->eh_frame.size },
    .names = SECTION_NAMES,
  };
  memcpy (image->eh_frame, unwinding->eh_frame.data, unwinding->eh_frame.size);
  return image;
}

KilnUnwindRule *
kiln_jit_dump_make_rule (const KilnJitDump *dump, const KilnArch *arch, uint64_t offset)
{
  g_autofree KilnUnwindRule *rule = NULL;
  KilnJitUnwinding unwinding;
  Dwarf_Frame *frame = NULL;

  if (arch->word_size != 8 || !kiln_jit_dump_get_unwinding (dump, offset, &unwinding)
      || unwinding.eh_frame.size == 0)
    return kiln_unwind_rule_new (KILN_RULE_NONE);

  g_autofree Image *image = make_image (&unwinding, arch);
  elf_version (EV_CURRENT);

  Elf *elf = elf_memory ((char *) image, sizeof *image + unwinding.eh_frame.size);
  Dwarf_CFI *cfi = elf ? dwarf_getcfi_elf (elf) : NULL;
  if (dwarf_cfi_addrframe (cfi, CODE_ADDRESS + offset - unwinding.code_offset, &frame) == 0)
    rule = kiln_unwind_rule_new_from_frame (arch, frame);
  free (frame);
  dwarf_cfi_end (cfi);
  elf_end (elf);
  return rule && rule->kind == KILN_RULE_RECIPES ? g_steal_pointer (&rule)
                                                 : kiln_unwind_rule_new (KILN_RULE_NONE);
}
