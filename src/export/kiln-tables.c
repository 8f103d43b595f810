#include "export/kiln-tables.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static void
add_event_columns (KilnTable *table, const KilnAnalysis *column, bool is_first, bool is_alone)
{
  const char *event = column->measure->name;
  g_autofree char *self_key = is_first ? g_strdup ("self_") : g_strdup_printf ("%s/self_", event);
  g_autofree char *inclusive_key =
      is_first ? g_strdup ("inclusive_") : g_strdup_printf ("%s/inclusive_", event);
  /* Translators: a column title; %s is an event. */
  g_autofree char *self = is_alone ? g_strdup (_ ("Self")) : g_strdup_printf (_ ("%s self"), event);

  kiln_table_add_cost_column (table, self_key, self, column->unit, column->total);
  kiln_table_add_cost_column (table, inclusive_key,
                              column->query->no_children ? NULL : _ ("Inclusive"), column->unit,
                              column->total);
}

static void
add_name_columns (KilnTable *table)
{
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "binary", _ ("Binary"));
  kiln_table_add_column (table, KILN_COLUMN_FUNCTION, "name", _ ("Function"));
  kiln_table_add_column (table, KILN_COLUMN_HINT, NULL, NULL);
  kiln_table_add_column (table, KILN_COLUMN_FLAG, "inlined", _ ("inlined"));
}

static void
put_name (
    KilnTable *table, const KilnProfile *profile, uint32_t function, const char *hint, bool inlined)
{
  kiln_table_put_text (table, profile->binaries[profile->functions[function].binary].name);
  kiln_table_put_text (table, profile->functions[function].name);
  kiln_table_put_text (table, hint);
  kiln_table_put_count (table, inlined);
}

static void
put_count_if_any (KilnTable *table, uint64_t count)
{
  if (count > 0)
    kiln_table_put_count (table, count);
  else
    kiln_table_put_empty (table);
}

KilnTable *
kiln_table_new_functions (const KilnFunctionTable *functions)
{
  const KilnAnalysis *analysis = functions->columns[0];
  KilnTable *table = kiln_table_new ();
  bool inclusive = !analysis->query->no_children;

  for (uint32_t i = 0; i < functions->n_columns; i++)
    add_event_columns (table, functions->columns[i], i == 0, functions->n_columns == 1);
  for (uint32_t i = 0; i < functions->n_ratios; i++)
    {
      const KilnRatio *ratio = &functions->ratios[i];
      g_autofree char *key = g_strconcat (ratio->id, ratio->is_share ? "_percent" : "", NULL);
      kiln_table_add_column (table, ratio->is_share ? KILN_COLUMN_PERCENT : KILN_COLUMN_NUMBER, key,
                             ratio->title);
    }
  if (functions->calls)
    {
      kiln_table_add_column (table, KILN_COLUMN_COUNT, "calls",
                             functions->calls_are_lower_bound ? _ ("Calls (at least)")
                                                              : _ ("Calls"));
      kiln_table_add_column (table, KILN_COLUMN_AMOUNT, "period_per_call", _ ("Per call"))->unit =
          analysis->unit;
    }
  add_name_columns (table);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "file", NULL);
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "line", NULL);

  for (uint32_t row = 0; row < functions->n_rows; row++)
    {
      uint32_t function = functions->rows[row];

      for (uint32_t i = 0; i < functions->n_columns; i++)
        {
          kiln_table_put_cost (table, functions->columns[i]->functions[function].self);
          kiln_table_put_cost (table, functions->columns[i]->functions[function].inclusive);
        }
      for (uint32_t i = 0; i < functions->n_ratios; i++)
        kiln_table_put_number (table,
                               kiln_function_table_get_ratio (functions, i, function, inclusive)
                                   * (functions->ratios[i].is_share ? 100 : 1));
      if (functions->calls)
        {
          put_count_if_any (table, functions->calls[function]);
          kiln_table_put_number (table,
                                 kiln_function_table_get_cost_per_call (functions, function));
        }
      put_name (table, analysis->profile, function,
                kiln_namesakes_get_hint (functions->namesakes, function),
                analysis->functions[function].inlined);
      kiln_table_put_text (table, analysis->profile->functions[function].file);
      put_count_if_any (table, analysis->profile->functions[function].line);
    }
  return table;
}

