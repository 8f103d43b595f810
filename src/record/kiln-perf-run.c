#include "record/kiln-perf-run.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "explain/kiln-command-line.h"
#include "record/kiln-processes.h"
#include "record/kiln-program.h"
#include "record/kiln-runtimes.h"
#include "record/kiln-transcriber.h"

#define TICK_MS 10
#define TICK (TICK_MS * G_TIME_SPAN_MILLISECOND)
#define FLUSH_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)
/* For a program that has been asked to end. */
#define PATIENCE (5 * G_TIME_SPAN_SECOND)
#define READ_SIZE 65536
#define PIPE_SIZE (1 << 20)
/* Where a perf.data header has the size of its records, which perf fills in last. */
#define DATA_SIZE_OFFSET 48
/* The stacks of waits may take this much of perf's stream, and a little more at once. */
#define WAIT_BYTES_PER_MICROSECOND 64
#define MAX_WAIT_CREDIT (INT64_C (4) << 20)
#define WINDOW_STEP (G_TIME_SPAN_MILLISECOND / 10)
/* Among many busy threads, perf would get too little time to empty its buffers. */
#define PERF_NICENESS (-10) /* where the user may */

enum
{
  OUTPUT,     /* of the program, if it is captured */
  COMPLAINTS, /* perf's standard error */
  ANSWERS,    /* to commands */
  STREAM,
  COMMANDS,
  N_PIPES
};

typedef struct
{
  const KilnPerfRun *run;
  const KilnRecordPlan *plan;
  GArray *pids; /* that perf attaches to */
  int pipes[N_PIPES][2];
  GPid perf;
  KilnProgram program;
  KilnTranscriber *transcriber; /* NULL for a raw recording */
  GString *complaints;
  int64_t start_time, tick_time, flush_time, stop_time;
  bool is_ending;   /* perf has been told to */
  bool is_sampling; /* it has answered a command */
  bool awaits_answer, has_seen_blocked, should_retry;
  unsigned n_silent_rounds; /* answers since perf last wrote; it reads all buffers between two */
  bool waits_are_paused;
  int64_t wait_window; /* the part of each tick in which waits get stacks */
  int64_t wait_credit;
  uint64_t wait_bytes, n_flushed;
} State;

static void
say (const State *self, const char *text)
{
  self->run->say (text, -1, self->run->user_data);
}

static void
say_command (const State *self, GStrv variables, GStrv arguments)
{
  g_autoptr (GString) line = g_string_new ("$ ");
  g_autofree char *command = kiln_command_line_quote ((const char *const *) arguments);

  for (; variables && *variables; variables++)
    {
      const char *value = strchr (*variables, '=') + 1;
      g_autofree char *quoted = kiln_command_line_quote ((const char *[]){ value, NULL });

      g_string_append_printf (line, "%.*s%s ", (int) (value - *variables), *variables, quoted);
    }
  g_string_append_printf (line, "%s\n", command);
  say (self, line->str);
}

