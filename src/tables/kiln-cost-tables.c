/* The tables of functions, of callers and callees, and of a function's lines. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-namesakes.h"
#include "explain/kiln-explain.h"
#include "tables/kiln-columns.h"
#include "tables/kiln-measure-title.h"

enum
{
  ROLE_RATIO = KILN_N_ROLES,
  ROLE_CALLS,
  ROLE_LOWER_BOUND,
  ROLE_PER_CALL,
  ROLE_FILE,
  ROLE_LINE,
  ROLE_RELATION,
  ROLE_SAMPLES,
};

/* Where the window puts the columns of the table of functions. Behind all the other events, ratios
 * and calls would be out of sight. */
enum
{
  PLACE_FIRST = -1,
  PLACE_OTHER_EVENTS = 1,
  PLACE_NAME,
  PLACE_BINARY,
};

void
kiln_table_define_names (KilnTable *table, const char *label, const char *tooltip, int place)
{
  kiln_table_define (table, KILN_COLUMN_TEXT, KILN_ROLE_BINARY, "binary", _ ("Binary"),
                     _ ("Binary"), .place = PLACE_BINARY);
  kiln_table_define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "name", _ ("Function"), label,
                     tooltip, place);
}

void
kiln_cell_set_function (KilnCell *cell,
                        const KilnColumn *column,
                        const KilnProfile *profile,
                        uint32_t function)
{
  const KilnFunction *code = &profile->functions[function];

  cell->binary = &profile->binaries[code->binary];
  cell->code = column->type == KILN_COLUMN_NAME ? code : NULL;
  cell->text = cell->code ? code->name : cell->binary->name;
}

/* The rows of both tables are functions. */
typedef struct
{
  KilnTable table;
  KilnAnalysis *analysis;
  GHashTable *namesakes; /* (nullable): made when a name is first shown */
  KilnFunctionTable *functions;
  KilnEdge *edges; /* per function */
  bool callers;
} FunctionRows;

static void
get_name_cell (FunctionRows *self, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  const GArray *rows = self->table.rows;

  kiln_cell_set_function (cell, column, self->analysis->profile, row);
  if (!self->namesakes)
    self->namesakes = kiln_namesakes_new (self->analysis->profile, (uint32_t *) rows->data,
                                          sizeof (uint32_t), rows->len);
  cell->hint = kiln_namesakes_get_hint (self->namesakes, row);
}

static uint32_t
get_function (KilnTable *table, uint32_t row)
{
  return row;
}

static void
clear (KilnTable *table)
{
  FunctionRows *self = (FunctionRows *) table;

  g_clear_pointer (&self->namesakes, g_hash_table_unref);
  g_clear_pointer (&self->functions, kiln_function_table_unref);
  g_free (self->edges);
  kiln_analysis_unref (self->analysis);
}

static void
get_function_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  FunctionRows *self = (FunctionRows *) table;
  const KilnFunctionTable *functions = self->functions;
  const KilnFunction *function = &self->analysis->profile->functions[row];
  const KilnFunctionCost *cost =
      &functions->columns[column->type == KILN_COLUMN_COST ? column->index : 0]->functions[row];

  switch (column->role)
    {
    case KILN_ROLE_SELF:
    case KILN_ROLE_INCLUSIVE:
      cell->cost = column->role == KILN_ROLE_SELF ? cost->self : cost->inclusive;
      break;
    case KILN_ROLE_INLINED:
    case KILN_ROLE_RECURSIVE:
      cell->count = column->role == KILN_ROLE_INLINED ? cost->inlined : cost->recursive;
      break;
    case ROLE_RATIO:
      cell->number = (column->type == KILN_COLUMN_PERCENT ? 100 : 1)
                     * kiln_function_table_get_ratio (functions, column->index, row,
                                                      !self->analysis->query->no_children);
      break;
    case ROLE_CALLS:
    case ROLE_LOWER_BOUND:
      cell->empty = functions->calls[row] == 0;
      cell->count =
          column->role == ROLE_CALLS ? functions->calls[row] : functions->calls_are_lower_bound;
      cell->note = functions->calls_are_lower_bound ? "≥ " : NULL;
      break;
    case ROLE_PER_CALL:
      cell->number = kiln_function_table_get_cost_per_call (functions, row);
      break;
    case ROLE_FILE:
      cell->text = function->file;
      break;
    case ROLE_LINE:
      *cell = (KilnCell){ function->line == 0, .count = function->line };
      break;
    default:
      get_name_cell (self, row, column, cell);
    }
}

