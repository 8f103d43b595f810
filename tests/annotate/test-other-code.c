/* Code that is not an ordinary program of this machine: a kernel, JIT code, and AArch64. */
#include <elf.h>
#include <time.h>

#include "analysis/kiln-names.h"
#include "annotate/kiln-annotation.h"
#include "test-synthetic.h"

#define KERNEL UINT64_C (0xffffffff9a000000)

/* @expected has each instruction's samples and text. */
static void
assert_listing (TestSynthetic *file,
                const KilnLoadOptions *options,
                const char *name,
                const char *expected)
{
  g_autoptr (KilnProfile) profile = test_synthetic_load (file, options);
  g_autoptr (KilnQuery) query = kiln_query_new ();
  g_autoptr (KilnAnalysis) analysis = kiln_analysis_new (profile, query, NULL);
  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (profile, &options->paths);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  uint32_t function = kiln_function_find (profile, name, false, &error);

  g_assert_no_error (error);
  g_autoptr (KilnAnnotation) annotation =
      kiln_annotation_new (codebase, analysis, function, KILN_SYNTAX_ATT, NULL, &error);
  g_assert_no_error (error);
  for (uint32_t i = 0; i < annotation->n_instructions; i++)
    {
      const KilnInstruction *row = &annotation->instructions[i];
      g_autofree char *code = kiln_format_instruction (row->text, row->target_name);

      g_string_append_printf (text, "%u %s;", (unsigned) row->cost.self.samples, code);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_kernel (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "vmlinux");
  TestSynthetic file;

  test_workspace_write (workspace, "kernel.s",
                        ".text\n.globl _text\n_text: .skip 64\nidle: ret\nschedule: push "
                        "%rbx\ncall idle\nret\n.size schedule, 7\n");
  if (!test_workspace_require (
          workspace, "an x86-64 assembler",
          "as kernel.s -o kernel.o && ld -e _text -Ttext=0xffffffff81000000 kernel.o -o vmlinux"))
    return;
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 128, KERNEL, "[kernel.kallsyms]_text");
  test_synthetic_hit (&file, KERNEL + 66);
  assert_listing (&file, &(KilnLoadOptions){ .paths.vmlinux = path }, "schedule",
                  "0 push   %rbx;1 call   idle;0 ret;");
}

static void
test_kernel_module (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "odd.ko");
  TestSynthetic file;

  test_workspace_write (
      workspace, "odd.s",
      ".text\nplay: call kfree\nincl count(%rip)\njmp rare\n.section .text.rare, \"ax\"\n"
      "nop\nrare: ret\n.data\n.type count, @object\ncount: .long 0\n.size count, 4\n");
  if (!test_workspace_require (workspace, "an x86-64 assembler",
                               "as odd.s -o odd.o && ld -r --build-id=0xabcd odd.o -o odd.ko"))
    return;
  test_synthetic_begin (&file, workspace, NULL, 0);
  pd_writer_add_build_id (file.writer, path, &(PdBuildId){ 2, { 0xab, 0xcd } }, true);
  test_synthetic_map (&file, PD_MISC_KERNEL, KERNEL, 128, 0, path);
  test_synthetic_hit (&file, KERNEL + 5);
  assert_listing (&file, &(KilnLoadOptions){ 0 }, "play",
                  "0 call   kfree;1 inc    (%rip)  # count;0 jmp    rare;");
}

/* The call's target is not in the dump, so it must get no name and no address. */
static void
test_jit_dump (void)
{
  const struct
  {
    uint32_t header[6];
    uint64_t time, flags;
    uint32_t type, size;
    uint64_t load_time;
    uint32_t pid, tid;
    uint64_t address, code_address, code_size, serial;
    char name_and_code[16];
  } dump = { { 0x4a695444, 1, 40, EM_X86_64, 0, 1 },  0, 0, 0, 72, 1, 1, 1, 0x1000, 0x1000, 7, 1,
             "compiled\0\x53\xe8\x00\x01\x00\x00\xc3" };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "jit-1.dump");
  TestSynthetic file;

  g_assert_true (g_file_set_contents (path, (const char *) &dump, sizeof dump, NULL));
  test_synthetic_begin (
      &file, workspace,
      &(PdEvent){ "cycles", .flags = PD_ATTR_USE_CLOCKID, .clockid = CLOCK_MONOTONIC }, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x1000, 0x8000, 0, "//anon");
  test_synthetic_map (&file, PD_MISC_USER, 0x90000, 0x1000, 0, path);
  test_synthetic_hit (&file, 0x1006);
  assert_listing (&file, &(KilnLoadOptions){ 0 }, "compiled",
                  "0 push   %rbx;0 call   .+0x105;1 ret;");
}

static void
test_aarch64 (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autofree char *path = test_workspace_path (workspace, "program");
  TestSynthetic file;

  test_workspace_write (workspace, "a.s",
                        ".globl _start\n.type leaf, %function\nleaf: ret\n.type _start, "
                        "%function\n_start: bl leaf\ncbnz x0, _start\nret\n.size _start, 12\n");
  if (!test_workspace_require (
          workspace, "an AArch64 assembler",
          "aarch64-linux-gnu-as a.s -o a.o && aarch64-linux-gnu-ld -Ttext=0x410000 a.o -o program"))
    return;
  test_synthetic_begin (&file, workspace, NULL, 0);
  test_synthetic_map (&file, PD_MISC_USER, 0x410000, 0x1000, 0x10000, path);
  test_synthetic_hit (&file, 0x410008);
  assert_listing (&file, &(KilnLoadOptions){ 0 }, "_start",
                  "0 bl     leaf;1 cbnz   x0, 0x410004;0 ret;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/other-code/kernel", test_kernel);
  g_test_add_func ("/other-code/kernel-module", test_kernel_module);
  g_test_add_func ("/other-code/jit-dump", test_jit_dump);
  g_test_add_func ("/other-code/aarch64", test_aarch64);
  return g_test_run ();
}
