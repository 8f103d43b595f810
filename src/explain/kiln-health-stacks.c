/* The checks that concern stacks and names. Each address has traits, and a stack has those of all
 * its addresses; a fault is a combination of traits. */
#include <glib/gi18n-lib.h>

#include "explain/kiln-health-private.h"
#include "profile/kiln-rows.h"

/* Every recording has a few odd samples, from the start and end of its processes. */
#define MIN_PERCENT 2
#define LOOKAHEAD 16
#define MIN_SAMPLES 5
/* For faults that are only guessed, or of which a sound recording has some. */
#define MIN_DOUBTFUL_PERCENT 15
enum
{
  TRAIT_OWN = 1 << N_FAULTS,
  TRAIT_START = TRAIT_OWN << 1, /* where a thread begins */
  TRAIT_USER = TRAIT_START << 1,
  TRAIT_UNMAPPED = TRAIT_USER << 1,
};

static bool
is_thread_start (const KilnFunction *function, const KilnBinary *binary)
{
  static const char *const starts[] = { "main",
                                        "_start",
                                        "start_thread",
                                        "__libc_start_main",
                                        "__libc_start_call_main",
                                        "_dl_start",
                                        "_dl_start_user",
                                        "runtime.goexit",
                                        "runtime.goexit.abi0",
                                        "__start_thread",
                                        NULL };

  return binary->kind == KILN_BINARY_USER && g_strv_contains (starts, function->name);
}

static uint32_t
get_traits (const KilnProfile *profile, uint32_t index)
{
  const KilnFunction *function = &profile->functions[index];
  const KilnBinary *binary = &profile->binaries[function->binary];
  uint32_t traits = function->kind == KILN_CODE_OWN ? TRAIT_OWN : 0;

  switch (binary->kind)
    {
    case KILN_BINARY_USER:
      /* The page where the kernel runs a probed instruction is no file. */
      if (g_str_equal (binary->path, "[uprobes]"))
        return 1 << FAULT_PROBES;
      traits |= TRAIT_USER | (is_thread_start (function, binary) ? TRAIT_START : 0);
      if (binary->found == KILN_FOUND_NOTHING && binary->n_refusals > 0)
        return traits | 1 << FAULT_REFUSED;
      if (binary->found == KILN_FOUND_NOTHING || binary->found == KILN_FOUND_CHANGED)
        return traits | 1 << (binary->found == KILN_FOUND_NOTHING ? FAULT_MISSING : FAULT_CHANGED);
      if (function->kind == KILN_CODE_OWN && binary->found == KILN_FOUND_STRIPPED
          && function->unnamed)
        return traits | 1 << FAULT_STRIPPED;
      return traits
             | (function->kind == KILN_CODE_OWN && binary->found == KILN_FOUND_SYMBOLS
                    ? 1 << FAULT_NO_DEBUG_INFO
                    : 0);
    case KILN_BINARY_KERNEL:
    case KILN_BINARY_KERNEL_MODULE:
      return function->unnamed ? 1 << FAULT_KERNEL : 0;
    case KILN_BINARY_JIT:
      return TRAIT_USER
             | (function->unnamed && binary->found == KILN_FOUND_NOTHING ? 1 << FAULT_JIT
                                                                         : TRAIT_OWN);
    case KILN_BINARY_TRUNCATED:
      return g_str_equal (binary->name, KILN_GAP_NAME) ? 1 << FAULT_GAP : 0;
    case KILN_BINARY_UNKNOWN:
      return TRAIT_UNMAPPED;
    default:
      return 0;
    }
}

typedef struct
{
  uint32_t traits;
  uint32_t user_depth;
  uint32_t blame;     /* the innermost address with a fault of its own, or KILN_NONE */
  uint32_t outermost; /* the outermost function in user code, or KILN_NONE */
} StackState;

