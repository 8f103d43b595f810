#include <glib/gi18n-lib.h>

#include "explain/kiln-explain.h"
#include "tables/kiln-columns.h"

/* The tree itself, or what a pruned node of it was expanded into. */
typedef struct
{
  KilnTree *tree;
  uint32_t first_row; /* that of its root */
} Subtree;

typedef struct
{
  KilnTable table;
  KilnSearch *search;
  double percent_limit;
  GArray *subtrees;
  GHashTable *expansions; /* from a pruned row to the root of its subtree */
  uint64_t least_hot;
} TreeRows;

/* Returns: the subtree that holds *@row, which becomes the index of its node there. */
static Subtree
locate (KilnTable *table, uint32_t *row)
{
  const GArray *all = ((TreeRows *) table)->subtrees;
  uint32_t low = 0, high = all->len;

  while (high - low > 1)
    {
      uint32_t middle = low + (high - low) / 2;
      *(g_array_index (all, Subtree, middle).first_row <= *row ? &low : &high) = middle;
    }
  *row -= g_array_index (all, Subtree, low).first_row;
  return g_array_index (all, Subtree, low);
}

static void
get_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  const KilnSearch *search = ((TreeRows *) table)->search;
  const KilnTree *tree = locate (table, &row).tree;
  KilnTreeNode node = kiln_tree_get_node (tree, row);

  if (column->type == KILN_COLUMN_COST)
    cell->cost = column->role == KILN_ROLE_SELF ? node.self : node.total;
  else if (column->type == KILN_COLUMN_FLAG)
    cell->count = column->role == KILN_ROLE_INLINED ? node.inlined : tree->nodes[row].inferred;
  else if (node.function != KILN_NONE)
    kiln_cell_set_function (cell, column, tree->profile, node.function);
  else if (column->role == KILN_ROLE_NAME)
    cell->text = kiln_tree_get_name (tree, row);
  cell->matches =
      search && column->role == KILN_ROLE_NAME && kiln_search_matches (search, tree, row);
}

static uint32_t
get_key (KilnTable *table, uint32_t row)
{
  const KilnTree *tree = locate (table, &row).tree;

  return tree->nodes[row].key;
}

static uint32_t
get_function (KilnTable *table, uint32_t row)
{
  return kiln_key_function (get_key (table, row));
}

static bool
has_children (KilnTable *table, uint32_t row)
{
  const KilnTree *tree = locate (table, &row).tree;

  for (uint32_t child = row + 1; child < tree->nodes[row].end; child = tree->nodes[child].end)
    {
      KilnCost total = kiln_tree_get_total (tree, child);

      if (total.samples > 0
          && kiln_cost_percent (total, tree->whole) >= ((TreeRows *) table)->percent_limit)
        return true;
    }
  return kiln_tree_is_pruned (tree, row);
}

static void
add_children (KilnTable *table, uint32_t row, GArray *rows)
{
  TreeRows *self = (TreeRows *) table;
  gpointer expansion = g_hash_table_lookup (self->expansions, GUINT_TO_POINTER (row));
  uint32_t node = expansion ? GPOINTER_TO_UINT (expansion) : row;
  Subtree subtree = locate (table, &node);

  if (kiln_tree_is_pruned (subtree.tree, node))
    {
      const Subtree *last = &g_array_index (self->subtrees, Subtree, self->subtrees->len - 1);

      subtree =
          (Subtree){ kiln_tree_expand (subtree.tree, node), last->first_row + last->tree->n_nodes };
      g_array_append_val (self->subtrees, subtree);
      g_hash_table_insert (self->expansions, GUINT_TO_POINTER (row),
                           GUINT_TO_POINTER (subtree.first_row));
      node = 0;
    }
  kiln_tree_list_children (subtree.tree, node, KILN_HEAVIEST_FIRST, self->percent_limit, rows);
  for (uint32_t i = 0; i < rows->len; i++)
    g_array_index (rows, uint32_t, i) += subtree.first_row;
}

/* The path goes through heaviest children, for as long as they matter. */
static bool
is_hot (KilnTable *table, uint32_t row)
{
  const KilnTree *tree = locate (table, &row).tree;
  g_autoptr (GArray) siblings = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  if (kiln_tree_get_total (tree, row).period < ((TreeRows *) table)->least_hot
      || kiln_tree_is_pruned (tree, row) || row + 1 == tree->nodes[row].end)
    return false;
  kiln_tree_list_children (tree, tree->nodes[row].parent, KILN_HEAVIEST_FIRST, 0, siblings);
  return g_array_index (siblings, uint32_t, 0) == row;
}

static void
clear (KilnTable *table)
{
  TreeRows *self = (TreeRows *) table;

  for (uint32_t i = 0; i < self->subtrees->len; i++)
    kiln_tree_unref (g_array_index (self->subtrees, Subtree, i).tree);
  g_array_unref (self->subtrees);
  g_hash_table_unref (self->expansions);
  g_clear_pointer (&self->search, kiln_search_unref);
}

KilnTable *
kiln_table_new_tree (const KilnAnalysis *analysis, const KilnTree *tree, const KilnSearch *search)
{
  static const KilnTableFuncs funcs = { get_cell,     clear,        get_function, NULL,
                                        has_children, add_children, get_key,      is_hot };
  TreeRows *self = kiln_table_alloc (sizeof *self, &funcs);
  const char *own = tree->inverted ? NULL : _ ("Self");
  const char *total = tree->inverted ? _ ("Self") : _ ("Inclusive");
  KilnTable *table = &self->table;

  self->search = search ? kiln_search_ref (search) : NULL;
  self->percent_limit = analysis->query->percent_limit;
  self->subtrees = g_array_new (FALSE, FALSE, sizeof (Subtree));
  self->expansions = g_hash_table_new (NULL, NULL);
  g_array_append_vals (self->subtrees, &(Subtree){ kiln_tree_ref (tree), 0 }, 1);
  add_children (table, 0, table->rows);
  if (table->rows->len > 0)
    self->least_hot =
        kiln_tree_get_total (tree, g_array_index (table->rows, uint32_t, 0)).period / 10;

  table->default_role = KILN_ROLE_INCLUSIVE;
  kiln_table_define (table, KILN_COLUMN_DEPTH, KILN_N_ROLES, "depth");
  kiln_table_define (table, KILN_COLUMN_COST, KILN_ROLE_SELF, "self_", own, own,
                     kiln_explain_term (KILN_TERM_SELF), .unit = tree->unit, .whole = tree->whole);
  kiln_table_define (table, KILN_COLUMN_COST, KILN_ROLE_INCLUSIVE, "inclusive_", total,
                     tree->inverted || !analysis->query->no_children ? total : NULL,
                     tree->inverted
                         ? _ ("Self: what was spent in the top function’s own lines. The "
                              "rows below it split that cost by who called it.")
                         : kiln_explain_term (KILN_TERM_INCLUSIVE),
                     .unit = tree->unit, .whole = tree->whole);
  kiln_table_define_names (
      table, tree->inverted ? _ ("Function and Its Callers") : _ ("Function and Its Callees"), NULL,
      0);
  kiln_table_define (table, KILN_COLUMN_FLAG, KILN_ROLE_INLINED, "inlined", _ ("inlined"),
                     _ ("inlined"));
  kiln_table_define (table, KILN_COLUMN_FLAG, KILN_N_ROLES, .label = _ ("inferred"));
  return table;
}
