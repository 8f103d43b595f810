#include "tables/kiln-time-tables.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-events-list.h"
#include "analysis/kiln-fields.h"
#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "tables/kiln-columns.h"

/* How many callers stand beside the place of a wait. */
#define N_SHOWN_CALLERS 6

enum
{
  ROLE_COST = KILN_N_ROLES,
  ROLE_COUNT,
  ROLE_MEAN,
  ROLE_LENGTH,
  ROLE_KIND,
  ROLE_CALLERS,
  ROLE_INFERRED,
  ROLE_TIME,
  ROLE_TID,
  ROLE_THREAD,
  ROLE_WAKER_TID,
  ROLE_WAKER,
  ROLE_WAKER_PLACE,
  ROLE_EVENT,
  ROLE_FIELDS,
};

typedef struct
{
  KilnTable table;
  KilnProfile *profile;
  KilnWaits *waits; /* (nullable) */
  GArray *items;    /* (nullable): KilnSpanTotal, or the functions of a stack */
} TimeTable;

static void
clear (KilnTable *table)
{
  TimeTable *self = (TimeTable *) table;

  g_clear_pointer (&self->waits, kiln_waits_unref);
  g_clear_pointer (&self->items, g_array_unref);
  kiln_profile_unref (self->profile);
}

/* Its rows are 0 to @n_rows - 1. */
static TimeTable *
new_table (const KilnTableFuncs *funcs, const KilnProfile *profile, uint32_t n_rows)
{
  TimeTable *self = kiln_table_alloc (sizeof *self, funcs);

  self->profile = kiln_profile_ref (profile);
  for (uint32_t i = 0; i < n_rows; i++)
    g_array_append_val (self->table.rows, i);
  return self;
}

static void
define (KilnTable *table, KilnColumnType type, uint32_t role, const char *key, const char *title)
{
  kiln_table_define (table, type, role, key, title, title,
                     .narrow = role == ROLE_KIND || role == ROLE_TIME,
                     .place = role == ROLE_COUNT || role == ROLE_MEAN || role == ROLE_CALLERS
                              || (role == ROLE_LENGTH && table->default_role == ROLE_COST),
                     .unit = KILN_UNIT_NANOSECONDS);
}

/* Programs get whole nanoseconds, and people a unit. */
static void
define_length (KilnTable *table, const char *key, const char *title)
{
  define (table, KILN_COLUMN_COUNT, ROLE_LENGTH, key, NULL);
  define (table, KILN_COLUMN_AMOUNT, ROLE_LENGTH, NULL, title);
}

static void
define_moment (KilnTable *table)
{
  define (table, KILN_COLUMN_COUNT, ROLE_TIME, "time", NULL);
  define (table, KILN_COLUMN_TEXT, ROLE_TIME, NULL, _ ("Second"));
  define (table, KILN_COLUMN_ID, ROLE_TID, "tid", NULL);
  define (table, KILN_COLUMN_TEXT, ROLE_THREAD, NULL, _ ("Thread"));
}

static void
define_totals (KilnTable *table, const char *count_title, KilnCost whole)
{
  table->default_role = ROLE_COST;
  kiln_table_define (table, KILN_COLUMN_COST, ROLE_COST, "", _ ("Total"), _ ("Total"),
                     .unit = KILN_UNIT_NANOSECONDS, .whole = whole);
  define (table, KILN_COLUMN_COUNT, ROLE_COUNT, "count", count_title);
  define (table, KILN_COLUMN_AMOUNT, ROLE_MEAN, NULL, _ ("Mean"));
  define_length (table, "longest", _ ("Longest"));
}

static void
set_length (KilnCell *cell, const KilnColumn *column, uint64_t length)
{
  if (column->type == KILN_COLUMN_AMOUNT)
    cell->number = (double) length;
  else
    cell->count = length;
}

/* Returns: whether @column is one of define_totals(). */
static bool
set_total (KilnCell *cell, const KilnColumn *column, KilnCost cost, uint64_t longest)
{
  if (column->role == ROLE_COST)
    cell->cost = cost;
  else if (column->role == ROLE_COUNT)
    cell->count = cost.samples;
  else if (column->role == ROLE_MEAN)
    cell->number = (double) cost.period / (double) cost.samples;
  else if (column->role == ROLE_LENGTH)
    set_length (cell, column, longest);
  return column->role >= ROLE_COST && column->role <= ROLE_LENGTH;
}

