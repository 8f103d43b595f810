/* Gives each sample one cause: from its stack, from how its code was built, and from what the other
 * threads were doing at the time. */
#include "annotate/kiln-compiler.h"
#include "explain/kiln-findings-private.h"
#include "explain/kiln-writer.h"

/* Unless one of the hottest few functions is unoptimised, the others are not looked at. */
#define FIRST_FUNCTIONS 8
#define MAX_FUNCTIONS 2000
/* So many processes, each of them shorter than this, are a cost in themselves. */
#define MANY_CHILDREN 10
#define SHORT_LIFE 100000000
/* A lock that is waited for less often is more likely a signal to start or stop. */
#define MIN_LOCK_WAITS 3
/* A worker does this share of the work, and workers run side by side for this share of the time. */
#define WORKER_PERCENT 2
#define PARALLEL_PERCENT 5

typedef struct
{
  uint64_t first_time, last_time; /* of its process, in the row of that */
  uint64_t work;                  /* its running time in and under the user's code */
  uint32_t last_share;            /* plus one: of its last sample that ran */
  uint32_t queued_at;             /* the origin of its wait for a lock, or 0 */
  bool is_active, is_worker, is_short;
} Thread;

typedef struct
{
  uint64_t period;
  uint32_t address;
} Leaf;

typedef struct
{
  KilnOwnedFindings *findings;
  const KilnAnalysis *analysis;
  const KilnProfile *profile;
  KilnOrigins *origins;
  KilnIdMap shares;
  Thread *threads;
  bool *unoptimised; /* per function, as a symbol */
  bool has_many_children;

  /* The state of all threads, up to a moment. */
  uint32_t n_changes, n_active, n_active_workers, n_queued;
  uint32_t last_queued, last_queue;              /* a thread, and the origin of its wait */
  uint32_t *lock_waits, *queued, *queue_origins; /* per function */
  uint64_t parallel;
} Sweep;

static const KilnAddress *
get_leaf (const KilnProfile *profile, const KilnSample *sample)
{
  return &profile->addresses[profile->stacks[sample->stack].address];
}

static int
compare_leaves (const void *a, const void *b)
{
  uint64_t left = ((const Leaf *) a)->period, right = ((const Leaf *) b)->period;

  return (left < right) - (left > right);
}

/* @leaves is per function, and gets reordered. */
static void
find_unoptimised (Sweep *self, KilnCodebase *codebase, Leaf *leaves)
{
  const KilnProfile *profile = self->profile;
  g_autofree bool *is_own = g_new0 (bool, profile->n_binaries + 1);
  uint32_t n_leaves = 0, limit = FIRST_FUNCTIONS;

  for (uint32_t i = 0; i < profile->n_functions; i++)
    is_own[profile->functions[i].binary] |=
        profile->functions[i].kind == KILN_CODE_OWN
        && profile->binaries[profile->functions[i].binary].kind == KILN_BINARY_USER;
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (leaves[i].period > 0 && is_own[profile->functions[i].binary])
      leaves[n_leaves++] = leaves[i];
  qsort (leaves, n_leaves, sizeof *leaves, compare_leaves);
  for (uint32_t i = 0; i < MIN (n_leaves, limit); i++)
    self->unoptimised[profile->addresses[leaves[i].address].symbol] =
        kiln_codebase_is_unoptimised (codebase, leaves[i].address);

  /* One function of an optimised build can look unoptimised; most of them cannot. */
  uint64_t found = 0, all = 0;
  for (uint32_t i = 0; i < MIN (n_leaves, limit); i++)
    {
      all += leaves[i].period;
      found += self->unoptimised[profile->addresses[leaves[i].address].symbol] * leaves[i].period;
    }
  if (found < all / 4 || kiln_cost_percent ((KilnCost){ 0, found }, self->analysis->total) < 1)
    memset (self->unoptimised, 0, profile->n_functions);
  else
    for (uint32_t i = limit; i < MIN (n_leaves, MAX_FUNCTIONS); i++)
      self->unoptimised[profile->addresses[leaves[i].address].symbol] =
          kiln_codebase_is_unoptimised (codebase, leaves[i].address);
}

