#include "analysis/kiln-function-table.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-result-private.h"

#define MAX_COLUMNS 8
/* A quotient of fewer samples is mostly noise. */
#define MIN_RATIO_SAMPLES 10
/* A probe takes some microseconds, which would be much of a shorter call. */
#define MIN_CALL_NANOSECONDS 100000
/* A kprobe's address lies after the breakpoint, or after the landing pad of an ftrace call. */
#define MAX_KERNEL_ENTRY_OFFSET 5

static void
table_clear (gpointer data)
{
  KilnFunctionTable *table = data;

  for (uint32_t i = 0; i < table->n_columns; i++)
    kiln_analysis_unref ((KilnAnalysis *) table->columns[i]);
  g_free ((gpointer) table->columns);
  g_free ((gpointer) table->ratios);
  g_free ((gpointer) table->calls);
}

KILN_DEFINE_RESULT (KilnFunctionTable, kiln_function_table, table_clear)

/* Returns: the function whose first instruction is at @address, or KILN_NONE. */
static uint32_t
get_entered (const KilnProfile *profile, const KilnAddress *address, bool no_inline)
{
  bool in_kernel = profile->functions[address->symbol].kind == KILN_CODE_KERNEL;
  const KilnFrame *frame = &profile->frames[address->frame];

  if (address->symbol_offset > (in_kernel ? MAX_KERNEL_ENTRY_OFFSET : 0))
    return KILN_NONE;
  while (frame->host != KILN_NONE)
    frame = &profile->frames[frame->host];
  return no_inline ? address->symbol : frame->function;
}

/* Sets *@stopped_early if the recording ended before a thread that hit a probe did. */
static uint64_t *
count_calls (const KilnAnalysis *analysis, bool *stopped_early, const KilnCancel *cancel)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree uint64_t *hits = NULL; /* per address */
  uint64_t *calls = NULL;

  for (uint32_t m = 0; m < analysis->measures->len; m++)
    {
      const KilnMeasure *measure = analysis->measures->pdata[m];
      g_autoptr (KilnAnalysis) probe =
          measure->event->kind == KILN_EVENT_PROBE
              ? kiln_analysis_derive_measure (analysis, measure, cancel)
              : NULL;
      if (!probe)
        continue;

      g_autofree KilnCost *stack_costs = kiln_analysis_sum_stacks (probe, KILN_NONE);
      g_autofree uint64_t *probe_hits = g_new0 (uint64_t, profile->n_addresses);
      for (uint32_t i = 0; i < profile->n_stacks; i++)
        probe_hits[profile->stacks[i].address] += stack_costs[i].period;
      g_autofree KilnCost *threads = kiln_analysis_sum_threads (probe);
      for (uint32_t i = 0; i < profile->n_threads; i++)
        *stopped_early |= threads[i].samples > 0 && !profile->threads[i].exited;
      if (!hits)
        hits = g_new0 (uint64_t, profile->n_addresses);
      /* Two probes at one address see the same calls. */
      for (uint32_t i = 0; i < profile->n_addresses; i++)
        hits[i] = MAX (hits[i], probe_hits[i]);
    }
  for (uint32_t i = 0; hits && i < profile->n_addresses; i++)
    {
      uint32_t function = get_entered (profile, &profile->addresses[i], analysis->query->no_inline);
      if (hits[i] == 0 || function == KILN_NONE)
        continue;
      if (!calls)
        calls = g_new0 (uint64_t, profile->n_functions);
      calls[function] += hits[i];
    }
  return calls;
}

/* Returns: (transfer full): a name that two columns share if they count @generic on the same
 * cores and at the same privilege levels. */
static char *
describe_column (const KilnAnalysis *column, const char *generic)
{
  const KilnEvent *event = column->measure->event;
  g_autofree char *own = kiln_event_get_generic_name (event);
  g_auto (KilnEventName) parts = { 0 };

  kiln_event_name_parse (column->measure->name, &parts);
  return g_str_equal (own, generic)
             ? g_strdup_printf ("%s %d %d", g_str_equal (parts.pmu, "cpu") ? "" : parts.pmu,
                                event->excludes_kernel, event->excludes_user)
             : NULL;
}

static bool
find_pair (const KilnFunctionTable *table, const char *above, const char *below, KilnRatio *ratio)
{
  for (ratio->denominator = 0; ratio->denominator < table->n_columns; ratio->denominator++)
    {
      g_autofree char *scope = describe_column (table->columns[ratio->denominator], below);
      for (ratio->numerator = 0; scope && ratio->numerator < table->n_columns; ratio->numerator++)
        {
          g_autofree char *other = describe_column (table->columns[ratio->numerator], above);
          if (g_strcmp0 (scope, other) == 0)
            return true;
        }
    }
  return false;
}

