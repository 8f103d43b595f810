#include "record/kiln-recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/resource.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-command-line.h"
#include "record/kiln-call-counts.h"
#include "record/kiln-perf-run.h"
#include "record/kiln-record-probes.h"

#define MAX_OUTPUT_BYTES 65536
/* An unfinished raw file of this size has samples to salvage. */
#define MIN_SALVAGE_BYTES 65536
/* A disk that cannot take this much more is what stopped perf. */
#define TRIAL_BYTES 1048576

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };

struct _KilnRecorder
{
  GObject parent_instance;

  KilnRecordPlan *plan;
  bool captures;
  bool signalled, has_finished;
  GError *error;
  char *counts;
  int stopping; /* atomic */
  KilnPerfOutcome outcome;
  char *path; /* that is written; it takes the plan's name when it is finished */
  guint signal_sources[G_N_ELEMENTS (ending_signals)];
  GMutex lock; /* for these two */
  GString *output;
  KilnRecordProgress progress;
};

G_DEFINE_FINAL_TYPE (KilnRecorder, kiln_recorder, G_TYPE_OBJECT)

static void
add_output (const char *text, gssize length, gpointer data)
{
  KilnRecorder *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->captures)
    {
      fputs (text, stderr);
      return;
    }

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

  add_output (line, -1, data);
}

static bool
take_progress (const KilnRecordProgress *progress, gpointer data)
{
  KilnRecorder *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (progress)
    self->progress = *progress;
  return !g_atomic_int_get (&self->stopping);
}

static KilnRecordProgress
get_progress (KilnRecorder *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->progress;
}

char *
kiln_recorder_describe_progress (KilnRecorder *self)
{
  KilnRecordProgress progress = get_progress (self);
  g_autofree char *size = g_format_size (progress.bytes);
  uint64_t n = self->plan->counted ? progress.calls : progress.samples;
  g_autofree char *count = kiln_format_count (n);

  if (g_atomic_int_get (&self->stopping))
    return g_strdup (_ ("Finishing the recording…"));
  if (self->plan->raw)
    return g_strdup_printf (_ ("Recording: %d s · %s"), (int) progress.seconds, size);
  return g_strdup_printf (self->plan->counted
                              ? g_dngettext (GETTEXT_PACKAGE, "Recording: %d s · %s call · %s",
                                             "Recording: %d s · %s calls · %s", n)
                              : g_dngettext (GETTEXT_PACKAGE, "Recording: %d s · %s sample · %s",
                                             "Recording: %d s · %s samples · %s", n),
                          (int) progress.seconds, count, size);
}

static bool
has_samples (KilnRecorder *self)
{
  KilnRecordProgress progress = get_progress (self);

  return self->plan->raw ? progress.bytes >= MIN_SALVAGE_BYTES : progress.samples > 0;
}

const char *
kiln_recorder_get_growing_path (KilnRecorder *self)
{
  return has_samples (self) ? self->path : NULL;
}

static bool
run_with_probes (KilnRecorder *self, const KilnRecordPlan *plan, int fd, GError **error)
{
  const KilnPerfRun run = { plan, fd, self->captures, add_output, take_progress, self };
  KilnProbes *probes =
      self->plan->counted ? kiln_probes_add (self->plan, show_command, self, error) : NULL;

  if (self->plan->counted && !probes)
    return false;

  bool ran = g_atomic_int_get (&self->stopping) || kiln_perf_run (&run, &self->outcome, error);
  if (!probes)
    return ran;
  show_command ((const char *[]){ "perf", "probe", "-d", self->plan->probes, NULL }, self);
  if (kiln_probes_remove (probes) || !ran)
    return ran;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY,
               _ ("The probes could not be removed. Run: perf probe -d '%s'"), self->plan->probes);
  return false;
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
  if (self->outcome.perf_signal != 0)
    return g_strdup_printf (_ ("perf was ended by a signal before it had finished: %s"),
                            g_strsignal (self->outcome.perf_signal));
  if (has_samples (self))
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
  const char *path = self->path;
  /* perf moves a file that is in its way to NAME.old, over whatever is there; but not an empty one.
   */
  int fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

  if (fd < 0)
    return fail_to_write (self->plan->output, error);

  bool ran = run_with_probes (self, plan, fd, error);
  bool finished = self->outcome.is_finished;
  bool salvages = !finished && !replaces && has_samples (self);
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
  self->path = kiln_record_plan_resolve (&plan, plan.output);
  if (record_new_file (self, &plan, replaces, error) && replaces
      && g_rename (self->path, path) != 0)
    fail_to_write (path, *error ? NULL : error);
  if (!*error && plan.counted)
    self->counts = kiln_call_counts_describe (self->plan);
}

/* Unlike SIG_IGN, this does not pass to the program. */
static void
ignore_signal (int number)
{
}

static void
work (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  /* A limit on the size of files is then an error like a full disk. */
  void (*before) (int) = signal (SIGXFSZ, ignore_signal);
  record (self, &error);
  signal (SIGXFSZ, before);
  if (!error)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_done (GObject *object, GAsyncResult *result, gpointer data)
{
  KilnRecorder *self = KILN_RECORDER (object);

  for (size_t i = 0; i < G_N_ELEMENTS (ending_signals); i++)
    g_source_remove (self->signal_sources[i]);
  g_task_propagate_boolean (G_TASK (result), &self->error);
  self->has_finished = true;
  g_signal_emit_by_name (object, "finished", self->error);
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
kiln_recorder_is_running (KilnRecorder *self)
{
  return !self->has_finished;
}

const GError *
kiln_recorder_get_error (KilnRecorder *self)
{
  return self->error;
}

const char *
kiln_recorder_get_counts (KilnRecorder *self)
{
  return self->counts;
}

bool
kiln_recorder_was_signalled (KilnRecorder *self)
{
  return self->signalled;
}

int
kiln_recorder_get_exit_status (KilnRecorder *self)
{
  return g_atomic_int_get (&self->stopping) ? 0 : self->outcome.exit_status;
}

static void
finalize (GObject *object)
{
  KilnRecorder *self = KILN_RECORDER (object);

  kiln_record_plan_free (self->plan);
  g_free (self->path);
  g_free (self->counts);
  g_clear_error (&self->error);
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
