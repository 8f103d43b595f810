#include "ingest/kiln-replay.h"

#include <time.h>

#include "ingest/kiln-field-reader.h"
#include "ingest/kiln-recordings.h"
#include "ingest/kiln-sched-switch.h"

/* What an event of the current recording is. */
typedef struct
{
  KilnEventRole role;
  uint32_t row; /* in the profile, or KILN_NONE if the first recording has no such event */
  bool may_have_fields, traces_switches;
  KilnFieldReader *fields; /* from its first sample on */
} EventMeaning;

struct _KilnReplay
{
  KilnDsos *dsos;
  KilnProfileBuilder *builder;
  KilnTasks *tasks;
  KilnAddressSpace *kernel_space;
  KilnDso *kernel_image;
  uint64_t n_spaces;
  KilnIdMap counter_slots;
  GArray *counters; /* uint64_t: the last value of each counter of a sampled group */
  const PdReader *first_reader;
  KilnSwitchLog *log;      /* (nullable) */
  GPtrArray *event_fields; /* KilnSpan, for rows of the profile's events */

  /* The current recording. */
  PdReader *reader;
  KilnLocator *locator;
  KilnPipeline *pipeline;
  GArray *events;        /* EventMeaning */
  bool has_late_samples; /* they come at the end, for processes that may be long gone */
  bool records_switches, has_data_addresses;
  uint64_t lost_records, lost_samples;
};

static void
clear_meaning (gpointer meaning)
{
  g_clear_pointer (&((EventMeaning *) meaning)->fields, kiln_field_reader_free);
}

KilnReplay *
kiln_replay_new (KilnDsos *dsos, KilnProfileBuilder *builder)
{
  KilnReplay *replay = g_new (KilnReplay, 1);

  *replay = (KilnReplay){
    .dsos = dsos,
    .builder = builder,
    .tasks = kiln_tasks_new (builder),
    .events = g_array_new (FALSE, FALSE, sizeof (EventMeaning)),
    .counters = g_array_new (FALSE, TRUE, sizeof (uint64_t)),
    .event_fields = g_ptr_array_new_with_free_func (g_free),
  };
  g_array_set_clear_func (replay->events, clear_meaning);
  return replay;
}

void
kiln_replay_keep_details (KilnReplay *replay, KilnSwitchLog *log)
{
  replay->log = log;
}

void
kiln_replay_free (KilnReplay *replay)
{
  kiln_tasks_free (replay->tasks);
  kiln_address_space_unref (replay->kernel_space);
  g_array_unref (replay->events);
  kiln_id_map_clear (&replay->counter_slots);
  g_array_unref (replay->counters);
  g_ptr_array_unref (replay->event_fields);
  g_free (replay);
}

static void
add_meanings (KilnReplay *replay, uint32_t index)
{
  while (replay->events->len <= index)
    {
      const PdEvent *event = pd_reader_get_event (replay->reader, replay->events->len);
      EventMeaning meaning = { kiln_event_get_role (event),
                               kiln_events_find (replay->first_reader, event),
                               kiln_event_may_have_fields (event),
                               kiln_event_traces_switches (event) };

      replay->records_switches |= (event->flags & PD_ATTR_CONTEXT_SWITCH) != 0;
      replay->has_data_addresses |= replay->log && kiln_event_has_data_address (event);

      replay->has_late_samples |= meaning.role == KILN_ROLE_WAIT;
      g_array_append_val (replay->events, meaning);
    }
}

static inline EventMeaning *
get_meaning (KilnReplay *replay, uint32_t index)
{
  if (G_UNLIKELY (replay->events->len <= index))
    add_meanings (replay, index);
  return &g_array_index (replay->events, EventMeaning, index);
}

/* Makes what the replay knows about the recording's events complete. */
static void
meet_events (KilnReplay *replay)
{
  get_meaning (replay, pd_reader_count_events (replay->reader) - 1);
}

static void
end_run (KilnReplay *replay)
{
  KilnRecording *recording = &replay->builder->recording;

  if (!replay->log)
    return;
  recording->has_switches |= kiln_switch_log_is_usable (replay->log);
  recording->is_system_wide |= replay->log->has_idle_thread;
  kiln_switch_log_end_run (replay->log, kiln_tasks_count_rows (replay->tasks));
}

