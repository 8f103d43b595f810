#include "unwind/kiln-unwinder.h"

#include "profile/kiln-rows.h"
#include "unwind/kiln-calls.h"
#include "unwind/kiln-libunwind.h"

#define RULE_CACHE_BITS 14
#define N_RECENT_MAPPINGS 64
#define RECENT_MAPPING_SHIFT 20
#define LINES_AHEAD_PER_FRAME 4
/* The kernel saves all registers in it, and those of AMX alone take 8 KiB. */
#define MAX_SIGNAL_FRAME_SIZE (16 * 1024)

/* The result of a step is a KilnCut, or one of these. */
#define OUTERMOST KILN_CUT_NONE
#define STEPPED KILN_N_CUTS

typedef struct
{
  const KilnUnwindTables *tables;
  uint64_t offset;
  const KilnUnwindRule *rule;
} CachedRule;

/* A mapping that kiln_unwinder_find_rule() met lately. */
typedef struct
{
  uint64_t serial;
  KilnMapping mapping;
  const KilnArch *arch; /* NULL unless its binary was found */
} RecentMapping;

struct _KilnUnwinder
{
  bool always_libunwind;
  KilnLibunwind *libunwind;
  KilnCallerFinder *caller_finder;
  uint64_t factors[KILN_N_REGISTERS];
  CachedRule cache[1 << RULE_CACHE_BITS]; /* spares the tables' lock */
  RecentMapping recent[N_RECENT_MAPPINGS];
};

/* One stack being walked. */
typedef struct
{
  KilnMachineState state;
  const KilnAddressSpace *space;
  const KilnMapping *callee; /* that of the frame before, or NULL */
  bool interrupted;          /* the frame is not at a call */
  bool is_thorough;          /* else only the stack and frame pointers are followed */
  uint64_t followed;         /* the preserved registers among them */
  bool sp_is_bound;          /* the true stack pointer may be higher */
} Walk;

KilnUnwinder *
kiln_unwinder_new (bool always_libunwind)
{
  KilnUnwinder *unwinder = kiln_rows_new0 (KilnUnwinder, 1);

  unwinder->always_libunwind = always_libunwind;
  for (uint64_t i = 0, factor = 1; i < KILN_N_REGISTERS; i++)
    unwinder->factors[i] = factor =
        ((factor ^ factor >> 31) + i) * UINT64_C (0xbf58476d1ce4e5b9) | 1;
  return unwinder;
}

void
kiln_unwinder_free (KilnUnwinder *unwinder)
{
  g_clear_pointer (&unwinder->libunwind, kiln_libunwind_free);
  g_clear_pointer (&unwinder->caller_finder, kiln_caller_finder_free);
  g_free (unwinder);
}

static inline CachedRule *
get_slot (KilnUnwinder *unwinder, const KilnUnwindTables *tables, uint64_t offset)
{
  return &unwinder->cache[(offset + (uintptr_t) tables) * UINT64_C (0x9e3779b97f4a7c15)
                          >> (64 - RULE_CACHE_BITS)];
}

static inline const KilnUnwindRule *
find_rule (KilnUnwinder *unwinder, KilnUnwindTables *tables, uint64_t offset)
{
  CachedRule *slot = get_slot (unwinder, tables, offset);

  if (G_UNLIKELY (slot->offset != offset || slot->tables != tables))
    *slot = (CachedRule){ tables, offset, kiln_unwind_tables_get_rule (tables, offset) };
  return slot->rule;
}

/* Returns: (nullable): the rule for generated code, if its compiler wrote one down. */
static const KilnUnwindRule *
find_jit_rule (KilnUnwinder *unwinder,
               const KilnStackCopy *snapshot,
               const KilnArch *arch,
               uint64_t address)
{
  KilnUnwindTables *tables = snapshot->jit_tables;
  const KilnJitDump *dump = tables ? kiln_unwind_tables_open_jit_dump (tables, arch) : NULL;
  uint64_t offset;

  if (!dump || !kiln_jit_dump_find (dump, address, snapshot->jit_time, &offset))
    return NULL;

  const KilnUnwindRule *rule = find_rule (unwinder, tables, offset);
  return rule->kind == KILN_RULE_RECIPES ? rule : NULL;
}

