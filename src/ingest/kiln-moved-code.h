/* Huge-page loaders copy a program's code onto anonymous memory at the same address. It is still
 * the program's code, with the program's names and unwind tables.
 *
 * Nothing records that a library was unloaded, and a JIT compiler may get its addresses. So
 * anonymous memory counts as a library's only if it is made of whole huge pages.
 */
#pragma once

#include "unwind/kiln-address-space.h"

/* A zeroed one is that of a process which has mapped nothing. */
typedef struct
{
  KilnMapping program;         /* the first file that was mapped as code */
  KilnAddressSpace *libraries; /* those that are large enough for a huge page */
} KilnMovableCode;

KilnMovableCode kiln_movable_code_copy (const KilnMovableCode *code);
void kiln_movable_code_clear (KilnMovableCode *code);

/* Notes that a file was mapped as code. */
void kiln_movable_code_add (KilnMovableCode *code, const KilnMapping *file);

/* Returns: whether the executable mapping @copy holds moved code. Sets @moved to that part. */
bool
kiln_movable_code_find (const KilnMovableCode *code, const KilnMapping *copy, KilnMapping *moved);

/* For a process whose code had moved before the recording began: only the ends of the file's code
 * are still mapped from it. Returns: whether @file, which touches the anonymous @copy, is such an
 * end. Sets @moved to the part of @copy that continues it. */
bool
kiln_find_code_moved_earlier (const KilnMapping *file, const KilnMapping *copy, KilnMapping *moved);