static void
find_ratios (KilnFunctionTable *table)
{
  static const struct
  {
    const char *id, *title, *above, *below;
    bool is_share;
  } known[] = {
    /* Translators: instructions per cycle. */
    { "ipc", N_ ("IPC"), "instructions", "cycles", false },
    { "cache_miss_rate", N_ ("Cache misses"), "cache-misses", "cache-references", true },
    { "branch_miss_rate", N_ ("Branch misses"), "branch-misses", "branches", true },
    { "l1d_miss_rate", N_ ("L1 data misses"), "L1-dcache-load-misses", "L1-dcache-loads", true },
    { "llc_miss_rate", N_ ("LLC misses"), "LLC-load-misses", "LLC-loads", true },
    { "dtlb_miss_rate", N_ ("Data TLB misses"), "dTLB-load-misses", "dTLB-loads", true },
  };
  KilnRatio *ratios = g_new (KilnRatio, G_N_ELEMENTS (known));

  table->ratios = ratios;
  for (size_t i = 0; table->n_columns > 1 && i < G_N_ELEMENTS (known); i++)
    {
      KilnRatio ratio = { known[i].id, _ (known[i].title), .is_share = known[i].is_share };
      if (find_pair (table, known[i].above, known[i].below, &ratio))
        ratios[table->n_ratios++] = ratio;
    }
}

/* Adds the other events that are @waits, or those that are not; the former tell more than the
 * context switches that they are made from. Returns: false if cancelled. */
static bool
add_columns (KilnFunctionTable *table, bool waits, const KilnCancel *cancel)
{
  const KilnAnalysis **columns = (const KilnAnalysis **) table->columns;
  const GPtrArray *measures = columns[0]->measures;

  for (uint32_t i = 0; i < measures->len && table->n_columns < MAX_COLUMNS; i++)
    {
      const KilnMeasure *measure = measures->pdata[i];

      if (measure == columns[0]->measure || measure->event->kind == KILN_EVENT_PROBE
          || (measure->event->kind == KILN_EVENT_WAIT) != waits)
        continue;
      columns[table->n_columns] = kiln_analysis_derive_measure (columns[0], measure, cancel);
      if (!columns[table->n_columns])
        return false;
      table->n_columns++;
    }
  return true;
}

KilnFunctionTable *
kiln_function_table_new (const KilnAnalysis *analysis, bool all_events, const KilnCancel *cancel)
{
  g_autoptr (KilnFunctionTable) table = g_atomic_rc_box_new0 (KilnFunctionTable);
  const KilnAnalysis **columns = g_new (const KilnAnalysis *, MAX_COLUMNS);

  table->columns = columns;
  columns[table->n_columns++] = kiln_analysis_ref (analysis);
  if (all_events && !(add_columns (table, true, cancel) && add_columns (table, false, cancel)))
    return NULL;
  find_ratios (table);
  bool incomplete =
      analysis->profile->recording.lost_samples > 0 || analysis->profile->recording.damage;
  table->calls = count_calls (analysis, &incomplete, cancel);
  table->calls_are_lower_bound = table->calls && incomplete;
  return kiln_is_cancelled (cancel) ? NULL : g_steal_pointer (&table);
}

double
kiln_function_table_get_ratio (const KilnFunctionTable *table,
                               uint32_t ratio,
                               uint32_t function,
                               bool inclusive)
{
  const KilnFunctionCost *above =
      &table->columns[table->ratios[ratio].numerator]->functions[function];
  const KilnFunctionCost *below =
      &table->columns[table->ratios[ratio].denominator]->functions[function];
  KilnCost divisor = inclusive ? below->inclusive : below->self;

  if (divisor.samples < MIN_RATIO_SAMPLES || divisor.period == 0)
    return NAN;
  return (double) (inclusive ? above->inclusive : above->self).period / (double) divisor.period;
}

double
kiln_function_table_get_cost_per_call (const KilnFunctionTable *table, uint32_t function)
{
  const KilnAnalysis *analysis = table->columns[0];

  if (!table->calls || table->calls[function] == 0
      || analysis->measure->event->kind == KILN_EVENT_PROBE)
    return NAN;
  double each =
      (double) analysis->functions[function].inclusive.period / (double) table->calls[function];
  double least = analysis->unit == KILN_UNIT_NANOSECONDS ? MIN_CALL_NANOSECONDS
                 : analysis->unit == KILN_UNIT_EVENTS    ? 0
                                                         : 3 * MIN_CALL_NANOSECONDS;
  return each >= least ? each : NAN;
}
