/* The frozen tables of one recording.
 *
 * Rows refer to each other by index. Nothing changes once a profile is built, so any number of
 * threads may read it. Every string is valid UTF-8 and belongs to the profile, except those
 * described as a path, which are file names as the system gave them. All came from an untrusted
 * file and may hold markup or control characters.
 *
 *   sample -> stack -> parent stack ...        the call stack, innermost first
 *               `-> address -> symbol          the function, with inlining off
 *                      `-> frame -> host ...   the functions, with inlining on
 */
#pragma once

#include "profile/kiln-code.h"

#include <glib.h>

/* No row, or no known pid, tid or line. */
#define KILN_NONE UINT32_MAX
#define KILN_NO_CPU UINT16_MAX
/* A sample that has no place on the time axis. It sorts last, and no time range selects it. */
#define KILN_NO_TIME UINT64_MAX

typedef enum
{
  KILN_UNIT_EVENTS,
  KILN_UNIT_CYCLES,
  KILN_UNIT_INSTRUCTIONS,
  KILN_UNIT_NANOSECONDS,
} KilnUnit;

typedef enum
{
  KILN_EVENT_SAMPLED, /* a counter or clock */
  KILN_EVENT_TRACEPOINT,
  KILN_EVENT_PROBE,       /* a uprobe or kprobe that is not a return probe */
  KILN_EVENT_WAIT,        /* off-cpu: a sample's time starts a wait, and its period is the length */
  KILN_EVENT_BOOKKEEPING, /* perf's "dummy" */
  KILN_EVENT_ELAPSED,     /* its samples follow one another without a gap or an overlap */
  KILN_EVENT_SPAN,        /* a sample lasts from an entry, whose fields it has, to its exit */
} KilnEventKind;

typedef enum
{
  KILN_CALL_STACKS_NONE,
  KILN_CALL_STACKS_FRAME_POINTER,
  KILN_CALL_STACKS_DWARF,
  KILN_CALL_STACKS_LBR,
  KILN_CALL_STACKS_GIVEN, /* by name, in an imported file */
} KilnCallStacks;

/* A run of rows of another table. */
typedef struct
{
  uint32_t first;
  uint32_t count;
} KilnSpan;

/* How to read the 64 bits of a field's value. */
typedef enum
{
  KILN_FIELD_UNSIGNED,
  KILN_FIELD_SIGNED,  /* an int64_t */
  KILN_FIELD_ADDRESS, /* a run-time address */
  KILN_FIELD_TEXT,    /* an index in field_texts */
} KilnFieldType;

/* A value that every sample of one event has, such as a tracepoint's argument. */
typedef struct
{
  const char *name;
  KilnFieldType type;
  bool is_needed; /* to find wakers or spans. It holds none of the program's data */
} KilnField;

/* The field with the name of a system call. */
#define KILN_SYSCALL_FIELD "syscall"

typedef struct
{
  const char *name;
  KilnEventKind kind;
  KilnUnit unit;
  KilnCallStacks call_stacks;
  uint32_t type; /* as in perf_event_attr */
  uint64_t config;
  uint64_t frequency;  /* samples asked for per second; 0 with a fixed period */
  uint32_t stack_size; /* bytes of stack copied per sample */
  uint8_t precise_ip;
  bool excludes_kernel;
  bool excludes_user;
  bool uncounted;            /* the file gives weights, but not how many samples are behind them */
  bool records_all_branches; /* no branch filter, so code between two entries ran straight */
  bool derived;              /* made by Kiln from switches or other samples; not in the file */
  KilnSpan fields;           /* in fields */
  uint64_t n_samples;        /* the sum of kiln_profile_get_count() */
  uint64_t period;
  uint64_t n_branch_entries; /* LBR call stack entries count too, but are not in the branch table */
  const char *span_name;     /* of all its spans; NULL where each has KILN_SYSCALL_FIELD */
} KilnEvent;

