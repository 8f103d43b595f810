#include "ingest/kiln-namer.h"

#include "ingest/kiln-functions.h"

/* A stretch shorter than this would repeat more of its neighbours' work than it saves. */
#define SHORTEST_STRETCH 1024

/* Consecutive addresses of one binary, named by one thread. */
typedef struct
{
  KilnModule *module;
  bool is_fork;
  const KilnRange *addresses; /* their values are rows */
  uint32_t count;
  GArray *scopes;
  KilnNaming *namings;
} Stretch;

typedef struct
{
  KilnProfileBuilder *builder;
  uint32_t n_threads;
  GCancellable *cancellable;

  GMutex lock; /* for all below */
  GCond changed;
  GQueue waiting;
  uint32_t n_busy;
  uint32_t n_named;
  GPtrArray *stretches;
} Namer;

static void
free_stretch (gpointer data)
{
  Stretch *stretch = data;

  if (stretch->is_fork)
    kiln_module_free (stretch->module);
  g_array_unref (stretch->scopes);
  g_free (stretch->namings);
  g_free (stretch);
}

static void
queue_stretch (Namer *namer, Stretch stretch)
{
  Stretch *copy = g_memdup2 (&stretch, sizeof stretch);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&namer->lock);

  copy->scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  g_ptr_array_add (namer->stretches, copy);
  g_queue_push_tail (&namer->waiting, copy);
  g_cond_broadcast (&namer->changed);
}

/* Walking debug data is the slow part, so other threads get a share of a binary that has it. */
static void
share_out (Namer *namer, Stretch *whole)
{
  uint32_t n_parts =
      CLAMP (whole->count / SHORTEST_STRETCH, 1, namer->n_threads > 1 ? 4 * namer->n_threads : 1);
  uint32_t size = whole->count / n_parts;

  for (uint32_t i = 1; i < n_parts; i++)
    {
      whole->count -= size;
      queue_stretch (namer, (Stretch){ kiln_module_fork (whole->module), true,
                                       whole->addresses + whole->count, size });
    }
}

static void
name_stretch (Namer *namer, Stretch *stretch)
{
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  KilnModule *module = stretch->module;

  if (!stretch->is_fork && kiln_module_prepare (module))
    share_out (namer, stretch);
  stretch->namings = g_new0 (KilnNaming, stretch->count);
  for (uint32_t i = 0; i < stretch->count && !g_cancellable_is_cancelled (namer->cancellable); i++)
    {
      KilnAddress *row =
          &g_array_index (namer->builder->addresses, KilnAddress, stretch->addresses[i].value);
      KilnNaming *naming = &stretch->namings[i];

      if (!kiln_module_offset_to_address (module, row->offset, &row->address))
        continue;
      if ((naming->symbol = kiln_module_find_symbol (module, row->address)))
        naming->symbol_name = kiln_module_get_symbol_name (module, naming->symbol, false);
      kiln_module_get_scopes (module, row->address, scopes);
      naming->n_scopes = scopes->len;
      g_array_append_vals (stretch->scopes, scopes->data, scopes->len);
    }
}

/* Returns: false once nothing is left to do. Sets @n_named to the addresses named so far. */
static bool
name_next (Namer *namer, uint32_t *n_named)
{
  g_mutex_lock (&namer->lock);
  while (g_queue_is_empty (&namer->waiting) && namer->n_busy > 0)
    g_cond_wait (&namer->changed, &namer->lock);

  Stretch *stretch =
      g_cancellable_is_cancelled (namer->cancellable) ? NULL : g_queue_pop_head (&namer->waiting);
  namer->n_busy += stretch != NULL;
  g_mutex_unlock (&namer->lock);
  if (!stretch)
    return false;

  name_stretch (namer, stretch);

  g_mutex_lock (&namer->lock);
  namer->n_busy--;
  *n_named = namer->n_named += stretch->count;
  g_cond_broadcast (&namer->changed);
  g_mutex_unlock (&namer->lock);
  return true;
}

static gpointer
run_worker (gpointer namer)
{
  for (uint32_t n_named; name_next (namer, &n_named);)
    continue;
  return NULL;
}

static void
add_binary (KilnProfileBuilder *builder, const KilnObject *object)
{
  const KilnIdentity *identity = &object->identity;
  g_autofree char *name = g_path_get_basename (identity->path);
  KilnBinary row = {
    .name = kiln_profile_builder_add_text (builder, name),
    .path = identity->path,
    .kind = identity->kind,
    .pid = identity->pid,
    .map_start = identity->map_start,
    .map_offset = identity->map_offset,
    .map_length = identity->map_length,
    .kernel_symbol = kiln_profile_builder_add_text (builder, identity->kernel_symbol),
  };

  kiln_module_describe (object->module, &row);

  const char **paths[] = { &row.path, &row.build_id, &row.code_path, &row.debug_path,
                           &row.shared_path };
  for (size_t i = 0; i < G_N_ELEMENTS (paths); i++)
    *paths[i] = kiln_profile_builder_add_path (builder, *paths[i]);

  KilnRefusal *refusals =
      kiln_profile_builder_keep (builder, g_new (KilnRefusal, row.n_refusals), g_free);
  for (uint32_t i = 0; i < row.n_refusals; i++)
    {
      refusals[i].path = kiln_profile_builder_add_path (builder, row.refusals[i].path);
      refusals[i].reason = kiln_profile_builder_add_text (builder, row.refusals[i].reason);
    }
  row.refusals = refusals;
  g_array_append_val (builder->binaries, row);
}

