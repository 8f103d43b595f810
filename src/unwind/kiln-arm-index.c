#include "unwind/kiln-arm-index.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define COMPACT (UINT32_C (1) << 31)
#define FINISH 0xb0
#define N_CORE_REGISTERS 16
#define SP 13
#define LR 14
#define PC 15

/* The instructions of one function: bytes in words, the highest first. */
typedef struct
{
  const KilnElf *file;
  uint64_t address; /* of the first word */
  uint32_t next, end;
} Instructions;

/* The effect of those that have been read. The stack pointer is a register plus an offset. */
typedef struct
{
  uint8_t base;
  uint32_t offset;
  uint16_t popped;
  KilnRecipe places[N_CORE_REGISTERS];
} Effect;

static uint32_t
read_word (const KilnElf *file, uint64_t address)
{
  return kiln_bytes_get (kiln_elf_read_address (file, address), 0, 4,
                         kiln_elf_is_big_endian (file));
}

/* Returns: where the signed offset of 31 bits at @address leads. */
static uint32_t
follow_offset (const KilnElf *file, uint64_t address)
{
  return address + (int32_t) (read_word (file, address) << 1) / 2;
}

static uint8_t
next_byte (Instructions *instructions)
{
  uint32_t at = instructions->next++;

  return at < instructions->end ? read_word (instructions->file, instructions->address + (at & ~3u))
                                      >> (24 - at % 4 * 8)
                                : FINISH;
}

static Instructions
open_instructions (const KilnElf *file, uint64_t entry)
{
  uint64_t address =
      read_word (file, entry + 4) & COMPACT ? entry + 4 : follow_offset (file, entry + 4);
  uint32_t first = read_word (file, address);

  /* They come after the address of a personality routine, or after the number of a standard one. */
  if (!(first & COMPACT))
    return (Instructions){ file, address + 4, 1, 4 + 4 * (read_word (file, address + 4) >> 24) };
  if ((first >> 24 & 0xf) == 0)
    return (Instructions){ file, address, 1, 4 };
  return (Instructions){ file, address, 2, 4 + 4 * (first >> 16 & 0xff) };
}

static bool
pop (Effect *effect, uint32_t registers)
{
  for (uint8_t number = 0; number < N_CORE_REGISTERS; number++)
    if (registers >> number & 1)
      {
        effect->places[number] =
            (KilnRecipe){ (int32_t) effect->offset, number, effect->base, true };
        effect->offset += 4;
      }
  effect->popped |= registers;
  return registers != 0;
}

static uint32_t
read_leb128 (Instructions *instructions)
{
  uint32_t value = 0, byte = 0x80;

  for (unsigned shift = 0; byte & 0x80 && shift < 28; shift += 7)
    value |= ((byte = next_byte (instructions)) & 0x7f) << shift;
  return value;
}

/* Returns: whether the instruction that starts with @code is one that a rule can express. */
static bool
apply (Effect *effect, Instructions *instructions, uint8_t code)
{
  if (code < 0x80)
    effect->offset += (code & 0x40 ? -4 : 4) * ((code & 0x3f) + 1);
  else if (code < 0x90)
    return pop (effect, (code & 0xf) << 12 | next_byte (instructions) << 4);
  else if (code < 0xa0)
    {
      effect->base = code & 0xf;
      effect->offset = 0;
      return !(effect->popped >> effect->base & 1);
    }
  else if (code < 0xb0)
    return pop (effect, ((2u << (code & 7)) - 1) << 4 | (code & 8 ? 1 << LR : 0));
  else if (code == 0xb1)
    return pop (effect, next_byte (instructions) & 0xf);
  else if (code == 0xb2)
    effect->offset += 0x204 + 4 * read_leb128 (instructions);
  else if (code == 0xb3 || code == 0xc8 || code == 0xc9) /* floating-point registers */
    effect->offset += 8 * ((next_byte (instructions) & 0xf) + 1) + (code == 0xb3 ? 4 : 0);
  else if ((code & 0xf8) == 0xb8 || (code & 0xf8) == 0xd0)
    effect->offset += 8 * ((code & 7) + 1) + (code < 0xc0 ? 4 : 0);
  else
    return false;
  return true;
}

static KilnUnwindRule *
make_rule (const Effect *effect)
{
  uint8_t link = effect->popped >> PC & 1 ? PC : LR;
  KilnRecipe recipes[N_CORE_REGISTERS + 1] = { effect->popped >> link & 1
                                                   ? effect->places[link]
                                                   : (KilnRecipe){ .base = LR } };
  size_t count = 1;
  /* Only a signal trampoline restores the stack pointer and the pc from memory. */
  bool is_signal_frame = link == PC && effect->popped >> SP & 1;

  recipes[0].target = PC;
  for (uint8_t number = 0; number < PC; number++)
    if (effect->popped >> number & 1 && (number != LR || link == PC))
      recipes[count++] = effect->places[number];

  KilnUnwindRule *rule = kiln_unwind_rule_new_from_recipes (
      (KilnRecipe){ .offset = (int32_t) effect->offset, .base = effect->base }, recipes, count);
  rule->is_signal_frame = is_signal_frame;
  rule->holds_only_at_calls = !is_signal_frame;
  return rule;
}

KilnUnwindRule *
kiln_arm_index_get_rule (const KilnElf *file, uint64_t address)
{
  const KilnSection *index = kiln_elf_find_section (file, ".ARM.exidx");
  uint64_t low = 0, high = index && file->header.e_machine == EM_ARM
                               ? index->header.sh_size / ENTRY_SIZE
                               : 0;

  while (low < high)
    {
      uint64_t middle = low + (high - low) / 2;

      if ((follow_offset (file, index->header.sh_addr + middle * ENTRY_SIZE) & ~1u) <= address)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0)
    return NULL;

  uint64_t entry = index->header.sh_addr + (low - 1) * ENTRY_SIZE;
  if (read_word (file, entry + 4) == CANNOT_UNWIND)
    return NULL;
  if ((follow_offset (file, entry) & ~1u) == address)
    return kiln_unwind_rule_new_for_entry (kiln_arch_for_machine (EM_ARM));

  Instructions instructions = open_instructions (file, entry);
  Effect effect = { .base = SP };
  for (uint8_t code; (code = next_byte (&instructions)) != FINISH;)
    if (!apply (&effect, &instructions, code))
      return NULL;
  return make_rule (&effect);
}
