#include "unwind/kiln-go-switches.h"

#include "symbols/kiln-symbol-table.h"
#include "unwind/kiln-unwind-rule.h"

bool
kiln_is_go_program (const KilnElf *file)
{
  return kiln_elf_find_section (file, ".go.buildinfo");
}

void
kiln_go_find_stack_switches (const KilnElf *file, KilnRangeIndex *switches)
{
  /* The scheduler, which mcall enters, works for no goroutine. */
  static const struct
  {
    const char *name;
    KilnRuleKind kind;
  } known[] = {
    { "runtime.mcall", KILN_RULE_OUTERMOST },
    { "runtime.asmcgocall", KILN_RULE_OTHER_STACK },
    { "runtime.morestack", KILN_RULE_OTHER_STACK },
    { "runtime.nanotime1", KILN_RULE_OTHER_STACK },
    { "runtime.systemstack", KILN_RULE_OTHER_STACK },
    { "runtime.walltime", KILN_RULE_OTHER_STACK },
    { "time.now", KILN_RULE_OTHER_STACK },
  };

  if (!kiln_is_go_program (file))
    return;

  g_autoptr (KilnSymbolTable) table = kiln_symbol_table_new ();
  kiln_symbol_table_add_elf (table, file, SHT_SYMTAB);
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
