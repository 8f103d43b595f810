/* The checks that concern stacks and names. Each address has traits, and a stack has those of all
 * its addresses; a fault is a combination of traits. */
#include <glib/gi18n-lib.h>

#include "explain/kiln-health-private.h"
#include "profile/kiln-rows.h"

/* Every recording has a few odd samples, from the start and end of its processes. */
#define MIN_PERCENT 2
#define MIN_SAMPLES 5
/* For faults that are only guessed, or of which a sound recording has some. */
#define MIN_DOUBTFUL_PERCENT 15
#define MAX_STACK_SIZE 65528
/* More frames do not fit in a record. */
#define MAX_CHAIN_DEPTH 8000
#define JAVA_SETTINGS                                                                              \
  "JAVA_TOOL_OPTIONS='-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "                   \
  "-XX:+DumpPerfMapAtExit'"

typedef enum
{
  FAULT_MISSING,
  FAULT_CHANGED,
  FAULT_STRIPPED,
  FAULT_NO_DEBUG_INFO,
  FAULT_REFUSED,
  FAULT_STRIPPED_SYSTEM,
  FAULT_KERNEL,
  FAULT_JIT,
  FAULT_PROBES,
  FAULT_FRAME_POINTERS,
  FAULT_INFERRED,
  FAULT_GAP,
  FAULT_STOPS_IN_JAVA, /* these four are kinds of KILN_CUT_NO_UNWIND_INFO with their own remedy */
  FAULT_STOPS_IN_JIT,
  FAULT_STOPS_IN_GO,
  FAULT_STOPS_WITHOUT_DEBUG_DATA,
  FAULT_CUT, /* plus the KilnCut */
  N_FAULTS = FAULT_CUT + KILN_N_CUTS
} Fault;

enum
{
  TRAIT_OWN = 1 << N_FAULTS,
  TRAIT_START = TRAIT_OWN << 1, /* where a thread begins */
  TRAIT_USER = TRAIT_START << 1,
  TRAIT_UNMAPPED = TRAIT_USER << 1,
};

typedef struct
{
  KilnCost cost;
  const KilnBinary *binary; /* the one most to blame, or NULL */
  uint32_t depth; /* of the deepest stack */
} Finding;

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
  uint32_t blame; /* the innermost address with a fault of its own, or KILN_NONE */
uint32_t outermost; /* the outermost function in user code, or KILN_NONE */
} StackState;

static bool
runs_java (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    if (g_str_equal (profile->binaries[i].name, "libjvm.so"))
      return true;
  return false;
}

/* Returns: the fault of a stack whose unwinding found no way out of @function. */
static Fault
get_reason_to_stop (const KilnCheckup *checkup, const KilnFunction *function)
{
  const KilnBinary *binary = &checkup->profile->binaries[function->binary];

  if (binary->kind == KILN_BINARY_JIT)
    return function->language == KILN_LANGUAGE_JAVA || (function->unnamed && checkup->runs_java) ? FAULT_STOPS_IN_JAVA : FAULT_STOPS_IN_JIT;
  if (g_str_has_prefix (function->name, "runtime.") || (function->file && g_str_has_suffix (function->file, ".go")))
    return FAULT_STOPS_IN_GO;
  return binary->found < KILN_FOUND_DEBUG_INFO ? FAULT_STOPS_WITHOUT_DEBUG_DATA : FAULT_CUT + KILN_CUT_NO_UNWIND_INFO;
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
    faults = (faults & ~stops) | 1 << get_reason_to_stop (checkup, &profile->functions[state->outermost]);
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
find_faults (const KilnCheckup *checkup, Finding *findings)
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
              : (StackState){ 1 << (FAULT_CUT + kiln_profile_get_cut (profile, stack->address)), 0, KILN_NONE, KILN_NONE };

      state.traits |= own | (profile->addresses[stack->address].inferred && !(own & 1 << FAULT_GAP) ? 1 << FAULT_INFERRED : 0);
      if (state.outermost == KILN_NONE && own & TRAIT_USER)
        state.outermost = profile->addresses[stack->address].symbol;
      state.user_depth += (own & TRAIT_USER) != 0;
      state.blame = own & of_binaries ? stack->address : state.blame;
      states[i] = state;
      if (checkup->stack_costs[i].samples == 0)
        continue;

      uint32_t faults = get_faults (checkup, stack, &state);
      for (Fault fault = 0; fault < N_FAULTS; fault++)
        if (faults & 1 << fault)
          {
 kiln_cost_add (&findings[fault].cost, checkup->stack_costs[i]);
 findings[fault].depth = MAX (findings[fault].depth, state.user_depth);
 }
      if (state.blame == KILN_NONE)
        continue;

      const KilnAddress *blamed = &profile->addresses[state.blame];
      uint32_t cause = traits[blamed->symbol] & of_binaries;
      Fault fault = cause ? (Fault) g_bit_nth_lsf (cause, -1) : FAULT_STRIPPED_SYSTEM;
 uint64_t *sum = &blames[(size_t) blamed->binary * FAULT_KERNEL + fault];
      *sum += checkup->stack_costs[i].period;
      if (*sum > greatest[fault])
        {
          greatest[fault] = *sum;
          findings[fault].binary = &profile->binaries[blamed->binary];
        }
    }

  /* A binary may only ever be further out than another with a fault. */
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (traits[i] & of_binaries && !findings[g_bit_nth_lsf (traits[i], -1)].binary)
 findings[g_bit_nth_lsf (traits[i], -1)].binary = &profile->binaries[profile->functions[i].binary];
}

