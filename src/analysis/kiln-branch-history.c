/* Real paths soon differ, so a tree of them all would be as large as the recording. Instead the
 * samples of a node are split by their next step, and rare parts are not followed. */
#include "analysis/kiln-branch-history.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-result-private.h"
#include "profile/kiln-id-map.h"

#define LOOK_AHEAD 16  /* paths */
#define LONGEST_CALL 8 /* bytes */

/* What is left of one sample's path. */
typedef struct
{
  uint64_t period;
  uint32_t step, end_step;
  uint32_t stack; /* the next caller */
  uint32_t part;
} Path;

/* A node whose children are still to be found. */
typedef struct
{
  uint32_t node;
  KilnSpan paths;
  uint64_t least_period;
} Pending;

typedef struct
{
  KilnHistoryNode node;
  uint32_t id;
} Part;

typedef struct
{
  const KilnAnalysis *analysis;
  GArray *nodes, *pending, *parts, *folds;
  uint32_t *steps;
  Path *paths, *spare;
} Builder;

/* Calls that are among the branches have been shown already. */
static uint32_t
find_first_caller (const KilnProfile *profile, uint32_t sample)
{
  KilnSpan span = profile->sample_branches[sample];
  uint32_t stack = profile->stacks[profile->samples[sample].stack].parent;

  for (uint32_t i = 0; i < span.count && stack != KILN_NONE; i++)
    {
      const KilnAddress *from =
          &profile->addresses[profile->branches[profile->branch_entries[span.first + i]].from];
      const KilnAddress *caller = &profile->addresses[profile->stacks[stack].address];

      if (caller->binary == from->binary && caller->offset - from->offset < LONGEST_CALL)
        stack = profile->stacks[stack].parent;
    }
  return stack;
}

static KilnHistoryNode *
get_part (Builder *builder, uint32_t part)
{
  return &g_array_index (builder->parts, Part, part).node;
}

/* Neighbouring samples mostly go the same way, so the @last part is tried before the table. */
static inline KilnHistoryNode *
join_part (Builder *builder,
           KilnIdMap *known,
           Path *path,
           uint32_t *last,
           KilnHistoryKind kind,
           KilnLoop loop,
           uint32_t from,
           uint32_t to)
{
  KilnHistoryNode *node = *last == KILN_NONE ? NULL : get_part (builder, *last);

  if (!node || node->from != from || node->to != to || node->loop != loop)
    {
      *last = kiln_id_map_intern (known, (uint64_t) from << 32 | to, loop, builder->parts->len);
      if (*last == builder->parts->len)
        g_array_append_vals (builder->parts,
                             &(Part){ { kind, KILN_NONE, from, to, .loop = loop }, *last }, 1);
      node = get_part (builder, *last);
    }
  path->part = *last;
  kiln_cost_add (&node->cost, (KilnCost){ 1, path->period });
  return node;
}

static void
take_step (Builder *builder, KilnIdMap *known, Path *path, uint32_t *last)
{
  const KilnProfile *profile = builder->analysis->profile;

  if (path->step == path->end_step)
    {
      path->part = KILN_NONE;
      if (path->stack == KILN_NONE)
        return;
      join_part (builder, known, path, last, KILN_HISTORY_CALLER, KILN_LOOP_NONE,
                 profile->stacks[path->stack].address, KILN_NONE);
      path->stack = profile->stacks[path->stack].parent;
      return;
    }

  uint32_t step = builder->steps[path->step++];
  const KilnFold *fold = step & KILN_STEP_FOLDED
                             ? &g_array_index (builder->folds, KilnFold, step & ~KILN_STEP_FOLDED)
                             : NULL;
  const KilnBranch *branch = &profile->branches[fold ? fold->branch : step];
  KilnHistoryNode *node = join_part (builder, known, path, last, KILN_HISTORY_BRANCH,
                                     fold ? fold->loop : KILN_LOOP_NONE, branch->from, branch->to);

  kiln_branch_stats_add (&node->stats, branch, fold ? 0 : 1);
  if (!fold)
    return;
  node->stats.count += fold->copies;
  node->stats.judged += fold->judged;
  node->stats.mispredicted += fold->mispredicted;
  node->stats.aborted += fold->aborted;
  node->stats.timed += fold->timed;
  node->stats.cycles += fold->cycles;
  node->trips += fold->trips;
  node->timed_trips += fold->trip_cycles ? fold->copies - 1 : 0;
  node->trip_cycles += fold->trip_cycles;
}

