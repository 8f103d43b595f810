/* What Health says about each fault of stacks and names, and the command that mends it. */
#include <glib/gi18n-lib.h>

#include "explain/kiln-health-private.h"

#define MAX_STACK_SIZE 65528
/* More frames do not fit in a record. */
#define MAX_CHAIN_DEPTH 8000

/* Makes a note of the latest diagnostic, whatever its share. */
static void
make_minor (KilnCheckup *checkup)
{
  ((KilnDiagnostic *) checkup->diagnostics->pdata[checkup->diagnostics->len - 1])->minor = true;
}

void
kiln_checkup_report_fault (KilnCheckup *checkup, KilnFault fault, const KilnFaultTally *tally)
{
  KilnWriter *writer = &checkup->writer;
  const char *share = kiln_writer_share (writer, tally->cost, checkup->total);
  const char *binary = kiln_writer_name (writer, tally->binary ? tally->binary->path : "");
  const char *file = kiln_writer_argument (writer, checkup->profile->recording.path);
  const char *again = kiln_checkup_spell_record (checkup, "");
  const char *with_frame_pointers = kiln_checkup_spell_record (checkup, "--stack-size 0");
  const char *cut_title = _ ("Stacks are cut short");
  double percent = kiln_cost_percent (tally->cost, checkup->total);

#define ADD(kind, title, ...)                                                                      \
  kiln_checkup_add (checkup, kind, title, tally->cost.samples, percent, __VA_ARGS__)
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
      kiln_writer_say (writer,
                       _ ("%s of the cost passes through files that were found but cannot be used, "
                          "above all %s."),
                       share, binary);
      if (tally->binary)
        kiln_writer_say (writer, "%s",
                         kiln_writer_name (writer, tally->binary->refusals[0].reason));
      ADD ("missing-binary", _ ("Binaries cannot be used"), "kiln --symfs DIR %s", file);
      break;
    case FAULT_STRIPPED_SYSTEM:
      kiln_writer_say (
          writer,
          _ ("%s of the cost is self cost of system code whose names were stripped, above all in "
             "%s, with none of your code on the stack. Install its debug package, or give the "
             "folder with its debug file."),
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
          _ ("%s of the cost passes through code that was generated at run time and has no names."),
          share);
      if (checkup->runtime)
        kiln_writer_say (writer, _ ("%s writes them down if it is started with %s, as Kiln does."),
                         checkup->runtime->name, checkup->runtime->setting);
      else
        kiln_writer_say (writer, _ ("Have its runtime write a perf map."));
      ADD ("missing-jit-map", _ ("Generated code has no names"), "%s", again);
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
      kiln_writer_say (
          writer,
          checkup->event->call_stacks == KILN_CALL_STACKS_DWARF
              ? _ ("%s of the samples have callers that Kiln inferred. Their stacks were cut, and "
                   "go on as in other samples of the same calls.")
              : _ ("%s of the samples have callers that Kiln inferred. A function without a frame "
                   "hid them, and the call instruction tells who they are."),
          kiln_writer_share (writer, (KilnCost){ tally->cost.samples, tally->cost.samples },
                             (KilnCost){ checkup->total.samples, checkup->total.samples }));
      kiln_writer_say (writer, _ ("--no-repair shows the stacks as recorded."));
      percent = 100.0 * (double) tally->cost.samples / (double) checkup->total.samples;
      ADD ("inferred-frames", _ ("Some callers are inferred"), "kiln --no-repair %s", file);
      make_minor (checkup);
      break;
    case FAULT_GAP:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks in which a function without a frame hid its caller. "
             "They show [unknown caller] there. DWARF unwinding finds it."),
          share);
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
          g_autofree char *option = g_strdup_printf (
              "--stack-size %u", CLAMP (checkup->event->stack_size * 4, 8192, MAX_STACK_SIZE));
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
                          "cost."),
                       share);
      if (checkup->event->call_stacks == KILN_CALL_STACKS_LBR
          || (checkup->event->kind == KILN_EVENT_WAIT && !checkup->event->derived))
        {
          kiln_writer_say (
              writer,
              _ ("That limit is fixed for this way of recording. DWARF unwinding goes deeper."));
          ADD ("truncated-stacks", cut_title, "%s", again);
        }
      else if (checkup->event->call_stacks == KILN_CALL_STACKS_DWARF)
        {
          kiln_writer_say (
              writer, _ ("That is deep recursion, which is easier to read when it is collapsed."));
          ADD ("truncated-stacks", cut_title, "kiln-cli tree --collapse-recursion %s", file);
        }
      else
        {
          kiln_writer_say (writer, _ ("Raise the kernel’s limit and record again."));
          ADD ("truncated-stacks", cut_title, "sudo sysctl kernel.perf_event_max_stack=%u",
               CLAMP (4 * tally->depth, 1024, MAX_CHAIN_DEPTH));
        }
      break;
    case FAULT_STOPS_IN_JAVA:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks that stop early, under [truncated]. Java code can "
             "only be followed with -XX:+PreserveFramePointer, which Kiln sets."),
          share);
      ADD ("truncated-stacks", cut_title, "%s", again);
      break;
    case FAULT_STOPS_IN_JIT:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks that stop in generated code, under [truncated]. It has no "
             "unwind tables. Record with frame pointers, and have the runtime keep them."),
          share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_STOPS_IN_GO:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks that stop in Go code, under [truncated]. Record with "
             "frame pointers, which Go keeps."),
          share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_STOPS_WITHOUT_DEBUG_DATA:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks that stop in code without debug information, under "
             "[truncated]. "
             "Its compiler, such as Free Pascal, left no other way to find callers. Build it with "
             "debug information and do not strip it, or give the folder with its debug file."),
          share);
      ADD ("truncated-stacks", cut_title, "kiln --debug-dir DIR %s", file);
      break;
    case FAULT_CUT + KILN_CUT_SIGNAL_STACK:
      kiln_writer_say (
          writer,
          _ ("%s of the cost is in signal handlers that ran on a stack of their own, from "
             "sigaltstack(). "
             "perf did not copy the stack of the interrupted code, so they are under [truncated]. "
             "Frame pointers lead across, if the program is built with them."),
          share);
      ADD ("truncated-stacks", cut_title, "%s", with_frame_pointers);
      break;
    case FAULT_CUT + KILN_CUT_NO_UNWIND_INFO:
      kiln_writer_say (
          writer,
          _ ("%s of the cost has stacks that stop in code with neither unwind tables nor frame "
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
