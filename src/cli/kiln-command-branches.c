#include <math.h>

#include "analysis/kiln-branch-history.h"
#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "cli/kiln-cli-code.h"

/* A node that is still to be printed. */
typedef struct
{
  uint32_t node;
  uint32_t parent; /* its row */
  uint32_t depth;  /* the forks above it */
  bool starts_path;
} Visit;

static const char *
get_name (const KilnCli *cli, uint32_t address)
{
  return cli->profile->functions[kiln_analysis_get_function_at (cli->analysis, address)].name;
}

static void
add_end_columns (KilnTable *table, const char *key, const char *title)
{
  g_autofree char *function = g_strconcat (key, "_function", NULL);
  g_autofree char *binary = g_strconcat (key, "_binary", NULL);
  g_autofree char *place = g_strconcat (key, "_place", NULL);

  kiln_table_add_column (table, KILN_COLUMN_ADDRESS, key, NULL);
  kiln_table_add_column (table, KILN_COLUMN_FUNCTION, function, title);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, binary, NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, place, "");
}

static void
put_end (const KilnCli *cli, KilnCodebase *codebase, KilnTable *table, uint32_t address)
{
  if (address == KILN_NONE)
    {
      for (int i = 0; i < 4; i++)
        kiln_table_put_empty (table);
      return;
    }

  const KilnAddress *row = &cli->profile->addresses[address];
  g_autofree char *place = kiln_codebase_format_place (codebase, address);
  kiln_table_put_count (table, row->address);
  kiln_table_put_text (table, get_name (cli, address));
  kiln_table_put_text (table, cli->profile->binaries[row->binary].name);
  kiln_table_put_text (table, place);
}

/* Text leaves out what no row of @sum has. */
static void
add_branch_columns (KilnTable *table, const KilnBranchStats *sum)
{
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "count", _ ("Count"));
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "mispredicted", NULL);
  kiln_table_add_column (table, KILN_COLUMN_PERCENT, "mispredicted_percent",
                         sum->judged ? _ ("Mispredicted") : NULL);
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "aborted", sum->aborted ? _ ("Aborted") : NULL);
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "cycles", NULL);
  kiln_table_add_column (table, KILN_COLUMN_NUMBER, "average_cycles",
                         sum->timed ? _ ("Cycles") : NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "type", sum->types ? _ ("Type") : NULL);
  add_end_columns (table, "from", _ ("From"));
  add_end_columns (table, "to", _ ("To"));
}

static void
put_branch (const KilnCli *cli,
            KilnCodebase *codebase,
            KilnTable *table,
            const KilnHotBranch *branch)
{
  const KilnBranchStats *stats = &branch->stats;
  g_autofree char *types = kiln_branch_stats_format_types (stats);

  kiln_table_put_count (table, stats->count);
  kiln_table_put_count (table, stats->mispredicted);
  kiln_table_put_number (table, 100 * kiln_ratio (stats->mispredicted, stats->judged));
  kiln_table_put_count (table, stats->aborted);
  kiln_table_put_count (table, stats->cycles);
  kiln_table_put_number (table, kiln_ratio (stats->cycles, stats->timed));
  kiln_table_put_text (table, types);
  put_end (cli, codebase, table, branch->from);
  put_end (cli, codebase, table, branch->to);
}

static void
print_hot_branches (KilnCli *cli, KilnCodebase *codebase, uint32_t function)
{
  KilnBranchStats total;
  g_autoptr (GArray) rows = kiln_hot_branches_list (cli->analysis, function, &total);
  KilnTable *table = kiln_table_new ();

  if (cli->format == KILN_FORMAT_JSON)
    kiln_json_count (&cli->json, "total_branches", total.count);
  if (rows->len == 0)
    kiln_cli_print (cli, _ ("No branch is left. Remove a filter, or lower the limit."));
  kiln_table_add_column (table, KILN_COLUMN_PERCENT, "percent", _ ("Share"));
  add_branch_columns (table, &total);
  for (uint32_t i = 0; i < rows->len; i++)
    {
      const KilnHotBranch *row = &g_array_index (rows, KilnHotBranch, i);

      kiln_table_put_number (table, 100 * kiln_ratio (row->stats.count, total.count));
      put_branch (cli, codebase, table, row);
    }
  kiln_cli_print_table (cli, "branches", table, 1);
}

/* @note: (transfer full) */
static void
put_end_text (const KilnCli *cli,
              KilnCodebase *codebase,
              KilnTable *table,
              const char *prefix,
              uint32_t address,
              char *note)
{
  g_autofree char *name = kiln_name_shorten (get_name (cli, address));
  g_autofree char *place = kiln_codebase_format_place (codebase, address);
  g_autofree char *text =
      g_strdup_printf (*note ? "%s %s %s  (%s)" : "%s %s %s", prefix, name, place, note);

  kiln_table_put_text (table, text);
  g_free (note);
}

