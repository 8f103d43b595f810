#include <lzma.h>

#include "symbols/kiln-symbol-table.h"

#define VERSION_HIDDEN 0x8000
#define MAX_MINI_DEBUG_INFO (256 * 1024 * 1024)

/* Goes through a symbol table. Names are left unread, so most of their pages are never touched. */
typedef struct
{
  Elf_Data *data;
  KilnBytes names;
  int index;
  GElf_Sym symbol;
  const char *name;
} Iter;

static bool
iter_init (Iter *iter, const KilnElf *elf, uint32_t type)
{
  *iter = (Iter){ 0 };
  for (size_t i = 0; i < elf->n_sections && !iter->data; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;

      if (header->sh_type != type || header->sh_link >= elf->n_sections)
        continue;

      const GElf_Shdr *strings = &elf->sections[header->sh_link].header;
      iter->names = kiln_bytes_slice (elf->file, strings->sh_offset, strings->sh_size);
      if (iter->names.size > 0 && iter->names.data[iter->names.size - 1] == '\0')
        iter->data = elf_getdata (elf_getscn (elf->handle, i), NULL);
    }
  return iter->data;
}

static bool
iter_next (Iter *iter)
{
  while (gelf_getsym (iter->data, ++iter->index, &iter->symbol))
    if (iter->symbol.st_name > 0 && iter->symbol.st_name < iter->names.size)
      {
        iter->name = (const char *) iter->names.data + iter->symbol.st_name;
        return true;
      }
  return false;
}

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
add_function (KilnSymbolTable *table, const KilnElf *elf, const Iter *iter, bool is_obsolete)
{
  const GElf_Sym *symbol = &iter->symbol;
  unsigned type = GELF_ST_TYPE (symbol->st_info);
  uint64_t address = kiln_elf_get_symbol_address (elf, symbol);

  if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
      || symbol->st_shndx >= elf->n_sections)
    return;

  const KilnSection *section = &elf->sections[symbol->st_shndx];
  if (!(section->header.sh_flags & SHF_EXECINSTR)
      || address - section->header.sh_addr >= section->header.sh_size)
    return;
  /* Assemblers leave marks such as $x and .L1 that name no function. */
  if (type == STT_NOTYPE && strchr ("$.", iter->name[0]))
    return;
  if (elf->header.e_machine == EM_ARM)
    address &= ~UINT64_C (1);

  uint64_t room = section->header.sh_addr + section->header.sh_size - address;
  kiln_symbol_table_add (table, address, symbol->st_size ? symbol->st_size : room, iter->name,
                         rank_symbol (symbol) | (is_obsolete ? KILN_RANK_OBSOLETE : 0));
}

bool
kiln_symbol_table_add_elf (KilnSymbolTable *table, const KilnElf *elf, uint32_t type)
{
  const KilnSection *section =
      type == SHT_DYNSYM ? kiln_elf_find_section (elf, ".gnu.version") : NULL;
  KilnBytes versions =
      section ? kiln_bytes_slice (elf->file, section->header.sh_offset, section->header.sh_size)
              : (KilnBytes){ 0 };
  bool big_endian = kiln_elf_is_big_endian (elf);
  Iter iter;

  if (!iter_init (&iter, elf, type))
    return false;
  while (iter_next (&iter))
    add_function (table, elf, &iter,
                  section
                      && kiln_bytes_get (versions, 2 * (size_t) iter.index, 2, big_endian)
                             & VERSION_HIDDEN);
  return true;
}

bool
kiln_symbol_table_add_elf_data (KilnSymbolTable *table, const KilnElf *elf, uint32_t type)
{
  Iter iter;

  if (!iter_init (&iter, elf, type))
    return false;
  while (iter_next (&iter))
    if (GELF_ST_TYPE (iter.symbol.st_info) == STT_OBJECT && iter.symbol.st_shndx != SHN_UNDEF)
      kiln_symbol_table_add (table, kiln_elf_get_symbol_address (elf, &iter.symbol),
                             iter.symbol.st_size, iter.name, rank_symbol (&iter.symbol));
  return true;
}

uint64_t
kiln_elf_find_symbol (const KilnElf *elf, const char *name)
{
  Iter iter;

  for (iter_init (&iter, elf, SHT_SYMTAB); iter_next (&iter);)
    if (g_str_equal (iter.name, name))
      return iter.symbol.st_value;
  return 0;
}

void
kiln_symbol_table_add_resolvers (KilnSymbolTable *table, const KilnElf *elf)
{
  Iter iter;

  if (!iter_init (&iter, elf, SHT_SYMTAB))
    iter_init (&iter, elf, SHT_DYNSYM);
  while (iter_next (&iter))
    if (GELF_ST_TYPE (iter.symbol.st_info) == STT_GNU_IFUNC)
      kiln_symbol_table_add (table, iter.symbol.st_value, 1, iter.name, rank_symbol (&iter.symbol));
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