/* Returns: whether a sample of @event starts at its time, and lasts for its period. */
static inline bool
kiln_event_has_length (const KilnEvent *event)
{
  return event->kind == KILN_EVENT_WAIT || event->kind >= KILN_EVENT_ELAPSED;
}

/* Returns: whether @event is a clock or cycles, and so tells where processor time goes. */
static inline bool
kiln_event_samples_running (const KilnEvent *event)
{
  return event->kind == KILN_EVENT_SAMPLED
         && (event->unit == KILN_UNIT_NANOSECONDS || event->unit == KILN_UNIT_CYCLES);
}

/* Returns: whether @event is sampled as a thread leaves its CPU, with the stack that then waits. */
bool kiln_event_samples_switches (const KilnEvent *event);

typedef struct
{
  uint32_t pid;
  uint32_t tid;
  const char *name;         /* the last one it had */
  const char *process_name; /* that of the process's main thread */
  uint32_t pid_generation;  /* how many other processes had this pid earlier */
  uint32_t process; /* the first row of threads with this pid and generation; group by this */
  bool exited;      /* the recording saw it end */
} KilnThread;

typedef struct
{
  uint64_t time;   /* nanoseconds on the recording's clock */
  uint64_t period; /* of all the samples that the row stands for */
  uint32_t stack;  /* never KILN_NONE */
  uint32_t thread;
  uint32_t comm; /* in comms: the thread's name at that time */
  uint16_t cpu;
  uint16_t event;
} KilnSample;

/* One address on top of the stack of its callers. A parent precedes its children. */
typedef struct
{
  uint32_t parent; /* KILN_NONE at the root */
  uint32_t address;
} KilnStack;

/* The binary, and the function, at the root of stacks that stop early. */
#define KILN_TRUNCATED_NAME "[truncated]"
/* The binary, and the function, that stands between two frames where a caller is known to be
 * missing, but not who it is. The binary's kind is KILN_BINARY_TRUNCATED too. */
#define KILN_GAP_NAME "[unknown caller]"

/* Why a stack does not reach its thread's first function. Packs store these numbers. */
typedef enum
{
  KILN_CUT_NONE,
  KILN_CUT_STACK_SIZE,     /* the copied stack bytes ran out */
  KILN_CUT_MISSING_BINARY, /* the file with the unwind tables was not found */
  KILN_CUT_NO_UNWIND_INFO, /* neither tables nor a frame pointer led to the caller */
  KILN_CUT_DEPTH,          /* the kernel's or Kiln's limit on frames */
  KILN_CUT_NO_USER_STACK,  /* the user half was not recorded */
  KILN_CUT_OTHER_STACK,    /* Go's runtime left the callers on a stack that was not copied */
  KILN_CUT_SIGNAL_STACK,   /* a signal handler ran on a stack of its own, from sigaltstack() */
  KILN_N_CUTS
} KilnCut;

/* A place in a binary. For a caller it is the return address less one, inside the call. */
typedef struct
{
  uint64_t offset;  /* in the file; a run-time address in the kernel, JIT maps and [unknown];
                       a KilnCut in [truncated] */
  uint64_t address; /* as objdump shows it; equal to offset where no file was found */
  uint32_t binary;
  uint32_t symbol;        /* the function with inlining off: .cold parts and clones stand alone */
  uint32_t frame;         /* the innermost frame with inlining on */
  uint32_t symbol_offset; /* bytes from the start of the symbol; KILN_NONE without one */
  /* Kiln worked this caller out; the sample does not hold it. The same place may also have a row
   * without the flag. A sample's innermost address never has it, and a gap always does. */
  bool inferred;
} KilnAddress;

typedef enum
{
  KILN_BRANCH_MISPREDICTED = 1 << 0,
  KILN_BRANCH_PREDICTED = 1 << 1, /* neither is set where the hardware does not tell */
  KILN_BRANCH_IN_TRANSACTION = 1 << 2,
  KILN_BRANCH_ABORTED = 1 << 3,
} KilnBranchFlags;

/* The first of perf's extended branch types, PERF_BR_NEW_*. */
#define KILN_BRANCH_TYPE_EXTENDED 16

