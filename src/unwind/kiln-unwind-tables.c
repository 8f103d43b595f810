#include "unwind/kiln-unwind-tables.h"

#include <stdlib.h>

#include "profile/kiln-id-map.h"
#include "symbols/kiln-dwarf-image.h"
#include "unwind/kiln-go-switches.h"
#include "unwind/kiln-libunwind.h"

/* The dynamic loader's first instructions have no tables, and call on within this many bytes. */
#define ENTRY_CODE_SIZE 96
#define X86_ENDBR64 0xfa1e0ff3

struct _KilnUnwindTables
{
  KilnModule *module;
  gsize opened;
  KilnElf *file;
  const KilnArch *arch;
  KilnRangeIndex stack_switches;

  GMutex lock; /* for all below; libdw has none of its own */
  Dwarf_CFI *eh_frame;
  Dwarf *debug_frame;
  bool sought_debug_frame;
  KilnIdMap rule_numbers; /* by offset */
  GHashTable *distinct; /* the bytes of a rule to its number; there are few, which stay in cache */
  GPtrArray *rules;
};

KilnUnwindTables *
kiln_unwind_tables_new (KilnModule *module)
{
  KilnUnwindTables *tables = g_new0 (KilnUnwindTables, 1);

  tables->module = module;
  g_mutex_init (&tables->lock);
  return tables;
}

void
kiln_unwind_tables_free (KilnUnwindTables *tables)
{
  if (tables->eh_frame)
    dwarf_cfi_end (tables->eh_frame);
  g_clear_pointer (&tables->debug_frame, kiln_dwarf_image_close);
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
      KilnElf *file = kiln_module_get_code_file (tables->module);

      if (file && (tables->arch = kiln_arch_for_machine (file->header.e_machine)))
        {
          tables->file = file;
          tables->distinct = g_hash_table_new_full (g_bytes_hash, g_bytes_equal,
                                                    (GDestroyNotify) g_bytes_unref, NULL);
          tables->rules = g_ptr_array_new ();
          tables->eh_frame = dwarf_getcfi_elf (file->unwind_handle);
          kiln_go_find_stack_switches (file, &tables->stack_switches);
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

static Dwarf_CFI *
get_debug_frame (KilnUnwindTables *tables)
{
  if (!tables->sought_debug_frame)
    {
      KilnElf *file = kiln_elf_find_section (tables->file, ".debug_frame")
                          ? tables->file
                          : kiln_module_get_debug_file (tables->module);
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

static KilnUnwindRule *
make_rule (KilnUnwindTables *tables, uint64_t offset)
{
  const KilnArch *arch = kiln_unwind_tables_get_arch (tables);
  KilnUnwindRule *rule = NULL;
  Dwarf_Frame *frame = NULL;
  uint64_t address;

  if (!kiln_elf_offset_to_address (tables->file, offset, &address))
    return kiln_unwind_rule_new (KILN_RULE_NONE);
  if (is_sigreturn (tables, address))
    return kiln_unwind_rule_new_for_sigreturn (arch);

  uint32_t switch_kind = kiln_range_index_find (&tables->stack_switches, address);
  if (switch_kind != KILN_NONE)
    return kiln_unwind_rule_new (switch_kind);

  if (dwarf_cfi_addrframe (tables->eh_frame, address, &frame) == 0
      || dwarf_cfi_addrframe (get_debug_frame (tables), address, &frame) == 0)
    {
      rule = kiln_unwind_rule_new_from_frame (arch, frame);
      free (frame);
      /* libunwind knows only the host's CPU. */
      if (rule->kind != KILN_RULE_EXPRESSION || kiln_libunwind_supports (arch))
        return rule;
    }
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
