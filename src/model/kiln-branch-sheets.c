#include <glib/gi18n-lib.h>

#include "analysis/kiln-branch-history.h"
#include "model/kiln-code-sheets.h"
#include "model/kiln-cost-columns.h"

enum
{
  ROLE_COUNT = 1,
  ROLE_MISPREDICTED,
  ROLE_CYCLES,
  ROLE_FROM,
  ROLE_TO,
  ROLE_TYPE,
  ROLE_SHARE,
  ROLE_END
};

/* A hot branch is the row of its index. A node of the history has two rows, one for each end:
 * twice its index, and the next. */
typedef struct
{
  KilnCodeSheet base;
  KilnAnalysis *analysis;
  GArray *items; /* KilnHotBranch or KilnHistoryNode */
  char **notes;  /* for each end of an item; worked out ahead, as lines come from the disk */
  GStringChunk *types;
  bool *starts_path; /* per node */
} Sheet;

static void
clear (KilnSheet *sheet)
{
  Sheet *self = (Sheet *) sheet;

  for (uint32_t i = 0; i < 2 * self->items->len; i++)
    g_free (self->notes[i]);
  g_free (self->notes);
  g_free (self->starts_path);
  g_string_chunk_free (self->types);
  g_array_unref (self->items);
  kiln_analysis_unref (self->analysis);
}

/* @items: (transfer full) */
static Sheet *
sheet_new (const KilnSheetFuncs *funcs, const KilnAnalysis *analysis, GArray *items)
{
  Sheet *self = kiln_sheet_new (sizeof *self, funcs);

  self->analysis = kiln_analysis_ref (analysis);
  self->items = items;
  self->notes = g_new0 (char *, 2 * (size_t) items->len);
  self->types = g_string_chunk_new (256);
  return self;
}

static void
set_name (KilnSheetCell *cell, const Sheet *self, uint32_t function, const char *note)
{
  cell->code = &self->analysis->profile->functions[function];
  cell->text = cell->code->name;
  cell->note = note;
}

static const KilnHotBranch *
get_branch (KilnSheet *sheet, uint32_t row)
{
  return &g_array_index (((Sheet *) sheet)->items, KilnHotBranch, row);
}

static void
get_branch_cell (KilnSheet *sheet, uint32_t row, const KilnSheetColumn *column, KilnSheetCell *cell)
{
  const Sheet *self = (Sheet *) sheet;
  const KilnHotBranch *branch = get_branch (sheet, row);
  g_autofree char *types =
      column->role == ROLE_TYPE ? kiln_branch_stats_format_types (&branch->stats) : NULL;

  if (types)
    cell->text = g_string_chunk_insert_const (self->types, types);
  else if (column->role == ROLE_COUNT)
    cell->number = (double) branch->stats.count;
  else if (column->role == ROLE_MISPREDICTED)
    cell->number = kiln_ratio (branch->stats.mispredicted, branch->stats.judged);
  else if (column->role == ROLE_CYCLES)
    cell->number = kiln_ratio (branch->stats.cycles, branch->stats.timed);
  else
    set_name (cell, self,
              kiln_analysis_get_function_at (self->analysis,
                                             column->role == ROLE_TO ? branch->to : branch->from),
              self->notes[2 * row + (column->role == ROLE_FROM)]);
}

static uint32_t
get_branch_function (KilnSheet *sheet, uint32_t row)
{
  return kiln_analysis_get_function_at (((Sheet *) sheet)->analysis, get_branch (sheet, row)->from);
}

static uint64_t
get_branch_address (KilnSheet *sheet, uint32_t row)
{
  return ((Sheet *) sheet)->analysis->profile->addresses[get_branch (sheet, row)->from].address;
}