static void
find_short_processes (Sweep *self)
{
  const KilnProfile *profile = self->profile;
  uint32_t n_short = 0;

  if (profile->n_threads <= MANY_CHILDREN)
    return;
  for (const KilnSample *sample = profile->samples;
       sample < profile->samples + profile->n_samples && sample->time != KILN_NO_TIME; sample++)
    {
      Thread *process = &self->threads[profile->threads[sample->thread].process];

      process->first_time = process->first_time ? process->first_time : sample->time;
      process->last_time = sample->time;
    }
  for (uint32_t i = 0; i < profile->n_threads; i++)
    {
      const Thread *process = &self->threads[profile->threads[i].process];
      uint64_t life = process->last_time - process->first_time;

      self->threads[i].is_short =
          profile->threads[i].exited && life < SHORT_LIFE
          && life < (profile->recording.last_time - profile->recording.first_time) / 2;
      n_short += self->threads[i].is_short && profile->threads[i].process == i;
    }
  self->has_many_children = n_short >= MANY_CHILDREN;
}

/* Go moves a goroutine from thread to thread, so its threads are not the program's workers. */
static bool
is_threads_work (const KilnProfile *profile, const KilnOrigin *origin)
{
  const KilnFunction *function =
      origin->function == KILN_NONE ? NULL : &profile->functions[origin->function];

  return function && !(function->file && g_str_has_suffix (function->file, ".go"));
}

static bool
survey (Sweep *self, KilnCodebase *codebase, const KilnCancel *cancel)
{
  const KilnProfile *profile = self->profile;
  g_autofree Leaf *leaves = g_new0 (Leaf, profile->n_functions + 1);
  uint64_t period, work = 0;

  for (uint32_t i = self->analysis->filter.first_sample; i < self->analysis->filter.end_sample; i++)
    {
      const KilnSample *sample = &profile->samples[i];

      if (kiln_is_cancelled_at (cancel, i))
        return false;
      if (!kiln_analysis_weigh (self->analysis, sample, &period))
        continue;

      const KilnOrigin *origin =
          kiln_origins_get (self->origins, kiln_origins_find (self->origins, sample->stack));
      Leaf *leaf = &leaves[get_leaf (profile, sample)->symbol];
      if (origin->wait != KILN_WAIT_NONE)
        continue;
      *leaf = (Leaf){ leaf->period + period, profile->stacks[sample->stack].address };
      self->threads[sample->thread].work += is_threads_work (profile, origin) ? period : 0;
      work += period;
    }
  for (uint32_t i = 0; i < profile->n_threads; i++)
    self->threads[i].is_worker =
        self->threads[i].work > work / 100 * WORKER_PERCENT && !profile->recording.is_system_wide;
  for (uint32_t i = 0; i < profile->n_waits; i++)
    {
      uint32_t stack = profile->samples[profile->waits[i].sample].stack;
      uint32_t function =
          kiln_profile_get_wait_kind (profile, stack) == KILN_WAIT_LOCK
              ? kiln_origins_get (self->origins, kiln_origins_find (self->origins, stack))->function
              : KILN_NONE;

      if (function != KILN_NONE)
        self->lock_waits[function]++;
    }
  find_short_processes (self);
  if (codebase)
    find_unoptimised (self, codebase, leaves);
  return true;
}

/* Scripts also use locks to wait for work. */
static bool
is_real_lock (const KilnProfile *profile, const KilnOrigin *origin)
{
  return kiln_origin_get_role (origin) == KILN_ROLE_CONTEND
         || (origin->function != KILN_NONE
             && profile->functions[origin->function].language != KILN_LANGUAGE_PYTHON);
}