static const struct _KilnRuntime *
find_runtime (const KilnProfile *profile)
{
  static const struct _KilnRuntime runtimes[] = {
    { "libjvm.so", "Java", "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit" },
    { "libcoreclr.so", ".NET", "DOTNET_PerfMapEnabled=1" },
    { "libnode", "Node", "--perf-basic-prof" },
    { "node", "Node", "--perf-basic-prof" },
    { "libpython", "Python", "PYTHONPERFSUPPORT=1" },
    { "python", "Python", "PYTHONPERFSUPPORT=1" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (runtimes); i++)
    for (uint32_t j = 0; j < profile->n_binaries; j++)
      if (g_str_has_prefix (profile->binaries[j].name, runtimes[i].binary))
        return &runtimes[i];
  return NULL;
}

static bool
is_go (const KilnFunction *function)
{
  return g_str_has_prefix (function->name, "runtime.")
         || (function->file && g_str_has_suffix (function->file, ".go"));
}

/* Returns: the fault of a stack whose unwinding found no way out of @function. */
static KilnFault
get_reason_to_stop (const KilnCheckup *checkup, const KilnFunction *function)
{
  const KilnBinary *binary = &checkup->profile->binaries[function->binary];

  if (binary->kind == KILN_BINARY_JIT)
    return function->language == KILN_LANGUAGE_JAVA || (function->unnamed && checkup->runs_java)
               ? FAULT_STOPS_IN_JAVA
               : FAULT_STOPS_IN_JIT;
  if (is_go (function))
    return FAULT_STOPS_IN_GO;
  return binary->found < KILN_FOUND_DEBUG_INFO ? FAULT_STOPS_WITHOUT_DEBUG_DATA
                                               : FAULT_CUT + KILN_CUT_NO_UNWIND_INFO;
}

/* Returns: the faults of a sample that ends in @stack, as bits. */
static uint32_t
get_faults (const KilnCheckup *checkup, const KilnStack *stack, StackState *state)
{
  const KilnProfile *profile = checkup->profile;
  const KilnFunction *leaf = &profile->functions[profile->addresses[stack->address].symbol];
  uint32_t faults = state->traits & ((1 << N_FAULTS) - 1);

  const uint32_t stops = 1 << (FAULT_CUT + KILN_CUT_NO_UNWIND_INFO);

  if (faults & stops && state->outermost != KILN_NONE)
    faults = (faults & ~stops)
             | 1 << get_reason_to_stop (checkup, &profile->functions[state->outermost]);
  /* Go moves between stacks, so a larger copy seldom helps there. */
  const uint32_t runs_out = 1 << (FAULT_CUT + KILN_CUT_STACK_SIZE);
  if (faults & runs_out && state->outermost != KILN_NONE
      && is_go (&profile->functions[state->outermost]))
    faults = (faults & ~runs_out) | 1 << FAULT_STOPS_IN_GO;
  /* A stripped system library matters only when none of the user's code says why it ran. */
  if (leaf->unnamed && !(state->traits & TRAIT_OWN)
      && profile->binaries[leaf->binary].kind == KILN_BINARY_USER
      && profile->binaries[leaf->binary].found == KILN_FOUND_STRIPPED)
    {
      faults |= 1 << FAULT_STRIPPED_SYSTEM;
      state->blame = stack->address;
    }
  /* A chain through code without frame pointers ends at once, or strays into data. */
  if (checkup->event->call_stacks == KILN_CALL_STACKS_FRAME_POINTER && state->user_depth > 0
      && !checkup->event->excludes_user
      && (state->user_depth == 1
          || (!(state->traits & TRAIT_START) && state->user_depth == 2
              && (state->traits & TRAIT_UNMAPPED))))
    faults |= 1 << FAULT_FRAME_POINTERS;
  return faults;
}

static void
find_faults (const KilnCheckup *checkup, KilnFaultTally *tallies)
{
  const KilnProfile *profile = checkup->profile;
  g_autofree uint32_t *traits = g_new (uint32_t, profile->n_functions);
  g_autofree StackState *states = kiln_rows_new (StackState, profile->n_stacks);
  g_autofree uint64_t *blames = g_new0 (uint64_t, (size_t) profile->n_binaries * FAULT_KERNEL);
  uint64_t greatest[FAULT_KERNEL] = { 0 };
  const uint32_t of_binaries = (1 << FAULT_KERNEL) - 1;

  for (uint32_t i = 0; i < profile->n_functions; i++)
    traits[i] = get_traits (profile, i);
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      const KilnStack *stack = &profile->stacks[i];
      uint32_t own = traits[profile->addresses[stack->address].symbol];
      StackState state =
          stack->parent != KILN_NONE
              ? states[stack->parent]
              : (StackState){ 1 << (FAULT_CUT + kiln_profile_get_cut (profile, stack->address)), 0,
                              KILN_NONE, KILN_NONE };

      if (i + LOOKAHEAD < profile->n_stacks && stack[LOOKAHEAD].parent < i)
        __builtin_prefetch (&states[stack[LOOKAHEAD].parent]);
      state.traits |= own
                      | (profile->addresses[stack->address].inferred && !(own & 1 << FAULT_GAP)
                             ? 1 << FAULT_INFERRED
                             : 0);
      if (state.outermost == KILN_NONE && own & TRAIT_USER)
        state.outermost = profile->addresses[stack->address].symbol;
      state.user_depth += (own & TRAIT_USER) != 0;
      state.blame = own & of_binaries ? stack->address : state.blame;
      states[i] = state;
      if (checkup->stack_costs[i].samples == 0)
        continue;

      uint32_t faults = get_faults (checkup, stack, &state);
      for (KilnFault fault = 0; faults >> fault; fault++)
        if (faults & 1 << fault)
          {
            kiln_cost_add (&tallies[fault].cost, checkup->stack_costs[i]);
            tallies[fault].depth = MAX (tallies[fault].depth, state.user_depth);
          }
      if (state.blame == KILN_NONE)
        continue;

      const KilnAddress *blamed = &profile->addresses[state.blame];
      uint32_t cause = traits[blamed->symbol] & of_binaries;
      KilnFault fault = cause ? (KilnFault) g_bit_nth_lsf (cause, -1) : FAULT_STRIPPED_SYSTEM;
      uint64_t *sum = &blames[(size_t) blamed->binary * FAULT_KERNEL + fault];
      *sum += checkup->stack_costs[i].period;
      if (*sum > greatest[fault])
        {
          greatest[fault] = *sum;
          tallies[fault].binary = &profile->binaries[blamed->binary];
        }
    }

  /* A binary may only ever be further out than another with a fault. */
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (traits[i] & of_binaries && !tallies[g_bit_nth_lsf (traits[i], -1)].binary)
      tallies[g_bit_nth_lsf (traits[i], -1)].binary =
          &profile->binaries[profile->functions[i].binary];
}

