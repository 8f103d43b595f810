#include "ingest/kiln-switch-log.h"

/* Each may bring a wait and several samples, which must fit in a profile's tables. */
#define MAX_SWITCHES (UINT32_C (1) << 28)

static void
start_run (KilnSwitchLog *log, uint32_t first_thread)
{
  KilnSwitch start = { .thread = log->runs->len, .kind = KILN_SWITCH_RUN_START };

  log->run = (KilnPerfRun){ .start = KILN_NO_TIME, .threads.first = first_thread };
  log->has_records = log->has_idle_thread = log->has_foreign_ids = false;
  log->first_switch = log->switches->len;
  g_array_append_val (log->switches, start);
}

KilnSwitchLog *
kiln_switch_log_new (void)
{
  KilnSwitchLog *log = g_new (KilnSwitchLog, 1);

  log->switches = g_array_new (FALSE, FALSE, sizeof (KilnSwitch));
  log->runs = g_array_new (FALSE, FALSE, sizeof (KilnPerfRun));
  start_run (log, 0);
  return log;
}

void
kiln_switch_log_free (KilnSwitchLog *log)
{
  g_clear_pointer (&log->switches, g_array_unref);
  g_array_unref (log->runs);
  g_free (log);
}

void
kiln_switch_log_add (KilnSwitchLog *log, KilnSwitch row)
{
  if (row.time == 0 || row.time == KILN_NO_TIME || log->switches->len >= MAX_SWITCHES)
    return;
  kiln_switch_log_note_time (log, row.time);
  kiln_array_append (log->switches, row);
}

void
kiln_switch_log_end_run (KilnSwitchLog *log, uint32_t n_threads)
{
  KilnSwitch end = { log->run.end, log->runs->len, .kind = KILN_SWITCH_RUN_END };

  if (kiln_switch_log_is_usable (log) && log->switches->len > log->first_switch + 1)
    {
      g_array_index (log->switches, KilnSwitch, log->first_switch).time = log->run.start;
      g_array_append_val (log->switches, end);
      log->run.threads.count = n_threads - log->run.threads.first;
      g_array_append_val (log->runs, log->run);
    }
  else
    g_array_set_size (log->switches, log->first_switch);
  start_run (log, n_threads);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  uint64_t left = ((const KilnSwitch *) a)->time, right = ((const KilnSwitch *) b)->time;

  return (left > right) - (left < right);
}

void
kiln_switch_log_sort (KilnSwitchLog *log)
{
  const KilnSwitch *rows = (const KilnSwitch *) log->switches->data;
  uint32_t i = 1;

  g_array_set_size (log->switches, log->first_switch);
  while (i < log->switches->len && rows[i - 1].time <= rows[i].time)
    i++;
  if (i < log->switches->len)
    g_array_sort (log->switches, compare_times);
}
