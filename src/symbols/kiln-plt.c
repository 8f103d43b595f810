/* Stubs in the procedure linkage table have no symbols. Each jumps through a slot of the global
 * offset table, and the relocation of that slot names the function. */
#include "profile/kiln-id-map.h"
#include "symbols/kiln-symbol-table.h"

#define STUB_SIZE 16

typedef struct
{
  KilnSymbolTable *table;
  const KilnElf *elf;
  KilnIdMap slots; /* address to index in names */
  GPtrArray *names;
} Stubs;

static const char *
find_resolver_name (const KilnSymbolTable *table, uint64_t address)
{
  const char *best = NULL;

  for (uint32_t i = 0; i < table->n_symbols; i++)
    {
      const KilnSymbol *symbol = &table->symbols[i];

      if (symbol->address == address && (!best || strlen (symbol->name) < strlen (best)))
        best = symbol->name;
    }
  return best;
}

static bool
read_relocation (Elf_Data *data, uint32_t type, int index, GElf_Rela *relocation)
{
  GElf_Rel plain;

  if (type == SHT_RELA)
    return gelf_getrela (data, index, relocation);
  if (!gelf_getrel (data, index, &plain))
    return false;
  *relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
  return true;
}

static void
read_relocations (Stubs *stubs, size_t section_index)
{
  const KilnElf *elf = stubs->elf;
  const KilnSection *section = &elf->sections[section_index];
  bool is_plt = g_str_has_suffix (section->name, ".plt");
  Elf_Data *data = elf_getdata (elf_getscn (elf->handle, section_index), NULL);
  Elf_Data *symbols = elf_getdata (elf_getscn (elf->handle, section->header.sh_link), NULL);
  uint32_t strings = elf->sections[section->header.sh_link].header.sh_link;
  GElf_Rela relocation;
  GElf_Sym symbol;
  unsigned resolvers = 0;

  /* The linker puts the many relocations without a symbol first, so go backwards. */
  for (int i = section->header.sh_size / MAX (section->header.sh_entsize, 8) - 1;
       i >= 0 && read_relocation (data, section->header.sh_type, i, &relocation); i--)
    {
      uint64_t index = GELF_R_SYM (relocation.r_info);
      const char *name = NULL;

      if (index > 0 && gelf_getsym (symbols, index, &symbol))
        name = elf_strptr (elf->handle, strings, symbol.st_name);
      else if (++resolvers > 256)
        break;
      else if (is_plt && relocation.r_addend)
        name = find_resolver_name (stubs->table, relocation.r_addend);
      if (name
          && kiln_id_map_intern (&stubs->slots, relocation.r_offset, 0, stubs->names->len)
                 == stubs->names->len)
        g_ptr_array_add (stubs->names, (gpointer) name);
    }
}

static uint64_t
decode_x86 (const KilnElf *elf, KilnBytes code, uint64_t address)
{
  const KilnSection *table = kiln_elf_find_section (elf, ".got.plt");
  size_t at = kiln_bytes_get (code, 0, 3, true) == 0xf30f1e ? 4 : 0; /* endbr */

  at += kiln_bytes_get (code, at, 1, false) == 0xf2; /* bnd */

  uint64_t opcode = kiln_bytes_get (code, at, 2, true),
           operand = kiln_bytes_get (code, at + 2, 4, false);
  if (opcode == 0xff25)
    return elf->header.e_machine == EM_386 ? operand : address + at + 6 + (int32_t) operand;
  if (!table)
    table = kiln_elf_find_section (elf, ".got");
  return opcode == 0xffa3 && table ? table->header.sh_addr + (int32_t) operand : 0;
}

/* Returns: the slot that the stub starting at @address jumps through, or 0 if none starts there. */
static uint64_t
decode_stub (const KilnElf *elf, KilnBytes code, uint64_t address)
{
  uint32_t first = kiln_bytes_get (code, 0, 4, false), second = kiln_bytes_get (code, 4, 4, false);

  switch (elf->header.e_machine)
    {
    case EM_X86_64:
    case EM_386:
      return decode_x86 (elf, code, address);
    case EM_AARCH64: /* adrp x16; ldr x17, [x16, #offset] */
      if ((first & 0x9f00001f) != 0x90000010 || (second & 0xffc003ff) != 0xf9400211)
        return 0;
      return (address & ~UINT64_C (0xfff))
             + (int32_t) ((first >> 5) << 13 | (first >> 29 & 3) << 11) * INT64_C (2)
             + (second >> 10 & 0xfff) * 8;
    case EM_RISCV: /* auipc t3; load t3, offset(t3) */
      return (first & 0xfff) == 0xe17
                 ? address + (int32_t) (first & 0xfffff000) + ((int32_t) second >> 20)
                 : 0;
    default:
      return 0;
    }
}

static void
add_stubs (Stubs *stubs, const KilnSection *section)
{
  const KilnElf *elf = stubs->elf;
  KilnBytes code = kiln_bytes_slice (elf->file, section->header.sh_offset, section->header.sh_size);
  bool is_short =
      g_str_equal (section->name, ".plt.got") && kiln_bytes_get (code, 0, 1, false) == 0xff;
  size_t size = is_short || section->header.sh_addralign == 8 ? STUB_SIZE / 2 : STUB_SIZE;
  size_t step = elf->header.e_machine == EM_AARCH64 ? 4 : size;

  for (size_t at = 0; at < code.size; at += step)
    {
      uint64_t address = section->header.sh_addr + at;
      uint32_t index = kiln_id_map_lookup (
          &stubs->slots, decode_stub (elf, kiln_bytes_slice (code, at, STUB_SIZE), address), 0);

      if (index == KILN_NONE)
        continue;

      const char *target = stubs->names->pdata[index];
      g_autofree char *name = g_strdup_printf ("%.*s@plt", (int) strcspn (target, "@"), target);
      kiln_symbol_table_add (stubs->table, address, size,
                             kiln_symbol_table_keep_name (stubs->table, name, strlen (name)),
                             KILN_RANK_SIZED);
    }
}

void
kiln_symbol_table_add_plt (KilnSymbolTable *table, const KilnElf *elf)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  Stubs stubs = { .table = table, .elf = elf, .names = names };

  for (size_t i = 0; i < elf->n_sections; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;

      if ((header->sh_type == SHT_RELA || header->sh_type == SHT_REL)
          && header->sh_flags & SHF_ALLOC && header->sh_link < elf->n_sections)
        read_relocations (&stubs, i);
    }
  for (size_t i = 0; i < elf->n_sections; i++)
    if (kiln_section_is_plt (&elf->sections[i]))
      add_stubs (&stubs, &elf->sections[i]);
  kiln_id_map_clear (&stubs.slots);
}
