#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "explain/kiln-findings-private.h"
#include "explain/kiln-writer.h"

#define MAX_NAME_CHARS 80
/* Samples that cover less of the run than this leave out something that matters. */
#define GOOD_COVERAGE 0.9
#define BUSY_PERCENT 20

static const struct
{
  const char *name, *label;
} spendings[KILN_N_SPENDINGS] = {
  [KILN_SPENT_IN_OWN_CODE] = { "own-code", N_ ("Your code") },
  [KILN_SPENT_IN_LIBRARIES] = { "libraries", N_ ("Libraries") },
  [KILN_SPENT_ON_MEMORY] = { "memory", N_ ("Memory") },
  [KILN_SPENT_ON_IO] = { "io", N_ ("Input and output") },
  [KILN_SPENT_ON_LOCKS] = { "locks", N_ ("Locks") },
  [KILN_SPENT_IN_CHILDREN] = { "other-programs", N_ ("Other programs") },
  [KILN_SPENT_SLEEPING] = { "sleeping", N_ ("Sleeping") },
  [KILN_SPENT_WAITING] = { "waiting", N_ ("Waiting") },
  [KILN_SPENT_CROWDED_OUT] = { "crowded-out", N_ ("No free processor") },
  [KILN_SPENT_UNKNOWN] = { "unknown", N_ ("Unknown") },
};

static const struct
{
  const char *kind;
  KilnSpending spending;
  const char *title, *remedy;
} causes[KILN_N_CAUSES] = {
  [KILN_CAUSE_UNKNOWN] = { NULL, KILN_SPENT_UNKNOWN },
  [KILN_CAUSE_CROWDED_OUT] = { NULL, KILN_SPENT_CROWDED_OUT },
  [KILN_CAUSE_UNOPTIMISED] = { "unoptimised", KILN_SPENT_IN_OWN_CODE,
                               N_ ("Built without optimisation"),
                               N_ ("Build it with -O2, or as a release build, and record again "
                                   "before you change anything.") },
  [KILN_CAUSE_HOT_CODE] = { "hot-code", KILN_SPENT_IN_OWN_CODE, N_ ("Computing"),
                            N_ ("This is the function’s own work. Run it less often, or find a way "
                                "with fewer steps.") },
  [KILN_CAUSE_LIBRARY_CALL] = { "library-call", KILN_SPENT_IN_LIBRARIES, N_ ("Library calls"),
                                N_ ("Call it less often or on less data, or keep its result.") },
  [KILN_CAUSE_COPYING] = { "copying", KILN_SPENT_ON_MEMORY, N_ ("Copying"),
                           N_ ("Pass it or bind it by reference (const &), or move it.") },
  [KILN_CAUSE_ALLOCATION] = { "allocation", KILN_SPENT_ON_MEMORY, N_ ("Allocating and freeing"),
                              N_ ("Use objects again, or allocate many at once.") },
  [KILN_CAUSE_PAGE_FAULTS] = { "page-faults", KILN_SPENT_ON_MEMORY, N_ ("Touching fresh memory"),
                               N_ ("The system sets up each page when it is first used. Use less "
                                   "memory, or keep a buffer and "
                                   "use it again.") },
  [KILN_CAUSE_FILE_FAULTS] = { "page-faults", KILN_SPENT_ON_MEMORY, N_ ("Touching a mapped file"),
                               N_ ("The system sets up each page when it is first used. Map the "
                                   "file once, or touch less of "
                                   "it.") },
  [KILN_CAUSE_COLLECTION] = { "garbage-collection", KILN_SPENT_ON_MEMORY, N_ ("Collecting garbage"),
                              N_ ("Make fewer objects, or give the runtime a larger heap.") },
  [KILN_CAUSE_SMALL_IO] = { "small-io", KILN_SPENT_ON_IO, N_ ("Many small reads or writes"),
                            N_ ("Each is a call to the system. Gather them in a buffer, and do not "
                                "flush it each time.") },
  [KILN_CAUSE_BULK_IO] = { "library-call", KILN_SPENT_ON_IO, N_ ("Reading or writing"),
                           N_ ("The time goes to moving the data. Move less of it, or move it only "
                               "once.") },
  [KILN_CAUSE_EXCEPTIONS] = { "exceptions", KILN_SPENT_IN_LIBRARIES, N_ ("Throwing exceptions"),
                              N_ ("Return a value for what happens often, and throw only for what "
                                  "is rare.") },
  [KILN_CAUSE_CONTENTION] = { "lock-contention", KILN_SPENT_ON_LOCKS, N_ ("Queueing for a lock"),
                              N_ ("Do slow work outside the lock, or give each thread data of its "
                                  "own.") },
  [KILN_CAUSE_CHILDREN] = { "child-processes", KILN_SPENT_IN_CHILDREN,
                            N_ ("Starting many programs"),
                            N_ ("Do the job with a library call, or start one program for all of "
                                "it.") },
  [KILN_CAUSE_SERIAL] = { "serial", KILN_SPENT_IN_OWN_CODE, N_ ("One thread working alone"),
                          N_ ("The other workers have nothing to do meanwhile. Share this work "
                              "among them.") },
  [KILN_CAUSE_EVENTS] = { "events", KILN_SPENT_UNKNOWN, N_ ("Events"),
                          N_ ("This is where they come from. It does not say how much time they "
                              "took.") },
  [KILN_CAUSE_SLEEPING] = { "sleeping", KILN_SPENT_SLEEPING, N_ ("Sleeping"),
                            N_ ("Drop the pause, or wait for the event itself instead of a fixed "
                                "time.") },
  [KILN_CAUSE_WAITING_FOR_IO] = { "waiting-for-io", KILN_SPENT_ON_IO,
                                  N_ ("Waiting for input or output"),
                                  N_ ("Unless it is waiting for work, make fewer and larger "
                                      "requests, or several at once.") },
  [KILN_CAUSE_WAITING] = { "waiting", KILN_SPENT_WAITING, N_ ("Waiting"),
                           N_ ("It waits for a timer, or for something that the samples do not "
                               "show.") },
};