void
kiln_replay_begin (KilnReplay *replay,
                   PdReader *reader,
                   KilnLocator *locator,
                   KilnPipeline *pipeline,
                   bool continues)
{
  if (!replay->first_reader)
    replay->first_reader = reader;
  replay->reader = reader;
  replay->locator = locator;
  replay->pipeline = pipeline;
  replay->lost_records = replay->lost_samples = 0;
  g_array_set_size (replay->events, 0);
  if (continues)
    return;
  end_run (replay);
  kiln_tasks_start_over (replay->tasks);
  g_clear_pointer (&replay->kernel_space, kiln_address_space_unref);
  replay->kernel_image = kiln_dsos_get_special (replay->dsos, KILN_BINARY_KERNEL);
  kiln_id_map_clear (&replay->counter_slots);
  g_array_set_size (replay->counters, 0);
}

static bool
is_guest (uint16_t misc)
{
  return (misc & PD_MISC_CPUMODE) >= PD_MISC_HYPERVISOR;
}

static uint64_t
get_jit_time (const KilnReplay *replay, const PdRecord *record, KilnDso *dump)
{
  const PdInfo *info = pd_reader_get_info (replay->reader);
  bool has_clock = record->event->flags & PD_ATTR_USE_CLOCKID;

  if (!kiln_jit_dump_counts_ticks (kiln_dso_get_jit_dump (dump)))
    return has_clock && record->event->clockid == CLOCK_MONOTONIC ? record->time : UINT64_MAX;
  if (has_clock || info->time_mult == 0 || info->time_shift > 32)
    return UINT64_MAX;

  uint64_t elapsed = record->time - info->time_zero;
  return (elapsed / info->time_mult << info->time_shift)
         + (elapsed % info->time_mult << info->time_shift) / info->time_mult;
}

static inline void
make_entry (KilnReplay *replay,
            const PdRecord *record,
            KilnTask *task,
            KilnEntryKind kind,
            KilnBatchEntry *entry)
{
  const KilnProcess *process = task->process;

  *entry = (KilnBatchEntry){ .record = *record,
                             .kind = kind,
                             .fields = KILN_NONE,
                             .thread = kiln_tasks_get_row (replay->tasks, task) };
  entry->comm = task->comm;
  if (is_guest (record->misc))
    return;
  entry->memory = (KilnMemoryMap){ process->space, replay->kernel_space, replay->kernel_image,
                                   process->jit_dump };
  if (process->jit_dump)
    entry->jit_time = get_jit_time (replay, record, process->jit_dump);
}

static void
submit (KilnReplay *replay, const KilnBatchEntry *entry)
{
  kiln_pipeline_add (replay->pipeline, entry, replay->locator->arch);
}

static void
submit_sample (KilnReplay *replay, KilnBatchEntry *entry, const PdEvent *event)
{
  uint32_t row = get_meaning (replay, event->index)->row;

  entry->event = row;
  if (row != KILN_NONE)
    submit (replay, entry);
}

/* The leader's sample has the running total of each counter in its group. Every counter that has
 * moved gets a sample of its own. */
static void
submit_group (KilnReplay *replay, KilnBatchEntry *entry, const PdSample *sample)
{
  const PdEvent *leader = entry->record.event;
  bool per_thread = leader->flags & PD_ATTR_INHERIT && leader->sample_type & PD_SAMPLE_TID;
  PdCounter counter;

  for (uint32_t i = 0; pd_sample_get_counter (sample, leader, i, &counter); i++)
    {
      const PdEvent *member = pd_reader_find_event (replay->reader, counter.id);
      uint32_t slot = kiln_id_map_intern (&replay->counter_slots, counter.id,
                                          per_thread ? entry->thread : 0, replay->counters->len);

      g_array_set_size (replay->counters, MAX (replay->counters->len, slot + 1));

      uint64_t *previous = &g_array_index (replay->counters, uint64_t, slot);
      entry->period = counter.value > *previous ? counter.value - *previous : 0;
      *previous = counter.value;
      if (member && member != leader)
        entry->fields = KILN_NONE;
      if (entry->period > 0 && (member || i == 0))
        submit_sample (replay, entry, member ? member : leader);
    }
}

static uint32_t
read_fields (KilnReplay *replay, EventMeaning *meaning, const PdRecord *record, KilnTask *task)
{
  while (replay->event_fields->len <= meaning->row)
    g_ptr_array_add (replay->event_fields, g_new0 (KilnSpan, 1));
  if (!meaning->fields)
    meaning->fields =
        kiln_field_reader_new (replay->builder, pd_reader_get_info (replay->reader), record->event,
                               replay->event_fields->pdata[meaning->row]);
  uint32_t first = kiln_field_reader_read (meaning->fields, record, task->process->data_space);
  const KilnSpan *span = replay->event_fields->pdata[meaning->row];
  if (meaning->traces_switches && first != KILN_NONE && !replay->records_switches
      && !replay->log->has_records)
    kiln_sched_switch_log (replay->log, replay->tasks, record, task,
                           &g_array_index (replay->builder->fields, KilnField, span->first),
                           span->count,
                           &g_array_index (replay->builder->field_values, uint64_t, first));
  return first;
}