static void
define_event (FunctionRows *self, uint32_t index, KilnRole role)
{
  const KilnAnalysis *analysis = self->functions->columns[index];
  const char *event = analysis->measure->name;
  bool is_self = role == KILN_ROLE_SELF, named = self->functions->n_columns > 1;
  bool shown = is_self || !self->analysis->query->no_children;
  const char *word = is_self ? _ ("Self") : _ ("Inclusive");
  g_autofree char *key =
      g_strconcat (index ? event : "", index ? "/" : "", is_self ? "self_" : "inclusive_", NULL);
  /* Translators: a column title; %s is an event. */
  g_autofree char *title =
      named && is_self ? g_strdup_printf (_ ("%s self"), event) : g_strdup (word);
  g_autofree char *printable = kiln_measure_get_title (analysis->measure, analysis->measures);
  g_autofree char *label = g_strjoin ("\n", word, named ? printable : NULL, NULL);
  g_autofree char *meaning = named ? kiln_explain_event (event, NULL) : NULL;
  g_autofree char *tooltip = g_strjoin (
      "\n\n", kiln_explain_term (is_self ? KILN_TERM_SELF : KILN_TERM_INCLUSIVE), meaning, NULL);

  kiln_table_define (&self->table, KILN_COLUMN_COST, role, key, shown ? title : NULL,
                     shown ? label : NULL, tooltip, index ? PLACE_OTHER_EVENTS : 0, index,
                     analysis->unit, analysis->total);
}

static void
define_function_columns (FunctionRows *self)
{
  const KilnFunctionTable *functions = self->functions;
  bool no_children = self->analysis->query->no_children;
  KilnTable *table = &self->table;

  for (uint32_t i = 0; i < functions->n_columns; i++)
    {
      define_event (self, i, KILN_ROLE_SELF);
      define_event (self, i, KILN_ROLE_INCLUSIVE);
    }
  for (uint32_t i = 0; i < functions->n_ratios; i++)
    {
      const KilnRatio *ratio = &functions->ratios[i];
      g_autofree char *key = g_strconcat (ratio->id, ratio->is_share ? "_percent" : "", NULL);

      kiln_table_define (
          table, ratio->is_share ? KILN_COLUMN_PERCENT : KILN_COLUMN_NUMBER, ROLE_RATIO, key,
          ratio->title, ratio->title,
          no_children
              ? _ ("Worked out from self cost. Empty where there are too few samples.")
              : _ ("Worked out from inclusive cost. Empty where there are too few samples."),
          .index = i);
    }
  if (functions->calls)
    {
      kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_CALLS, "calls",
                         functions->calls_are_lower_bound ? _ ("Calls (at least)") : _ ("Calls"),
                         _ ("Calls"),
                         functions->calls_are_lower_bound
                             ? _ ("How often a probe saw the function being entered. It did not "
                                  "see the whole run, so the true count may be higher.")
                             : _ ("How often a probe saw the function being entered. Empty for "
                                  "functions without a probe."));
      kiln_table_define (table, KILN_COLUMN_AMOUNT, ROLE_PER_CALL, "period_per_call",
                         _ ("Per call"), _ ("Per Call"),
                         _ ("Inclusive cost divided by the number of calls."),
                         .unit = self->analysis->unit);
    }
  kiln_table_define_names (table, _ ("Function"), NULL,
                           functions->n_columns > 1 ? PLACE_FIRST : PLACE_NAME);
  kiln_table_define (table, KILN_COLUMN_FLAG, KILN_ROLE_INLINED, "inlined", _ ("inlined"),
                     _ ("inlined"));
  kiln_table_define (table, KILN_COLUMN_FLAG, KILN_ROLE_RECURSIVE, .label = _ ("recursive"));
  kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_FILE, "file");
  kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_LINE, "line");
  if (functions->calls)
    kiln_table_define (table, KILN_COLUMN_FLAG, ROLE_LOWER_BOUND, "calls_are_lower_bound");
  table->default_role = no_children ? KILN_ROLE_SELF : KILN_ROLE_INCLUSIVE;
}

