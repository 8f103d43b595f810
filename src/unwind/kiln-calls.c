#include "unwind/kiln-calls.h"

#define X86_CALL 0xe8
#define X86_JUMP 0xe9
#define X86_SHORT_JUMP 0xeb
#define X86_INDIRECT 0xff
#define X86_CALL_RIP 0x15 /* each after X86_INDIRECT */
#define X86_JUMP_RIP 0x25
#define X86_TWO_BYTES 0x0f
#define X86_BND 0xf2
#define X86_ENDBR 0xf30f1e
#define X86_LONGEST_CALL 7

static bool
is_x86 (const KilnElf *file)
{
  return file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386;
}

static KilnBytes
read_code (const KilnElf *file, uint64_t start, uint64_t end)
{
  return kiln_bytes_slice (kiln_elf_read_address (file, start), 0, end > start ? end - start : 0);
}

static int32_t
get_displacement (const uint8_t *bytes)
{
  int32_t value;

  memcpy (&value, bytes, sizeof value);
  return GINT32_FROM_LE (value);
}

/* Returns: the length of the indirect call that starts @code, or 0. */
static size_t
measure_indirect_call (const uint8_t *code, size_t size)
{
  if (size < 2 || code[0] != X86_INDIRECT || (code[1] >> 3 & 7) != 2)
    return 0;

  unsigned mode = code[1] >> 6, operand = code[1] & 7;
  bool has_index = mode != 3 && operand == 4;
  if (has_index && size < 3)
    return 0;

  bool has_address = mode == 0 && (has_index ? code[2] & 7 : operand) == 5;
  size_t length = 2 + has_index + (mode == 1 ? 1 : mode == 2 || has_address ? 4 : 0);
  return length <= size ? length : 0;
}

/* Decodes the instruction that starts @code and is at @address. */
static inline KilnCall
decode_x86 (const KilnElf *file, const uint8_t *code, size_t size, uint64_t address)
{
  if (size >= 5 && (code[0] == X86_CALL || code[0] == X86_JUMP))
    return (KilnCall){ KILN_CALL_DIRECT, code[0] == X86_JUMP,
                       address + 5 + get_displacement (code + 1), address + 5 };
  if (size >= 6 && code[0] == X86_TWO_BYTES && code[1] >> 4 == 8) /* a conditional jump */
    return (KilnCall){ KILN_CALL_DIRECT, true, address + 6 + get_displacement (code + 2),
                       address + 6 };
  if (size >= 2 && code[0] == X86_SHORT_JUMP)
    return (KilnCall){ KILN_CALL_DIRECT, true, address + 2 + (int8_t) code[1], address + 2 };
  if (size >= 6 && code[0] == X86_INDIRECT && (code[1] == X86_CALL_RIP || code[1] == X86_JUMP_RIP)
      && file->header.e_machine == EM_X86_64)
    return (KilnCall){ KILN_CALL_THROUGH_SLOT, code[1] == X86_JUMP_RIP,
                       address + 6 + get_displacement (code + 2), address + 6 };

  size_t length = measure_indirect_call (code, size);
  return (KilnCall){ length ? KILN_CALL_INDIRECT : KILN_CALL_NONE, false, 0, address + length };
}

static KilnCall
get_x86_call_before (const KilnElf *file, uint64_t address)
{
  /* The longer forms are less likely to be chance. */
  static const size_t lengths[] = { 5, 6, 7, 4, 3, 2 };

  for (size_t i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      KilnBytes code = read_code (file, address - lengths[i], address);
      KilnCall call = decode_x86 (file, code.data, code.size, address - lengths[i]);

      if (call.end == address && !call.is_jump
          && (call.kind != KILN_CALL_DIRECT || kiln_elf_read_address (file, call.target).size > 0))
        return call;
    }
  return (KilnCall){ KILN_CALL_NONE };
}

