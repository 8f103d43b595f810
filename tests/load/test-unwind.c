/* Stacks that a timer cannot be made to hit: those of other CPUs, from a program that samples
 * itself under qemu-user, and those inside a PLT stub. */
#include "test-synthetic.h"

#define FREESTANDING                                                                               \
  " -O2 -g -nostdlib -static -fno-pic -ffreestanding -fno-stack-protector "                        \
  "-fasynchronous-unwind-tables "
#define CLANG "clang -fuse-ld=lld -Wl,--build-id" FREESTANDING
#define AARCH64 CLANG "--target=aarch64-linux-gnu "
#define ARM CLANG "--target=armv7a-linux-gnueabihf -g0 -funwind-tables "
#define CALLERS "_start;root;recurse;recurse;recurse;realigned"
#define STACK_SIZE 4096

typedef struct
{
  const char *name;
  const char *compiler;
  const char *emulator;
  const char *kernel; /* as in uname -m */
  unsigned word_size, n_registers;
} Target;

static const Target targets[] = {
  { "aarch64", AARCH64 "-fomit-frame-pointer", "qemu-aarch64", "aarch64", 8, 33 },
  { "aarch64-signed", AARCH64 "-march=armv8.3-a -mbranch-protection=pac-ret+leaf",
    "qemu-aarch64 -cpu max", "aarch64", 8, 33 },
  { "arm-exidx", ARM "-marm", "qemu-arm", "armv7l", 4, 16 },
  { "thumb-exidx", ARM "-mthumb -fomit-frame-pointer", "qemu-arm", "armv7l", 4, 16 },
  { "riscv", CLANG "--target=riscv64-linux-gnu -mno-relax", "qemu-riscv64", "riscv64", 8, 32 },
  { "i386", "gcc -m32" FREESTANDING, "qemu-i386", "x86_64", 4, 16 },
  { "i386-unnamed", CLANG "--target=i386-linux-gnu", "qemu-i386", NULL, 4, 16 },
};

/* Returns: (transfer full) (nullable): what the program wrote. */
static GBytes *
run_program (const TestWorkspace *workspace, const Target *target)
{
  g_autofree char *check =
      g_strdup_printf ("%s -version && echo 'void _start (void) {}' | %s -c -x c - -o empty.o",
                       target->emulator, target->compiler);
  g_autofree char *path = test_workspace_path (workspace, "samples");
  g_autoptr (GFile) file = g_file_new_for_path (path);

  if (!test_workspace_require (workspace, "qemu-user and a compiler for this CPU", check))
    return NULL;
  test_workspace_run (workspace,
                      "%s $TESTS/load/programs/captured.c -o program && %s program > samples",
                      target->compiler, target->emulator);
  return g_file_load_bytes (file, NULL, NULL, NULL);
}

static void
read_registers (const Target *target, const uint8_t *sample, uint64_t registers[33])
{
  memset (registers, 0, 33 * sizeof *registers);
  for (unsigned i = 0; i < 33; i++)
    memcpy (&registers[i], sample + i * target->word_size, target->word_size);
}

static void
test_unwind (gconstpointer data)
{
  const Target *target = data;
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GBytes) samples = run_program (workspace, target);
  const PdEvent event = { .name = "cycles",
                          .sample_type = PD_SAMPLE_REGS_USER | PD_SAMPLE_STACK_USER,
                          .sample_regs_user = (UINT64_C (1) << target->n_registers) - 1 };
  size_t stride = 33 * target->word_size + STACK_SIZE;
  bool has_signature = false;
  TestSynthetic file;

  if (!samples)
    return;
  test_synthetic_begin (&file, workspace, &event, 0);
  file.info.arch = (char *) target->kernel;
  test_synthetic_map_program (&file, "program");
  for (size_t at = 0; at < g_bytes_get_size (samples); at += stride)
    {
      const uint8_t *sample = g_bytes_get_region (samples, stride, at, 1);
      uint64_t registers[33];

      read_registers (target, sample, registers);
      has_signature |= registers[30] >> 48 != 0;
      test_synthetic_sample (
          &file, 0, PD_MISC_USER,
          (PdSample){
              .user_registers = { target->word_size / 4,
                                  pd_words_from_array (registers, target->n_registers) },
              .stack = { sample + stride - STACK_SIZE, STACK_SIZE },
          });
    }

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, CALLERS ";leaf\n" CALLERS);
  /* A signature has seven bits, and so is all zero now and then. */
  g_test_message ("Return addresses %s signed", has_signature ? "were" : "were not");
}

