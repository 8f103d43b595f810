/* Turns the addresses of a prepared DSO into names and source lines.
 *
 * It remembers what it has read, so it is for one thread at a time. Whatever it returns lives as
 * long as it does.
 */
#pragma once

#include "symbols/kiln-dso.h"
#include "symbols/kiln-source-files.h"

typedef struct _KilnSymbolizer KilnSymbolizer;

/* Returns: (transfer none): the DSO's own one. */
KilnSymbolizer *kiln_dso_get_symbolizer (KilnDso *dso);
/* Makes one more, for another thread. @dso must outlive the result: (transfer full). */
KilnSymbolizer *kiln_symbolizer_new (KilnDso *dso);
void kiln_symbolizer_free (KilnSymbolizer *self);

/* Returns: (nullable): the symbol that covers @address. For a function that only the unwind tables
 * know, it is one without a name. */
const KilnSymbol *kiln_symbolizer_find_symbol (KilnSymbolizer *self, uint64_t address);
/* Returns: the demangled name, or else "BINARY+0xSTART". With @whole it is that of the function
 * which a .cold part or a clone came from. */
const char *
kiln_symbolizer_get_symbol_name (KilnSymbolizer *self, const KilnSymbol *symbol, bool whole);
/* Returns: (transfer full) (nullable): "variable", "variable+0x8" or "function@got" for data. */
char *kiln_symbolizer_name_data (KilnSymbolizer *self, uint64_t address);
/* Returns: (transfer full) (nullable): in a kernel module, what the loader will make the
 * instruction of @size bytes at @address refer to. */
char *kiln_symbolizer_name_relocation (KilnSymbolizer *self, uint64_t address, uint32_t size);

/* Sets @scopes, an array of KilnScope, to the function at @address followed by those inlined
 * into it, outermost first. It is left empty where the address is in no known function.
 * Returns: (nullable): the symbol there; of several, the one that the scopes describe. */
const KilnSymbol *
kiln_symbolizer_get_scopes (KilnSymbolizer *self, uint64_t address, GArray *scopes);

/* Finds the source line of the innermost scope at @address. Returns: whether there is one. */
bool kiln_symbolizer_get_line (KilnSymbolizer *self,
                               uint64_t address,
                               const char **file,
                               uint32_t *line);
/* Returns: (nullable): the compiler of the code at @address, with its options if it noted them. */
const char *kiln_symbolizer_get_producer (KilnSymbolizer *self, uint64_t address);
/* Returns: what the compiler noted about @file when it made the code at @address. */
KilnSourceFacts
kiln_symbolizer_describe_source (KilnSymbolizer *self, uint64_t address, const char *file);

/* Returns: (nullable): the .dwo or .dwp file that describes @address. Sets @name to what it must be
 * called, beside the debug data, to be found for any binary. */
const char *
kiln_symbolizer_get_split_file (KilnSymbolizer *self, uint64_t address, const char **name);