static int
compare_parts (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const Part *) a)->node.cost, ((const Part *) b)->node.cost);
}

/* Makes a node of each part that is heavy enough, and gathers the paths of each. */
static void
add_parts (Builder *builder, Pending whole)
{
  const KilnAnalysis *analysis = builder->analysis;
  g_autofree uint32_t *places = kiln_ids_new (builder->parts->len);
  Path *paths = builder->paths + whole.paths.first;
  KilnHistoryNode rare = { KILN_HISTORY_RARE, KILN_NONE, KILN_NONE, KILN_NONE };
  uint32_t n_kept = 0;

  g_array_sort (builder->parts, compare_parts);
  for (uint32_t i = 0; i < builder->parts->len; i++)
    {
      const Part *part = &g_array_index (builder->parts, Part, i);
      KilnCost cost = part->node.cost;
      Pending next = { builder->nodes->len,
                       { whole.paths.first + n_kept, cost.samples },
                       whole.least_period };

      if (cost.period < whole.least_period
          || !kiln_query_shows (analysis->query, cost, cost, analysis->total))
        {
          kiln_cost_add (&rare.cost, cost);
          continue;
        }
      if (whole.node == KILN_NONE)
        next.least_period = ceil ((double) cost.period * KILN_HISTORY_LEAST_PERCENT / 100);
      places[part->id] = n_kept;
      n_kept += cost.samples;
      g_array_append_val (builder->nodes, part->node);
      g_array_append_val (builder->pending, next);
    }
  if (rare.cost.samples > 0 && whole.node != KILN_NONE)
    g_array_append_val (builder->nodes, rare);
  if (n_kept == 0 || (builder->parts->len == 1 && n_kept == whole.paths.count))
    return;
  for (uint32_t i = 0; i < whole.paths.count; i++)
    if (paths[i].part != KILN_NONE && places[paths[i].part] != KILN_NONE)
      builder->spare[places[paths[i].part]++] = paths[i];
  memcpy (paths, builder->spare, n_kept * sizeof (Path));
}

/* The steps of a node's paths lie far apart, and waiting for each would be most of the work. */
G_ALWAYS_INLINE static inline void
prefetch (const Builder *builder, const Path *path)
{
  const Path *near = path + LOOK_AHEAD, *far = near + LOOK_AHEAD;

  __builtin_prefetch (&builder->steps[far->step]);
  if (near->step < near->end_step && builder->steps[near->step] & KILN_STEP_FOLDED)
    __builtin_prefetch (
        &g_array_index (builder->folds, KilnFold, builder->steps[near->step] & ~KILN_STEP_FOLDED));
}

static void
split (Builder *builder, Pending whole)
{
  g_auto (KilnIdMap) known = { 0 };
  uint32_t first_child = builder->nodes->len, last = KILN_NONE;

  g_array_set_size (builder->parts, 0);
  for (uint32_t i = 0; i < whole.paths.count; i++)
    {
      Path *path = &builder->paths[whole.paths.first + i];

      if (i + 2 * LOOK_AHEAD < whole.paths.count)
        prefetch (builder, path);
      take_step (builder, &known, path, &last);
    }
  add_parts (builder, whole);

  KilnHistoryNode *node = &g_array_index (builder->nodes, KilnHistoryNode, whole.node);
  node->first_child = first_child;
  node->n_children = builder->nodes->len - first_child;
}