static int
compare_functions (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnAnalysis *analysis = data;
  uint32_t left = *(const uint32_t *) a, right = *(const uint32_t *) b;
  const KilnFunctionCost *costs = analysis->functions;
  int order = analysis->query->no_children
                  ? 0
                  : kiln_cost_compare (costs[left].inclusive, costs[right].inclusive);

  if (order == 0)
    order = kiln_cost_compare (costs[left].self, costs[right].self);
  return order ? order
               : strcmp (analysis->profile->functions[left].name,
                         analysis->profile->functions[right].name);
}

KilnTable *
kiln_table_new_functions (const KilnAnalysis *analysis,
                          const KilnFunctionTable *functions,
                          const KilnSearch *search)
{
  static const KilnTableFuncs funcs = { get_function_cell, clear, get_function };
  FunctionRows *self = kiln_table_alloc (sizeof *self, &funcs);
  const KilnQuery unlimited = { .no_children = analysis->query->no_children };
  KilnTable *table = &self->table;

  self->analysis = kiln_analysis_ref (analysis);
  self->functions = kiln_function_table_ref (functions);
  define_function_columns (self);
  for (uint32_t i = 0; i < analysis->profile->n_functions; i++)
    {
      const KilnFunctionCost *cost = &analysis->functions[i];
      /* A function whose calls were counted has a row even if no sample hit it. */
      bool counted = functions->calls && functions->calls[i] > 0;

      if (search && !search->functions[i])
        continue;
      if (kiln_query_shows (analysis->query, cost->self, cost->inclusive, analysis->total)
          || (counted && analysis->query->percent_limit == 0))
        g_array_append_val (table->rows, i);
      else
        table->n_hidden +=
            counted || kiln_query_shows (&unlimited, cost->self, cost->inclusive, analysis->total);
    }
  g_array_sort_with_data (table->rows, compare_functions, self->analysis);
  return table;
}

static void
get_edge_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  FunctionRows *self = (FunctionRows *) table;
  const KilnEdge *edge = &self->edges[row];

  if (column->role == ROLE_RELATION)
    cell->text = self->callers ? "caller" : "callee";
  else if (column->role == KILN_ROLE_INCLUSIVE)
    cell->cost = edge->cost;
  else if (column->role == ROLE_SAMPLES)
    cell->count = edge->cost.samples;
  else if (column->type == KILN_COLUMN_FLAG)
    cell->count = column->role == KILN_ROLE_INLINED ? edge->inlined : edge->recursive;
  else
    get_name_cell (self, row, column, cell);
}

