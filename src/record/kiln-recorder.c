#include "record/kiln-recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "explain/kiln-command-line.h"
#include "record/kiln-record-probes.h"

#define POLL_MS 30
/* perf waits for the program that it has asked to end. */
#define PATIENCE (5 * G_TIME_SPAN_SECOND)
#define MAX_OUTPUT_BYTES 65536
/* Where a perf.data header has the size of its records, which perf fills in last. */
#define DATA_SIZE_OFFSET 48
/* An unfinished file of this size has samples to salvage. */
#define MIN_SALVAGE_BYTES 65536
/* A disk that cannot take this much more is what stopped perf. */
#define TRIAL_BYTES 1048576

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };

struct _KilnRecorder
{
  GObject parent_instance;

  KilnRecordPlan *plan;
  bool captures;
  bool signalled;
  int stopping; /* atomic */
  int exit_status;
  int perf_signal; /* that ended perf, or 0 */
  guint signal_sources[G_N_ELEMENTS (ending_signals)];
  GMutex lock; /* for the output */
  GString *output;
};

G_DEFINE_FINAL_TYPE (KilnRecorder, kiln_recorder, G_TYPE_OBJECT)

static void
add_output (KilnRecorder *self, const char *text, ssize_t length)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_string_append_len (self->output, text, length);
  if (self->output->len > MAX_OUTPUT_BYTES)
    g_string_erase (self->output, 0, (gssize) self->output->len - MAX_OUTPUT_BYTES);
}

char *
kiln_recorder_take_output (KilnRecorder *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  char *text = g_utf8_make_valid (self->output->str, (gssize) self->output->len);

  g_string_truncate (self->output, 0);
  return text;
}

static void
show_command (const char *const *arguments, gpointer data)
{
  g_autofree char *command = kiln_command_line_quote (arguments);
  g_autofree char *line = g_strdup_printf ("$ %s\n", command);

  if (KILN_RECORDER (data)->captures)
    add_output (data, line, -1);
  else
    fputs (line, stderr);
}

static void
set_up_perf (gpointer captures)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  if (captures)
    dup2 (STDOUT_FILENO, STDERR_FILENO);
}

static void
kill_launched_program (GPid perf)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d/children", perf, perf);
  g_autofree char *children = NULL;
  pid_t first = g_file_get_contents (path, &children, NULL, NULL)
                    ? (pid_t) g_ascii_strtoll (children, NULL, 10)
                    : 0;

  if (first > 0)
    kill (first, SIGKILL);
}

/* Waits a moment for output on *@fd, which becomes -1 at its end. */
static void
capture (KilnRecorder *self, int *fd)
{
  char buffer[MAX_OUTPUT_BYTES];

  if (poll (&(struct pollfd){ *fd, POLLIN }, 1, POLL_MS) <= 0)
    return;

  ssize_t length = read (*fd, buffer, sizeof buffer);
  if (length > 0)
    add_output (self, buffer, length);
  else
    {
      close (*fd);
      *fd = -1;
    }
}

static bool
run_perf (KilnRecorder *self, const KilnRecordPlan *plan, GError **error)
{
  g_auto (GStrv) arguments = kiln_record_plan_get_arguments (plan);
  int64_t start = g_get_monotonic_time (), deadline = 0;
  int output = -1, status = 0;
  GPid perf;

  show_command ((const char *const *) arguments, self);
  if (!g_spawn_async_with_pipes (plan->folder, arguments, NULL,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD
                                     | G_SPAWN_CLOEXEC_PIPES
                                     | (self->captures ? 0 : G_SPAWN_CHILD_INHERITS_STDIN),
                                 set_up_perf, GINT_TO_POINTER (self->captures), &perf, NULL,
                                 self->captures ? &output : NULL, NULL, error))
    return false;
  while (waitpid (perf, &status, WNOHANG) == 0)
    {
      int64_t now = g_get_monotonic_time ();
      bool is_over =
          plan->seconds > 0 && (double) (now - start) >= plan->seconds * G_TIME_SPAN_SECOND;

      if (!deadline && (is_over || g_atomic_int_get (&self->stopping)))
        {
          kill (perf, SIGTERM);
          deadline = now + PATIENCE;
        }
      else if (deadline && now > deadline && plan->command)
        {
          kill_launched_program (perf);
          deadline = INT64_MAX;
        }
      capture (self, &output);
    }
  if (output >= 0)
    capture (self, &output);
  if (output >= 0)
    close (output);
  self->perf_signal = WIFSIGNALED (status) ? WTERMSIG (status) : 0;
  if (!deadline && !g_atomic_int_get (&self->stopping))
    self->exit_status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
  return true;
}

