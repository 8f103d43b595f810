#include "analysis/kiln-flame.h"

#include "analysis/kiln-tree-private.h"

/* More samples than this are far narrower than a pixel each. */
#define MAX_CHART_SAMPLES 20000

static void
flame_clear (gpointer data)
{
  KilnFlame *flame = data;

  kiln_tree_unref ((KilnTree *) flame->tree);
  g_free ((gpointer) flame->boxes);
  g_free ((gpointer) flame->rows);
}

KILN_DEFINE_RESULT (KilnFlame, kiln_flame, flame_clear)

/* @tree and @boxes: (transfer full). */
static KilnFlame *
flame_new (KilnTree *tree, KilnFlameOrder order, KilnFlameBox *boxes)
{
  KilnFlame *flame = g_atomic_rc_box_new0 (KilnFlame);
  uint32_t n_rows = tree->nodes[tree->n_nodes - 1].depth + 1;
  KilnSpan *rows = g_new0 (KilnSpan, n_rows);

  for (uint32_t i = tree->n_nodes; i-- > 0;)
    {
      rows[tree->nodes[i].depth].first = i;
      rows[tree->nodes[i].depth].count++;
    }
  boxes[0] = (KilnFlameBox){ 0, 1 };
  *flame = (KilnFlame){ tree, order, boxes, rows, n_rows, .stride = 1 };
  return flame;
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer tree)
{
  return strcmp (kiln_tree_get_name (tree, *(const uint32_t *) a),
                 kiln_tree_get_name (tree, *(const uint32_t *) b));
}

static KilnTree *
rearrange (const KilnTree *tree, KilnFlameOrder order, const KilnQuery *query)
{
  g_autofree uint32_t *origins = kiln_rows_new0 (uint32_t, tree->n_nodes);
  KilnTreeNode *nodes = kiln_rows_new (KilnTreeNode, tree->n_nodes);
  uint32_t end = 1;

  nodes[0] = tree->nodes[0];
  for (uint32_t i = 0; i < end; i++)
    {
      KilnTreeNode *node = &nodes[i];
      uint32_t first = end;

      for (uint32_t child = node->first_child; child < node->first_child + node->n_children;
           child++)
        if (!query
            || kiln_query_shows (query, tree->nodes[child].total, tree->nodes[child].total,
                                 tree->whole))
          origins[end++] = child;
      if (order == KILN_FLAME_BY_NAME && end - first > 1)
        g_qsort_with_data (origins + first, end - first, sizeof *origins, compare_names,
                           (gpointer) tree);
      node->first_child = first;
      node->n_children = end - first;
      for (uint32_t child = first; child < end; child++)
        {
          nodes[child] = tree->nodes[origins[child]];
          nodes[child].parent = i;
        }
    }
  return kiln_tree_new_rearranged (tree, g_renew (KilnTreeNode, nodes, end), origins, end);
}

KilnFlame *
kiln_flame_new (const KilnTree *tree, KilnFlameOrder order, const KilnQuery *query)
{
  bool as_it_is = order == KILN_FLAME_HEAVIEST_FIRST && (!query || query->percent_limit == 0);
  KilnTree *arranged = as_it_is ? kiln_tree_ref (tree) : rearrange (tree, order, query);
  KilnFlameBox *boxes = kiln_rows_new0 (KilnFlameBox, arranged->n_nodes);
  double whole = (double) MAX (tree->nodes[0].total.period, 1);

  for (uint32_t i = 0; i < arranged->n_nodes; i++)
    {
      const KilnTreeNode *node = &arranged->nodes[i];
      double x = boxes[i].x;

      for (uint32_t child = node->first_child; child < node->first_child + node->n_children;
           child++)
        {
          boxes[child] = (KilnFlameBox){ x, (double) arranged->nodes[child].total.period / whole };
          x += boxes[child].width;
        }
    }
  return flame_new (arranged, order, boxes);
}

/* A stretch of time that is drawn with one stack. */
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
                                      analysis->stack_nodes[sample->stack],
                                      { 1, period } },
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

/* A box that the next column may widen. */
typedef struct
{
  uint32_t node; /* in the analysis */
  uint32_t drafted;
} OpenBox;

KilnFlame *
kiln_flame_new_chart (const KilnAnalysis *analysis, uint32_t thread, const KilnCancel *cancel)
{
  const KilnTreeNode *nodes = analysis->tree->nodes;
  const KilnRecording *recording = &analysis->profile->recording;
  uint64_t start, end;
  uint32_t stride, n_open = 0;

  kiln_query_get_time_range (analysis->query, analysis->profile, &start, &end);
  start = CLAMP (start, recording->first_time, recording->last_time);
  end = CLAMP (end, start, recording->last_time);

  g_autoptr (GArray) columns = list_columns (analysis, thread, start, end, &stride);
  g_autofree OpenBox *open = g_new0 (OpenBox, nodes[analysis->tree->n_nodes - 1].depth + 1);
  g_autoptr (GArray) drafted = g_array_new (FALSE, TRUE, sizeof (KilnFlameBox));
  double length = (double) MAX (end - start, 1);
  g_auto (KilnDraft) draft;

  kiln_draft_init (&draft);
  g_array_set_size (drafted, 1);
  for (uint32_t i = 0; i < columns->len; i++)
    {
      const Column *column = &g_array_index (columns, Column, i);
      uint32_t node = column->node, depth = nodes[node].depth;

      if (kiln_is_cancelled_at (cancel, i))
        return NULL;
      if (i > 0 && column[-1].end < column->start)
        n_open = 0;
      for (; node != 0 && (nodes[node].depth > n_open || open[nodes[node].depth].node != node);
           node = nodes[node].parent)
        open[nodes[node].depth].node = node;
      for (uint32_t level = nodes[node].depth + 1; level <= depth; level++)
        {
          open[level].drafted =
              kiln_draft_append (&draft, open[level - 1].drafted, nodes[open[level].node].key);
          g_array_append_vals (drafted,
                               &(KilnFlameBox){ (double) (column->start - start) / length }, 1);
        }
      for (uint32_t level = 1; level <= depth; level++)
        {
          KilnFlameBox *box = &g_array_index (drafted, KilnFlameBox, open[level].drafted);
          box->width = (double) (column->end - start) / length - box->x;
        }
      kiln_cost_add (&draft.nodes[open[depth].drafted].cost, column->cost);
      n_open = depth;
    }

  g_autofree uint32_t *placed = NULL;
  KilnTree *tree = &kiln_draft_finish (&draft, analysis->tree, true, &placed)->tree;
  KilnFlameBox *boxes = kiln_rows_new (KilnFlameBox, tree->n_nodes);
  for (uint32_t i = 0; i < drafted->len; i++)
    boxes[placed[i]] = g_array_index (drafted, KilnFlameBox, i);

  KilnFlame *flame = flame_new (tree, KILN_FLAME_BY_TIME, boxes);
  flame->start_time = start;
  flame->end_time = end;
  flame->stride = stride;
  return flame;
}

uint32_t
kiln_flame_find (const KilnFlame *flame, uint32_t depth, double x)
{
  if (depth >= flame->n_rows)
    return KILN_NONE;

  uint32_t low = flame->rows[depth].first, high = low + flame->rows[depth].count;
  while (high - low > 1)
    {
      uint32_t middle = low + (high - low) / 2;
      if (flame->boxes[middle].x <= x)
        low = middle;
      else
        high = middle;
    }
  return x >= flame->boxes[low].x && x < flame->boxes[low].x + flame->boxes[low].width ? low
                                                                                       : KILN_NONE;
}
