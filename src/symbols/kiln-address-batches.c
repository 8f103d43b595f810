#include "symbols/kiln-address-batches.h"

/* A batch shorter than this would repeat more of its neighbours' work than it saves. */
#define SHORTEST_BATCH 2048
/* More threads than this only wait for the one that reads a recording. */
#define MOST_DEFAULT_THREADS 16

typedef struct
{
  const KilnAddressBatchWork *work;
  const KilnRangeIndex *lists;

  GMutex lock; /* for all below */
  GCond changed;
  GQueue waiting;
  uint32_t n_busy;
  uint32_t n_done; /* addresses */
  GPtrArray *visited;
  GSList **idle; /* for each binary, the symbolizers that no thread is using */
} Queue;

uint32_t
kiln_count_default_threads (void)
{
  return MIN (g_get_num_processors (), MOST_DEFAULT_THREADS);
}

static void
free_batch (gpointer data)
{
  KilnAddressBatch *batch = data;

  if (batch->owns_symbolizer)
    kiln_symbolizer_free (batch->symbolizer);
  g_free (batch);
}

static void
push (Queue *queue, KilnAddressBatch batch)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  g_queue_push_tail (&queue->waiting, g_memdup2 (&batch, sizeof batch));
  g_cond_broadcast (&queue->changed);
}

/* Walking debug data is the slow part, so other threads get a share of a binary that has it. */
static void
share_out (Queue *queue, KilnAddressBatch *whole)
{
  uint32_t n_threads = queue->work->n_threads;
  uint32_t n_parts = CLAMP (whole->count / SHORTEST_BATCH, 1, n_threads > 1 ? 8 * n_threads : 1);
  uint32_t size = whole->count / n_parts;

  for (uint32_t i = 1; i < n_parts; i++)
    {
      whole->count -= size;
      push (queue, (KilnAddressBatch){ whole->dso, NULL, whole->addresses + whole->count, size,
                                       .binary = whole->binary, .is_share = true });
    }
}

static void
visit (Queue *queue, KilnAddressBatch *batch)
{
  const KilnAddressBatchWork *work = queue->work;

  if (!batch->is_share && (batch->dso = work->get_dso (batch->binary, work->user_data)))
    {
      if (kiln_dso_prepare_for (batch->dso, &queue->lists[batch->binary]))
        share_out (queue, batch);
      if (batch->dso->found < KILN_FOUND_STRIPPED)
        batch->dso = NULL;
      else
        batch->symbolizer = kiln_dso_get_symbolizer (batch->dso);
    }
  if ((batch->owns_symbolizer = batch->is_share && !batch->symbolizer))
    batch->symbolizer = kiln_symbolizer_new (batch->dso);
  if (batch->dso)
    batch->result = work->visit (batch, work->user_data);
}

/* Returns: false once nothing is left to do. Sets @n_done to the addresses visited so far. */
static bool
visit_next (Queue *queue, uint32_t *n_done)
{
  g_mutex_lock (&queue->lock);
  while (g_queue_is_empty (&queue->waiting) && queue->n_busy > 0)
    g_cond_wait (&queue->changed, &queue->lock);

  KilnAddressBatch *batch = g_cancellable_is_cancelled (queue->work->cancellable)
                                ? NULL
                                : g_queue_pop_head (&queue->waiting);
  queue->n_busy += batch != NULL;
  if (batch && queue->idle[batch->binary])
    {
      GSList **idle = &queue->idle[batch->binary];

      batch->symbolizer = (*idle)->data;
      *idle = g_slist_delete_link (*idle, *idle);
    }
  g_mutex_unlock (&queue->lock);
  if (!batch)
    return false;

  visit (queue, batch);

  g_mutex_lock (&queue->lock);
  queue->n_busy--;
  *n_done = queue->n_done += batch->count;
  if (batch->dso)
    {
      g_ptr_array_add (queue->visited, batch);
      queue->idle[batch->binary] = g_slist_prepend (queue->idle[batch->binary], batch->symbolizer);
    }
  else
    free_batch (batch);
  g_cond_broadcast (&queue->changed);
  g_mutex_unlock (&queue->lock);
  return true;
}