/* Makes a note of the latest diagnostic, whatever its share. */
static void
make_minor (KilnCheckup *checkup)
{
  ((KilnDiagnostic *) checkup->diagnostics->pdata[checkup->diagnostics->len - 1])->minor = true;
}

static void
report_fault (KilnCheckup *checkup, Fault fault, const Finding *finding)
{
  KilnWriter *writer = &checkup->writer;
  const char *share = kiln_writer_share (writer, finding->cost, checkup->total);
  const char *binary = kiln_writer_name (writer, finding->binary ? finding->binary->path : "");
  const char *file = kiln_writer_argument (writer, checkup->profile->recording.path);
  const char *again = kiln_checkup_spell_record (checkup, "");
  const char *with_frame_pointers = kiln_checkup_spell_record (checkup, "--stack-size 0");
  const char *cut_title = _ ("Stacks are cut short");
  double percent = kiln_cost_percent (finding->cost, checkup->total);

#define ADD(kind, title, ...)                                                                      \
  kiln_checkup_add (checkup, kind, title, finding->cost.samples, percent, __VA_ARGS__)
  switch ((int) fault)
    {
    case FAULT_MISSING:
      kiln_writer_say (
          writer,
          _ ("%s of the cost passes through files that are not on this computer, above all %s. "
             "Their functions have no names. Give the folder that holds a copy of the recorded "
             "system, or run “kiln-cli pack” where the recording was made."),
          share, binary);
      ADD ("missing-binary", _ ("Binaries are missing"), "kiln --symfs DIR %s", file);
      break;
    case FAULT_REFUSED:
      kiln_writer_say (writer, _ ("%s of the cost passes through files that were found but cannot be used, above all %s."), share, binary);
      kiln_writer_say (writer, "%s", kiln_writer_name (writer, finding->binary->refusals[0].reason));
      ADD ("missing-binary", _ ("Binaries cannot be used"), "kiln --symfs DIR %s", file);
      break;
    case FAULT_STRIPPED_SYSTEM:
      kiln_writer_say (writer, _ ("%s of the cost is self cost of system code whose names were stripped, above all in "
                                  "%s, with none of your code on the stack. Install its debug package, or give the folder with its debug file."),
                       share, binary);
      ADD ("missing-symbols", _ ("Function names are missing"), "kiln --debug-dir DIR %s", file);
      break;
    case FAULT_CHANGED:
      kiln_writer_say (writer,
                       _ ("%s of the cost passes through files that have changed since the "
                          "recording, above all %s. Their names would be wrong, so none are shown. "
                          "Record again, or give the old build with --debug-dir."),
                       share, binary);
      ADD ("binary-changed", _ ("Binaries have changed"), "%s", again);
      break;
    case FAULT_STRIPPED:
      kiln_writer_say (writer,
                       _ ("%s of the cost passes through code whose names were stripped, above all "
                          "in %s. Build it with -g and do not strip it, or install its debug "
                          "package, or give the folder with its debug file."),
                       share, binary);
      ADD ("missing-symbols", _ ("Function names are missing"), "kiln --debug-dir DIR %s", file);
      break;
    case FAULT_NO_DEBUG_INFO:
      kiln_writer_say (
          writer,
          _ ("%s of the cost passes through code without debug information, above all in %s. Its "
             "source lines and inlined functions cannot be shown. Add -g to the compiler’s flags, "
             "which does not slow the program, and record again."),
          share, binary);
      ADD ("missing-debug-info", _ ("No source lines"), "make CFLAGS='-O2 -g' CXXFLAGS='-O2 -g'");
      /* The figures are right without it. */
      make_minor (checkup);
      break;
    case FAULT_KERNEL:
      kiln_writer_say (writer,
                       _ ("%s of the cost is in kernel code without names: they are hidden from "
                          "this user, or belong to another kernel. Copy them as root on the "
                          "recorded system, before it restarts."),
                       share);
      ADD ("kernel-symbols", _ ("Kernel names are missing"),
           "sudo cat /proc/kallsyms > kallsyms && kiln --kallsyms kallsyms %s", file);
      break;
    case FAULT_JIT:
      kiln_writer_say (
          writer,
          _ ("%s of the cost passes through code that was generated at run time and has no names. "
             "Have the runtime write a perf map: node --perf-basic-prof, python -X perf, or java "
             "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit."),
          share);
      ADD ("missing-jit-map", _ ("Generated code has no names"),
           "%s %s", checkup->runs_java ? JAVA_SETTINGS : "NODE_OPTIONS=--perf-basic-prof PYTHONPERFSUPPORT=1", with_frame_pointers);
      break;
    case FAULT_PROBES:
      kiln_writer_say (
          writer,
          _ ("At least %s of the cost is that of counting calls, and not the program’s own. It "
             "shows as [uprobes]. The counts are right; for true costs, record without counting."),
          share);
      ADD ("probe-overhead", _ ("Counting calls slowed the program"), "%s", again);
      break;
    case FAULT_FRAME_POINTERS:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks that end almost at once, as they do in code built without "
             "frame pointers. Self costs are right, but callers are missing. Record with DWARF "
             "unwinding, or build with -fno-omit-frame-pointer."),
          share);
      ADD ("broken-frame-pointers", _ ("Frame pointers are missing"), "%s", again);
      break;
    case FAULT_INFERRED:
      kiln_writer_say (writer,
          checkup->event->call_stacks == KILN_CALL_STACKS_DWARF
          ? _ ("%s of the samples have callers that Kiln inferred. Their stacks were cut, and go on as in other samples of the same calls.")
          : _ ("%s of the samples have callers that Kiln inferred. A function without a frame hid them, and the call instruction tells who they are."),
          kiln_writer_share (writer, (KilnCost){ finding->cost.samples, finding->cost.samples },
                             (KilnCost){ checkup->total.samples, checkup->total.samples }));
      kiln_writer_say (writer, _ ("--no-repair shows the stacks as recorded."));
      percent = 100.0 * (double) finding->cost.samples / (double) checkup->total.samples;
      ADD ("inferred-frames", _ ("Some callers are inferred"), "kiln --no-repair %s", file);
      make_minor (checkup);
      break;
    case FAULT_GAP:
      kiln_writer_say (writer, _ ("%s of the cost has stacks in which a function without a frame hid its caller. "
                                  "They show [unknown caller] there. DWARF unwinding finds it."), share);
      ADD ("unknown-callers", _ ("Some callers are unknown"), "%s", again);
      break;
    case FAULT_CUT + KILN_CUT_STACK_SIZE:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks larger than the %s that perf copied. They are under "
             "[truncated], and their outer callers get too little inclusive cost."),
          share,
          kiln_writer_keep (
              writer, g_format_size_full (checkup->event->stack_size, G_FORMAT_SIZE_IEC_UNITS)));
      if (checkup->event->stack_size < MAX_STACK_SIZE)
        {
          kiln_writer_say (writer, _ ("Copy more."));
          g_autofree char *option = g_strdup_printf ("--stack-size %u", CLAMP (checkup->event->stack_size * 4, 8192, MAX_STACK_SIZE));
 ADD ("truncated-stacks", cut_title, "%s", kiln_checkup_spell_record (checkup, option));
          break;
        }
      kiln_writer_say (writer, _ ("perf cannot copy more. Build with -fno-omit-frame-pointer and "
                                  "record with frame pointers."));
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_CUT + KILN_CUT_DEPTH:
      kiln_writer_say (writer,
                       _ ("%s of the cost has stacks deeper than the limit on frames. They are "
                          "under [truncated], and their outer callers get too little inclusive "
                          "cost."), share);
      if (checkup->event->call_stacks == KILN_CALL_STACKS_LBR || (checkup->event->kind == KILN_EVENT_WAIT && !checkup->event->derived))
        {
          kiln_writer_say (writer, _ ("That limit is fixed for this way of recording. DWARF unwinding goes deeper."));
          ADD ("truncated-stacks", cut_title, "%s", again);
        }
      else if (checkup->event->call_stacks == KILN_CALL_STACKS_DWARF)
        {
          kiln_writer_say (writer, _ ("That is deep recursion, which is easier to read when it is collapsed."));
          ADD ("truncated-stacks", cut_title, "kiln-cli tree --collapse-recursion %s", file);
        }
      else
        {
          kiln_writer_say (writer, _ ("Raise the kernel’s limit and record again."));
          ADD ("truncated-stacks", cut_title, "sudo sysctl kernel.perf_event_max_stack=%u", CLAMP (4 * finding->depth, 1024, MAX_CHAIN_DEPTH));
        }
      break;
    case FAULT_STOPS_IN_JAVA:
      kiln_writer_say (writer,
              _ ("%s of the cost has stacks that stop early, under [truncated]. Java code can "
                 "only be followed if it is told to keep frame pointers."), share);
      ADD ("truncated-stacks", cut_title, JAVA_SETTINGS " %s", with_frame_pointers);
      break;
    case FAULT_STOPS_IN_JIT:
      kiln_writer_say (writer, _ ("%s of the cost has stacks that stop in generated code, under [truncated]. It has no "
                                  "unwind tables. Record with frame pointers, and have the runtime keep them."), share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_STOPS_IN_GO:
      kiln_writer_say (writer, _ ("%s of the cost has stacks that stop in Go code, under [truncated]. Record with "
                                  "frame pointers, which Go keeps."), share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_STOPS_WITHOUT_DEBUG_DATA:
      kiln_writer_say (writer, _ ("%s of the cost has stacks that stop in code without debug information, under [truncated]. "
                                  "Its compiler, such as Free Pascal, left no other way to find callers. Build it with "
                                  "debug information and do not strip it, or give the folder with its debug file."), share);
      ADD ("truncated-stacks", cut_title, "kiln --debug-dir DIR %s", file);
      break;
    case FAULT_CUT + KILN_CUT_SIGNAL_STACK:
      kiln_writer_say (writer, _ ("%s of the cost is in signal handlers that ran on a stack of their own, from sigaltstack(). "
                                  "perf did not copy the stack of the interrupted code, so they are under [truncated]. "
                                  "Frame pointers lead across, if the program is built with them."), share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_CUT + KILN_CUT_NO_UNWIND_INFO:
      kiln_writer_say (writer, _ ("%s of the cost has stacks that stop in code with neither unwind tables nor frame "
             "pointers. They are under [truncated]. Build that code with unwind tables."),
          share);
      ADD ("truncated-stacks", cut_title, "make CFLAGS='-O2 -g -fasynchronous-unwind-tables'");
      break;
    case FAULT_CUT + KILN_CUT_NO_USER_STACK:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has only the kernel’s half of its stacks, so the program’s callers "
             "are missing. That is usual while a process starts or ends; otherwise record again."),
          share);
      ADD ("truncated-stacks", cut_title, "%s", again);
      break;
    case FAULT_CUT + KILN_CUT_OTHER_STACK:
      kiln_writer_say (
          writer,
          _ ("%s of the cost is in Go’s runtime, on another stack than that of its callers. It is "
             "under [truncated]. Frame pointers, which Go keeps, lead across."),
          share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    default: /* whole stacks, and those cut for a missing binary, which has its own diagnostic */
      break;
    }
#undef ADD
}

