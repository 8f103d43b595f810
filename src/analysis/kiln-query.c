#include "analysis/kiln-query.h"

G_DEFINE_QUARK (kiln_query_error, kiln_query_error)

static void
transform_clear (gpointer data)
{
  KilnTransform *transform = data;

  g_free (transform->name);
  g_free (transform->binary);
  g_free (transform->file);
}

static void
append_transform (KilnQuery *query,
                  KilnTransformKind kind,
                  const char *name,
                  const char *binary,
                  const char *file)
{
  KilnTransform transform = { kind, g_strdup (name), g_strdup (binary), g_strdup (file) };

  g_array_append_val (query->transforms, transform);
}

KilnQuery *
kiln_query_new (void)
{
  KilnQuery *query = g_new0 (KilnQuery, 1);

  query->transforms = g_array_new (FALSE, FALSE, sizeof (KilnTransform));
  g_array_set_clear_func (query->transforms, transform_clear);
  return query;
}

KilnQuery *
kiln_query_copy (const KilnQuery *query)
{
  KilnQuery *copy = kiln_query_new ();
  GArray *transforms = copy->transforms;

  *copy = *query;
  copy->event = g_strdup (query->event);
  copy->group_field = g_strdup (query->group_field);
  copy->cost_field = g_strdup (query->cost_field);
  copy->where = g_strdup (query->where);
  copy->pids = query->pids ? g_array_copy (query->pids) : NULL;
  copy->tids = query->tids ? g_array_copy (query->tids) : NULL;
  copy->cpus = query->cpus ? g_array_copy (query->cpus) : NULL;
  copy->comms = g_strdupv (query->comms);
  copy->dsos = g_strdupv (query->dsos);
  copy->symbols = g_strdupv (query->symbols);
  copy->transforms = transforms;
  for (uint32_t i = 0; i < query->transforms->len; i++)
    {
      const KilnTransform *from = &g_array_index (query->transforms, KilnTransform, i);
      append_transform (copy, from->kind, from->name, from->binary, from->file);
    }
  return copy;
}

void
kiln_query_free (KilnQuery *query)
{
  g_free (query->event);
  g_free (query->group_field);
  g_free (query->cost_field);
  g_free (query->where);
  g_clear_pointer (&query->pids, g_array_unref);
  g_clear_pointer (&query->tids, g_array_unref);
  g_clear_pointer (&query->cpus, g_array_unref);
  g_strfreev (query->comms);
  g_strfreev (query->dsos);
  g_strfreev (query->symbols);
  g_array_unref (query->transforms);
  g_free (query);
}

static bool
numbers_equal (const GArray *a, const GArray *b)
{
  uint32_t length = a ? a->len : 0;

  return length == (b ? b->len : 0)
         && (length == 0 || memcmp (a->data, b->data, length * sizeof (uint32_t)) == 0);
}

static bool
names_equal (char **a, char **b)
{
  char *none[] = { NULL };

  return g_strv_equal ((const char *const *) (a ? a : none), (const char *const *) (b ? b : none));
}

static bool
transforms_equal (const GArray *a, const GArray *b)
{
  for (uint32_t i = 0; i < MIN (a->len, b->len); i++)
    {
      const KilnTransform *left = &g_array_index (a, KilnTransform, i);
      const KilnTransform *right = &g_array_index (b, KilnTransform, i);
      if (left->kind != right->kind || g_strcmp0 (left->name, right->name) != 0
          || g_strcmp0 (left->binary, right->binary) != 0
          || g_strcmp0 (left->file, right->file) != 0)
        return false;
    }
  return a->len == b->len;
}

bool
kiln_query_reshapes_alike (const KilnQuery *a, const KilnQuery *b)
{
  return transforms_equal (a->transforms, b->transforms) && a->no_inline == b->no_inline;
}

