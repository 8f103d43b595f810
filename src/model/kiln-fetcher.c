#include "model/kiln-fetcher.h"

#include <stdatomic.h>

#include "model/kiln-job.h"
#include "symbols/kiln-debuginfod.h"

typedef struct
{
  KilnProfile *profile;
  const char *_Atomic binary_name;
  _Atomic double fraction;
  uint32_t n_files;
} Fetch;

struct _KilnFetcher
{
  GObject parent_instance;

  KilnJob *job;
  const Fetch *fetch; /* the job's request, while that is pending */
};

G_DEFINE_FINAL_TYPE (KilnFetcher, kiln_fetcher, G_TYPE_OBJECT)

static void
fetch_free (gpointer request)
{
  kiln_profile_unref (((Fetch *) request)->profile);
  g_free (request);
}

static void
note_progress (const KilnBinary *binary, uint64_t bytes, uint64_t total_bytes, gpointer request)
{
  Fetch *fetch = request;

  fetch->binary_name = binary->name;
  fetch->fraction = total_bytes ? (double) bytes / total_bytes : -1;
}

static void
fetch_run (gpointer request, GCancellable *cancellable)
{
  Fetch *fetch = request;

  fetch->n_files = kiln_debuginfod_fetch (fetch->profile, note_progress, fetch, cancellable);
}

static void
fetch_deliver (gpointer owner, gpointer request)
{
  g_signal_emit_by_name (owner, "finished", ((Fetch *) request)->n_files);
  fetch_free (request);
}

KilnFetcher *
kiln_fetcher_new (const KilnProfile *profile)
{
  if (!kiln_debuginfod_is_wanted (profile))
    return NULL;

  KilnFetcher *self = g_object_new (KILN_TYPE_FETCHER, NULL);
  Fetch *fetch = g_new0 (Fetch, 1);

  fetch->profile = kiln_profile_ref (profile);
  fetch->fraction = -1;
  self->fetch = fetch;
  kiln_job_submit (self->job, fetch);
  return self;
}

double
kiln_fetcher_get_progress (KilnFetcher *self, const char **binary_name)
{
  bool running = kiln_job_is_pending (self->job);

  *binary_name = running ? self->fetch->binary_name : NULL;
  return running ? self->fetch->fraction : 1;
}

static void
kiln_fetcher_finalize (GObject *object)
{
  kiln_job_free (KILN_FETCHER (object)->job);
  G_OBJECT_CLASS (kiln_fetcher_parent_class)->finalize (object);
}

static void
kiln_fetcher_class_init (KilnFetcherClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kiln_fetcher_finalize;
  g_signal_new ("finished", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
kiln_fetcher_init (KilnFetcher *self)
{
  self->job = kiln_job_new (&(KilnJobFuncs){ fetch_run, fetch_deliver, fetch_free }, self);
}