void
kiln_checkup_check_stacks (KilnCheckup *checkup)
{
  Finding findings[N_FAULTS] = { 0 };

  checkup->runs_java = runs_java (checkup->profile);
  /* Probes that count calls are meant to have no stacks. */
  if (checkup->event->call_stacks == KILN_CALL_STACKS_NONE && !checkup->profile->sample_branches && checkup->event->kind != KILN_EVENT_PROBE)
    {
      kiln_writer_say (
          &checkup->writer,
          _ ("The recording says in which function each sample fell, but not who called it. The flame "
             "graph is flat, and inclusive cost leaves out all calls. Record with call stacks."));
      kiln_checkup_add (checkup, "no-call-stacks", _ ("No call stacks"), checkup->total.samples,
                        100, "%s", kiln_checkup_spell_record (checkup, ""));
    }
  find_faults (checkup, findings);
  for (Fault fault = 0; fault < N_FAULTS; fault++)
    {
      bool doubtful = fault == FAULT_FRAME_POINTERS || fault == FAULT_CUT + KILN_CUT_NO_USER_STACK;
      if (findings[fault].cost.samples >= MIN (MIN_SAMPLES, checkup->total.samples)
          && kiln_cost_percent (findings[fault].cost, checkup->total)
                 >= (doubtful ? MIN_DOUBTFUL_PERCENT : MIN_PERCENT))
        report_fault (checkup, fault, &findings[fault]);
    }
}
