/* 32-bit ARM has unwind tables of its own, in .ARM.exidx and .ARM.extab. They hold one rule for a
 * whole function, which is right wherever it makes a call. */
#pragma once

#include "symbols/kiln-elf.h"
#include "unwind/kiln-unwind-rule.h"

/* Returns: (transfer full) (nullable): the rule for @address, if @file has one. */
KilnUnwindRule *kiln_arm_index_get_rule (const KilnElf *file, uint64_t address);
