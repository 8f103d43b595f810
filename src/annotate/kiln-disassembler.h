/* Machine code to text: Zydis for x86, Capstone for AArch64 and ARM. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum
{
  KILN_SYNTAX_ATT,
  KILN_SYNTAX_INTEL
} KilnSyntax;

typedef enum
{
  KILN_FLOW_NEXT,
  KILN_FLOW_CONDITIONAL,
  KILN_FLOW_JUMP,
  KILN_FLOW_CALL,
  KILN_FLOW_RETURN,
  KILN_FLOW_INVALID, /* bytes that are no instruction */
} KilnFlow;

typedef struct
{
  uint32_t size; /* never 0 */
  KilnFlow flow;
  bool has_target; /* a direct jump or call; the text then ends with the target */
  uint64_t target;
  uint64_t data_address; /* of an operand that is relative to the instruction, or 0 */
  char text[200];
} KilnDecoded;

typedef struct _KilnDisassembler KilnDisassembler;

/* @machine is an EM_* constant. Returns: (transfer full) (nullable): the disassembler. */
KilnDisassembler *kiln_disassembler_new (uint16_t machine, GError **error);
void kiln_disassembler_free (KilnDisassembler *self);

/* Says that the next instructions are of the function at @address, whose bytes are @code. */
void kiln_disassembler_enter (KilnDisassembler *self,
                              const uint8_t *code,
                              size_t size,
                              uint64_t address);
/* Decodes the first instruction of @code, of which at least one byte can be read. */
void kiln_disassembler_decode (KilnDisassembler *self,
                               const uint8_t *code,
                               size_t size,
                               uint64_t address,
                               KilnSyntax syntax,
                               KilnDecoded *decoded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnDisassembler, kiln_disassembler_free)