static void
add_sample (KilnReplay *replay, const PdRecord *record)
{
  if (G_UNLIKELY (replay->events->len <= record->event->index))
    meet_events (replay);

  EventMeaning *meaning = get_meaning (replay, record->event->index);
  KilnEventRole role = meaning->role;
  bool has_counters =
      record->event->sample_type & PD_SAMPLE_READ && record->event->read_format & PD_READ_ID;
  PdSample sample;
  KilnBatchEntry entry;

  bool parsed =
      (has_counters || role == KILN_ROLE_WAIT) && kiln_event_parse_sample (record, role, &sample);
  PdOrigin origin = parsed ? sample.origin : (PdOrigin){ .pid = record->pid, .tid = record->tid };

  /* perf's two writers of waits disagree on which of the two ids comes first. */
  bool exchanged = role == KILN_ROLE_WAIT
                   && !kiln_tasks_find (replay->tasks, origin.pid, origin.tid)
                   && kiln_tasks_find (replay->tasks, origin.tid, origin.pid);
  KilnTask *task = kiln_tasks_get (replay->tasks, exchanged ? origin.tid : origin.pid,
                                   exchanged ? origin.pid : origin.tid);
  make_entry (replay, record, task, KILN_ENTRY_SAMPLE, &entry);
  entry.role = role;
  if (replay->log && role != KILN_ROLE_WAIT)
    kiln_switch_log_note_time (replay->log, record->time);
  if (replay->log && meaning->may_have_fields && meaning->row != KILN_NONE)
    entry.fields = read_fields (replay, meaning, record, task);
  if (parsed && has_counters)
    submit_group (replay, &entry, &sample);
  else
    submit_sample (replay, &entry, record->event);
}

static void
submit_for_task (KilnReplay *replay, const PdRecord *record, KilnTask *task, KilnEntryKind kind)
{
  KilnBatchEntry entry;

  make_entry (replay, record, task, kind, &entry);
  submit (replay, &entry);
}

static KilnMapping
make_mapping (uint64_t start, uint64_t length, KilnDso *dso, uint64_t offset)
{
  return (KilnMapping){ start, start + MIN (length, UINT64_MAX - start), offset,
                        dso && dso->id.kind != KILN_BINARY_JIT ? dso->tables : NULL, dso };
}

static void
map (KilnReplay *replay, KilnAddressSpace **space, KilnMapping mapping)
{
  kiln_address_space_map (space, &mapping, ++replay->n_spaces);
}

static void
add_kernel_mapping (KilnReplay *replay, const PdMmap *record)
{
  uint64_t offset;
  KilnDso *dso = kiln_dsos_get_kernel (replay->dsos, record, &offset);

  if (dso->id.kind != KILN_BINARY_KERNEL)
    {
      map (replay, &replay->kernel_space,
           make_mapping (record->start, record->length, dso, offset));
      return;
    }
  /* Its mapping may claim all addresses, so it stands behind the others. Mapping just address 0
   * gives the space a new serial. */
  replay->kernel_image = dso;
  replay->locator->kernel = &dso->id;
  map (replay, &replay->kernel_space, make_mapping (0, 1, dso, 0));
}

static bool
is_kind (const KilnMapping *mapping, KilnBinaryKind kind)
{
  return mapping && mapping->owner && ((const KilnDso *) mapping->owner)->id.kind == kind;
}

/* Returns: whether @mapping, which @record made, is or borders on code that was moved onto huge
 * pages. Sets @moved to that code. */
static bool
find_moved_code (KilnProcess *process,
                 const PdMmap *record,
                 const KilnMapping *mapping,
                 KilnMapping *moved)
{
  /* libhugetlbfs copies into files that it has deleted. */
  bool is_copy = is_kind (mapping, KILN_BINARY_JIT) || strstr (record->path, "/libhugetlbfs.tmp.");

  if (is_copy && kiln_movable_code_find (&process->movable, mapping, moved))
    return true;
  if (!is_copy && is_kind (mapping, KILN_BINARY_USER))
    kiln_movable_code_add (&process->movable, mapping);

  /* perf lists the mappings of a running process by rising address, and gives them no time. */
  const KilnMapping *before =
      record->time == 0 ? kiln_address_space_find (process->space, mapping->start - 1) : NULL;
  const KilnMapping *file = is_copy ? before : mapping, *copy = is_copy ? mapping : before;
  return is_kind (file, KILN_BINARY_USER) && (is_copy || is_kind (copy, KILN_BINARY_JIT))
         && kiln_find_code_moved_earlier (file, copy, moved);
}