static KilnCut
explain_failed_load (const KilnMachineState *state, uint64_t address)
{
  /* Further than any thread's stack reaches, it was no stack address at all. */
  return address - state->stack_start < 64 * 1024 * 1024 ? KILN_CUT_STACK_SIZE
                                                         : KILN_CUT_NO_UNWIND_INFO;
}

static bool
is_at_end_of_chain (const KilnMachineState *state)
{
  uint8_t fp = state->arch->fp;

  return fp != KILN_NO_REGISTER && kiln_machine_state_knows (state, fp) && state->values[fp] == 0;
}

static KilnCut
step_by_frame_pointer (Walk *walk)
{
  KilnMachineState *state = &walk->state;
  const KilnArch *arch = state->arch;

  if (arch->fp == KILN_NO_REGISTER || !kiln_machine_state_knows (state, arch->fp))
    return KILN_CUT_NO_UNWIND_INFO;

  uint64_t frame = state->values[arch->fp];
  if (frame % arch->word_size != 0 || frame + arch->frame_fp < state->values[arch->sp])
    return KILN_CUT_NO_UNWIND_INFO;
  if (!kiln_machine_state_load (state, frame + arch->frame_return, &state->values[arch->pc])
      || !kiln_machine_state_load (state, frame + arch->frame_fp, &state->values[arch->fp]))
    return explain_failed_load (state, frame);
  state->values[arch->sp] = frame + arch->frame_sp;
  state->known = UINT64_C (1) << arch->pc | UINT64_C (1) << arch->sp | UINT64_C (1) << arch->fp;
  walk->sp_is_bound = !arch->frame_gives_sp;
  return STEPPED;
}

/* After a step by frame pointer that did not give the stack pointer: the frame pointer points at
 * its own saved value, and the rule says how far that is from the frame address. */
static bool
recover_sp (Walk *walk, const KilnUnwindRule *rule)
{
  KilnMachineState *state = &walk->state;
  const KilnArch *arch = state->arch;

  walk->sp_is_bound = false;
  for (uint8_t i = 0; i < rule->n_recipes && rule->cfa.base == arch->sp; i++)
    if (rule->recipes[i].target == arch->fp && rule->recipes[i].base == KILN_BASE_CFA)
      {
        state->values[arch->sp] =
            state->values[arch->fp] - rule->recipes[i].offset - rule->cfa.offset;
        return true;
      }
  return rule->cfa.base != arch->sp;
}

/* Returns: whether @rule only loads saved registers, all are in the copy, and the step is done. */
static inline bool
step_quickly (Walk *walk, const KilnUnwindRule *rule)
{
  KilnMachineState *state = &walk->state;
  uint64_t cfa = state->values[rule->cfa.base] + rule->cfa.offset, end = cfa - state->stack_start;
  uint8_t sp = state->arch->sp;

  if (!rule->saved_size || end > state->stack_size || end < rule->saved_size || walk->sp_is_bound
      || state->swap || !kiln_machine_state_knows (state, rule->cfa.base))
    return false;

  const uint8_t *saved = state->stack + end;
  state->values[sp] = cfa;
  for (size_t i = 0, count = walk->is_thorough ? rule->n_recipes : rule->n_basic; i < count; i++)
    memcpy (&state->values[rule->recipes[i].target], saved + rule->recipes[i].offset, 8);
  state->known = ((state->known | rule->saved_registers) & walk->followed)
                 | UINT64_C (1) << state->arch->pc | UINT64_C (1) << sp;
  return true;
}

