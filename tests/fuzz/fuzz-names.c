/* The lists of names: JIT maps, kallsyms and jitdump, and the demangling of what they hold. */
#include "symbols/kiln-demangle.h"
#include "symbols/kiln-jit-dump.h"
#include "symbols/kiln-runtime-name.h"
#include "test-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size ? (const char *) data : "", size);
  g_autoptr (KilnJitDump) dump = kiln_jit_dump_new (g_bytes_new (data, size), NULL);
  g_autoptr (KilnSymbolTable) table = kiln_symbol_table_new ();

  kiln_symbol_table_add_jit_map (table, text);
  kiln_symbol_table_add_kallsyms (table, text, "", 0, NULL);
  kiln_symbol_table_add_kallsyms (table, text, "m", 0, NULL);
  if (dump)
    kiln_jit_dump_add_symbols (dump, table);
  kiln_symbol_table_finish (table);

  for (uint32_t i = 0; i < table->n_symbols; i++)
    {
      const KilnSymbol *symbol = &table->symbols[i];
      g_autofree char *name = kiln_demangle_in (symbol->name, i % 2, i % 4);
      g_auto (KilnRuntimeName) parsed = { 0 };
      KilnJitUnwinding unwinding;
      const char *file;
      uint32_t line;
      uint64_t offset;

      g_assert_true (g_utf8_validate (name, -1, NULL));
      g_assert_true (kiln_symbol_table_find (table, symbol->address) == symbol);
      g_assert_true (kiln_runtime_name_parse (name, &parsed) == (parsed.name != NULL));
      if (dump && kiln_jit_dump_get_line (dump, symbol->address + symbol->size - 1, &file, &line))
        g_assert_true (!file || g_utf8_validate (file, -1, NULL));
      if (dump && kiln_jit_dump_get_unwinding (dump, symbol->address, &unwinding))
        g_assert_cmpuint (unwinding.eh_frame.size + unwinding.eh_frame_hdr.size, <, size);
      if (dump && kiln_jit_dump_find (dump, symbol->address, UINT64_MAX, &offset))
        g_assert_cmpuint (offset, <, size);
    }
  return 0;
}
