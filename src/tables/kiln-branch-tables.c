#include <glib/gi18n-lib.h>

#include "analysis/kiln-branch-history.h"
#include "analysis/kiln-names.h"
#include "tables/kiln-columns.h"

enum
{
  /* Of an end of a branch; the column's index is TO or FROM. So are those of name and binary. */
  ROLE_ADDRESS = KILN_N_ROLES,
  ROLE_PLACE,
  /* Of a branch. */
  ROLE_COUNT,
  ROLE_MISPREDICTED,
  ROLE_MISPREDICTED_PERCENT,
  ROLE_ABORTED,
  ROLE_CYCLES,
  ROLE_AVERAGE_CYCLES,
  ROLE_TYPE,
  ROLE_SHARE,
  /* Of a node of the history. */
  ROLE_PARENT,
  ROLE_KIND,
  ROLE_FUNCTION,
  ROLE_COST,
  ROLE_ITERATIONS,
  ROLE_IN_PART,
  ROLE_ITERATION_CYCLES,
  ROLE_STEP,
  ROLE_PATH,
  ROLE_PATH_TEXT,
};

enum
{
  TO,
  FROM,
  N_ENDS
};

/* Where a node of the history stands. */
typedef struct
{
  uint32_t number, parent_number; /* in depth-first order */
  uint32_t n_forks;               /* above it */
  bool starts_path;
} Position;

/* A hot branch is the row of its index. A node of the history has a row for each end: twice its
 * index, and the next. */
typedef struct
{
  KilnTable table;
  KilnAnalysis *analysis;
  GArray *items;       /* KilnHotBranch or KilnHistoryNode */
  GHashTable *places;  /* by address; worked out ahead, as lines come from the disk */
  uint64_t n_branches; /* in the selected samples */
  Position *positions;
  bool both_ends;
} BranchRows;

static void
clear (KilnTable *table)
{
  BranchRows *self = (BranchRows *) table;

  g_free (self->positions);
  g_hash_table_unref (self->places);
  g_array_unref (self->items);
  kiln_analysis_unref (self->analysis);
}

/* @items: (transfer full) */
static BranchRows *
rows_new (const KilnTableFuncs *funcs, const KilnAnalysis *analysis, GArray *items)
{
  BranchRows *self = kiln_table_alloc (sizeof *self, funcs);

  self->analysis = kiln_analysis_ref (analysis);
  self->items = items;
  self->places = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

static const char *
get_place (const BranchRows *self, uint32_t address)
{
  return g_hash_table_lookup (self->places, GUINT_TO_POINTER (address));
}

static void
find_places (BranchRows *self, KilnCodebase *codebase, KilnHotBranch branch)
{
  const uint32_t ends[] = { branch.to, branch.from };

  for (int i = 0; i < N_ENDS; i++)
    if (ends[i] != KILN_NONE && !get_place (self, ends[i]))
      g_hash_table_insert (self->places, GUINT_TO_POINTER (ends[i]),
                           kiln_codebase_format_place (codebase, ends[i]));
}

/* People do not see what no branch of @sum has. Without one, they see none of these columns. */
static void
define_branch (KilnTable *table, const KilnBranchStats *sum)
{
#define SHOWN(condition, text)                                                                     \
  sum && (condition) ? (text) : NULL, sum && (condition) ? (text) : NULL
  kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_COUNT, "count", SHOWN (true, _ ("Count")),
                     _ ("How often the branch is among the last ones before a sample"));
  kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_MISPREDICTED, "mispredicted");
  kiln_table_define (
      table, KILN_COLUMN_PERCENT, ROLE_MISPREDICTED_PERCENT, "mispredicted_percent",
      SHOWN (sum->judged, _ ("Mispredicted")),
      _ ("How often, when the branch was taken, the processor had guessed otherwise"));
  kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_ABORTED, "aborted",
                     SHOWN (sum->aborted, _ ("Aborted")));
  kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_CYCLES, "cycles");
  kiln_table_define (table, KILN_COLUMN_NUMBER, ROLE_AVERAGE_CYCLES, "average_cycles",
                     SHOWN (sum->timed, _ ("Cycles")),
                     _ ("The average time since the taken branch before it"));
  kiln_table_define (
      table, KILN_COLUMN_TEXT, ROLE_TYPE, "type", SHOWN (sum->types, _ ("Type")),
      _ ("COND_FWD and COND_BWD are conditional jumps, forward and backward. CROSS_4K "
         "and CROSS_2M lead to another page of that size."),
      .place = 1);
  for (uint32_t end = N_ENDS; end-- > 0;)
    {
      bool to = end == TO;

      kiln_table_define (table, KILN_COLUMN_ADDRESS, ROLE_ADDRESS, to ? "to" : "from",
                         .index = end);
      kiln_table_define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME,
                         to ? "to_function" : "from_function",
                         SHOWN (true, to ? _ ("To") : _ ("From")), .index = end);
      kiln_table_define (table, KILN_COLUMN_TEXT, KILN_ROLE_BINARY,
                         to ? "to_binary" : "from_binary", .index = end);
      kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_PLACE, to ? "to_place" : "from_place",
                         sum ? "" : NULL, .index = end);
    }
