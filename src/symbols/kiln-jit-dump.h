/* A jit-PID.dump: all the code that a JIT compiler made, with its time, name and bytes. */
#pragma once

#include "symbols/kiln-symbol-table.h"

typedef struct _KilnJitDump KilnJitDump;

/* Takes every whole record. @contents: (transfer full). Returns: (transfer full) (nullable). */
KilnJitDump *kiln_jit_dump_new (GBytes *contents, GError **error);
KilnJitDump *kiln_jit_dump_open (const char *path, GError **error);
void kiln_jit_dump_free (KilnJitDump *dump);

uint16_t kiln_jit_dump_get_machine (const KilnJitDump *dump);
KilnBytes kiln_jit_dump_get_contents (const KilnJitDump *dump);
/* Returns: whether its times are time stamp counter ticks, and not CLOCK_MONOTONIC. */
bool kiln_jit_dump_counts_ticks (const KilnJitDump *dump);

/* Finds the code that was at the run-time @address at @time, on the dump's clock; UINT64_MAX
 * asks for the last. Sets @offset to that instruction's place in the dump. */
bool
kiln_jit_dump_find (const KilnJitDump *dump, uint64_t address, uint64_t time, uint64_t *offset);

/* What a compiler wrote about unwinding one function. In its memory, and in the addresses that
 * these bytes hold, .eh_frame follows the code at the next multiple of 8. */
typedef struct
{
  uint64_t code_offset, code_size;
  KilnBytes eh_frame, eh_frame_hdr;
} KilnJitUnwinding;

/* Each returns whether there is any for the instruction at @offset in the dump. */
bool
kiln_jit_dump_get_unwinding (const KilnJitDump *dump, uint64_t offset, KilnJitUnwinding *unwinding);
/* Sets @file to NULL where the compiler garbled it. */
bool kiln_jit_dump_get_line (const KilnJitDump *dump,
                             uint64_t offset,
                             const char **file,
                             uint32_t *line);
/* Returns: whether the compiler wrote any lines. */
bool kiln_jit_dump_has_lines (const KilnJitDump *dump);

/* Adds the names, with places in the dump for addresses. @dump must outlive @table. */
void kiln_jit_dump_add_symbols (const KilnJitDump *dump, KilnSymbolTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnJitDump, kiln_jit_dump_free)
