#include "model/kiln-snapshot.h"

#include "analysis/kiln-result-private.h"
#include "model/kiln-job.h"

typedef enum
{
  RESULT_TOP_DOWN,
  RESULT_BOTTOM_UP,
  RESULT_DIFF_TREE,
  RESULT_SEARCH,
  RESULT_NEIGHBOURS,
  RESULT_EVENTS,
  N_RESULTS
} ResultKind;

typedef struct
{
  GMutex lock; /* held while the value is made, so that no two workers make the same */
  char *key;   /* what else than the analysis the value depends on */
  gpointer value;
} Result;

struct _KilnResults
{
  Result kinds[N_RESULTS];
};

static void
result_forget (Result *result, ResultKind kind)
{
  static const GDestroyNotify unrefs[] = {
    [RESULT_TOP_DOWN] = (GDestroyNotify) kiln_tree_unref,
    [RESULT_BOTTOM_UP] = (GDestroyNotify) kiln_tree_unref,
    [RESULT_DIFF_TREE] = (GDestroyNotify) kiln_tree_unref,
    [RESULT_SEARCH] = (GDestroyNotify) kiln_search_unref,
    [RESULT_NEIGHBOURS] = (GDestroyNotify) kiln_neighbours_unref,
    [RESULT_EVENTS] = (GDestroyNotify) kiln_function_table_unref,
  };

  g_clear_pointer (&result->key, g_free);
  g_clear_pointer (&result->value, unrefs[kind]);
}

static void
results_clear (gpointer data)
{
  for (ResultKind kind = 0; kind < N_RESULTS; kind++)
    {
      result_forget (&((KilnResults *) data)->kinds[kind], kind);
      g_mutex_clear (&((KilnResults *) data)->kinds[kind].lock);
    }
}

KILN_DEFINE_RESULT (KilnResults, kiln_results, results_clear)

KilnResults *
kiln_results_new (void)
{
  KilnResults *results = g_atomic_rc_box_new0 (KilnResults);

  for (ResultKind kind = 0; kind < N_RESULTS; kind++)
    g_mutex_init (&results->kinds[kind].lock);
  return results;
}

static gpointer
make (const KilnSnapshot *snapshot, ResultKind kind, const KilnCancel *cancel)
{
  switch (kind)
    {
    case RESULT_TOP_DOWN:
      return kiln_tree_new_top_down (snapshot->analysis, cancel);
    case RESULT_BOTTOM_UP:
      return kiln_tree_new_bottom_up (snapshot->analysis, cancel);
    case RESULT_DIFF_TREE:
      return kiln_tree_new_diff (snapshot->diff, snapshot->absolute, cancel);
    case RESULT_SEARCH:
      return kiln_search_new (snapshot->analysis, snapshot->search, cancel);
    case RESULT_NEIGHBOURS:
      return kiln_neighbours_new (snapshot->analysis, snapshot->function);
    default:
      return kiln_function_table_new (snapshot->analysis, snapshot->all_events, cancel);
    }
}

/* @number and @text are what else the result depends on. Returns: (transfer full) (nullable). */
static gpointer
recall (const KilnSnapshot *snapshot,
        ResultKind kind,
        uint32_t number,
        const char *text,
        GCancellable *cancellable)
{
  Result *result = &snapshot->results->kinds[kind];
  g_autofree char *key = g_strdup_printf ("%u %s", number, text);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&result->lock);

  if (!result->value || !g_str_equal (key, result->key))
    {
      result_forget (result, kind);
      result->key = g_steal_pointer (&key);
      result->value = make (snapshot, kind, KILN_CANCEL (cancellable));
    }
  return result->value ? g_atomic_rc_box_acquire (result->value) : NULL;
}

void
kiln_snapshot_clear (KilnSnapshot *snapshot)
{
  kiln_codebase_unref (snapshot->codebase);
  kiln_analysis_unref (snapshot->analysis);
  g_clear_pointer (&snapshot->diff, kiln_diff_unref);
  g_free (snapshot->search);
  kiln_results_unref (snapshot->results);
}

const KilnFunction *
kiln_snapshot_get_function (const KilnSnapshot *snapshot)
{
  if (snapshot->function != KILN_NONE)
    return &snapshot->analysis->profile->functions[snapshot->function];
  return snapshot->change ? snapshot->change->function : NULL;
}

KilnTree *
kiln_snapshot_get_tree (const KilnSnapshot *snapshot,
                        bool inverted,
                        bool compares,
                        GCancellable *cancellable)
{
  if (compares && snapshot->diff && !inverted)
    return recall (snapshot, RESULT_DIFF_TREE, snapshot->absolute, "", cancellable);
  return recall (snapshot, inverted ? RESULT_BOTTOM_UP : RESULT_TOP_DOWN, 0, "", cancellable);
}

KilnSearch *
kiln_snapshot_get_search (const KilnSnapshot *snapshot, GCancellable *cancellable)
{
  return snapshot->search ? recall (snapshot, RESULT_SEARCH, 0, snapshot->search, cancellable)
                          : NULL;
}

KilnNeighbours *
kiln_snapshot_get_neighbours (const KilnSnapshot *snapshot, GCancellable *cancellable)
{
  return snapshot->function == KILN_NONE
             ? NULL
             : recall (snapshot, RESULT_NEIGHBOURS, snapshot->function, "", cancellable);
}

static KilnTable *
make_edges (const KilnSnapshot *snapshot, bool callers, GCancellable *cancellable)
{
  if (snapshot->diff)
    return snapshot->change ? kiln_table_new_diff_edges (snapshot->diff, snapshot->change, callers,
                                                         snapshot->absolute)
                            : NULL;

  g_autoptr (KilnNeighbours) neighbours = kiln_snapshot_get_neighbours (snapshot, cancellable);
  return neighbours ? kiln_table_new_edges (snapshot->analysis, neighbours, callers) : NULL;
}

static KilnTable *
make_searched (const KilnSnapshot *snapshot, KilnTableKind kind, GCancellable *cancellable)
{
  g_autoptr (KilnSearch) search = kiln_snapshot_get_search (snapshot, cancellable);

  if (kind == KILN_TABLE_TREE)
    {
      g_autoptr (KilnTree) tree =
          kiln_snapshot_get_tree (snapshot, snapshot->bottom_up, false, cancellable);
      return tree ? kiln_table_new_tree (snapshot->analysis, tree, search) : NULL;
    }
  if (snapshot->diff)
    return kiln_table_new_diff (snapshot->diff, snapshot->absolute, search);

  g_autoptr (KilnFunctionTable) functions =
      recall (snapshot, RESULT_EVENTS, snapshot->all_events, "", cancellable);
  return functions ? kiln_table_new_functions (snapshot->analysis, functions, search) : NULL;
}

KilnTable *
kiln_snapshot_make_table (const KilnSnapshot *snapshot,
                          KilnTableKind kind,
                          GCancellable *cancellable)
{
  KilnTable *table = kind <= KILN_TABLE_TREE
                         ? make_searched (snapshot, kind, cancellable)
                         : make_edges (snapshot, kind == KILN_TABLE_CALLERS, cancellable);

  if (table)
    kiln_table_sort (table, snapshot->orders[kind]);
  return table;
}
