/* Each instant is shared equally among the threads that run or are ready in it. An instant with
 * none goes to the wait that ends next.
 *
 * A thread's shares add up until its next sample, and are then laid on the time axis as one row,
 * where the last row of any thread ended. Rows thus never overlap and leave no gap, and any range
 * of time holds exactly its own length. All that is owed is paid at short intervals, and before any
 * long idle time, so a row stays near the instants that it stands for.
 */
#include <math.h>

#include "ingest/kiln-derive-private.h"
#include "profile/kiln-rows.h"

#define SETTLING_INTERVAL 10000000
#define LONG_IDLE_TIME 1000000

/* Time that a thread has earned in one stack, and that has no row yet. */
typedef struct
{
  uint64_t time;
  uint32_t stack;
} Credit;

typedef struct
{
  KilnThreadState state;
  uint64_t since;        /* the value of Sharing.share up to which it has been credited */
  uint64_t blocked_time; /* 0 if that was before the recording */
  /* By state. Running time is in the stack of the next sample, else the last, else KILN_NONE. */
  Credit credits[KILN_THREAD_BLOCKED + 1];
  uint32_t comm;
  uint16_t cpu;
  bool is_listed;
} Thread;

typedef struct
{
  KilnDerivation *derivation;
  KilnWaitStacks *stacks;
  const GArray *runs;
  GArray *rows;
  uint16_t event;
  Thread *threads;
  GArray *listed; /* uint32_t: the threads that are active or have credits */
  uint64_t now;   /* all instants before it are shared out, unless they are idle */
  uint64_t share; /* what a thread would have earned, had it always been active */
  uint64_t undivided;
  uint64_t filled;  /* where the last row ends */
  uint64_t settled; /* when all credits were last paid */
  uint32_t n_active, n_running;
  uint64_t *running_times; /* by the number of running threads */
} Sharing;

static bool
is_active (KilnThreadState state)
{
  return state == KILN_THREAD_RUNNING || state == KILN_THREAD_READY;
}

static void
add_row (Sharing *self, uint32_t index, uint32_t stack, uint64_t length)
{
  const Thread *thread = &self->threads[index];
  KilnSample row = { self->filled, length, stack, index, thread->comm, thread->cpu, self->event };

  if (length == 0)
    return;
  if (stack == KILN_NONE)
    row.stack = kiln_wait_stacks_get_unsampled (self->stacks);
  kiln_array_append (self->rows, row);
  self->filled += length;
}

static void
pay (Sharing *self, uint32_t thread, KilnThreadState state)
{
  Credit *credit = &self->threads[thread].credits[state];

  add_row (self, thread, credit->stack, credit->time);
  credit->time = 0;
}

static void
collect (Sharing *self, Thread *thread)
{
  if (is_active (thread->state))
    thread->credits[thread->state].time += self->share - thread->since;
  thread->since = self->share;
}

static void
set_stack (Sharing *self, uint32_t thread, KilnThreadState state, uint32_t stack)
{
  if (self->threads[thread].credits[state].stack != stack)
    pay (self, thread, state);
  self->threads[thread].credits[state].stack = stack;
}

/* Lays rows up to the present. */
static void
settle (Sharing *self)
{
  uint32_t *listed = (uint32_t *) self->listed->data, n_kept = 0;

  for (uint32_t i = 0; i < self->listed->len; i++)
    {
      Thread *thread = &self->threads[listed[i]];

      collect (self, thread);
      if (is_active (thread->state))
        thread->credits[thread->state].time += self->undivided;
      self->undivided *= !is_active (thread->state);
      for (int state = KILN_THREAD_RUNNING; state <= KILN_THREAD_BLOCKED; state++)
        pay (self, listed[i], state);
      thread->is_listed = is_active (thread->state);
      if (thread->is_listed)
        listed[n_kept++] = listed[i];
    }
  g_array_set_size (self->listed, n_kept);
  self->settled = self->now;
}

static void
advance (Sharing *self, uint64_t time)
{
  uint64_t length = time - self->now;

  if (self->n_active == 0)
    return;
  self->running_times[self->n_running] += length;
  if (self->n_active == 1)
    self->derivation->builder->recording.serial_time += length;
  length += self->undivided;
  self->share += self->n_active == 1 ? length : length / self->n_active;
  self->undivided = self->n_active == 1 ? 0 : length % self->n_active;
  self->now = time;
  if (time - self->settled >= SETTLING_INTERVAL)
    settle (self);
}

