/* Events, their modifiers and Kiln's own terms, in words. */
#include <glib/gi18n-lib.h>
#include <linux/perf_event.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-writer.h"

#define PROBES "*probe*:*"

/* By generic name; the first pattern that matches is used. */
static const struct
{
  const char *pattern;
  const char *meaning;
} events[] = {
  { "cycles", N_ ("%s counts ticks of the processor’s clock while the program runs. It shows where "
                  "processor time goes; waiting is not counted.") },
  { "cpu-clock", N_ ("%s measures the time for which the program runs on a processor, with a "
                     "timer. Waiting is not counted.") },
  { "instructions",
    N_ ("%s counts the machine instructions that were carried out, however long each took.") },
  { "ref-cycles",
    N_ ("%s counts ticks of a clock that keeps its rate when the processor changes speed.") },
  { "bus-cycles", N_ ("%s counts ticks of the processor’s bus clock.") },
  { "cache-references",
    N_ ("%s counts memory accesses that reached the processor’s outer cache.") },
  { "cache-misses", N_ ("%s counts memory accesses that the processor’s outer cache could not "
                        "serve. Each can cost hundreds of cycles.") },
  { "branches", N_ ("%s counts jumps, calls and returns.") },
  { "branch-*misses", N_ ("%s counts the branches whose outcome the processor guessed wrong. Each "
                          "costs some tens of cycles.") },
  { "stalled-cycles-frontend",
    N_ ("%s counts cycles in which the processor had no instruction ready to start.") },
  { "stalled-cycles-backend",
    N_ ("%s counts cycles in which instructions waited for data or for a free unit.") },
  { "?TLB-*-misses",
    N_ ("%s counts accesses whose address was not in the cache of page translations.") },
  { "?TLB-*", N_ ("%s counts look-ups in the cache of page translations.") },
  { "L1-*-misses",
    N_ ("%s counts accesses that missed the processor’s smallest and fastest cache.") },
  { "L1-*", N_ ("%s counts accesses to the processor’s smallest and fastest cache.") },
  { "LLC-*-misses",
    N_ ("%s counts accesses that missed the processor’s last cache and went to main memory.") },
  { "LLC-*", N_ ("%s counts accesses to the processor’s last and largest cache.") },
  { "mem-loads*", N_ ("%s counts reads from memory.") },
  { "mem-stores*", N_ ("%s counts writes to memory.") },
  { "page-faults", N_ ("%s counts the times that the kernel had to supply a page of memory, mostly "
                       "on its first use.") },
  { "minor-faults",
    N_ ("%s counts the page faults that the kernel served without reading from disk.") },
  { "major-faults", N_ ("%s counts the page faults for which the kernel had to read from disk.") },
  { "context-switches", N_ ("%s counts the times that a thread gave up the processor, to wait or "
                            "to let another run.") },
  { "sched:sched_switch",
    N_ ("%s marks each time that a processor changes from one thread to another.") },
  { "cpu-migrations", N_ ("%s counts the times that a thread was moved to another processor.") },
  { "off-cpu",
    N_ ("%s measures the time for which threads did not run: asleep, blocked on a lock or on "
        "input, or queued for a processor. It is charged to the stack that waited.") },
  { "dummy",
    N_ ("%s counts nothing. perf uses it to learn about processes and the files they load.") },
  { PROBES, N_ ("%s is a probe: it marks each time that the program passes one chosen place.") },
  { "*:*", N_ ("%s is a tracepoint: it marks each time that the kernel passes one fixed place.") },
  { "*",
    N_ ("%s is an event that Kiln has no description of. “perf list --details” may have one.") },
};

static const struct
{
  const char *letters;
  const char *meaning;
} modifiers[] = {
  { "ppp", N_ ("each sample must point at exactly the instruction that caused it") },
  { "pp", N_ ("each sample should point at exactly the instruction that caused it") },
  { "p", N_ ("each sample points a constant distance after the instruction that caused it") },
  { "P",
    N_ ("samples point at the instruction that caused them as precisely as this processor can") },
  { "u", N_ ("count in user space, which is the program and its libraries") },
  { "k", N_ ("count in the kernel") },
  { "h", N_ ("count in the hypervisor") },
  { "G", N_ ("count in virtual machines") },
  { "H", N_ ("count on the host, outside virtual machines") },
  { "I", N_ ("do not count while the processor is idle") },
  { "S", N_ ("each sample also reads the other events of the group") },
  { "D", N_ ("the event is pinned to a counter and never takes turns with others") },
  { "e", N_ ("the event’s group has the processor’s counters to itself") },
  { "W", N_ ("the group may be split if its events cannot be counted together") },
  { "b", N_ ("the counts are gathered by a BPF program") },
  { "R", N_ ("record how long instructions took to retire") },
  { "X", N_ ("perf does not regroup the event with others of its unit") },
};

static void
end_line (KilnWriter *writer, GString *text)
{
  g_autofree char *line = kiln_writer_take_plain (writer);

  if (*line)
    g_string_append_printf (text, "%s%s", text->len ? "\n" : "", line);
}

static void
add_modifiers (KilnWriter *writer, const char *letters, GString *text)
{
  for (const char *p = letters; *p;)
    {
      size_t i = 0;
      while (i < G_N_ELEMENTS (modifiers) && !g_str_has_prefix (p, modifiers[i].letters))
        i++;
      if (i == G_N_ELEMENTS (modifiers))
        break;
      /* Translators: a letter after an event's name, and what it means. */
      kiln_writer_say (writer, _ ("“%s”: %s."), modifiers[i].letters, _ (modifiers[i].meaning));
      if (*p == 'u' && !strchr (letters, 'k'))
        kiln_writer_say (writer, _ ("Work in the kernel is left out. perf adds this letter itself "
                                    "when it may not watch the kernel."));
      if (*p == 'k' && !strchr (letters, 'u'))
        kiln_writer_say (writer, _ ("Work in the program and its libraries is left out."));
      end_line (writer, text);
      p += strlen (modifiers[i].letters);
    }
}

