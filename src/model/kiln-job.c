#include "model/kiln-job.h"

struct _KilnJob
{
  KilnJobFuncs funcs;
  gpointer owner;
  gpointer running;
  gpointer waiting;
  GCancellable *cancellable; /* of the running request */
  GApplication *application; /* kept from exiting under a worker */
};

static void start (KilnJob *job, gpointer request);

gboolean
kiln_cancellable_is_cancelled (gpointer cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

KilnJob *
kiln_job_new (const KilnJobFuncs *funcs, gpointer owner)
{
  KilnJob *job = g_rc_box_new0 (KilnJob);

  job->funcs = *funcs;
  job->owner = owner;
  return job;
}

void
kiln_job_free (KilnJob *job)
{
  kiln_job_cancel (job);
  g_rc_box_release (job);
}

static void
run_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const KilnJob *job = data;

  job->funcs.run (job->running, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer data)
{
  KilnJob *job = data;
  g_autoptr (GApplication) application = g_steal_pointer (&job->application);
  g_autoptr (GCancellable) cancellable = g_steal_pointer (&job->cancellable);
  gpointer request = g_steal_pointer (&job->running);

  if (job->waiting)
    start (job, g_steal_pointer (&job->waiting));
  if (g_cancellable_is_cancelled (cancellable))
    job->funcs.free_request (request);
  else
    job->funcs.deliver (job->owner, request);

  g_rc_box_release (job);
  if (application)
    g_application_release (application);
}

static void
start (KilnJob *job, gpointer request)
{
  job->running = request;
  job->cancellable = g_cancellable_new ();
  if (g_set_object (&job->application, g_application_get_default ()))
    g_application_hold (job->application);

  g_autoptr (GTask) task = g_task_new (NULL, job->cancellable, on_finished, g_rc_box_acquire (job));
  g_task_set_task_data (task, job, NULL);
  g_task_run_in_thread (task, run_on_worker);
}

void
kiln_job_submit (KilnJob *job, gpointer request)
{
  kiln_job_cancel (job);
  if (job->running)
    job->waiting = request;
  else
    start (job, request);
}

void
kiln_job_cancel (KilnJob *job)
{
  g_cancellable_cancel (job->cancellable);
  g_clear_pointer (&job->waiting, job->funcs.free_request);
}

bool
kiln_job_is_pending (const KilnJob *job)
{
  return job->waiting || (job->running && !g_cancellable_is_cancelled (job->cancellable));
}
