#include "unwind/kiln-unwind-rule.h"

#include <dwarf.h>

static KilnUnwindRule *
new_rule (KilnRuleKind kind,
          bool is_signal_frame,
          KilnRecipe cfa,
          const KilnRecipe *recipes,
          size_t count)
{
  KilnUnwindRule *rule = g_malloc0 (sizeof *rule + count * sizeof *recipes);

  rule->kind = kind;
  rule->is_signal_frame = is_signal_frame;
  rule->n_recipes = rule->n_basic = count;
  rule->cfa = cfa;
  for (size_t i = 0; i < count; i++)
    rule->recipes[i] = recipes[i];
  return rule;
}

size_t
kiln_unwind_rule_get_size (const KilnUnwindRule *rule)
{
  return sizeof *rule + rule->n_recipes * sizeof *rule->recipes;
}

KilnUnwindRule *
kiln_unwind_rule_new (KilnRuleKind kind)
{
  return new_rule (kind, false, (KilnRecipe){ 0 }, NULL, 0);
}

KilnUnwindRule *
kiln_unwind_rule_new_from_recipes (KilnRecipe cfa, const KilnRecipe *recipes, size_t count)
{
  return new_rule (KILN_RULE_RECIPES, false, cfa, recipes, count);
}

KilnUnwindRule *
kiln_unwind_rule_new_for_entry (const KilnArch *arch)
{
  bool on_stack = arch->link == KILN_NO_REGISTER;
  KilnRecipe cfa = { .base = arch->sp, .offset = on_stack ? arch->word_size : 0 };
  KilnRecipe pc = { .target = arch->pc,
                    .base = on_stack ? arch->sp : arch->link,
                    .load = on_stack };

  return kiln_unwind_rule_new_from_recipes (cfa, &pc, 1);
}

KilnUnwindRule *
kiln_unwind_rule_new_for_sigreturn (const KilnArch *arch)
{
  KilnRecipe recipes[KILN_N_REGISTERS];

  for (uint8_t i = 0; i < arch->n_registers; i++)
    {
      uint8_t number = (arch->pc + i) % arch->n_registers;
      recipes[i] = (KilnRecipe){ arch->sigreturn_registers + number * arch->word_size, number,
                                 arch->sp, true };
    }
  return new_rule (KILN_RULE_RECIPES, true, (KilnRecipe){ .base = arch->sp }, recipes,
                   arch->n_registers);
}

/* Returns: whether @ops, which compute a value, are a register plus an offset, perhaps loaded. */
static bool
reduce (const KilnArch *arch, const Dwarf_Op *ops, size_t count, KilnRecipe *recipe)
{
  uint64_t base, offset = 0;
  size_t next = 0;

  /* libdw pushes the frame address before every register's expression. */
  if (count > 1 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom != DW_OP_plus_uconst)
    next++;
  if (next == count)
    return false;

  const Dwarf_Op *first = &ops[next++];
  if (first->atom == DW_OP_call_frame_cfa)
    base = KILN_BASE_CFA;
  else if (first->atom == DW_OP_bregx || first->atom == DW_OP_regx)
    {
      base = first->number;
      offset = first->atom == DW_OP_bregx ? first->number2 : 0;
    }
  else if (first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31)
    {
      base = first->atom - DW_OP_breg0;
      offset = first->number;
    }
  else
    return false;

  if (next < count && ops[next].atom == DW_OP_plus_uconst)
    offset += ops[next++].number;
  recipe->load = next < count && ops[next].atom == DW_OP_deref;
  recipe->base = base;
  recipe->offset = (int32_t) offset;
  return next + recipe->load == count && (int64_t) offset == recipe->offset
         && (base < arch->n_registers || first->atom == DW_OP_call_frame_cfa);
}

typedef enum
{
  UNDEFINED,
  UNCHANGED,
  REDUCED,
  COMPLEX
} Outcome;

