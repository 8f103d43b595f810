#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-function-table.h"
#include "analysis/kiln-names.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-findings.h"
#include "explain/kiln-writer.h"

/* With fewer samples, a count is off by more than a third in one run of twenty. */
#define FEW_SAMPLES 30
/* No command is offered for a longer name, in bytes. */
#define MAX_COUNTED_NAME 4096

static void
say_numbers (KilnWriter *writer, const KilnNeighbours *neighbours, const char *name)
{
  const KilnAnalysis *analysis = neighbours->analysis;
  const KilnFunctionCost *cost = &analysis->functions[neighbours->function];
  const KilnCost *parts = neighbours->parts;
  const char *own = kiln_writer_count (writer, cost->self.samples);
  const char *self = kiln_writer_share (writer, cost->self, analysis->total);
  const char *inlined = kiln_writer_count (writer, parts[KILN_PART_INLINED].samples);
  const char *callees = kiln_writer_count (writer, parts[KILN_PART_CALLEES].samples);

  kiln_writer_say (
      writer,
      g_dngettext (GETTEXT_PACKAGE,
                   "%s was on the stack in %s of %s sample: that is its inclusive cost, %s.",
                   "%s was on the stack in %s of %s samples: that is its inclusive cost, %s.",
                   analysis->total.samples),
      name, kiln_writer_count (writer, cost->inclusive.samples),
      kiln_writer_count (writer, analysis->total.samples),
      kiln_writer_share (writer, cost->inclusive, analysis->total));
  if (cost->self.samples == cost->inclusive.samples
      && analysis->measure->event->call_stacks == KILN_CALL_STACKS_NONE)
    kiln_writer_say (writer, _ ("The recording has no call stacks, so what it calls is not "
                                "counted, and its self cost is the same."));
  else if (cost->self.samples == cost->inclusive.samples)
    kiln_writer_say (writer, _ ("Each time it was in its own lines, not in another function, so "
                                "its self cost is the same."));
  else if (cost->self.samples == 0 && parts[KILN_PART_INLINED].samples == 0)
    kiln_writer_say (
        writer, _ ("Each time it was inside a function that it called, so it has no self cost."));
  else if (parts[KILN_PART_INLINED].samples == 0)
    kiln_writer_say (writer,
                     _ ("Its own lines account for %s of those, which is its self cost, %s; "
                        "functions that it called, for %s."),
                     own, self, callees);
  else if (parts[KILN_PART_CALLEES].samples == 0)
    kiln_writer_say (writer,
                     _ ("Its own lines account for %s of those, which is its self cost, %s; code "
                        "inlined into it, for %s."),
                     own, self, inlined);
  else
    kiln_writer_say (writer,
                     _ ("Its own lines account for %s of those, which is its self cost, %s; code "
                        "inlined into it, for %s; and functions that it called, for %s."),
                     own, self, inlined, callees);
}

static void
say_next_step (KilnWriter *writer, const KilnNeighbours *neighbours)
{
  const KilnFunction *function = &neighbours->analysis->profile->functions[neighbours->function];
  KilnCostMeaning meaning = kiln_event_get_meaning (neighbours->analysis->measure->event);
  bool has_caller =
      neighbours->n_callers > 0 && neighbours->callers[0].function != neighbours->function;
  KilnPart part = KILN_PART_OWN;

  /* The times of a run with counted calls are no guide. */
  if (kiln_profile_find_counted_function (neighbours->analysis->profile) != KILN_NONE)
    return;
  for (KilnPart other = KILN_PART_INLINED; other < KILN_N_PARTS; other++)
    if (neighbours->parts[other].period > neighbours->parts[part].period)
      part = other;
  if (part == KILN_PART_INLINED)
    kiln_writer_say (writer, _ ("The inlined code weighs most, so look at %s next."),
                     kiln_writer_link (writer, neighbours->heaviest[part]));
  else if (part == KILN_PART_CALLEES)
    kiln_writer_say (writer, _ ("The calls weigh most, so look at %s next."),
                     kiln_writer_link (writer, neighbours->heaviest[part]));
  else if (has_caller
           && (meaning == KILN_COST_IS_WAITING
               || function->binary == neighbours->analysis->profile->wait_binary))
    kiln_writer_say (writer,
                     _ ("This is where threads stopped running. To see what for, look at its main "
                        "caller, %s, next."),
                     kiln_writer_link (writer, neighbours->callers[0].function));
  else if (has_caller && meaning == KILN_COST_IS_VISITS)
    kiln_writer_say (writer,
                     _ ("This is where the event is recorded. To see what led here, look at its "
                        "main caller, %s, next."),
                     kiln_writer_link (writer, neighbours->callers[0].function));
  else if (has_caller && function->kind != KILN_CODE_OWN && function->kind != KILN_CODE_JIT)
    kiln_writer_say (writer,
                     _ ("It is not your code, so the way to save is to use it less: look at its "
                        "main caller, %s, next."),
                     kiln_writer_link (writer, neighbours->callers[0].function));
  else if (function->hides_callees && meaning == KILN_COST_IS_WORK)
    kiln_writer_say (writer, _ ("The work is done here, or in functions that the JIT compiler "
                                "inlined: its self cost includes those."));
  else if (function->language != KILN_LANGUAGE_NATIVE && meaning == KILN_COST_IS_WORK)
    kiln_writer_say (writer, _ ("The work is done here, so read its source next."));
  else if (!function->is_catch_all && meaning == KILN_COST_IS_WORK)
    kiln_writer_say (writer, _ ("The work is done here. Its source shows which lines cost most."));
  else if (!function->is_catch_all && meaning == KILN_COST_IS_COUNT)
    kiln_writer_say (writer,
                     _ ("The events happen here. Its source shows which lines cause them."));
}

