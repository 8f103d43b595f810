/* Goes through the switches and the samples together, to find the state of each thread, its waits,
 * and who ended them. */
#include "ingest/kiln-derive-private.h"

/* A counter may still interrupt a thread this long after the record of its switch. */
#define SWITCH_NANOSECONDS 50000
/* Bits of a tracepoint's common_flags. */
#define IN_HARDIRQ 0x08
#define IN_SOFTIRQ 0x10

typedef struct
{
  KilnThreadState state;
  uint32_t wait, first_change; /* while it is ready or blocked */
  uint32_t leaving_stack;      /* sampled as it was about to leave its CPU, or KILN_NONE */
  uint32_t syscall_entry;      /* the sample that began the call that it is in, or KILN_NONE */
  const KilnSwitch *first_switch;
  bool has_ended, is_listed;
} Thread;

typedef struct
{
  KilnDerivation *derivation;
  KilnProfileBuilder *builder;
  Thread *threads;
  GHashTable *by_tid; /* as tracepoints give it, to a thread plus one */
  bool in_namespace;  /* so that those ids are not the samples' */
  uint32_t *pid_places, *flag_places, *syscall_places;
} Follower;

static void
change_state (Follower *self, uint32_t thread, uint64_t time, KilnThreadState state)
{
  KilnStateChange change = { time, thread, state, self->threads[thread].wait };

  if (self->threads[thread].state != state)
    kiln_array_append (self->builder->state_changes, change);
  self->threads[thread].state = state;
}

static KilnSample *
get_wait (const Follower *self, const Thread *thread)
{
  return &g_array_index (self->derivation->waits, KilnSample, thread->wait);
}

static void
end_wait (Follower *self, uint32_t index, uint64_t time, KilnThreadState state)
{
  Thread *thread = &self->threads[index];

  if (thread->state >= KILN_THREAD_READY)
    get_wait (self, thread)->period = time - get_wait (self, thread)->time;
  thread->leaving_stack = KILN_NONE;
  change_state (self, index, time, state);
}

static void
begin_wait (Follower *self, const KilnSwitch *row, uint64_t time, bool is_preempted)
{
  KilnDerivation *derivation = self->derivation;
  Thread *thread = &self->threads[row->thread];
  KilnSample sample = { time, 0, thread->leaving_stack, row->thread, row->comm, row->cpu };
  KilnWaitClues clues = { KILN_NONE, is_preempted };
  KilnWait wait = { KILN_NO_TIME, 0, KILN_NONE, KILN_NONE };

  /* The end of its last wait was lost, which therefore has no known length. */
  if (thread->state >= KILN_THREAD_READY)
    {
      if (thread->state == KILN_THREAD_BLOCKED
          || g_array_index (derivation->clues, KilnWaitClues, thread->wait).is_preempted)
        g_array_index (self->builder->state_changes, KilnStateChange, thread->first_change).state =
            KILN_THREAD_ABSENT;
      else
        get_wait (self, thread)->period =
            g_array_index (self->builder->waits, KilnWait, thread->wait).ready_time
            - get_wait (self, thread)->time;
      thread->state = KILN_THREAD_ABSENT;
    }
  if (thread->syscall_entry != KILN_NONE)
    {
      const KilnSample *entry = &derivation->samples[thread->syscall_entry];

      clues.syscall = kiln_derivation_get_value (derivation, thread->syscall_entry,
                                                 self->syscall_places[entry->event], KILN_NONE);
      if (sample.stack == KILN_NONE)
        sample.stack = entry->stack;
    }
  if (!thread->is_listed && !self->in_namespace)
    g_hash_table_insert (
        self->by_tid,
        GUINT_TO_POINTER (g_array_index (self->builder->threads, KilnThread, row->thread).tid),
        GUINT_TO_POINTER (row->thread + 1));
  thread->is_listed = true;
  thread->leaving_stack = KILN_NONE;
  thread->wait = derivation->waits->len;
  thread->first_change = self->builder->state_changes->len;
  kiln_array_append (derivation->waits, sample);
  kiln_array_append (derivation->clues, clues);
  kiln_array_append (self->builder->waits, wait);
  change_state (self, row->thread, time, is_preempted ? KILN_THREAD_READY : KILN_THREAD_BLOCKED);
}

static void
wake (Follower *self, uint32_t index)
{
  const KilnDerivation *derivation = self->derivation;
  const KilnSample *sample = &derivation->samples[index];
  uint32_t tid = kiln_derivation_get_value (derivation, index, self->pid_places[sample->event], 0);
  uint32_t woken =
      GPOINTER_TO_UINT (g_hash_table_lookup (self->by_tid, GUINT_TO_POINTER (tid))) - 1;

  if (woken == KILN_NONE || self->threads[woken].state != KILN_THREAD_BLOCKED)
    return;

  uint64_t flags =
      kiln_derivation_get_value (derivation, index, self->flag_places[sample->event], 0);
  KilnWait *wait = &g_array_index (self->builder->waits, KilnWait, self->threads[woken].wait);
  wait->ready_time = sample->time;
  change_state (self, woken, sample->time, KILN_THREAD_READY);
  /* An interrupt has nothing to do with the thread that it finds on the CPU. */
  if (flags & IN_HARDIRQ || sample->thread == woken
      || g_array_index (self->builder->threads, KilnThread, sample->thread).tid == 0)
    return;
  wait->waker_thread = sample->thread;
  wait->waker_stack = sample->stack;
  g_array_index (derivation->clues, KilnWaitClues, self->threads[woken].wait).woken_in_softirq =
      flags & IN_SOFTIRQ;
}

