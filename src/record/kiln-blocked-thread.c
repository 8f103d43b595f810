#include "record/kiln-blocked-thread.h"

#include <fcntl.h>
#include <unistd.h>

#include "record/kiln-processes.h"

#define STACK_SIZE 65024
#define REGISTERS_ABI_64 2

/* perf's numbers for the only two registers that /proc gives. */
#if defined(__x86_64__)
enum
{
  SP = 7,
  PC = 8
};
#elif defined(__aarch64__)
enum
{
  SP = 31,
  PC = 32
};
#elif defined(__riscv)
enum
{
  SP = 2,
  PC = 0
};
#else
enum
{
  SP = 0,
  PC = 0
};
#endif

typedef struct
{
  uint64_t ip;
  uint32_t pid, tid;
  uint64_t time, period;
  uint64_t abi, registers[2];
  uint64_t stack_size;
  uint8_t stack[STACK_SIZE];
  uint64_t valid_size;
} Sample;

bool
kiln_thread_is_blocked (uint32_t tid)
{
  g_autofree char *state = kiln_process_read_status (tid, "State");

  return state && *state && strchr ("SDTt", *state);
}

PdEvent
kiln_blocked_thread_adapt_event (const PdEvent *event)
{
  PdEvent adapted = *event;

  adapted.sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_PERIOD
                        | PD_SAMPLE_REGS_USER | PD_SAMPLE_STACK_USER;
  adapted.sample_regs_user = UINT64_C (1) << SP | UINT64_C (1) << PC;
  return adapted;
}

bool
kiln_blocked_thread_sample (const PdOrigin *origin,
                            const PdEvent *adapted,
                            PdBlock *block,
                            PdRecord *record)
{
  /* It is "running", or numbers that end in these two. */
  g_autofree char *call = kiln_process_read (origin->tid, "syscall");
  g_auto (GStrv) words = g_strsplit (call ? call : "", " ", -1);
  uint32_t n_words = g_strv_length (words);
  Sample *sample = (Sample *) block->data;

  if (n_words < 3 || SP == PC)
    return false;

  uint64_t sp = g_ascii_strtoull (words[n_words - 2], NULL, 16);
  uint64_t pc = g_ascii_strtoull (words[n_words - 1], NULL, 16);
  *sample = (Sample){ pc,
                      origin->pid,
                      origin->tid,
                      origin->time,
                      1,
                      REGISTERS_ABI_64,
                      { SP < PC ? sp : pc, SP < PC ? pc : sp },
                      STACK_SIZE };

  int memory = kiln_process_open (origin->tid, "mem", O_RDONLY);
  ssize_t length = pread (memory, sample->stack, STACK_SIZE, (off_t) sp);
  close (memory);
  sample->valid_size = length;
  *record = (PdRecord){ origin->time, origin->pid,      origin->tid,  block->data,   block,
                        adapted,      PD_RECORD_SAMPLE, PD_MISC_USER, sizeof *sample };

  /* If it has moved on meanwhile, the bytes are not those of this call. */
  g_autofree char *again = kiln_process_read (origin->tid, "syscall");
  return length > 0 && g_strcmp0 (call, again) == 0;
}