const char *
kiln_spending_get_name (KilnSpending spending)
{
  return spendings[spending].name;
}

const char *
kiln_spending_get_label (KilnSpending spending)
{
  return _ (spendings[spending].label);
}

KilnSpending
kiln_cause_get_spending (KilnCause cause)
{
  return causes[cause].spending;
}

/* Returns: a name that is short enough for a title, or NULL for KILN_NONE. */
static const char *
name_function (KilnOwnedFindings *self, uint32_t function)
{
  if (function == KILN_NONE)
    return NULL;

  g_autofree char *name =
      kiln_function_get_plain_name (&self->origins.profile->functions[function]);
  g_autofree char *text = kiln_format_printable (name);
  g_autofree char *start =
      g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_NAME_CHARS));
  return kiln_findings_keep (self,
                             g_strconcat (start, strlen (start) < strlen (text) ? "…" : "", NULL));
}

/* Returns: (transfer full) (nullable): the class of a @callee that constructs or clones. */
static char *
name_copied_type (const char *callee)
{
  const char *method = callee ? g_strrstr (callee, "::") : NULL;
  g_autofree char *type = method ? g_strndup (callee, method - callee) : NULL;

  return type
                 && (g_str_has_suffix (type, method + 2) || g_str_equal (method, "::clone")
                     || g_str_equal (method, "::operator="))
             ? g_steal_pointer (&type)
             : NULL;
}

static char *
write_title (KilnOwnedFindings *self, const KilnFinding *finding, KilnCause cause)
{
  const char *function = name_function (self, finding->function);
  const char *callee = name_function (self, finding->callee);
  g_autofree char *type = cause == KILN_CAUSE_COPYING ? name_copied_type (callee) : NULL;

  if (cause == KILN_CAUSE_LIBRARY_CALL && callee)
    return function ? g_strdup_printf (_ ("Calling %s in %s"), callee, function)
                    : g_strdup_printf (_ ("Running %s"), callee);
  if (cause == KILN_CAUSE_COLLECTION && function)
    return g_strdup_printf (_ ("Collecting garbage; %s allocates most"), function);
  if (type && function)
    return g_strdup_printf (_ ("Copying %s in %s"), type, function);
  if (!function && (cause == KILN_CAUSE_EVENTS || cause == KILN_CAUSE_WAITING))
    function = callee;
  if (!function || cause == KILN_CAUSE_UNOPTIMISED)
    return g_strdup (_ (causes[cause].title));
  /* Translators: a cause, such as "Sleeping", and a function. */
  return g_strdup_printf (C_ ("finding", "%s in %s"), _ (causes[cause].title), function);
}

