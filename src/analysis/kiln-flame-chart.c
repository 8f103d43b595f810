/* One thread's stacks in the order of time. */
#include "analysis/kiln-flame.h"
#include "analysis/kiln-tree-private.h"

/* More samples than this are far narrower than a pixel each. */
#define MAX_CHART_SAMPLES 20000

/* An interval that is drawn with one stack. */
typedef struct
{
  uint64_t start, end;
  uint32_t node;
  KilnCost cost;
} Column;

static int
compare_gaps (gconstpointer a, gconstpointer b)
{
  uint64_t left = *(const uint64_t *) a, right = *(const uint64_t *) b;

  return (left > right) - (left < right);
}

/* A sample lasts until the next, unless that is so much later than usual that the thread cannot
 * have been running in between. */
static void
set_column_ends (GArray *columns, uint64_t start, uint64_t end)
{
  Column *column = (Column *) columns->data;
  g_autofree uint64_t *gaps = g_new (uint64_t, columns->len + 1);
  uint64_t usual = (end - start) / 100;

  for (uint32_t i = 1; i < columns->len; i++)
    gaps[i - 1] = column[i].start - column[i - 1].start;
  if (columns->len > 1)
    {
      qsort (gaps, columns->len - 1, sizeof *gaps, compare_gaps);
      usual = gaps[(columns->len - 2) / 2];
    }
  for (uint32_t i = 0; i < columns->len; i++)
    {
      uint64_t gap = (i + 1 < columns->len ? column[i + 1].start : end) - column[i].start;
      column[i].end = column[i].start + (gap / 3 > usual ? usual : gap);
    }
}

static GArray *
list_columns (
    const KilnAnalysis *analysis, uint32_t thread, uint64_t start, uint64_t end, uint32_t *stride)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (Column));
  bool waits = analysis->measure->event->kind == KILN_EVENT_WAIT;
  uint64_t period;

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      const KilnSample *sample = &analysis->profile->samples[i];
      if (sample->thread != thread || sample->time == KILN_NO_TIME
          || !kiln_analysis_weigh (analysis, sample, &period))
        continue;
      uint64_t from = MAX (sample->time, start);
      g_array_append_vals (columns,
                           &(Column){ from,
                                      from + MIN (period, end - from),
                                      kiln_analysis_get_node (analysis, i),
                                      { kiln_profile_get_count (analysis->profile, i), period } },
                           1);
    }

  Column *column = (Column *) columns->data;
  *stride = waits ? 1 : columns->len / MAX_CHART_SAMPLES + 1;
  for (uint32_t i = 0; *stride > 1 && i < columns->len; i++)
    if (i % *stride == 0)
      column[i / *stride] = column[i];
    else
      kiln_cost_add (&column[i / *stride].cost, column[i].cost);
  g_array_set_size (columns, (columns->len + *stride - 1) / *stride);
  if (!waits)
    set_column_ends (columns, start, end);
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

  g_autoptr (GArray) columns = list_columns (analysis, thread, start, end, &stride);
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