KilnTable *
kiln_table_new_edges (const KilnNeighbours *neighbours, bool callers)
{
  const KilnAnalysis *analysis = neighbours->analysis;
  const KilnEdge *edges = callers ? neighbours->callers : neighbours->callees;
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_TEXT, "relation", NULL);
  kiln_table_add_cost_column (table, "", _ ("Inclusive"), analysis->unit, analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_COUNT, NULL, _ ("Samples"));
  add_name_columns (table);
  /* In the table of callers it is the function itself that is inlined, not the one in the row. */
  if (callers)
    {
      KilnColumn *mark = &g_array_index (table->columns, KilnColumn, table->columns->len - 1);
      g_free (mark->title);
      mark->title = g_strdup (_ ("inlines it"));
    }
  kiln_table_add_column (table, KILN_COLUMN_FLAG, "recursive", _ ("recursive"));
  for (uint32_t i = 0; i < (callers ? neighbours->n_callers : neighbours->n_callees); i++)
    {
      kiln_table_put_text (table, callers ? "caller" : "callee");
      kiln_table_put_cost (table, edges[i].cost);
      kiln_table_put_count (table, edges[i].cost.samples);
      put_name (table, analysis->profile, edges[i].function, edges[i].hint, edges[i].inlined);
      kiln_table_put_count (table, edges[i].recursive);
    }
  return table;
}

/* A tree being walked. One that continues a pruned node of another starts at that node's depth. */
typedef struct
{
  KilnTree *tree;
  KilnTreeWalk walk;
  uint32_t depth;
} Cursor;

KilnTable *
kiln_table_new_tree (const KilnTree *tree, const KilnQuery *query)
{
  g_autoptr (GArray) cursors = g_array_new (FALSE, FALSE, sizeof (Cursor));
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_DEPTH, "depth", NULL);
  kiln_table_add_cost_column (table, "self_", tree->inverted ? NULL : _ ("Self"), tree->unit,
                              tree->whole);
  kiln_table_add_cost_column (table, "inclusive_", tree->inverted ? _ ("Self") : _ ("Inclusive"),
                              tree->unit, tree->whole);
  add_name_columns (table);

  g_array_append_vals (cursors, &(Cursor){ kiln_tree_ref (tree), kiln_tree_walk (tree, 0) }, 1);
  while (cursors->len > 0)
    {
      Cursor *cursor = &g_array_index (cursors, Cursor, cursors->len - 1);
      if (!kiln_tree_walk_next (&cursor->walk))
        {
          kiln_tree_unref (cursor->tree);
          g_array_set_size (cursors, cursors->len - 1);
          continue;
        }

      uint32_t index = cursor->walk.node;
      const KilnTreeNode *node = &cursor->tree->nodes[index];
      if (index == 0 || cursor->walk.leaving)
        continue;
      cursor->walk.skip = !kiln_query_shows (query, node->total, node->total, tree->whole);
      if (cursor->walk.skip)
        continue;

      const KilnBinary *binary = kiln_tree_get_binary (cursor->tree, index);
      kiln_table_put_count (table, cursor->depth + node->depth - 1);
      kiln_table_put_cost (table, node->self);
      kiln_table_put_cost (table, node->total);
      kiln_table_put_text (table, binary ? binary->name : NULL);
      kiln_table_put_text (table, kiln_tree_get_name (cursor->tree, index));
      kiln_table_put_empty (table);
      kiln_table_put_count (table, node->inlined);
      if (node->pruned)
        {
          KilnTree *rest = kiln_tree_expand (cursor->tree, index);
          g_array_append_vals (
              cursors, &(Cursor){ rest, kiln_tree_walk (rest, 0), cursor->depth + node->depth }, 1);
        }
    }
  return table;
}