static char *
write_gain (const KilnFindings *findings, KilnCost cost)
{
  const KilnAnalysis *analysis = findings->analysis;
  const KilnEvent *event = analysis->measure->event;
  double percent = kiln_cost_percent (cost, kiln_findings_get_own_total (findings));
  double factor = ceil (1000 / (100 - MIN (percent, 99))) / 10;

  if (kiln_event_get_meaning (event) != KILN_COST_IS_WORK || analysis->unit != event->unit
      || event->unit == KILN_UNIT_INSTRUCTIONS)
    return NULL;
  if (percent > 95)
    return g_strdup (_ ("It is nearly all that there is to gain."));
  if (event->kind == KILN_EVENT_ELAPSED)
    return g_strdup_printf (_ ("Without it: up to %.1f times as fast."), factor);
  return g_strdup_printf (_ ("Without it, the computing is up to %.1f times as fast."), factor);
}

static const char *
choose_remedy (const KilnProfile *profile,
               const KilnFinding *finding,
               KilnCause cause,
               const char *remedy)
{
  const KilnFunction *function =
      finding->function == KILN_NONE ? NULL : &profile->functions[finding->function];

  if (!function && cause == KILN_CAUSE_LIBRARY_CALL)
    return _ ("The samples do not show which of your functions led here.");
  if (cause == KILN_CAUSE_COPYING && !remedy && finding->file
      && g_str_has_suffix (finding->file, ".c"))
    return _ ("Use the original, through a pointer or a reference, instead of a copy.");
  if (cause == KILN_CAUSE_HOT_CODE && function && function->unnamed)
    return _ ("This code has no names. Record a build with debug information to learn more.");
  if (cause == KILN_CAUSE_HOT_CODE && function && function->hides_callees)
    return _ ("This includes the functions that the JIT compiler inlined into it. Run it less "
              "often, or find a way with fewer steps.");
  if (cause == KILN_CAUSE_UNOPTIMISED && finding->file && g_str_has_suffix (finding->file, ".rs"))
    return _ (
        "Build it with “cargo build --release”, and record again before you change anything.");
  if (cause == KILN_CAUSE_UNOPTIMISED && finding->file && g_str_has_suffix (finding->file, ".go"))
    return _ ("Build it without -N and -l, and record again before you change anything.");
  return _ (remedy ? remedy : causes[cause].remedy);
}

void
kiln_findings_describe_row (KilnOwnedFindings *self,
                            KilnFinding *finding,
                            KilnCause cause,
                            const char *remedy)
{
  finding->kind = causes[cause].kind;
  finding->spending = causes[cause].spending;
  finding->title = kiln_findings_keep (self, write_title (self, finding, cause));
  finding->remedy = choose_remedy (self->origins.profile, finding, cause, remedy);
  finding->gain = kiln_findings_keep (self, write_gain (&self->public, finding->cost));
}

char *
kiln_finding_format (const KilnFinding *finding,
                     const KilnAnalysis *analysis,
                     const char *separator,
                     bool with_code)
{
  g_autofree char *cost = kiln_format_cost (finding->cost, analysis->unit);
  g_autofree char *share = kiln_format_share (finding->cost, analysis->total);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s: %s, %s", finding->title, cost, share);
  if (finding->place)
    g_string_append_printf (text, "%s%s", separator, finding->place);
  if (finding->code && with_code)
    g_string_append_printf (text, "  %s", finding->code);
  g_string_append_printf (text, "%s%s", separator, finding->remedy);
  if (finding->gain)
    g_string_append_printf (text, " %s", finding->gain);
  return g_string_free (text, FALSE);
}