static void
set_place (KilnCell *cell, const KilnColumn *column, const KilnProfile *profile, uint32_t stack)
{
  uint32_t function = stack == KILN_NONE ? KILN_NONE : kiln_stack_find_place (profile, stack);

  if (function != KILN_NONE)
    kiln_cell_set_function (cell, &(KilnColumn){ KILN_COLUMN_NAME }, profile, function);
  else if (column->type == KILN_COLUMN_NAME)
    cell->text = _ ("[no stack]");
}

/* Returns: (transfer full): "b ← a ← main" for the place c in the stack main, a, b, c, read. */
static char *
format_callers (const KilnProfile *profile, uint32_t stack)
{
  g_autoptr (GArray) functions = kiln_stack_list_functions (profile, stack, false);
  uint32_t place = kiln_stack_find_place (profile, stack), at = functions->len, n_shown = 0;
  GString *text = g_string_new (NULL);

  while (at > 0 && g_array_index (functions, uint32_t, --at) != place)
    continue;
  while (at-- > 0 && n_shown < N_SHOWN_CALLERS)
    {
      const KilnFunction *function = &profile->functions[g_array_index (functions, uint32_t, at)];
      g_autofree char *name = kiln_function_shorten (function);

      if (!function->unnamed && function->kind == profile->functions[place].kind)
        g_string_append_printf (text, n_shown++ ? " ← %s" : "%s", name);
    }
  return g_string_free (text, FALSE);
}

static char *
format_fields (const KilnProfile *profile, uint32_t sample)
{
  const uint64_t *values = kiln_profile_get_field_values (profile, sample);
  KilnSpan span = profile->events[profile->samples[sample].event].fields;
  GString *text = g_string_new (NULL);

  for (uint32_t i = 0; values && i < span.count; i++)
    {
      const KilnField *field = &profile->fields[span.first + i];
      g_autofree char *value = kiln_field_format (profile, field, values[i]);

      if (!g_str_has_prefix (field->name, "common_"))
        g_string_append_printf (text, "%s%s=%s", text->len ? " " : "", field->name, value);
    }
  return g_string_free (text, FALSE);
}

/* All have one width, so that they sort as text. */
static char *
format_second (const KilnRecording *recording, uint64_t time)
{
  double length = (double) (recording->last_time - recording->first_time) / 1e9;

  return g_strdup_printf ("%*.6f", g_snprintf (NULL, 0, "%.6f", length),
                          (double) (time - recording->first_time) / 1e9);
}

static uint64_t
get_length (const TimeTable *self, uint32_t sample)
{
  uint64_t period = self->profile->samples[sample].period;

  if (self->waits)
    kiln_analysis_weigh (self->waits->analysis, &self->profile->samples[sample], &period);
  return period;
}

static void
get_sample_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  const KilnProfile *profile = ((TimeTable *) table)->profile;
  const KilnSample *sample = &profile->samples[row];
  const KilnWait *wait = kiln_profile_find_wait (profile, row);
  const KilnThread *waker =
      wait && wait->waker_thread != KILN_NONE ? &profile->threads[wait->waker_thread] : NULL;

  switch (column->role)
    {
    case ROLE_LENGTH:
      set_length (cell, column, get_length ((TimeTable *) table, row));
      break;
    case ROLE_KIND:
      cell->text = kiln_wait_kind_get_name (kiln_profile_get_wait_kind (profile, sample->stack));
      break;
    case ROLE_INFERRED:
      cell->count = profile->addresses[profile->stacks[sample->stack].address].inferred;
      break;
    case ROLE_TIME:
      cell->empty = sample->time == KILN_NO_TIME;
      if (column->type == KILN_COLUMN_COUNT)
        cell->count = sample->time;
      else
        cell->text =
            kiln_table_hold_text (table, format_second (&profile->recording, sample->time));
      break;
    case ROLE_TID:
      cell->count = profile->threads[sample->thread].tid;
      break;
    case ROLE_THREAD:
      cell->text =
          kiln_table_hold_text (table, kiln_format_thread (&profile->threads[sample->thread]));
      break;
    case ROLE_WAKER_TID:
      *cell = (KilnCell){ .empty = !waker, .count = waker ? waker->tid : 0 };
      break;
    case ROLE_WAKER:
      cell->text = waker ? kiln_table_hold_text (table, kiln_format_thread (waker)) : NULL;
      break;
    case ROLE_WAKER_PLACE:
      set_place (cell, column, profile, waker ? wait->waker_stack : KILN_NONE);
      break;
    case ROLE_EVENT:
      cell->text = profile->events[sample->event].name;
      break;
    case ROLE_FIELDS:
      cell->text = kiln_table_hold_text (table, format_fields (profile, row));
      break;
    default:
      set_place (cell, column, profile, sample->stack);
      break;
    }
}