static gpointer
run_worker (gpointer queue)
{
  for (uint32_t n_done; visit_next (queue, &n_done);)
    continue;
  return NULL;
}

/* Returns: (transfer full): for each binary its addresses, by offset. */
static KilnRangeIndex *
sort_addresses (const KilnAddressBatchWork *work)
{
  KilnRangeIndex *lists = g_new0 (KilnRangeIndex, work->n_binaries + 1);
  g_autofree uint32_t *counts = g_new0 (uint32_t, work->n_binaries + 1);

  for (uint32_t i = 0; i < work->n_addresses; i++)
    counts[work->addresses[i].binary] += !work->wanted || work->wanted[i];
  for (uint32_t i = 0; i < work->n_binaries; i++)
    kiln_range_index_reserve (&lists[i], counts[i]);
  for (uint32_t i = 0; i < work->n_addresses; i++)
    {
      uint64_t start = MIN (work->addresses[i].offset, UINT64_MAX - 1);

      if (!work->wanted || work->wanted[i])
        kiln_range_index_add (&lists[work->addresses[i].binary], start, start + 1, i);
    }
  for (uint32_t i = 0; i < work->n_binaries; i++)
    kiln_range_index_sort (&lists[i]);
  return lists;
}

static int
compare_effort (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnAddressBatch *left = a, *right = b;

  return (left->count < right->count) - (left->count > right->count);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const KilnAddressBatch *left = *(KilnAddressBatch *const *) a,
                         *right = *(KilnAddressBatch *const *) b;

  if (left->binary != right->binary)
    return left->binary < right->binary ? -1 : 1;
  return (left->addresses > right->addresses) - (left->addresses < right->addresses);
}

KilnAddressBatches *
kiln_address_batches_visit (const KilnAddressBatchWork *work)
{
  KilnAddressBatches *batches = g_new (KilnAddressBatches, 1);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  Queue queue = { work, .visited = g_ptr_array_new_with_free_func (free_batch) };

  *batches = (KilnAddressBatches){ queue.visited, sort_addresses (work), work->n_binaries,
                                   work->free_result };
  queue.lists = batches->lists;
  queue.idle = g_new0 (GSList *, work->n_binaries);
  g_mutex_init (&queue.lock);
  g_cond_init (&queue.changed);
  for (uint32_t i = 0; i < work->n_binaries; i++)
    if (batches->lists[i].count > 0)
      push (&queue, (KilnAddressBatch){ NULL, NULL, batches->lists[i].ranges,
                                        batches->lists[i].count, .binary = i });
  g_queue_sort (&queue.waiting, compare_effort, NULL);

  for (uint32_t i = 1; i < work->n_threads; i++)
    g_ptr_array_add (threads, g_thread_new ("kiln-name", run_worker, &queue));
  for (uint32_t n_done; visit_next (&queue, &n_done);)
    if (work->progress)
      work->progress ((double) n_done / work->n_addresses, work->user_data);
  for (uint32_t i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  g_queue_clear_full (&queue.waiting, free_batch);
  for (uint32_t i = 0; i < work->n_binaries; i++)
    g_slist_free (queue.idle[i]);
  g_free (queue.idle);
  g_mutex_clear (&queue.lock);
  g_cond_clear (&queue.changed);
  g_ptr_array_sort (batches->visited, compare_places);
  return batches;
}

void
kiln_address_batches_free (KilnAddressBatches *batches)
{
  for (uint32_t i = 0; i < batches->visited->len; i++)
    batches->free_result (((KilnAddressBatch *) batches->visited->pdata[i])->result);
  g_ptr_array_unref (batches->visited);
  for (uint32_t i = 0; i < batches->n_lists; i++)
    kiln_range_index_clear (&batches->lists[i]);
  g_free (batches->lists);
  g_free (batches);
}
