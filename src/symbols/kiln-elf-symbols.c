#include <lzma.h>

#include "symbols/kiln-symbol-table.h"

#define MAX_MINI_DEBUG_INFO (256 * 1024 * 1024)

static KilnSymbolRank
rank_symbol (const GElf_Sym *symbol)
{
  unsigned binding = GELF_ST_BIND (symbol->st_info);

  return (symbol->st_size ? KILN_RANK_SIZED : 0)
         | (GELF_ST_TYPE (symbol->st_info) != STT_NOTYPE ? KILN_RANK_TYPED : 0)
         | (binding != STB_WEAK ? KILN_RANK_NOT_WEAK : 0)
         | (binding == STB_GLOBAL ? KILN_RANK_GLOBAL : 0);
}

static void
add_symbol (KilnSymbolTable *table, const KilnElf *elf, const GElf_Sym *symbol, const char *name)
{
  unsigned type = GELF_ST_TYPE (symbol->st_info);
  uint64_t address = symbol->st_value;

  if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
      || symbol->st_shndx >= elf->n_sections)
    return;

  const KilnSection *section = &elf->sections[symbol->st_shndx];
  if (!(section->header.sh_flags & SHF_EXECINSTR)
      || address - section->header.sh_addr >= section->header.sh_size)
    return;
  /* In a kernel module every section starts at 0, and only .text has a known place. */
  if (elf->header.e_type == ET_REL && !g_str_equal (section->name, ".text"))
    return;
  /* Assemblers leave marks such as $x and .L1 that name no function. */
  if (type == STT_NOTYPE && (name[0] == '$' || name[0] == '.' || name[0] == '\0'))
    return;
  if (elf->header.e_machine == EM_ARM)
    address &= ~UINT64_C (1);

  uint64_t room = section->header.sh_addr + section->header.sh_size - address;
  kiln_symbol_table_add (table, address, symbol->st_size ? symbol->st_size : room, name,
                         rank_symbol (symbol));
}

bool
kiln_symbol_table_add_elf (KilnSymbolTable *table, const KilnElf *elf, uint32_t type)
{
  for (size_t i = 0; i < elf->n_sections; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;
      GElf_Sym symbol;

      if (header->sh_type != type || header->sh_link >= elf->n_sections)
        continue;

      /* Names are left unread until asked for, so most of their pages are never touched. */
      const GElf_Shdr *strings = &elf->sections[header->sh_link].header;
      KilnBytes names = kiln_bytes_slice (elf->file, strings->sh_offset, strings->sh_size);
      if (names.size == 0 || names.data[names.size - 1] != '\0')
        return false;

      Elf_Data *data = elf_getdata (elf_getscn (elf->handle, i), NULL);
      for (int j = 1; gelf_getsym (data, j, &symbol); j++)
        if (symbol.st_name > 0 && symbol.st_name < names.size)
          add_symbol (table, elf, &symbol, (const char *) names.data + symbol.st_name);
      return true;
    }
  return false;
}

KilnElf *
kiln_elf_open_mini_debug_info (KilnElf *elf)
{
  KilnBytes packed = kiln_elf_read_section (elf, ".gnu_debugdata");

  for (size_t capacity = packed.size * 16; capacity > 0 && capacity <= MAX_MINI_DEBUG_INFO;
       capacity *= 2)
    {
      g_autofree uint8_t *data = g_malloc (capacity);
      uint64_t memory_limit = MAX_MINI_DEBUG_INFO;
      size_t consumed = 0, size = 0;
      lzma_ret result = lzma_stream_buffer_decode (&memory_limit, 0, NULL, packed.data, &consumed,
                                                   packed.size, data, &size, capacity);

      if (result == LZMA_OK)
        return kiln_elf_new_from_bytes (g_bytes_new_take (g_steal_pointer (&data), size), elf->path,
                                        NULL);
      if (result != LZMA_BUF_ERROR)
        break;
    }
  return NULL;
}