/* People see the costs before and after only if @detailed, and nothing without a @title. */
static void
add_change_columns (KilnTable *table,
                    const KilnDiff *diff,
                    const char *prefix,
                    const char *title,
                    bool detailed,
                    bool absolute)
{
  const struct
  {
    KilnColumnType type;
    const char *key;
    const char *title;
  } columns[] = {
    { KILN_COLUMN_COST, "base_", detailed ? _ ("Before") : NULL },
    { KILN_COLUMN_COST, "new_", detailed ? _ ("After") : NULL },
    { KILN_COLUMN_CHANGE, "delta", absolute ? NULL : title },
    { KILN_COLUMN_CHANGE, "growth_percent", absolute ? title : NULL },
    { KILN_COLUMN_FLAG, "significant", NULL },
    { KILN_COLUMN_FLAG, "significant_absolute", NULL },
    { KILN_COLUMN_TEXT, NULL, title ? "" : NULL },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    {
      g_autofree char *key = columns[i].key ? g_strconcat (prefix, columns[i].key, NULL) : NULL;
      KilnColumn *column = kiln_table_add_column (table, columns[i].type, key, columns[i].title);
      column->unit = diff->after->unit;
      column->whole = i == 0 ? diff->before->total : diff->after->total;
    }
}

static void
put_change (KilnTable *table, const KilnChange *change, bool absolute)
{
  bool unchanged = change->before.period == 0 && change->after.period == 0;

  kiln_table_put_cost (table, change->before);
  kiln_table_put_cost (table, change->after);
  kiln_table_put_number (table, change->delta);
  kiln_table_put_number (
      table, change->before.period ? kiln_cost_percent (change->after, change->before) - 100 : NAN);
  kiln_table_put_count (table, change->significant);
  kiln_table_put_count (table, change->significant_absolute);
  if (absolute ? change->significant_absolute : change->significant)
    kiln_table_put_text (table, change->before.samples == 0  ? _ ("new")
                                : change->after.samples == 0 ? _ ("gone")
                                                             : "");
  else
    kiln_table_put_text (table, unchanged ? "" : _ ("noise"));
}

static void
add_row_columns (KilnTable *table)
{
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "binary", NULL);
  kiln_table_add_column (table, KILN_COLUMN_FUNCTION, "name", _ ("Function"));
}

static void
put_row_name (KilnTable *table, const KilnDiffRow *row)
{
  kiln_table_put_text (table, row->binary);
  kiln_table_put_text (table, row->name);
}

static int
compare_growth (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnChange *left = &((const KilnDiffRow *) a)->self,
                   *right = &((const KilnDiffRow *) b)->self;
  double left_size = fabs ((double) left->after.period - (double) left->before.period);
  double right_size = fabs ((double) right->after.period - (double) right->before.period);

  if (left->significant_absolute != right->significant_absolute)
    return left->significant_absolute ? -1 : 1;
  return (left_size < right_size) - (left_size > right_size);
}

KilnTable *
kiln_table_new_diff (const KilnDiff *diff, bool absolute)
{
  g_autofree KilnDiffRow *rows = g_memdup2 (diff->rows, diff->n_rows * sizeof *rows);
  KilnTable *table = kiln_table_new ();

  if (absolute)
    g_qsort_with_data (rows, diff->n_rows, sizeof *rows, compare_growth, NULL);
  add_change_columns (table, diff, "", _ ("Self"), true, absolute);
  add_change_columns (table, diff, "inclusive_",
                      diff->after->query->no_children ? NULL : _ ("Inclusive"), false, absolute);
  add_row_columns (table);
  for (uint32_t i = 0; i < diff->n_rows; i++)
    {
      put_change (table, &rows[i].self, absolute);
      put_change (table, &rows[i].inclusive, absolute);
      put_row_name (table, &rows[i]);
    }
  return table;
}

KilnTable *
kiln_table_new_diff_edges (const KilnDiff *diff,
                           const KilnDiffRow *row,
                           bool callers,
                           bool absolute)
{
  g_autoptr (GArray) edges = kiln_diff_get_edges (diff, row, callers);
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_TEXT, "relation", NULL);
  add_change_columns (table, diff, "", _ ("Change"), true, absolute);
  add_row_columns (table);
  for (uint32_t i = 0; i < edges->len; i++)
    {
      kiln_table_put_text (table, callers ? "caller" : "callee");
      put_change (table, &g_array_index (edges, KilnDiffEdge, i).change, absolute);
      put_row_name (table, g_array_index (edges, KilnDiffEdge, i).row);
    }
  return table;
}