static void
put_node_text (const KilnCli *cli,
               KilnCodebase *codebase,
               KilnTable *table,
               const KilnHistoryNode *node,
               Visit visit)
{
  int indent = 2 * (int) visit.depth;
  const char *mark = visit.starts_path ? "•" : " ";
  /* Translators: the two ends of a branch; they should be equally wide. */
  g_autofree char *to = g_strdup_printf ("%*s%s %s", indent, "", mark, _ ("to  "));
  g_autofree char *from =
      g_strdup_printf ("%*s%s %s", indent, "", node->to == KILN_NONE ? mark : " ", _ ("from"));
  g_autofree char *text = NULL;

  kiln_table_put_number (
      table, visit.starts_path ? kiln_cost_percent (node->cost, cli->analysis->total) : NAN);
  if (node->kind == KILN_HISTORY_FUNCTION)
    kiln_table_put_text (table,
                         text = kiln_name_shorten (cli->profile->functions[node->function].name));
  else if (node->kind == KILN_HISTORY_RARE)
    kiln_table_put_text (table,
                         text = g_strdup_printf ("%*s%s %s", indent, "", mark, _ ("rarer paths")));
  else if (node->kind == KILN_HISTORY_BRANCH)
    {
      put_end_text (cli, codebase, table, to, node->to, kiln_history_node_describe_to (node));
      kiln_table_put_empty (table);
    }
  if (!text)
    put_end_text (cli, codebase, table, from, node->from, kiln_history_node_describe_from (node));
}

static KilnTable *
new_history_table (const KilnCli *cli)
{
  KilnTable *table = kiln_table_new ();

  if (cli->format == KILN_FORMAT_TEXT)
    {
      kiln_table_add_column (table, KILN_COLUMN_PERCENT, NULL, _ ("Share"));
      kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, _ ("Path, newest branch first"));
      return table;
    }
  kiln_table_add_column (table, KILN_COLUMN_NUMBER, "parent", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "kind", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "function", NULL);
  kiln_table_add_cost_column (table, "", NULL, cli->analysis->unit, cli->analysis->total);
  kiln_table_add_column (table, KILN_COLUMN_NUMBER, "iterations", NULL);
  kiln_table_add_column (table, KILN_COLUMN_FLAG, "loop_seen_in_part", NULL);
  kiln_table_add_column (table, KILN_COLUMN_NUMBER, "cycles_per_iteration", NULL);
  add_branch_columns (table, &(KilnBranchStats){ 0 });
  return table;
}

static void
put_node_data (const KilnCli *cli,
               KilnCodebase *codebase,
               KilnTable *table,
               const KilnHistoryNode *node,
               Visit visit)
{
  static const char *const kinds[] = { [KILN_HISTORY_FUNCTION] = "function",
                                       [KILN_HISTORY_BRANCH] = "branch",
                                       [KILN_HISTORY_CALLER] = "call-chain",
                                       [KILN_HISTORY_RARE] = "rare" };
  bool is_root = node->kind == KILN_HISTORY_FUNCTION;

  kiln_table_put_number (table, is_root ? NAN : (double) visit.parent);
  kiln_table_put_text (table, kinds[node->kind]);
  kiln_table_put_text (table, is_root ? cli->profile->functions[node->function].name : NULL);
  kiln_table_put_cost (table, node->cost);
  kiln_table_put_number (
      table, node->loop == KILN_LOOP_NONE ? NAN : kiln_ratio (node->trips, node->cost.samples));
  kiln_table_put_count (table, node->loop == KILN_LOOP_PART);
  kiln_table_put_number (table, kiln_ratio (node->trip_cycles, node->timed_trips));
  put_branch (cli, codebase, table,
              &(KilnHotBranch){ is_root ? KILN_NONE : node->from, node->to, node->stats });
}

static void
print_history (KilnCli *cli, KilnCodebase *codebase, uint32_t function)
{
  uint32_t n_roots;
  g_autoptr (GArray) nodes = kiln_branch_history_build (cli->analysis, function, &n_roots, NULL);
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  KilnTable *table = new_history_table (cli);

  if (n_roots == 0)
    kiln_cli_print (cli, _ ("No sample with branches fell there."));
  for (uint32_t i = n_roots; i-- > 0;)
    g_array_append_vals (visits, &(Visit){ i, KILN_NONE, 0, true }, 1);
  for (uint32_t row = 0; visits->len > 0; row++)
    {
      Visit visit = g_array_index (visits, Visit, visits->len - 1);
      const KilnHistoryNode *node = &g_array_index (nodes, KilnHistoryNode, visit.node);
      bool forks = node->n_children > 1;

      g_array_set_size (visits, visits->len - 1);
      (cli->format == KILN_FORMAT_TEXT ? put_node_text : put_node_data) (cli, codebase, table, node,
                                                                         visit);
      for (uint32_t i = node->n_children; i-- > 0;)
        g_array_append_vals (visits,
                             &(Visit){ node->first_child + i, row, visit.depth + forks, forks }, 1);
    }
  kiln_cli_print_table (cli, "history", table, 1);
}

bool
kiln_command_branches (KilnCli *cli, GError **error)
{
  gboolean history = FALSE;
  const GOptionEntry entries[] = {
    { "branch-history", 0, 0, G_OPTION_ARG_NONE, &history,
      N_ ("Show the paths of branches that led to the samples") },
    G_OPTION_ENTRY_NULL,
  };
  uint32_t function;

  if (!kiln_cli_parse (cli, entries, KILN_CLI_MAY_HAVE_OPERAND, error)
      || !kiln_cli_load_branches (cli, &function, error) || !kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (cli->profile, &cli->load_options.paths);
  kiln_cli_print_totals (cli);
  (history ? print_history : print_hot_branches) (cli, codebase, function);
  return true;
}
