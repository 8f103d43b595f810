#include "analysis/kiln-fields.h"
#include "analysis/kiln-tree-private.h"

static const KilnEvent no_event = { .name = "" };
static const KilnMeasure no_measure = { .name = "", .event = &no_event };

static void
analysis_clear (gpointer data)
{
  KilnAnalysis *analysis = data;

  kiln_filter_clear (&analysis->filter);
  if (analysis->tree)
    kiln_tree_unref ((KilnTree *) analysis->tree);
  if (analysis->lender)
    kiln_analysis_unref ((KilnAnalysis *) analysis->lender);
  else
    g_free ((gpointer) analysis->functions);
  kiln_shape_cache_unref (analysis->shapes);
  g_ptr_array_unref ((GPtrArray *) analysis->measures);
  kiln_query_free ((KilnQuery *) analysis->query);
  kiln_profile_unref ((KilnProfile *) analysis->profile);
}

KILN_DEFINE_RESULT (KilnAnalysis, kiln_analysis, analysis_clear)

/* Returns: (transfer full) (nullable): the tree of the selected samples, with these groups. */
static KilnTree *
weigh_shape (const KilnAnalysis *analysis, KilnGrouping grouping, const KilnCancel *cancel)
{
  g_autoptr (KilnShape) shape =
      kiln_shape_cache_get (analysis->shapes, analysis->query, grouping, cancel);

  if (!shape || kiln_is_cancelled (cancel))
    return NULL;

  const KilnProfile *profile = analysis->profile;
  const KilnFilter filter = analysis->filter; /* a copy can stay in registers */
  KilnCost *sums = kiln_sums_new (shape);
  uint64_t period;

  for (uint32_t i = filter.first_sample; i < filter.end_sample; i++)
    if (kiln_filter_weigh (&filter, &profile->samples[i], &period)
        && shape->sample_slots[i] != KILN_NONE)
      kiln_cost_add (&sums[shape->sample_slots[i] + 1],
                     (KilnCost){ kiln_profile_get_count (profile, i), period });

  KilnTree *tree = &kiln_tree_new (shape, kiln_sums_accumulate (sums, shape), NULL)->tree;
  tree->unit = analysis->unit;
  return tree;
}

KilnFunctionCost *
kiln_tree_sum_functions (const KilnTree *tree, const uint32_t *rows, uint32_t n_rows)
{
  KilnFunctionCost *costs = g_new0 (KilnFunctionCost, n_rows + 1);
  g_autofree uint32_t *until = g_new0 (uint32_t, n_rows + 1); /* the end of its outermost call */

  for (uint32_t i = 0; (i = kiln_tree_seek (tree, i + 1)) < tree->n_nodes;)
    {
      KilnTreeNode node = kiln_tree_get_node (tree, i);
      uint32_t row = rows ? rows[node.function] : node.function;
      KilnFunctionCost *cost = &costs[row];

      cost->inlined = node.inlined && (cost->inlined || until[row] == 0);
      kiln_cost_add (&cost->self, node.self);
      cost->recursive |= i < until[row];
      if (i < until[row])
        continue;
      kiln_cost_add (&cost->inclusive, node.total);
      until[row] = tree->nodes[i].end;
    }
  for (uint32_t i = 0; !rows && i < n_rows; i++)
    costs[i].inlined |= until[i] > 0 && tree->profile->functions[i].inlined;
  return costs;
}

static KilnCost
sum_field (const KilnProfile *profile, const KilnMeasure *measure, char *field)
{
  g_auto (KilnFilter) filter;
  KilnCost total = { 0 };
  uint64_t period;

  kiln_filter_init (&filter, profile, &(KilnQuery){ .cost_field = field }, measure);
  for (uint32_t i = 0; i < profile->n_samples; i++)
    if (kiln_filter_weigh (&filter, &profile->samples[i], &period))
      kiln_cost_add (&total, (KilnCost){ kiln_profile_get_count (profile, i), period });
  return total;
}