static void
take_sample (Follower *self, uint32_t index)
{
  const KilnSample *sample = &self->derivation->samples[index];
  Thread *thread = &self->threads[sample->thread];

  switch (self->derivation->signs[sample->event])
    {
    case KILN_SIGN_RUNS:
      if (thread->state == KILN_THREAD_ABSENT
              ? !thread->has_ended && sample->time != 0
              : thread->state != KILN_THREAD_RUNNING
                    && sample->time - get_wait (self, thread)->time > SWITCH_NANOSECONDS)
        end_wait (self, sample->thread, sample->time, KILN_THREAD_RUNNING);
      break;
    case KILN_SIGN_LEAVES:
      /* Kiln's recorder also looks at a thread that has been blocked for long. */
      if (thread->state >= KILN_THREAD_READY && get_wait (self, thread)->stack == KILN_NONE)
        get_wait (self, thread)->stack = sample->stack;
      thread->leaving_stack = sample->stack;
      break;
    case KILN_SIGN_WAKES:
      wake (self, index);
      break;
    case KILN_SIGN_ENTERS:
      thread->syscall_entry = index;
      break;
    case KILN_SIGN_RETURNS:
      thread->syscall_entry = KILN_NONE;
      break;
    default:
      break;
    }
}

/* A thread that first appears by getting a CPU has waited since before the recording. */
static void
start_run (Follower *self, const KilnPerfRun *run)
{
  for (uint32_t i = run->threads.first; i < run->threads.first + run->threads.count; i++)
    {
      const KilnSwitch *first = self->threads[i].first_switch;
      uint32_t tid = g_array_index (self->builder->threads, KilnThread, i).tid;

      self->threads[i].has_ended = tid == 0 || tid == KILN_NONE;
      if (first && first->kind == KILN_SWITCH_IN && first->time > run->start)
        begin_wait (self, first, run->start, false);
    }
}

static void
end_thread (Follower *self, uint32_t thread, uint64_t time)
{
  end_wait (self, thread, time, KILN_THREAD_ABSENT);
  self->threads[thread].has_ended = true;
}

static void
take_switch (Follower *self, const KilnSwitch *row, const GArray *runs)
{
  const KilnPerfRun *run =
      row->kind >= KILN_SWITCH_RUN_START ? &g_array_index (runs, KilnPerfRun, row->thread) : NULL;

  if (row->kind <= KILN_SWITCH_RUNS)
    end_wait (self, row->thread, row->time, KILN_THREAD_RUNNING);
  else if (row->kind <= KILN_SWITCH_PREEMPTED)
    begin_wait (self, row, row->time, row->kind == KILN_SWITCH_PREEMPTED);
  else if (row->kind == KILN_SWITCH_GONE)
    end_thread (self, row->thread, row->time);
  else if (row->kind == KILN_SWITCH_RUN_START)
    start_run (self, run);
  else
    for (uint32_t i = 0; i < run->threads.count; i++)
      end_thread (self, run->threads.first + i, row->time);
}

/* In a container, tracepoints name threads by the host's ids. Each sample gives its own. */
static void
learn_host_ids (Follower *self)
{
  const KilnDerivation *derivation = self->derivation;
  g_autofree uint32_t *places = kiln_derivation_find_field (derivation, "common_pid");

  for (uint32_t i = 0; i < derivation->n_samples; i++)
    {
      const KilnSample *sample = &derivation->samples[i];
      uint32_t id = kiln_derivation_get_value (derivation, i, places[sample->event], 0);
      uint32_t tid = g_array_index (self->builder->threads, KilnThread, sample->thread).tid;

      if (id == 0 || id == tid || tid == 0 || tid == KILN_NONE)
        continue;
      self->in_namespace = true;
      g_hash_table_insert (self->by_tid, GUINT_TO_POINTER (id),
                           GUINT_TO_POINTER (sample->thread + 1));
    }
}

void
kiln_follow_threads (KilnDerivation *derivation, const KilnSwitchLog *log)
{
  const KilnSwitch *switches = (const KilnSwitch *) log->switches->data;
  g_autofree Thread *threads = g_new0 (Thread, derivation->n_threads + 1);
  g_autoptr (GHashTable) by_tid = g_hash_table_new (NULL, NULL);
  g_autofree uint32_t *pid_places = kiln_derivation_find_field (derivation, "pid");
  g_autofree uint32_t *flag_places = kiln_derivation_find_field (derivation, "common_flags");
  g_autofree uint32_t *syscall_places = kiln_derivation_find_field (derivation, KILN_SYSCALL_FIELD);
  Follower self = { derivation, derivation->builder, threads,     by_tid,
                    false,      pid_places,          flag_places, syscall_places };

  for (uint32_t i = 0; i < derivation->n_threads; i++)
    threads[i] =
        (Thread){ .leaving_stack = KILN_NONE, .syscall_entry = KILN_NONE, .has_ended = true };
  for (uint32_t i = log->switches->len; i-- > 0;)
    if (switches[i].kind < KILN_SWITCH_RUN_START)
      threads[switches[i].thread].first_switch = &switches[i];
  if (self.builder->fields->len > 0)
    learn_host_ids (&self);

  /* A sample comes before a switch of the same time, but not before its run starts. */
  for (uint32_t i = 0, next = 0; i < log->switches->len; i++)
    {
      uint64_t limit = switches[i].time + (switches[i].kind != KILN_SWITCH_RUN_START);

      for (; next < derivation->n_samples && derivation->samples[next].time < limit; next++)
        take_sample (&self, next);
      take_switch (&self, &switches[i], log->runs);
    }
}
