#include "record/kiln-record-entries.h"

#include <Zydis/Zydis.h>
#include <glib/gi18n-lib.h>

#include "analysis/kiln-names.h"
#include "record/kiln-processes.h"
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-symbol-table.h"

/* Adds the first group of each line of @text that matches. */
static void
add_matches (GPtrArray *paths, const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (paths, g_match_info_fetch (match, 1));
}

/* The program's own loader knows best where its libraries are. The user is about to run it anyway.
 */
static void
add_libraries (GPtrArray *paths, const KilnRecordPlan *plan, const char *program)
{
  g_autoptr (KilnElf) elf = kiln_elf_open (program, NULL);
  KilnBytes name = elf ? kiln_elf_read_section (elf, ".interp") : (KilnBytes){ 0 };
  g_autofree char *loader = name.size ? g_strndup ((const char *) name.data, name.size) : NULL;
  g_autofree char *real = realpath (program, NULL);
  g_autofree char *listing = NULL;

  if (loader && real
      && g_spawn_sync (plan->folder, (char *[]){ loader, "--list", real, NULL }, NULL,
                       G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL, NULL, NULL))
    add_matches (paths, "^\\s*(?:.* => )?(.*/.*) \\(0x", listing);
}

static GPtrArray *
list_binaries (const KilnRecordPlan *plan)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  char *program = plan->command ? kiln_record_plan_find_program (plan) : NULL;

  if (program)
    {
      g_ptr_array_add (paths, program);
      add_libraries (paths, plan, program);
    }
  for (uint32_t i = 0; i < plan->pids->len; i++)
    {
      g_autofree char *maps = kiln_process_read (g_array_index (plan->pids, uint32_t, i), "maps");

      if (maps)
        add_matches (paths, "^\\S+ ..x. [^/\n]*(/.*)$", maps);
    }
  return paths;
}

static bool
is_called (const char *symbol, const char *typed)
{
  g_autofree char *name = kiln_demangle (symbol, true);
  g_autofree char *short_name = kiln_name_shorten (name);
  g_autofree char *last_part = g_strconcat ("::", typed, NULL);

  /* A call enters a function once, and may go on into its split-off parts. */
  return !strstr (symbol, ".cold") && !strstr (symbol, ".part.")
         && (g_str_equal (symbol, typed) || kiln_name_matches (name, typed)
             || g_str_has_suffix (short_name, last_part));
}

/* Adds the place in the file of the code at @address, if that is code and the place is new. */
static void
add_entry (const KilnElf *elf, uint64_t address, GArray *offsets)
{
  for (uint32_t s = 0; s < elf->segments->len; s++)
    {
      const GElf_Phdr *segment = &g_array_index (elf->segments, GElf_Phdr, s);
      uint64_t offset = address - segment->p_vaddr + segment->p_offset;
      uint32_t i = 0;

      if (!(segment->p_flags & PF_X) || address - segment->p_vaddr >= segment->p_filesz)
        continue;
      while (i < offsets->len && g_array_index (offsets, uint64_t, i) != offset)
        i++;
      if (i == offsets->len)
        g_array_append_val (offsets, offset);
    }
}

/* Returns: whether the function at @address is an IFUNC's resolver, which runs once to choose the
 * implementation that the calls go to. */
static bool
is_resolver (const KilnElf *elf, uint64_t address)
{
  GElf_Sym symbol;

  for (size_t i = 0; i < elf->n_sections; i++)
    {
      uint32_t type = elf->sections[i].header.sh_type;
      Elf_Data *data = type == SHT_SYMTAB || type == SHT_DYNSYM
                           ? elf_getdata (elf_getscn (elf->handle, i), NULL)
                           : NULL;

      for (int j = 1; data && gelf_getsym (data, j, &symbol); j++)
        if (GELF_ST_TYPE (symbol.st_info) == STT_GNU_IFUNC && symbol.st_value == address)
          return true;
    }
  return false;
}

/* Returns: the function whose address the loader puts in the GOT entry at @slot, or 0. */
static uint64_t
read_got (const KilnElf *elf, uint64_t slot)
{
  const KilnSection *section = kiln_elf_find_section (elf, ".rela.dyn");
  Elf_Data *data =
      section ? elf_getdata (elf_getscn (elf->handle, section - elf->sections), NULL) : NULL;
  GElf_Rela entry;
  GElf_Sym symbol;

  for (int i = 0; data && gelf_getrela (data, i, &entry); i++)
    if (entry.r_offset == slot && GELF_R_TYPE (entry.r_info) == R_X86_64_GLOB_DAT
        && gelf_getsym (elf_getdata (elf_getscn (elf->handle, section->header.sh_link), NULL),
                        (int) GELF_R_SYM (entry.r_info), &symbol))
      return symbol.st_value;
  return 0;
}