void
kiln_checkup_check_stacks (KilnCheckup *checkup)
{
  KilnFaultTally tallies[N_FAULTS] = { 0 };

  checkup->runtime = find_runtime (checkup->profile);
  checkup->runs_java = checkup->runtime && g_str_equal (checkup->runtime->name, "Java");
  /* Probes that count calls are meant to have no stacks. */
  if (checkup->event->call_stacks == KILN_CALL_STACKS_NONE && !checkup->profile->sample_branches
      && checkup->event->kind != KILN_EVENT_PROBE)
    {
      kiln_writer_say (
          &checkup->writer,
          _ ("The recording says in which function each sample fell, but not who called it. The "
             "flame "
             "graph is flat, and inclusive cost leaves out all calls. Record with call stacks."));
      kiln_checkup_add (checkup, "no-call-stacks", _ ("No call stacks"), checkup->total.samples,
                        100, "%s", kiln_checkup_spell_record (checkup, ""));
    }
  find_faults (checkup, tallies);
  for (KilnFault fault = 0; fault < N_FAULTS; fault++)
    {
      bool doubtful = fault == FAULT_FRAME_POINTERS || fault == FAULT_CUT + KILN_CUT_NO_USER_STACK;
      if (tallies[fault].cost.samples >= MIN (MIN_SAMPLES, checkup->total.samples)
          && kiln_cost_percent (tallies[fault].cost, checkup->total)
                 >= (doubtful ? MIN_DOUBTFUL_PERCENT : MIN_PERCENT))
        kiln_checkup_report_fault (checkup, fault, &tallies[fault]);
    }
}