static int
compare_places (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnAddress *rows = data;
  const KilnAddress *left = &rows[(*(Stretch *const *) a)->addresses->value],
                    *right = &rows[(*(Stretch *const *) b)->addresses->value];

  if (left->binary != right->binary)
    return left->binary < right->binary ? -1 : 1;
  return (left->offset > right->offset) - (left->offset < right->offset);
}

/* Goes by binary and offset, so that rows get the same numbers however the work was shared. */
static void
add_functions (Namer *namer)
{
  g_autoptr (KilnFunctions) functions = kiln_functions_new (namer->builder);
  KilnAddress *rows = (KilnAddress *) namer->builder->addresses->data;

  g_ptr_array_sort_with_data (namer->stretches, compare_places, rows);
  for (uint32_t i = 0; i < namer->stretches->len; i++)
    {
      const Stretch *stretch = namer->stretches->pdata[i];

      for (uint32_t j = 0, next_scope = 0; j < stretch->count; j++)
        {
          KilnNaming *naming = &stretch->namings[j];

          naming->scopes =
              naming->n_scopes ? &g_array_index (stretch->scopes, KilnScope, next_scope) : NULL;
          next_scope += naming->n_scopes;
          kiln_functions_assign (functions, &rows[stretch->addresses[j].value], naming);
        }
    }
}

static void
clear_index (gpointer index)
{
  kiln_range_index_clear (index);
}

/* Returns: (transfer full): for each binary a KilnRangeIndex of its addresses, by offset. */
static GArray *
sort_addresses (const KilnProfileBuilder *builder, uint32_t n_binaries)
{
  GArray *lists = g_array_sized_new (FALSE, TRUE, sizeof (KilnRangeIndex), n_binaries);

  g_array_set_clear_func (lists, clear_index);
  g_array_set_size (lists, n_binaries);
  for (uint32_t i = 0; i < builder->addresses->len; i++)
    {
      const KilnAddress *row = &g_array_index (builder->addresses, KilnAddress, i);
      uint64_t start = MIN (row->offset, UINT64_MAX - 1);

      kiln_range_index_add (&g_array_index (lists, KilnRangeIndex, row->binary), start, start + 1,
                            i);
    }
  for (uint32_t i = 0; i < n_binaries; i++)
    kiln_range_index_sort (&g_array_index (lists, KilnRangeIndex, i));
  return lists;
}

static int
compare_effort (gconstpointer a, gconstpointer b, gpointer data)
{
  const Stretch *left = a, *right = b;

  return (left->count < right->count) - (left->count > right->count);
}

void
kiln_name_addresses (KilnProfileBuilder *builder,
                     GPtrArray *objects,
                     uint32_t n_threads,
                     KilnLoadProgress progress,
                     gpointer user_data,
                     GCancellable *cancellable)
{
  g_autoptr (GArray) lists = sort_addresses (builder, objects->len);
  g_autoptr (GPtrArray) stretches = g_ptr_array_new_with_free_func (free_stretch);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  Namer namer = {
    .builder = builder, .n_threads = n_threads, .cancellable = cancellable, .stretches = stretches
  };

  g_mutex_init (&namer.lock);
  g_cond_init (&namer.changed);
  for (uint32_t i = 0; i < objects->len; i++)
    {
      const KilnRangeIndex *list = &g_array_index (lists, KilnRangeIndex, i);
      queue_stretch (&namer, (Stretch){ ((KilnObject *) objects->pdata[i])->module, false,
                                        list->ranges, list->count });
    }
  g_queue_sort (&namer.waiting, compare_effort, NULL);

  for (uint32_t i = 1; i < n_threads; i++)
    g_ptr_array_add (threads, g_thread_new ("kiln-name", run_worker, &namer));
  for (uint32_t n_named; name_next (&namer, &n_named);)
    if (progress)
      progress (KILN_LOAD_NAMING, (double) n_named / builder->addresses->len, user_data);
  for (uint32_t i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  g_queue_clear (&namer.waiting);
  g_mutex_clear (&namer.lock);
  g_cond_clear (&namer.changed);

  if (g_cancellable_is_cancelled (cancellable))
    return;
  for (uint32_t i = 0; i < objects->len; i++)
    add_binary (builder, objects->pdata[i]);
  add_functions (&namer);
}