static bool
run_with_probes (KilnRecorder *self, const KilnRecordPlan *plan, GError **error)
{
  KilnProbes *probes =
      self->plan->counted ? kiln_probes_add (self->plan, show_command, self, error) : NULL;

  if (self->plan->counted && !probes)
    return false;

  bool ran = g_atomic_int_get (&self->stopping) || run_perf (self, plan, error);
  if (!probes)
    return ran;
  show_command ((const char *[]){ "perf", "probe", "-d", self->plan->probes, NULL }, self);
  if (kiln_probes_remove (probes) || !ran)
    return ran;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY,
               _ ("The probes could not be removed. Run: perf probe -d '%s'"), self->plan->probes);
  return false;
}

static bool
is_finished (int fd)
{
  uint64_t data_size = 0;

  return pread (fd, &data_size, sizeof data_size, DATA_SIZE_OFFSET) == sizeof data_size
         && data_size > 0;
}

/* Returns: the errno with which the file at @fd refuses to grow, or 0. */
static int
try_to_grow (int fd)
{
  off_t size = lseek (fd, 0, SEEK_END);
  struct rlimit limit;

  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && (rlim_t) size + TRIAL_BYTES > limit.rlim_cur)
    return EFBIG;

  int code = posix_fallocate (fd, size, TRIAL_BYTES);
  return ftruncate (fd, size) == 0 ? code : errno;
}

/* @fd: perf's unfinished file, or -1. Returns: (transfer full): why there is no recording. */
static char *
explain_failure (KilnRecorder *self, int fd)
{
  const char *fix;
  g_autofree char *obstacle = kiln_record_host_explain (&self->plan->host, &fix);
  int code = fd >= 0 ? try_to_grow (fd) : 0;

  if (code != 0)
    return g_strdup_printf (_ ("“%s” cannot be written: %s"), self->plan->output,
                            g_strerror (code));
  if (self->perf_signal != 0 && self->perf_signal != SIGTERM && self->perf_signal != SIGINT)
    return g_strdup_printf (_ ("perf was ended by a signal before it had finished: %s"),
                            g_strsignal (self->perf_signal));
  if (fd >= 0 && lseek (fd, 0, SEEK_END) >= MIN_SALVAGE_BYTES)
    return g_strdup (_ ("perf did not finish the recording. Its output says why."));
  if (obstacle)
    return g_strconcat (obstacle, fix ? "\n  " : NULL, fix, NULL);
  return g_strdup (g_atomic_int_get (&self->stopping)
                       ? _ ("It was stopped before anything was recorded.")
                       : _ ("perf made no recording. Its output says why."));
}

static bool
fail_to_write (const char *path, GError **error)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno), _ ("“%s” cannot be written: %s"),
               path, g_strerror (errno));
  return false;
}

/* Records into the new file of @plan, which stands in for an earlier one if it @replaces that.
 * Returns: whether the file is a finished recording. There may be an @error even so. */
