#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "annotate/kiln-annotation.h"
#include "cli/kiln-cli-code.h"

/* A longer listing is cut down to the rows near a cost, unless all are asked for. */
#define SHORT_LISTING 80
#define CONTEXT_ROWS 3
#define LEAST_INLINED_PERCENT 2

typedef struct
{
  KilnCli *cli;
  const KilnAnnotation *annotation;
  KilnPercentType type;
} Listing;

static double
get_percent (const Listing *listing, const KilnCodeCost *cost, bool inclusive)
{
  return kiln_percent_type_divide (listing->type, inclusive ? cost->inclusive : cost->self,
                                   kiln_annotation_get_whole (listing->annotation, listing->type));
}

static const KilnCodeCost *
get_cost (const Listing *listing, bool lines, uint32_t row)
{
  return lines ? &listing->annotation->lines[row].cost
               : &listing->annotation->instructions[row].cost;
}

/* Returns: (transfer full): per row, whether it is printed. */
static bool *
choose_rows (const Listing *listing, bool lines, uint32_t n_rows)
{
  const KilnCli *cli = listing->cli;
  bool abridged = cli->format == KILN_FORMAT_TEXT && cli->max_rows != 0 && n_rows > SHORT_LISTING;
  uint32_t context = abridged && cli->query->percent_limit == 0 ? CONTEXT_ROWS : 0;
  bool *shown = g_new0 (bool, n_rows);

  for (uint32_t i = 0; i < n_rows; i++)
    {
      const KilnCodeCost *cost = get_cost (listing, lines, i);

      if (get_percent (listing, cost, !cli->query->no_children) >= cli->query->percent_limit
          && (!abridged || cost->inclusive.samples > 0))
        for (uint32_t j = i - MIN (i, context); j <= i + context && j < n_rows; j++)
          shown[j] = true;
    }
  return shown;
}

