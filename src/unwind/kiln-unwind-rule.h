/* How to get from one instruction's frame to its caller's: a row of the call frame information,
 * reduced to a few additions and loads. */
#pragma once

#include <elfutils/libdw.h>

#include "unwind/kiln-arch.h"

/* Stands for the canonical frame address, the caller's stack pointer, as a base. */
#define KILN_BASE_CFA KILN_N_REGISTERS

/* register = base + offset, or the word stored there. */
typedef struct
{
  int32_t offset;
  uint8_t target;
  uint8_t base;
  uint16_t load; /* a flag, wide enough to leave no padding */
} KilnRecipe;

typedef enum
{
  KILN_RULE_RECIPES,
  KILN_RULE_EXPRESSION, /* needs a DWARF expression that is no recipe */
  KILN_RULE_OUTERMOST,
  KILN_RULE_OTHER_STACK, /* its caller is on one */
  KILN_RULE_NONE,        /* the binary has no tables for this code */
  KILN_RULE_CHAINED,     /* it has none, but a frame pointer that is 0 in the outermost frame */
  KILN_RULE_NO_BINARY,
} KilnRuleKind;

typedef struct
{
  uint8_t kind; /* KilnRuleKind */
  bool is_signal_frame;
  bool lacks_frame;         /* the frame pointer is still, or again, the caller's */
  bool holds_only_at_calls; /* it may be wrong in a prologue or an epilogue */
  uint8_t n_recipes;
  uint8_t n_basic; /* the first ones: all but those of registers that unwinding seldom needs */
  /* Nearly every rule only loads 64-bit registers from just under a frame address that needs no
   * load. Then these are the registers, and how far down the lowest is; else both are 0. */
  uint32_t saved_size;
  uint64_t saved_registers;
  KilnRecipe cfa;
  KilnRecipe recipes[]; /* the first is for the caller's pc */
} KilnUnwindRule;

/* Equal rules have equal bytes. */
size_t kiln_unwind_rule_get_size (const KilnUnwindRule *rule);

/* Each returns (transfer full) a rule, to be freed with g_free(). */
KilnUnwindRule *kiln_unwind_rule_new (KilnRuleKind kind);
KilnUnwindRule *
kiln_unwind_rule_new_from_recipes (KilnRecipe cfa, const KilnRecipe *recipes, size_t count);
KilnUnwindRule *kiln_unwind_rule_new_from_frame (const KilnArch *arch, Dwarf_Frame *frame);
/* For code that has not touched the stack since it was called. */
KilnUnwindRule *kiln_unwind_rule_new_for_entry (const KilnArch *arch);
KilnUnwindRule *kiln_unwind_rule_new_for_sigreturn (const KilnArch *arch);