#undef SHOWN
}

static void
get_end_cell (const BranchRows *self, uint32_t address, const KilnColumn *column, KilnCell *cell)
{
  const KilnProfile *profile = self->analysis->profile;

  if (address == KILN_NONE)
    cell->empty = true;
  else if (column->role == ROLE_ADDRESS)
    cell->count = profile->addresses[address].address;
  else if (column->role == ROLE_PLACE)
    cell->text = get_place (self, address);
  else
    {
      kiln_cell_set_function (cell, column, profile,
                              kiln_analysis_get_function_at (self->analysis, address));
      cell->note = get_place (self, address);
    }
}

static void
get_branch_cell (BranchRows *self, KilnHotBranch branch, const KilnColumn *column, KilnCell *cell)
{
  const KilnBranchStats *stats = &branch.stats;

  if (column->role < ROLE_COUNT)
    get_end_cell (self, column->index == TO ? branch.to : branch.from, column, cell);
  else if (column->role == ROLE_TYPE)
    cell->text = kiln_table_hold_text (&self->table, kiln_branch_stats_format_types (stats));
  else if (column->type == KILN_COLUMN_COUNT)
    cell->count = column->role == ROLE_COUNT          ? stats->count
                  : column->role == ROLE_MISPREDICTED ? stats->mispredicted
                  : column->role == ROLE_ABORTED      ? stats->aborted
                                                      : stats->cycles;
  else
    cell->number = column->role == ROLE_SHARE ? 100 * kiln_ratio (stats->count, self->n_branches)
                   : column->role == ROLE_AVERAGE_CYCLES
                       ? kiln_ratio (stats->cycles, stats->timed)
                       : 100 * kiln_ratio (stats->mispredicted, stats->judged);
}

static KilnHotBranch
get_hot (KilnTable *table, uint32_t row)
{
  return g_array_index (((BranchRows *) table)->items, KilnHotBranch, row);
}

static void
get_hot_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  get_branch_cell ((BranchRows *) table, get_hot (table, row), column, cell);
}

static uint32_t
get_hot_function (KilnTable *table, uint32_t row)
{
  return kiln_analysis_get_function_at (((BranchRows *) table)->analysis,
                                        get_hot (table, row).from);
}

static uint64_t
get_hot_address (KilnTable *table, uint32_t row)
{
  return ((BranchRows *) table)->analysis->profile->addresses[get_hot (table, row).from].address;
}

KilnTable *
kiln_table_new_branches (KilnCodebase *codebase,
                         const KilnAnalysis *analysis,
                         uint32_t function,
                         uint64_t *total,
                         const KilnCancel *cancel)
{
  static const KilnTableFuncs funcs = { get_hot_cell, clear, get_hot_function, get_hot_address };
  KilnBranchStats sum;
  BranchRows *self = rows_new (&funcs, analysis, kiln_hot_branches_list (analysis, function, &sum));
  g_autoptr (KilnTable) table = &self->table;

  self->n_branches = sum.count;
  if (total)
    *total = sum.count;
  table->default_role = ROLE_COUNT;
  kiln_table_define (table, KILN_COLUMN_PERCENT, ROLE_SHARE, "percent", _ ("Share"));
  define_branch (table, &sum);
  for (uint32_t i = 0; i < self->items->len; i++)
    {
      if (kiln_is_cancelled (cancel))
        return NULL;
      find_places (self, codebase, get_hot (table, i));
      g_array_append_val (table->rows, i);
    }
  return g_steal_pointer (&table);
}

static const KilnHistoryNode *
get_node (KilnTable *table, uint32_t row)
{
  return &g_array_index (((BranchRows *) table)->items, KilnHistoryNode, row / N_ENDS);
}

static KilnHotBranch
get_node_branch (const KilnHistoryNode *node)
{
  return (KilnHotBranch){ node->kind == KILN_HISTORY_FUNCTION ? KILN_NONE : node->from, node->to,
                          node->stats };
}

/* Returns: whether the row shows where a branch or call came from. */
static bool
is_origin (KilnTable *table, uint32_t row)
{
  return row % N_ENDS == FROM || get_node (table, row)->kind == KILN_HISTORY_CALLER;
}

/* Returns: the row of the profile's addresses, or KILN_NONE. */
static uint32_t
get_end (KilnTable *table, uint32_t row)
{
  return is_origin (table, row) ? get_node (table, row)->from : get_node (table, row)->to;
}

