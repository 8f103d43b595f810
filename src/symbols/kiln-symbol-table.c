#include "symbols/kiln-symbol-table.h"

#include <string.h>

#include "profile/kiln-rows.h"

KilnSymbolTable *
kiln_symbol_table_new (void)
{
  KilnSymbolTable *table = g_new0 (KilnSymbolTable, 1);

  table->ranks = g_byte_array_new ();
  table->aliases = g_array_new (FALSE, FALSE, sizeof (KilnSymbol));
  table->names = g_string_chunk_new (16384);
  return table;
}

void
kiln_symbol_table_free (KilnSymbolTable *table)
{
  g_free (table->symbols);
  g_byte_array_unref (table->ranks);
  g_array_unref (table->aliases);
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
  uint8_t byte = rank;

  if (table->n_symbols == table->capacity)
    table->symbols =
        kiln_rows_grow (table->symbols, table->n_symbols, &table->capacity, sizeof (KilnSymbol));
  table->symbols[table->n_symbols++] =
      (KilnSymbol){ address, MIN (size, UINT64_MAX - address), name };
  g_byte_array_append (table->ranks, &byte, 1);
}

/* .dynsym marks the version of a name in a table of its own; .symtab writes "name@VERSION" where
 * the current one is "name@@VERSION". */
static bool
is_obsolete (const KilnSymbolTable *table, uint32_t index)
{
  const char *version = strchr (table->symbols[index].name, '@');

  return table->ranks->data[index] & KILN_RANK_OBSOLETE || (version && version[1] != '@');
}

static bool
is_better (const KilnSymbolTable *table, uint32_t a, uint32_t b)
{
  const char *first = table->symbols[a].name;
  const char *second = table->symbols[b].name;

  if (is_obsolete (table, a) != is_obsolete (table, b))
    return is_obsolete (table, b);
  if (table->ranks->data[a] != table->ranks->data[b])
    return table->ranks->data[a] > table->ranks->data[b];
  if (strspn (first, "_") != strspn (second, "_"))
    return strspn (first, "_") < strspn (second, "_");
  return strcspn (first, "@") > strcspn (second, "@");
}

void
kiln_symbol_table_finish (KilnSymbolTable *table)
{
  kiln_symbol_table_finish_layered (table);

  KilnSymbol *kept = kiln_rows_new (KilnSymbol, table->capacity = table->index.count);
  uint8_t *kept_ranks = g_malloc (table->index.count);
  KilnRange *ranges = table->index.ranges;
  uint32_t count = table->index.count, n_kept = 0;
  uint64_t covered = 0;
  for (uint32_t i = 0, next; i < count; i = next)
    {
      uint32_t best = ranges[i].value;

      for (next = i + 1; next < count && ranges[next].start == ranges[i].start; next++)
        if (is_better (table, ranges[next].value, best))
          best = ranges[next].value;
      for (uint32_t j = i; j < next; j++)
        if (ranges[j].value != best && !is_obsolete (table, ranges[j].value))
          g_array_append_val (table->aliases, table->symbols[ranges[j].value]);

      KilnSymbol symbol = table->symbols[best];
      if (table->ranks->data[best] & KILN_RANK_SIZED)
        covered = MAX (covered, symbol.address + symbol.size);
      else if (symbol.address < covered)
        continue; /* a label inside a function */
      else if (next < count)
        symbol.size = MIN (symbol.size, ranges[next].start - symbol.address);
      ranges[n_kept] = (KilnRange){ symbol.address, symbol.address + symbol.size, n_kept };
      kept_ranks[n_kept] = table->ranks->data[best];
      kept[n_kept++] = symbol;
    }
  g_free (table->symbols);
  table->symbols = kept;
  g_byte_array_unref (table->ranks);
  table->ranks = g_byte_array_new_take (kept_ranks, n_kept);
  table->n_symbols = table->index.count = n_kept;
  kiln_range_index_sort (&table->index);
}

void
kiln_symbol_table_finish_layered (KilnSymbolTable *table)
{
  kiln_range_index_reserve (&table->index, table->n_symbols);
  for (uint32_t i = 0; i < table->n_symbols; i++)
    kiln_range_index_add (&table->index, table->symbols[i].address,
                          table->symbols[i].address + table->symbols[i].size, i);
  kiln_range_index_sort (&table->index);
}

const KilnSymbol *
kiln_symbol_table_find (const KilnSymbolTable *table, uint64_t address)
{
  uint32_t index = kiln_range_index_find (&table->index, address);

  return index == KILN_NONE ? NULL : &table->symbols[index];
}

bool
kiln_symbol_table_is_sized (const KilnSymbolTable *table, const KilnSymbol *symbol)
{
  return table->ranks->data[symbol - table->symbols] & KILN_RANK_SIZED;
}

const KilnSymbol *
kiln_symbol_table_get_aliases (const KilnSymbolTable *table,
                               const KilnSymbol *symbol,
                               uint32_t *count)
{
  const KilnSymbol *aliases = (const KilnSymbol *) table->aliases->data;
  uint32_t low = 0, high = table->aliases->len;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (aliases[middle].address < symbol->address)
        low = middle + 1;
      else
        high = middle;
    }
  while (high < table->aliases->len && aliases[high].address == symbol->address)
    high++;
  *count = high - low;
  return *count ? aliases + low : NULL;
}
