#include "annotate/kiln-disassembler.h"

#include <Zydis/Zydis.h>
#include <capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#define X86_WAIT 0x9b
#define MNEMONIC_WIDTH 7

struct _KilnDisassembler
{
  uint16_t machine;
  ZydisDecoder decoder;
  ZydisFormatter formatters[2];

  /* Capstone is loaded on demand: its relocations would slow every start of the programs. */
  void *library;
  csh handle;
  bool thumb;
  __typeof__ (cs_option) *set_option;
  __typeof__ (cs_disasm) *disassemble;
  __typeof__ (cs_free) *release;
  __typeof__ (cs_close) *close;
};

static void
init_zydis (KilnDisassembler *self)
{
  static const ZydisFormatterProperty unwanted[] = {
    ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,         ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
    ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
    ZYDIS_FORMATTER_PROP_IMM_PADDING,
  };
  bool wide = self->machine == EM_X86_64;

  ZydisDecoderInit (&self->decoder,
                    wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                    wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  for (size_t i = 0; i < G_N_ELEMENTS (self->formatters); i++)
    {
      ZydisFormatterInit (&self->formatters[i], i == KILN_SYNTAX_ATT ? ZYDIS_FORMATTER_STYLE_ATT
                                                                     : ZYDIS_FORMATTER_STYLE_INTEL);
      for (size_t j = 0; j < G_N_ELEMENTS (unwanted); j++)
        ZydisFormatterSetProperty (&self->formatters[i], unwanted[j], 0);
      ZydisFormatterSetProperty (&self->formatters[i], ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL,
                                 1);
    }
}

static bool
init_capstone (KilnDisassembler *self)
{
  self->library = dlopen ("libcapstone.so." G_STRINGIFY (CS_API_MAJOR), RTLD_LAZY | RTLD_NODELETE);
  if (!self->library)
    return false;

  __typeof__ (cs_open) *open = dlsym (self->library, "cs_open");
  self->set_option = dlsym (self->library, "cs_option");
  self->disassemble = dlsym (self->library, "cs_disasm");
  self->release = dlsym (self->library, "cs_free");
  self->close = dlsym (self->library, "cs_close");
  return open (self->machine == EM_ARM ? CS_ARCH_ARM : CS_ARCH_ARM64, CS_MODE_ARM, &self->handle)
         == CS_ERR_OK;
}

KilnDisassembler *
kiln_disassembler_new (uint16_t machine, GError **error)
{
  g_autoptr (KilnDisassembler) self = g_new0 (KilnDisassembler, 1);
  const char *problem = NULL;

  self->machine = machine;
  if (machine == EM_X86_64 || machine == EM_386)
    init_zydis (self);
  else if (machine != EM_AARCH64 && machine != EM_ARM)
    problem = _ ("Kiln can disassemble only x86, AArch64 and ARM code.");
  else if (!init_capstone (self))
    problem = _ ("Install the Capstone library to disassemble AArch64 and ARM code.");
  if (!problem)
    return g_steal_pointer (&self);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, problem);
  return NULL;
}

void
kiln_disassembler_free (KilnDisassembler *self)
{
  if (self->handle)
    self->close (&self->handle);
  g_clear_pointer (&self->library, dlclose);
  g_free (self);
}

/* ARM code is told from Thumb by its condition field, which mostly says "always". */
void
kiln_disassembler_enter (KilnDisassembler *self, const uint8_t *code, size_t size, uint64_t address)
{
  size_t n_words = MIN (size / 4, 64), n_always = 0;

  if (self->machine != EM_ARM)
    return;
  for (size_t i = 0; i < n_words; i++)
    n_always += code[4 * i + 3] >> 4 == 0xe;
  self->thumb = address % 4 != 0 || 2 * n_always <= n_words;
  self->set_option (self->handle, CS_OPT_MODE, self->thumb ? CS_MODE_THUMB : CS_MODE_ARM);
}

static void
set_text (KilnDecoded *decoded, const char *mnemonic, const char *operands)
{
  g_snprintf (decoded->text, sizeof decoded->text, "%-*s%s%s", *operands ? MNEMONIC_WIDTH - 1 : 0,
              mnemonic, *operands ? " " : "", operands);
}

/* Compilers, objdump and perf write "jne" where Zydis writes "jnz". */
static void
use_usual_condition (char *mnemonic)
{
  static const char *const stems[] = { "j", "set", "cmov" };
  static const char *const conditions[][2] = { { "z", "e" },   { "nz", "ne" }, { "nb", "ae" },
                                               { "nbe", "a" }, { "nl", "ge" }, { "nle", "g" } };

  for (size_t i = 0; i < G_N_ELEMENTS (stems); i++)
    for (size_t j = 0; j < G_N_ELEMENTS (conditions) && g_str_has_prefix (mnemonic, stems[i]); j++)
      if (g_str_equal (mnemonic + strlen (stems[i]), conditions[j][0]))
        g_stpcpy (mnemonic + strlen (stems[i]), conditions[j][1]);
}

static KilnFlow
get_x86_flow (const ZydisDecodedInstruction *instruction)
{
  switch (instruction->meta.category)
    {
    case ZYDIS_CATEGORY_COND_BR:
      return KILN_FLOW_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return instruction->mnemonic == ZYDIS_MNEMONIC_JMP ? KILN_FLOW_JUMP : KILN_FLOW_NEXT;
    case ZYDIS_CATEGORY_CALL:
      return KILN_FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
      return KILN_FLOW_RETURN;
    default:
      return KILN_FLOW_NEXT;
    }
}