KilnSheet *
kiln_branch_sheet_new (KilnCodebase *codebase,
                       const KilnAnalysis *analysis,
                       uint32_t function,
                       const KilnCancel *cancel)
{
  static const KilnSheetFuncs funcs = { get_branch_cell, get_branch_function, clear };
  KilnBranchStats total;
  Sheet *self = sheet_new (&funcs, analysis, kiln_hot_branches_list (analysis, function, &total));
  g_autoptr (KilnSheet) sheet = &self->base.sheet;
  const KilnSheetColumn columns[] = {
    { KILN_SHEET_COUNT, _ ("Count"),
      _ ("How often the branch is among the last ones before a sample"), ROLE_COUNT },
    { KILN_SHEET_PERCENT, total.judged ? _ ("Mispredicted") : NULL,
      _ ("How often, when the branch was taken, the processor had guessed otherwise"),
      ROLE_MISPREDICTED },
    { KILN_SHEET_RATIO, total.timed ? _ ("Cycles") : NULL,
      _ ("The average time since the taken branch before it"), ROLE_CYCLES },
    { KILN_SHEET_NAME, _ ("From"), NULL, ROLE_FROM },
    { KILN_SHEET_NAME, _ ("To"), NULL, ROLE_TO },
    { KILN_SHEET_TEXT, total.types ? _ ("Type") : NULL,
      _ ("COND_FWD and COND_BWD are conditional jumps, forward and backward. CROSS_4K and CROSS_2M "
         "lead to another page of that size."),
      ROLE_TYPE },
  };

  self->base.get_address = get_branch_address;
  sheet->default_role = ROLE_COUNT;
  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    if (columns[i].title)
      kiln_sheet_add_column (sheet, &columns[i]);
  for (uint32_t i = 0; i < self->items->len; i++)
    {
      if (kiln_is_cancelled (cancel))
        return NULL;
      self->notes[2 * (size_t) i] =
          kiln_codebase_format_place (codebase, get_branch (sheet, i)->to);
      self->notes[2 * (size_t) i + 1] =
          kiln_codebase_format_place (codebase, get_branch (sheet, i)->from);
      g_array_append_val (sheet->rows, i);
    }
  return g_steal_pointer (&sheet);
}

static const KilnHistoryNode *
get_node (KilnSheet *sheet, uint32_t row)
{
  return &g_array_index (((Sheet *) sheet)->items, KilnHistoryNode, row / 2);
}

/* Returns: the row of the profile's addresses, or KILN_NONE. */
static uint32_t
get_end (KilnSheet *sheet, uint32_t row)
{
  const KilnHistoryNode *node = get_node (sheet, row);

  if (node->kind == KILN_HISTORY_BRANCH)
    return row % 2 ? node->from : node->to;
  return node->kind == KILN_HISTORY_CALLER && row % 2 == 0 ? node->from : KILN_NONE;
}

static uint32_t
get_history_function (KilnSheet *sheet, uint32_t row)
{
  return get_end (sheet, row) == KILN_NONE
             ? get_node (sheet, row)->function
             : kiln_analysis_get_function_at (((Sheet *) sheet)->analysis, get_end (sheet, row));
}

static uint64_t
get_history_address (KilnSheet *sheet, uint32_t row)
{
  return get_end (sheet, row) == KILN_NONE
             ? 0
             : ((Sheet *) sheet)->analysis->profile->addresses[get_end (sheet, row)].address;
}

static void
get_history_cell (KilnSheet *sheet,
                  uint32_t row,
                  const KilnSheetColumn *column,
                  KilnSheetCell *cell)
{
  const Sheet *self = (Sheet *) sheet;
  const KilnHistoryNode *node = get_node (sheet, row);
  const char *ends[] = { [KILN_HISTORY_FUNCTION] = _ ("sampled in"),
                         [KILN_HISTORY_BRANCH] = row % 2 ? _ ("from") : _ ("branch to"),
                         [KILN_HISTORY_CALLER] = _ ("called by"),
                         [KILN_HISTORY_RARE] = "" };

  if (column->role == ROLE_SHARE)
    kiln_cell_set_cost (cell, self->analysis, node->cost);
  else if (column->role == ROLE_END)
    cell->text = ends[node->kind];
  else if (node->kind == KILN_HISTORY_RARE)
    cell->note = _ ("rarer paths");
  else
    set_name (cell, self, get_history_function (sheet, row), self->notes[row]);
}