/* A chain of frame pointers passes over the caller of a leaf, which is in the link register. */
static void
test_link_register (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  g_autoptr (GBytes) samples = run_program (workspace, &targets[0]);
  const PdEvent event = { .name = "cycles",
                          .sample_type = PD_SAMPLE_CALLCHAIN | PD_SAMPLE_REGS_USER,
                          .sample_regs_user = 1 << 30 };
  TestSynthetic file;

  if (!samples)
    return;
  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_program (&file, "program");
  for (size_t at = 0; at < g_bytes_get_size (samples); at += 33 * 8 + STACK_SIZE)
    {
      uint64_t registers[33];

      read_registers (&targets[0], g_bytes_get_region (samples, 1, at, 1), registers);
      test_synthetic_sample (&file, 0, PD_MISC_USER,
                             (PdSample){ .ip = registers[32],
                                         .callchain = TEST_WORDS (PD_CONTEXT_USER, registers[32]),
                                         .user_registers = { 2, TEST_WORDS (registers[30]) } });
    }

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "realigned;leaf\nrealigned");
}

/* The kernel gives the link register, and then the return address that the next frame holds. */
static void
test_power_chains (void)
{
  enum
  {
    LEAF = 0x10000000,
    SAVING = 0x10000010,
    SAVED = 0x10000018,
    OUTER = 0x10000024,
    ROOT = 0x10000034
  };
  static const uint64_t chains[][5] = {
    { PD_CONTEXT_USER, LEAF, OUTER, ROOT },
    { PD_CONTEXT_USER, SAVING + 4, OUTER, SAVED, ROOT },
    { PD_CONTEXT_USER, SAVED + 4, SAVED, OUTER, ROOT },
    { PD_CONTEXT_USER, SAVED + 4, OUTER, OUTER, ROOT },
  };
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  TestSynthetic file;

  test_workspace_write (
      workspace, "program.s",
      ".macro function name, code:vararg\n.balign 16\n.type \\name, @function\n\\name: "
      ".cfi_startproc\n"
      "\\code\n.cfi_endproc\n.size \\name, . - \\name\n.endm\n"
      ".macro save\nstdu 1, -32(1)\n.cfi_def_cfa_offset 32\nstd 0, 48(1)\n.cfi_offset lr, "
      "16\nnop\nnop\n.endm\n"
      "function leaf, nop\nfunction saver, save\nfunction outer, nop\nfunction _start, nop\n");
  if (!test_workspace_require (
          workspace, "clang and lld for POWER",
          CLANG "--target=powerpc64le-linux-gnu -Wl,-Ttext=0x10000000 program.s -o program"))
    return;
  test_synthetic_begin (&file, workspace, NULL, 0);
  file.info.arch = "ppc64le";
  test_synthetic_map_program (&file, "program");
  for (size_t i = 0; i < G_N_ELEMENTS (chains); i++)
    test_synthetic_sample (
        &file, 0, PD_MISC_USER,
        (PdSample){ .ip = chains[i][1], .callchain = pd_words_from_array (chains[i], 5) });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (
      profile, "_start;outer;leaf\n_start;outer;saver\n_start;outer;saver\n_start;outer;saver");
}

/* A lazily bound stub is a jump, a push and a jump. Its rule is an expression of the address. */
static void
test_plt (void)
{
  g_autoptr (TestWorkspace) workspace = test_workspace_new ();
  const PdEvent event = { .name = "cycles",
                          .sample_type = PD_SAMPLE_REGS_USER | PD_SAMPLE_STACK_USER,
                          .sample_regs_user = 3 << 7 };
  TestSynthetic file;

  if (!test_workspace_require (workspace, "x86-64", "test $(uname -m) = x86_64"))
    return;
  test_workspace_run (
      workspace,
      "gcc -O2 -no-pie -fcf-protection=none -Wl,-z,lazy $TESTS/load/programs/inlines.c -o program");

  g_autofree char *addresses = test_workspace_output (
      workspace, "objdump -d program | awk '/<(puts@plt|main)>:/ { print $1 }'");
  char *next;
  uint64_t stub = g_ascii_strtoull (addresses, &next, 16);
  const uint64_t stack[] = { 0, g_ascii_strtoull (next, NULL, 16) + 1 };
  test_synthetic_begin (&file, workspace, &event, 0);
  test_synthetic_map_program (&file, "program");
  for (int pushed = 0; pushed < 2; pushed++)
    test_synthetic_sample (
        &file, 0, PD_MISC_USER,
        (PdSample){
            .user_registers = { 2, TEST_WORDS (0x7000000, stub + 6 + 5 * pushed) },
            .stack = { (const uint8_t *) &stack[!pushed], (1 + pushed) * sizeof *stack },
        });

  g_autoptr (KilnProfile) profile = test_synthetic_load (&file, NULL);
  test_assert_stacks (profile, "[truncated];main;puts@plt\n[truncated];main;puts@plt");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      g_autofree char *path = g_strconcat ("/unwind/foreign/", targets[i].name, NULL);
      g_test_add_data_func (path, &targets[i], test_unwind);
    }
  g_test_add_func ("/unwind/link-register", test_link_register);
  g_test_add_func ("/unwind/power-chains", test_power_chains);
  g_test_add_func ("/unwind/plt", test_plt);
  return g_test_run ();
}