static KilnTable *
new_text_table (const Listing *listing, bool lines)
{
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_PERCENT, NULL, _ ("Self"));
  kiln_table_add_column (table, KILN_COLUMN_PERCENT, NULL,
                         listing->cli->query->no_children ? NULL : _ ("Inclusive"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL,
                         listing->annotation->n_lines ? _ ("Line") : NULL);
  kiln_table_add_column (table, KILN_COLUMN_ADDRESS, NULL, lines ? NULL : _ ("Address"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, lines ? _ ("Source") : _ ("Assembly"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL,
                         !lines && listing->annotation->jumps ? _ ("Branches") : NULL);
  return table;
}

static void
put_heading (KilnTable *table, const char *text)
{
  for (int i = 0; i < 4; i++)
    kiln_table_put_empty (table);
  kiln_table_put_text (table, text);
  kiln_table_put_empty (table);
}

static void
put_shares_and_line (const Listing *listing,
                     KilnTable *table,
                     const KilnCodeCost *cost,
                     uint32_t row)
{
  const KilnLine *line = row == KILN_NONE ? NULL : &listing->annotation->lines[row];
  g_autofree char *place = line ? kiln_format_line (line->source->path, line->number) : NULL;

  kiln_table_put_number (table, cost->self.samples ? get_percent (listing, cost, false) : NAN);
  kiln_table_put_number (table, cost->inclusive.samples ? get_percent (listing, cost, true) : NAN);
  kiln_table_put_text (table, place);
}

static void
put_line (const Listing *listing, KilnTable *table, uint32_t row)
{
  const KilnLine *line = &listing->annotation->lines[row];
  g_autofree char *code = kiln_source_get_line (line->source, line->number);
  g_autofree char *name = line->function ? kiln_name_shorten (line->function) : NULL;
  g_autofree char *text = name ? g_strdup_printf ("%*s↳ %s: %s", 2 * (int) line->depth, "", name,
                                                  code ? g_strchug (code) : "")
                               : NULL;

  put_shares_and_line (listing, table, &line->cost, row);
  kiln_table_put_empty (table);
  kiln_table_put_text (table, text ? text : code);
  kiln_table_put_empty (table);
}

static void
put_instruction (const Listing *listing, KilnTable *table, uint32_t row)
{
  const KilnInstruction *instruction = &listing->annotation->instructions[row];
  g_autofree char *code = kiln_format_instruction (instruction->text, instruction->target_name);
  g_autofree char *figures = kiln_annotation_describe_jump (listing->annotation, row);
  const char *arrow = instruction->target_row == KILN_NONE ? " "
                      : instruction->target_row <= row     ? "↑"
                                                           : "↓";
  g_autofree char *text = g_strjoin (" ", arrow, code, NULL);

  put_shares_and_line (listing, table, &instruction->cost, instruction->line);
  kiln_table_put_count (table, instruction->address);
  kiln_table_put_text (table, text);
  kiln_table_put_text (table, figures);
}

static void
print_text (const Listing *listing, bool lines)
{
  const KilnAnnotation *annotation = listing->annotation;
  uint32_t n_rows = lines ? annotation->n_lines : annotation->n_instructions;
  g_autofree bool *shown = choose_rows (listing, lines, n_rows);
  KilnTable *table = new_text_table (listing, lines);
  const char *heading = NULL, *last_heading = NULL;

  for (uint32_t i = 0; i < n_rows; i++)
    {
      if (!lines && annotation->instructions[i].heading)
        heading = annotation->instructions[i].heading;
      if (lines && annotation->lines[i].depth > 0
          && kiln_cost_percent (annotation->lines[i].cost.inclusive, annotation->total.inclusive)
                 < LEAST_INLINED_PERCENT
          && listing->cli->max_rows != 0)
        continue;
      if (!shown[i])
        continue;
      if (heading != last_heading)
        {
          g_autofree char *name = kiln_name_shorten (heading);
          g_autofree char *label = g_strconcat (name, ":", NULL);

          put_heading (table, label);
          last_heading = heading;
        }
      else if (i > 0 && (!shown[i - 1] || (!lines && annotation->instructions[i].heading)))
        put_heading (table, "  ⋮");
      (lines ? put_line : put_instruction) (listing, table, i);
    }
  if (n_rows > 0)
    kiln_cli_print_gap (listing->cli);
  kiln_cli_print_table (listing->cli, NULL, table, 0);
}

/* Lines and instructions have the same columns, so that they make one CSV table. */
static KilnTable *
new_data_table (void)
{
  static const struct
  {
    KilnColumnType type;
    const char *key;
  } columns[] = {
    { KILN_COLUMN_TEXT, "kind" },
    { KILN_COLUMN_ADDRESS, "address" },
    { KILN_COLUMN_TEXT, "text" },
    { KILN_COLUMN_TEXT, "file" },
    { KILN_COLUMN_COUNT, "line" },
    { KILN_COLUMN_COUNT, "inline_depth" },
    { KILN_COLUMN_TEXT, "inlined_function" },
    { KILN_COLUMN_COUNT, "self_samples" },
    { KILN_COLUMN_COUNT, "self_period" },
    { KILN_COLUMN_COUNT, "inclusive_samples" },
    { KILN_COLUMN_COUNT, "inclusive_period" },
    { KILN_COLUMN_NUMBER, "percent" },
    { KILN_COLUMN_NUMBER, "self_percent" },
    { KILN_COLUMN_NUMBER, "inclusive_percent" },
    { KILN_COLUMN_TEXT, "target_function" },
    { KILN_COLUMN_NUMBER, "taken_percent" },
    { KILN_COLUMN_NUMBER, "mispredicted_percent" },
    { KILN_COLUMN_NUMBER, "cycles" },
    { KILN_COLUMN_NUMBER, "ipc" },
  };
  KilnTable *table = kiln_table_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
    kiln_table_add_column (table, columns[i].type, columns[i].key, NULL);
  return table;
}

static void
put_data (const Listing *listing, KilnTable *table, bool lines, uint32_t row)
{
  const KilnAnnotation *annotation = listing->annotation;
  const KilnInstruction *instruction = lines ? NULL : &annotation->instructions[row];
  uint32_t line_row = lines ? row : instruction->line;
  const KilnLine *line = line_row == KILN_NONE ? &(KilnLine){ 0 } : &annotation->lines[line_row];
  const KilnCodeCost *cost = get_cost (listing, lines, row);
  g_autofree char *source = lines ? kiln_source_get_line (line->source, line->number) : NULL;

  kiln_table_put_text (table, lines ? "line" : "instruction");
  if (lines)
    kiln_table_put_empty (table);
  else
    kiln_table_put_count (table, instruction->address);
  kiln_table_put_text (table, !lines ? instruction->text : source ? source : "");
  kiln_table_put_text (table, line->source ? line->source->path : "");
  kiln_table_put_count (table, line->number);
  kiln_table_put_count (table, line->depth);
  kiln_table_put_text (table, line->function);
  kiln_table_put_count (table, cost->self.samples);
  kiln_table_put_count (table, cost->self.period);
  kiln_table_put_count (table, cost->inclusive.samples);
  kiln_table_put_count (table, cost->inclusive.period);
  kiln_table_put_number (table, kiln_percent_type_divide (listing->type, cost->self,
                                                          listing->type.global
                                                              ? annotation->analysis->total
                                                              : annotation->total.self));
  kiln_table_put_number (table, get_percent (listing, cost, false));
  kiln_table_put_number (table, get_percent (listing, cost, true));
  kiln_table_put_text (table, lines ? NULL : instruction->target_name);
  for (int i = 0; i < KILN_N_JUMP_FIGURES; i++)
    kiln_table_put_number (table,
                           lines ? NAN : kiln_annotation_get_jump_figure (annotation, row, i));
}

static void
print_data (const Listing *listing, bool lines)
{
  uint32_t n_rows = lines ? listing->annotation->n_lines : listing->annotation->n_instructions;
  g_autofree bool *shown = choose_rows (listing, lines, n_rows);
  KilnTable *table = new_data_table ();

  for (uint32_t i = 0; i < n_rows; i++)
    if (shown[i])
      put_data (listing, table, lines, i);
  kiln_cli_print_table (listing->cli, lines ? "lines" : "instructions", table, 0);
}

static void
print_sources (KilnCli *cli, const KilnAnnotation *annotation)
{
  static const char *const states[] = { [KILN_SOURCE_FOUND] = "found",
                                        [KILN_SOURCE_CHANGED] = "changed",
                                        [KILN_SOURCE_UNVERIFIED] = "unverified",
                                        [KILN_SOURCE_MISSING] = "missing" };
  const KilnSource *worst = kiln_annotation_find_doubtful_source (annotation);
  g_autofree char *problem = worst ? kiln_source_describe_problem (worst) : NULL;

  if (worst && cli->format == KILN_FORMAT_TEXT)
    kiln_cli_print (cli, "%s", problem);
  else if (worst)
    g_printerr ("%s\n", problem);
  if (worst && worst->state == KILN_SOURCE_MISSING)
    kiln_cli_print (cli, _ ("If it has moved, use --source-map OLD=NEW."));
  if (cli->format != KILN_FORMAT_JSON)
    return;
  kiln_json_open (&cli->json, "sources", '[');
  for (uint32_t i = 0; i < annotation->sources->len; i++)
    {
      const KilnSource *source = annotation->sources->pdata[i];

      kiln_json_open (&cli->json, NULL, '{');
      kiln_json_text (&cli->json, "file", source->path);
      kiln_json_text (&cli->json, "found", source->found_path);
      kiln_json_text (&cli->json, "state", states[source->state]);
      kiln_json_close (&cli->json, '}');
    }
  kiln_json_close (&cli->json, ']');
}

static void
print_header (const Listing *listing)
{
  KilnCli *cli = listing->cli;
  const KilnAnnotation *annotation = listing->annotation;
  g_autofree char *whole = kiln_annotation_format_whole (annotation, listing->type);
  const char *hint = kiln_annotation_get_skid_hint (annotation);

  kiln_cli_print_totals (cli);
  kiln_cli_print_function_keys (cli, annotation->function);
  kiln_cli_print (cli, "%s", cli->profile->functions[annotation->function].name);
  if (cli->format == KILN_FORMAT_JSON)
    kiln_json_text (&cli->json, "percent_type", kiln_percent_type_get_name (listing->type));
  kiln_cli_print (cli,
                  listing->type.global ? _ ("Shares are of the total: %s.")
                  : cli->query->no_children
                      ? _ ("Shares are of the function without its calls: %s.")
                      : _ ("Shares are of the function with its calls: %s."),
                  whole);
  if (hint)
    kiln_cli_print (cli, "%s", hint);
  print_sources (cli, annotation);
}

bool
kiln_command_annotate (KilnCli *cli, GError **error)
{
  g_autofree char *type_name = NULL;
  g_autofree char *syntax_name = NULL;
  const GOptionEntry entries[] = {
    { "percent-type", 0, 0, G_OPTION_ARG_STRING, &type_name,
      N_ ("local-period, local-hits, global-period or global-hits"), N_ ("TYPE") },
    KILN_CLI_SYNTAX_ENTRY (syntax_name),
    G_OPTION_ENTRY_NULL,
  };
  Listing listing = { cli };
  KilnSyntax syntax;

  if (!kiln_cli_parse (cli, entries, KILN_CLI_NEEDS_OPERAND, error)
      || !kiln_cli_parse_syntax (syntax_name, &syntax, error))
    return false;
  if (type_name && !kiln_percent_type_parse (type_name, &listing.type))
    return kiln_cli_misused (error, _ ("There is no percent type “%s”. Use one of: %s"), type_name,
                             "local-period, local-hits, global-period, global-hits");

  uint32_t function =
      kiln_cli_analyse (cli, true, error) ? kiln_cli_find_function (cli, error) : KILN_NONE;
  if (function == KILN_NONE)
    return false;

  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (cli->profile, &cli->load_options.paths);
  g_autoptr (KilnAnnotation) annotation =
      kiln_annotation_new (codebase, cli->analysis, function, syntax, NULL, error);
  if (!annotation || !kiln_cli_begin (cli, error))
    return false;

  void (*print) (const Listing *, bool) = cli->format == KILN_FORMAT_TEXT ? print_text : print_data;
  listing.annotation = annotation;
  print_header (&listing);
  print (&listing, true);
  if (!annotation->lacks_code)
    print (&listing, false);
  if (cli->max_rows != 0 && annotation->n_instructions > SHORT_LISTING)
    {
      kiln_cli_print_gap (cli);
      kiln_cli_print (cli, _ ("Cheap code is left out; --rows 0 shows all."));
    }
  return true;
}