static void
note_idle (Sharing *self, uint64_t length)
{
  self->derivation->builder->recording.idle_time += length;
  self->running_times[0] += length;
}

/* No wait ends this idle time. The waits that began last share it, being what the program did
 * last. */
static void
share_among_open_waits (Sharing *self, const KilnPerfRun *run, uint64_t length)
{
  uint32_t first = run->threads.first, end = first + run->threads.count, n_latest = 0;
  uint64_t latest = 0;

  for (uint32_t i = first; i < end; i++)
    if (self->threads[i].state == KILN_THREAD_BLOCKED && self->threads[i].blocked_time >= latest)
      {
        n_latest = self->threads[i].blocked_time == latest ? n_latest + 1 : 1;
        latest = self->threads[i].blocked_time;
      }
  if (n_latest == 0)
    add_row (self, first, KILN_NONE, length);
  else
    note_idle (self, length);
  for (uint32_t i = first; n_latest > 0; i++)
    if (self->threads[i].state == KILN_THREAD_BLOCKED && self->threads[i].blocked_time == latest)
      {
        uint64_t part = length / n_latest--;

        add_row (self, i, self->threads[i].credits[KILN_THREAD_BLOCKED].stack, part);
        length -= part;
      }
}

/* The time between two runs of perf belongs to neither. */
static void
pass_unclaimed_time (Sharing *self, uint64_t time)
{
  settle (self);
  for (uint32_t i = 0; i < self->runs->len; i++)
    {
      const KilnPerfRun *run = &g_array_index (self->runs, KilnPerfRun, i);
      uint64_t start = MAX (run->start, self->filled), end = MIN (run->end, time);

      if (start >= end)
        continue;
      self->filled = start;
      share_among_open_waits (self, run, end - start);
    }
  self->now = self->settled = self->filled = time;
}

static void
list_thread (Sharing *self, uint32_t thread)
{
  if (!self->threads[thread].is_listed)
    g_array_append_val (self->listed, thread);
  self->threads[thread].is_listed = true;
}

static void
end_idle_time (Sharing *self, const KilnStateChange *change)
{
  Thread *thread = &self->threads[change->thread];
  uint64_t length = change->time - self->now;

  if (thread->state != KILN_THREAD_BLOCKED || !is_active (change->state))
    {
      pass_unclaimed_time (self, change->time);
      return;
    }
  if (length >= LONG_IDLE_TIME)
    settle (self);
  note_idle (self, length);
  thread->credits[KILN_THREAD_BLOCKED].time += length;
  if (length >= LONG_IDLE_TIME)
    pay (self, change->thread, KILN_THREAD_BLOCKED);
  self->now = change->time;
}

static void
take_change (Sharing *self, const KilnStateChange *change)
{
  Thread *thread = &self->threads[change->thread];

  if (self->n_active == 0 && change->time > self->now)
    end_idle_time (self, change);
  advance (self, change->time);
  collect (self, thread);
  if (change->state >= KILN_THREAD_READY)
    {
      const KilnSample *wait = &g_array_index (self->derivation->waits, KilnSample, change->wait);
      bool is_woken = thread->state == KILN_THREAD_BLOCKED && change->state == KILN_THREAD_READY;

      set_stack (self, change->thread, change->state,
                 is_woken ? kiln_wait_stacks_get_ready (self->stacks, wait->stack) : wait->stack);
      thread->comm = wait->comm;
      thread->blocked_time = thread->state == KILN_THREAD_ABSENT ? 0 : change->time;
    }
  /* What the division left over must go to somebody before the last thread stops. */
  if (self->n_active == 1 && is_active (thread->state))
    {
      thread->credits[thread->state].time += self->undivided;
      self->undivided = 0;
    }
  self->n_active += is_active (change->state) - is_active (thread->state);
  self->n_running +=
      (change->state == KILN_THREAD_RUNNING) - (thread->state == KILN_THREAD_RUNNING);
  thread->state = change->state;
  list_thread (self, change->thread);
}