static void
take_change (Sweep *self, const KilnStateChange *change)
{
  const KilnProfile *profile = self->profile;
  Thread *thread = &self->threads[change->thread];
  bool is_active = change->state == KILN_THREAD_RUNNING || change->state == KILN_THREAD_READY;

  /* One that was woken has not got the lock yet. */
  if (change->state == KILN_THREAD_READY && thread->queued_at)
    return;

  self->n_active += is_active - thread->is_active;
  self->n_active_workers += thread->is_worker * (is_active - thread->is_active);
  thread->is_active = is_active;
  if (thread->queued_at)
    {
      self->queued[kiln_origins_get (self->origins, thread->queued_at)->function]--;
      self->n_queued--;
      thread->queued_at = 0;
    }
  if (change->state != KILN_THREAD_BLOCKED)
    return;

  uint32_t stack = profile->samples[profile->waits[change->wait].sample].stack;
  if (kiln_profile_get_wait_kind (profile, stack) != KILN_WAIT_LOCK)
    return;

  uint32_t origin = kiln_origins_find (self->origins, stack);
  /* Where the stack is cut, the lock is most likely the one that was last waited for. */
  if (kiln_origins_get (self->origins, origin)->function == KILN_NONE
      && is_real_lock (profile, kiln_origins_get (self->origins, origin)))
    origin = self->last_queue;

  uint32_t function = kiln_origins_get (self->origins, origin)->function;
  if (function == KILN_NONE || self->lock_waits[function] < MIN_LOCK_WAITS)
    return;
  thread->queued_at = self->queue_origins[function] = self->last_queue = origin;
  self->queued[function]++;
  self->n_queued++;
  self->last_queued = change->thread;
}

/* A recording does not say who holds a lock. It is taken to be a thread inside the function in
 * which others queue, or else the only thread of the program that gets on.
 * Returns: the origin of the waits that @sample holds up, or 0. */
static uint32_t
find_queue (const Sweep *self, const KilnSample *sample)
{
  const KilnThread *threads = self->profile->threads;

  if (self->n_queued < MAX (self->n_active, 1))
    return 0;

  uint32_t function = kiln_stack_find_marked (self->profile, sample->stack, self->queued);
  if (function != KILN_NONE)
    return self->queue_origins[function];

  uint32_t origin = self->threads[self->last_queued].queued_at;
  return self->n_active <= 1
                 && is_real_lock (self->profile, kiln_origins_get (self->origins, origin))
                 && g_strcmp0 (threads[sample->thread].process_name,
                               threads[self->last_queued].process_name)
                        == 0
             ? origin
             : 0;
}

static KilnCause
explain_work (const Sweep *self, const KilnOrigin *origin)
{
  static const KilnCause causes[KILN_ROLE_MOVE] = {
    [KILN_ROLE_ALLOCATE] = KILN_CAUSE_ALLOCATION,    [KILN_ROLE_FAULT] = KILN_CAUSE_PAGE_FAULTS,
    [KILN_ROLE_FILE_FAULT] = KILN_CAUSE_FILE_FAULTS, [KILN_ROLE_IO_CALL] = KILN_CAUSE_SMALL_IO,
    [KILN_ROLE_IO_KERNEL] = KILN_CAUSE_SMALL_IO,     [KILN_ROLE_IO_BYTES] = KILN_CAUSE_SMALL_IO,
    [KILN_ROLE_SYNC] = KILN_CAUSE_WAITING_FOR_IO,    [KILN_ROLE_SLEEP] = KILN_CAUSE_SLEEPING,
    [KILN_ROLE_CONTEND] = KILN_CAUSE_CONTENTION,     [KILN_ROLE_COPY] = KILN_CAUSE_COPYING,
    [KILN_ROLE_COLLECT] = KILN_CAUSE_COLLECTION,     [KILN_ROLE_THROW] = KILN_CAUSE_EXCEPTIONS,
  };
  KilnRole role = kiln_origin_get_role (origin);

  if (role == KILN_ROLE_SPAWN && self->has_many_children)
    return KILN_CAUSE_CHILDREN;
  if (causes[role] != KILN_CAUSE_UNKNOWN)
    return causes[role];
  return origin->left                    ? KILN_CAUSE_LIBRARY_CALL
         : origin->function != KILN_NONE ? KILN_CAUSE_HOT_CODE
                                         : KILN_CAUSE_UNKNOWN;
}