/* One distinct entry of a branch stack. */
typedef struct
{
  uint32_t from; /* addresses */
  uint32_t to;
  uint16_t cycles; /* since the branch before; 0 if not measured */
  uint8_t type;    /* PERF_BR_*, or KILN_BRANCH_TYPE_EXTENDED + PERF_BR_NEW_* */
  uint8_t flags;   /* KilnBranchFlags */
  bool forward;    /* these three come from the run-time addresses */
  bool crosses_4k;
  bool crosses_2m;
} KilnBranch;

typedef struct
{
  uint64_t time;
  uint64_t count;
  uint32_t thread; /* or KILN_NONE */
  uint16_t cpu;
} KilnLoss;

typedef enum
{
  KILN_WAIT_SLEEP,
  KILN_WAIT_LOCK,
  KILN_WAIT_CONDITION,
  KILN_WAIT_DISK,
  KILN_WAIT_NETWORK,
  KILN_WAIT_PIPE,
  KILN_WAIT_POLL,
  KILN_WAIT_CHILD,     /* a process, or a thread that is joined */
  KILN_WAIT_PREEMPTED, /* ready to run, but without a CPU */
  KILN_WAIT_OTHER,
  KILN_N_WAIT_KINDS,
  KILN_WAIT_NONE = KILN_N_WAIT_KINDS,
} KilnWaitKind;

/* What the switches tell about a sample of off-cpu. */
typedef struct
{
  uint64_t ready_time; /* when it was woken, or KILN_NO_TIME */
  uint32_t sample;
  uint32_t waker_thread; /* KILN_NONE if unknown, or an interrupt */
  uint32_t waker_stack;  /* or KILN_NONE */
} KilnWait;

typedef enum
{
  KILN_THREAD_ABSENT, /* not yet started, ended, or lost from the recording */
  KILN_THREAD_RUNNING,
  KILN_THREAD_READY,
  KILN_THREAD_BLOCKED,
} KilnThreadState;

/* The state lasts until the thread's next change. Its last one is KILN_THREAD_ABSENT. */
typedef struct
{
  uint64_t time;
  uint32_t thread;
  uint32_t state : 2; /* KilnThreadState */
  uint32_t wait : 30; /* in waits, if it is ready or blocked */
} KilnStateChange;

/* What the file says about itself. Strings are NULL where it is silent. */
typedef struct
{
  const char *path;      /* path that was opened; the first, if there were several */
  uint32_t n_recordings; /* that were read as one; the first gives the strings below */
  const char *format;    /* "pprof" and the like, if it was imported; NULL for perf.data */
  const char *hostname;
  const char *os_release;
  const char *perf_version;
  const char *arch;
  const char *cpu_description;
  const char *const *command_line; /* perf's own arguments, NULL-terminated */
  uint32_t n_cpus;
  uint64_t memory_bytes;
  uint64_t first_time; /* of all samples and waits; both 0 without times */
  uint64_t last_time;
  uint64_t file_bytes;
  uint64_t bytes_read;
  const char *damage; /* translated: why the file was read only in part, or is unfinished */
  uint64_t lost_samples;
  uint64_t throttles;
  uint64_t idle_time;   /* in which no thread ran or was ready; these three need switches */
  uint64_t serial_time; /* in which exactly one did */
  /* The share of the elapsed time that processor time puts at other moments, from 0 to 1. */
  double elapsed_difference;
  bool has_switches;
  bool is_system_wide;      /* as far as its switches tell */
  bool has_hardware_trace;  /* AUX data such as Intel PT, which Kiln does not decode */
  bool lacks_thread_files;  /* it is the header of a --threads folder, without the data.N files */
  bool stacks_as_recorded;  /* it was loaded with --no-repair */
  const char *unpacked_dir; /* path of the private folder that an archive was unpacked into */
} KilnRecording;

