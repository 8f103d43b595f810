/* The contents of a perf.data file, decoded into the host's byte order.
 *
 * The constants repeat those of the kernel and of perf, because recordings can be newer than
 * the installed headers.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PD_ERROR (pd_error_quark ())
GQuark pd_error_quark (void);

typedef enum
{
  PD_ERROR_IO,
  PD_ERROR_NOT_PERF_DATA,
  PD_ERROR_DAMAGED,
  PD_ERROR_LIMIT,
} PdError;

typedef enum
{
  PD_RECORD_MMAP = 1,
  PD_RECORD_LOST = 2,
  PD_RECORD_COMM = 3,
  PD_RECORD_EXIT = 4,
  PD_RECORD_THROTTLE = 5,
  PD_RECORD_FORK = 7,
  PD_RECORD_SAMPLE = 9,
  PD_RECORD_MMAP2 = 10,
  PD_RECORD_LOST_SAMPLES = 13,
  PD_RECORD_SWITCH = 14,
  PD_RECORD_SWITCH_CPU_WIDE = 15,
  PD_RECORD_KSYMBOL = 17,
  PD_RECORD_CALLCHAIN_DEFERRED = 22,
  PD_RECORD_HEADER_ATTR = 64, /* from here on perf writes them, not the kernel */
  PD_RECORD_HEADER_EVENT_TYPE = 65,
  PD_RECORD_TRACING_DATA = 66,
  PD_RECORD_BUILD_ID = 67,
  PD_RECORD_FINISHED_ROUND = 68,
  PD_RECORD_ID_INDEX = 69,
  PD_RECORD_AUXTRACE_INFO = 70,
  PD_RECORD_AUXTRACE = 71,
  PD_RECORD_EVENT_UPDATE = 78,
  PD_RECORD_TIME_CONV = 79,
  PD_RECORD_HEADER_FEATURE = 80,
  PD_RECORD_COMPRESSED = 81,
  PD_RECORD_COMPRESSED2 = 83,
} PdRecordType;

typedef enum
{
  PD_MISC_CPUMODE = 7,
  PD_MISC_KERNEL = 1,
  PD_MISC_USER = 2,
  PD_MISC_HYPERVISOR = 3,
  PD_MISC_GUEST_KERNEL = 4,
  PD_MISC_GUEST_USER = 5,
  PD_MISC_MMAP_DATA = 1 << 13,
  PD_MISC_COMM_EXEC = 1 << 13,
  PD_MISC_FORK_SYNTHESIZED = 1 << 13,
  PD_MISC_SWITCH_OUT = 1 << 13,
  PD_MISC_MMAP_BUILD_ID = 1 << 14,
  PD_MISC_SWITCH_PREEMPTED = 1 << 14,
  PD_MISC_BUILD_ID_SIZE = 1 << 15,
  /* Kiln's own, for packs. A switch in with it ends no wait, and a switch out begins none. */
  PD_MISC_SWITCH_WITHOUT_WAIT = 1 << 15,
  PD_MISC_LOST_BY_FILTER = 1 << 15,
} PdMisc;

typedef enum
{
  PD_TYPE_HARDWARE,
  PD_TYPE_SOFTWARE,
  PD_TYPE_TRACEPOINT,
  PD_TYPE_CACHE,
  PD_TYPE_RAW,
  /* Written for a tracepoint without its format, which perf would refuse. The reader gives it as
   * PD_TYPE_TRACEPOINT. */
  PD_TYPE_BARE_TRACEPOINT = 0x4b490002,
} PdEventType;

