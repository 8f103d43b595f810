/* Does what a loader would do to the parts of a file that are read: it gives the sections of a
 * kernel module addresses, and fills in pointers. */
#include "symbols/kiln-elf-private.h"

/* Sections whose place in memory is not known start here, where no sample is. */
#define UNPLACED_ADDRESS (UINT64_C (1) << 30)

static void
place_section (GElf_Shdr *header, uint64_t *next)
{
  uint64_t alignment = MAX (header->sh_addralign, 1);

  header->sh_addr = (*next + alignment - 1) / alignment * alignment;
  *next = header->sh_addr + header->sh_size;
}

/* The kernel puts a module's lasting code first, section after section. It changes the size of a
 * PLT, which makes the rest unknown. */
void
kiln_elf_place_sections (KilnElf *elf)
{
  uint64_t code = 0, other = UNPLACED_ADDRESS;
  bool started = false, lost = false;

  for (size_t i = 0; i < elf->n_sections; i++)
    {
      KilnSection *section = &elf->sections[i];
      GElf_Shdr *header = &section->header;
      bool is_code = header->sh_flags & SHF_EXECINSTR;

      if (g_str_equal (section->name, ".text"))
        {
          started = true;
          code = header->sh_addr;
          elf->text_address = code;
        }
      lost |= started && kiln_section_is_plt (section);
      if (header->sh_flags & SHF_ALLOC)
        place_section (header,
                       is_code && started && !lost && !g_str_has_prefix (section->name, ".init")
                           ? &code
                           : &other);
    }
}

bool
kiln_elf_read_relocation (const KilnElf *elf, size_t section, size_t index, GElf_Rela *relocation)
{
  Elf_Data *data = elf_getdata (elf_getscn (elf->handle, section), NULL);
  GElf_Rel plain;

  if (elf->sections[section].header.sh_type == SHT_RELA)
    return gelf_getrela (data, index, relocation);
  if (!gelf_getrel (data, index, &plain))
    return false;
  *relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
  return true;
}

/* Returns: the size of the address that a relocation of @type writes, or 0 for any other kind. */
static unsigned
get_address_size (uint16_t machine, uint32_t type)
{
  static const struct
  {
    uint16_t machine, type, size;
  } kinds[] = {
    { EM_X86_64, R_X86_64_64, 8 },
    { EM_X86_64, R_X86_64_32, 4 },
    { EM_X86_64, R_X86_64_RELATIVE, 8 },
    { EM_AARCH64, R_AARCH64_ABS64, 8 },
    { EM_AARCH64, R_AARCH64_ABS32, 4 },
    { EM_AARCH64, R_AARCH64_RELATIVE, 8 },
    { EM_386, R_386_32, 4 },
    { EM_ARM, R_ARM_ABS32, 4 },
    { EM_PPC64, R_PPC64_ADDR64, 8 },
    { EM_PPC64, R_PPC64_ADDR32, 4 },
    { EM_S390, R_390_64, 8 },
    { EM_S390, R_390_32, 4 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (kinds[i].machine == machine && kinds[i].type == type)
      return kinds[i].size;
  return 0;
}

bool
kiln_elf_can_relocate (const KilnElf *elf)
{
  return elf->header.e_machine != EM_RISCV && elf->header.e_machine != EM_MIPS
         && elf->header.e_machine != EM_LOONGARCH;
}

void
kiln_elf_relocate (const KilnElf *elf, const KilnSection *target, uint8_t *data, size_t size)
{
  bool big_endian = kiln_elf_is_big_endian (elf), is_object = elf->header.e_type == ET_REL;

  for (size_t i = 0; i < elf->n_sections; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;
      GElf_Rela relocation;

      if ((header->sh_type != SHT_RELA && header->sh_type != SHT_REL)
          || (is_object && header->sh_info != target - elf->sections))
        continue;

      Elf_Data *symbols = elf_getdata (elf_getscn (elf->handle, header->sh_link), NULL);
      for (size_t j = 0; kiln_elf_read_relocation (elf, i, j, &relocation); j++)
        {
          unsigned width =
              get_address_size (elf->header.e_machine, GELF_R_TYPE (relocation.r_info));
          uint64_t at = relocation.r_offset - (is_object ? 0 : target->header.sh_addr);
          GElf_Sym symbol = { 0 };

          if (at >= size || width > size - at)
            continue;
          gelf_getsym (symbols, GELF_R_SYM (relocation.r_info), &symbol);
          kiln_bytes_put (
              data + at, width, big_endian,
              kiln_elf_get_symbol_address (elf, &symbol)
                  + (header->sh_type == SHT_RELA
                         ? (uint64_t) relocation.r_addend
                         : kiln_bytes_get ((KilnBytes){ data, size }, at, width, big_endian)));
        }
    }
}

GArray *
kiln_elf_list_references (const KilnElf *elf)
{
  GArray *references = g_array_new (FALSE, FALSE, sizeof (KilnReference));

  for (size_t i = 0; i < elf->n_sections; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;
      GElf_Rela relocation;
      GElf_Sym symbol;

      if ((header->sh_type != SHT_RELA && header->sh_type != SHT_REL)
          || header->sh_info >= elf->n_sections || header->sh_link >= elf->n_sections
          || !(elf->sections[header->sh_info].header.sh_flags & SHF_EXECINSTR))
        continue;

      Elf_Data *symbols = elf_getdata (elf_getscn (elf->handle, header->sh_link), NULL);
      uint32_t strings = elf->sections[header->sh_link].header.sh_link;
      for (size_t j = 0; kiln_elf_read_relocation (elf, i, j, &relocation)
                         && gelf_getsym (symbols, GELF_R_SYM (relocation.r_info), &symbol);
           j++)
        {
          uint32_t type = GELF_R_TYPE (relocation.r_info);
          KilnReference reference = {
            elf->sections[header->sh_info].header.sh_addr + relocation.r_offset,
            symbol.st_shndx == SHN_UNDEF ? elf_strptr (elf->handle, strings, symbol.st_name) : NULL,
            kiln_elf_get_symbol_address (elf, &symbol) + relocation.r_addend,
            elf->header.e_machine == EM_X86_64 && (type == R_X86_64_PC32 || type == R_X86_64_PLT32),
          };

          g_array_append_val (references, reference);
        }
    }
  return references;
}

uint64_t
kiln_elf_get_symbol_address (const KilnElf *elf, const GElf_Sym *symbol)
{
  bool is_relative = elf->header.e_type == ET_REL && symbol->st_shndx < elf->n_sections;

  return symbol->st_value + (is_relative ? elf->sections[symbol->st_shndx].header.sh_addr : 0);
}