static bool
is_arm_call (uint32_t word)
{
  return (word & 0xc000f800) == 0xc000f000     /* Thumb's bl and blx */
         || (word & 0xff870000) == 0x47800000  /* Thumb's blx with a register */
         || (word & 0x0f000000) == 0x0b000000  /* bl */
         || (word & 0xfe000000) == 0xfa000000  /* blx */
         || (word & 0x0ffffff0) == 0x012fff30; /* blx with a register */
}

KilnCall
kiln_call_before (const KilnElf *file, uint64_t address)
{
  if (is_x86 (file))
    return get_x86_call_before (file, address);

  uint32_t word = kiln_bytes_get (kiln_elf_read_address (file, address - 4), 0, 4, false);
  if (file->header.e_machine == EM_AARCH64 && word >> 26 == 0x25) /* bl */
    return (KilnCall){ KILN_CALL_DIRECT, false, address - 4 + (int32_t) (word << 6) / 16, address };

  bool is_call = file->header.e_machine == EM_AARCH64 ? (word & 0xfefff000) == 0xd63f0000 /* blr */
                 : file->header.e_machine == EM_ARM   ? is_arm_call (word)
                                                      : true;
  return (KilnCall){ is_call ? KILN_CALL_INDIRECT : KILN_CALL_NONE, false, 0, address };
}

GArray *
kiln_list_calls (const KilnElf *file, uint64_t start, uint64_t end)
{
  static const bool starts_call[256] = {
    [X86_CALL] = true,     [X86_JUMP] = true,      [X86_SHORT_JUMP] = true,
    [X86_INDIRECT] = true, [X86_TWO_BYTES] = true,
  };
  KilnBytes code = is_x86 (file) ? read_code (file, start, end) : (KilnBytes){ 0 };
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (KilnCall));

  for (size_t at = 0; at < code.size; at++)
    {
      if (G_LIKELY (!starts_call[code.data[at]]))
        continue;

      KilnCall call = decode_x86 (file, code.data + at, code.size - at, start + at);
      if (call.kind != KILN_CALL_NONE && !(call.is_jump && call.target - start < end - start))
        g_array_append_val (calls, call);
    }
  return calls;
}

uint64_t
kiln_get_stub_slot (const KilnElf *file, uint64_t address)
{
  KilnBytes code = kiln_elf_read_address (file, address);
  size_t at = kiln_bytes_get (code, 0, 3, true) == X86_ENDBR ? 4 : 0;

  at += kiln_bytes_get (code, at, 1, false) == X86_BND;
  code = kiln_bytes_slice (code, at, X86_LONGEST_CALL);

  KilnCall jump = decode_x86 (file, code.data, code.size, address + at);
  return jump.kind == KILN_CALL_THROUGH_SLOT && jump.is_jump ? jump.target : 0;
}

static bool
contains (KilnBytes code, const char *bytes)
{
  return code.size > 0 && memmem (code.data, code.size, bytes, strlen (bytes));
}

bool
kiln_code_sets_frame_pointer (const KilnElf *file, uint64_t start, uint64_t end)
{
  KilnBytes code = read_code (file, start, end);

  switch (file->header.e_machine)
    {
    case EM_X86_64: /* mov %rsp,%rbp in both encodings; lea N(%rsp),%rbp */
      return contains (code, "\x48\x89\xe5") || contains (code, "\x48\x8b\xec")
             || contains (code, "\x48\x8d\x6c\x24") || contains (code, "\x48\x8d\xac\x24");
    case EM_386:
      return contains (code, "\x89\xe5") || contains (code, "\x8b\xec");
    case EM_AARCH64: /* add x29, sp, #N */
      for (size_t at = 0; at < code.size; at += 4)
        if ((kiln_bytes_get (code, at, 4, false) & 0xffc003ff) == 0x910003fd)
          return true;
      return false;
    default:
      return true;
    }
}

bool
kiln_code_mentions (const KilnElf *file, uint64_t start, uint64_t end, uint64_t address)
{
  KilnBytes code = read_code (file, start, end);

  for (size_t at = 0; at + 4 <= code.size; at++)
    if (start + at + 4 + get_displacement (code.data + at) == address)
      return true;
  return false;
}
