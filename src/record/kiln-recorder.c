#include "record/kiln-recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/prctl.h>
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

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };

struct _KilnRecorder
{
  GObject parent_instance;

  KilnRecordPlan *plan;
  bool captures;
  bool signalled;
  int stopping; /* atomic */
  int exit_status;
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
run_perf (KilnRecorder *self, GError **error)
{
  const KilnRecordPlan *plan = self->plan;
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
  if (!deadline && !g_atomic_int_get (&self->stopping))
    self->exit_status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
  return true;
}

static bool
run_with_probes (KilnRecorder *self, GError **error)
{
  KilnProbes *probes =
      self->plan->counted ? kiln_probes_add (self->plan, show_command, self, error) : NULL;

  if (self->plan->counted && !probes)
    return false;

  bool ran = g_atomic_int_get (&self->stopping) || run_perf (self, error);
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
holds_recording (int fd)
{
  uint64_t data_size = 0;

  return pread (fd, &data_size, sizeof data_size, DATA_SIZE_OFFSET) == sizeof data_size
         && (data_size > 0 || lseek (fd, 0, SEEK_END) >= MIN_SALVAGE_BYTES);
}

static void
explain_failure (KilnRecorder *self, GError **error)
{
  const char *fix;
  g_autofree char *obstacle = kiln_record_host_explain (&self->plan->host, &fix);

  if (obstacle)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED, "%s%s%s", obstacle,
                 fix ? "\n  " : "", fix ? fix : "");
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                         g_atomic_int_get (&self->stopping)
                             ? _ ("It was stopped before anything was recorded.")
                             : _ ("perf made no recording. Its output says why."));
}

/* perf moves a file that is in its way to NAME.old, over whatever is there; but not an empty one.
 */
static bool
record (KilnRecorder *self, GError **error)
{
  g_autofree char *path = kiln_record_plan_resolve (self->plan, self->plan->output);
  g_autofree char *earlier = g_strdup_printf ("%s.earlier-%08x", path, g_random_int ());

  if (!kiln_record_plan_check (self->plan, error))
    return false;
  if (!self->plan->host.has_perf)
    {
      explain_failure (self, error);
      return false;
    }

  bool replaces = self->plan->overwrite && g_rename (path, earlier) == 0;
  int fd = open (path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno), _ ("“%s” cannot be written: %s"),
                 path, g_strerror (errno));

  bool ran = fd >= 0 && run_with_probes (self, error);
  bool made = fd >= 0 && holds_recording (fd);
  if (fd >= 0)
    close (fd);
  if (replaces && !made)
    g_rename (earlier, path);
  else if (replaces || (fd >= 0 && !made))
    g_unlink (replaces ? earlier : path);
  if (ran && !made)
    explain_failure (self, error);
  return ran && made;
}

static void
work (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  if (record (self, &error))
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
