#include "analysis/kiln-result-private.h"
#include "annotate/kiln-annotation-private.h"

/* A stack whose top address is in the function. Visits form a forest, as the function recurs. */
typedef struct
{
  uint32_t instruction;
  uint32_t parent, first_child, next;
  KilnCost cost; /* of all samples that pass through it */
} Visit;

/* How many visits on the way down are at each instruction and line. */
typedef struct
{
  uint32_t *instructions;
  uint32_t *lines;
} Open;

static void
enter (KilnAnnotation *self, const Open *open, const Visit *visit)
{
  KilnInstruction *instruction = &self->instructions[visit->instruction];

  if (open->instructions[visit->instruction]++ == 0)
    kiln_cost_add (&instruction->cost.inclusive, visit->cost);
  for (uint32_t line = instruction->line; line != KILN_NONE; line = self->lines[line].parent)
    if (open->lines[line]++ == 0)
      kiln_cost_add (&self->lines[line].cost.inclusive, visit->cost);
}

static void
leave (const KilnAnnotation *self, const Open *open, const Visit *visit)
{
  open->instructions[visit->instruction]--;
  for (uint32_t line = self->instructions[visit->instruction].line; line != KILN_NONE;
       line = self->lines[line].parent)
    open->lines[line]--;
}

static void
add_inclusive (KilnAnnotation *self, const Visit *visits, uint32_t root)
{
  g_autofree uint32_t *counts = g_new0 (uint32_t, self->n_instructions + self->n_lines);
  Open open = { counts, counts + self->n_instructions };

  for (uint32_t i = root; i != KILN_NONE;)
    {
      enter (self, &open, &visits[i]);
      if (visits[i].parent == KILN_NONE)
        kiln_cost_add (&self->total.inclusive, visits[i].cost);
      if (visits[i].first_child != KILN_NONE)
        {
          i = visits[i].first_child;
          continue;
        }
      for (leave (self, &open, &visits[i]);
           visits[i].next == KILN_NONE && visits[i].parent != KILN_NONE;
           leave (self, &open, &visits[i]))
        i = visits[i].parent;
      i = visits[i].next;
    }
}

static void
find_callees (KilnAnnotation *self, const uint32_t *rows, const KilnCost *through)
{
  const KilnProfile *profile = self->analysis->profile;
  g_autofree uint64_t *heaviest = g_new0 (uint64_t, self->n_instructions);
  g_autoptr (GArray) sums = g_array_new (FALSE, TRUE, sizeof (uint64_t));
  g_auto (KilnIdMap) known = { 0 };

  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      const KilnStack *stack = &profile->stacks[i];
      uint32_t row =
          stack->parent == KILN_NONE ? KILN_NONE : rows[profile->stacks[stack->parent].address];

      if (row == KILN_NONE || through[i].samples == 0
          || self->instructions[row].flow != KILN_FLOW_CALL)
        continue;
      uint32_t callee = kiln_analysis_get_called_function (self->analysis, stack->address);
      uint32_t id = kiln_id_map_intern (&known, row, callee, sums->len);
      g_array_set_size (sums, known.used);
      if ((g_array_index (sums, uint64_t, id) += through[i].samples) > heaviest[row])
        {
          heaviest[row] = g_array_index (sums, uint64_t, id);
          self->instructions[row].callee = callee;
        }
    }
}

/* Merging and "own code" make the cost of some callees the function's self cost. It belongs to the
 * call or inlined code that it came through, and to the function's own line there.
 * Returns: (transfer full): per instruction, the self cost that is to skip its inlined lines. */
static KilnCost *
charge_merged (KilnAnnotation *self,
               const uint32_t *rows,
               const uint32_t *nearest,
               const Visit *visits)
{
  const KilnAnalysis *analysis = self->analysis;
  KilnCost *charged = g_new0 (KilnCost, self->n_instructions);

  g_autofree KilnCost *own = analysis->query->transforms->len > 0
                                 ? kiln_analysis_sum_stacks (analysis, self->function)
                                 : NULL;

  for (uint32_t i = 0; own && i < analysis->profile->n_stacks; i++)
    {
      if (own[i].samples == 0 || nearest[i] == KILN_NONE)
        continue;
      uint32_t row = visits[nearest[i]].instruction;
      kiln_cost_add (&charged[row], own[i]);
      if (rows[analysis->profile->stacks[i].address] == KILN_NONE)
        kiln_cost_add (&self->instructions[row].cost.self, own[i]);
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
  const KilnProfile *profile = self->analysis->profile;
  g_autofree KilnCost *through = kiln_analysis_sum_stacks (self->analysis, KILN_NONE);
  g_autofree uint32_t *nearest =
      kiln_ids_new (profile->n_stacks); /* the visit at or above a stack */
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  uint32_t root = KILN_NONE;

  for (uint32_t i = 0; i < profile->n_stacks; i++)
    if (through[i].samples > 0 && rows[profile->stacks[i].address] != KILN_NONE)
      kiln_cost_add (&self->instructions[rows[profile->stacks[i].address]].cost.self, through[i]);
  for (uint32_t i = profile->n_stacks; i-- > 0;)
    if (profile->stacks[i].parent != KILN_NONE)
      kiln_cost_add (&through[profile->stacks[i].parent], through[i]);
  for (uint32_t i = 0; i < profile->n_stacks; i++)
    {
      const KilnStack *stack = &profile->stacks[i];
      uint32_t row = rows[stack->address];

      nearest[i] = stack->parent == KILN_NONE ? KILN_NONE : nearest[stack->parent];
      if (row == KILN_NONE || through[i].samples == 0)
        continue;
      uint32_t *first =
          nearest[i] == KILN_NONE ? &root : &g_array_index (visits, Visit, nearest[i]).first_child;
      Visit visit = { row, nearest[i], KILN_NONE, *first, through[i] };
      *first = nearest[i] = visits->len;
      g_array_append_val (visits, visit);
    }
  add_inclusive (self, (Visit *) visits->data, root);

  g_autofree KilnCost *charged = charge_merged (self, rows, nearest, (Visit *) visits->data);
  add_self_to_lines (self, charged);
  find_callees (self, rows, through);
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
      bool has_code = !profile->functions[i].unnamed
                      && profile->binaries[profile->functions[i].binary].code_path;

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
