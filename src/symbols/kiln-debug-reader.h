/* One thread's view of a binary's DWARF. It walks a unit, a function or an inlined copy when
 * an address first falls in it. */
#pragma once

#include "symbols/kiln-scope.h"
#include "symbols/kiln-source-files.h"
#include "symbols/kiln-symbol-table.h"

typedef struct _KilnDebugReader KilnDebugReader;

/* @data and @symbols must outlive the reader. Returns: (transfer full) (nullable). */
KilnDebugReader *kiln_debug_reader_new (KilnDebugData *data, const KilnSymbolTable *symbols);
void kiln_debug_reader_free (KilnDebugReader *reader);

/* Where the linker folded identical functions, the debug data at @address describes only one.
 * Returns: @symbol, which covers @address, or the alias of it that names that one. */
const KilnSymbol *kiln_debug_reader_choose_symbol (KilnDebugReader *reader,
                                                   uint64_t address,
                                                   const KilnSymbol *symbol);

/* Appends the KilnScope of each function at @address to @scopes, outermost first. @outer_name
 * (nullable) names the outermost. */
void kiln_debug_reader_get_scopes (KilnDebugReader *reader,
                                   uint64_t address,
                                   const char *outer_name,
                                   GArray *scopes);
bool kiln_debug_reader_get_line (KilnDebugReader *reader,
                                 uint64_t address,
                                 const char **file,
                                 uint32_t *line);
const char *kiln_debug_reader_get_producer (KilnDebugReader *reader, uint64_t address);
KilnSourceFacts
kiln_debug_reader_describe_source (KilnDebugReader *reader, uint64_t address, const char *file);
const char *
kiln_debug_reader_get_split_file (KilnDebugReader *reader, uint64_t address, const char **name);
