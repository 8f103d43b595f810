#include "unwind/kiln-unwind-tables.h"

#include <stdlib.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-dwarf-image.h"
#include "unwind/kiln-arm-index.h"
#include "unwind/kiln-go-rules.h"
#include "unwind/kiln-jit-rules.h"
#include "unwind/kiln-libunwind.h"

/* The dynamic loader's first instructions have no tables, and call on within this many bytes. */
#define ENTRY_CODE_SIZE 96
#define X86_ENDBR64 0xfa1e0ff3

/* What a binary that was found has. */
typedef struct
{
  KilnDso *dso;
  KilnElf *file; /* NULL for a jitdump */
  const KilnJitDump *dump;
  const KilnArch *arch;
  bool is_go;
  KilnRangeIndex stack_switches;
  KilnLinkage *linkage;
  KilnSymbolTable *symbols;

  GMutex lock; /* for all below; libdw has none of its own */
  Dwarf_CFI *eh_frame;
  Dwarf *debug_frame;
  bool sought_debug_frame;
  KilnIdMap rule_numbers; /* by offset */
  GHashTable *distinct; /* the bytes of a rule to its number; there are few, which stay in cache */
  GPtrArray *rules;
} Tables;

/* It is small, because a recording may map very many files. */
struct _KilnUnwindTables
{
  KilnDso *dso;
  gsize sought;
  Tables *found;
};

KilnUnwindTables *
kiln_unwind_tables_new (KilnDso *dso)
{
  return g_memdup2 (&(KilnUnwindTables){ .dso = dso }, sizeof (KilnUnwindTables));
}

static void
close_tables (Tables *tables)
{
  if (tables->eh_frame)
    dwarf_cfi_end (tables->eh_frame);
  g_clear_pointer (&tables->debug_frame, kiln_dwarf_image_close);
  g_clear_pointer (&tables->linkage, kiln_linkage_free);
  g_clear_pointer (&tables->symbols, kiln_symbol_table_free);
  kiln_range_index_clear (&tables->stack_switches);
  kiln_id_map_clear (&tables->rule_numbers);
  g_hash_table_unref (tables->distinct);
  g_ptr_array_unref (tables->rules);
  g_mutex_clear (&tables->lock);
  g_free (tables);
}

void
kiln_unwind_tables_free (KilnUnwindTables *tables)
{
  g_clear_pointer (&tables->found, close_tables);
  g_free (tables);
}

static Tables *
open_tables (KilnDso *dso, const KilnArch *jit_arch)
{
  const KilnJitDump *dump = kiln_dso_get_jit_dump (dso);
  KilnElf *file = dump ? NULL : kiln_dso_get_code_file (dso);
  const KilnArch *arch = dump   ? jit_arch
                         : file ? kiln_arch_for_machine (file->header.e_machine)
                                : NULL;

  if (!arch)
    return NULL;

  Tables *tables = g_new (Tables, 1);
  *tables = (Tables){
    .dso = dso,
    .file = file,
    .dump = dump,
    .arch = arch,
    .is_go = file && kiln_is_go_program (file),
    .eh_frame = file ? dwarf_getcfi_elf (file->unwind_handle) : NULL,
    .distinct =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL),
    .rules = g_ptr_array_new (),
  };
  g_mutex_init (&tables->lock);
  if (tables->is_go)
    kiln_go_find_stack_switches (dso, &tables->stack_switches);
  return tables;
}

static Tables *
seek_for (KilnUnwindTables *tables, const KilnArch *jit_arch)
{
  if (g_once_init_enter (&tables->sought))
    {
      tables->found = open_tables (tables->dso, jit_arch);
      g_once_init_leave (&tables->sought, 1);
    }
  return tables->found;
}

static Tables *
seek (KilnUnwindTables *tables)
{
  return seek_for (tables, NULL);
}

const KilnJitDump *
kiln_unwind_tables_open_jit_dump (KilnUnwindTables *tables, const KilnArch *arch)
{
  return seek_for (tables, arch) ? tables->found->dump : NULL;
}

KilnDso *
kiln_unwind_tables_get_dso (const KilnUnwindTables *tables)
{
  return tables->dso;
}

const KilnArch *
kiln_unwind_tables_get_arch (KilnUnwindTables *tables)
{
  return seek (tables) ? tables->found->arch : NULL;
}