static void
add_user_mapping (KilnReplay *replay, const PdMmap *record)
{
  KilnProcess *process = kiln_tasks_get_process (replay->tasks, record->pid);
  uint64_t offset = 0;
  KilnDso *dso = record->executable ? kiln_dsos_get_user (replay->dsos, record, &offset) : NULL;
  KilnMapping mapping = make_mapping (record->start, record->length, dso, offset), moved;
  bool has_moved_code = dso && find_moved_code (process, record, &mapping, &moved);

  if (is_kind (&mapping, KILN_BINARY_JIT) && kiln_dso_get_jit_dump (dso))
    {
      process->jit_dump = dso;
      if (!dso->tables)
        dso->tables = kiln_unwind_tables_new (dso);
    }
  map (replay, &process->space, mapping);
  if (has_moved_code)
    map (replay, &process->space, moved);
  meet_events (replay);
  if (replay->has_data_addresses)
    {
      mapping.owner = (gpointer) kiln_profile_builder_add_path (replay->builder, record->path);
      map (replay, &process->data_space, mapping);
    }
}

static void
add_generated_code (KilnReplay *replay, const PdKsymbol *symbol)
{
  uint64_t offset = 0;
  KilnDso *dso = symbol->removed ? NULL : kiln_dsos_get_generated (replay->dsos, symbol, &offset);

  map (replay, &replay->kernel_space, make_mapping (symbol->address, symbol->length, dso, offset));
}

static void
add_loss (KilnReplay *replay, const PdSideband *record)
{
  const KilnTask *task = kiln_tasks_find (replay->tasks, record->origin.pid, record->origin.tid);
  KilnLoss loss = { record->origin.time, record->lost, task ? task->row : KILN_NONE,
                    MIN (record->origin.cpu, KILN_NO_CPU) };

  /* As it exits, perf adds the total of the whole run to the last of its files. */
  if (record->type == PD_RECORD_LOST_SAMPLES && loss.time == 0
      && kiln_recording_is_part_of_run (replay->reader))
    return;
  *(record->type == PD_RECORD_LOST ? &replay->lost_records : &replay->lost_samples) += record->lost;
  if (loss.time != 0 && loss.count != 0)
    g_array_append_val (replay->builder->losses, loss);
}

/* Returns: whether a fork, exec or exit in @record changes a thread's state. A pack has those only
 * to say which process has a pid. */
static bool
follows_threads (KilnReplay *replay, const PdRecord *record)
{
  meet_events (replay);
  return replay->log
         && (replay->records_switches
             || (kiln_switch_log_is_usable (replay->log) && !kiln_event_is_packed (record->event)));
}

static void
log_switch (KilnReplay *replay, KilnTask *task, const PdOrigin *origin, KilnSwitchKind kind)
{
  kiln_task_log_switch (task, replay->tasks, replay->log, origin, kind);
}

static void
add_switch (KilnReplay *replay, const PdRecord *record)
{
  PdSideband parsed;
  /* There may be millions, so they are parsed only for their CPU. */
  const PdOrigin *origin =
      record->event->sample_type & PD_SAMPLE_CPU && pd_record_parse_sideband (record, &parsed)
          ? &parsed.origin
          : &(PdOrigin){ record->time, record->pid, record->tid, PD_ABSENT };
  bool is_out = record->misc & PD_MISC_SWITCH_OUT;
  KilnSwitchKind kind = record->misc & PD_MISC_SWITCH_WITHOUT_WAIT
                            ? (is_out ? KILN_SWITCH_GONE : KILN_SWITCH_RUNS)
                        : !is_out                                 ? KILN_SWITCH_IN
                        : record->misc & PD_MISC_SWITCH_PREEMPTED ? KILN_SWITCH_PREEMPTED
                                                                  : KILN_SWITCH_BLOCKED;

  replay->builder->recording.is_system_wide |= record->type == PD_RECORD_SWITCH_CPU_WIDE;
  if (!replay->log || origin->tid == PD_ABSENT)
    return;
  replay->log->has_records = true;
  kiln_switch_log_note_time (replay->log, origin->time);

  KilnTask *task = origin->tid ? kiln_tasks_get (replay->tasks, origin->pid, origin->tid) : NULL;
  if (task && !task->exited)
    log_switch (replay, task, origin, kind);
}

