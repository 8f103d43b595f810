#include "symbols/kiln-dwarf-image.h"

/* The string table of every image: for each section its plain name and its split one. */
#define NAME_SIZE 24
#define NO_NAME (NAME_SIZE - 1)
#define FIRST_SECTION 2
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

  /* .debug_info comes last, as another thread may be unpacking it. */
  for (size_t i = KILN_DWARF_FRAME; i-- > 0;)
    sections.bytes[i] = kiln_elf_read_section (elf, section_names[i][is_split]);

  /* Older versions of libdw would read an unterminated last string past its end. */
  const KilnDwarfSection strings[] = { KILN_DWARF_STR, KILN_DWARF_LINE_STR };
  for (size_t i = 0; i < G_N_ELEMENTS (strings); i++)
    for (KilnBytes *bytes = &sections.bytes[strings[i]];
         bytes->size > 0 && bytes->data[bytes->size - 1];)
      bytes->size--;
  return sections;
}

/* Writes an ELF file in the class and byte order of another. */
typedef struct
{
  GByteArray *bytes;
  unsigned word;
  bool big_endian;
} Shell;

/* Each field is its size and its value. */
static void
put_fields (const Shell *shell, const uint64_t fields[][2], size_t count)
{
  for (size_t i = 0; i < count; i++)
    {
      size_t at = shell->bytes->len;

      g_byte_array_set_size (shell->bytes, at + fields[i][0]);
      kiln_bytes_put (shell->bytes->data + at, fields[i][0], shell->big_endian, fields[i][1]);
    }
}

static void
put_section (const Shell *shell, uint32_t name, uint32_t type, size_t offset, size_t size)
{
  const uint64_t fields[][2] = {
    { 4, name },
    { 4, type },
    { shell->word, 0 },
    { shell->word, 0 },
    { shell->word, offset },
    { shell->word, size },
    { 4, 0 },
    { 4, 0 },
    { shell->word, 1 },
    { shell->word, 0 },
  };

  put_fields (shell, fields, G_N_ELEMENTS (fields));
}

/* Returns: (transfer full): a file with each section of ours at its number plus FIRST_SECTION.
 * Each holds one byte, and only those that are present have a name. */
static GByteArray *
make_shell (const KilnDwarfSections *sections)
{
  const GElf_Ehdr *like = &sections->elf->header;
  bool is_wide = kiln_elf_get_word_size (sections->elf) == 8;
  const Shell shell = { g_byte_array_new (), is_wide ? 8 : 4,
                        kiln_elf_is_big_endian (sections->elf) };
  size_t header_size = is_wide ? sizeof (Elf64_Ehdr) : sizeof (Elf32_Ehdr),
         entry_size = is_wide ? sizeof (Elf64_Shdr) : sizeof (Elf32_Shdr);
  size_t count = FIRST_SECTION + KILN_N_DWARF_SECTIONS, names = header_size + count * entry_size;
  const uint64_t fields[][2] = {
    { 2, ET_DYN },
    { 2, like->e_machine },
    { 4, EV_CURRENT },
    { shell.word, 0 },
    { shell.word, 0 },
    { shell.word, header_size },
    { 4, 0 },
    { 2, header_size },
    { 2, 0 },
    { 2, 0 },
    { 2, entry_size },
    { 2, count },
    { 2, FIRST_SECTION - 1 },
  };

  g_byte_array_append (shell.bytes, like->e_ident, EI_NIDENT);
  put_fields (&shell, fields, G_N_ELEMENTS (fields));
  put_section (&shell, NO_NAME, SHT_NULL, 0, 0);
  put_section (&shell, NO_NAME, SHT_STRTAB, names, sizeof section_names);
  for (KilnDwarfSection i = 0; i < KILN_N_DWARF_SECTIONS; i++)
    put_section (&shell,
                 sections->bytes[i].size ? (2 * i + sections->is_split) * NAME_SIZE : NO_NAME,
                 SHT_PROGBITS, names, 1);
  return g_byte_array_append (shell.bytes, (const uint8_t *) section_names, sizeof section_names);
}

static void
close_shell (Elf *image)
{
  char *bytes = elf_rawfile (image, NULL);

  elf_end (image);
  g_free (bytes);
}

Dwarf *
kiln_dwarf_image_open (const KilnDwarfSections *sections)
{
  GByteArray *shell = make_shell (sections);
  size_t size = shell->len;
  Elf *image = elf_memory ((char *) g_byte_array_free (shell, FALSE), size);

  for (KilnDwarfSection i = 0; i < KILN_N_DWARF_SECTIONS; i++)
    {
      Elf_Scn *section = elf_getscn (image, FIRST_SECTION + i);
      Elf_Data *views[2];

      /* Which of the two libdw reads depends on its version. */
      views[0] = elf_rawdata (section, NULL);
      views[1] = elf_getdata (section, NULL);
      for (size_t j = 0; j < G_N_ELEMENTS (views) && views[j]; j++)
        {
          views[j]->d_buf = (void *) sections->bytes[i].data;
          views[j]->d_size = sections->bytes[i].size;
        }
    }

  Dwarf *dwarf = dwarf_begin_elf (image, DWARF_C_READ, NULL);
  if (!dwarf)
    close_shell (image);
  return dwarf;
}

void
kiln_dwarf_image_close (Dwarf *dwarf)
{
  Elf *image = dwarf_getelf (dwarf);

  dwarf_end (dwarf);
  close_shell (image);
}

KilnBytes
kiln_dwarf_image_get_section (Dwarf *dwarf, KilnDwarfSection section)
{
  const Elf_Data *data =
      elf_getdata (elf_getscn (dwarf_getelf (dwarf), FIRST_SECTION + section), NULL);

  return data ? (KilnBytes){ data->d_buf, data->d_size } : (KilnBytes){ 0 };
}

KilnCursor
kiln_dwarf_image_get_unit (Dwarf_Die *die)
{
  Dwarf *dwarf = dwarf_cu_getdwarf (die->cu);
  KilnBytes rest = kiln_bytes_slice (kiln_dwarf_image_get_section (dwarf, KILN_DWARF_INFO),
                                     dwarf_dieoffset (die) - dwarf_cuoffset (die), SIZE_MAX);
  KilnCursor after = { rest, elf_getident (dwarf_getelf (dwarf), NULL)[EI_DATA] == ELFDATA2MSB };
  unsigned offset_size;

  kiln_cursor_unit (&after, &offset_size);
  return (KilnCursor){ { rest.data, rest.size - after.rest.size }, after.big_endian };
}