static uint32_t
get_history_function (KilnTable *table, uint32_t row)
{
  return get_end (table, row) == KILN_NONE
             ? get_node (table, row)->function
             : kiln_analysis_get_function_at (((BranchRows *) table)->analysis,
                                              get_end (table, row));
}

static uint64_t
get_history_address (KilnTable *table, uint32_t row)
{
  return get_end (table, row) == KILN_NONE
             ? 0
             : ((BranchRows *) table)->analysis->profile->addresses[get_end (table, row)].address;
}

static void
get_path_cell (BranchRows *self, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  KilnTable *table = &self->table;
  const KilnHistoryNode *node = get_node (table, row);
  const Position *position = &self->positions[row / N_ENDS];
  const KilnProfile *profile = self->analysis->profile;
  uint32_t end = get_end (table, row), function = get_history_function (table, row);
  const char *mark = position->starts_path && row % N_ENDS == TO ? "•" : " ";
  int indent = 2 * (int) position->n_forks;
  g_autofree char *figures = end == KILN_NONE         ? NULL
                             : is_origin (table, row) ? kiln_history_node_describe_from (node)
                                                      : kiln_history_node_describe_to (node);

  if (column->role == ROLE_PATH && node->kind == KILN_HISTORY_RARE)
    *cell = (KilnCell){ .text = "", .note = _ ("rarer paths") };
  else if (column->role == ROLE_PATH)
    {
      kiln_cell_set_function (cell, column, profile, function);
      if (figures)
        cell->note =
            kiln_table_hold_text (table, g_strjoin ("    ", get_place (self, end), figures, NULL));
    }
  else if (node->kind == KILN_HISTORY_RARE)
    cell->text = kiln_table_hold_text (
        table, g_strdup_printf ("%*s%s %s", indent, "", mark, _ ("rarer paths")));
  else
    {
      g_autofree char *name = kiln_function_shorten (&profile->functions[function]);

      cell->text = kiln_table_hold_text (
          table, !figures
                     ? g_strdup (name)
                     : g_strdup_printf (
                         *figures ? "%*s%s %s %s %s  (%s)" : "%*s%s %s %s %s", indent, "", mark,
                         /* Translators: the two ends of a branch; they should be equally wide. */
                         is_origin (table, row) ? _ ("from") : _ ("to  "), name,
                         get_place (self, end), figures));
    }
}

static void
get_history_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  static const char *const kinds[] = { [KILN_HISTORY_FUNCTION] = "function",
                                       [KILN_HISTORY_BRANCH] = "branch",
                                       [KILN_HISTORY_CALLER] = "call-chain",
                                       [KILN_HISTORY_RARE] = "rare" };
  static const char *const steps[] = { [KILN_HISTORY_FUNCTION] = N_ ("sampled in"),
                                       [KILN_HISTORY_BRANCH] = N_ ("branch to"),
                                       [KILN_HISTORY_CALLER] = N_ ("called by") };
  BranchRows *self = (BranchRows *) table;
  const KilnHistoryNode *node = get_node (table, row);
  const Position *position = &self->positions[row / N_ENDS];
  bool is_root = node->kind == KILN_HISTORY_FUNCTION;

  switch (column->role)
    {
    case ROLE_PARENT:
      cell->number = is_root ? NAN : (double) position->parent_number;
      break;
    case ROLE_KIND:
      cell->text = kinds[node->kind];
      break;
    case ROLE_FUNCTION:
      cell->text = is_root ? self->analysis->profile->functions[node->function].name : NULL;
      break;
    case ROLE_COST:
      cell->cost = node->cost;
      break;
    case ROLE_SHARE:
      cell->empty = !position->starts_path || row % N_ENDS == FROM;
      cell->number = kiln_cost_percent (node->cost, self->analysis->total);
      break;
    case ROLE_ITERATIONS:
      cell->number =
          node->loop == KILN_LOOP_NONE ? NAN : kiln_ratio (node->trips, node->cost.samples);
      break;
    case ROLE_IN_PART:
      cell->count = node->loop == KILN_LOOP_PART;
      break;
    case ROLE_ITERATION_CYCLES:
      cell->number = kiln_ratio (node->trip_cycles, node->timed_trips);
      break;
    case ROLE_STEP:
      if (node->kind != KILN_HISTORY_RARE)
        cell->text = row % N_ENDS == FROM ? _ ("from") : _ (steps[node->kind]);
      break;
    case ROLE_PATH:
    case ROLE_PATH_TEXT:
      get_path_cell (self, row, column, cell);
      break;
    default:
      get_branch_cell (self, get_node_branch (node), column, cell);
    }
}