static void
close_end (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

static void
command_perf (State *self, const char *verb, const char *event)
{
  g_autofree char *line = g_strconcat (verb, *event ? " " : "", event, "\n", NULL);

  self->awaits_answer |= write (self->pipes[COMMANDS][1], line, strlen (line)) > 0;
}

static void
pause_waits (State *self, bool paused)
{
  if (self->waits_are_paused == paused)
    return;

  g_auto (GStrv) events = kiln_transcriber_list_wait_events (self->transcriber);
  self->waits_are_paused = paused;
  for (char **event = events; *event; event++)
    command_perf (self, paused ? "disable" : "enable", *event);
}

/* A frequency holds for each thread, so a server with many could still flood perf. Its waits then
 * get stacks for only part of the time. Their lengths are always recorded. */
static void
ration_waits (State *self, uint64_t wait_bytes, int64_t elapsed)
{
  self->wait_credit =
      MIN (self->wait_credit + elapsed * WAIT_BYTES_PER_MICROSECOND, MAX_WAIT_CREDIT)
      - (int64_t) (wait_bytes - self->wait_bytes);
  self->wait_bytes = wait_bytes;
  self->wait_window = self->wait_credit < 0 ? 0 : MIN (self->wait_window + WINDOW_STEP, TICK);
  if (self->wait_window == 0 || !self->awaits_answer)
    pause_waits (self, self->wait_window == 0);
}

/* Returns: whether the file could be written. */
static bool
tend_stream (State *self, int64_t now, KilnRecordProgress *progress)
{
  KilnSampleCounts counts = kiln_transcriber_get_counts (self->transcriber);
  g_autofree char *remark = kiln_transcriber_take_remark (self->transcriber);

  /* Whoever hears of samples may open the file, so only those in it count. */
  progress->samples = self->n_flushed;
  progress->calls = counts.calls;
  if (remark)
    {
      say (self, remark);
      say (self, "\n");
    }
  ration_waits (self, counts.wait_bytes, now - self->tick_time);
  /* Left alone, perf empties its buffers only when one is half full. */
  if (!self->awaits_answer)
    command_perf (self, "ping", "");
  kiln_transcriber_keep_up (self->transcriber, self->n_silent_rounds > 2);
  if (now - self->flush_time < FLUSH_INTERVAL)
    return true;
  self->flush_time = now;
  self->n_flushed = counts.samples;
  return kiln_transcriber_flush (self->transcriber);
}

static bool
is_time_up (const State *self, const KilnRecordProgress *progress)
{
  const KilnRecordPlan *plan = self->plan;

  if (plan->seconds > 0)
    return progress->seconds >= plan->seconds;
  if (!plan->counted || progress->seconds < KILN_RECORD_COUNTING_SECONDS
      || (!plan->raw && progress->calls < KILN_RECORD_COUNTING_CALLS))
    return false;
  say (self, _ ("The time for counting is up, so the count is a lower bound.\n"));
  return true;
}

static void
tick (State *self)
{
  int64_t now = g_get_monotonic_time ();
  struct stat status = { 0 };

  if (now - self->tick_time < TICK)
    return;
  fstat (self->run->fd, &status);

  KilnRecordProgress progress = {
    .seconds = self->is_sampling ? (double) (now - self->start_time) / G_TIME_SPAN_SECOND : 0,
    .bytes = status.st_size,
  };
  bool may_go_on = !self->transcriber || tend_stream (self, now, &progress);
  may_go_on &= self->run->report (&progress, self->run->user_data);
  self->tick_time = now;
  if (self->is_ending)
    return;
  if (!kiln_program_poll (&self->program) && (!may_go_on || is_time_up (self, &progress)))
    self->stop_time = now;
  self->is_ending = self->program.has_ended || self->stop_time;
  if (self->is_ending)
    kill (self->perf, SIGTERM);
}

static void
take_answer (State *self)
{
  self->awaits_answer = false;
  self->n_silent_rounds++;
  if (self->is_sampling)
    return;
  self->is_sampling = true;
  self->start_time = g_get_monotonic_time ();
  if (!self->is_ending)
    kiln_program_release (&self->program);
}

/* Waits up to @ms for the pipes, and deals with all but the stream. Returns: whether that one can
 * be read. */
static bool
await_pipes (State *self, int ms)
{
  struct pollfd fds[STREAM + 1];
  char buffer[READ_SIZE];

  for (int i = 0; i <= STREAM; i++)
    fds[i] = (struct pollfd){ self->pipes[i][0], POLLIN };
  poll (fds, G_N_ELEMENTS (fds), ms);
  for (int i = 0; i < STREAM; i++)
    {
      ssize_t length = fds[i].revents ? read (fds[i].fd, buffer, sizeof buffer) : -1;

      if (length == 0)
        close_end (&self->pipes[i][0]);
      else if (length > 0 && i == OUTPUT)
        self->run->say (buffer, length, self->run->user_data);
      else if (length > 0 && i == ANSWERS)
        take_answer (self);
      else if (length > 0 && self->complaints->len < READ_SIZE)
        g_string_append_len (self->complaints, buffer, length);
    }
  return fds[STREAM].revents;
}

/* Returns: the milliseconds until something is due. */
static int
keep_time (State *self)
{
  tick (self);

  int64_t spent = g_get_monotonic_time () - self->tick_time;
  if (self->wait_window < TICK && spent >= self->wait_window)
    pause_waits (self, true);
  return (int) (MAX ((self->waits_are_paused ? TICK : self->wait_window) - spent, 0) / 1000 + 1);
}

static gssize
read_stream (void *buffer, size_t size, gpointer data)
{
  State *self = data;

  while (true)
    {
      unsigned n_rounds = self->n_silent_rounds;

      if (await_pipes (self, keep_time (self)))
        {
          self->n_silent_rounds = 0;
          return read (self->pipes[STREAM][0], buffer, size);
        }
      if (self->is_sampling && !self->has_seen_blocked && !await_pipes (self, 0))
        {
          self->has_seen_blocked = true;
          kiln_transcriber_add_blocked_threads (self->transcriber);
        }
      if (self->n_silent_rounds > MAX (n_rounds, 1))
        return -1;
    }
}

static void
set_up_perf (gpointer streams)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  if (streams)
    setpriority (PRIO_PROCESS, 0, PERF_NICENESS);
}

