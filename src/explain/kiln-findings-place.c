/* Where a finding is: its function and line, or for a flat profile the subsystems. */
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-findings-private.h"

/* Only the heaviest shares of a finding have their lines looked up. */
#define MAX_LINES 64
#define MAX_SUBSYSTEMS 6

typedef struct
{
  const KilnOrigin *origin;
  uint64_t period;
  const char *file;
  uint32_t line;
} Place;

static int
compare_places (gconstpointer a, gconstpointer b)
{
  uint64_t left = ((const Place *) a)->period, right = ((const Place *) b)->period;

  return (left < right) - (left > right);
}

/* Finds the line of the origin's own function, not that of what is inlined there. */
static void
find_line (KilnCodebase *codebase, Place *place)
{
  const KilnProfile *profile = codebase->profile;
  const KilnAddress *address = &profile->addresses[place->origin->address];
  uint32_t level = 0;

  if (profile->binaries[address->binary].found != KILN_FOUND_DEBUG_INFO
      || (address->inferred && address->symbol_offset == 0))
    return;
  for (uint32_t frame = address->frame; profile->frames[frame].function != place->origin->function;
       frame = profile->frames[frame].host)
    level++;
  if (level == 0)
    {
      place->file = kiln_codebase_find_line (codebase, place->origin->address, &place->line);
      return;
    }

  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (codebase);
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (KilnScope));
  const KilnCode *code = kiln_codebase_open (codebase, address->binary, NULL);
  if (code)
    kiln_symbolizer_get_scopes (code->symbolizer, address->address, scopes);
  if (level < scopes->len)
    {
      place->file = g_array_index (scopes, KilnScope, scopes->len - level).call_file;
      place->line = g_array_index (scopes, KilnScope, scopes->len - level).call_line;
    }
}

/* Returns: the heaviest place of the line that costs most. */
static const Place *
choose_place (KilnCodebase *codebase, GArray *array)
{
  Place *places = (Place *) array->data, *best = places;
  uint32_t n_places = MIN (array->len, MAX_LINES);
  uint64_t greatest = 0;

  g_array_sort (array, compare_places);
  for (uint32_t i = 0; i < n_places; i++)
    if (codebase && places[i].origin->function != KILN_NONE)
      find_line (codebase, &places[i]);
  for (uint32_t i = 0; i < n_places; i++)
    {
      uint64_t sum = 0;

      for (uint32_t j = i; j < n_places && places[i].file && places[i].line; j++)
        if (places[j].line == places[i].line && g_strcmp0 (places[j].file, places[i].file) == 0)
          sum += places[j].period;
      if (sum > greatest)
        {
          greatest = sum;
          best = &places[i];
        }
    }
  return best;
}

static void
read_line (KilnOwnedFindings *self,
           KilnCodebase *codebase,
           KilnFinding *finding,
           const Place *place)
{
  const KilnFunction *function = &codebase->profile->functions[finding->function];
  const KilnAddress *address = &codebase->profile->addresses[place->origin->address];
  bool has_line = place->file && place->line;

  finding->address = address->address;
  finding->line = has_line ? place->line : function->line;
  if (!has_line && !function->file)
    return;
  finding->file = kiln_findings_keep (self, g_strdup (has_line ? place->file : function->file));

  KilnSource *source =
      kiln_source_new (codebase, address->binary, address->address, finding->file, NULL);
  g_ptr_array_add (self->sources, source);
  /* The top level of a script has no line that defines it. */
  if (!has_line && function->name[0] == '<' && finding->line <= 1)
    finding->line = 0;
  else if (source->state == KILN_SOURCE_FOUND || source->state == KILN_SOURCE_UNVERIFIED)
    {
      if (!finding->line)
        finding->line = kiln_source_find_definition (source, function);

      char *code = kiln_source_get_line (source, finding->line);
      finding->source = code ? source : NULL;
      finding->code =
          code ? kiln_findings_keep (self, kiln_format_excerpt (g_strstrip (code))) : NULL;
      g_free (code);
    }
  if (finding->line)
    finding->place = kiln_findings_keep (self, kiln_format_line (finding->file, finding->line));
}

