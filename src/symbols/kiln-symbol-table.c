#include "symbols/kiln-symbol-table.h"

#include <string.h>

KilnSymbolTable *
kiln_symbol_table_new (void)
{
  KilnSymbolTable *table = g_new0 (KilnSymbolTable, 1);

  table->symbols = g_array_new (FALSE, FALSE, sizeof (KilnSymbol));
  table->ranks = g_byte_array_new ();
  table->names = g_string_chunk_new (16384);
  return table;
}

void
kiln_symbol_table_free (KilnSymbolTable *table)
{
  g_array_unref (table->symbols);
  g_byte_array_unref (table->ranks);
  g_string_chunk_free (table->names);
  kiln_range_index_clear (&table->index);
  g_free (table);
}

const char *
kiln_symbol_table_keep_name (KilnSymbolTable *table, const char *name, size_t length)
{
  return g_string_chunk_insert_len (table->names, name, length);
}

void
kiln_symbol_table_add (
    KilnSymbolTable *table, uint64_t address, uint64_t size, const char *name, KilnSymbolRank rank)
{
  KilnSymbol symbol = { address, MIN (size, UINT64_MAX - address), name };
  uint8_t byte = rank;

  kiln_range_index_add (&table->index, address, address + symbol.size, table->symbols->len);
  g_array_append_val (table->symbols, symbol);
  g_byte_array_append (table->ranks, &byte, 1);
}

static bool
is_better (const KilnSymbolTable *table, uint32_t a, uint32_t b)
{
  const char *first = g_array_index (table->symbols, KilnSymbol, a).name;
  const char *second = g_array_index (table->symbols, KilnSymbol, b).name;

  if (table->ranks->data[a] != table->ranks->data[b])
    return table->ranks->data[a] > table->ranks->data[b];
  if (strspn (first, "_") != strspn (second, "_"))
    return strspn (first, "_") < strspn (second, "_");
  return strcspn (first, "@") > strcspn (second, "@");
}

void
kiln_symbol_table_finish (KilnSymbolTable *table)
{
  kiln_range_index_sort (&table->index);

  GArray *kept = g_array_sized_new (FALSE, FALSE, sizeof (KilnSymbol), table->index.count);
  KilnRange *ranges = table->index.ranges;
  uint32_t count = table->index.count;
  uint64_t covered = 0;
  for (uint32_t i = 0, next; i < count; i = next)
    {
      uint32_t best = ranges[i].value;

      for (next = i + 1; next < count && ranges[next].start == ranges[i].start; next++)
        if (is_better (table, ranges[next].value, best))
          best = ranges[next].value;

      KilnSymbol symbol = g_array_index (table->symbols, KilnSymbol, best);
      if (table->ranks->data[best] & KILN_RANK_SIZED)
        covered = MAX (covered, symbol.address + symbol.size);
      else if (symbol.address < covered)
        continue; /* a label inside a function */
      else if (next < count)
        symbol.size = MIN (symbol.size, ranges[next].start - symbol.address);
      ranges[kept->len] = (KilnRange){ symbol.address, symbol.address + symbol.size, kept->len };
      g_array_append_val (kept, symbol);
    }
  g_array_unref (table->symbols);
  table->symbols = kept;
  table->index.count = kept->len;
  kiln_range_index_sort (&table->index);
}

void
kiln_symbol_table_finish_layered (KilnSymbolTable *table)
{
  kiln_range_index_sort (&table->index);
}

const KilnSymbol *
kiln_symbol_table_find (const KilnSymbolTable *table, uint64_t address)
{
  uint32_t index = kiln_range_index_find (&table->index, address);

  return index == KILN_NONE ? NULL : &g_array_index (table->symbols, KilnSymbol, index);
}