static KilnCut
step_by_recipes (Walk *walk, const KilnUnwindRule *rule)
{
  KilnMachineState *state = &walk->state;
  const KilnArch *arch = state->arch;
  uint64_t results[KILN_N_REGISTERS + 1];

  if ((G_UNLIKELY (walk->sp_is_bound) && !recover_sp (walk, rule))
      || !kiln_machine_state_knows (state, rule->cfa.base))
    return KILN_CUT_NO_UNWIND_INFO;

  uint64_t cfa = state->values[rule->cfa.base] + rule->cfa.offset;
  if (G_UNLIKELY (rule->cfa.load) && !kiln_machine_state_load (state, cfa, &cfa))
    return explain_failed_load (state, cfa);
  state->values[KILN_BASE_CFA] = cfa;
  state->known |= UINT64_C (1) << KILN_BASE_CFA;

  uint64_t known = (state->known & walk->followed) | UINT64_C (1) << arch->sp;
  size_t count = walk->is_thorough ? rule->n_recipes : rule->n_basic;
  for (size_t i = 0; i < count; i++)
    {
      const KilnRecipe *recipe = &rule->recipes[i];
      uint64_t place = state->values[recipe->base] + recipe->offset, bit = UINT64_C (1)
                                                                           << recipe->target;
      bool has_base = kiln_machine_state_knows (state, recipe->base);

      results[i] = place;
      if (G_LIKELY (has_base
                    && (!recipe->load || kiln_machine_state_load (state, place, &results[i]))))
        known |= bit;
      else if (i == 0)
        return has_base ? explain_failed_load (state, place) : KILN_CUT_NO_UNWIND_INFO;
      else if (has_base && kiln_machine_state_was_popped (state, place))
        results[i] = state->values[recipe->target];
      else
        known &= ~bit;
    }
  state->values[arch->sp] = cfa;
  for (size_t i = 0; i < count; i++)
    state->values[rule->recipes[i].target] = results[i];
  state->known = known;
  return STEPPED;
}

static KilnCut
step_by_libunwind (KilnUnwinder *unwinder,
                   Walk *walk,
                   const KilnMapping *mapping,
                   uint64_t address,
                   const KilnUnwindRule *rule)
{
  if (!unwinder->libunwind)
    unwinder->libunwind = kiln_libunwind_new ();

  switch (walk->sp_is_bound
              ? KILN_LIBUNWIND_NO_TABLE
              : kiln_libunwind_step (
                  unwinder->libunwind, kiln_unwind_tables_get_dso (mapping->tables), address,
                  kiln_mapping_get_offset (mapping, address), rule->is_signal_frame, &walk->state))
    {
    case KILN_LIBUNWIND_STEPPED:
      return STEPPED;
    case KILN_LIBUNWIND_OUTERMOST:
      return OUTERMOST;
    case KILN_LIBUNWIND_OUT_OF_STACK:
      return KILN_CUT_STACK_SIZE;
    case KILN_LIBUNWIND_NO_TABLE:
      return rule->kind == KILN_RULE_RECIPES ? step_by_recipes (walk, rule)
                                             : KILN_CUT_NO_UNWIND_INFO;
    default:
      return KILN_CUT_NO_UNWIND_INFO;
    }
}

/* Code without tables may have no frame either. The frame pointer is then its caller's. */
static KilnCut
step_without_tables (Walk *walk, uint64_t address)
{
  KilnMachineState *state = &walk->state;
  const KilnArch *arch = state->arch;
  bool has_link = arch->link != KILN_NO_REGISTER;
  uint64_t caller = has_link ? state->values[arch->link] & arch->address_mask : 0;

  if (walk->interrupted
      && (has_link ? kiln_machine_state_knows (state, arch->link)
                   : kiln_machine_state_load (state, state->values[arch->sp], &caller))
      && kiln_is_return_from_frameless (walk->space, address, caller))
    {
      state->values[arch->pc] = caller;
      state->values[arch->sp] += has_link ? 0 : arch->word_size;
      state->known &= walk->followed | UINT64_C (1) << arch->pc | UINT64_C (1) << arch->sp;
      walk->sp_is_bound = has_link;
      return STEPPED;
    }

  KilnCut result = step_by_frame_pointer (walk);
  return result == STEPPED
                 && kiln_is_return_from_other (walk->space, address,
                                               state->values[arch->pc] & arch->address_mask)
             ? KILN_CUT_NO_UNWIND_INFO
             : result;
}

/* CPython calls its interpreter through a trampoline for each Python function, which a perf map
 * names. A trampoline puts one word on the stack. Only in later versions is that the frame pointer.
 * Returns: whether the frame is such a trampoline's, and the step is done. */