static uint32_t
get_row_as_sample (KilnTable *table, uint32_t row)
{
  return row;
}

static uint32_t
get_sample_place (KilnTable *table, uint32_t row)
{
  const KilnProfile *profile = ((TimeTable *) table)->profile;

  return kiln_stack_find_place (profile,
                                profile->samples[table->funcs->get_sample (table, row)].stack);
}

/* @samples: (transfer full) (element-type uint32_t). */
static TimeTable *
new_sample_table (const KilnProfile *profile, GArray *samples)
{
  static const KilnTableFuncs funcs = { get_sample_cell, clear, get_sample_place,
                                        .get_sample = get_row_as_sample };
  TimeTable *self = new_table (&funcs, profile, 0);

  g_array_unref (self->table.rows);
  self->table.rows = samples;
  return self;
}

static bool
has_wakers (const KilnWaits *waits)
{
  for (uint32_t i = 0; i < waits->n_places; i++)
    if (waits->places[i].waker_stack != KILN_NONE)
      return true;
  return false;
}

KilnTable *
kiln_table_new_longest_waits (const KilnWaits *waits, uint32_t place, uint32_t max_rows)
{
  const KilnProfile *profile = waits->analysis->profile;
  TimeTable *self = new_sample_table (profile, kiln_waits_list_longest (waits, place, max_rows));
  KilnTable *table = &self->table;
  bool shows_wakers = false;

  for (uint32_t i = 0; i < profile->n_waits && !shows_wakers; i++)
    shows_wakers = profile->waits[i].waker_thread != KILN_NONE;
  self->waits = kiln_waits_ref (waits);
  table->default_role = ROLE_LENGTH;
  define_length (table, "period", _ ("Length"));
  define (table, KILN_COLUMN_TEXT, ROLE_KIND, "kind", _ ("Kind"));
  define_moment (table);
  define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "function", _ ("Waits in"));
  kiln_table_define (table, KILN_COLUMN_FLAG, ROLE_INFERRED, "inferred", _ ("inferred"),
                     _ ("inferred"));
  define (table, KILN_COLUMN_ID, ROLE_WAKER_TID, "waker_tid", NULL);
  define (table, KILN_COLUMN_TEXT, ROLE_WAKER, NULL, shows_wakers ? _ ("Woken by") : NULL);
  define (table, KILN_COLUMN_TEXT, ROLE_WAKER_PLACE, "waker_function",
          has_wakers (waits) ? _ ("Waker in") : NULL);
  return table;
}

KilnTable *
kiln_table_new_events (const KilnAnalysis *analysis,
                       bool all_events,
                       uint32_t max_rows,
                       const KilnCancel *cancel)
{
  uint32_t n_selected;
  GArray *samples =
      kiln_analysis_list_samples (analysis, all_events, max_rows, &n_selected, cancel);

  if (!samples)
    return NULL;

  KilnTable *table = &new_sample_table (analysis->profile, samples)->table;
  table->n_hidden = n_selected - samples->len;
  define_moment (table);
  define (table, KILN_COLUMN_TEXT, ROLE_EVENT, "event", all_events ? _ ("Event") : NULL);
  define_length (table, "period",
                 !all_events && kiln_event_has_length (analysis->measure->event) ? _ ("Length")
                                                                                 : NULL);
  define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "function", _ ("Function"));
  define (table, KILN_COLUMN_TEXT, ROLE_FIELDS, "fields",
          analysis->profile->n_fields ? _ ("Fields") : NULL);
  return table;
}