static bool
record_new_file (KilnRecorder *self, const KilnRecordPlan *plan, bool replaces, GError **error)
{
  g_autofree char *path = kiln_record_plan_resolve (plan, plan->output);
  /* perf moves a file that is in its way to NAME.old, over whatever is there; but not an empty one.
   */
  int fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

  if (fd < 0)
    return fail_to_write (self->plan->output, error);

  bool ran = run_with_probes (self, plan, error);
  bool finished = is_finished (fd);
  bool salvages = !finished && !replaces && lseek (fd, 0, SEEK_END) >= MIN_SALVAGE_BYTES;
  if (ran && !finished)
    {
      g_autofree char *cause = explain_failure (self, fd);
      const char *outcome = replaces ? _ ("The earlier file is unchanged.")
                            : salvages
                                ? _ ("What was recorded until then is kept, and can be opened.")
                                : NULL;

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s%s%s", cause, outcome ? "\n" : "",
                   outcome ? outcome : "");
    }
  close (fd);
  if (!finished && !salvages)
    g_unlink (path);
  return finished;
}

static void
record (KilnRecorder *self, GError **error)
{
  g_autofree char *path = kiln_record_plan_resolve (self->plan, self->plan->output);
  g_autofree char *spare =
      g_strdup_printf ("%s.new-%06x", self->plan->output, g_random_int () >> 8);
  g_autofree char *spare_path = kiln_record_plan_resolve (self->plan, spare);
  KilnRecordPlan plan = *self->plan;

  if (!kiln_record_plan_check (&plan, error))
    return;
  if (!plan.host.has_perf)
    {
      g_autofree char *cause = explain_failure (self, -1);

      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, cause);
      return;
    }

  /* The earlier file keeps its name until the new one is finished, whatever happens to Kiln. */
  bool replaces = plan.overwrite && g_file_test (path, G_FILE_TEST_EXISTS);
  if (replaces)
    plan.output = spare;
  if (record_new_file (self, &plan, replaces, error) && replaces
      && g_rename (spare_path, path) != 0)
    fail_to_write (path, *error ? NULL : error);
}

static void
work (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  record (self, &error);
  if (!error)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_done (GObject *object, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (ending_signals); i++)
    g_source_remove (KILN_RECORDER (object)->signal_sources[i]);
  g_task_propagate_boolean (G_TASK (result), &error);
  g_signal_emit_by_name (object, "finished", error);
}

static gboolean
on_signal (gpointer self)
{
  KILN_RECORDER (self)->signalled = true;
  kiln_recorder_stop (self);
  return G_SOURCE_CONTINUE;
}

KilnRecorder *
kiln_recorder_new (KilnRecordPlan *plan, bool captures)
{
  KilnRecorder *self = g_object_new (KILN_TYPE_RECORDER, NULL);
  g_autoptr (GTask) task = g_task_new (self, NULL, on_done, NULL);

  self->plan = plan;
  self->captures = captures;
  for (size_t i = 0; i < G_N_ELEMENTS (ending_signals); i++)
    self->signal_sources[i] = g_unix_signal_add (ending_signals[i], on_signal, self);
  g_task_run_in_thread (task, work);
  return self;
}

void
kiln_recorder_stop (KilnRecorder *self)
{
  g_atomic_int_set (&self->stopping, TRUE);
}

const KilnRecordPlan *
kiln_recorder_get_plan (KilnRecorder *self)
{
  return self->plan;
}

bool
kiln_recorder_was_signalled (KilnRecorder *self)
{
  return self->signalled;
}

int
kiln_recorder_get_exit_status (KilnRecorder *self)
{
  return self->exit_status;
}

static void
finalize (GObject *object)
{
  KilnRecorder *self = KILN_RECORDER (object);

  kiln_record_plan_free (self->plan);
  g_string_free (self->output, TRUE);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (kiln_recorder_parent_class)->finalize (object);
}

static void
kiln_recorder_class_init (KilnRecorderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  g_signal_new ("finished", KILN_TYPE_RECORDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_ERROR);
}

static void
kiln_recorder_init (KilnRecorder *self)
{
  g_mutex_init (&self->lock);
  self->output = g_string_new (NULL);
}
