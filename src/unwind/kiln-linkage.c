#include "unwind/kiln-linkage.h"

#include "profile/kiln-id-map.h"
#include "unwind/kiln-calls.h"

struct _KilnLinkage
{
  KilnBytes symbols, names;
  GHashTable *exports; /* name to the index of its symbol; made when first needed */
  KilnIdMap slots;     /* address to the index in links */
  GArray *links;
  const KilnElf *file;
  uint64_t plt_start, plt_end; /* around all its sections */
};

#define GET(bytes, index, Type, field)                                                             \
  kiln_bytes_get ((bytes), (index) * sizeof (Type) + offsetof (Type, field),                       \
                  sizeof ((Type *) NULL)->field, false)

static KilnBytes
get_contents (const KilnElf *file, const KilnSection *section)
{
  return section ? kiln_bytes_slice (file->file, section->header.sh_offset, section->header.sh_size)
                 : (KilnBytes){ 0 };
}

static KilnCallTarget
get_symbol (const KilnLinkage *linkage, uint64_t index)
{
  unsigned type = ELF64_ST_TYPE (GET (linkage->symbols, index, Elf64_Sym, st_info));
  bool is_defined = GET (linkage->symbols, index, Elf64_Sym, st_shndx) != SHN_UNDEF
                    && (type == STT_FUNC || type == STT_GNU_IFUNC);

  return (KilnCallTarget){
    kiln_bytes_get_string (linkage->names, GET (linkage->symbols, index, Elf64_Sym, st_name)),
    is_defined ? GET (linkage->symbols, index, Elf64_Sym, st_value) : 0,
    type == STT_GNU_IFUNC,
  };
}

static GHashTable *
index_exports (const KilnLinkage *linkage)
{
  GHashTable *exports = g_hash_table_new (g_str_hash, g_str_equal);

  for (uint32_t i = 1; i < MIN (linkage->symbols.size / sizeof (Elf64_Sym), KILN_NONE); i++)
    {
      KilnCallTarget symbol = get_symbol (linkage, i);

      /* Of the versions of memcpy, the one that programs get today is the IFUNC. */
      if (symbol.name && symbol.address
          && (symbol.is_resolver || !g_hash_table_contains (exports, symbol.name)))
        g_hash_table_insert (exports, (gpointer) symbol.name, GUINT_TO_POINTER (i));
    }
  return exports;
}

static bool
holds (const KilnSection *section, uint64_t address)
{
  return section && address - section->header.sh_addr < section->header.sh_size;
}

/* Other pointers than those of the global offset table may change as the program runs. */
static void
add_slots (KilnLinkage *linkage, const KilnElf *file, const char *section)
{
  KilnBytes relocations = get_contents (file, kiln_elf_find_section (file, section));
  const KilnSection *table = kiln_elf_find_section (file, ".got");
  const KilnSection *plt_table = kiln_elf_find_section (file, ".got.plt");

  for (size_t i = 0; i < relocations.size / sizeof (Elf64_Rela); i++)
    {
      uint64_t slot = GET (relocations, i, Elf64_Rela, r_offset);

      if (!holds (table, slot) && !holds (plt_table, slot))
        continue;

      uint64_t info = GET (relocations, i, Elf64_Rela, r_info);
      KilnCallTarget link =
          ELF64_R_SYM (info) ? get_symbol (linkage, ELF64_R_SYM (info))
                             : (KilnCallTarget){ NULL, GET (relocations, i, Elf64_Rela, r_addend),
                                                 ELF64_R_TYPE (info) == R_X86_64_IRELATIVE };
      if (kiln_id_map_intern (&linkage->slots, slot, 0, linkage->links->len) == linkage->links->len)
        g_array_append_val (linkage->links, link);
    }
}

KilnLinkage *
kiln_linkage_new (const KilnElf *file)
{
  KilnLinkage *linkage = g_new0 (KilnLinkage, 1);

  linkage->links = g_array_new (FALSE, FALSE, sizeof (KilnCallTarget));
  if (file->header.e_machine != EM_X86_64 || file->header.e_ident[EI_CLASS] != ELFCLASS64)
    return linkage;
  linkage->symbols = get_contents (file, kiln_elf_find_section (file, ".dynsym"));
  linkage->names = get_contents (file, kiln_elf_find_section (file, ".dynstr"));
  linkage->file = file;
  linkage->plt_start = UINT64_MAX;
  for (size_t i = 0; i < file->n_sections; i++)
    if (kiln_section_is_plt (&file->sections[i]))
      {
        const GElf_Shdr *header = &file->sections[i].header;

        linkage->plt_start = MIN (linkage->plt_start, header->sh_addr);
        linkage->plt_end = MAX (linkage->plt_end, header->sh_addr + header->sh_size);
      }
  add_slots (linkage, file, ".rela.plt");
  add_slots (linkage, file, ".rela.dyn");
  return linkage;
}

void
kiln_linkage_free (KilnLinkage *linkage)
{
  g_clear_pointer (&linkage->exports, g_hash_table_unref);
  kiln_id_map_clear (&linkage->slots);
  g_array_unref (linkage->links);
  g_free (linkage);
}

uint64_t
kiln_linkage_get_stub_slot (const KilnLinkage *linkage, uint64_t address)
{
  return address >= linkage->plt_start && address < linkage->plt_end
             ? kiln_get_stub_slot (linkage->file, address)
             : 0;
}

bool
kiln_linkage_find_slot (const KilnLinkage *linkage, uint64_t slot, KilnCallTarget *link)
{
  uint32_t index = kiln_id_map_lookup (&linkage->slots, slot, 0);

  if (index != KILN_NONE)
    *link = g_array_index (linkage->links, KilnCallTarget, index);
  return index != KILN_NONE;
}

bool
kiln_linkage_find_export (KilnLinkage *linkage, const char *name, KilnCallTarget *link)
{
  if (g_once_init_enter (&linkage->exports))
    g_once_init_leave (&linkage->exports, index_exports (linkage));

  uint32_t index = GPOINTER_TO_UINT (g_hash_table_lookup (linkage->exports, name));

  if (index > 0)
    *link = get_symbol (linkage, index);
  return index > 0;
}
