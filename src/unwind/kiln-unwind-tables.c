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

struct _KilnUnwindTables
{
  KilnDso *dso;
  gsize opened;
  KilnElf *file;
  const KilnArch *arch;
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
};

KilnUnwindTables *
kiln_unwind_tables_new (KilnDso *dso)
{
  KilnUnwindTables *tables = g_new0 (KilnUnwindTables, 1);

  tables->dso = dso;
  g_mutex_init (&tables->lock);
  return tables;
}

void
kiln_unwind_tables_free (KilnUnwindTables *tables)
{
  if (tables->eh_frame)
    dwarf_cfi_end (tables->eh_frame);
  g_clear_pointer (&tables->debug_frame, kiln_dwarf_image_close);
  g_clear_pointer (&tables->linkage, kiln_linkage_free);
  g_clear_pointer (&tables->symbols, kiln_symbol_table_free);
  kiln_range_index_clear (&tables->stack_switches);
  kiln_id_map_clear (&tables->rule_numbers);
  g_clear_pointer (&tables->distinct, g_hash_table_unref);
  g_clear_pointer (&tables->rules, g_ptr_array_unref);
  g_mutex_clear (&tables->lock);
  g_free (tables);
}

const KilnArch *
kiln_unwind_tables_get_arch (KilnUnwindTables *tables)
{
  if (g_once_init_enter (&tables->opened))
    {
      const KilnJitDump *dump = kiln_dso_get_jit_dump (tables->dso);
      KilnElf *file = dump ? NULL : kiln_dso_get_code_file (tables->dso);

      tables->arch = kiln_arch_for_machine (dump   ? kiln_jit_dump_get_machine (dump)
                                            : file ? file->header.e_machine
                                                   : EM_NONE);
      if (tables->arch)
        {
          tables->distinct = g_hash_table_new_full (g_bytes_hash, g_bytes_equal,
                                                    (GDestroyNotify) g_bytes_unref, NULL);
          tables->rules = g_ptr_array_new ();
        }
      if (tables->arch && file)
        {
          tables->file = file;
          tables->eh_frame = dwarf_getcfi_elf (file->unwind_handle);
          kiln_go_find_stack_switches (tables->dso, &tables->stack_switches);
        }
      g_once_init_leave (&tables->opened, 1);
    }
  return tables->arch;
}

const KilnElf *
kiln_unwind_tables_get_file (KilnUnwindTables *tables)
{
  return kiln_unwind_tables_get_arch (tables) ? tables->file : NULL;
}

KilnDso *
kiln_unwind_tables_get_dso (const KilnUnwindTables *tables)
{
  return tables->dso;
}

const KilnLinkage *
kiln_unwind_tables_get_linkage (KilnUnwindTables *tables)
{
  if (g_once_init_enter (&tables->linkage))
    g_once_init_leave (&tables->linkage, kiln_linkage_new (tables->file));
  return tables->linkage;
}

const KilnSymbol *
kiln_unwind_tables_find_symbol (KilnUnwindTables *tables, uint64_t address)
{
  if (g_once_init_enter (&tables->symbols))
    {
      KilnSymbolTable *symbols = kiln_symbol_table_new ();

      if (!kiln_symbol_table_add_elf (symbols, tables->file, SHT_SYMTAB))
        kiln_symbol_table_add_elf (symbols, tables->file, SHT_DYNSYM);
      kiln_symbol_table_finish (symbols);
      g_once_init_leave (&tables->symbols, symbols);
    }
  return kiln_symbol_table_find (tables->symbols, address);
}

static Dwarf_CFI *
get_debug_frame (KilnUnwindTables *tables)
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
is_sigreturn (const KilnUnwindTables *tables, uint64_t address)
{
  return has_code (tables->file, address + 1, tables->arch->sigreturn_code, 8);
}

/* So is the start of a context. Reading code maps its pages, so ask only about padding. */
static bool
is_context_start (const KilnUnwindTables *tables, uint64_t address)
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
read_rule (KilnUnwindTables *tables, uint64_t address)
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
make_rule_at (KilnUnwindTables *tables, uint64_t address)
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
                                      : kiln_is_go_program (tables->file)   ? KILN_RULE_CHAINED
                                                                            : KILN_RULE_NONE);
}

/* On x86, compilers base the frame address on the frame pointer as soon as they have set it. */
static bool
lacks_frame (const KilnUnwindTables *tables, const KilnUnwindRule *rule, uint64_t address)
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
make_rule (KilnUnwindTables *tables, uint64_t offset)
{
  uint64_t address;
  uint32_t frame_size;

  if (!tables->file)
    return kiln_jit_dump_make_rule (kiln_dso_get_jit_dump (tables->dso), tables->arch, offset);
  if (!kiln_elf_offset_to_address (tables->file, offset, &address))
    return kiln_unwind_rule_new (KILN_RULE_NONE);

  KilnUnwindRule *rule = make_rule_at (tables, address);
  bool is_go = kiln_is_go_program (tables->file);
  const KilnGoTable *go_table = is_go ? kiln_dso_get_go_table (tables->dso) : NULL;

  /* Go's tables go by the stack pointer, whether there is a frame or not. */
  if (!go_table || !kiln_go_table_get_frame_size (go_table, address, &frame_size))
    rule->lacks_frame = (!is_go || go_table) && lacks_frame (tables, rule, address);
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
intern_rule (KilnUnwindTables *tables, KilnUnwindRule *rule)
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

  if (!kiln_unwind_tables_get_arch (tables))
    return &no_binary;
  lock_eagerly (&tables->lock);

  uint32_t number = kiln_id_map_lookup (&tables->rule_numbers, offset, 0);

  if (number == KILN_NONE)
    number = kiln_id_map_intern (&tables->rule_numbers, offset, 0,
                                 intern_rule (tables, make_rule (tables, offset)));

  const KilnUnwindRule *rule = tables->rules->pdata[number];
  g_mutex_unlock (&tables->lock);
  return rule;
}
