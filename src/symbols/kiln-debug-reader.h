/* One thread's view of a binary's DWARF. It walks a unit, a function or an inlined copy when
 * an address first falls in it. */
#pragma once

#include "symbols/kiln-debug-data.h"
#include "symbols/kiln-symbol-table.h"

typedef struct _KilnDebugReader KilnDebugReader;

/* Without @with_lines, line tables are never decoded and kiln_debug_reader_get_line() finds
 * nothing. @data and @symbols must outlive the reader. Returns: (transfer full) (nullable). */
KilnDebugReader *
kiln_debug_reader_new (const KilnDebugData *data, const KilnSymbolTable *symbols, bool with_lines);
void kiln_debug_reader_free (KilnDebugReader *reader);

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
const char *
kiln_debug_reader_get_split_file (KilnDebugReader *reader, uint64_t address, const char **name);