static bool
has_children (KilnTable *table, uint32_t row)
{
  return row % N_ENDS == TO && ((BranchRows *) table)->positions[row / N_ENDS].starts_path
         && (get_node (table, row)->n_children > 0
             || get_node (table, row)->kind == KILN_HISTORY_BRANCH);
}

static void
add_children (KilnTable *table, uint32_t row, GArray *rows)
{
  for (const KilnHistoryNode *node = get_node (table, row); node;
       node = node->n_children == 1 ? get_node (table, row) : NULL)
    {
      if (node->kind == KILN_HISTORY_BRANCH && ((BranchRows *) table)->both_ends)
        g_array_append_vals (rows, &(uint32_t){ row + FROM }, 1);
      for (uint32_t i = 0; i < node->n_children; i++)
        {
          row = N_ENDS * (node->first_child + i);
          g_array_append_val (rows, row);
        }
    }
}

static uint32_t
get_key (KilnTable *table, uint32_t row)
{
  return row;
}

/* Follows the heaviest path, for as long as it carries a third of what came before. */
static bool
is_hot (KilnTable *table, uint32_t row)
{
  uint32_t hot = 0;

  while (hot < row && get_node (table, hot)->n_children > 0
         && 3 * get_node (table, N_ENDS * get_node (table, hot)->first_child)->cost.period
                >= get_node (table, hot)->cost.period)
    hot = N_ENDS * get_node (table, hot)->first_child;
  return hot == row;
}

static Position *
find_positions (const GArray *nodes, uint32_t n_roots)
{
  Position *positions = g_new0 (Position, nodes->len + 1);
  g_autofree uint32_t *stack = g_new (uint32_t, nodes->len + 1);
  uint32_t height = 0;

  while (n_roots-- > 0)
    positions[stack[height++] = n_roots].starts_path = true;
  for (uint32_t number = 0; height > 0; number++)
    {
      Position *position = &positions[stack[--height]];
      const KilnHistoryNode *node = &g_array_index (nodes, KilnHistoryNode, stack[height]);
      bool forks = node->n_children > 1;

      position->number = number;
      for (uint32_t i = node->n_children; i-- > 0;)
        positions[stack[height++] = node->first_child + i] =
            (Position){ 0, number, position->n_forks + forks, forks };
    }
  return positions;
}

KilnTable *
kiln_table_new_history (KilnCodebase *codebase,
                        const KilnAnalysis *analysis,
                        uint32_t function,
                        bool both_ends,
                        const KilnCancel *cancel)
{
  static const KilnTableFuncs funcs = {
    get_history_cell, clear, get_history_function, get_history_address, has_children, add_children,
    get_key,          is_hot
  };
  uint32_t n_roots;
  GArray *nodes = kiln_branch_history_build (analysis, function, &n_roots, cancel);

  if (!nodes)
    return NULL;

  BranchRows *self = rows_new (&funcs, analysis, nodes);
  g_autoptr (KilnTable) table = &self->table;
  self->both_ends = both_ends;
  self->positions = find_positions (nodes, n_roots);
  kiln_table_define (table, KILN_COLUMN_NUMBER, ROLE_PARENT, "parent");
  kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_KIND, "kind");
  kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_FUNCTION, "function");
  kiln_table_define (table, KILN_COLUMN_COST, ROLE_COST, "", .label = _ ("Share"),
                     _ ("The samples that came this way, as a share of everything"),
                     .unit = analysis->unit, .whole = analysis->total);
  kiln_table_define (table, KILN_COLUMN_NUMBER, ROLE_ITERATIONS, "iterations");
  kiln_table_define (table, KILN_COLUMN_FLAG, ROLE_IN_PART, "loop_seen_in_part");
  kiln_table_define (table, KILN_COLUMN_NUMBER, ROLE_ITERATION_CYCLES, "cycles_per_iteration");
  define_branch (table, NULL);
  kiln_table_define (table, KILN_COLUMN_PERCENT, ROLE_SHARE, .title = _ ("Share"));
  kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_PATH_TEXT,
                     .title = _ ("Path, newest branch first"));
  kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_STEP, .label = _ ("Step"));
  kiln_table_define (table, KILN_COLUMN_NAME, ROLE_PATH, .label = _ ("Path, Newest First"),
                     _ ("Read downwards to go back in time. After the oldest recorded branch, the "
                        "call chain follows."));
  for (uint32_t i = 0; i < nodes->len; i++)
    {
      if (kiln_is_cancelled (cancel))
        return NULL;
      find_places (self, codebase, get_node_branch (get_node (table, N_ENDS * i)));
      if (i < n_roots)
        g_array_append_vals (table->rows, &(uint32_t){ N_ENDS * i }, 1);
    }
  return g_steal_pointer (&table);
}