typedef enum
{
  PD_SAMPLE_IP = 1 << 0,
  PD_SAMPLE_TID = 1 << 1,
  PD_SAMPLE_TIME = 1 << 2,
  PD_SAMPLE_ADDR = 1 << 3,
  PD_SAMPLE_READ = 1 << 4,
  PD_SAMPLE_CALLCHAIN = 1 << 5,
  PD_SAMPLE_ID = 1 << 6,
  PD_SAMPLE_CPU = 1 << 7,
  PD_SAMPLE_PERIOD = 1 << 8,
  PD_SAMPLE_STREAM_ID = 1 << 9,
  PD_SAMPLE_RAW = 1 << 10,
  PD_SAMPLE_BRANCH_STACK = 1 << 11,
  PD_SAMPLE_REGS_USER = 1 << 12,
  PD_SAMPLE_STACK_USER = 1 << 13,
  PD_SAMPLE_WEIGHT = 1 << 14,
  PD_SAMPLE_DATA_SRC = 1 << 15,
  PD_SAMPLE_IDENTIFIER = 1 << 16,
  PD_SAMPLE_TRANSACTION = 1 << 17,
  PD_SAMPLE_REGS_INTR = 1 << 18,
  PD_SAMPLE_PHYS_ADDR = 1 << 19,
  PD_SAMPLE_AUX = 1 << 20,
  PD_SAMPLE_CGROUP = 1 << 21,
  PD_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
  PD_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
  PD_SAMPLE_WEIGHT_STRUCT = 1 << 24,
} PdSampleType;

typedef enum
{
  PD_READ_TIME_ENABLED = 1 << 0,
  PD_READ_TIME_RUNNING = 1 << 1,
  PD_READ_ID = 1 << 2,
  PD_READ_GROUP = 1 << 3,
  PD_READ_LOST = 1 << 4,
} PdReadFormat;

typedef enum
{
  PD_BRANCH_SAMPLE_USER = 1 << 0,
  PD_BRANCH_SAMPLE_ANY = 1 << 3,
  PD_BRANCH_SAMPLE_CALL_STACK = 1 << 11,
  PD_BRANCH_SAMPLE_TYPE_SAVE = 1 << 16,
  PD_BRANCH_SAMPLE_HW_INDEX = 1 << 17,
  PD_BRANCH_SAMPLE_COUNTERS = 1 << 19,
} PdBranchSampleType;

typedef enum
{
  PD_ATTR_INHERIT = 1 << 1,
  PD_ATTR_EXCLUDE_USER = 1 << 4,
  PD_ATTR_EXCLUDE_KERNEL = 1 << 5,
  PD_ATTR_EXCLUDE_HV = 1 << 6,
  PD_ATTR_FREQ = 1 << 10,
  PD_ATTR_SAMPLE_ID_ALL = 1 << 18,
  PD_ATTR_EXCLUDE_CALLCHAIN_USER = 1 << 22,
  PD_ATTR_USE_CLOCKID = 1 << 25,
  PD_ATTR_CONTEXT_SWITCH = 1 << 26,
} PdAttrFlags;

/* Marks within a call chain. Every value from PD_CONTEXT_FIRST up is one. */
#define PD_CONTEXT_KERNEL ((uint64_t) -128)
#define PD_CONTEXT_USER ((uint64_t) -512)
#define PD_CONTEXT_USER_DEFERRED ((uint64_t) -640)
#define PD_CONTEXT_FIRST ((uint64_t) -4095)

/* A pid, tid or CPU that the record does not give. */
#define PD_ABSENT UINT32_MAX

typedef struct
{
  char *name;
  uint32_t index; /* among the recording's events; set by the reader */
  uint32_t type;
  uint64_t config;
  uint64_t sample_period; /* a frequency with PD_ATTR_FREQ */
  uint64_t sample_type;   /* PdSampleType */
  uint64_t read_format;   /* PdReadFormat */
  uint64_t flags;         /* PdAttrFlags, without precise_ip */
  uint8_t precise_ip;
  uint64_t branch_sample_type; /* PdBranchSampleType */
  uint64_t sample_regs_user;
  uint32_t sample_stack_user;
  int32_t clockid;
  uint64_t sample_regs_intr;
  uint16_t sample_max_stack;
  bool has_branch_counters; /* it or a member of its group asks for them */
} PdEvent;

typedef struct
{
  uint8_t size;
  uint8_t bytes[20];
} PdBuildId;

