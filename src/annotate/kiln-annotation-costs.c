#include "analysis/kiln-result-private.h"
#include "annotate/kiln-annotation-private.h"

#define LOOKAHEAD 16

/* An instruction of the function on a stack, and what it had called there. */
typedef struct
{
  uint32_t instruction;
  uint32_t callee; /* KILN_NONE where the stack ends */
  uint64_t samples;
} Call;

/* A call below a list of others, each named once. However deep the function recurs, there are thus
 * only a few visits. They form a forest. */
typedef struct
{
  uint32_t call;
  uint32_t parent, first_child, next;
  bool repeats;  /* one of its ancestors is the same call; then it has no children */
  KilnCost cost; /* of all samples that pass through it */
} Visit;

typedef struct
{
  GArray *calls, *visits;
  KilnIdMap known_calls, known_visits;
  uint32_t root;
} Forest;

/* Returns: the visit of @instruction, on its way to @callee, after the visit @last. */
static uint32_t
visit (Forest *forest, uint32_t last, uint32_t instruction, uint32_t callee)
{
  Visit *visits = (Visit *) forest->visits->data;
  uint32_t parent = last != KILN_NONE && visits[last].repeats ? visits[last].parent : last;
  uint32_t call =
      kiln_id_map_intern (&forest->known_calls, instruction, callee, forest->calls->len);
  uint32_t id = kiln_id_map_intern (&forest->known_visits, call, parent, forest->visits->len);

  if (id < forest->visits->len)
    return id;
  if (call == forest->calls->len)
    g_array_append_vals (forest->calls, &(Call){ instruction, callee }, 1);

  uint32_t *first = parent == KILN_NONE ? &forest->root : &visits[parent].first_child;
  Visit added = { call, parent, KILN_NONE, *first };

  for (uint32_t above = parent; above != KILN_NONE && !added.repeats; above = visits[above].parent)
    added.repeats = visits[above].call == call;
  *first = id;
  g_array_append_val (forest->visits, added);
  return id;
}

/* How many visits on the way down are at each instruction and line. */
typedef struct
{
  uint32_t *instructions;
  uint32_t *lines;
} Open;

static void
enter (KilnAnnotation *self, const Open *open, uint32_t row, KilnCost cost)
{
  KilnInstruction *instruction = &self->instructions[row];

  if (open->instructions[row]++ == 0)
    kiln_cost_add (&instruction->cost.inclusive, cost);
  for (uint32_t line = instruction->line; line != KILN_NONE; line = self->lines[line].parent)
    if (open->lines[line]++ == 0)
      kiln_cost_add (&self->lines[line].cost.inclusive, cost);
}

static void
leave (const KilnAnnotation *self, const Open *open, uint32_t row)
{
  open->instructions[row]--;
  for (uint32_t line = self->instructions[row].line; line != KILN_NONE;
       line = self->lines[line].parent)
    open->lines[line]--;
}

static void
add_inclusive (KilnAnnotation *self, const Forest *forest)
{
  g_autofree uint32_t *counts = g_new0 (uint32_t, self->n_instructions + self->n_lines);
  Open open = { counts, counts + self->n_instructions };
  Visit *visits = (Visit *) forest->visits->data;
  Call *calls = (Call *) forest->calls->data;

  for (uint32_t i = forest->visits->len; i-- > 0;)
    {
      kiln_cost_add (visits[i].parent == KILN_NONE ? &self->total.inclusive
                                                   : &visits[visits[i].parent].cost,
                     visits[i].cost);
      calls[visits[i].call].samples += visits[i].repeats ? 0 : visits[i].cost.samples;
    }
  for (uint32_t i = forest->root; i != KILN_NONE;)
    {
      enter (self, &open, calls[visits[i].call].instruction, visits[i].cost);
      if (visits[i].first_child != KILN_NONE)
        {
          i = visits[i].first_child;
          continue;
        }
      for (leave (self, &open, calls[visits[i].call].instruction);
           visits[i].next == KILN_NONE && visits[i].parent != KILN_NONE;
           leave (self, &open, calls[visits[i].call].instruction))
        i = visits[i].parent;
      i = visits[i].next;
    }
}

