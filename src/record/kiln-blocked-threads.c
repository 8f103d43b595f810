#include "record/kiln-blocked-threads.h"

#include <fcntl.h>
#include <unistd.h>

#include "record/kiln-processes.h"

#define STACK_SIZE 65024
#define REGISTERS_ABI_64 2
#define MISC_PREEMPTED (1 << 14)
#define LONG_WAIT_NS 10000000
#define MAX_SAMPLES_AT_ONCE 4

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

typedef struct
{
  uint32_t pid;
  bool has_sample;     /* of the switch that is about to come */
  uint64_t wait_start; /* of a wait that still needs a stack, or 0 */
} Thread;

struct _KilnBlockedThreads
{
  KilnReplay *replay;
  PdEvent event;
  PdBlockPool pool;
  GHashTable *threads; /* by tid */
};

KilnBlockedThreads *
kiln_blocked_threads_new (const PdReader *reader, KilnReplay *replay)
{
  KilnBlockedThreads *self = g_new0 (KilnBlockedThreads, 1);

  self->replay = replay;
  self->event = *pd_reader_get_event (reader, 0);
  self->event.sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_PERIOD
                            | PD_SAMPLE_REGS_USER | PD_SAMPLE_STACK_USER;
  self->event.sample_regs_user = UINT64_C (1) << SP | UINT64_C (1) << PC;
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
kiln_blocked_threads_free (KilnBlockedThreads *self)
{
  pd_block_pool_clear (&self->pool);
  g_hash_table_unref (self->threads);
  g_free (self);
}

const PdEvent *
kiln_blocked_threads_get_event (const KilnBlockedThreads *self)
{
  return &self->event;
}

/* Does nothing without the right to look, or if the thread runs again. */
static void
take_sample (KilnBlockedThreads *self, PdOrigin origin)
{
  /* It is "running", or numbers that end in the two registers. */
  g_autofree char *call = kiln_process_read (origin.tid, "syscall");
  g_auto (GStrv) words = g_strsplit (call ? call : "", " ", -1);
  uint32_t n_words = g_strv_length (words);

  if (n_words < 3 || SP == PC)
    return;

  uint64_t sp = g_ascii_strtoull (words[n_words - 2], NULL, 16);
  uint64_t pc = g_ascii_strtoull (words[n_words - 1], NULL, 16);
  PdBlock *block = pd_block_new (&self->pool);
  Sample *sample = (Sample *) block->data;
  *sample = (Sample){ pc,
                      origin.pid,
                      origin.tid,
                      origin.time,
                      1,
                      REGISTERS_ABI_64,
                      { SP < PC ? sp : pc, SP < PC ? pc : sp },
                      STACK_SIZE };

  int memory = kiln_process_open (origin.tid, "mem", O_RDONLY);
  ssize_t length = pread (memory, sample->stack, STACK_SIZE, (off_t) sp);
  close (memory);
  sample->valid_size = length;

  /* If it has moved on meanwhile, the bytes are not those of this call. */
  g_autofree char *again = kiln_process_read (origin.tid, "syscall");
  if (length > 0 && g_strcmp0 (call, again) == 0)
    kiln_replay_add (self->replay,
                     &(PdRecord){ origin.time, origin.pid, origin.tid, block->data, block,
                                  &self->event, PD_RECORD_SAMPLE, PD_MISC_USER, sizeof *sample });
  pd_block_unref (block);
}

/* The time is taken before looking: if the thread wakes later, perf's record of that is later too.
 */
static PdOrigin
make_origin (uint32_t pid, uint32_t tid)
{
  return (PdOrigin){ g_get_monotonic_time () * 1000, pid, tid, 0 };
}

uint64_t
kiln_blocked_threads_add_process (KilnBlockedThreads *self, uint32_t pid, PdWriter *writer)
{
  g_autoptr (GArray) tids = kiln_process_list_threads (pid);
  uint64_t first = 0;

  for (uint32_t i = 0; i < tids->len; i++)
    {
      PdOrigin origin = make_origin (pid, g_array_index (tids, uint32_t, i));
      g_autofree char *state = kiln_process_read_status (origin.tid, "State");

      if (!state || !*state || !strchr ("SDTt", *state))
        continue;
      first = first ? first : origin.time;
      take_sample (self, origin);
      origin.time++;
      pd_writer_write_sideband (
          writer,
          &(PdSideband){ .type = PD_RECORD_SWITCH, .misc = PD_MISC_SWITCH_OUT, .origin = origin });
    }
  return first;
}

void
kiln_blocked_threads_note (KilnBlockedThreads *self, const PdRecord *record)
{
  gpointer tid = GUINT_TO_POINTER (record->tid);
  bool is_sample = record->type == PD_RECORD_SAMPLE;

  if (record->type == PD_RECORD_EXIT)
    g_hash_table_remove (self->threads, tid);
  if (is_sample ? kiln_event_get_role (record->event) != KILN_ROLE_SWITCH
                : record->type != PD_RECORD_SWITCH)
    return;

  Thread *thread = g_hash_table_lookup (self->threads, tid);
  if (!thread)
    g_hash_table_insert (self->threads, tid, thread = g_new0 (Thread, 1));

  bool blocks = !is_sample && record->misc & PD_MISC_SWITCH_OUT && !(record->misc & MISC_PREEMPTED);
  *thread = (Thread){ record->pid, is_sample, blocks && !thread->has_sample ? record->time : 0 };
}

void
kiln_blocked_threads_sample (KilnBlockedThreads *self, uint64_t time)
{
  unsigned n_taken = 0;
  GHashTableIter iter;
  gpointer tid, value;

  for (g_hash_table_iter_init (&iter, self->threads);
       n_taken < MAX_SAMPLES_AT_ONCE && g_hash_table_iter_next (&iter, &tid, &value);)
    {
      Thread *thread = value;

      if (thread->wait_start == 0 || thread->wait_start + LONG_WAIT_NS > time)
        continue;
      thread->wait_start = 0;
      take_sample (self, make_origin (thread->pid, GPOINTER_TO_UINT (tid)));
      n_taken++;
    }
}
