/* Go's runtime moves to another stack in a few functions, and their tables do not say so.
 * Following them would take whatever is left on the new stack for a caller. */
#pragma once

#include "symbols/kiln-elf.h"
#include "symbols/kiln-range-index.h"

bool kiln_is_go_program (const KilnElf *file);

/* Adds to @switches the code of those functions, if @file is a Go program. Each range's value is
 * the KilnRuleKind for it. */
void kiln_go_find_stack_switches (const KilnElf *file, KilnRangeIndex *switches);
