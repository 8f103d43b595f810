#include "unwind/kiln-libunwind.h"

#include <libunwind.h>

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_NONE
#endif

/* libunwind wants to search a table like that of .eh_frame_hdr, which not every binary has. It gets
 * one with a single row, at an address that nothing else can have. */
#define TABLE_ADDRESS 16

/* Exported, but in no installed header. */
#define search_unwind_table UNW_OBJ (dwarf_search_unwind_table)
extern int search_unwind_table (unw_addr_space_t space,
                                unw_word_t ip,
                                unw_dyn_info_t *table,
                                unw_proc_info_t *info,
                                int need_unwind_info,
                                void *data);

struct _KilnLibunwind
{
  unw_addr_space_t space;

  /* The step under way. */
  const KilnMachineState *state;
  const KilnElf *file;
  uint64_t pc;
  uint64_t bias;
  KilnFrameEntry entry;
  bool found;
  uint64_t failed_address;
};

bool
kiln_libunwind_supports (const KilnArch *arch)
{
  return arch->machine == HOST_MACHINE;
}

static int
find_procedure (
    unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info, int need_unwind_info, void *data)
{
  KilnLibunwind *self = data;
  unw_dyn_info_t table;

  memset (&table, 0, sizeof table);
  table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  table.end_ip = ~(unw_word_t) 0;
  table.u.rti.segbase = self->entry.fde + self->bias;
  table.u.rti.table_data = TABLE_ADDRESS;
  table.u.rti.table_len = 1;

  /* Any other error than this one would have libunwind guess from the frame pointer. */
  self->found = search_unwind_table (space, ip, &table, info, need_unwind_info, data) >= 0;
  return self->found ? 0 : -UNW_EINVAL;
}

static void
release_procedure (unw_addr_space_t space, unw_proc_info_t *info, void *data)
{
}

static int
find_dynamic_list (unw_addr_space_t space, unw_word_t *address, void *data)
{
  return -UNW_ENOINFO;
}

static int
access_memory (unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write, void *data)
{
  KilnLibunwind *self = data;
  uint64_t word = 0;

  /* The row has the code's start and the entry, each as 32 bits from the entry. */
  if (address == TABLE_ADDRESS)
    word = (uint32_t) (self->entry.start - self->entry.fde);
  else if (!kiln_machine_state_load (self->state, address, &word))
    {
      KilnBytes bytes = kiln_elf_read_address (self->file, address - self->bias);

      if (bytes.size == 0)
        {
          self->failed_address = address;
          return -UNW_EINVAL;
        }
      memcpy (&word, bytes.data, MIN (bytes.size, sizeof word));
    }
  *value = word;
  return write ? -UNW_EINVAL : 0;
}

static int
access_register (
    unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write, void *data)
{
  const KilnLibunwind *self = data;
  const KilnMachineState *state = self->state;

  if (write || number < 0 || number >= state->arch->n_registers
      || !kiln_machine_state_knows (state, number))
    return -UNW_EBADREG;
  *value = number == state->arch->pc ? self->pc : state->values[number];
  return 0;
}

static int
access_float_register (
    unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write, void *data)
{
  return -UNW_EBADREG;
}

KilnLibunwind *
kiln_libunwind_new (void)
{
  unw_accessors_t accessors = {
    .find_proc_info = find_procedure,
    .put_unwind_info = release_procedure,
    .get_dyn_info_list_addr = find_dynamic_list,
    .access_mem = access_memory,
    .access_reg = access_register,
    .access_fpreg = access_float_register,
  };
  KilnLibunwind *self = g_new0 (KilnLibunwind, 1);
  /* libunwind sets itself up in the first of these calls, partly before it takes its own lock. */
  static GMutex set_up_lock;

  g_mutex_lock (&set_up_lock);
  /* Its cache goes by run-time address alone, which different processes share. */
  self->space = unw_create_addr_space (&accessors, 0);
  unw_set_caching_policy (self->space, UNW_CACHE_NONE);
  g_mutex_unlock (&set_up_lock);
  return self;
}

void
kiln_libunwind_free (KilnLibunwind *self)
{
  unw_destroy_addr_space (self->space);
  g_free (self);
}

static void
read_back (KilnLibunwind *self, unw_cursor_t *cursor, bool is_signal_frame, KilnMachineState *state)
{
  const KilnArch *arch = state->arch;
  KilnMachineState caller = *state;

  caller.known = 0;
  for (uint8_t number = 0; number < arch->n_registers; number++)
    {
      unw_word_t value;

      if (!is_signal_frame && number != arch->pc && number != arch->sp
          && !(arch->preserved >> number & 1))
        continue;
      self->failed_address = 0;
      if (unw_get_reg (cursor, number == arch->pc ? UNW_REG_IP : number, &value) == 0)
        {
          caller.values[number] = value;
          caller.known |= UINT64_C (1) << number;
        }
      else if (kiln_machine_state_was_popped (state, self->failed_address))
        caller.known |= state->known & UINT64_C (1) << number;
    }
  *state = caller;
}

KilnLibunwindResult
kiln_libunwind_step (KilnLibunwind *self,
                     KilnDso *dso,
                     uint64_t pc,
                     uint64_t offset,
                     bool is_signal_frame,
                     KilnMachineState *state)
{
  const KilnElf *file = kiln_dso_get_code_file (dso);
  unw_cursor_t cursor;
  uint64_t address;

  if (!kiln_libunwind_supports (state->arch) || !file
      || !kiln_elf_offset_to_address (file, offset, &address)
      || !kiln_dso_find_frame_entry (dso, address, &self->entry) || !self->entry.fde)
    return KILN_LIBUNWIND_NO_TABLE;

  self->state = state;
  self->file = file;
  self->pc = pc;
  self->bias = pc - address;
  self->found = false;
  self->failed_address = 0;

  int result = unw_init_remote (&cursor, self->space, self) == 0 ? unw_step (&cursor) : -UNW_EINVAL;
  if (!self->found)
    return KILN_LIBUNWIND_NO_TABLE;
  if (result < 0)
    return self->failed_address >= state->stack_start ? KILN_LIBUNWIND_OUT_OF_STACK
                                                      : KILN_LIBUNWIND_FAILED;
  if (result == 0)
    return KILN_LIBUNWIND_OUTERMOST;
  read_back (self, &cursor, is_signal_frame, state);
  return KILN_LIBUNWIND_STEPPED;
}