const char *
kiln_findings_locate (KilnOwnedFindings *self,
                      KilnCodebase *codebase,
                      uint32_t row,
                      KilnCause cause)
{
  KilnFinding *finding = (KilnFinding *) &self->public.rows[row];
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (Place));

  KILN_FOR_EACH_SHARE (share, self)
  if (share->finding == row)
    g_array_append_vals (places,
                         &(Place){ kiln_findings_get_origin (self, share), share->cost.period }, 1);

  const Place *place = choose_place (codebase, places);
  finding->function = place->origin->function;
  finding->callee = place->origin->callee;
  if (codebase && finding->function != KILN_NONE)
    read_line (self, codebase, finding, place);
  /* These causes do not come from the stack. */
  if (cause == KILN_CAUSE_UNOPTIMISED || cause == KILN_CAUSE_SERIAL || cause == KILN_CAUSE_EVENTS
      || cause == KILN_CAUSE_COLLECTION || cause == KILN_CAUSE_BULK_IO)
    return NULL;
  return kiln_rules[place->origin->advice].remedy;
}

typedef enum
{
  BY_FOLDER,
  BY_FILE,
  BY_SCOPE,
  N_LEVELS
} Level;

/* Returns: (transfer full): the subsystem of @function, as finely as @level and its data allow. */
static char *
name_subsystem (const KilnProfile *profile, const KilnFunction *function, Level level)
{
  if (function->kind == KILN_CODE_OWN && function->file && level != BY_SCOPE)
    {
      g_autofree char *folder = g_path_get_dirname (function->file);
      g_autofree char *last = g_path_get_basename (folder);

      return level == BY_FILE ? g_path_get_basename (function->file)
                              : g_strconcat (last, "/", NULL);
    }
  if (function->kind == KILN_CODE_OWN && !function->unnamed && level != BY_FOLDER)
    {
      /* A class or namespace, or else the prefix that C uses for one. */
      g_autofree char *name = kiln_function_get_plain_name (function);
      const char *end = g_strrstr (name, "::");

      if (end)
        return g_strndup (name, end - name);
      for (end = name + (*name != '\0'); *end && !strchr ("_.", *end); end++)
        if (g_ascii_isupper (*end) && g_ascii_islower (end[-1]))
          break;
      return g_strdup_printf ("%.*s…", (int) (end - name), name);
    }
  const char *library =
      function->library ? function->library : profile->binaries[function->binary].name;
  return function->kind == KILN_CODE_OWN && level != BY_FOLDER
             ? g_strdup_printf (_ ("Code without names in %s"), library)
             : g_strdup (library);
}

static int
compare_subsystems (gconstpointer a, gconstpointer b)
{
  return kiln_cost_compare (((const KilnSubsystem *) a)->cost, ((const KilnSubsystem *) b)->cost);
}

/* Returns: (transfer full) (element-type KilnSubsystem): the greatest first. */
static GArray *
sum_level (KilnOwnedFindings *self, const KilnCost *costs, Level level)
{
  const KilnProfile *profile = self->origins.profile;
  g_autoptr (GHashTable) rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *sums = g_array_new (FALSE, FALSE, sizeof (KilnSubsystem));

  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (costs[i].period > 0)
      {
        g_autofree char *name = name_subsystem (profile, &profile->functions[i], level);
        uint32_t row = GPOINTER_TO_UINT (g_hash_table_lookup (rows, name));

        if (!row)
          {
            KilnSubsystem sum = { kiln_findings_keep (self, kiln_format_excerpt (name)) };

            row = g_array_append_val (sums, sum)->len;
            g_hash_table_insert (rows, g_steal_pointer (&name), GUINT_TO_POINTER (row));
          }
        kiln_cost_add (&g_array_index (sums, KilnSubsystem, row - 1).cost, costs[i]);
      }
  g_array_sort (sums, compare_subsystems);
  return sums;
}

void
kiln_findings_sum_subsystems (KilnOwnedFindings *self)
{
  g_autofree KilnCost *costs = g_new0 (KilnCost, self->origins.profile->n_functions + 1);
  GArray *sums = NULL;

  KILN_FOR_EACH_SHARE (share, self)
  {
    const KilnOrigin *origin = kiln_findings_get_origin (self, share);
    uint32_t function = origin->function != KILN_NONE ? origin->function : origin->callee;

    if (function != KILN_NONE)
      kiln_cost_add (&costs[function], share->cost);
  }
  /* One that has nearly everything says nothing. */
  for (Level level = 0; level < N_LEVELS; level++)
    {
      g_clear_pointer (&sums, g_array_unref);
      sums = sum_level (self, costs, level);
      if (sums->len == 0
          || kiln_cost_percent (((KilnSubsystem *) sums->data)->cost, self->public.analysis->total)
                 < 70)
        break;
    }
  self->public.n_subsystems = MIN (sums->len, MAX_SUBSYSTEMS);
  self->public.subsystems = (KilnSubsystem *) g_array_free (sums, FALSE);
}
