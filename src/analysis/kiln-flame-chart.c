/* One thread's stacks in the order of time. */
#include "analysis/kiln-flame.h"
#include "analysis/kiln-placement.h"
#include "analysis/kiln-tree-private.h"

/* More samples than this are far narrower than a pixel each. */
#define MAX_CHART_SAMPLES 20000

/* An interval that is drawn with one stack. */
typedef struct
{
  uint64_t start, end;
  uint32_t node;
  bool is_exact;
  KilnCost cost;
} Column;

/* Gives each column its place. Timers are not exact, so one that nearly touches the last is made
 * to. An instant is drawn a thousandth of the range wide. */
static void
fit_columns (GArray *columns, uint64_t start, uint64_t end)
{
  Column *column = (Column *) columns->data;

  for (uint32_t i = 0; i < columns->len; i++)
    {
      uint64_t edge = i > 0 ? column[i - 1].end : start;
      uint64_t length = column[i].end - column[i].start;

      if (length == 0)
        column[i].end = MIN (column[i].start + (end - start) / 1000 + 1,
                             i + 1 < columns->len ? column[i + 1].start : end);
      if (column[i].start < edge + length / 4 && !(column[i].is_exact && column[i].start > edge))
        column[i].start = edge;
      column[i].end = CLAMP (column[i].end, column[i].start, MAX (end, column[i].start));
    }
}

static GArray *
list_columns (const KilnAnalysis *analysis,
              const KilnPlacement *placement,
              uint32_t thread,
              uint64_t start,
              uint64_t end,
              uint32_t *stride)
{
  const KilnProfile *profile = analysis->profile;
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (Column));
  uint32_t n_kept = 0;
  KilnPlaced placed;

  for (uint32_t i = placement->first_sample; i < placement->end_sample; i++)
    if (profile->samples[i].thread == thread
        && kiln_placement_find (placement, profile, i, &placed))
      {
        Column column = { CLAMP (placed.start, start, end),
                          CLAMP (placed.end, start, end),
                          kiln_analysis_get_node (analysis, i),
                          placed.starts,
                          { kiln_profile_get_count (profile, i), placed.period } };

        if (analysis->measure->event->kind == KILN_EVENT_ELAPSED)
          column.cost.period = column.end - column.start;
        g_array_append_val (columns, column);
      }

  /* Columns that are too narrow to be seen are drawn as the first of their run. */
  Column *column = (Column *) columns->data;
  uint64_t narrow = (end - start) / MAX_CHART_SAMPLES;
  bool thins = columns->len > MAX_CHART_SAMPLES;
  for (uint32_t i = 0; i < columns->len; i++)
    if (thins && n_kept > 0 && column[i].end < column[n_kept - 1].start + 2 * narrow)
      {
        kiln_cost_add (&column[n_kept - 1].cost, column[i].cost);
        column[n_kept - 1].end += column[i].end - column[i].start;
      }
    else
      column[n_kept++] = column[i];
  *stride = n_kept ? (columns->len + n_kept - 1) / n_kept : 1;
  g_array_set_size (columns, n_kept);
  fit_columns (columns, start, end);
  return columns;
}

static uint32_t
find_busiest_thread (const KilnAnalysis *analysis)
{
  g_autofree KilnCost *costs = kiln_analysis_sum_threads (analysis);
  uint32_t busiest = 0;

  for (uint32_t i = 1; i < analysis->profile->n_threads; i++)
    if (kiln_cost_compare (costs[i], costs[busiest]) < 0)
      busiest = i;
  return busiest;
}

/* @boxes has one per node of @draft, with the node of @tree that it shows. The one at @top and
 * those under it are widened over @column if they fit its stack, and new ones stand on them.
 * Returns: the new top. */
static uint32_t
add_column (
    KilnDraft *draft, GArray *boxes, const KilnTree *tree, uint32_t top, KilnFlameBox column)
{
  const KilnShapeNode *nodes = tree->nodes;
  uint32_t shared = g_array_index (boxes, KilnFlameBox, top).node, n_new = 0;

  for (; column.node < shared || column.node >= nodes[shared].end; shared = nodes[shared].parent)
    top = draft->nodes[top].parent;
  for (uint32_t node = column.node; node != shared; node = nodes[node].parent, n_new++)
    top = kiln_draft_append (draft, top, 0);
  g_array_set_size (boxes, draft->n_nodes);
  for (uint32_t node = column.node, i = top; i != 0; i = draft->nodes[i].parent)
    {
      KilnFlameBox *box = &g_array_index (boxes, KilnFlameBox, i);

      if (i >= draft->n_nodes - n_new)
        *box = (KilnFlameBox){ node, column.x };
      box->width = column.x + column.width - box->x;
      draft->nodes[i].key = nodes[node].key;
      draft->nodes[i].inferred = nodes[node].inferred;
      node = nodes[node].parent;
    }
  return top;
}

KilnFlame *
kiln_flame_new_chart (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  const KilnRecording *recording = &analysis->profile->recording;
  uint32_t thread = find_busiest_thread (analysis), stride;
  uint64_t start, end;

  kiln_query_get_time_range (analysis->query, analysis->profile, &start, &end);
  start = CLAMP (start, recording->first_time, recording->last_time);
  end = CLAMP (end, start, recording->last_time);

  g_auto (KilnPlacement) placement;
  if (!kiln_placement_init (&placement, analysis, cancel))
    return NULL;

  g_autoptr (GArray) columns = list_columns (analysis, &placement, thread, start, end, &stride);
  g_autoptr (GArray) drafted = g_array_new (FALSE, FALSE, sizeof (KilnFlameBox));
  g_autofree uint32_t *ends = g_new (uint32_t, columns->len + 1);
  g_autofree KilnCost *costs = g_new (KilnCost, columns->len + 1);
  double length = (double) MAX (end - start, 1);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft, 0);
  g_array_append_vals (drafted, &(KilnFlameBox){ 0, 0, 1 }, 1);
  for (uint32_t i = 0; i < columns->len; i++)
    {
      const Column *column = &g_array_index (columns, Column, i);
      bool follows = i > 0 && column[-1].end >= column->start;

      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      ends[i] = add_column (&draft, drafted, analysis->tree, follows ? ends[i - 1] : 0,
                            (KilnFlameBox){ column->node, (double) (column->start - start) / length,
                                            (double) (column->end - column->start) / length });
      costs[i] = column->cost;
    }

  /* Nodes were drafted in preorder, so each keeps its number. */
  g_autoptr (KilnTree) tree =
      &kiln_tree_new_drafted (&draft, ends, costs, columns->len, analysis->tree)->tree;
  KilnFlame *flame = kiln_flame_new (tree, KILN_BY_TIME, 0);
  for (uint32_t i = 0; i < drafted->len; i++)
    g_array_index (drafted, KilnFlameBox, i).node = i;
  flame->timed_boxes = g_array_steal (drafted, NULL);
  flame->thread = thread;
  flame->start_time = start;
  flame->end_time = end;
  flame->stride = stride;
  return flame;
}