/* The register that Zydis gives a long no-op means nothing. */
static void
drop_nop_register (char *text, KilnSyntax syntax)
{
  char *comma = strstr (text, ", ");

  if (comma && syntax == KILN_SYNTAX_INTEL)
    *comma = '\0';
  else if (comma)
    memmove (strchr (text, ' '), comma + 1, strlen (comma + 1) + 1);
}

static bool
decode_x86 (KilnDisassembler *self,
            const uint8_t *code,
            size_t size,
            uint64_t address,
            KilnSyntax syntax,
            KilnDecoded *decoded)
{
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  char text[sizeof decoded->text - MNEMONIC_WIDTH];

  /* Assemblers spell "fwait; fnstsw" and its kin as one instruction, "fstsw". */
  bool waits = code[0] == X86_WAIT
               && ZYAN_SUCCESS (ZydisDecoderDecodeFull (&self->decoder, code + 1, size - 1,
                                                        &instruction, operands))
               && g_str_has_prefix (ZydisMnemonicGetString (instruction.mnemonic), "fn")
               && instruction.mnemonic != ZYDIS_MNEMONIC_FNOP;
  if ((!waits
       && !ZYAN_SUCCESS (
           ZydisDecoderDecodeFull (&self->decoder, code, size, &instruction, operands)))
      || !ZYAN_SUCCESS (ZydisFormatterFormatInstruction (
          &self->formatters[syntax], &instruction, operands, instruction.operand_count_visible,
          text, sizeof text - 1, address, NULL)))
    return false;
  if (waits)
    memmove (text + 1, text + 2, strlen (text + 1));

  if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
    drop_nop_register (text, syntax);

  decoded->size = instruction.length + waits;
  decoded->flow = get_x86_flow (&instruction);
  decoded->has_target = decoded->flow != KILN_FLOW_NEXT && instruction.operand_count_visible > 0
                        && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE
                        && ZYAN_SUCCESS (ZydisCalcAbsoluteAddress (&instruction, operands, address,
                                                                   &decoded->target));

  for (uint8_t i = 0; i < instruction.operand_count_visible; i++)
    if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && operands[i].mem.base == ZYDIS_REGISTER_RIP)
      decoded->data_address = address + decoded->size + operands[i].mem.disp.value;

  char *last = strrchr (text, ' ');
  if (syntax == KILN_SYNTAX_ATT && last && !decoded->has_target && !strchr (text, '*')
      && (decoded->flow == KILN_FLOW_CALL || decoded->flow == KILN_FLOW_JUMP))
    {
      memmove (last + 2, last + 1, strlen (last));
      last[1] = '*';
    }

  char *rest = text + strcspn (text, " ");
  if (*rest)
    *rest++ = '\0';
  use_usual_condition (text);
  set_text (decoded, text, rest);
  return true;
}

static KilnFlow
get_arm_flow (const cs_insn *instruction)
{
  static const char *const calls[] = { "bl", "blr", "blx", NULL };
  static const char *const jumps[] = { "b", "br", "bx", NULL };
  static const char *const tests[] = { "cbz", "cbnz", "tbz", "tbnz", "beq", "bne", "bhs",
                                       "blo", "bmi",  "bpl", "bvs",  "bvc", "bhi", "bls",
                                       "bge", "blt",  "bgt", "ble",  NULL };
  g_autofree char *name = g_strdup (instruction->mnemonic);

  if (g_str_has_suffix (name, ".w"))
    name[strlen (name) - 2] = '\0';
  if (g_str_equal (name, "ret")
      || (g_str_equal (name, "bx") && g_str_equal (instruction->op_str, "lr"))
      || (g_str_equal (name, "pop") && strstr (instruction->op_str, "pc")))
    return KILN_FLOW_RETURN;
  if (g_str_has_prefix (name, "b.") || g_strv_contains (tests, name))
    return KILN_FLOW_CONDITIONAL;
  return g_strv_contains (calls, name)   ? KILN_FLOW_CALL
         : g_strv_contains (jumps, name) ? KILN_FLOW_JUMP
                                         : KILN_FLOW_NEXT;
}

static bool
decode_arm (KilnDisassembler *self,
            const uint8_t *code,
            size_t size,
            uint64_t address,
            KilnDecoded *decoded)
{
  cs_insn *instruction;

  if (self->disassemble (self->handle, code, MIN (size, 4), address, 1, &instruction) != 1)
    return false;
  decoded->size = instruction->size;
  decoded->flow = get_arm_flow (instruction);

  char *number = strrchr (instruction->op_str, '#');
  if (number && decoded->flow != KILN_FLOW_NEXT)
    {
      decoded->has_target = true;
      decoded->target = g_ascii_strtoull (number + 1, NULL, 0);
      memmove (number, number + 1, strlen (number));
    }
  set_text (decoded, instruction->mnemonic, instruction->op_str);
  self->release (instruction, 1);
  return true;
}

void
kiln_disassembler_decode (KilnDisassembler *self,
                          const uint8_t *code,
                          size_t size,
                          uint64_t address,
                          KilnSyntax syntax,
                          KilnDecoded *decoded)
{
  decoded->has_target = false;
  decoded->target = decoded->data_address = 0;
  if (self->handle ? decode_arm (self, code, size, address, decoded)
                   : decode_x86 (self, code, size, address, syntax, decoded))
    return;
  decoded->size = MIN (size, !self->handle ? 1U : self->thumb ? 2U : 4U);
  decoded->flow = KILN_FLOW_INVALID;
  set_text (decoded, ".byte", "");
  for (uint32_t i = 0; i < decoded->size; i++)
    g_snprintf (decoded->text + strlen (decoded->text), 8, "%s0x%02x", i ? ", " : "  ", code[i]);
}
