/* A recording of whole CPUs, such as perf sched record makes, may have no switch records. Each
 * sample of sched:sched_switch then stands for two. */
#pragma once

#include "ingest/kiln-tasks.h"

/* Returns: whether the samples of @event tell of every switch. */
bool kiln_event_traces_switches (const PdEvent *event);

/* Logs both halves of the sample @record of @task, whose @fields have these @values.
 * They count only if some sample is the idle thread's: a program's own lack the switches in. */
void kiln_sched_switch_log (KilnSwitchLog *log,
                            KilnTasks *tasks,
                            const PdRecord *record,
                            KilnTask *task,
                            const KilnField *fields,
                            uint32_t n_fields,
                            const uint64_t *values);
