#include "ingest/kiln-replay.h"

#include <time.h>

#include "ingest/kiln-tasks.h"

struct _KilnReplay
{
  PdReader *reader;
  KilnSite *site;
  KilnObjects *objects;
  KilnPipeline *pipeline;
  KilnProfileBuilder *builder;
  KilnTasks *tasks;
  KilnAddressSpace *kernel_space;
  KilnObject *kernel_image;
  uint64_t n_spaces;
  GByteArray *roles; /* KilnEventRole for each event */
  KilnIdMap counter_slots;
  GArray *counters; /* uint64_t: the last value of each counter of a sampled group */
  uint64_t lost_records, lost_samples;
};

KilnReplay *
kiln_replay_new (PdReader *reader,
                 KilnSite *site,
                 KilnObjects *objects,
                 KilnPipeline *pipeline,
                 KilnProfileBuilder *builder)
{
  KilnReplay *replay = g_new (KilnReplay, 1);

  *replay = (KilnReplay){
    .reader = reader,
    .site = site,
    .objects = objects,
    .pipeline = pipeline,
    .builder = builder,
    .tasks = kiln_tasks_new (builder),
    .kernel_image = kiln_objects_get_special (objects, KILN_BINARY_KERNEL),
    .roles = g_byte_array_new (),
    .counters = g_array_new (FALSE, TRUE, sizeof (uint64_t)),
  };
  return replay;
}

void
kiln_replay_free (KilnReplay *replay)
{
  kiln_tasks_free (replay->tasks);
  kiln_address_space_unref (replay->kernel_space);
  g_byte_array_unref (replay->roles);
  kiln_id_map_clear (&replay->counter_slots);
  g_array_unref (replay->counters);
  g_free (replay);
}

static bool
is_guest (uint16_t misc)
{
  return (misc & PD_MISC_CPUMODE) >= PD_MISC_HYPERVISOR;
}

static uint64_t
get_jit_time (const KilnReplay *replay, const PdRecord *record, KilnObject *dump)
{
  const PdInfo *info = pd_reader_get_info (replay->reader);
  bool has_clock = record->event->flags & PD_ATTR_USE_CLOCKID;

  if (!kiln_jit_dump_counts_ticks (kiln_module_get_jit_dump (dump->module)))
    return has_clock && record->event->clockid == CLOCK_MONOTONIC ? record->time : UINT64_MAX;
  if (has_clock || info->time_mult == 0 || info->time_shift > 32)
    return UINT64_MAX;

  uint64_t elapsed = record->time - info->time_zero;
  return (elapsed / info->time_mult << info->time_shift)
         + (elapsed % info->time_mult << info->time_shift) / info->time_mult;
}

static inline void
make_job (
    KilnReplay *replay, const PdRecord *record, KilnTask *task, KilnJobKind kind, KilnJob *job)
{
  const KilnProcess *process = task->process;

  *job = (KilnJob){ .record = *record,
                    .kind = kind,
                    .thread = kiln_tasks_get_row (replay->tasks, task),
                    .event = record->event->index };
  job->comm = task->comm;
  if (is_guest (record->misc))
    return;
  job->view =
      (KilnView){ process->space, replay->kernel_space, replay->kernel_image, process->jit_dump };
  if (process->jit_dump)
    job->jit_time = get_jit_time (replay, record, process->jit_dump);
}

static void
submit (KilnReplay *replay, const KilnJob *job)
{
  kiln_pipeline_add (replay->pipeline, job, replay->site->arch);
}

static KilnEventRole
get_role (KilnReplay *replay, const PdEvent *event)
{
  while (G_UNLIKELY (replay->roles->len <= event->index))
    {
      uint8_t role = kiln_event_get_role (pd_reader_get_event (replay->reader, replay->roles->len));
      g_byte_array_append (replay->roles, &role, 1);
    }
  return replay->roles->data[event->index];
}

/* The leader's sample has the running total of each counter in its group. Every counter that has
 * moved gets a sample of its own. */
static void
submit_group (KilnReplay *replay, KilnJob *job, const PdSample *sample)
{
  const PdEvent *leader = job->record.event;
  bool per_thread = leader->flags & PD_ATTR_INHERIT && leader->sample_type & PD_SAMPLE_TID;
  PdCounter counter;

  for (uint32_t i = 0; pd_sample_get_counter (sample, leader, i, &counter); i++)
    {
      const PdEvent *member = pd_reader_find_event (replay->reader, counter.id);
      uint32_t slot = kiln_id_map_intern (&replay->counter_slots, counter.id,
                                          per_thread ? job->thread : 0, replay->counters->len);

      g_array_set_size (replay->counters, MAX (replay->counters->len, slot + 1));

      uint64_t *previous = &g_array_index (replay->counters, uint64_t, slot);
      job->event = member ? member->index : leader->index;
      job->period = counter.value > *previous ? counter.value - *previous : 0;
      *previous = counter.value;
      if (job->period > 0 && (member || i == 0))
        submit (replay, job);
    }
}

static void
add_sample (KilnReplay *replay, const PdRecord *record)
{
  KilnEventRole role = get_role (replay, record->event);
  bool has_counters =
      record->event->sample_type & PD_SAMPLE_READ && record->event->read_format & PD_READ_ID;
  PdSample sample;
  KilnJob job;

  bool parsed =
      (has_counters || role == KILN_ROLE_WAIT) && kiln_event_parse_sample (record, role, &sample);
  PdOrigin origin = parsed ? sample.origin : (PdOrigin){ .pid = record->pid, .tid = record->tid };

  /* perf's two writers of waits disagree on which of the two ids comes first. */
  bool exchanged = role == KILN_ROLE_WAIT
                   && !kiln_tasks_find (replay->tasks, origin.pid, origin.tid)
                   && kiln_tasks_find (replay->tasks, origin.tid, origin.pid);
  make_job (replay, record,
            kiln_tasks_get (replay->tasks, exchanged ? origin.tid : origin.pid,
                            exchanged ? origin.pid : origin.tid),
            KILN_JOB_SAMPLE, &job);
  job.role = role;
  if (parsed && has_counters)
    submit_group (replay, &job, &sample);
  else
    submit (replay, &job);
}