static bool
step_over_trampoline (Walk *walk)
{
  KilnMachineState *state = &walk->state;
  const KilnArch *arch = state->arch;
  const KilnMapping *callee = walk->callee;
  uint64_t sp = state->values[arch->sp], pushed, caller;
  KilnCallTarget interpreter;

  if (arch->machine != EM_X86_64 || walk->interrupted || !callee || !callee->tables
      || !kiln_unwind_tables_get_file (callee->tables))
    return false;

  bool is_copied = kiln_machine_state_load (state, sp, &pushed)
                   && kiln_machine_state_load (state, sp + 8, &caller);
  if (!is_copied || caller - callee->start >= callee->end - callee->start
      || !kiln_linkage_find_export (kiln_unwind_tables_get_linkage (callee->tables),
                                    "_PyEval_EvalFrameDefault", &interpreter))
    return false;
  if (state->values[arch->fp] == sp)
    state->values[arch->fp] = pushed;
  state->values[arch->pc] = caller;
  state->values[arch->sp] = sp + 16;
  return true;
}

static KilnCut
step_in_generated_code (Walk *walk)
{
  const KilnMachineState *state = &walk->state;
  uint64_t word;

  /* No frame has its return address nearer than this. */
  if (!walk->interrupted && state->arch->link == KILN_NO_REGISTER
      && !kiln_machine_state_load (state, state->values[state->arch->sp] + state->arch->word_size,
                                   &word))
    return explain_failed_load (state, state->values[state->arch->sp]);
  return step_over_trampoline (walk) ? STEPPED : step_by_frame_pointer (walk);
}

/* Returns: whether the run-time @address, in @mapping, is the last byte of a call. */
static bool
ends_call (const KilnMapping *mapping, uint64_t address)
{
  const KilnElf *file = mapping->tables ? kiln_unwind_tables_get_file (mapping->tables) : NULL;

  return !file
         || !kiln_elf_offset_to_address (file, kiln_mapping_get_offset (mapping, address), &address)
         || kiln_call_before (file, address + 1).kind != KILN_CALL_NONE;
}

/* @rule is NULL for generated code that has none. */
static inline KilnCut
step (KilnUnwinder *unwinder,
      Walk *walk,
      const KilnMapping *mapping,
      uint64_t address,
      const KilnUnwindRule *rule)
{
  KilnRuleKind kind = rule ? rule->kind : KILN_RULE_NONE;

  if (G_LIKELY (kind == KILN_RULE_RECIPES
                && (!unwinder->always_libunwind || !mapping || !mapping->tables)))
    return G_LIKELY (step_quickly (walk, rule)) ? STEPPED : step_by_recipes (walk, rule);
  if (kind == KILN_RULE_CHAINED && is_at_end_of_chain (&walk->state))
    return OUTERMOST;
  if (!rule)
    return step_in_generated_code (walk);
  if (kind == KILN_RULE_CHAINED)
    return step_by_frame_pointer (walk);
  if (kind == KILN_RULE_NONE)
    return step_without_tables (walk, address);
  /* Whether a missing binary keeps a frame pointer is unknown; following one could skip callers. */
  if (kind == KILN_RULE_NO_BINARY)
    return KILN_CUT_MISSING_BINARY;
  if (kind == KILN_RULE_OTHER_STACK)
    return KILN_CUT_OTHER_STACK;
  return kind == KILN_RULE_OUTERMOST ? OUTERMOST
                                     : step_by_libunwind (unwinder, walk, mapping, address, rule);
}

static bool
read_registers (const KilnStackCopy *snapshot, const KilnArch *arch, KilnMachineState *state)
{
  const uint64_t *value = snapshot->registers;
  uint64_t width_mask = arch->word_size == 8 ? UINT64_MAX : UINT32_MAX;

  state->arch = arch;
  state->known = 0;
  for (unsigned bit = 0; bit < arch->n_perf_registers; bit++)
    {
      uint8_t number = arch->from_perf[bit];

      if (!(snapshot->register_mask >> bit & 1))
        continue;
      if (number != KILN_NO_REGISTER)
        {
          state->values[number] = *value & width_mask;
          state->known |= UINT64_C (1) << number;
        }
      value++;
    }
  state->stack = snapshot->stack;
  state->stack_start = state->values[arch->sp];
  state->stack_size = snapshot->stack_size;
  state->swap = snapshot->swap;
  return kiln_machine_state_knows (state, arch->pc) && kiln_machine_state_knows (state, arch->sp);
}