static void
find_callees (KilnAnnotation *self, const GArray *calls)
{
  g_autofree uint64_t *heaviest = g_new0 (uint64_t, self->n_instructions);

  for (uint32_t i = 0; i < calls->len; i++)
    {
      const Call *call = &g_array_index (calls, Call, i);
      KilnInstruction *instruction = &self->instructions[call->instruction];

      if (call->callee != KILN_NONE && instruction->flow == KILN_FLOW_CALL
          && call->samples > heaviest[call->instruction])
        {
          heaviest[call->instruction] = call->samples;
          instruction->callee = call->callee;
        }
    }
}

/* What a stack has of the function: the last visit above its top, and the instruction at its top.
 */
typedef struct
{
  uint32_t visit, instruction;
} Top;

/* Returns: (transfer full): one per stack. */
static Top *
follow_stacks (const KilnAnalysis *analysis, const uint32_t *rows, Forest *forest)
{
  const KilnProfile *profile = analysis->profile;
  const KilnStack *stacks = profile->stacks;
  Top *tops = kiln_rows_new (Top, profile->n_stacks);

  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      Top top =
          stacks[i].parent == KILN_NONE ? (Top){ KILN_NONE, KILN_NONE } : tops[stacks[i].parent];

      if (i + LOOKAHEAD < profile->n_stacks && stacks[i + LOOKAHEAD].parent < i)
        __builtin_prefetch (&tops[stacks[i + LOOKAHEAD].parent]);
      if (top.instruction != KILN_NONE)
        top.visit = visit (forest, top.visit, top.instruction,
                           kiln_analysis_get_called_function (analysis, stacks[i].address));
      tops[i] = (Top){ top.visit, rows[stacks[i].address] };
    }
  return tops;
}

/* Merging and "own code" make the cost of some callees the function's self cost. It belongs to the
 * call or inlined code that it came through, and to the function's own line there.
 * Returns: (transfer full): per instruction, the self cost that is to skip its inlined lines. */
static KilnCost *
add_samples (KilnAnnotation *self, const Top *tops, Forest *forest)
{
  const KilnAnalysis *analysis = self->analysis;
  const KilnProfile *profile = analysis->profile;
  KilnCost *charged = g_new0 (KilnCost, self->n_instructions);

  for (uint32_t i = analysis->filter.first_sample; i < analysis->filter.end_sample; i++)
    {
      Top top = tops[profile->samples[i].stack];
      KilnCost cost = { kiln_profile_get_count (profile, i) };

      if (i + LOOKAHEAD < profile->n_samples)
        __builtin_prefetch (&tops[profile->samples[i + LOOKAHEAD].stack]);
      if ((top.visit == KILN_NONE && top.instruction == KILN_NONE)
          || !kiln_analysis_weigh (analysis, &profile->samples[i], &cost.period))
        continue;
      if (top.instruction != KILN_NONE)
        top.visit = visit (forest, top.visit, top.instruction, KILN_NONE);

      Visit *last = &g_array_index (forest->visits, Visit, top.visit);
      uint32_t row = g_array_index (forest->calls, Call, last->call).instruction;
      bool is_merged =
          analysis->query->transforms->len > 0
          && kiln_key_function (analysis->tree->nodes[kiln_analysis_get_node (analysis, i)].key)
                 == self->function;

      kiln_cost_add (&last->cost, cost);
      if (is_merged)
        kiln_cost_add (&charged[row], cost);
      if (is_merged || top.instruction != KILN_NONE)
        kiln_cost_add (&self->instructions[row].cost.self, cost);
    }
  return charged;
}