static void
get_place_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  const TimeTable *self = (TimeTable *) table;
  const KilnWaitPlace *place = &self->waits->places[row];

  if (set_total (cell, column, place->cost, get_length (self, place->longest)))
    return;
  if (column->role == ROLE_KIND)
    cell->text = kiln_wait_kind_get_name (place->kind);
  else if (column->role == ROLE_CALLERS)
    cell->text = kiln_table_hold_text (table, format_callers (self->profile, place->stack));
  else
    set_place (cell, column, self->profile,
               column->role == ROLE_WAKER_PLACE ? place->waker_stack : place->stack);
}

static uint32_t
get_longest_wait (KilnTable *table, uint32_t row)
{
  return ((TimeTable *) table)->waits->places[row].longest;
}

KilnTable *
kiln_table_new_wait_places (const KilnWaits *waits)
{
  static const KilnTableFuncs funcs = { get_place_cell, clear, get_sample_place,
                                        .get_sample = get_longest_wait };
  TimeTable *self = new_table (&funcs, waits->analysis->profile, waits->n_places);
  KilnTable *table = &self->table;

  self->waits = kiln_waits_ref (waits);
  define_totals (table, _ ("Waits"), waits->analysis->total);
  define (table, KILN_COLUMN_TEXT, ROLE_KIND, "kind", _ ("Kind"));
  define (table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "function", _ ("Waits in"));
  define (table, KILN_COLUMN_TEXT, ROLE_WAKER_PLACE, "waker_function",
          has_wakers (waits) ? _ ("Waker in") : NULL);
  define (table, KILN_COLUMN_TEXT, ROLE_CALLERS, NULL, _ ("Mostly called from"));
  return table;
}

static uint32_t
get_stack_function (KilnTable *table, uint32_t row)
{
  const GArray *functions = ((TimeTable *) table)->items;

  return g_array_index (functions, uint32_t, functions->len - 1 - row);
}

static void
get_stack_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  kiln_cell_set_function (cell, column, ((TimeTable *) table)->profile,
                          get_stack_function (table, row));
}

KilnTable *
kiln_table_new_stack (const KilnProfile *profile, uint32_t stack)
{
  static const KilnTableFuncs funcs = { get_stack_cell, clear, get_stack_function };
  GArray *functions = kiln_stack_list_functions (profile, stack, false);
  TimeTable *self = new_table (&funcs, profile, functions->len);

  self->items = functions;
  kiln_table_define_names (&self->table, _ ("Function"), NULL, 0);
  return &self->table;
}

static void
get_span_cell (KilnTable *table, uint32_t row, const KilnColumn *column, KilnCell *cell)
{
  const KilnSpanTotal *total = &g_array_index (((TimeTable *) table)->items, KilnSpanTotal, row);

  if (!set_total (cell, column, total->cost, total->longest))
    cell->text = total->name;
}

static uint32_t
get_longest_span (KilnTable *table, uint32_t row)
{
  return g_array_index (((TimeTable *) table)->items, KilnSpanTotal, row).longest_sample;
}

KilnTable *
kiln_table_new_spans (const KilnAnalysis *analysis, const KilnCancel *cancel)
{
  static const KilnTableFuncs funcs = { get_span_cell, clear, get_sample_place,
                                        .get_sample = get_longest_span };
  GArray *totals = kiln_analysis_total_spans (analysis, cancel);
  KilnCost whole = { 0 };

  if (!totals)
    return NULL;

  TimeTable *self = new_table (&funcs, analysis->profile, totals->len);
  self->items = totals;
  for (uint32_t i = 0; i < totals->len; i++)
    kiln_cost_add (&whole, g_array_index (totals, KilnSpanTotal, i).cost);
  define_totals (&self->table, _ ("Count"), whole);
  define (&self->table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "name", _ ("Name"));
  return &self->table;
}