/* A file cut off before its header features names no architecture; its binaries still do. */
static const KilnArch *
choose_arch (const KilnStackCopy *snapshot)
{
  const KilnArch *arch = kiln_arch_for_name (snapshot->arch_name, snapshot->is_32_bit);

  for (const KilnMapping *mapping = &(KilnMapping){ 0 };
       !arch && !snapshot->arch_name
       && (mapping = kiln_address_space_find_next (snapshot->space, mapping->end));)
    {
      arch = mapping->tables ? kiln_unwind_tables_get_arch (mapping->tables) : NULL;
      if (arch && (arch->word_size == 4) != snapshot->is_32_bit)
        arch = NULL;
    }
  return arch;
}

/* Each register has a factor of its own, so that the CPU can multiply them all at once. */
static inline uint64_t
make_key (const KilnUnwinder *unwinder, const KilnMachineState *state)
{
  const KilnArch *arch = state->arch;
  uint64_t registers = state->known & arch->preserved;
  uint64_t key = registers + state->values[arch->pc] * unwinder->factors[arch->pc]
                 + state->values[arch->sp] * unwinder->factors[arch->sp];

  for (; registers; registers &= registers - 1)
    key +=
        state->values[__builtin_ctzll (registers)] * unwinder->factors[__builtin_ctzll (registers)];
  return key == KILN_NO_KEY ? key + 1 : key;
}

/* A signal handler on a stack of its own returns to frames that are nowhere near. */
static bool
has_left_signal_stack (const KilnMachineState *state, uint64_t handler_sp)
{
  uint64_t sp = state->values[state->arch->sp];

  return sp - state->stack_start >= state->stack_size && sp - handler_sp > MAX_SIGNAL_FRAME_SIZE;
}

/* @keys is nullable. */
static uint32_t
walk_stack (KilnUnwinder *unwinder,
            const KilnStackCopy *snapshot,
            bool is_thorough,
            uint64_t *frames,
            uint64_t *keys,
            KilnCut *cut)
{
  const KilnArch *arch = choose_arch (snapshot);
  Walk walk = { .space = snapshot->space, .interrupted = true, .is_thorough = is_thorough };

  *cut = snapshot->arch_name ? KILN_CUT_NO_UNWIND_INFO : KILN_CUT_MISSING_BINARY;
  if (!arch || !read_registers (snapshot, arch, &walk.state))
    return 0;

  walk.followed = is_thorough                    ? arch->preserved
                  : arch->fp == KILN_NO_REGISTER ? 0
                                                 : UINT64_C (1) << arch->fp;

  uint64_t *values = walk.state.values, address = values[arch->pc];
  const KilnMapping *mapping = kiln_address_space_find (snapshot->space, address);
  bool left_signal_stack = false;
  uint64_t lost_registers = 0;
  size_t fetched = 0;
  for (uint32_t count = 1;; count++)
    {
      const KilnUnwindRule *rule =
          mapping && mapping->tables
              ? find_rule (unwinder, mapping->tables, kiln_mapping_get_offset (mapping, address))
              : find_jit_rule (unwinder, snapshot, arch, address);
      bool is_signal_frame = rule && rule->is_signal_frame;
      uint64_t sp = values[arch->sp];

      for (int i = 0; i < LINES_AHEAD_PER_FRAME && fetched < snapshot->upcoming.size;
           i++, fetched += 64)
        __builtin_prefetch (snapshot->upcoming.data + fetched);

      /* Nothing called the signal trampoline, so its "return address" is its own first byte. */
      frames[count - 1] = address + (is_signal_frame && !walk.interrupted);
      if (keys)
        keys[count - 1] = count > 1 ? make_key (unwinder, &walk.state) : KILN_NO_KEY;

      uint64_t known = walk.state.known;
      *cut = count == KILN_MAX_UNWOUND_FRAMES ? KILN_CUT_DEPTH
                                              : step (unwinder, &walk, mapping, address, rule);
      if (*cut != STEPPED)
        {
          if (*cut != OUTERMOST && snapshot->stack_size == 0)
            *cut = KILN_CUT_NO_USER_STACK;
          else if (*cut != OUTERMOST && left_signal_stack)
            *cut = KILN_CUT_SIGNAL_STACK;
          if (keys && lost_registers && *cut == KILN_CUT_STACK_SIZE)
            keys[count - 1] = KILN_NO_KEY;
          return count;
        }

      walk.callee = mapping;
      values[arch->pc] &= arch->address_mask;
      address = values[arch->pc] - !is_signal_frame;
      if (!mapping || address - mapping->start >= mapping->end - mapping->start)
        mapping = kiln_address_space_find (snapshot->space, address);

      /* Only an interrupted function can be without a frame, and only a handler on another stack.
       */
      bool advanced =
          is_signal_frame || values[arch->sp] > sp || (walk.interrupted && values[arch->sp] == sp);
      if (G_UNLIKELY (!mapping || !advanced
                      || (walk.interrupted && rule && rule->holds_only_at_calls
                          && !ends_call (mapping, address))))
        {
          *cut = values[arch->pc] == 0 && rule && rule->kind != KILN_RULE_NONE
                     ? OUTERMOST
                     : KILN_CUT_NO_UNWIND_INFO;
          return count;
        }
      walk.interrupted = is_signal_frame;
      left_signal_stack |= is_signal_frame && has_left_signal_stack (&walk.state, sp);
      lost_registers = known & ~walk.state.known & arch->preserved;
    }
}