static void
close_other_ends (State *self)
{
  for (int i = 0; i <= STREAM; i++)
    close_end (&self->pipes[i][1]);
}

static void
kill_child_of_perf (const State *self)
{
  g_autofree char *name = g_strdup_printf ("task/%d/children", self->perf);
  g_autofree char *children = kiln_process_read (self->perf, name);
  pid_t first = children ? (pid_t) g_ascii_strtoll (children, NULL, 10) : 0;

  if (first > 0)
    kill (first, SIGKILL);
}

/* perf launches the program, and passes on the request to end. */
static bool
run_raw (State *self, KilnPerfOutcome *outcome, GError **error)
{
  g_auto (GStrv) arguments = kiln_record_plan_get_arguments (self->plan);
  g_autoptr (KilnRecordPlan) bare = kiln_record_plan_copy (self->plan);
  int output = self->pipes[OUTPUT][1], status = 0;
  uint64_t data_size = 0;

  /* The user's variables are in the arguments, and are not meant for perf. */
  g_clear_pointer (&bare->variables, g_strfreev);
  g_auto (GStrv) own = kiln_runtimes_get_variables (bare);
  g_auto (GStrv) environment = kiln_program_make_environment (own);
  say_command (self, own, arguments);
  if (!g_spawn_async_with_fds (self->plan->folder, arguments, environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD
                                   | (output >= 0 ? 0 : G_SPAWN_CHILD_INHERITS_STDIN),
                               set_up_perf, NULL, &self->perf, -1, output, output, error))
    return false;
  close_other_ends (self);
  take_answer (self);
  while (waitpid (self->perf, &status, WNOHANG) == 0)
    {
      tick (self);
      if (self->stop_time && self->plan->command && self->tick_time - self->stop_time > PATIENCE)
        kill_child_of_perf (self);
      await_pipes (self, TICK_MS);
    }
  await_pipes (self, 0);
  outcome->perf_signal = WIFSIGNALED (status) ? WTERMSIG (status) : 0;
  outcome->exit_status = kiln_program_convert_status (status);
  outcome->is_finished =
      pread (self->run->fd, &data_size, sizeof data_size, DATA_SIZE_OFFSET) == sizeof data_size
      && data_size > 0;
  return true;
}

static void
end_program (State *self)
{
  int64_t deadline = g_get_monotonic_time () + PATIENCE;

  if (self->program.pid && !kiln_program_poll (&self->program))
    kill ((pid_t) self->program.pid, self->is_sampling ? SIGTERM : SIGKILL);
  while (self->program.pid && !kiln_program_poll (&self->program))
    {
      if (g_get_monotonic_time () > deadline)
        kill ((pid_t) self->program.pid, SIGKILL);
      await_pipes (self, TICK_MS);
    }
  await_pipes (self, 0);
}

static bool
start_streaming (State *self, GStrv variables, GError **error)
{
  const KilnRecordPlan *plan = self->plan;

  if (plan->command
      && !kiln_program_prepare (&self->program, plan, variables, self->pipes[OUTPUT][1], error))
    return false;
  for (int i = COMPLAINTS; i < N_PIPES; i++)
    if (!g_unix_open_pipe (self->pipes[i], FD_CLOEXEC, error))
      return false;
  fcntl (self->pipes[STREAM][0], F_SETPIPE_SZ, PIPE_SIZE);
  g_unix_set_fd_nonblocking (self->pipes[COMMANDS][1], TRUE, NULL);

  if (plan->command)
    g_array_append_val (self->pids, self->program.pid);

  g_auto (GStrv) arguments = kiln_record_plan_get_streaming_arguments (plan, self->pids);
  say_command (self, NULL, arguments);
  if (plan->command)
    say_command (self, variables, plan->command);
  return g_spawn_async_with_pipes_and_fds (
      plan->folder, (const char *const *) arguments, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_perf, self, -1,
      self->pipes[STREAM][1], self->pipes[COMPLAINTS][1],
      (int[]){ self->pipes[COMMANDS][0], self->pipes[ANSWERS][1] }, (int[]){ 3, 4 }, 2, &self->perf,
      NULL, NULL, NULL, error);
}

