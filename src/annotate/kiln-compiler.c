#include "annotate/kiln-compiler.h"

#define MAX_INSTRUCTIONS 400
/* In bytes. */
#define MAX_SPIN_LOOP 24
#define MAX_SEARCHED 65536
/* Unoptimised code keeps every variable on the stack, so this share of it goes there. */
#define MIN_STACK_PERCENT 25

static bool
has_any (const char *text, const char *const *parts)
{
  while (*parts && !strstr (text, *parts))
    parts++;
  return *parts;
}

#define HAS_ANY(text, ...) has_any ((text), (const char *const[]){ __VA_ARGS__, NULL })

/* The last -O counts, and none means -O0. */
static bool
options_are_unoptimised (const char *producer)
{
  const char *level = g_strrstr (producer, " -O");

  return !level || level[3] == '0';
}

/* Only an optimiser aligns loops, or keeps variables in the registers that survive a call. */
static bool
shows_optimiser (const char *text)
{
  return HAS_ANY (text, "nopw", "nopl", "%r12", "%r13", "%r14", "%r15", " x19", " w19", " x20",
                  " w20");
}

static bool
decode (const KilnCode *code, uint64_t address, KilnDecoded *decoded)
{
  size_t size;
  const uint8_t *bytes = kiln_dso_get_code (code->dso, address, &size);

  if (bytes && size > 0)
    kiln_disassembler_decode (code->disassembler, bytes, size, address, KILN_SYNTAX_ATT, decoded);
  return bytes && size > 0;
}

static bool
looks_unoptimised (const KilnCode *code, const KilnSymbol *symbol, bool is_rust)
{
  uint32_t n_instructions = 0, n_on_stack = 0;
  KilnDecoded decoded;

  for (uint64_t address = symbol->address;
       address - symbol->address < symbol->size && n_instructions < MAX_INSTRUCTIONS;
       address += decoded.size, n_instructions++)
    {
      if (!decode (code, address, &decoded) || shows_optimiser (decoded.text))
        return false;
      /* GCC and Clang then use a frame pointer on x86, and rustc does not. */
      n_on_stack += HAS_ANY (decoded.text, "(%rbp)", "(%ebp)", "[x29, #-")
                    || (is_rust && strstr (decoded.text, "(%rsp)"))
                    || (strstr (decoded.text, "[sp") && !HAS_ANY (decoded.text, "stp", "ldp"));
    }
  return n_on_stack > 0 && n_on_stack * 100 >= n_instructions * MIN_STACK_PERCENT;
}

bool
kiln_codebase_is_unoptimised (KilnCodebase *self, uint32_t address)
{
  const KilnAddress *row = &self->profile->addresses[address];

  if (!self->profile->binaries[row->binary].code_path)
    return false;

  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (self);
  const KilnCode *code = kiln_codebase_open (self, row->binary, NULL);
  if (!code)
    return false;

  const char *producer = kiln_symbolizer_get_producer (code->symbolizer, row->address);
  if (producer && g_str_has_prefix (producer, "Go "))
    return strstr (producer, " -N") != NULL;
  if (producer && g_str_has_prefix (producer, "GNU AS"))
    return false;
  /* The unit that link-time optimisation makes may have no -O of its own. */
  if (producer && strstr (producer, " -") && !strstr (producer, "GIMPLE"))
    return options_are_unoptimised (producer);

  const KilnSymbol *symbol = kiln_code_enter (code, row->address);
  return symbol && symbol->name
         && looks_unoptimised (code, symbol,
                               g_str_has_prefix (symbol->name, "_R")
                                   || g_pattern_match_simple ("_ZN*17h*E*", symbol->name));
}

KilnIdiom
kiln_codebase_find_idiom (KilnCodebase *self, uint32_t address)
{
  const KilnAddress *row = &self->profile->addresses[address];

  if (self->profile->binaries[row->binary].kind != KILN_BINARY_USER
      || !self->profile->binaries[row->binary].code_path || row->symbol_offset > MAX_SEARCHED)
    return KILN_IDIOM_NONE;

  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (self);
  const KilnCode *code = kiln_codebase_open (self, row->binary, NULL);
  const KilnSymbol *symbol = code ? kiln_code_enter (code, row->address) : NULL;
  uint64_t spin = 0; /* the last instruction that only a lock has */
  KilnDecoded decoded;

  if (!symbol)
    return KILN_IDIOM_NONE;
  for (uint64_t at = symbol->address;
       at < row->address + MAX_SPIN_LOOP && decode (code, at, &decoded); at += decoded.size)
    {
      /* A sample often falls on the instruction after the slow one. */
      if (g_pattern_match_simple ("rep*movs*", decoded.text)
          && (at == row->address || at + decoded.size == row->address))
        return KILN_IDIOM_COPY;
      if (g_str_has_prefix (decoded.text, "pause")
          || g_pattern_match_simple ("xchg*(*", decoded.text))
        spin = at;
      if (decoded.flow == KILN_FLOW_CONDITIONAL && decoded.target <= MIN (spin, row->address)
          && row->address <= at && at - decoded.target <= MAX_SPIN_LOOP)
        return KILN_IDIOM_SPIN;
    }
  return KILN_IDIOM_NONE;
}