static KilnCause
explain_wait (const Sweep *self, const KilnOrigin *origin)
{
  KilnRole role = kiln_origin_get_role (origin);
  bool is_runtime_timer = role == KILN_ROLE_TIMEOUT && origin->function == KILN_NONE;

  if (role == KILN_ROLE_SPAWN && self->has_many_children)
    return KILN_CAUSE_CHILDREN;
  switch (origin->wait)
    {
    case KILN_WAIT_SLEEP:
      return is_runtime_timer ? KILN_CAUSE_WAITING : KILN_CAUSE_SLEEPING;
    case KILN_WAIT_LOCK:
      return is_real_lock (self->profile, origin) ? KILN_CAUSE_CONTENTION : KILN_CAUSE_WAITING;
    case KILN_WAIT_DISK:
    case KILN_WAIT_NETWORK:
    case KILN_WAIT_PIPE:
      return KILN_CAUSE_WAITING_FOR_IO;
    case KILN_WAIT_POLL:
      /* A runtime's event loop also waits for its timers there. */
      return origin->function != KILN_NONE ? KILN_CAUSE_WAITING_FOR_IO : KILN_CAUSE_WAITING;
    default:
      /* Elapsed time goes to a wait only while no thread could have ended it. */
      if (role == KILN_ROLE_TIMEOUT && !is_runtime_timer
          && self->analysis->measure->event->kind == KILN_EVENT_ELAPSED)
        return KILN_CAUSE_SLEEPING;
      return role >= KILN_ROLE_IO_CALL && role <= KILN_ROLE_SYNC ? KILN_CAUSE_WAITING_FOR_IO
                                                                 : KILN_CAUSE_WAITING;
    }
}

static uint32_t
intern_share (Sweep *self, KilnCause cause, uint32_t origin, uint32_t stack)
{
  GArray *shares = self->findings->shares;
  uint32_t row = kiln_id_map_intern (&self->shares, origin, cause, shares->len);

  if (row == shares->len)
    g_array_append_vals (shares, &(KilnShare){ cause, origin, stack, KILN_NONE }, 1);
  return row;
}

static uint32_t
choose_share (Sweep *self, const KilnSample *sample, uint32_t row)
{
  const KilnOrigin *origin = kiln_origins_get (self->origins, row);
  Thread *thread = &self->threads[sample->thread];
  bool is_waiting = self->analysis->measure->event->kind == KILN_EVENT_WAIT;
  uint32_t queue = is_waiting ? 0 : find_queue (self, sample);

  if (origin->wait == KILN_WAIT_PREEMPTED && self->n_active + self->n_queued <= 1 && !is_waiting)
    return intern_share (self, KILN_CAUSE_CROWDED_OUT, 0, sample->stack);
  if (self->has_many_children && thread->is_short)
    return intern_share (self, KILN_CAUSE_CHILDREN, 0, sample->stack);
  if (queue)
    return intern_share (self, KILN_CAUSE_CONTENTION, queue, sample->stack);
  if (origin->wait == KILN_WAIT_NONE && is_waiting)
    return intern_share (self, KILN_CAUSE_WAITING, row, sample->stack);
  if (origin->wait != KILN_WAIT_NONE && (origin->wait != KILN_WAIT_PREEMPTED || is_waiting))
    return intern_share (self, explain_wait (self, origin), row, sample->stack);

  /* Where the program's threads compete for CPUs, that wait goes with the work that it holds up, or
   * with the wait that it follows. Its own stack lacks the kernel's part, and is often borrowed. */
  KilnCause cause = explain_work (self, origin);
  KilnRole role = kiln_origin_get_role (origin);
  bool follows_wait =
      (role >= KILN_ROLE_SYNC && role <= KILN_ROLE_CONTEND) || role == KILN_ROLE_SPAWN;
  if (origin->wait == KILN_WAIT_PREEMPTED)
    return thread->last_share && !follows_wait ? thread->last_share - 1
                                               : intern_share (self, cause, row, sample->stack);
  if (self->unoptimised[get_leaf (self->profile, sample)->symbol])
    cause = KILN_CAUSE_UNOPTIMISED;
  thread->last_share = 1 + intern_share (self, cause, row, sample->stack);
  return thread->last_share - 1;
}

