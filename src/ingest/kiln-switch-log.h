/* When each thread got and left a CPU, as the replay finds it in the records. */
#pragma once

#include "profile/kiln-array.h"
#include "profile/kiln-profile.h"

typedef enum
{
  KILN_SWITCH_IN,
  KILN_SWITCH_RUNS,      /* it is on a CPU, and nothing says that it waited before */
  KILN_SWITCH_BLOCKED,   /* these two are switches out */
  KILN_SWITCH_PREEMPTED, /* also a new thread, until it first runs */
  KILN_SWITCH_GONE,
  KILN_SWITCH_RUN_START, /* in these two, the thread is the index of a run */
  KILN_SWITCH_RUN_END,
} KilnSwitchKind;

typedef struct
{
  uint64_t time;
  uint32_t thread;
  uint32_t comm;
  uint16_t cpu;
  uint8_t kind; /* KilnSwitchKind */
} KilnSwitch;

/* One run of perf. No thread is part of two. */
typedef struct
{
  uint64_t start, end;
  KilnSpan threads;
} KilnPerfRun;

typedef struct
{
  GArray *switches; /* KilnSwitch */
  GArray *runs;     /* KilnPerfRun: those with switches */

  bool has_records;                      /* the current run has switch records */
  bool has_idle_thread, has_foreign_ids; /* its samples of sched:sched_switch have */

  /*< private >*/
  KilnPerfRun run;
  uint32_t first_switch;
} KilnSwitchLog;

KilnSwitchLog *kiln_switch_log_new (void);
void kiln_switch_log_free (KilnSwitchLog *log);

/* Makes the current run reach to @time, unless that is 0. */
static inline void
kiln_switch_log_note_time (KilnSwitchLog *log, uint64_t time)
{
  if (time == 0 || time == KILN_NO_TIME)
    return;
  log->run.start = MIN (log->run.start, time);
  log->run.end = MAX (log->run.end, time);
}

/* Returns: whether the switches of the current run are known to be complete. */
static inline bool
kiln_switch_log_is_usable (const KilnSwitchLog *log)
{
  return log->has_records || (log->has_idle_thread && !log->has_foreign_ids);
}

void kiln_switch_log_add (KilnSwitchLog *log, KilnSwitch row);
/* Ends the run, after which the profile has @n_threads. Its rows are dropped unless usable. */
void kiln_switch_log_end_run (KilnSwitchLog *log, uint32_t n_threads);
/* Puts the switches in time order, after the last run. */
void kiln_switch_log_sort (KilnSwitchLog *log);
