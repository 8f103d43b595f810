/* Function symbols by address. Add, finish, then find from any thread. */
#pragma once

#include "symbols/kiln-elf.h"
#include "symbols/kiln-range-index.h"

typedef struct
{
  uint64_t address;
  uint64_t size;
  const char *name; /* as in the file; see kiln_symbolizer_get_symbol_name() */
} KilnSymbol;

/* Decides between names for one address, as perf does but for obsolete ones. Higher is better. */
typedef enum
{
  KILN_RANK_GLOBAL = 1 << 0,
  KILN_RANK_NOT_WEAK = 1 << 1,
  KILN_RANK_TYPED = 1 << 2,
  KILN_RANK_SIZED = 1 << 3, /* without it, the size is only how far the symbol may reach */
  KILN_RANK_OBSOLETE =
      1 << 4, /* a version that no new program can link to; it loses to any other */
} KilnSymbolRank;

typedef struct
{
  KilnSymbol *symbols; /* by rising address once finished */
  uint32_t n_symbols;

  /*< private >*/
  size_t capacity;
  GByteArray *ranks;
  GArray *aliases; /* KilnSymbol: the names that lost, by address */
  GStringChunk *names;
  KilnRangeIndex index;
} KilnSymbolTable;

KilnSymbolTable *kiln_symbol_table_new (void);
void kiln_symbol_table_free (KilnSymbolTable *table);

/* @name must outlive the table; kiln_symbol_table_keep_name() makes one that does. */
void kiln_symbol_table_add (
    KilnSymbolTable *table, uint64_t address, uint64_t size, const char *name, KilnSymbolRank rank);
const char *kiln_symbol_table_keep_name (KilnSymbolTable *table, const char *name, size_t length);

/* Keeps the best name for each address, and ends unsized symbols at the next one. */
void kiln_symbol_table_finish (KilnSymbolTable *table);
/* For JIT code instead: a symbol hides those added before it wherever they overlap. */
void kiln_symbol_table_finish_layered (KilnSymbolTable *table);

const KilnSymbol *kiln_symbol_table_find (const KilnSymbolTable *table, uint64_t address);

/* Returns: whether the size of @symbol, which is the table's, was given. */
bool kiln_symbol_table_is_sized (const KilnSymbolTable *table, const KilnSymbol *symbol);
/* Returns: the other current names for the address of @symbol, which is the table's. */
const KilnSymbol *kiln_symbol_table_get_aliases (const KilnSymbolTable *table,
                                                 const KilnSymbol *symbol,
                                                 uint32_t *count);

/* kiln-elf-symbols.c. @type is SHT_SYMTAB or SHT_DYNSYM. Returns: whether @elf has that table. */
bool kiln_symbol_table_add_elf (KilnSymbolTable *table, const KilnElf *elf, uint32_t type);
/* Adds the variables of @elf instead. */
bool kiln_symbol_table_add_elf_data (KilnSymbolTable *table, const KilnElf *elf, uint32_t type);
/* Returns: the address of the symbol @name, of any type, in .symtab; or 0. */
uint64_t kiln_elf_find_symbol (const KilnElf *elf, const char *name);
/* Adds the indirect functions of @elf, each at the address of its resolver. */
void kiln_symbol_table_add_resolvers (KilnSymbolTable *table, const KilnElf *elf);
/* Returns: (transfer full) (nullable): the MiniDebugInfo inside @elf. */
KilnElf *kiln_elf_open_mini_debug_info (KilnElf *elf);

/* kiln-plt.c: adds name@plt for the stubs of @elf. @symbols is the file with its .symtab. */
void kiln_symbol_table_add_plt (KilnSymbolTable *table, const KilnElf *elf, const KilnElf *symbols);
/* Adds name@got for the slots that the loader fills with addresses. */
void kiln_symbol_table_add_got (KilnSymbolTable *table, const KilnElf *elf);

/* kiln-symbol-lists.c: adds the lines of a perf-PID.map. */
void kiln_symbol_table_add_jit_map (KilnSymbolTable *table, const char *text);

/* One line of kallsyms. The strings are not terminated. */
typedef struct
{
  uint64_t address;
  char type;
  const char *name, *module;
  size_t name_length, module_length;
} KilnKallsymsLine;

/* Reads the line at *@text and moves on. Returns: false at the end. */
bool kiln_kallsyms_next (const char **text, KilnKallsymsLine *line);
/* Adds the code symbols of the kernel @module, or of the kernel itself for "", moved by @shift.
 * With @wanted (nullable), it may leave out those that hold the start of none of its ranges. */
void kiln_symbol_table_add_kallsyms (KilnSymbolTable *table,
                                     const char *text,
                                     const char *module,
                                     uint64_t shift,
                                     const KilnRangeIndex *wanted);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnSymbolTable, kiln_symbol_table_free)