KilnTable *
kiln_table_new_edges (const KilnAnalysis *analysis, const KilnNeighbours *neighbours, bool callers)
{
  static const KilnTableFuncs funcs = { get_edge_cell, clear, get_function };
  FunctionRows *self = kiln_table_alloc (sizeof *self, &funcs);
  const KilnEdge *edges = callers ? neighbours->callers : neighbours->callees;
  /* In the table of callers it is the function itself that is inlined, not the one in the row. */
  const char *inlined = callers ? _ ("inlines it") : _ ("inlined");
  KilnTable *table = &self->table;

  self->analysis = kiln_analysis_ref (analysis);
  self->edges = g_new (KilnEdge, analysis->profile->n_functions);
  self->callers = callers;
  for (uint32_t i = 0; i < (callers ? neighbours->n_callers : neighbours->n_callees); i++)
    if (kiln_query_shows (analysis->query, edges[i].cost, edges[i].cost, analysis->total))
      {
        self->edges[edges[i].function] = edges[i];
        g_array_append_vals (table->rows, &edges[i].function, 1);
      }

  table->default_role = KILN_ROLE_INCLUSIVE;
  kiln_table_define (table, KILN_COLUMN_TEXT, ROLE_RELATION, "relation");
  kiln_table_define (table, KILN_COLUMN_COST, KILN_ROLE_INCLUSIVE, "", _ ("Inclusive"),
                     _ ("Inclusive"),
                     _ ("Inclusive: what was spent while this call was on the stack, as a share of "
                        "everything. Recursive calls overlap the others, so the rows can add up to "
                        "more than the function’s own total."),
                     .unit = analysis->unit, .whole = analysis->total);
  kiln_table_define (table, KILN_COLUMN_COUNT, ROLE_SAMPLES, .title = _ ("Samples"));
  kiln_table_define (table, KILN_COLUMN_TEXT, KILN_ROLE_BINARY, "binary", _ ("Binary"));
  kiln_table_define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "name", _ ("Function"),
                     callers ? _ ("Callers") : _ ("Callees"),
                     callers ? _ ("The functions that called the selected one")
                             : _ ("The functions that the selected one called"));
  kiln_table_define (table, KILN_COLUMN_FLAG, KILN_ROLE_INLINED, "inlined", inlined, inlined);
  kiln_table_define (table, KILN_COLUMN_FLAG, KILN_ROLE_RECURSIVE, "recursive", _ ("recursive"),
                     _ ("recursive"));
  return table;
}

/* Its rows are those of the annotation's lines. */
typedef struct
{
  KilnTable table;
  KilnAnnotation *annotation;
} LineRows;

static void
get_line_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  const KilnAnnotation *annotation = ((LineRows *) table)->annotation;
  const KilnLine *line = &annotation->lines[row];

  if (column->role != KILN_ROLE_NAME)
    {
      cell->cost = kiln_annotation_get_line_heat (annotation, line);
      return;
    }

  g_autofree char *code = line->source->state == KILN_SOURCE_FOUND
                              ? kiln_source_get_line (line->source, line->number)
                              : NULL;
  cell->text = kiln_table_hold_text (
      table, code ? g_strdup_printf ("%u:  %s", line->number, g_strchug (code))
                  : kiln_format_line (line->source->path, line->number));
  cell->note = line->source->state == KILN_SOURCE_CHANGED ? _ ("source has changed") : NULL;
}

static void
clear_lines (KilnTable *table)
{
  kiln_annotation_unref (((LineRows *) table)->annotation);
}

static uint32_t
get_line_function (KilnTable *table, uint32_t row)
{
  return ((LineRows *) table)->annotation->function;
}

static uint64_t
get_line_address (KilnTable *table, uint32_t row)
{
  const KilnAnnotation *annotation = ((LineRows *) table)->annotation;

  return annotation->instructions[annotation->lines[row].instruction].address;
}

KilnTable *
kiln_table_new_lines (const KilnAnnotation *annotation)
{
  static const KilnTableFuncs funcs = { get_line_cell, clear_lines, get_line_function,
                                        get_line_address };
  LineRows *self = kiln_table_alloc (sizeof *self, &funcs);
  const KilnAnalysis *analysis = annotation->analysis;
  bool only_self = analysis->query->no_children;
  KilnTable *table = &self->table;

  self->annotation = kiln_annotation_ref (annotation);
  g_array_unref (table->rows);
  table->rows = kiln_annotation_rank (annotation, true);
  table->default_role = KILN_ROLE_INCLUSIVE;
  kiln_table_define (table, KILN_COLUMN_COST, KILN_ROLE_INCLUSIVE,
                     .label = only_self ? _ ("Self") : _ ("Inclusive"),
                     only_self ? _ ("Self: what was spent in the line and the code inlined there, "
                                    "as a share of everything")
                               : _ ("Inclusive: what was spent in the line and in everything that "
                                    "it called, as a share of everything"),
                     .unit = analysis->unit, .whole = analysis->total);
  kiln_table_define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME, .label = _ ("Line"),
                     _ ("Double-click a line to see it in its source"));
  return table;
}