const KilnElf *
kiln_unwind_tables_get_file (KilnUnwindTables *tables)
{
  return seek (tables) ? tables->found->file : NULL;
}

KilnLinkage *
kiln_unwind_tables_get_linkage (KilnUnwindTables *tables)
{
  Tables *found = tables->found;

  if (g_once_init_enter (&found->linkage))
    g_once_init_leave (&found->linkage, kiln_linkage_new (found->file));
  return found->linkage;
}

const KilnSymbol *
kiln_unwind_tables_find_symbol (KilnUnwindTables *tables, uint64_t address)
{
  Tables *found = tables->found;

  if (g_once_init_enter (&found->symbols))
    {
      KilnSymbolTable *symbols = kiln_symbol_table_new ();

      if (!kiln_symbol_table_add_elf (symbols, found->file, SHT_SYMTAB))
        kiln_symbol_table_add_elf (symbols, found->file, SHT_DYNSYM);
      kiln_symbol_table_finish (symbols);
      g_once_init_leave (&found->symbols, symbols);
    }
  return kiln_symbol_table_find (found->symbols, address);
}

static Dwarf_CFI *
get_debug_frame (Tables *tables)
{
  if (!tables->sought_debug_frame)
    {
      KilnElf *file = kiln_elf_find_section (tables->file, ".debug_frame")
                          ? tables->file
                          : kiln_dso_get_debug_file (tables->dso);
      KilnDwarfSections sections = { .elf = file };

      tables->sought_debug_frame = true;
      if (file
          && (sections.bytes[KILN_DWARF_FRAME] = kiln_elf_read_section (file, ".debug_frame")).size
                 > 0)
        tables->debug_frame = kiln_dwarf_image_open (&sections);
    }
  return tables->debug_frame ? dwarf_getcfi (tables->debug_frame) : NULL;
}

static bool
is_in_plt (const KilnElf *file, uint64_t address)
{
  for (size_t i = 0; i < file->n_sections; i++)
    if (address - file->sections[i].header.sh_addr < file->sections[i].header.sh_size
        && kiln_section_is_plt (&file->sections[i]))
      return true;
  return false;
}

static bool
has_code (const KilnElf *file, uint64_t address, uint64_t code, unsigned size)
{
  return code && kiln_bytes_get (kiln_elf_read_address (file, address), 0, size, false) == code;
}

/* A handler returns to the trampoline's first byte, so it is looked up by the byte before. */
static bool
is_sigreturn (const Tables *tables, uint64_t address)
{
  return has_code (tables->file, address + 1, tables->arch->sigreturn_code, 8);
}

/* So is the start of a context. Reading code maps its pages, so ask only about padding. */
static bool
is_context_start (const Tables *tables, uint64_t address)
{
  uint64_t start = address + 1 + (has_code (tables->file, address + 1, X86_ENDBR64, 4) ? 4 : 0);

  return has_code (tables->file, start, tables->arch->context_start_code, 8);
}

static bool
is_entry_code (const KilnElf *file, uint64_t address)
{
  return file->header.e_entry && address - file->header.e_entry < ENTRY_CODE_SIZE;
}

/* Returns: (transfer full) (nullable): the rule that the binary's tables have for @address. */
static KilnUnwindRule *
read_rule (Tables *tables, uint64_t address)
{
  Dwarf_Frame *frame = NULL;

  if (dwarf_cfi_addrframe (tables->eh_frame, address, &frame) != 0
      && dwarf_cfi_addrframe (get_debug_frame (tables), address, &frame) != 0)
    return kiln_arm_index_get_rule (tables->file, address);

  KilnUnwindRule *rule = kiln_unwind_rule_new_from_frame (tables->arch, frame);
  free (frame);
  return rule;
}

static KilnUnwindRule *
make_rule_at (Tables *tables, uint64_t address)
{
  const KilnArch *arch = tables->arch;

  if (is_sigreturn (tables, address))
    return kiln_unwind_rule_new_for_sigreturn (arch);

  uint32_t switch_kind = kiln_range_index_find (&tables->stack_switches, address);
  if (switch_kind != KILN_NONE)
    return kiln_unwind_rule_new (switch_kind);

  KilnUnwindRule *rule = read_rule (tables, address);
  /* libunwind knows only the host's CPU. */
  if (rule && (rule->kind != KILN_RULE_EXPRESSION || kiln_libunwind_supports (arch)))
    return rule;
  if (!rule && is_context_start (tables, address))
    {
      rule = kiln_unwind_rule_new (KILN_RULE_OUTERMOST);
      rule->is_signal_frame = true;
      return rule;
    }
  if (is_in_plt (tables->file, address))
    {
      g_free (rule);
      return kiln_unwind_rule_new_for_entry (arch);
    }
  return rule ? rule
              : kiln_unwind_rule_new (is_entry_code (tables->file, address) ? KILN_RULE_OUTERMOST
                                      : tables->is_go                       ? KILN_RULE_CHAINED
                                                                            : KILN_RULE_NONE);
}

