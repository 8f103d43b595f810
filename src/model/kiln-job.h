/* A slot for background work in which only the newest request counts.
 *
 * One request runs at a time. Submitting another cancels it and takes the place of any that is
 * waiting, so an overtaken result is never delivered. All calls are for the main thread.
 */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct _KilnJob KilnJob;

/* A request is any struct that holds both the question and the room for its answer. */
typedef struct
{
  void (*run) (gpointer request, GCancellable *cancellable); /* on a worker */
  void (*deliver) (gpointer owner, gpointer request);        /* takes the request over */
  GDestroyNotify free_request;
} KilnJobFuncs;

/* Returns: (transfer full): the job. */
KilnJob *kiln_job_new (const KilnJobFuncs *funcs, gpointer owner);
/* Cancels without waiting; the owner is not called again. */
void kiln_job_free (KilnJob *job);

/* @request: (transfer full) */
void kiln_job_submit (KilnJob *job, gpointer request);
void kiln_job_cancel (KilnJob *job);

/* Returns: whether a delivery is still to come. */
bool kiln_job_is_pending (const KilnJob *job);

/* Lets the analysis functions ask a GCancellable: (nullable). */
#define KILN_CANCEL(cancellable) (&(KilnCancel){ kiln_cancellable_is_cancelled, (cancellable) })
gboolean kiln_cancellable_is_cancelled (gpointer cancellable);