/* @like has the profile, measures and shapes, and perhaps the costs. */
static KilnAnalysis *
analyse (const KilnAnalysis *like,
         const KilnQuery *query,
         const KilnMeasure *measure,
         const KilnCancel *cancel)
{
  g_autoptr (KilnAnalysis) analysis = g_atomic_rc_box_new0 (KilnAnalysis);

  analysis->profile = kiln_profile_ref (like->profile);
  analysis->query = kiln_query_copy (query);
  analysis->measures = g_ptr_array_ref ((GPtrArray *) like->measures);
  analysis->shapes = kiln_shape_cache_ref (like->shapes);
  analysis->measure = measure;
  analysis->unit = query->cost_field ? KILN_UNIT_EVENTS : measure->event->unit;
  analysis->unfiltered =
      query->cost_field ? sum_field (like->profile, measure, query->cost_field) : measure->total;
  kiln_filter_init (&analysis->filter, like->profile, query, measure);
  if (measure == like->measure && kiln_query_counts_alike (query, like->query))
    {
      analysis->lender = kiln_analysis_ref (like->lender ? like->lender : like);
      analysis->tree = kiln_tree_ref (like->tree);
      analysis->functions = like->functions;
    }
  else if ((analysis->tree = weigh_shape (analysis, KILN_GROUP_NONE, cancel)))
    analysis->functions =
        kiln_tree_sum_functions (analysis->tree, NULL, like->profile->n_functions);
  else
    return NULL;
  analysis->total = analysis->tree->whole;
  return g_steal_pointer (&analysis);
}

KilnAnalysis *
kiln_analysis_new (const KilnProfile *profile, const KilnQuery *query, const KilnCancel *cancel)
{
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  g_autoptr (KilnShapeCache) shapes = kiln_shape_cache_new (profile);

  return kiln_analysis_derive (&(KilnAnalysis){ profile, .measures = measures, .shapes = shapes },
                               query, cancel);
}

KilnAnalysis *
kiln_analysis_derive (const KilnAnalysis *analysis,
                      const KilnQuery *query,
                      const KilnCancel *cancel)
{
  const KilnMeasure *measure =
      query->event ? kiln_measures_find (analysis->measures, query->event)
                   : kiln_fields_choose_measure (query, analysis->profile, analysis->measures);

  if (!measure)
    measure = kiln_measures_find (analysis->measures, NULL);
  return analyse (analysis, query, measure ? measure : &no_measure, cancel);
}

KilnAnalysis *
kiln_analysis_derive_measure (const KilnAnalysis *analysis,
                              const KilnMeasure *measure,
                              const KilnCancel *cancel)
{
  return analyse (analysis, analysis->query, measure ? measure : analysis->measure, cancel);
}

KilnTree *
kiln_tree_new_top_down (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  return analysis->query->grouping == KILN_GROUP_NONE
             ? kiln_tree_ref (analysis->tree)
             : weigh_shape (analysis, analysis->query->grouping, cancel);
}

KilnCost *
kiln_analysis_sum_stacks (const KilnAnalysis *analysis, uint32_t function)
{
  const KilnProfile *profile = analysis->profile;
  const KilnShapeNode *nodes = analysis->tree->nodes;
  KilnCost *costs = kiln_rows_new0 (KilnCost, profile->n_stacks + 1);
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period)
        && (function == KILN_NONE
            || kiln_key_function (nodes[kiln_analysis_get_node (analysis, i)].key) == function))
      kiln_cost_add (&costs[profile->samples[i].stack],
                     (KilnCost){ kiln_profile_get_count (profile, i), period });
  return costs;
}

KilnCost *
kiln_analysis_sum_threads (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  KilnCost *costs = g_new0 (KilnCost, profile->n_threads + 1);
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    if (kiln_analysis_weigh (analysis, &profile->samples[i], &period))
      kiln_cost_add (&costs[profile->samples[i].thread],
                     (KilnCost){ kiln_profile_get_count (profile, i), period });
  return costs;
}

bool *
kiln_analysis_mark_slots (const KilnAnalysis *analysis, uint32_t function)
{
  const KilnShape *shape = analysis->tree->shape;
  const KilnShapeNode *nodes = shape->nodes;
  bool *marks = kiln_rows_new0 (bool, shape->n_slots);

  for (uint32_t i = 1; i < shape->n_nodes;)
    if (kiln_key_function (nodes[i].key) == function)
      {
        memset (marks + nodes[i].slot, true, nodes[nodes[i].end].slot - nodes[i].slot);
        i = nodes[i].end;
      }
    else
      i++;
  return marks;
}
