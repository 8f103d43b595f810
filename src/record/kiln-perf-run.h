/* One run of perf and of the plan's program, from start to end. It blocks. */
#pragma once

#include "record/kiln-record-plan.h"

typedef struct
{
  double seconds;
  uint64_t samples, calls; /* 0 for a raw recording */
  uint64_t bytes;
} KilnRecordProgress;

typedef struct
{
  const KilnRecordPlan *plan;
  int fd;        /* the plan's output: a new, empty file */
  bool captures; /* the program's output goes to say(), and it gets no input */

  void (*say) (const char *text, gssize length, gpointer user_data);
  /* Called many times a second. @progress: (nullable). Returns: whether to go on. */
  bool (*report) (const KilnRecordProgress *progress, gpointer user_data);
  gpointer user_data;
} KilnPerfRun;

typedef struct
{
  bool is_finished; /* the file is a whole recording */
  int exit_status;  /* of the program; 0 if it was stopped */
  int perf_signal;  /* that ended perf unasked, or 0 */
} KilnPerfOutcome;

/* Returns: false if perf or the program could not be started. */
bool kiln_perf_run (const KilnPerfRun *run, KilnPerfOutcome *outcome, GError **error);
