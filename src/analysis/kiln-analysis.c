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
  g_free ((gpointer) analysis->functions);
  g_free ((gpointer) analysis->stack_costs);
  g_free ((gpointer) analysis->stack_nodes);
  g_ptr_array_unref ((GPtrArray *) analysis->measures);
  kiln_query_free ((KilnQuery *) analysis->query);
  kiln_profile_unref ((KilnProfile *) analysis->profile);
}

KILN_DEFINE_RESULT (KilnAnalysis, kiln_analysis, analysis_clear)

static KilnCost *
sum_stacks (const KilnProfile *profile, const KilnFilter *shared)
{
  KilnCost *costs = kiln_rows_new0 (KilnCost, profile->n_stacks + 1);
  const KilnFilter filter = *shared; /* a copy can stay in registers */
  uint64_t period;

  for (uint32_t i = filter.first_sample; i < filter.end_sample; i++)
    if (kiln_filter_weigh (&filter, &profile->samples[i], &period))
      kiln_cost_add (&costs[profile->samples[i].stack], (KilnCost){ 1, period });
  return costs;
}

static KilnFunctionCost *
sum_functions (const KilnTree *tree)
{
  KilnFunctionCost *costs = g_new0 (KilnFunctionCost, tree->profile->n_functions + 1);
  g_autofree uint32_t *open_calls = g_new0 (uint32_t, tree->profile->n_functions + 1);

  for (KilnTreeWalk walk = kiln_tree_walk (tree, 0); kiln_tree_walk_next (&walk);)
    {
      const KilnTreeNode *node = &tree->nodes[walk.node];
      if (walk.node == 0)
        continue;
      if (walk.leaving)
        {
          open_calls[node->function]--;
          continue;
        }
      KilnFunctionCost *cost = &costs[node->function];
      bool inlined = node->inlined || tree->profile->functions[node->function].inlined;
      cost->inlined = inlined && (cost->inlined || cost->inclusive.samples == 0);
      kiln_cost_add (&cost->self, node->self);
      if (open_calls[node->function]++ == 0)
        kiln_cost_add (&cost->inclusive, node->total);
      else
        cost->recursive = true;
    }
  return costs;
}

static KilnAnalysis *
analyse (const KilnProfile *profile,
         const KilnQuery *query,
         GPtrArray *measures,
         const KilnMeasure *measure,
         const KilnCancel *cancel)
{
  g_autoptr (KilnAnalysis) analysis = g_atomic_rc_box_new0 (KilnAnalysis);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft);
  analysis->profile = kiln_profile_ref (profile);
  analysis->query = kiln_query_copy (query);
  analysis->measures = g_ptr_array_ref (measures);
  analysis->measure = measure;
  analysis->unit = measure->event->unit;
  kiln_filter_init (&analysis->filter, profile, query, measure);

  KilnCost *costs = sum_stacks (profile, &analysis->filter);
  uint32_t *nodes = kiln_reshape_stacks (profile, query, costs, &draft, cancel);
  analysis->stack_costs = costs;
  analysis->stack_nodes = nodes;
  if (!nodes || kiln_is_cancelled (cancel))
    return NULL;
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    if (nodes[i] != KILN_NONE)
      {
        kiln_cost_add (&draft.nodes[nodes[i]].cost, costs[i]);
        kiln_cost_add (&analysis->total, costs[i]);
      }
    else if (costs[i].samples > 0)
      costs[i] = (KilnCost){ 0 };

  g_autofree uint32_t *placed = NULL;
  KilnTree like = { .profile = profile, .unit = analysis->unit, .whole = analysis->total };
  analysis->tree = &kiln_draft_finish (&draft, &like, false, &placed)->tree;
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    if (nodes[i] != KILN_NONE)
      nodes[i] = placed[nodes[i]];
  analysis->functions = sum_functions (analysis->tree);
  return g_steal_pointer (&analysis);
}

KilnAnalysis *
kiln_analysis_new (const KilnProfile *profile, const KilnQuery *query, const KilnCancel *cancel)
{
  g_autoptr (GPtrArray) measures = kiln_measures_list (profile);
  const KilnMeasure *measure = kiln_measures_find (measures, query->event);

  if (!measure)
    measure = measures->len ? measures->pdata[0] : &no_measure;
  return analyse (profile, query, measures, measure, cancel);
}

KilnAnalysis *
kiln_analysis_new_for_measure (const KilnAnalysis *analysis,
                               const KilnMeasure *measure,
                               const KilnCancel *cancel)
{
  if (measure == analysis->measure)
    return kiln_analysis_ref (analysis);
  return analyse (analysis->profile, analysis->query, (GPtrArray *) analysis->measures, measure,
                  cancel);
}

KilnCost *
kiln_analysis_sum_stacks (const KilnAnalysis *analysis, uint32_t function)
{
  KilnCost *costs = kiln_rows_new0 (KilnCost, analysis->profile->n_stacks + 1);

  for (uint32_t i = 0; i < analysis->profile->n_stacks; i++)
    if (analysis->stack_nodes[i] != KILN_NONE
        && (function == KILN_NONE
            || analysis->tree->nodes[analysis->stack_nodes[i]].function == function))
      costs[i] = analysis->stack_costs[i];
  return costs;
}

bool *
kiln_analysis_mark_stacks (const KilnAnalysis *analysis, uint32_t function)
{
  const KilnProfile *profile = analysis->profile;
  g_autofree bool *functions = g_new0 (bool, profile->n_functions + 1);
  bool *marks = kiln_rows_new0 (bool, profile->n_stacks + 1);

  functions[MIN (function, profile->n_functions)] = true;
  g_autofree bool *nodes = kiln_tree_mark_below (analysis->tree, functions);
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    marks[i] = analysis->stack_nodes[i] != KILN_NONE && nodes[analysis->stack_nodes[i]];
  return marks;
}
