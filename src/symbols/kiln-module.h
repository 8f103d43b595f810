/* The code, symbols and debug data of one binary.
 *
 * Addresses are those that objdump shows, as in KilnAddress.address. Whatever a module returns
 * lives as long as it does. The calls here are for one thread at a time; open a module per thread.
 */
#pragma once

#include "profile/kiln-profile.h"
#include "symbols/kiln-search-paths.h"

typedef struct _KilnModule KilnModule;

typedef struct
{
  uint64_t address;
  uint64_t size;
  const char *name; /* as in the file; see kiln_module_get_symbol_name() */
} KilnSymbol;

/* One level of the inline chain at an address. */
typedef struct
{
  const char *name; /* equal to the name of its KilnFunction */
  const char *file; /* where it is defined, or NULL */
  uint32_t line;
  const char *call_file; /* where the level before calls it; NULL in the first level */
  uint32_t call_line;
} KilnScope;

/* Opens the files that the load found for @binary, and checks again that they are that build.
 * Returns: (transfer full) (nullable): the module. */
KilnModule *
kiln_module_reopen (const KilnBinary *binary, const KilnSearchPaths *paths, GError **error);
void kiln_module_free (KilnModule *module);

/* Returns: the EM_* constant of its instruction set. */
uint16_t kiln_module_get_machine (KilnModule *module);

/* Returns: (nullable): the bytes at @address, of which *@available can be read. */
const uint8_t *kiln_module_get_code (KilnModule *module, uint64_t address, size_t *available);

/* Returns: all function symbols, name@plt included, by rising address. */
const KilnSymbol *kiln_module_get_symbols (KilnModule *module, size_t *n_symbols);
/* Returns: (nullable): the symbol that covers @address. */
const KilnSymbol *kiln_module_find_symbol (KilnModule *module, uint64_t address);
/* Returns: the demangled name. With @whole it is that of the function which a .cold part or a
 * clone came from. */
const char *kiln_module_get_symbol_name (KilnModule *module, const KilnSymbol *symbol, bool whole);

/* Sets @scopes, an array of KilnScope, to the function at @address followed by those inlined
 * into it, outermost first. It is left empty where the address has no name. */
void kiln_module_get_scopes (KilnModule *module, uint64_t address, GArray *scopes);

/* Finds the source line of the innermost scope at @address. Returns: whether there is one. */
bool kiln_module_get_line (KilnModule *module, uint64_t address, const char **file, uint32_t *line);

/* Returns: (nullable): the .dwo or .dwp file that describes @address. Sets @name to what it must be
 * called, beside the debug data, to be found for any binary. */
const char *kiln_module_get_split_file (KilnModule *module, uint64_t address, const char **name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnModule, kiln_module_free)