static bool
has_children (KilnSheet *sheet, uint32_t row)
{
  return row % 2 == 0 && ((Sheet *) sheet)->starts_path[row / 2]
         && (get_node (sheet, row)->n_children > 0
             || get_node (sheet, row)->kind == KILN_HISTORY_BRANCH);
}

static void
add_children (KilnSheet *sheet, uint32_t row, GArray *rows)
{
  for (const KilnHistoryNode *node = get_node (sheet, row); node;
       node = node->n_children == 1 ? get_node (sheet, row) : NULL)
    {
      if (node->kind == KILN_HISTORY_BRANCH)
        g_array_append_vals (rows, &(uint32_t){ row + 1 }, 1);
      for (uint32_t i = 0; i < node->n_children; i++)
        {
          row = 2 * (node->first_child + i);
          g_array_append_val (rows, row);
        }
    }
}

static uint32_t
get_key (KilnSheet *sheet, uint32_t row)
{
  return row;
}

/* Follows the heaviest path, for as long as it carries a third of what came before. */
static bool
is_hot (KilnSheet *sheet, uint32_t row)
{
  uint32_t hot = 0;

  while (hot < row && get_node (sheet, hot)->n_children > 0
         && 3 * get_node (sheet, 2 * get_node (sheet, hot)->first_child)->cost.period
                >= get_node (sheet, hot)->cost.period)
    hot = 2 * get_node (sheet, hot)->first_child;
  return hot == row;
}

KilnSheet *
kiln_history_sheet_new (KilnCodebase *codebase,
                        const KilnAnalysis *analysis,
                        uint32_t function,
                        const KilnCancel *cancel)
{
  static const KilnSheetFuncs funcs = {
    get_history_cell, get_history_function, clear, has_children, add_children, get_key, is_hot
  };
  uint32_t n_roots;
  GArray *nodes = kiln_branch_history_build (analysis, function, &n_roots, cancel);

  if (!nodes)
    return NULL;

  Sheet *self = sheet_new (&funcs, analysis, nodes);
  g_autoptr (KilnSheet) sheet = &self->base.sheet;
  self->base.get_address = get_history_address;
  self->starts_path = g_new0 (bool, nodes->len);
  kiln_sheet_add_column (
      sheet, &(KilnSheetColumn){ KILN_SHEET_COST, _ ("Share"),
                                 _ ("The samples that came this way, as a share of everything"),
                                 ROLE_SHARE });
  kiln_sheet_add_column (sheet, &(KilnSheetColumn){ KILN_SHEET_TEXT, _ ("Step"), NULL, ROLE_END });
  kiln_sheet_add_column (sheet,
                         &(KilnSheetColumn){ KILN_SHEET_NAME, _ ("Path, Newest First"),
                                             _ ("Read downwards to go back in time. After the "
                                                "oldest recorded branch, the call chain follows."),
                                             ROLE_FROM });
  for (uint32_t row = 0; row < 2 * nodes->len; row++)
    {
      const KilnHistoryNode *node = get_node (sheet, row);

      if (kiln_is_cancelled (cancel))
        return NULL;
      if (row % 2 == 0 && row / 2 < n_roots)
        {
          self->starts_path[row / 2] = true;
          g_array_append_val (sheet->rows, row);
        }
      for (uint32_t i = 0; i < node->n_children; i++)
        self->starts_path[node->first_child + i] = node->n_children > 1;
      if (get_end (sheet, row) == KILN_NONE)
        continue;
      g_autofree char *place = kiln_codebase_format_place (codebase, get_end (sheet, row));
      g_autofree char *note = row % 2 || node->kind == KILN_HISTORY_CALLER
                                  ? kiln_history_node_describe_from (node)
                                  : kiln_history_node_describe_to (node);
      self->notes[row] = g_strjoin ("    ", place, note, NULL);
    }
  return g_steal_pointer (&sheet);
}
