/* A jitdump may have an unwinding record before a function: an .eh_frame for that one alone. */
#pragma once

#include "symbols/kiln-jit-dump.h"
#include "unwind/kiln-unwind-rule.h"

/* Returns: (transfer full): the rule for the instruction at @offset in @dump. */
KilnUnwindRule *
kiln_jit_dump_make_rule (const KilnJitDump *dump, const KilnArch *arch, uint64_t offset);
