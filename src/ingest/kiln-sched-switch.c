#include "ingest/kiln-sched-switch.h"

/* The bits of prev_state for the ways to be blocked. A higher one marks preemption. */
#define BLOCKED_STATES 0xff

bool
kiln_event_traces_switches (const PdEvent *event)
{
  return event->type == PD_TYPE_TRACEPOINT && kiln_event_get_role (event) == KILN_ROLE_SWITCH
         && !(event->flags & PD_ATTR_FREQ) && event->sample_period <= 1
         && !kiln_event_is_packed (event);
}

void
kiln_sched_switch_log (KilnSwitchLog *log,
                       KilnTasks *tasks,
                       const PdRecord *record,
                       KilnTask *task,
                       const KilnField *fields,
                       uint32_t n_fields,
                       const uint64_t *values)
{
  const KilnEvent event = { .fields.count = n_fields };
  uint32_t previous = kiln_event_find_field (&event, fields, "prev_pid");
  uint32_t state = kiln_event_find_field (&event, fields, "prev_state");
  uint32_t next = kiln_event_find_field (&event, fields, "next_pid");
  PdSample sample;

  if (previous == KILN_NONE || state == KILN_NONE || next == KILN_NONE
      || !pd_record_parse_callchain (record, &sample))
    return;

  /* In a container, fields have the host's ids, and the host's threads all seem to be idle. */
  log->has_foreign_ids |= values[previous] != task->tid && task->tid != PD_ABSENT;
  log->has_idle_thread |= values[previous] == 0;

  KilnTask *ends[] = { task, kiln_tasks_find_thread (tasks, values[next]) };
  KilnSwitchKind kinds[] = { values[state] & BLOCKED_STATES ? KILN_SWITCH_BLOCKED
                                                            : KILN_SWITCH_PREEMPTED,
                             KILN_SWITCH_IN };
  for (size_t i = 0; i < G_N_ELEMENTS (ends); i++)
    if (ends[i] && ends[i]->tid != 0 && ends[i]->tid != PD_ABSENT && !ends[i]->exited)
      kiln_task_log_switch (ends[i], tasks, log, &sample.origin, kinds[i]);
}