static void
add_fork (KilnReplay *replay, const PdRecord *raw, const PdSideband *record)
{
  bool is_made_up = record->misc & PD_MISC_FORK_SYNTHESIZED
                    || (record->origin.time == 0 && raw->event->flags & PD_ATTR_SAMPLE_ID_ALL);

  kiln_tasks_fork (replay->tasks, &record->task, is_made_up);
  if (!is_made_up && follows_threads (replay, raw))
    log_switch (replay, kiln_tasks_get (replay->tasks, record->task.pid, record->task.tid),
                &record->origin, KILN_SWITCH_PREEMPTED);
}

static void
add_comm (KilnReplay *replay, const PdRecord *raw, const PdSideband *record)
{
  bool is_exec = record->misc & PD_MISC_COMM_EXEC, logs = is_exec && follows_threads (replay, raw);

  /* A thread that calls exec may go on under the main thread's tid. Its own has no exit. */
  for (KilnTask *other =
           logs ? kiln_tasks_get_process (replay->tasks, record->comm.pid)->newest_task : NULL;
       other; other = other->older)
    if (!other->exited && other->row != KILN_NONE && other->tid != record->comm.tid)
      log_switch (replay, other, &record->origin, KILN_SWITCH_GONE);
  kiln_tasks_rename (replay->tasks, &record->comm, is_exec);
  if (logs)
    log_switch (replay, kiln_tasks_get (replay->tasks, record->comm.pid, record->comm.tid),
                &record->origin, KILN_SWITCH_RUNS);
}

static void
add_exit (KilnReplay *replay, const PdRecord *raw, const PdSideband *record)
{
  KilnTask *task = kiln_tasks_find (replay->tasks, record->task.pid, record->task.tid);

  if (!task)
    return;
  if (follows_threads (replay, raw) && task->row != KILN_NONE)
    log_switch (replay, task, &record->origin, KILN_SWITCH_GONE);
  /* A record without a time may have overtaken samples. */
  kiln_tasks_exit (replay->tasks, task, replay->has_late_samples || raw->time == 0);
}

static void
add_sideband (KilnReplay *replay, const PdRecord *raw, const PdSideband *record)
{
  const PdOrigin *origin = &record->origin;

  switch (record->type)
    {
    case PD_RECORD_MMAP2:
      if ((record->misc & PD_MISC_CPUMODE) == PD_MISC_KERNEL)
        add_kernel_mapping (replay, &record->mmap);
      else if (!is_guest (record->misc))
        add_user_mapping (replay, &record->mmap);
      break;
    case PD_RECORD_COMM:
      add_comm (replay, raw, record);
      break;
    case PD_RECORD_FORK:
      add_fork (replay, raw, record);
      break;
    case PD_RECORD_EXIT:
      add_exit (replay, raw, record);
      break;
    case PD_RECORD_CALLCHAIN_DEFERRED:
      submit_for_task (replay, raw, kiln_tasks_get (replay->tasks, origin->pid, origin->tid),
                       KILN_ENTRY_DEFERRED_CHAIN);
      break;
    case PD_RECORD_KSYMBOL:
      add_generated_code (replay, &record->ksymbol);
      break;
    case PD_RECORD_LOST:
    case PD_RECORD_LOST_SAMPLES:
      if (!(record->misc & PD_MISC_LOST_BY_FILTER))
        add_loss (replay, record);
      break;
    case PD_RECORD_THROTTLE:
      replay->builder->recording.throttles++;
      break;
    default:
      break;
    }
}

void
kiln_replay_add (KilnReplay *replay, const PdRecord *record)
{
  PdSideband sideband;

  if (G_LIKELY (record->type == PD_RECORD_SAMPLE))
    add_sample (replay, record);
  else if (record->type == PD_RECORD_SWITCH || record->type == PD_RECORD_SWITCH_CPU_WIDE)
    add_switch (replay, record);
  else if (pd_record_parse_sideband (record, &sideband))
    add_sideband (replay, record, &sideband);
}

void
kiln_replay_end (KilnReplay *replay)
{
  /* A recorder may say that it went on after the last record. */
  if (replay->log && !replay->has_late_samples)
    kiln_switch_log_note_time (replay->log, pd_reader_get_info (replay->reader)->last_sample_time);
  /* perf reports the same drops twice: as they happen, and per event at the end. */
  replay->builder->recording.lost_samples += MAX (replay->lost_records, replay->lost_samples);
}

void
kiln_replay_finish (KilnReplay *replay)
{
  GArray *events = replay->builder->events;

  end_run (replay);
  kiln_tasks_finish (replay->tasks);
  for (uint32_t i = 0; i < MIN (events->len, replay->event_fields->len); i++)
    g_array_index (events, KilnEvent, i).fields = *(KilnSpan *) replay->event_fields->pdata[i];
}