uint32_t
kiln_unwinder_unwind (KilnUnwinder *unwinder,
                      const KilnStackCopy *snapshot,
                      uint64_t frames[KILN_MAX_UNWOUND_FRAMES],
                      KilnCut *cut)
{
  /* Few frames are based on another register. One that is stops the first walk. */
  uint32_t count = walk_stack (unwinder, snapshot, false, frames, NULL, cut);

  return *cut == KILN_CUT_NO_UNWIND_INFO ? walk_stack (unwinder, snapshot, true, frames, NULL, cut)
                                         : count;
}

uint32_t
kiln_unwinder_unwind_with_keys (KilnUnwinder *unwinder,
                                const KilnStackCopy *snapshot,
                                uint64_t frames[KILN_MAX_UNWOUND_FRAMES],
                                uint64_t keys[KILN_MAX_UNWOUND_FRAMES],
                                KilnCut *cut)
{
  return walk_stack (unwinder, snapshot, true, frames, keys, cut);
}

void
kiln_unwinder_prefetch_rule (KilnUnwinder *unwinder, uint64_t pc)
{
  const KilnMapping *mapping =
      &unwinder->recent[(pc >> RECENT_MAPPING_SHIFT) % N_RECENT_MAPPINGS].mapping;

  __builtin_prefetch (get_slot (unwinder, mapping->tables, kiln_mapping_get_offset (mapping, pc)));
}

const KilnUnwindRule *
kiln_unwinder_find_rule (KilnUnwinder *unwinder,
                         const KilnAddressSpace *space,
                         uint64_t pc,
                         const KilnArch **arch)
{
  RecentMapping *recent = &unwinder->recent[(pc >> RECENT_MAPPING_SHIFT) % N_RECENT_MAPPINGS];
  const KilnMapping *mapping = &recent->mapping;
  uint64_t serial = kiln_address_space_get_serial (space);

  *arch = NULL;
  if (G_UNLIKELY (pc - mapping->start >= mapping->end - mapping->start || recent->serial != serial))
    {
      if (!(mapping = kiln_address_space_find (space, pc)))
        return NULL;
      *recent =
          (RecentMapping){ serial, *mapping,
                           mapping->tables ? kiln_unwind_tables_get_arch (mapping->tables) : NULL };
    }
  *arch = recent->arch;
  return *arch ? find_rule (unwinder, mapping->tables, kiln_mapping_get_offset (mapping, pc))
               : NULL;
}

KilnCallerFinder *
kiln_unwinder_get_caller_finder (KilnUnwinder *unwinder)
{
  if (!unwinder->caller_finder)
    unwinder->caller_finder = kiln_caller_finder_new ();
  return unwinder->caller_finder;
}