static void
add_self_to_lines (KilnAnnotation *self, const KilnCost *charged)
{
  for (uint32_t i = 0; i < self->n_instructions; i++)
    {
      const KilnInstruction *instruction = &self->instructions[i];
      KilnCost rest = { instruction->cost.self.samples - charged[i].samples,
                        instruction->cost.self.period - charged[i].period };

      kiln_cost_add (&self->total.self, instruction->cost.self);
      for (uint32_t row = instruction->line; row != KILN_NONE; row = self->lines[row].parent)
        {
          KilnLine *line = &self->lines[row];

          kiln_cost_add (row == instruction->line ? &line->cost.self : &line->inlined, rest);
          if (line->parent == KILN_NONE)
            kiln_cost_add (&line->cost.self, charged[i]);
          if (line->instruction == KILN_NONE
              || kiln_cost_compare (
                     kiln_annotation_get_heat (self, &instruction->cost),
                     kiln_annotation_get_heat (self, &self->instructions[line->instruction].cost))
                     < 0)
            line->instruction = i;
        }
    }
}

void
kiln_annotation_add_costs (KilnAnnotation *self, const uint32_t *rows)
{
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  Forest forest = { calls, visits, .root = KILN_NONE };
  g_autofree Top *tops = follow_stacks (self->analysis, rows, &forest);
  g_autofree KilnCost *charged = add_samples (self, tops, &forest);

  add_inclusive (self, &forest);
  add_self_to_lines (self, charged);
  find_callees (self, calls);
  kiln_id_map_clear (&forest.known_calls);
  kiln_id_map_clear (&forest.known_visits);
}

KilnCost
kiln_annotation_get_whole (const KilnAnnotation *self, KilnPercentType type)
{
  return type.global ? self->analysis->total : kiln_annotation_get_heat (self, &self->total);
}

KilnCost
kiln_annotation_get_heat (const KilnAnnotation *self, const KilnCodeCost *cost)
{
  return self->analysis->query->no_children ? cost->self : cost->inclusive;
}

KilnCost
kiln_annotation_get_line_heat (const KilnAnnotation *self, const KilnLine *line)
{
  KilnCodeCost cost = line->cost;

  kiln_cost_add (&cost.self, line->inlined);
  return kiln_annotation_get_heat (self, &cost);
}

static int
compare_heats (gconstpointer a, gconstpointer b, gpointer data)
{
  const KilnCost *heats = data;

  return kiln_cost_compare (heats[*(const uint32_t *) a], heats[*(const uint32_t *) b]);
}

GArray *
kiln_annotation_rank (const KilnAnnotation *self, bool lines)
{
  uint32_t n = lines ? self->n_lines : self->n_instructions;
  g_autofree KilnCost *heats = g_new0 (KilnCost, n);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (uint32_t));

  for (uint32_t i = 0; i < n; i = lines ? self->lines[i].end : i + 1)
    {
      heats[i] = lines ? kiln_annotation_get_line_heat (self, &self->lines[i])
                       : kiln_annotation_get_heat (self, &self->instructions[i].cost);
      /* A call of the function itself only repeats the cost of its other lines. */
      uint32_t row = lines ? self->lines[i].instruction : i;
      if (row != KILN_NONE && self->instructions[row].callee == self->function)
        heats[i] = lines ? self->lines[i].cost.self : self->instructions[i].cost.self;
      if (heats[i].samples > 0)
        g_array_append_val (rows, i);
    }
  g_array_sort_with_data (rows, compare_heats, heats);
  return rows;
}

uint32_t
kiln_annotation_choose_function (const KilnAnalysis *analysis)
{
  const KilnProfile *profile = analysis->profile;
  uint32_t best = KILN_NONE;
  bool best_has_code = false;

  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];
      bool has_code = !function->is_catch_all
                      && (profile->binaries[function->binary].code_path
                          || (function->language != KILN_LANGUAGE_NATIVE && function->file));

      if (analysis->functions[i].self.samples > 0
          && (best == KILN_NONE || has_code > best_has_code
              || (has_code == best_has_code
                  && kiln_cost_compare (analysis->functions[i].self, analysis->functions[best].self)
                         < 0)))
        {
          best = i;
          best_has_code = has_code;
        }
    }
  return best;
}
