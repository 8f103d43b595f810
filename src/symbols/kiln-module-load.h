/* What loading needs of a module, beyond kiln-module.h. A new module has touched no file yet;
 * each call here finds what it needs, and may be made from any thread. */
#pragma once

#include "symbols/kiln-locate.h"

/* @identity and @site must outlive the module. Returns: (transfer full): the module. */
KilnModule *kiln_module_new (const KilnIdentity *identity, KilnSite *site);

/* Gives the module names from the recording itself, to use if no file has any. They are at
 * their offset plus @shift. @table: (transfer full), finished. Call it before asking for names. */
void kiln_module_offer_symbols (KilnModule *module, KilnSymbolTable *table, uint64_t shift);

/* Each returns NULL if there is none. */
KilnElf *kiln_module_get_code_file (KilnModule *module);
KilnElf *kiln_module_get_debug_file (KilnModule *module);
const KilnJitDump *kiln_module_get_jit_dump (KilnModule *module);

/* Reads the symbols and indexes the debug data. Returns: whether there is debug data. */
bool kiln_module_prepare (KilnModule *module);

/* Returns: (transfer full): a module for another thread, sharing all that @module has read.
 * @module must outlive it. */
KilnModule *kiln_module_fork (KilnModule *module);

/* Returns: whether the address for @offset, as in KilnAddress, is known. */
bool kiln_module_offset_to_address (KilnModule *module, uint64_t offset, uint64_t *address);

/* Fills in what was found. The strings and refusals stay the module's. */
void kiln_module_describe (KilnModule *module, KilnBinary *binary);