bool
kiln_query_counts_alike (const KilnQuery *a, const KilnQuery *b)
{
  return kiln_query_reshapes_alike (a, b) && a->time.base == b->time.base
         && (a->time.base == KILN_TIME_ALL
             || (a->time.start == b->time.start && a->time.end == b->time.end))
         && numbers_equal (a->pids, b->pids) && numbers_equal (a->tids, b->tids)
         && numbers_equal (a->cpus, b->cpus) && names_equal (a->comms, b->comms)
         && names_equal (a->dsos, b->dsos) && names_equal (a->symbols, b->symbols)
         && g_strcmp0 (a->cost_field, b->cost_field) == 0 && g_strcmp0 (a->where, b->where) == 0;
}

bool
kiln_query_equal (const KilnQuery *a, const KilnQuery *b)
{
  return g_strcmp0 (a->event, b->event) == 0 && kiln_query_counts_alike (a, b)
         && a->no_children == b->no_children && a->percent_limit == b->percent_limit
         && a->grouping == b->grouping && g_strcmp0 (a->group_field, b->group_field) == 0;
}

/* @ids: (nullable): those of processes if @pids, else of threads. */
static void
translate_ids (GArray *ids, bool pids, const KilnProfile *from, const KilnProfile *to)
{
  g_autoptr (GHashTable) missing = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  const KilnThread *thread;

  if (!ids)
    return;
  for (uint32_t i = 0; i < ids->len; i++)
    g_hash_table_add (missing, GUINT_TO_POINTER (g_array_index (ids, uint32_t, i)));
  for (thread = to->threads; thread < to->threads + to->n_threads; thread++)
    g_hash_table_remove (missing, GUINT_TO_POINTER (pids ? thread->pid : thread->tid));
  for (thread = from->threads; thread < from->threads + from->n_threads; thread++)
    if (g_hash_table_contains (missing, GUINT_TO_POINTER (pids ? thread->pid : thread->tid)))
      g_hash_table_add (names, (gpointer) (pids ? thread->process_name : thread->name));
  for (uint32_t i = 0; i < to->n_threads; i++)
    {
      thread = &to->threads[i];
      if (pids ? thread->process == i && g_hash_table_contains (names, thread->process_name)
               : g_hash_table_contains (names, thread->name))
        g_array_append_vals (ids, pids ? &thread->pid : &thread->tid, 1);
    }
}

void
kiln_query_translate (KilnQuery *query, const KilnProfile *from, const KilnProfile *to)
{
  translate_ids (query->pids, true, from, to);
  translate_ids (query->tids, false, from, to);
}

void
kiln_query_add_transform (KilnQuery *query, KilnTransformKind kind, const char *name)
{
  append_transform (query, kind, name, NULL, NULL);
}

void
kiln_query_add_function_transform (KilnQuery *query,
                                   KilnTransformKind kind,
                                   const KilnProfile *profile,
                                   uint32_t function)
{
  const KilnFunction *row = &profile->functions[function];
  const char *binary = profile->binaries[row->binary].name;

  if (kind == KILN_TRANSFORM_COLLAPSE_BINARY)
    append_transform (query, kind, row->library, NULL, NULL);
  else
    append_transform (query, kind, row->name, binary, row->file);
}

static uint64_t
to_clock (KilnTimeBase base, uint64_t time, const KilnRecording *recording)
{
  uint64_t origin = base == KILN_TIME_ABSOLUTE ? 0 : recording->first_time;
  uint64_t length = recording->last_time - recording->first_time;

  if (base == KILN_TIME_FRACTION)
    time = time >= 1000000 ? length : length / 1000000 * time + length % 1000000 * time / 1000000;
  return origin + MIN (time, KILN_NO_TIME - 1 - origin);
}

bool
kiln_query_get_time_range (const KilnQuery *query,
                           const KilnProfile *profile,
                           uint64_t *start,
                           uint64_t *end)
{
  bool limits = query->time.base != KILN_TIME_ALL;

  *start = limits ? to_clock (query->time.base, query->time.start, &profile->recording)
                  : profile->recording.first_time;
  *end = limits ? to_clock (query->time.base, query->time.end, &profile->recording)
                : profile->recording.last_time;
  return limits;
}

bool
kiln_query_shows (const KilnQuery *query, KilnCost self, KilnCost inclusive, KilnCost total)
{
  KilnCost tested = query->no_children ? self : inclusive;

  return tested.samples > 0 && kiln_cost_percent (tested, total) >= query->percent_limit;
}