static void
add_roots (Builder *builder, uint32_t function, const KilnCancel *cancel)
{
  const KilnAnalysis *analysis = builder->analysis;
  const KilnProfile *profile = analysis->profile;
  g_autofree bool *wanted =
      function == KILN_NONE ? NULL : kiln_analysis_mark_addresses (analysis, function);
  g_auto (KilnIdMap) known = { 0 };
  uint32_t n_paths = 0, n_steps = 0, last = KILN_NONE;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      uint32_t address = profile->stacks[profile->samples[i].stack].address;

      if (kiln_is_cancelled_at (cancel, i))
        return;
      if ((wanted && !wanted[address]) || kiln_analysis_get_branches (analysis, i).count == 0)
        continue;
      Path *path = &builder->paths[n_paths++];
      uint32_t root = wanted ? function : kiln_analysis_get_function_at (analysis, address);

      *path =
          (Path){ profile->samples[i].period, n_steps, .stack = find_first_caller (profile, i) };
      path->end_step = n_steps +=
          kiln_fold_loops (profile, i, builder->steps + n_steps, builder->folds);
      join_part (builder, &known, path, &last, KILN_HISTORY_FUNCTION, KILN_LOOP_NONE, root,
                 KILN_NONE)
          ->function = root;
    }
  add_parts (builder, (Pending){ KILN_NONE, { 0, n_paths } });
}

GArray *
kiln_branch_history_build (const KilnAnalysis *analysis,
                           uint32_t function,
                           uint32_t *n_roots,
                           const KilnCancel *cancel)
{
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (KilnHistoryNode));
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (Part));
  g_autoptr (GArray) folds = g_array_new (FALSE, FALSE, sizeof (KilnFold));
  size_t n_entries = 1;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    n_entries += kiln_analysis_get_branches (analysis, i).count;

  g_autofree uint32_t *steps = kiln_rows_new (uint32_t, n_entries);
  g_autofree Path *paths = kiln_rows_new0 (Path, 2 * analysis->total.samples + 1);
  Builder builder = { analysis, nodes, pending, parts,
                      folds,    steps, paths,   paths + analysis->total.samples };

  add_roots (&builder, function, cancel);
  *n_roots = nodes->len;
  while (pending->len > 0 && !kiln_is_cancelled (cancel))
    {
      Pending next = g_array_index (pending, Pending, pending->len - 1);

      g_array_set_size (pending, pending->len - 1);
      split (&builder, next);
    }
  return kiln_is_cancelled (cancel) ? NULL : g_steal_pointer (&nodes);
}

char *
kiln_history_node_describe_to (const KilnHistoryNode *node)
{
  const KilnBranchStats *stats = &node->stats;
  g_autofree char *types = kiln_branch_stats_format_types (stats);
  GString *text = g_string_new (types);

  if (stats->mispredicted > 0)
    kiln_string_add_item (text, _ ("predicted %.1f%%"),
                          MIN (99.9, 100 - 100 * kiln_ratio (stats->mispredicted, stats->judged)));
  if (stats->aborted > 0 && stats->aborted * 1000 >= stats->count)
    kiln_string_add_item (text, _ ("aborted %.1f%%"),
                          100 * kiln_ratio (stats->aborted, stats->count));
  return g_string_free (text, FALSE);
}

static double
round_to_tenths (uint64_t part, uint64_t whole)
{
  return round (10 * kiln_ratio (part, whole)) / 10;
}

char *
kiln_history_node_describe_from (const KilnHistoryNode *node)
{
  GString *text = g_string_new (NULL);

  if (node->kind == KILN_HISTORY_CALLER)
    kiln_string_add_item (text, "%s", _ ("call chain"));
  if (node->stats.timed > 0)
    kiln_string_add_item (text, _ ("cycles: %g"),
                          round_to_tenths (node->stats.cycles, node->stats.timed));
  if (node->loop != KILN_LOOP_NONE)
    kiln_string_add_item (
        text, node->loop == KILN_LOOP_WHOLE ? _ ("iterations: %g") : _ ("iterations: at least %g"),
        round_to_tenths (node->trips, node->cost.samples));
  if (node->timed_trips > 0)
    kiln_string_add_item (text, _ ("cycles per iteration: %g"),
                          round_to_tenths (node->trip_cycles, node->timed_trips));
  return g_string_free (text, FALSE);
}