static uint32_t
take_sample (Sweep *self, uint32_t index, uint64_t period, bool is_time)
{
  const KilnProfile *profile = self->profile;
  const KilnSample *sample = &profile->samples[index];
  uint64_t time =
      sample->time + (kiln_event_has_length (&profile->events[sample->event]) ? period / 2 : 0);

  while (self->n_changes < profile->n_state_changes
         && profile->state_changes[self->n_changes].time <= time)
    take_change (self, &profile->state_changes[self->n_changes++]);

  uint32_t origin = kiln_origins_find (self->origins, sample->stack);
  uint32_t row = is_time ? choose_share (self, sample, origin)
                         : intern_share (self, origin ? KILN_CAUSE_EVENTS : KILN_CAUSE_UNKNOWN,
                                         origin, sample->stack);
  KilnShare *share = &g_array_index (self->findings->shares, KilnShare, row);
  KilnCost cost = { kiln_profile_get_count (profile, index), period };

  kiln_cost_add (&share->cost, cost);
  if (kiln_origins_get (self->origins, origin)->wait != KILN_WAIT_PREEMPTED)
    share->n_seen += cost.samples;
  if (self->n_active_workers > 1)
    self->parallel += period;
  else
    share->alone += period;
  return row;
}

bool
kiln_findings_share_out (KilnOwnedFindings *self, KilnCodebase *codebase, const KilnCancel *cancel)
{
  const KilnAnalysis *analysis = self->public.analysis;
  const KilnProfile *profile = analysis->profile;
  g_autofree Thread *threads = g_new0 (Thread, profile->n_threads + 1);
  g_autofree bool *unoptimised = g_new0 (bool, profile->n_functions + 1);
  g_autofree uint32_t *lock_waits = g_new0 (uint32_t, profile->n_functions + 1);
  g_autofree uint32_t *queued = g_new0 (uint32_t, profile->n_functions + 1);
  g_autofree uint32_t *queue_origins = g_new0 (uint32_t, profile->n_functions + 1);
  Sweep sweep = { self,
                  analysis,
                  profile,
                  &self->origins,
                  .threads = threads,
                  .unoptimised = unoptimised,
                  .lock_waits = lock_waits,
                  .queued = queued,
                  .queue_origins = queue_origins };
  uint32_t first = analysis->filter.first_sample, end = MAX (analysis->filter.end_sample, first);
  bool is_time = kiln_analysis_measures_time (analysis);
  uint32_t i = first;
  uint64_t period;

  if (is_time && !survey (&sweep, codebase, cancel))
    return false;
  self->sample_shares = g_new (uint32_t, end - first + 1);
  for (; i < end && !kiln_is_cancelled_at (cancel, i); i++)
    self->sample_shares[i - first] = kiln_analysis_weigh (analysis, &profile->samples[i], &period)
                                         ? take_sample (&sweep, i, period, is_time)
                                         : KILN_NONE;
  kiln_id_map_clear (&sweep.shares);
  if (kiln_cost_percent ((KilnCost){ 0, sweep.parallel }, analysis->total) < PARALLEL_PERCENT)
    KILN_FOR_EACH_SHARE (share, self)
  share->alone = 0;
  return i == end;
}
