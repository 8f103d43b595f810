/* The call frame information of one binary or jitdump, and the rules made of it so far. Safe from
 * any thread.
 */
#pragma once

#include "symbols/kiln-symbolizer.h"
#include "unwind/kiln-linkage.h"
#include "unwind/kiln-unwind-rule.h"

typedef struct _KilnUnwindTables KilnUnwindTables;

/* Opens nothing yet. @dso must outlive the tables. */
KilnUnwindTables *kiln_unwind_tables_new (KilnDso *dso);
void kiln_unwind_tables_free (KilnUnwindTables *tables);

KilnDso *kiln_unwind_tables_get_dso (const KilnUnwindTables *tables);

/* Call it before asking a jitdump for rules. @arch is that of its process: the header that Python
 * 3.13.0 writes names none. Returns: (nullable): the dump. */
const KilnJitDump *kiln_unwind_tables_open_jit_dump (KilnUnwindTables *tables,
                                                     const KilnArch *arch);

/* Each returns NULL if the binary was not found, or is for a CPU that we do not know. A jitdump is
 * no such file. */
const KilnElf *kiln_unwind_tables_get_file (KilnUnwindTables *tables);
const KilnArch *kiln_unwind_tables_get_arch (KilnUnwindTables *tables);

/* Returns: (transfer none): the rule for the instruction at @offset in the file. */
const KilnUnwindRule *kiln_unwind_tables_get_rule (KilnUnwindTables *tables, uint64_t offset);

/* These two are for a binary that was found. Their first call takes a while. */
KilnLinkage *kiln_unwind_tables_get_linkage (KilnUnwindTables *tables);
/* Returns: (nullable): the function at @address, by the binary's own symbols. */
const KilnSymbol *kiln_unwind_tables_find_symbol (KilnUnwindTables *tables, uint64_t address);
