#include "unwind/kiln-go-rules.h"

#include "symbols/kiln-symbol-table.h"

bool
kiln_is_go_program (const KilnElf *file)
{
  return kiln_elf_find_section (file, ".go.buildinfo");
}

void
kiln_go_find_stack_switches (KilnDso *dso, KilnRangeIndex *switches)
{
  /* The scheduler, which mcall enters, works for no goroutine. Only .debug_frame says where the
   * other stacks start. */
  static const struct
  {
    const char *name;
    KilnRuleKind kind;
  } known[] = {
    { "runtime.mcall", KILN_RULE_OUTERMOST },
    { "runtime.clone", KILN_RULE_OUTERMOST },
    { "runtime.goexit", KILN_RULE_OUTERMOST },
    { "runtime.mstart", KILN_RULE_OUTERMOST },
    { "runtime.rt0_go", KILN_RULE_OUTERMOST },
    { "runtime.sigtramp", KILN_RULE_OUTERMOST },
    { "runtime.asmcgocall", KILN_RULE_OTHER_STACK },
    { "runtime.morestack", KILN_RULE_OTHER_STACK },
    { "runtime.nanotime1", KILN_RULE_OTHER_STACK },
    { "runtime.systemstack", KILN_RULE_OTHER_STACK },
    { "runtime.walltime", KILN_RULE_OTHER_STACK },
    { "time.now", KILN_RULE_OTHER_STACK },
  };

  const KilnElf *file = kiln_dso_get_code_file (dso);
  g_autoptr (KilnSymbolTable) table = kiln_symbol_table_new ();

  if (!kiln_symbol_table_add_elf (table, file, SHT_SYMTAB) && kiln_dso_get_go_table (dso))
    kiln_go_table_add_symbols (kiln_dso_get_go_table (dso), table);
  for (const KilnSymbol *symbol = table->symbols;
       symbol && symbol < table->symbols + table->n_symbols; symbol++)
    for (size_t i = 0; i < G_N_ELEMENTS (known); i++)
      {
        size_t length = strlen (known[i].name);

        if (strncmp (symbol->name, known[i].name, length) == 0
            && (!symbol->name[length] || g_str_equal (symbol->name + length, ".abi0")))
          kiln_range_index_add (switches, symbol->address, symbol->address + symbol->size,
                                known[i].kind);
      }
  kiln_range_index_sort (switches);
}

bool
kiln_go_lacks_frame (const KilnElf *file, uint64_t address, uint32_t frame_size)
{
  KilnBytes code = kiln_elf_read_address (file, address);

  if (frame_size == 0 || file->header.e_machine != EM_X86_64)
    return frame_size == 0;

  /* The stack pointer moves before the frame pointer is saved and set. Up to Go 1.20, it also moves
   * back after the frame pointer has. */
  switch (kiln_bytes_get (code, 0, 3, true))
    {
    case 0x4889e5: /* mov %rsp,%rbp */
      return true;
    case 0x48896c: /* mov %rbp,N(%rsp) */
    case 0x4889ac:
    case 0x488d6c: /* lea N(%rsp),%rbp */
    case 0x488dac:
      return kiln_bytes_get (code, 3, 1, false) == 0x24;
    case 0x4883c4: /* add $N,%rsp; ret */
      return kiln_bytes_get (code, 4, 1, false) == 0xc3;
    case 0x4881c4:
      return kiln_bytes_get (code, 7, 1, false) == 0xc3;
    default:
      return false;
    }
}

KilnUnwindRule *
kiln_go_make_rule (const KilnArch *arch, uint32_t frame_size, bool lacks_frame)
{
  const KilnRecipe saved[] = { { -8, arch->pc, KILN_BASE_CFA, true },
                               { -16, arch->fp, KILN_BASE_CFA, true } };

  if (arch->machine != EM_X86_64)
    return lacks_frame ? kiln_unwind_rule_new_for_entry (arch)
                       : kiln_unwind_rule_new (KILN_RULE_CHAINED);
  return kiln_unwind_rule_new_from_recipes (
      (KilnRecipe){ .offset = (int32_t) (frame_size + 8), .base = arch->sp }, saved,
      lacks_frame ? 1 : 2);
}