/* @next is the thread's running sample after @index, or KILN_NONE. */
static void
take_sample (Sharing *self, uint32_t index, uint32_t next)
{
  const KilnSample *samples = self->derivation->samples, *sample = &samples[index];
  Thread *thread = &self->threads[sample->thread];

  advance (self, sample->time);
  collect (self, thread);
  thread->comm = sample->comm;
  thread->cpu = sample->cpu;
  pay (self, sample->thread, KILN_THREAD_RUNNING);
  if (next != KILN_NONE)
    thread->credits[KILN_THREAD_RUNNING].stack = samples[next].stack;
}

/* Gives each thread its first running sample. Returns: (transfer full): per running sample, the
 * next one of its thread. */
static uint32_t *
link_samples (Sharing *self)
{
  const KilnDerivation *derivation = self->derivation;
  const KilnThread *rows = (const KilnThread *) derivation->builder->threads->data;
  uint32_t *next = kiln_rows_new (uint32_t, derivation->n_samples);
  g_autofree uint32_t *firsts = kiln_ids_new (derivation->n_threads);

  for (uint32_t i = derivation->n_samples; i-- > 0;)
    if (derivation->signs[derivation->samples[i].event] == KILN_SIGN_RUNS)
      {
        next[i] = firsts[derivation->samples[i].thread];
        firsts[derivation->samples[i].thread] = i;
      }
  for (uint32_t i = 0; i < derivation->n_threads; i++)
    {
      const KilnSample *first = firsts[i] == KILN_NONE ? NULL : &derivation->samples[firsts[i]];

      self->threads[i] = (Thread){
        .credits[KILN_THREAD_RUNNING].stack = first ? first->stack : KILN_NONE,
        .comm = first ? first->comm
                      : kiln_profile_builder_intern_comm (derivation->builder, rows[i].name),
        .cpu = first ? first->cpu : KILN_NO_CPU,
      };
    }
  return next;
}

/* Returns: half the sum, over all instants, of how far their shares of the two times differ. */
static double
compare_with_processor_time (const uint64_t *running_times, uint32_t n_threads)
{
  double elapsed = 0, processor = 0, difference = 0;

  for (uint32_t i = 0; i <= n_threads; i++)
    {
      elapsed += (double) running_times[i];
      processor += (double) running_times[i] * i;
    }
  for (uint32_t i = 0; processor > 0 && i <= n_threads; i++)
    difference += (double) running_times[i] * fabs (1 / elapsed - i / processor) / 2;
  return processor > 0 ? difference : 1;
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  uint64_t left = ((const KilnPerfRun *) a)->start, right = ((const KilnPerfRun *) b)->start;

  return (left > right) - (left < right);
}

GArray *
kiln_share_elapsed (KilnDerivation *derivation,
                    const GArray *runs,
                    KilnWaitStacks *stacks,
                    uint16_t event)
{
  const GArray *changes = derivation->builder->state_changes;
  g_autoptr (GArray) sorted_runs = g_array_copy ((GArray *) runs);
  g_autoptr (GArray) listed = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autofree Thread *threads = g_new0 (Thread, derivation->n_threads + 1);
  g_autofree uint64_t *running_times = g_new0 (uint64_t, derivation->n_threads + 1);
  Sharing self = { derivation,  stacks,
                   sorted_runs, g_array_new (FALSE, FALSE, sizeof (KilnSample)),
                   event,       threads,
                   listed,      .running_times = running_times };
  g_autofree uint32_t *next = link_samples (&self);

  g_array_sort (sorted_runs, compare_starts);
  for (uint32_t i = 0, sample = 0; i < changes->len; i++)
    {
      const KilnStateChange *change = &g_array_index (changes, KilnStateChange, i);

      for (; sample < derivation->n_samples && derivation->samples[sample].time <= change->time;
           sample++)
        if (derivation->signs[derivation->samples[sample].event] == KILN_SIGN_RUNS)
          take_sample (&self, sample, next[sample]);
      take_change (&self, change);
    }
  pass_unclaimed_time (&self, KILN_NO_TIME);
  derivation->builder->recording.elapsed_difference =
      compare_with_processor_time (running_times, derivation->n_threads);
  return self.rows;
}