/* The header features that describe the run. Strings are NULL where the file has none. */
typedef struct
{
  char *hostname;
  char *os_release;
  char *perf_version;
  char *arch;
  char *cpu_description;
  GStrv command_line;
  GBytes *tracing_data; /* (nullable): as in the file; see pd-tracing.h */
  uint32_t n_cpus;
  uint64_t memory_kb;
  bool is_stat;            /* from perf stat record: counts, no samples */
  bool has_aux_trace;      /* the output of a hardware tracer, which the reader passes over */
  bool lacks_thread_files; /* it is the header of a --threads directory, and was found alone */
  bool has_timestamp_name; /* its file is called as by --switch-output or --timestamp-filename */
  uint64_t first_sample_time, last_sample_time; /* 0 if the header does not tell */
  /* Turns time stamp counter ticks into the recording's clock; time_mult is 0 if unknown. */
  uint64_t time_shift, time_mult, time_zero;
} PdInfo;

/* simpleperf stores the symbols that were hit in the recording itself. */
typedef struct
{
  uint64_t address;
  uint32_t size;
  const char *name;
} PdSymbol;

typedef struct
{
  uint64_t first_address; /* the ELF address of the first executable byte */
  uint64_t first_offset;  /* its offset in the file; UINT64_MAX in older recordings */
  GArray *symbols;        /* PdSymbol */
} PdSymbolTable;

/* 64-bit words that stay where the file had them: unaligned and perhaps in foreign order. */
typedef struct
{
  const uint8_t *data;
  uint32_t count;
  bool swap;
} PdWords;

static inline uint64_t
pd_words_get (const PdWords *words, size_t index)
{
  uint64_t value;

  memcpy (&value, words->data + index * 8, 8);
  return G_UNLIKELY (words->swap) ? GUINT64_SWAP_LE_BE (value) : value;
}

/* Wraps an array of the host, for the writer. */
static inline PdWords
pd_words_from_array (const uint64_t *array, uint32_t count)
{
  return (PdWords){ (const uint8_t *) array, count, false };
}

typedef struct
{
  const uint8_t *data;
  uint32_t size;
} PdBytes;

/* Where and when a record arose. */
typedef struct
{
  uint64_t time; /* 0 if absent */
  uint32_t pid;
  uint32_t tid;
  uint32_t cpu;
} PdOrigin;

typedef struct
{
  uint64_t abi; /* 0: no registers; bit 0: a 32-bit task; bit 1: a 64-bit one */
  PdWords values;
} PdRegisters;

/* Fields that the event does not ask for are 0. */
typedef struct
{
  PdOrigin origin;
  uint64_t ip, addr, id, stream_id;
  uint64_t period; /* the event's fixed period if the sample has none */
  PdWords read;    /* see pd_sample_get_counter() */
  PdWords callchain;
  PdBytes raw;
  PdWords branches; /* three words each, newest first; see pd_sample_get_branch() */
  PdRegisters user_registers;
  PdBytes stack; /* only the valid bytes */
  PdRegisters interrupt_registers;
  uint64_t weight, data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
  PdBytes aux;
} PdSample;

typedef struct
{
  uint64_t from, to;
  uint16_t cycles;
  uint8_t type; /* 15 means: see new_type */
  uint8_t new_type;
  bool mispredicted, predicted, in_transaction, aborted;
} PdBranch;

typedef struct
{
  uint32_t pid, tid;
  uint64_t start, length, offset;
  uint64_t inode; /* 0 if absent */
  uint64_t inode_generation;
  uint32_t device_major, device_minor;
  PdBuildId build_id;
  bool executable;
  const char *path;
  uint64_t time; /* of the record; 0 if absent. The writer takes it from the origin. */
} PdMmap;

typedef struct
{
  uint32_t pid, tid;
  const char *name;
} PdComm;

/* FORK and EXIT. */
typedef struct
{
  uint32_t pid, parent_pid, tid, parent_tid;
} PdTask;

typedef struct
{
  uint64_t address;
  uint32_t length;
  bool removed;
  const char *name;
} PdKsymbol;

typedef struct
{
  uint64_t cookie;
  PdWords callchain;
} PdDeferred;

/* A record that is not a sample. The type says which member is set; SWITCH needs none. */
typedef struct
{
  uint32_t type; /* PdRecordType; both kinds of mapping are given as PD_RECORD_MMAP2 */
  uint16_t misc;
  PdOrigin origin;
  union
  {
    PdMmap mmap;
    PdComm comm;
    PdTask task;
    PdKsymbol ksymbol;
    PdDeferred deferred;
    uint64_t lost;
  };
} PdSideband;
