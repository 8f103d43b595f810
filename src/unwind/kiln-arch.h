/* All that unwinding knows about each kind of CPU. Registers have their DWARF numbers. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define KILN_N_REGISTERS 34
#define KILN_NO_REGISTER UINT8_MAX

typedef struct
{
  uint16_t machine; /* EM_* */
  uint8_t word_size;
  uint8_t n_registers;
  uint8_t pc, sp, fp;    /* fp may be KILN_NO_REGISTER */
  uint8_t link;          /* where a call puts the return address; KILN_NO_REGISTER for the stack */
  uint8_t link_column;   /* its number in the tables, where that is too high to be used; or 0 */
  uint64_t preserved;    /* the registers that a called function gives back unchanged */
  uint64_t address_mask; /* clears the signature from a return address */

  /* Relative to the frame pointer: the caller's frame pointer, the return address, and the
   * caller's stack pointer, which is only a lower bound unless frame_gives_sp. */
  int8_t frame_fp, frame_return, frame_sp;
  bool frame_gives_sp;

  /* For a signal trampoline without unwind tables: its code, or 0, and how far above the stack
   * pointer the kernel saved the registers, in DWARF's order. */
  uint64_t sigreturn_code;
  int32_t sigreturn_registers;
  /* The code, or 0, that the first function of a makecontext() stack returns to, where its tables
   * do not end the stack. */
  uint64_t context_start_code;

  uint8_t n_perf_registers;
  uint8_t from_perf[KILN_N_REGISTERS]; /* by bit of perf's register mask */
} KilnArch;

/* Returns: (nullable): the descriptor for the EM_* constant @machine. */
const KilnArch *kiln_arch_for_machine (uint16_t machine);
/* Returns: (nullable): that for a task on a kernel whose `uname -m` is @name (nullable). */
const KilnArch *kiln_arch_for_name (const char *name, bool is_32_bit);
