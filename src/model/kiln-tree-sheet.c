#include <glib/gi18n-lib.h>

#include "model/kiln-cost-columns.h"
#include "model/kiln-cost-sheets.h"

/* The tree itself, or what a pruned node of it was expanded into. */
typedef struct
{
  KilnTree *tree;
  uint32_t first_row; /* that of its root */
} Piece;

typedef struct
{
  KilnSheet sheet;
  KilnAnalysis *analysis;
  KilnSearch *search;
  GArray *pieces;
} TreeSheet;

/* Returns: the piece that holds *@row, which becomes the index of its node there. */
static const Piece *
locate (KilnSheet *sheet, uint32_t *row)
{
  const GArray *pieces = ((TreeSheet *) sheet)->pieces;
  const Piece *piece = &g_array_index (pieces, Piece, pieces->len - 1);

  while (piece->first_row > *row)
    piece--;
  *row -= piece->first_row;
  return piece;
}

static const KilnTreeNode *
get_node (KilnSheet *sheet, uint32_t row)
{
  const Piece *piece = locate (sheet, &row);

  return &piece->tree->nodes[row];
}

static void
get_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column, KilnSheetCell *cell)
{
  const TreeSheet *self = (TreeSheet *) sheet;
  const KilnTree *tree = locate (sheet, &row)->tree;
  const KilnTreeNode *node = &tree->nodes[row];

  if (column->kind == KILN_SHEET_COST)
    kiln_cell_set_cost (cell, self->analysis,
                        column->role == KILN_ROLE_SELF ? node->self : node->total);
  else if (node->function != KILN_NONE)
    {
      kiln_cell_set_function (cell, column, tree->profile, node->function, node->inlined, false);
      cell->matches = self->search && self->search->functions[node->function];
    }
  else if (column->role == KILN_ROLE_NAME)
    cell->text = kiln_tree_get_name (tree, row);
}

static uint32_t
get_function (KilnSheet *sheet, uint32_t row)
{
  return get_node (sheet, row)->function;
}

static uint32_t
get_key (KilnSheet *sheet, uint32_t row)
{
  return get_node (sheet, row)->key;
}

/* A row stays as long as anything below it could pass the limit. */
static bool
is_shown (KilnSheet *sheet, const KilnTreeNode *node)
{
  const KilnAnalysis *analysis = ((TreeSheet *) sheet)->analysis;

  return kiln_query_shows (analysis->query, node->total, node->total, analysis->total);
}

static bool
has_children (KilnSheet *sheet, uint32_t row)
{
  const KilnTree *tree = locate (sheet, &row)->tree;
  const KilnTreeNode *node = &tree->nodes[row];

  return node->pruned
         || (node->n_children > 0 && is_shown (sheet, &tree->nodes[node->first_child]));
}

static void
add_children (KilnSheet *sheet, uint32_t row, GArray *rows)
{
  GArray *pieces = ((TreeSheet *) sheet)->pieces;
  Piece piece = *locate (sheet, &row);

  if (piece.tree->nodes[row].pruned)
    {
      const Piece *last = &g_array_index (pieces, Piece, pieces->len - 1);

      piece = (Piece){ kiln_tree_expand (piece.tree, row), last->first_row + last->tree->n_nodes };
      g_array_append_val (pieces, piece);
      row = 0;
    }

  const KilnTreeNode *node = &piece.tree->nodes[row];
  for (uint32_t i = node->first_child;
       i < node->first_child + node->n_children && is_shown (sheet, &piece.tree->nodes[i]); i++)
    {
      uint32_t child = piece.first_row + i;
      g_array_append_val (rows, child);
    }
}

/* The path goes through heaviest children, for as long as they matter. */
static bool
is_hot (KilnSheet *sheet, uint32_t row)
{
  const KilnTree *tree = locate (sheet, &row)->tree;
  const KilnTreeNode *node = &tree->nodes[row];

  return tree->nodes[node->parent].first_child == row && !node->pruned
         && node->total.period >= tree->nodes[1].total.period / 10;
}

static void
clear (KilnSheet *sheet)
{
  TreeSheet *self = (TreeSheet *) sheet;

  for (uint32_t i = 0; i < self->pieces->len; i++)
    kiln_tree_unref (g_array_index (self->pieces, Piece, i).tree);
  g_array_unref (self->pieces);
  g_clear_pointer (&self->search, kiln_search_unref);
  kiln_analysis_unref (self->analysis);
}

KilnSheet *
kiln_tree_sheet_new (const KilnAnalysis *analysis, const KilnTree *tree, const KilnSearch *search)
{
  static const KilnSheetFuncs funcs = { get_cell,     get_function, clear, has_children,
                                        add_children, get_key,      is_hot };
  TreeSheet *self = kiln_sheet_new (sizeof *self, &funcs);
  KilnSheet *sheet = &self->sheet;
  Piece whole = { kiln_tree_ref (tree), 0 };

  self->analysis = kiln_analysis_ref (analysis);
  self->search = search ? kiln_search_ref (search) : NULL;
  self->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  g_array_append_val (self->pieces, whole);

  if (tree->inverted)
    kiln_sheet_add_column (
        sheet, &(KilnSheetColumn){ KILN_SHEET_COST, _ ("Self"),
                                   _ ("Self: what was spent in the top function’s own lines. The "
                                      "rows below it split that cost by who called it."),
                                   .role = KILN_ROLE_INCLUSIVE });
  else
    kiln_sheet_add_cost_columns (sheet, analysis, 0, false);
  sheet->default_role = KILN_ROLE_INCLUSIVE;
  kiln_sheet_add_name_column (sheet, tree->inverted ? _ ("Function and Its Callers")
                                                    : _ ("Function and Its Callees"));
  kiln_sheet_add_binary_column (sheet);
  add_children (sheet, 0, sheet->rows);
  return sheet;
}
