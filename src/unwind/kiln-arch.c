#include "unwind/kiln-arch.h"

#include <elf.h>

#define NONE KILN_NO_REGISTER
#define BIT(n) (UINT64_C (1) << (n))
#define BITS(first, last) (BIT ((last) + 1) - BIT (first))
#define ONE_TO_15 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define ONE_TO_31 ONE_TO_15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

static const KilnArch arches[] = {
  {
      .machine = EM_X86_64,
      .word_size = 8,
      .n_registers = 17,
      .pc = 16,
      .sp = 7,
      .fp = 6,
      .link = NONE,
      .preserved = BIT (3) | BIT (6) | BITS (12, 15),
      .address_mask = UINT64_MAX,
      .frame_fp = 0,
      .frame_return = 8,
      .frame_sp = 16,
      .frame_gives_sp = true,
      .context_start_code =
          UINT64_C (0x48243c8b48dc8948), /* mov %rbx,%rsp; mov (%rsp),%rdi; test */
      .n_perf_registers = 24,
      .from_perf = { 0,    3,    2,    1,    4, 5, 6,  7,  16, NONE, NONE, NONE,
                     NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15 },
  },
  {
      .machine = EM_386,
      .word_size = 4,
      .n_registers = 9,
      .pc = 8,
      .sp = 4,
      .fp = 5,
      .link = NONE,
      .preserved = BIT (3) | BITS (5, 7),
      .address_mask = UINT32_MAX,
      .frame_fp = 0,
      .frame_return = 4,
      .frame_sp = 8,
      .frame_gives_sp = true,
      .n_perf_registers = 9,
      .from_perf = { 0, 3, 1, 2, 6, 7, 5, 4, 8 },
  },
  {
      .machine = EM_AARCH64,
      .word_size = 8,
      .n_registers = 33,
      .pc = 32,
      .sp = 31,
      .fp = 29,
      .link = 30,
      .preserved = BITS (19, 29),
      .address_mask = BITS (0, 47),
      .frame_fp = 0,
      .frame_return = 8,
      .frame_sp = 16,
      .sigreturn_code = UINT64_C (0xd4000001d2801168), /* mov x8, #139; svc #0 */
      .sigreturn_registers = 312,
      .n_perf_registers = 33,
      .from_perf = { 0, ONE_TO_31, 32 },
  },
  {
      .machine = EM_ARM,
      .word_size = 4,
      .n_registers = 16,
      .pc = 15,
      .sp = 13,
      .fp = NONE,
      .link = 14,
      .preserved = BITS (4, 11),
      .address_mask = BITS (1, 31), /* bit 0 marks Thumb code */
      .n_perf_registers = 16,
      .from_perf = { 0, ONE_TO_15 },
  },
  {
      .machine = EM_RISCV,
      .word_size = 8,
      .n_registers = 33,
      .pc = 32,
      .sp = 2,
      .fp = 8,
      .link = 1,
      .preserved = BITS (8, 9) | BITS (18, 27),
      .address_mask = UINT64_MAX,
      .frame_fp = -16,
      .frame_return = -8,
      .frame_sp = 0,
      .frame_gives_sp = true,
      .n_perf_registers = 32,
      .from_perf = { 32, ONE_TO_31 },
  },
  /* Its tables are read only to tidy the kernel's call chains. */
  {
      .machine = EM_PPC64,
      .word_size = 8,
      .n_registers = 34,
      .pc = 32,
      .sp = 1,
      .fp = NONE,
      .link = 33,
      .link_column = 65,
      .address_mask = UINT64_MAX,
  },
};

const KilnArch *
kiln_arch_for_machine (uint16_t machine)
{
  for (size_t i = 0; i < G_N_ELEMENTS (arches); i++)
    if (arches[i].machine == machine)
      return &arches[i];
  return NULL;
}

const KilnArch *
kiln_arch_for_name (const char *name, bool is_32_bit)
{
  if (!name)
    return NULL;
  if (g_str_has_prefix (name, "x86") || (name[0] == 'i' && g_str_has_suffix (name, "86")))
    return kiln_arch_for_machine (is_32_bit ? EM_386 : EM_X86_64);
  if (g_str_has_prefix (name, "aarch64") || g_str_has_prefix (name, "arm"))
    return kiln_arch_for_machine (is_32_bit ? EM_ARM : EM_AARCH64);
  return g_str_equal (name, "riscv64") ? kiln_arch_for_machine (EM_RISCV) : NULL;
}