typedef struct
{
  KilnRecording recording;

  const KilnEvent *events;
  const KilnThread *threads;
  const char *const *comms;
  const KilnSample *samples; /* in time order */
  const KilnStack *stacks;
  const KilnAddress *addresses;
  const KilnFrame *frames;
  const KilnFunction *functions;
  const KilnBinary *binaries;
  const KilnBranch *branches;
  const KilnLoss *losses;
  uint32_t n_events, n_threads, n_comms, n_samples, n_stacks, n_addresses;
  uint32_t n_frames, n_functions, n_binaries, n_branches, n_losses;

  /* Per sample, its part of branch_entries, newest first. NULL without branch stacks. */
  const KilnSpan *sample_branches;
  const uint32_t *branch_entries; /* in branches */

  /* Per sample, how many samples it stands for. NULL unless the input was summed already. */
  const uint64_t *sample_counts;

  /* Per sample, where its values start in field_values, in the order of its event's fields; or
   * KILN_NONE. NULL if no sample has fields. */
  const uint32_t *sample_fields;
  const uint64_t *field_values;
  const KilnField *fields;
  const char *const *field_texts;
  uint32_t n_fields, n_field_texts;

  const KilnWait *waits;                /* in the order of their samples */
  const KilnStateChange *state_changes; /* in time order */
  uint32_t n_waits, n_state_changes;
  /* It holds the frame that ends the stack of a wait, such as "[lock]", whose offset is a
   * KilnWaitKind. That address is marked as inferred if the stack is another sample's. The binary's
   * kind is KILN_BINARY_TRUNCATED. KILN_NONE without waits. */
  uint32_t wait_binary;
} KilnProfile;

/* Returns: how many samples the row @sample stands for. */
static inline uint64_t
kiln_profile_get_count (const KilnProfile *profile, uint32_t sample)
{
  return profile->sample_counts ? profile->sample_counts[sample] : 1;
}

/* Returns: (transfer none) (nullable): one value for each field of the event of @sample. */
static inline const uint64_t *
kiln_profile_get_field_values (const KilnProfile *profile, uint32_t sample)
{
  return profile->sample_fields && profile->sample_fields[sample] != KILN_NONE
             ? profile->field_values + profile->sample_fields[sample]
             : NULL;
}

/* Returns: the place of the field @name among those of @event, or KILN_NONE. */
uint32_t kiln_event_find_field (const KilnEvent *event, const KilnField *fields, const char *name);

/* Returns: what @stack waits for; KILN_WAIT_NONE if it runs. */
static inline KilnWaitKind
kiln_profile_get_wait_kind (const KilnProfile *profile, uint32_t stack)
{
  const KilnAddress *address = &profile->addresses[profile->stacks[stack].address];

  return address->binary == profile->wait_binary ? (KilnWaitKind) address->offset : KILN_WAIT_NONE;
}

/* Returns: a name for programs, such as "lock"; "running" for KILN_WAIT_NONE. */
const char *kiln_wait_kind_get_name (KilnWaitKind kind);
/* Returns: (transfer none) (nullable): the row of waits that belongs to @sample. */
const KilnWait *kiln_profile_find_wait (const KilnProfile *profile, uint32_t sample);

/* Returns: (transfer full): @profile. Safe from any thread. */
KilnProfile *kiln_profile_ref (const KilnProfile *profile);
void kiln_profile_unref (KilnProfile *profile);

/* Returns: (nullable): what follows the folders of @path: (nullable). Units spell the folder of one
 * source file differently, so this is what tells files apart. */
const char *kiln_path_get_file_name (const char *path);

/* Returns: why the stacks under the root @address stop early; KILN_CUT_NONE for real code and for
 * a gap. */
KilnCut kiln_profile_get_cut (const KilnProfile *profile, uint32_t address);
/* Sets the flags of @stack and its callers in @stacks, and of their addresses in @addresses. It
 * stops at a stack that has its flag already. */
void
kiln_profile_mark_stack (const KilnProfile *profile, uint32_t stack, bool *stacks, bool *addresses);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnProfile, kiln_profile_unref)
