/* The call frame information of one binary, and the rules made of it so far. Safe from any thread.
 */
#pragma once

#include "symbols/kiln-module-load.h"
#include "unwind/kiln-unwind-rule.h"

typedef struct _KilnUnwindTables KilnUnwindTables;

/* Opens nothing yet. @module must outlive the tables. */
KilnUnwindTables *kiln_unwind_tables_new (KilnModule *module);
void kiln_unwind_tables_free (KilnUnwindTables *tables);

/* Each returns NULL if the binary was not found, or is for a CPU that we do not know. */
const KilnElf *kiln_unwind_tables_get_file (KilnUnwindTables *tables);
const KilnArch *kiln_unwind_tables_get_arch (KilnUnwindTables *tables);

/* Returns: (transfer none): the rule for the instruction at @offset in the file. */
const KilnUnwindRule *kiln_unwind_tables_get_rule (KilnUnwindTables *tables, uint64_t offset);