static void
add_special_cases (KilnWriter *writer, const KilnNeighbours *neighbours, GPtrArray *paragraphs)
{
  const KilnAnalysis *analysis = neighbours->analysis;
  const KilnFunction *function = &analysis->profile->functions[neighbours->function];
  const KilnFunctionCost *cost = &analysis->functions[neighbours->function];

  const KilnBinary *binary = &analysis->profile->binaries[function->binary];

  if (function->binary == analysis->profile->wait_binary)
    kiln_writer_say (writer, _ ("This is not a function. It stands for time in which the function "
                                "before it did not run, or was not sampled."));
  else if (binary->kind == KILN_BINARY_TRUNCATED && g_str_equal (binary->name, KILN_GAP_NAME))
    kiln_writer_say (writer,
                     _ ("This is not a function. It stands for a caller that is missing from the "
                        "stack, and that Kiln could not work out."));
  else if (binary->kind == KILN_BINARY_TRUNCATED)
    kiln_writer_say (
        writer,
        _ ("This is not a function. It gathers the stacks whose outermost callers are not known."));
  else if (function->is_catch_all)
    kiln_writer_say (writer, _ ("This is not one function. It gathers all code of its binary for "
                                "which no name was found."));
  else if (cost->recursive)
    kiln_writer_say (writer, _ ("It is recursive, so it can be on one stack many times. Such a "
                                "sample still counts only once."));
  kiln_writer_end_paragraph (writer, paragraphs);

  if (function->hides_callees)
    kiln_writer_say (writer,
                     _ ("A JIT compiler made this code, and may have inlined other functions "
                        "into it. Their cost shows as its self cost."));
  else if (cost->inlined)
    kiln_writer_say (writer,
                     _ ("It is inlined: the compiler copied its code into its callers. perf report "
                        "charges that code to their self cost; Kiln keeps it here."));
  else if (neighbours->parts[KILN_PART_INLINED].samples > 0)
    kiln_writer_say (writer, _ ("Inlined code is the body of another function, copied in by the "
                                "compiler. perf report counts it as self cost, so it shows more "
                                "for this function; so does Kiln with inlining off."));
  kiln_writer_end_paragraph (writer, paragraphs);

  if (cost->inclusive.samples > cost->self.samples)
    kiln_writer_say (writer,
                     _ ("A sample counts for every function on its stack, so inclusive shares add "
                        "up to more than 100%%. Self shares add up to exactly 100%%."));
  kiln_writer_end_paragraph (writer, paragraphs);

  if (cost->inclusive.samples < FEW_SAMPLES && kiln_event_is_statistical (analysis->measure->event))
    kiln_writer_say (writer,
                     g_dngettext (GETTEXT_PACKAGE,
                                  "%s sample is too few to trust: another run could give quite "
                                  "different figures. Record for longer.",
                                  "%s samples are too few to trust: another run could give quite "
                                  "different figures. Record for longer.",
                                  cost->inclusive.samples),
                     kiln_writer_count (writer, cost->inclusive.samples));
  kiln_writer_end_paragraph (writer, paragraphs);
}

