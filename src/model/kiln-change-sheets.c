#include "model/kiln-change-sheets.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "explain/kiln-explain.h"
#include "model/kiln-cost-columns.h"
#include "model/kiln-diff-search.h"
#include "model/kiln-document.h"

/* The indexes of the three columns of a role. */
enum
{
  CHANGE,
  BEFORE,
  AFTER
};

typedef struct
{
  KilnSheet sheet;
  KilnDiff *diff;
  bool absolute;
  GArray *changes;  /* KilnDiffRow; of an edge, with its change as the inclusive one */
  uint32_t *places; /* per row, its index in changes */
} ChangeSheet;

KilnSheetCell
kiln_cell_from_change (const KilnDiff *diff, const KilnChange *change, bool absolute)
{
  return (KilnSheetCell){
    .text = "",
    .absolute = absolute,
    .is_noise = !(absolute ? change->significant_absolute : change->significant),
    .unit = diff->after->unit,
    .number =
        absolute ? (double) change->after.period - (double) change->before.period : change->delta,
  };
}

static const KilnDiffRow *
get_change (const ChangeSheet *self, uint32_t row)
{
  return &g_array_index (self->changes, KilnDiffRow, self->places[row]);
}

static void
get_cell (KilnSheet *sheet, uint32_t id, const KilnSheetColumn *column, KilnSheetCell *cell)
{
  const ChangeSheet *self = (ChangeSheet *) sheet;
  const KilnDiffRow *row = get_change (self, id);
  const KilnChange *change = column->role == KILN_ROLE_SELF ? &row->self : &row->inclusive;
  bool vanished = row->after_function == KILN_NONE;
  const KilnProfile *profile = (vanished ? self->diff->before : self->diff->after)->profile;

  if (column->kind == KILN_SHEET_CHANGE)
    *cell = kiln_cell_from_change (self->diff, change, self->absolute);
  else if (column->index == BEFORE)
    kiln_cell_set_cost (cell, self->diff->before, change->before);
  else if (column->index == AFTER)
    kiln_cell_set_cost (cell, self->diff->after, change->after);
  else
    kiln_cell_set_function (cell, column, profile,
                            vanished ? row->before_function : row->after_function, false, false);
  /* The bar above names the event, so only time needs its unit. */
  if (cell->unit != KILN_UNIT_NANOSECONDS)
    cell->unit = KILN_UNIT_EVENTS;
  if (cell->code)
    {
      cell->binary = &profile->binaries[cell->code->binary];
      if (vanished || row->before_function == KILN_NONE)
        cell->note = vanished ? _ ("only before") : _ ("only after");
    }
}

static uint32_t
get_function (KilnSheet *sheet, uint32_t row)
{
  return row;
}

static void
clear (KilnSheet *sheet)
{
  ChangeSheet *self = (ChangeSheet *) sheet;

  g_array_unref (self->changes);
  g_free (self->places);
  kiln_diff_unref (self->diff);
}

static int
compare_changes (const ChangeSheet *self, const KilnChange *left, const KilnChange *right)
{
  KilnSheetCell a = kiln_cell_from_change (self->diff, left, self->absolute);
  KilnSheetCell b = kiln_cell_from_change (self->diff, right, self->absolute);

  if (a.is_noise != b.is_noise)
    return a.is_noise ? 1 : -1;
  return (fabs (a.number) < fabs (b.number)) - (fabs (a.number) > fabs (b.number));
}

static bool
is_noise (const ChangeSheet *self, const KilnDiffRow *row)
{
  return kiln_cell_from_change (self->diff, &row->self, self->absolute).is_noise;
}

/* Real changes of self cost, then real changes of inclusive cost, then the noise. */
static int
compare_rows (gconstpointer left, gconstpointer right, gpointer self)
{
  const KilnDiffRow *a = left, *b = right;

  return is_noise (self, a) && is_noise (self, b)
             ? compare_changes (self, &a->inclusive, &b->inclusive)
             : compare_changes (self, &a->self, &b->self);
}