/* On x86, compilers base the frame address on the frame pointer as soon as they have set it. */
static bool
lacks_frame (const Tables *tables, const KilnUnwindRule *rule, uint64_t address)
{
  const KilnArch *arch = tables->arch;

  if (rule->kind == KILN_RULE_EXPRESSION)
    return is_in_plt (tables->file, address);
  if (rule->kind != KILN_RULE_RECIPES || rule->is_signal_frame)
    return false;
  if (arch->link != KILN_NO_REGISTER)
    return arch->machine == EM_AARCH64 && !rule->recipes[0].load;

  /* One that realigns its stack goes by another register, until it has saved that. */
  for (uint8_t i = 1; i < rule->n_recipes; i++)
    if (rule->recipes[i].base == arch->fp)
      return false;
  return rule->cfa.base != arch->fp;
}

static KilnUnwindRule *
make_rule (Tables *tables, uint64_t offset)
{
  uint64_t address;
  uint32_t frame_size;

  if (!tables->file)
    return kiln_jit_dump_make_rule (tables->dump, tables->arch, offset);
  if (!kiln_elf_offset_to_address (tables->file, offset, &address))
    return kiln_unwind_rule_new (KILN_RULE_NONE);

  KilnUnwindRule *rule = make_rule_at (tables, address);
  const KilnGoTable *go_table = tables->is_go ? kiln_dso_get_go_table (tables->dso) : NULL;

  /* Go's tables go by the stack pointer, whether there is a frame or not. */
  if (!go_table || !kiln_go_table_get_frame_size (go_table, address, &frame_size))
    rule->lacks_frame = (!tables->is_go || go_table) && lacks_frame (tables, rule, address);
  else if (rule->kind == KILN_RULE_RECIPES || rule->kind == KILN_RULE_CHAINED)
    {
      bool is_frameless = kiln_go_lacks_frame (tables->file, address, frame_size);

      if (rule->kind == KILN_RULE_CHAINED)
        {
          g_free (rule);
          rule = kiln_go_make_rule (tables->arch, frame_size, is_frameless);
        }
      rule->lacks_frame = is_frameless;
    }
  return rule;
}

/* @rule: (transfer full). */
static uint32_t
intern_rule (Tables *tables, KilnUnwindRule *rule)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (rule, kiln_unwind_rule_get_size (rule));
  gpointer number;

  if (g_hash_table_lookup_extended (tables->distinct, bytes, NULL, &number))
    return GPOINTER_TO_UINT (number);
  g_hash_table_insert (tables->distinct, g_steal_pointer (&bytes),
                       GUINT_TO_POINTER (tables->rules->len));
  g_ptr_array_add (tables->rules, rule);
  return tables->rules->len - 1;
}

/* The lock is held for a microsecond or two, far less than it takes to sleep and be woken. */
static void
lock_eagerly (GMutex *lock)
{
  for (int tries = 0; tries < 1000; tries++)
    if (g_mutex_trylock (lock))
      return;
  g_mutex_lock (lock);
}

const KilnUnwindRule *
kiln_unwind_tables_get_rule (KilnUnwindTables *tables, uint64_t offset)
{
  static const KilnUnwindRule no_binary = { .kind = KILN_RULE_NO_BINARY };
  Tables *found = seek (tables);

  if (!found)
    return &no_binary;
  lock_eagerly (&found->lock);

  uint32_t number = kiln_id_map_lookup (&found->rule_numbers, offset, 0);
  if (number == KILN_NONE)
    number = kiln_id_map_intern (&found->rule_numbers, offset, 0,
                                 intern_rule (found, make_rule (found, offset)));

  const KilnUnwindRule *rule = found->rules->pdata[number];
  g_mutex_unlock (&found->lock);
  return rule;
}
