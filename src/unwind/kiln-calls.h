/* Reads calls out of machine code, without disassembling it. Addresses are those that objdump
 * shows. */
#pragma once

#include "symbols/kiln-elf.h"

typedef enum
{
  KILN_CALL_NONE,
  KILN_CALL_INDIRECT,
  KILN_CALL_DIRECT,
  KILN_CALL_THROUGH_SLOT, /* of the global offset table, or another pointer at a fixed address */
} KilnCallKind;

typedef struct
{
  KilnCallKind kind;
  bool is_jump;
  uint64_t target; /* the code, or the slot */
  uint64_t end;    /* of the instruction */
} KilnCall;

/* Returns: the call that would return to @address. It knows x86, AArch64 and ARM; elsewhere every
 * address follows an indirect call. */
KilnCall kiln_call_before (const KilnElf *file, uint64_t address);

/* Returns: (transfer full) (element-type KilnCall): the calls in the x86 code from @start up to
 * @end, and the jumps out of it. Every byte is taken for the start of an instruction, so believe
 * only those that lead to a known place. */
GArray *kiln_list_calls (const KilnElf *file, uint64_t start, uint64_t end);

/* Returns: the slot that the x86-64 PLT stub at @address jumps through, or 0 if it is no stub. */
uint64_t kiln_get_stub_slot (const KilnElf *file, uint64_t address);

/* Returns: whether the code from @start up to @end sets the frame pointer. For a CPU whose code it
 * cannot read, true. */
bool kiln_code_sets_frame_pointer (const KilnElf *file, uint64_t start, uint64_t end);

/* Returns: whether the x86-64 code from @start up to @end computes @address. */
bool kiln_code_mentions (const KilnElf *file, uint64_t start, uint64_t end, uint64_t address);