/* @changes: (transfer full) */
static KilnSheet *
new_sheet (const KilnDiff *diff, bool absolute, GArray *changes, const char *title)
{
  static const KilnSheetFuncs funcs = { get_cell, get_function, clear };
  ChangeSheet *self = kiln_sheet_new (sizeof *self, &funcs);

  self->diff = kiln_diff_ref (diff);
  self->absolute = absolute;
  self->changes = changes;
  self->places = g_new (uint32_t, (size_t) diff->after->profile->n_functions
                                      + diff->before->profile->n_functions + 1);
  g_array_sort_with_data (changes, compare_rows, self);
  for (uint32_t i = 0; i < changes->len; i++)
    {
      uint32_t id = kiln_diff_row_get_id (diff, &g_array_index (changes, KilnDiffRow, i));

      self->places[id] = i;
      g_array_append_val (self->sheet.rows, id);
    }
  /* The sheet's own order follows no single column. */
  self->sheet.default_role = KILN_NONE;
  kiln_sheet_add_name_column (&self->sheet, title);
  return &self->sheet;
}

static void
narrow_last_column (KilnSheet *sheet)
{
  g_array_index (sheet->columns, KilnSheetColumn, sheet->columns->len - 1).narrow = true;
}

/* @titles: of before, after and the change. */
static void
add_columns (KilnSheet *sheet, KilnRole role, const char *const *titles)
{
  bool absolute = ((ChangeSheet *) sheet)->absolute;
  KilnSheetColumnKind kind = absolute ? KILN_SHEET_PERIOD : KILN_SHEET_SHARE;
  char *term =
      (char *) kiln_explain_term (role == KILN_ROLE_SELF ? KILN_TERM_SELF : KILN_TERM_INCLUSIVE);
  char *meaning = absolute ? _ ("The later cost minus the earlier one.")
                           : _ ("The later share minus the earlier one, in percentage points.");

  kiln_sheet_add_column (sheet, &(KilnSheetColumn){ kind, (char *) titles[0], term, role, BEFORE });
  kiln_sheet_add_column (sheet, &(KilnSheetColumn){ kind, (char *) titles[1], term, role, AFTER });
  kiln_sheet_add_column (
      sheet, &(KilnSheetColumn){ KILN_SHEET_CHANGE, (char *) titles[2], meaning, role, CHANGE });
}

KilnSheet *
kiln_change_sheet_new (const KilnDiff *diff, bool absolute, const char *pattern)
{
  KilnSheet *sheet = new_sheet (diff, absolute, kiln_diff_search (diff, pattern), _ ("Function"));
  const char *own[] = { _ ("Self\nBefore"), _ ("Self\nAfter"), _ ("Self\nChange") };
  const char *inclusive[] = { _ ("Inclusive\nBefore"), _ ("Inclusive\nAfter"),
                              _ ("Inclusive\nChange") };

  add_columns (sheet, KILN_ROLE_SELF, own);
  if (!diff->after->query->no_children)
    add_columns (sheet, KILN_ROLE_INCLUSIVE, inclusive);
  kiln_sheet_add_binary_column (sheet);
  narrow_last_column (sheet);
  return sheet;
}

KilnSheet *
kiln_change_sheet_new_edges (const KilnDiff *diff,
                             bool absolute,
                             const KilnDiffRow *row,
                             bool callers)
{
  g_autoptr (GArray) edges = kiln_diff_get_edges (diff, row, callers);
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (KilnDiffRow));
  const char *titles[] = { _ ("Before"), _ ("After"), _ ("Change") };

  for (uint32_t i = 0; i < edges->len; i++)
    {
      const KilnDiffEdge *edge = &g_array_index (edges, KilnDiffEdge, i);
      KilnDiffRow change = *edge->row;

      change.self = (KilnChange){ 0 };
      change.inclusive = edge->change;
      g_array_append_val (changes, change);
    }

  KilnSheet *sheet = new_sheet (diff, absolute, changes, callers ? _ ("Callers") : _ ("Callees"));
  narrow_last_column (sheet);
  add_columns (sheet, KILN_ROLE_INCLUSIVE, titles);
  return sheet;
}
