/* Stubs in the procedure linkage table have no symbols. Each jumps through a slot of the global
 * offset table, and the relocation of that slot names the function. */
#include "profile/kiln-id-map.h"
#include "symbols/kiln-symbol-table.h"

#define STUB_SIZE 16

typedef struct
{
  KilnSymbolTable *table;
  const KilnElf *elf;
  const KilnElf *symbols;
  KilnSymbolTable *resolvers; /* read when first needed */
  KilnIdMap slots;            /* address to index in names */
  GArray *names;              /* KilnSymbol: each slot */
} Stubs;

/* The slot of an indirect function is filled by calling its resolver. */
static const char *
name_indirect_slot (Stubs *stubs, const GElf_Rela *relocation, bool has_addend)
{
  const KilnElf *elf = stubs->elf;
  uint32_t type = elf->header.e_machine == EM_X86_64    ? R_X86_64_IRELATIVE
                  : elf->header.e_machine == EM_386     ? R_386_IRELATIVE
                  : elf->header.e_machine == EM_AARCH64 ? R_AARCH64_IRELATIVE
                                                        : R_RISCV_IRELATIVE;

  if (GELF_R_TYPE (relocation->r_info) != type || !stubs->symbols)
    return NULL;
  if (!stubs->resolvers)
    {
      kiln_symbol_table_add_resolvers (stubs->resolvers = kiln_symbol_table_new (), stubs->symbols);
      kiln_symbol_table_finish (stubs->resolvers);
    }

  const KilnSymbol *resolver = kiln_symbol_table_find (
      stubs->resolvers,
      has_addend ? (uint64_t) relocation->r_addend
                 : kiln_bytes_get (kiln_elf_read_address (elf, relocation->r_offset), 0,
                                   kiln_elf_get_word_size (elf), kiln_elf_is_big_endian (elf)));
  return resolver ? resolver->name : NULL;
}

static void
read_relocations (Stubs *stubs, size_t section_index)
{
  const KilnElf *elf = stubs->elf;
  const GElf_Shdr *header = &elf->sections[section_index].header;
  Elf_Data *symbols = elf_getdata (elf_getscn (elf->handle, header->sh_link), NULL);
  uint32_t strings = elf->sections[header->sh_link].header.sh_link;
  GElf_Rela relocation;
  GElf_Sym symbol;

  /* The linker puts the many relocations without a symbol first, so go backwards. */
  for (size_t i = header->sh_size / MAX (header->sh_entsize, 8), n_nameless = 0;
       i-- > 0 && n_nameless < 256
       && kiln_elf_read_relocation (elf, section_index, i, &relocation);)
    {
      uint64_t index = GELF_R_SYM (relocation.r_info);
      KilnSymbol slot = { relocation.r_offset, kiln_elf_get_word_size (elf),
                          index > 0 && gelf_getsym (symbols, index, &symbol)
                              ? elf_strptr (elf->handle, strings, symbol.st_name)
                              : name_indirect_slot (stubs, &relocation,
                                                    header->sh_type == SHT_RELA) };

      if (!slot.name)
        n_nameless++;
      else if (kiln_id_map_intern (&stubs->slots, slot.address, 0, stubs->names->len)
               == stubs->names->len)
        g_array_append_val (stubs->names, slot);
    }
}

static void
stubs_init (Stubs *stubs, KilnSymbolTable *table, const KilnElf *elf, const KilnElf *symbols)
{
  *stubs = (Stubs){ table, elf, symbols, .names = g_array_new (FALSE, FALSE, sizeof (KilnSymbol)) };
  for (size_t i = 0; i < elf->n_sections; i++)
    {
      const GElf_Shdr *header = &elf->sections[i].header;

      if ((header->sh_type == SHT_RELA || header->sh_type == SHT_REL)
          && header->sh_flags & SHF_ALLOC && header->sh_link < elf->n_sections)
        read_relocations (stubs, i);
    }
}

static void
stubs_clear (Stubs *stubs)
{
  g_clear_pointer (&stubs->resolvers, kiln_symbol_table_free);
  kiln_id_map_clear (&stubs->slots);
  g_array_unref (stubs->names);
}

static void
add_name (const Stubs *stubs, uint64_t address, uint64_t size, uint32_t slot, const char *suffix)
{
  const char *target = g_array_index (stubs->names, KilnSymbol, slot).name;
  g_autofree char *name = g_strdup_printf ("%.*s@%s", (int) strcspn (target, "@"), target, suffix);

  kiln_symbol_table_add (stubs->table, address, size,
                         kiln_symbol_table_keep_name (stubs->table, name, strlen (name)),
                         KILN_RANK_SIZED);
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

/* Linkers make stubs of 8 or 16 bytes and do not always say which, so each ends at the next. */
static void
add_stubs (const Stubs *stubs, const KilnSection *section)
{
  const KilnElf *elf = stubs->elf;
  KilnBytes code = kiln_bytes_slice (elf->file, section->header.sh_offset, section->header.sh_size);
  size_t step = elf->header.e_machine == EM_AARCH64 ? 4 : STUB_SIZE / 2, next = code.size;

  for (size_t i = code.size / step; i-- > 0;)
    {
      uint64_t at = i * step, address = section->header.sh_addr + at;
      uint32_t slot = kiln_id_map_lookup (
          &stubs->slots, decode_stub (elf, kiln_bytes_slice (code, at, STUB_SIZE), address), 0);

      if (slot == KILN_NONE)
        continue;
      add_name (stubs, address, MIN (next - at, STUB_SIZE), slot, "plt");
      next = at;
    }
}

void
kiln_symbol_table_add_plt (KilnSymbolTable *table, const KilnElf *elf, const KilnElf *symbols)
{
  Stubs stubs;

  stubs_init (&stubs, table, elf, symbols);
  for (size_t i = 0; i < elf->n_sections; i++)
    if (kiln_section_is_plt (&elf->sections[i]))
      add_stubs (&stubs, &elf->sections[i]);
  stubs_clear (&stubs);
}

void
kiln_symbol_table_add_got (KilnSymbolTable *table, const KilnElf *elf)
{
  Stubs stubs;

  stubs_init (&stubs, table, elf, NULL);
  for (size_t i = 0; i < elf->n_sections; i++)
    for (uint32_t j = 0; g_str_has_prefix (elf->sections[i].name, ".got") && j < stubs.names->len;
         j++)
      {
        const KilnSymbol *slot = &g_array_index (stubs.names, KilnSymbol, j);

        if (slot->address - elf->sections[i].header.sh_addr < elf->sections[i].header.sh_size)
          add_name (&stubs, slot->address, slot->size, j, "got");
      }
  stubs_clear (&stubs);
}