/* Kiln launches the program: perf would give it standard error for its output. */
static bool
run_streaming (State *self, GStrv variables, KilnPerfOutcome *outcome, GError **error)
{
  int status = 0;

  if (!start_streaming (self, variables, error))
    {
      end_program (self);
      return false;
    }

  g_autoptr (KilnTranscriber) transcriber =
      kiln_transcriber_new (self->plan, self->run->fd, self->program.pid);
  close_other_ends (self);
  self->transcriber = transcriber;
  self->wait_credit = MAX_WAIT_CREDIT;
  self->wait_window = TICK;
  /* On Linux this is about one thread. */
  int niceness = getpriority (PRIO_PROCESS, 0);
  setpriority (PRIO_PROCESS, 0, PERF_NICENESS);
  kiln_transcriber_run (transcriber, read_stream, self);
  setpriority (PRIO_PROCESS, 0, niceness);
  kiln_transcriber_flush (transcriber);
  close_end (&self->pipes[STREAM][0]);
  waitpid (self->perf, &status, 0);
  await_pipes (self, 0);

  /* Ctrl+C in a terminal reaches perf first. */
  bool was_interrupted =
      WIFSIGNALED (status) && (WTERMSIG (status) == SIGINT || WTERMSIG (status) == SIGTERM);
  bool has_failed = !self->is_sampling || (status != 0 && !was_interrupted);
  if (was_interrupted && !self->is_ending)
    self->stop_time = g_get_monotonic_time ();
  /* perf gives up if one of its processes has just ended. */
  self->should_retry = !self->is_sampling && !self->stop_time && !self->plan->command
                       && kiln_processes_remove_ended (self->pids) && self->pids->len > 0
                       && ftruncate (self->run->fd, 0) == 0;
  if (has_failed && !self->should_retry)
    say (self, self->complaints->str);
  /* perf also ends when the last thread does, which is a moment before its process. */
  while (status == 0 && self->is_sampling && self->program.pid && !self->is_ending
         && !kiln_program_poll (&self->program) && self->run->report (NULL, self->run->user_data))
    await_pipes (self, 1);
  end_program (self);
  outcome->perf_signal = WIFSIGNALED (status) ? WTERMSIG (status) : 0;
  outcome->exit_status = self->program.exit_status;
  outcome->is_finished = self->is_sampling
                         && kiln_transcriber_finish (transcriber, self->stop_time * 1000, NULL)
                         && !has_failed;
  return true;
}

static bool
attempt (State *self, KilnPerfOutcome *outcome, GError **error)
{
  g_auto (GStrv) variables = kiln_runtimes_get_variables (self->plan);

  memset (self->pipes, -1, sizeof self->pipes);
  self->complaints = g_string_new (NULL);

  bool ran = (!self->run->captures || g_unix_open_pipe (self->pipes[OUTPUT], FD_CLOEXEC, error))
             && (self->plan->raw ? run_raw (self, outcome, error)
                                 : run_streaming (self, variables, outcome, error));
  for (int i = 0; i < 2 * N_PIPES; i++)
    close_end (&self->pipes[i / 2][i % 2]);
  g_string_free (self->complaints, TRUE);
  return ran;
}

bool
kiln_perf_run (const KilnPerfRun *run, KilnPerfOutcome *outcome, GError **error)
{
  g_autoptr (GArray) pids = kiln_processes_add_descendants (run->plan->pids);
  State self = { run, .should_retry = true };
  bool ran = true;

  if (run->plan->counted && run->plan->seconds == 0)
    {
      g_autofree char *budget = g_strdup_printf (
          _ ("Probes slow a program down. If the calls are many, counting stops after %d seconds; "
             "--duration sets another limit.\n"),
          KILN_RECORD_COUNTING_SECONDS);

      say (&self, budget);
    }
  while (self.should_retry)
    {
      self = (State){ run, run->plan, pids };
      ran = attempt (&self, outcome, error);
    }
  if (self.stop_time)
    outcome->exit_status = 0;
  if (outcome->perf_signal == SIGINT || outcome->perf_signal == SIGTERM)
    outcome->perf_signal = 0;
  return ran;
}
