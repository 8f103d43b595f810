/* Go's .gopclntab, from Go 1.18 on: the names, lines, inlines and frame sizes that its runtime
 * needs, and that stripping therefore leaves. Any thread may read a table. */
#pragma once

#include "symbols/kiln-scope.h"
#include "symbols/kiln-symbol-table.h"

typedef struct _KilnGoTable KilnGoTable;

/* @elf must outlive the result. Returns: (transfer full) (nullable): NULL unless it has a table. */
KilnGoTable *kiln_go_table_new (KilnElf *elf);
void kiln_go_table_free (KilnGoTable *table);

void kiln_go_table_add_symbols (const KilnGoTable *table, KilnSymbolTable *symbols);

/* Each returns whether @address is in Go code. */
bool kiln_go_table_find_function (const KilnGoTable *table, uint64_t address, KilnSymbol *function);
/* Sets @size to how far the stack pointer is below where it was on entry to the function. */
bool kiln_go_table_get_frame_size (const KilnGoTable *table, uint64_t address, uint32_t *size);
bool kiln_go_table_get_line (const KilnGoTable *table,
                             uint64_t address,
                             const char **file,
                             uint32_t *line);
/* Fills the empty @scopes with the KilnScope of each function there, outermost first. */
bool kiln_go_table_get_scopes (const KilnGoTable *table, uint64_t address, GArray *scopes);