static void
submit_for_task (KilnReplay *replay, const PdRecord *record, KilnTask *task, KilnJobKind kind)
{
  KilnJob job;

  make_job (replay, record, task, kind, &job);
  submit (replay, &job);
}

static void
map (KilnReplay *replay,
     KilnAddressSpace **space,
     uint64_t start,
     uint64_t length,
     KilnObject *object,
     uint64_t offset)
{
  KilnMapping mapping = { start, start + MIN (length, UINT64_MAX - start), offset,
                          object ? object->tables : NULL, object };

  kiln_address_space_map (space, &mapping, ++replay->n_spaces);
}

static void
add_kernel_mapping (KilnReplay *replay, const PdMmap *record)
{
  uint64_t offset;
  KilnObject *object = kiln_objects_get_kernel (replay->objects, record, &offset);

  if (object->identity.kind != KILN_BINARY_KERNEL)
    {
      map (replay, &replay->kernel_space, record->start, record->length, object, offset);
      return;
    }
  /* Its mapping may claim all addresses, so it stands behind the others. Mapping just address 0
   * gives the space a new serial. */
  replay->kernel_image = object;
  replay->site->kernel = &object->identity;
  map (replay, &replay->kernel_space, 0, 1, object, 0);
}

static void
add_user_mapping (KilnReplay *replay, const PdMmap *record)
{
  KilnProcess *process = kiln_tasks_get_process (replay->tasks, record->pid);
  uint64_t offset = 0;
  KilnObject *object =
      record->executable ? kiln_objects_get_user (replay->objects, record, &offset) : NULL;

  if (object && object->identity.kind == KILN_BINARY_JIT
      && kiln_module_get_jit_dump (object->module))
    process->jit_dump = object;
  map (replay, &process->space, record->start, record->length, object, offset);
}

static void
add_generated_code (KilnReplay *replay, const PdKsymbol *symbol)
{
  uint64_t offset = 0;
  KilnObject *object =
      symbol->removed ? NULL : kiln_objects_get_generated (replay->objects, symbol, &offset);

  map (replay, &replay->kernel_space, symbol->address, symbol->length, object, offset);
}

static void
add_loss (KilnReplay *replay, const PdSideband *record)
{
  const KilnTask *task = kiln_tasks_find (replay->tasks, record->origin.pid, record->origin.tid);
  KilnLoss loss = { record->origin.time, record->lost, task ? task->row : KILN_NONE,
                    MIN (record->origin.cpu, KILN_NO_CPU) };

  *(record->type == PD_RECORD_LOST ? &replay->lost_records : &replay->lost_samples) += record->lost;
  if (loss.time != 0 && loss.count != 0)
    g_array_append_val (replay->builder->losses, loss);
}

static void
add_sideband (KilnReplay *replay, const PdRecord *raw, const PdSideband *record)
{
  const PdOrigin *origin = &record->origin;
  KilnTask *task;

  switch (record->type)
    {
    case PD_RECORD_MMAP2:
      if ((record->misc & PD_MISC_CPUMODE) == PD_MISC_KERNEL)
        add_kernel_mapping (replay, &record->mmap);
      else if (!is_guest (record->misc))
        add_user_mapping (replay, &record->mmap);
      break;
    case PD_RECORD_COMM:
      kiln_tasks_rename (replay->tasks, &record->comm, record->misc & PD_MISC_COMM_EXEC);
      break;
    case PD_RECORD_FORK:
      kiln_tasks_fork (replay->tasks, &record->task,
                       record->misc & PD_MISC_FORK_SYNTHESIZED
                           || (origin->time == 0 && raw->event->flags & PD_ATTR_SAMPLE_ID_ALL));
      break;
    case PD_RECORD_EXIT:
      if ((task = kiln_tasks_find (replay->tasks, record->task.pid, record->task.tid)))
        task->exited = true;
      if (task && task->row != KILN_NONE)
        submit_for_task (replay, raw, task, KILN_JOB_EXIT);
      break;
    case PD_RECORD_SWITCH:
    case PD_RECORD_SWITCH_CPU_WIDE:
      replay->builder->recording.has_switches = true;
      if (origin->tid != 0 && origin->tid != PD_ABSENT && origin->time != 0)
        submit_for_task (replay, raw, kiln_tasks_get (replay->tasks, origin->pid, origin->tid),
                         record->misc & PD_MISC_SWITCH_OUT ? KILN_JOB_SWITCH_OUT
                                                           : KILN_JOB_SWITCH_IN);
      break;
    case PD_RECORD_CALLCHAIN_DEFERRED:
      submit_for_task (replay, raw, kiln_tasks_get (replay->tasks, origin->pid, origin->tid),
                       KILN_JOB_DEFERRED_CHAIN);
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
  else if (pd_record_parse_sideband (record, &sideband))
    add_sideband (replay, record, &sideband);
}

void
kiln_replay_finish (KilnReplay *replay)
{
  kiln_tasks_finish (replay->tasks);
  /* perf reports the same drops twice: as they happen, and per event at the end. */
  replay->builder->recording.lost_samples = MAX (replay->lost_records, replay->lost_samples);
}
