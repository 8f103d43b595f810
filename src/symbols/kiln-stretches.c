#include "symbols/kiln-stretches.h"

#include "symbols/kiln-module-load.h"

/* A stretch shorter than this would repeat more of its neighbours' work than it saves. */
#define SHORTEST_STRETCH 2048
/* More threads than this only wait for the one that reads a recording. */
#define MOST_DEFAULT_THREADS 16

typedef struct
{
  const KilnStretchWork *work;

  GMutex lock; /* for all below */
  GCond changed;
  GQueue waiting;
  uint32_t n_busy;
  uint32_t n_done; /* addresses */
  GPtrArray *visited;
} Queue;

uint32_t
kiln_count_default_threads (void)
{
  return MIN (g_get_num_processors (), MOST_DEFAULT_THREADS);
}

static void
free_stretch (gpointer data)
{
  KilnStretch *stretch = data;

  if (stretch->is_fork)
    kiln_module_free (stretch->module);
  g_free (stretch);
}

static void
push (Queue *queue, KilnStretch stretch)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  g_queue_push_tail (&queue->waiting, g_memdup2 (&stretch, sizeof stretch));
  g_cond_broadcast (&queue->changed);
}

/* Walking debug data is the slow part, so other threads get a share of a binary that has it. */
static void
share_out (Queue *queue, KilnStretch *whole)
{
  uint32_t n_threads = queue->work->n_threads;
  uint32_t n_parts = CLAMP (whole->count / SHORTEST_STRETCH, 1, n_threads > 1 ? 8 * n_threads : 1);
  uint32_t size = whole->count / n_parts;

  for (uint32_t i = 1; i < n_parts; i++)
    {
      whole->count -= size;
      push (queue, (KilnStretch){ kiln_module_fork (whole->module), whole->addresses + whole->count,
                                  size, .binary = whole->binary, .is_fork = true });
    }
}

static void
visit (Queue *queue, KilnStretch *stretch)
{
  const KilnStretchWork *work = queue->work;

  if (!stretch->is_fork && (stretch->module = work->get_module (stretch->binary, work->user_data))
      && kiln_module_prepare (stretch->module))
    share_out (queue, stretch);
  if (stretch->module)
    stretch->result = work->visit (stretch, work->user_data);
}

/* Returns: false once nothing is left to do. Sets @n_done to the addresses visited so far. */
static bool
visit_next (Queue *queue, uint32_t *n_done)
{
  g_mutex_lock (&queue->lock);
  while (g_queue_is_empty (&queue->waiting) && queue->n_busy > 0)
    g_cond_wait (&queue->changed, &queue->lock);

  KilnStretch *stretch = g_cancellable_is_cancelled (queue->work->cancellable)
                             ? NULL
                             : g_queue_pop_head (&queue->waiting);
  queue->n_busy += stretch != NULL;
  g_mutex_unlock (&queue->lock);
  if (!stretch)
    return false;

  visit (queue, stretch);

  g_mutex_lock (&queue->lock);
  queue->n_busy--;
  *n_done = queue->n_done += stretch->count;
  if (stretch->module)
    g_ptr_array_add (queue->visited, stretch);
  else
    free_stretch (stretch);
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
sort_addresses (const KilnStretchWork *work)
{
  KilnRangeIndex *lists = g_new0 (KilnRangeIndex, work->n_binaries + 1);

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
  const KilnStretch *left = a, *right = b;

  return (left->count < right->count) - (left->count > right->count);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const KilnStretch *left = *(KilnStretch *const *) a, *right = *(KilnStretch *const *) b;

  if (left->binary != right->binary)
    return left->binary < right->binary ? -1 : 1;
  return (left->addresses > right->addresses) - (left->addresses < right->addresses);
}

KilnStretches *
kiln_stretches_visit (const KilnStretchWork *work)
{
  KilnStretches *stretches = g_new (KilnStretches, 1);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  Queue queue = { work, .visited = g_ptr_array_new_with_free_func (free_stretch) };

  *stretches =
      (KilnStretches){ queue.visited, sort_addresses (work), work->n_binaries, work->free_result };
  g_mutex_init (&queue.lock);
  g_cond_init (&queue.changed);
  for (uint32_t i = 0; i < work->n_binaries; i++)
    if (stretches->lists[i].count > 0)
      push (&queue, (KilnStretch){ NULL, stretches->lists[i].ranges, stretches->lists[i].count,
                                   .binary = i });
  g_queue_sort (&queue.waiting, compare_effort, NULL);

  for (uint32_t i = 1; i < work->n_threads; i++)
    g_ptr_array_add (threads, g_thread_new ("kiln-name", run_worker, &queue));
  for (uint32_t n_done; visit_next (&queue, &n_done);)
    if (work->progress)
      work->progress ((double) n_done / work->n_addresses, work->user_data);
  for (uint32_t i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  g_queue_clear_full (&queue.waiting, free_stretch);
  g_mutex_clear (&queue.lock);
  g_cond_clear (&queue.changed);
  g_ptr_array_sort (stretches->visited, compare_places);
  return stretches;
}

void
kiln_stretches_free (KilnStretches *stretches)
{
  for (uint32_t i = 0; i < stretches->visited->len; i++)
    stretches->free_result (((KilnStretch *) stretches->visited->pdata[i])->result);
  g_ptr_array_unref (stretches->visited);
  for (uint32_t i = 0; i < stretches->n_lists; i++)
    kiln_range_index_clear (&stretches->lists[i]);
  g_free (stretches->lists);
  g_free (stretches);
}
