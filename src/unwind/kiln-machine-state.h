/* The registers of one frame, and the copy of the stack that all frames of a sample read. */
#pragma once

#include <string.h>

#include "unwind/kiln-arch.h"

typedef struct
{
  const KilnArch *arch;
  uint64_t values[KILN_N_REGISTERS + 1]; /* the last is for KILN_BASE_CFA */
  uint64_t known;                        /* a bit for each register */

  const uint8_t *stack;
  uint64_t stack_start;
  uint64_t stack_size;
  bool swap;
} KilnMachineState;

static inline bool
kiln_machine_state_knows (const KilnMachineState *state, unsigned number)
{
  return state->known >> number & 1;
}

static inline bool
kiln_machine_state_load (const KilnMachineState *state, uint64_t address, uint64_t *value)
{
  uint64_t offset = address - state->stack_start;
  uint32_t narrow;

  if (G_UNLIKELY (offset >= state->stack_size
                  || state->stack_size - offset < state->arch->word_size))
    return false;
  if (G_LIKELY (state->arch->word_size == 8))
    {
      memcpy (value, state->stack + offset, 8);
      if (G_UNLIKELY (state->swap))
        *value = GUINT64_SWAP_LE_BE (*value);
    }
  else
    {
      memcpy (&narrow, state->stack + offset, 4);
      *value = state->swap ? GUINT32_SWAP_LE_BE (narrow) : narrow;
    }
  return true;
}

/* Tables go on saying where a register was saved after an epilogue has popped it. Such a place
 * is just under the stack pointer, and the register already has its caller's value. */
static inline bool
kiln_machine_state_was_popped (const KilnMachineState *state, uint64_t address)
{
  return state->stack_start - address - 1 < 512;
}