static Outcome
reduce_register (const KilnArch *arch, Dwarf_Frame *frame, int number, KilnRecipe *recipe)
{
  Dwarf_Op storage[3], *ops;
  size_t count;

  if (dwarf_frame_register (frame, number, storage, &ops, &count) != 0)
    return COMPLEX;
  if (count == 0)
    return ops ? UNDEFINED : UNCHANGED;

  bool is_value = ops[count - 1].atom == DW_OP_stack_value;
  if (!reduce (arch, ops, count - is_value, recipe))
    return COMPLEX;
  if (is_value || ops[0].atom == DW_OP_regx)
    return REDUCED;
  if (recipe->load)
    return COMPLEX;
  recipe->load = true;
  return REDUCED;
}

static void
put_basic_recipes_first (const KilnArch *arch, KilnUnwindRule *rule)
{
  rule->n_basic = 1;
  for (uint8_t i = 1; i < rule->n_recipes; i++)
    {
      KilnRecipe recipe = rule->recipes[i];

      if (recipe.target != arch->fp && recipe.target != arch->sp)
        continue;
      rule->recipes[i] = rule->recipes[rule->n_basic];
      rule->recipes[rule->n_basic++] = recipe;
    }
}

static void
note_saved_registers (const KilnArch *arch, KilnUnwindRule *rule)
{
  uint64_t registers = 0;
  int64_t lowest = 0;

  for (uint8_t i = 0; i < rule->n_recipes; i++)
    {
      const KilnRecipe *recipe = &rule->recipes[i];

      if (arch->word_size != 8 || rule->cfa.load || recipe->base != KILN_BASE_CFA || !recipe->load
          || recipe->offset > -8)
        return;
      registers |= UINT64_C (1) << recipe->target;
      lowest = MIN (lowest, recipe->offset);
    }
  rule->saved_size = -lowest;
  rule->saved_registers = registers;
}

KilnUnwindRule *
kiln_unwind_rule_new_from_frame (const KilnArch *arch, Dwarf_Frame *frame)
{
  KilnRecipe cfa = { 0 }, recipes[KILN_N_REGISTERS + 1] = { { .target = arch->pc } };
  size_t n_recipes = 1, n_ops;
  bool is_signal = false;
  int return_column = dwarf_frame_info (frame, NULL, NULL, &is_signal);
  Dwarf_Op *ops;

  if (return_column < 0 || dwarf_frame_cfa (frame, &ops, &n_ops) != 0 || n_ops == 0)
    return kiln_unwind_rule_new (KILN_RULE_NONE);

  Outcome outcome = reduce_register (arch, frame, return_column, &recipes[0]);
  if (outcome == UNDEFINED)
    return kiln_unwind_rule_new (KILN_RULE_OUTERMOST);
  if (arch->link_column && return_column == arch->link_column)
    return_column = arch->link;
  if (outcome == UNCHANGED && (return_column == arch->pc || return_column >= arch->n_registers))
    return kiln_unwind_rule_new (KILN_RULE_NONE);
  if (outcome == UNCHANGED)
    recipes[0].base = return_column;

  /* A preserved register that the row calls undefined is left as it is: libdw says that of rbx
   * wherever the tables do not mention it. */
  bool simple = outcome != COMPLEX && reduce (arch, ops, n_ops, &cfa) && cfa.base != KILN_BASE_CFA;
  for (uint8_t number = 0; number < arch->n_registers && simple; number++)
    {
      KilnRecipe *recipe = &recipes[n_recipes];

      if (number == arch->pc || !(is_signal || number == arch->sp || arch->preserved >> number & 1))
        continue;
      recipe->target = number;
      outcome = reduce_register (arch, frame, number, recipe);
      simple = outcome != COMPLEX;
      n_recipes += outcome == REDUCED
                   && !(number == arch->sp && recipe->base == KILN_BASE_CFA && !recipe->load
                        && recipe->offset == 0);
    }
  if (!simple)
    return new_rule (KILN_RULE_EXPRESSION, is_signal, cfa, NULL, 0);

  KilnUnwindRule *rule = new_rule (KILN_RULE_RECIPES, is_signal, cfa, recipes, n_recipes);
  if (!is_signal)
    {
      put_basic_recipes_first (arch, rule);
      note_saved_registers (arch, rule);
    }
  return rule;
}