static void
say_sampling (KilnWriter *writer, const KilnEvent *event)
{
  if (event && event->kind == KILN_EVENT_WAIT)
    {
      kiln_writer_say (
          writer, _ ("A sample’s period is the length of its wait. Cost is the sum of periods."));
      return;
    }
  if (event && kiln_event_has_length (event))
    return;
  if (event && event->n_samples > 0 && event->n_samples == event->period)
    {
      kiln_writer_say (writer, _ ("Each sample is one event, so cost is a plain count."));
      return;
    }
  kiln_writer_say (writer, "%s", kiln_explain_term (KILN_TERM_SAMPLES));
  if (event && event->n_samples > 0)
    kiln_writer_say (writer, _ ("Here the average period is %s."),
                     kiln_writer_keep (writer, kiln_format_amount ((double) event->period
                                                                       / (double) event->n_samples,
                                                                   event->unit)));
}

char *
kiln_explain_event (const char *name, const KilnEvent *event)
{
  const KilnEvent by_name = { .name = name, .type = PERF_TYPE_RAW };
  g_autofree char *generic = kiln_event_get_generic_name (event ? event : &by_name);
  g_auto (KilnWriter) writer = kiln_writer (NULL);
  g_auto (KilnEventName) parts = { 0 };
  g_autoptr (GString) text = g_string_new (NULL);
  size_t i = 0;

  /* Waits that Kiln works out have no type of their own, and Kiln's probes and SDT markers have
   * other groups than perf's. */
  const char *key = event && event->kind == KILN_EVENT_WAIT ? "off-cpu"
                    : g_str_has_prefix (name, "kiln_") || g_str_has_prefix (name, "sdt_") ? PROBES
                                                                                          : generic;

  kiln_event_name_parse (name, &parts);
  while (i + 1 < G_N_ELEMENTS (events) && !g_pattern_match_simple (events[i].pattern, key))
    i++;
  if (event ? event->kind == KILN_EVENT_ELAPSED : g_str_equal (name, "elapsed"))
    return g_strdup (
        _ ("Elapsed time is the time on the clock. Threads that run side by side share "
           "it, and while none runs it goes to the wait that ends next."));
  if (event ? event->kind == KILN_EVENT_SPAN : g_str_has_prefix (name, "span:"))
    return g_strdup (_ ("A span is the time from an entry, such as that of a system call, to its "
                        "exit. The spans of all threads are added up."));
  kiln_writer_say (&writer, _ (events[i].meaning), kiln_writer_name (&writer, parts.base));
  if (g_str_equal (parts.pmu, "cpu_core"))
    kiln_writer_say (&writer,
                     _ ("“cpu_core” means that only the processor’s fast cores are counted."));
  else if (g_str_equal (parts.pmu, "cpu_atom"))
    kiln_writer_say (&writer,
                     _ ("“cpu_atom” means that only the processor’s efficient cores are counted."));
  else if (*parts.pmu)
    kiln_writer_say (&writer, _ ("“%s” is the unit that does the counting."),
                     kiln_writer_name (&writer, parts.pmu));
  end_line (&writer, text);
  add_modifiers (&writer, parts.modifiers, text);
  say_sampling (&writer, event);
  end_line (&writer, text);
  return g_strdup (text->str);
}

const char *
kiln_explain_term (KilnTerm term)
{
  static const char *const terms[] = {
    [KILN_TERM_SELF] =
        N_ ("Self is the cost of a function’s own lines, without anything that it calls."),
    [KILN_TERM_INCLUSIVE] =
        N_ ("Inclusive is the cost of a function together with everything that it calls."),
    [KILN_TERM_SAMPLES] = N_ ("A sample is one snapshot of the call stack. Its period is how much "
                              "was counted since the snapshot before. Cost is the sum of periods; "
                              "the number of samples says how far to trust it."),
    [KILN_TERM_CALLS] = N_ ("Calls is how often a function was entered. Only functions that had a "
                            "probe during the recording are counted."),
    [KILN_TERM_RECURSIVE] =
        N_ ("A recursive call leads back into a function that is already running. Its samples are "
            "also in other rows, so the rows can add up to more than the function’s cost."),
    [KILN_TERM_NOISE] = N_ (
        "A change within noise is no larger than what sampling the same program twice can give."),
  };

  return _ (terms[term]);
}

const char *
kiln_explain_part (KilnPart part)
{
  return part == KILN_PART_OWN       ? _ ("Its own lines")
         : part == KILN_PART_INLINED ? _ ("Code inlined into it")
                                     : _ ("Functions it calls");
}

const char *
kiln_explain_found (KilnFound found)
{
  static const char *const words[] = {
    [KILN_FOUND_NOTHING] = N_ ("Not found"),   [KILN_FOUND_CHANGED] = N_ ("Another build"),
    [KILN_FOUND_HIDDEN] = N_ ("Names hidden"), [KILN_FOUND_STRIPPED] = N_ ("Exported names"),
    [KILN_FOUND_SYMBOLS] = N_ ("Names"),       [KILN_FOUND_DEBUG_INFO] = N_ ("Names and lines"),
  };

  return _ (words[found]);
}
