/* A query's shape is made in steps: the stacks, each transform, then the groups. The result of a
 * step is kept, so that adding a transform or going back costs one step or none. */
#include "analysis/kiln-shape-private.h"

/* Besides those of the stacks themselves, with and without inlining. */
#define MAX_RESHAPED 3

typedef struct
{
  KilnQuery *query; /* only its inlining, transforms and grouping count */
  KilnShape *shape;
} Entry;

struct _KilnShapeCache
{
  KilnProfile *profile;
  GMutex lock;         /* held while a shape is made, so that no two threads make the same */
  KilnShape *plain[2]; /* by KilnQuery.no_inline */
  GArray *reshaped;    /* Entry, oldest first */
};

static void
entry_clear (gpointer data)
{
  kiln_query_free (((Entry *) data)->query);
  kiln_shape_unref (((Entry *) data)->shape);
}

static void
cache_clear (gpointer data)
{
  KilnShapeCache *cache = data;

  for (size_t i = 0; i < G_N_ELEMENTS (cache->plain); i++)
    g_clear_pointer (&cache->plain[i], kiln_shape_unref);
  g_array_unref (cache->reshaped);
  g_mutex_clear (&cache->lock);
  kiln_profile_unref (cache->profile);
}

KILN_DEFINE_RESULT (KilnShapeCache, kiln_shape_cache, cache_clear)

KilnShapeCache *
kiln_shape_cache_new (const KilnProfile *profile)
{
  KilnShapeCache *cache = g_atomic_rc_box_new0 (KilnShapeCache);

  cache->profile = kiln_profile_ref (profile);
  g_mutex_init (&cache->lock);
  cache->reshaped = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (cache->reshaped, entry_clear);
  return cache;
}

/* Returns: (transfer none) (nullable): valid until the next shape is made. */
static const KilnShape *
ensure (KilnShapeCache *cache, const KilnQuery *query, const KilnCancel *cancel)
{
  const GArray *transforms = query->transforms;
  KilnShape **plain = &cache->plain[query->no_inline];

  if (transforms->len == 0 && query->grouping == KILN_GROUP_NONE)
    return *plain ? *plain : (*plain = kiln_shape_new (cache->profile, query->no_inline, cancel));
  for (uint32_t i = 0; i < cache->reshaped->len; i++)
    {
      const Entry *entry = &g_array_index (cache->reshaped, Entry, i);

      if (kiln_query_reshapes_alike (entry->query, query)
          && entry->query->grouping == query->grouping
          && (query->grouping != KILN_GROUP_FIELD
              || g_strcmp0 (entry->query->group_field, query->group_field) == 0))
        return entry->shape;
    }

  g_autoptr (KilnQuery) before = kiln_query_copy (query);
  before->grouping = KILN_GROUP_NONE;
  if (query->grouping == KILN_GROUP_NONE)
    g_array_set_size (before->transforms, transforms->len - 1);

  const KilnShape *from = ensure (cache, before, cancel);
  KilnShape *shape = NULL;
  if (from && query->grouping != KILN_GROUP_NONE)
    shape = kiln_shape_new_grouped (from, query, cancel);
  else if (from)
    shape = kiln_shape_new_transformed (
        from, &g_array_index (transforms, KilnTransform, transforms->len - 1), cancel);
  if (shape)
    g_array_append_vals (cache->reshaped, &(Entry){ kiln_query_copy (query), shape }, 1);
  if (cache->reshaped->len > MAX_RESHAPED)
    g_array_remove_index (cache->reshaped, 0);
  return shape;
}

KilnShape *
kiln_shape_cache_get (KilnShapeCache *cache,
                      const KilnQuery *query,
                      KilnGrouping grouping,
                      const KilnCancel *cancel)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);
  KilnQuery wanted = *query;

  wanted.grouping = grouping;

  const KilnShape *shape = ensure (cache, &wanted, cancel);
  return shape ? kiln_shape_ref (shape) : NULL;
}