/* Returns: the address that the x86-64 instruction at @address puts in a register, or 0. */
static uint64_t
get_loaded_address (const KilnElf *elf,
                    uint64_t address,
                    const ZydisDecodedInstruction *instruction,
                    const ZydisDecodedOperand *source)
{
  ZyanU64 place;

  if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return instruction->mnemonic == ZYDIS_MNEMONIC_MOV && elf->header.e_type == ET_EXEC
               ? source->imm.value.u
               : 0;
  if (source->type != ZYDIS_OPERAND_TYPE_MEMORY || source->mem.base != ZYDIS_REGISTER_RIP
      || !ZYAN_SUCCESS (ZydisCalcAbsoluteAddress (instruction, source, address, &place)))
    return 0;
  return instruction->mnemonic == ZYDIS_MNEMONIC_LEA ? place : read_got (elf, place);
}

static bool
is_in_code_section (const KilnElf *elf, uint64_t address)
{
  for (size_t i = 0; i < elf->n_sections; i++)
    if (elf->sections[i].header.sh_flags & SHF_EXECINSTR
        && address - elf->sections[i].header.sh_addr < elf->sections[i].header.sh_size)
      return true;
  return false;
}

/* Adds every function whose address @resolver takes. Which of them it will choose depends on the
 * processor and the environment; the others are never hit. Returns: whether there is any. */
static bool
add_implementations (const KilnElf *elf, const KilnSymbol *resolver, GArray *offsets)
{
  KilnBytes code =
      kiln_bytes_slice (kiln_elf_read_address (elf, resolver->address), 0, resolver->size);
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecodedInstruction instruction;
  ZydisDecoder decoder;
  bool found = false;

  ZydisDecoderInit (&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  for (size_t at = 0; elf->header.e_machine == EM_X86_64 && at < code.size
                      && ZYAN_SUCCESS (ZydisDecoderDecodeFull (
                          &decoder, code.data + at, code.size - at, &instruction, operands));
       at += instruction.length)
    {
      uint64_t address =
          instruction.operand_count_visible == 2
              ? get_loaded_address (elf, resolver->address + at, &instruction, &operands[1])
              : 0;

      if (!is_in_code_section (elf, address))
        continue;
      add_entry (elf, address, offsets);
      found = true;
    }
  return found;
}

static bool
search_file (const char *path, const char *name, GArray *offsets, GError **error)
{
  g_autoptr (KilnElf) elf = kiln_elf_open (path, NULL);
  g_autoptr (KilnSymbolTable) table = kiln_symbol_table_new ();

  if (!elf
      || (!kiln_symbol_table_add_elf (table, elf, SHT_SYMTAB)
          && !kiln_symbol_table_add_elf (table, elf, SHT_DYNSYM)))
    return true;
  for (uint32_t i = 0; i < table->n_symbols && offsets->len <= KILN_RECORD_MAX_PROBES; i++)
    {
      const KilnSymbol *symbol = &table->symbols[i];

      if (!is_called (symbol->name, name))
        continue;
      if (!is_resolver (elf, symbol->address))
        add_entry (elf, symbol->address, offsets);
      else if (!add_implementations (elf, symbol, offsets))
        {
          g_set_error (
              error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
              _ ("“%s” stands for one of several functions, chosen when the program starts. "
                 "Count the one that a recording without --count-calls shows."),
              name);
          return false;
        }
    }
  return true;
}

char *
kiln_record_find_entries (const KilnRecordPlan *plan,
                          const char *typed,
                          GArray *offsets,
                          GError **error)
{
  g_auto (GStrv) parts = g_strsplit (typed, "@", 2);
  const char *binary = parts[0] ? parts[1] : NULL;
  g_autoptr (GPtrArray) paths = list_binaries (plan);

  if (binary)
    g_ptr_array_add (paths, g_strdup (binary));
  for (uint32_t i = 0; parts[0] && i < paths->len; i++)
    {
      g_autofree char *path = kiln_record_plan_resolve (plan, paths->pdata[i]);
      g_autofree char *file_name = g_path_get_basename (path);

      if ((!binary || i + 1 == paths->len || g_str_equal (file_name, binary))
          && !search_file (path, parts[0], offsets, error))
        return NULL;
      if (offsets->len > 0)
        return g_steal_pointer (&path);
    }
  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
      _ ("Neither the program nor its libraries have a function “%s” to count. If the compiler "
         "inlined it everywhere, it is never called: mark it noinline and build again. If it is in "
         "a plug-in or another program, write NAME@PATH. A stripped file has no names."),
      typed);
  return NULL;
}
