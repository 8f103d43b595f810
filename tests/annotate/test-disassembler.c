#include <elf.h>

#include "annotate/kiln-codebase.h"
#include "annotate/kiln-tokens.h"
#include "test-workspace.h"

static void
test_glibc_boundaries (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();

  if (!test_workspace_require (workspace, "objdump and glibc",
                               "cp -L \"$(cc -print-file-name=libc.so.6)\" libc && objdump -f libc "
                               "| grep -qE 'x86-64|aarch64'"))
    return;

  g_autofree char *path = test_workspace_path (workspace, "libc");
  g_autofree char *id = g_strchomp (
      test_workspace_output (workspace, "readelf -n libc | sed -n 's/.*Build ID: //p'"));
  g_autofree char *listing =
      test_workspace_output (workspace, "objdump -dz --no-show-raw-insn libc | sed -nE 's/^ "
                                        "*([0-9a-f]+):\\t.*/\\1/p; s/^Disassembly.*/0/p'");
  g_autoptr (KilnDso) dso =
      kiln_dso_reopen (&(KilnBinary){ "libc", path, id, .code_path = path }, NULL, NULL);
  g_autoptr (KilnDisassembler) disassembler =
      kiln_disassembler_new (kiln_dso_get_machine (dso), NULL);
  uint64_t next = 0;
  uint32_t count = 0;

  for (char *rest = listing; *rest; rest++)
    {
      uint64_t address = g_ascii_strtoull (rest, &rest, 16);
      KilnDecoded decoded = { 0 };
      size_t size;

      if (next && address)
        g_assert_cmphex (next, ==, address);
      if (address)
        {
          const uint8_t *code = kiln_dso_get_code (dso, address, &size);

          kiln_disassembler_decode (disassembler, code, size, address, count++ % 2, &decoded);
          g_assert_true (decoded.flow != KILN_FLOW_INVALID
                         || kiln_dso_get_machine (dso) != EM_X86_64);
        }
      next = address + decoded.size;
    }
  g_test_message ("%u instructions", count);
  g_assert_cmpuint (count, >, 100000);
}

static void
test_text (void)
{
  static const struct
  {
    uint16_t machine;
    KilnSyntax syntax;
    const char *code;
    uint32_t size;
    KilnFlow flow;
    uint64_t target;
    const char *text;
  } cases[] = {
    { EM_X86_64, KILN_SYNTAX_ATT, "\x48\x8b\x47\x08", 4, KILN_FLOW_NEXT, 0,
      "mov    0x8(%rdi), %rax" },
    { EM_X86_64, KILN_SYNTAX_INTEL, "\x48\x8b\x47\x08", 4, KILN_FLOW_NEXT, 0,
      "mov    rax, [rdi+0x8]" },
    { EM_X86_64, KILN_SYNTAX_ATT, "\x75\x0e", 2, KILN_FLOW_CONDITIONAL, 0x1010, "jne    0x1010" },
    { EM_X86_64, KILN_SYNTAX_ATT, "\xff\xd0", 2, KILN_FLOW_CALL, 0, "call   *%rax" },
    { EM_X86_64, KILN_SYNTAX_ATT, "\x9b\xdf\xe0", 3, KILN_FLOW_NEXT, 0, "fstsw  %ax" },
    { EM_X86_64, KILN_SYNTAX_ATT, "\x06", 1, KILN_FLOW_INVALID, 0, ".byte  0x06" },
    { EM_X86_64, KILN_SYNTAX_ATT, "\x0f\x1f\x00", 3, KILN_FLOW_NEXT, 0, "nop    (%rax)" },
    { EM_386, KILN_SYNTAX_ATT, "\x40", 1, KILN_FLOW_NEXT, 0, "inc    %eax" },
    { EM_AARCH64, KILN_SYNTAX_ATT, "\x20\x00\x02\x8b", 4, KILN_FLOW_NEXT, 0, "add    x0, x1, x2" },
    { EM_AARCH64, KILN_SYNTAX_ATT, "\x04\x00\x00\x94", 4, KILN_FLOW_CALL, 0x1010, "bl     0x1010" },
    { EM_AARCH64, KILN_SYNTAX_ATT, "\x80\x00\x18\x36", 4, KILN_FLOW_CONDITIONAL, 0x1010,
      "tbz    w0, #3, 0x1010" },
    { EM_ARM, KILN_SYNTAX_ATT, "\x1e\xff\x2f\xe1", 4, KILN_FLOW_RETURN, 0, "bx     lr" },
    { EM_ARM, KILN_SYNTAX_ATT, "\x06\xd1", 2, KILN_FLOW_CONDITIONAL, 0x1010, "bne    0x1010" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KilnDisassembler) disassembler = kiln_disassembler_new (cases[i].machine, NULL);
      const uint8_t *code = (const uint8_t *) cases[i].code;
      KilnDecoded decoded;

      kiln_disassembler_enter (disassembler, code, cases[i].size, 0x1000);
      kiln_disassembler_decode (disassembler, code, cases[i].size, 0x1000, cases[i].syntax,
                                &decoded);
      g_assert_cmpstr (decoded.text, ==, cases[i].text);
      g_assert_cmpuint (decoded.size, ==, cases[i].size);
      g_assert_cmpint (decoded.flow, ==, cases[i].flow);
      g_assert_cmphex (decoded.target, ==, cases[i].target);
    }
}

static void
test_tokens (void)
{
  static const struct
  {
    KilnLexer lexer;
    const char *text, *kinds;
  } cases[] = {
    { KILN_LEXER_ASSEMBLY, "lock   add $0x1, 0x8(%rdi)", "k.k.l.l.r." },
    { KILN_LEXER_SOURCE, "return iffy + \"/*\\\"\" /* if */ 1 // if", "k...l.c.l.c" },
    { KILN_LEXER_COMMENT, "if */ if", "c.k" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) kinds = g_string_new (NULL);
      KilnToken token;

      for (size_t offset = 0, length;
           (length = kiln_read_token (cases[i].lexer, cases[i].text, offset, &token));
           offset += length)
        g_string_append_c (kinds, ".krlc"[token]);
      g_assert_cmpstr (kinds->str, ==, cases[i].kinds);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/disassembler/text", test_text);
  g_test_add_func ("/disassembler/tokens", test_tokens);
  g_test_add_func ("/disassembler/glibc-boundaries", test_glibc_boundaries);
  return g_test_run ();
}