GPtrArray *
kiln_explain_function (const KilnNeighbours *neighbours)
{
  GPtrArray *paragraphs = g_ptr_array_new_with_free_func ((GDestroyNotify) kiln_text_free);
  g_auto (KilnWriter) writer = kiln_writer (neighbours->analysis->profile);
  const char *name = kiln_writer_link (&writer, neighbours->function);

  if (neighbours->analysis->functions[neighbours->function].inclusive.samples == 0)
    {
      kiln_writer_say (&writer,
                       kiln_event_get_meaning (neighbours->analysis->measure->event)
                               == KILN_COST_IS_WORK
                           ? _ ("%s is on none of the selected stacks. It may still have run "
                                "between two samples.")
                           : _ ("%s is on none of the selected stacks. It may still have run: this "
                                "event does not show that."),
                       name);
      kiln_writer_end_paragraph (&writer, paragraphs);
      return paragraphs;
    }
  say_numbers (&writer, neighbours, name);
  say_next_step (&writer, neighbours);
  kiln_writer_end_paragraph (&writer, paragraphs);
  add_special_cases (&writer, neighbours, paragraphs);
  return paragraphs;
}

KilnText *
kiln_explain_next_step (const KilnNeighbours *neighbours)
{
  const KilnAnalysis *analysis = neighbours->analysis;
  const KilnFunction *function = &analysis->profile->functions[neighbours->function];
  g_auto (KilnWriter) writer = kiln_writer (analysis->profile);

  if (analysis->functions[neighbours->function].inclusive.samples == 0
      || function->kind == KILN_CODE_UNKNOWN || function->is_catch_all)
    {
      g_autoptr (GPtrArray) paragraphs = kiln_explain_function (neighbours);

      return g_ptr_array_steal_index (paragraphs, MIN (1, paragraphs->len - 1));
    }
  say_next_step (&writer, neighbours);
  return kiln_writer_take (&writer);
}

static void
say_counted_calls (KilnWriter *writer, const KilnFunctionTable *table, uint32_t function)
{
  const KilnAnalysis *analysis = table->columns[0];
  uint64_t calls = table->calls[function];
  double each = kiln_function_table_get_cost_per_call (table, function);
  const char *count = kiln_writer_count (writer, calls);

  if (table->calls_are_lower_bound)
    kiln_writer_say (
        writer,
        g_dngettext (GETTEXT_PACKAGE,
                     "It was called at least %s time; the recording may not hold every call.",
                     "It was called at least %s times; the recording may not hold every call.",
                     calls),
        count);
  else
    kiln_writer_say (
        writer,
        g_dngettext (GETTEXT_PACKAGE, "It was called %s time.", "It was called %s times.", calls),
        count);
  if (each > 0 && analysis->measure->event->kind != KILN_EVENT_PROBE)
    kiln_writer_say (writer,
                     _ ("That makes %s per call on average, with all that it calls. Counting "
                        "itself slows each call a little, and misses calls that were inlined."),
                     kiln_writer_keep (writer, kiln_format_amount (each, analysis->unit)));
  else
    kiln_writer_say (writer,
                     _ ("Counting slows short calls too much to tell their cost. Divide its "
                        "inclusive cost in a recording without counting by this number."));
}

KilnText *
kiln_explain_calls (const KilnAnalysis *analysis, uint32_t function, char **command)
{
  const KilnFunction *row = &analysis->profile->functions[function];
  g_autoptr (KilnFunctionTable) table = kiln_function_table_new (analysis, false, NULL);
  g_auto (KilnWriter) writer = kiln_writer (analysis->profile);

  if (command)
    *command = NULL;
  if (table->calls && table->calls[function] > 0)
    {
      say_counted_calls (&writer, table, function);
      return kiln_writer_take (&writer);
    }

  kiln_writer_say (&writer, _ ("Samples cannot tell how often it was called: one slow call and a "
                               "million quick ones look the same."));
  if (row->inlined)
    kiln_writer_say (&writer,
                     _ ("Inlined code is never really called, so there are no calls to count."));
  else if (!row->unnamed && strlen (row->name) < MAX_COUNTED_NAME
           && analysis->profile->binaries[row->binary].kind == KILN_BINARY_USER)
    {
      g_autofree char *name = kiln_name_shorten (row->name);
      kiln_writer_say (&writer, _ ("To find out, record again and have its calls counted."));
      if (command)
        *command =
            g_strdup_printf ("kiln-cli record --count-calls %s -- %s",
                             kiln_writer_argument (&writer, name), kiln_writer_program (&writer));
    }
  return kiln_writer_take (&writer);
}

char *
kiln_explain_record_command (const KilnProfile *profile)
{
  g_auto (KilnWriter) writer = kiln_writer (profile);

  return g_strdup_printf ("kiln-cli record -- %s", kiln_writer_program (&writer));
}