static void
say_note (KilnWriter *writer, const KilnOwnedFindings *self)
{
  const KilnFindings *findings = &self->public;
  const KilnAnalysis *analysis = findings->analysis;

  if (analysis->total.period == 0)
    kiln_writer_say (writer, "%s",
                     analysis->total.samples ? _ ("The selected samples have no cost.")
                     : analysis->measure->total.samples
                         ? _ ("The filters leave no samples. Remove one to see more.")
                         : _ ("The recording has no samples."));
  else if (kiln_profile_find_counted_function (analysis->profile) != KILN_NONE)
    kiln_writer_say (writer, _ ("Calls were counted, which slows each of them and distorts the "
                                "times. To see what is slow, record without counting."));
  else if (findings->is_flat)
    kiln_writer_say (writer,
                     _ ("The profile is flat: no single change would save a tenth. Look for "
                        "a whole step that could be left out."));
  else if (findings->n_rows == 0 && self->shares->len == 1
           && g_array_index (self->shares, KilnShare, 0).cause == KILN_CAUSE_UNKNOWN)
    kiln_writer_say (writer, _ ("The samples do not say which code led to them."));
  else if (findings->n_rows == 0)
    kiln_writer_say (writer, _ ("Too few samples show known code to name a cause. Record a longer "
                                "run, or select more of this one."));
  if (analysis->measure->event->kind == KILN_EVENT_WAIT)
    kiln_writer_say (writer,
                     _ ("The total adds up the waits of all threads, idle ones too. A wait slows "
                        "the program only if other work depends on it."));
  else if (kiln_cost_percent (findings->spent[KILN_SPENT_CROWDED_OUT], analysis->total)
           >= BUSY_PERCENT)
    kiln_writer_say (writer,
                     _ ("Other programs kept the processors busy, which made this run longer."));
}

bool
kiln_findings_say_as_much (const KilnFindings *findings, const KilnDiagnostic *diagnostic)
{
  return g_str_equal (diagnostic->kind, "mostly-waiting")
         && (findings->coverage || findings->analysis->measure->event->kind == KILN_EVENT_ELAPSED);
}

void
kiln_findings_describe (KilnOwnedFindings *self)
{
  KilnFindings *findings = &self->public;
  const KilnAnalysis *analysis = findings->analysis;
  const KilnRecording *recording = &analysis->profile->recording;
  const KilnEvent *event = analysis->measure->event;
  g_auto (KilnWriter) writer = kiln_writer (analysis->profile);
  g_autofree char *cost = kiln_format_cost (analysis->total, analysis->unit);
  g_autofree char *length = kiln_format_duration (recording->last_time - recording->first_time);
  bool is_work =
      kiln_event_get_meaning (event) == KILN_COST_IS_WORK && kiln_analysis_measures_time (analysis);

  if (kiln_cost_compare (analysis->total, analysis->measure->total) != 0)
    kiln_writer_say (&writer, _ ("Selected: %s"), cost);
  else if (event->kind == KILN_EVENT_ELAPSED)
    kiln_writer_say (&writer, _ ("Ran for %s"), length);
  else if (is_work)
    kiln_writer_say (&writer, _ ("Computed for %s"), cost);
  else
    kiln_writer_say (&writer, _ ("In all: %s"), cost);
  findings->headline = kiln_findings_keep (self, kiln_writer_take_plain (&writer));

  double coverage = is_work && !recording->has_switches && !recording->format
                        ? kiln_profile_get_coverage (analysis->profile)
                        : NAN;
  if (coverage < GOOD_COVERAGE)
    findings->coverage = kiln_findings_keep (
        self, g_strdup_printf (_ ("The samples cover %.0f%% of a run of %s. For the rest, the "
                                  "program waited, or ran where this event does not look. Record "
                                  "its waits too."),
                               100 * coverage, length));
  say_note (&writer, self);
  if (writer.sentences->len > 0)
    findings->note = kiln_findings_keep (self, kiln_writer_take_plain (&writer));
}
