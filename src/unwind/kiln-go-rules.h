/* What unwinding must know about Go, beyond what its tables say. */
#pragma once

#include "symbols/kiln-dso.h"
#include "unwind/kiln-unwind-rule.h"

bool kiln_is_go_program (const KilnElf *file);

/* Go's runtime moves to another stack in a few functions. Following them would take whatever is
 * left on the new stack for a caller. Adds their code, and that of outermost functions, to
 * @switches. Each range's value is the KilnRuleKind for it. */
void kiln_go_find_stack_switches (KilnDso *dso, KilnRangeIndex *switches);

/* Returns: whether the frame pointer is the caller's at @address, where the stack pointer is
 * @frame_size below where it was on entry. */
bool kiln_go_lacks_frame (const KilnElf *file, uint64_t address, uint32_t frame_size);
/* Returns: (transfer full): the rule for such a place, in a program without .debug_frame. */
KilnUnwindRule *kiln_go_make_rule (const KilnArch *arch, uint32_t frame_size, bool lacks_frame);
