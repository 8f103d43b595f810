#include "symbols/kiln-dwarf-image.h"

#include <fcntl.h>
#include <unistd.h>

/* The string table of every image: for each section its plain name and its split one. */
#define NAME_SIZE 24
#define NAMES(name)                                                                                \
  {                                                                                                \
    ".debug_" name, ".debug_" name ".dwo"                                                          \
  }
static const char section_names[KILN_N_DWARF_SECTIONS][2][NAME_SIZE] = {
  NAMES ("info"),     NAMES ("abbrev"),  NAMES ("str"),   NAMES ("str_offsets"),
  NAMES ("rnglists"), NAMES ("ranges"),  NAMES ("addr"),  NAMES ("line"),
  NAMES ("line_str"), NAMES ("aranges"), NAMES ("frame"),
};

KilnDwarfSections
kiln_dwarf_sections_read (KilnElf *elf, bool is_split)
{
  KilnDwarfSections sections = { .elf = elf, .is_split = is_split };

  for (KilnDwarfSection i = 0; i < KILN_DWARF_FRAME; i++)
    sections.bytes[i] = kiln_elf_read_section (elf, section_names[i][is_split]);

  /* Older versions of libdw would read an unterminated last string past its end. */
  const KilnDwarfSection strings[] = { KILN_DWARF_STR, KILN_DWARF_LINE_STR };
  for (size_t i = 0; i < G_N_ELEMENTS (strings); i++)
    for (KilnBytes *bytes = &sections.bytes[strings[i]];
         bytes->size > 0 && bytes->data[bytes->size - 1];)
      bytes->size--;
  return sections;
}

static size_t
add_section (Elf *image, uint32_t type, uint32_t name, KilnBytes bytes)
{
  Elf_Scn *section = elf_newscn (image);
  Elf_Data *data = elf_newdata (section);

  data->d_buf = (void *) bytes.data;
  data->d_size = bytes.size;
  gelf_update_shdr (section,
                    &(GElf_Shdr){ .sh_name = name, .sh_type = type, .sh_size = bytes.size });
  return elf_ndxscn (section);
}

Dwarf *
kiln_dwarf_image_open (const KilnDwarfSections *sections)
{
  /* libelf builds a file in memory only if it has a descriptor, which it then never uses. */
  int fd = open ("/dev/null", O_RDONLY | O_CLOEXEC);
  Elf *image = elf_begin (fd, ELF_C_WRITE, NULL);
  GElf_Ehdr header = { .e_type = ET_DYN, .e_machine = sections->elf->header.e_machine };
  Dwarf *dwarf = NULL;

  memcpy (header.e_ident, sections->elf->header.e_ident, EI_NIDENT);
  if (gelf_newehdr (image, header.e_ident[EI_CLASS]))
    {
      header.e_shstrndx =
          add_section (image, SHT_STRTAB, NAME_SIZE - 1,
                       (KilnBytes){ (const uint8_t *) section_names, sizeof section_names });
      for (KilnDwarfSection i = 0; i < KILN_N_DWARF_SECTIONS; i++)
        if (sections->bytes[i].size > 0)
          add_section (image, SHT_PROGBITS, (2 * i + sections->is_split) * NAME_SIZE,
                       sections->bytes[i]);
      gelf_update_ehdr (image, &header);
      dwarf = dwarf_begin_elf (image, DWARF_C_READ, NULL);
    }
  if (!dwarf)
    elf_end (image);
  close (fd);
  return dwarf;
}

void
kiln_dwarf_image_close (Dwarf *dwarf)
{
  Elf *image = dwarf_getelf (dwarf);

  dwarf_end (dwarf);
  elf_end (image);
}
