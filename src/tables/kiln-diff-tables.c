#include <glib/gi18n-lib.h>

#include "explain/kiln-explain.h"
#include "explain/kiln-findings.h"
#include "tables/kiln-columns.h"

enum
{
  ROLE_RELATION = KILN_N_ROLES,
  ROLE_CAUSED,
};

/* The indexes of the columns of one change. */
enum
{
  BEFORE,
  AFTER,
  DELTA,
  GROWTH,
  SIGNIFICANT,
  SIGNIFICANT_ABSOLUTE,
  DIFFERENCE,
};

typedef struct
{
  KilnTable table;
  KilnDiff *diff;
  bool absolute, callers;
  GArray *changes;  /* KilnDiffRow */
  uint32_t *places; /* per row, its index in changes */
} ChangeRows;

static void
get_change_cell (const KilnChange *change, uint32_t index, bool absolute, KilnCell *cell)
{
  if (index <= AFTER)
    cell->cost = index == BEFORE ? change->before : change->after;
  else if (index <= GROWTH)
    cell->number = index == DELTA ? change->delta : kiln_change_get_growth (change);
  else if (index <= SIGNIFICANT_ABSOLUTE)
    cell->count = kiln_change_is_significant (change, index == SIGNIFICANT_ABSOLUTE);
  else
    *cell = (KilnCell){ .number = kiln_change_get_size (change, absolute),
                        .is_noise = !kiln_change_stands_out (change, absolute) };
}

static void
get_cell (KilnTable *table, uint32_t id, const KilnColumn *column, KilnCell *cell)
{
  const ChangeRows *self = (ChangeRows *) table;
  const KilnDiffRow *row = &g_array_index (self->changes, KilnDiffRow, self->places[id]);
  bool vanished = row->after_function == KILN_NONE;

  if (column->role == ROLE_RELATION)
    cell->text = self->callers ? "caller" : "callee";
  else if (column->role == ROLE_CAUSED)
    get_change_cell (&row->caused, column->index, true, cell);
  else if (column->role == KILN_ROLE_INLINED)
    cell->count = row->moved;
  else if (column->role <= KILN_ROLE_INCLUSIVE)
    get_change_cell (column->role == KILN_ROLE_SELF ? &row->self : &row->inclusive, column->index,
                     self->absolute, cell);
  else
    {
      kiln_cell_set_function (cell, column,
                              (vanished ? self->diff->before : self->diff->after)->profile,
                              vanished ? row->before_function : row->after_function);
      if (vanished || row->before_function == KILN_NONE)
        cell->note = vanished ? _ ("only before") : _ ("only after");
      if (row->moved)
        cell->note = _ ("moved by inlining");
    }
}

static uint32_t
get_function (KilnTable *table, uint32_t row)
{
  return row;
}

static void
clear (KilnTable *table)
{
  ChangeRows *self = (ChangeRows *) table;

  g_array_unref (self->changes);
  g_free (self->places);
  kiln_diff_unref (self->diff);
}

/* @changes: (transfer full). @search: (nullable). */
static ChangeRows *
rows_new (const KilnDiff *diff, bool absolute, GArray *changes, const KilnSearch *search)
{
  static const KilnTableFuncs funcs = { get_cell, clear, get_function };
  ChangeRows *self = kiln_table_alloc (sizeof *self, &funcs);

  self->diff = kiln_diff_ref (diff);
  self->absolute = absolute;
  self->changes = changes;
  self->places = g_new (uint32_t, (size_t) diff->after->profile->n_functions
                                      + diff->before->profile->n_functions + 1);
  for (uint32_t i = 0; i < changes->len; i++)
    {
      const KilnDiffRow *row = &g_array_index (changes, KilnDiffRow, i);

      self->places[row->id] = i;
      if (!search || kiln_search_matches_name (search, row->function->name))
        g_array_append_vals (self->table.rows, &row->id, 1);
    }
  return self;
}

/* People see nothing without a @title; in text, the costs themselves only without a @prefix.
 * @labels are those of before, after and the change. */
static void
define_change (ChangeRows *self,
               KilnRole role,
               const char *prefix,
               const char *title,
               const char *const *labels)
{
  const char *term =
      kiln_explain_term (role == KILN_ROLE_SELF ? KILN_TERM_SELF : KILN_TERM_INCLUSIVE);
  const KilnColumn columns[] = {
    [BEFORE] = { KILN_COLUMN_COST, role, "base_", *prefix ? NULL : _ ("Before"), labels[0], term },
    [AFTER] = { KILN_COLUMN_COST, role, "new_", *prefix ? NULL : _ ("After"), labels[1], term },
    [DELTA] = { KILN_COLUMN_CHANGE, role, "delta" },
    [GROWTH] = { KILN_COLUMN_CHANGE, role, "growth_percent" },
    [SIGNIFICANT] = { KILN_COLUMN_FLAG, role, "significant" },
    [SIGNIFICANT_ABSOLUTE] = { KILN_COLUMN_FLAG, role, "significant_absolute" },
    [DIFFERENCE] = { KILN_COLUMN_DIFFERENCE, role, NULL, title, labels[2],
                     self->absolute
                         ? _ ("The later cost minus the earlier one.")
                         : _ ("The later share minus the earlier one, in percentage points.") },
  };

  for (uint32_t i = 0; i < G_N_ELEMENTS (columns); i++)
    {
      KilnColumn column = columns[i];
      g_autofree char *key = column.key ? g_strconcat (prefix, column.key, NULL) : NULL;

      column.key = key;
      column.label = title ? column.label : NULL;
      column.index = i;
      column.unit = self->diff->after->unit;
      column.whole = i == BEFORE ? self->diff->total.before : self->diff->total.after;
      column.form = self->absolute ? KILN_FORM_AMOUNT : KILN_FORM_SHARE;
      kiln_table_define_column (&self->table, &column);
    }
}

KilnTable *
kiln_table_new_diff (const KilnDiff *diff, bool absolute, const KilnSearch *search)
{
  ChangeRows *self = rows_new (diff, absolute, kiln_diff_list_rows (diff, absolute), search);

  define_change (self, KILN_ROLE_SELF, "", _ ("Self change"),
                 (const char *[]){ _ ("Self\nBefore"), _ ("Self\nAfter"), _ ("Self\nChange") });
  define_change (
      self, KILN_ROLE_INCLUSIVE, "inclusive_",
      diff->after->query->no_children ? NULL : _ ("Inclusive"),
      (const char *[]){ _ ("Inclusive\nBefore"), _ ("Inclusive\nAfter"), _ ("Inclusive\nChange") });
  kiln_table_define (&self->table, KILN_COLUMN_TEXT, KILN_ROLE_BINARY, "binary",
                     .label = _ ("Binary"), .narrow = true);
  kiln_table_define (&self->table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "name", _ ("Function"),
                     _ ("Function"), .place = -1);
  kiln_table_define (&self->table, KILN_COLUMN_FLAG, KILN_ROLE_INLINED, "moved",
                     _ ("moved by inlining"));
  return &self->table;
}

KilnTable *
kiln_table_new_diff_causes (const KilnDiff *diff, uint32_t max_rows)
{
  GArray *causes = kiln_diff_list_causes (diff);
  ChangeRows *self =
      rows_new (diff, true, g_array_set_size (causes, MIN (causes->len, max_rows)), NULL);

  define_change (self, (KilnRole) ROLE_CAUSED, "", _ ("Change"),
                 (const char *[]){ NULL, NULL, NULL });
  kiln_table_define (&self->table, KILN_COLUMN_TEXT, KILN_ROLE_BINARY, "binary");
  kiln_table_define (&self->table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "name", _ ("Function"));
  return &self->table;
}

KilnTable *
kiln_table_new_diff_edges (const KilnDiff *diff,
                           const KilnDiffRow *row,
                           bool callers,
                           bool absolute)
{
  ChangeRows *self =
      rows_new (diff, absolute, kiln_diff_list_edges (diff, row, callers, absolute), NULL);

  self->callers = callers;
  kiln_table_define (&self->table, KILN_COLUMN_TEXT, ROLE_RELATION, "relation");
  define_change (self, KILN_ROLE_INCLUSIVE, "", _ ("Change"),
                 (const char *[]){ _ ("Before"), _ ("After"), _ ("Change") });
  kiln_table_define (&self->table, KILN_COLUMN_TEXT, KILN_ROLE_BINARY, "binary");
  kiln_table_define (&self->table, KILN_COLUMN_NAME, KILN_ROLE_NAME, "name", _ ("Function"),
                     callers ? _ ("Callers") : _ ("Callees"), .place = -1, .narrow = true);
  return &self->table;
}

static KilnFindings *
find_findings (const KilnAnalysis *analysis, const KilnSearchPaths *paths)
{
  g_autoptr (KilnCodebase) codebase = paths ? kiln_codebase_new (analysis->profile, paths) : NULL;

  return kiln_findings_new (codebase, analysis, NULL);
}

/* Returns: (nullable): the row of the function of a finding of that side. */
static const KilnDiffRow *
find_finding_row (const KilnDiff *diff, const KilnFinding *finding, bool is_before)
{
  return finding->function == KILN_NONE
             ? NULL
             : kiln_diff_find_row (diff, finding->function
                                             + (is_before ? diff->after->profile->n_functions : 0));
}

/* One of @was and @is may be NULL. That side's cost is too small for a finding, and not known. */
static void
put_finding (KilnTable *table, const KilnDiff *diff, const KilnFinding *was, const KilnFinding *is)
{
  g_assert (was || is);

  const KilnFinding *finding = was ? was : is;
  const KilnProfile *profile = (was ? diff->before : diff->after)->profile;

  kiln_table_put (table, was ? (KilnCell){ .cost = was->cost } : (KilnCell){ .empty = true });
  kiln_table_put (table, is ? (KilnCell){ .cost = is->cost } : (KilnCell){ .empty = true });
  kiln_table_put_text (table, was && is ? NULL : was ? _ ("only before") : _ ("only after"));
  kiln_table_put_text (table, finding->kind);
  kiln_table_put_text (
      table, finding->function == KILN_NONE ? NULL : profile->functions[finding->function].name);
  kiln_table_put_text (table, finding->title);
}

KilnTable *
kiln_table_new_diff_findings (const KilnDiff *diff, const KilnSearchPaths *paths)
{
  g_autoptr (KilnFindings) before = find_findings (diff->before, paths);
  g_autoptr (KilnFindings) after = find_findings (diff->after, paths);
  g_autofree bool *paired = g_new0 (bool, after->n_rows + 1);
  KilnTable *table = kiln_table_new ();

  kiln_table_add_cost_column (table, "base_", _ ("Before"), before->analysis->unit,
                              before->analysis->total);
  kiln_table_add_cost_column (table, "new_", _ ("After"), after->analysis->unit,
                              after->analysis->total);
  for (uint32_t i = 0; i < table->columns->len; i++)
    g_array_index (table->columns, KilnColumn, i).form = KILN_FORM_AMOUNT;
  kiln_table_add_column (table, KILN_COLUMN_TEXT, NULL, "");
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "kind", NULL);
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "function", NULL);
  kiln_table_add_column (table, KILN_COLUMN_NAME, "text", _ ("Finding"));
  /* Findings are in elapsed time on a side that has it, even if the other lacks it. */
  if (before->analysis->measure->event->kind != after->analysis->measure->event->kind)
    return table;
  for (const KilnFinding *was = before->rows; was && was < before->rows + before->n_rows; was++)
    {
      uint32_t i = 0;

      while (i < after->n_rows
             && (paired[i] || !g_str_equal (was->kind, after->rows[i].kind)
                 || find_finding_row (diff, was, true)
                        != find_finding_row (diff, &after->rows[i], false)))
        i++;
      paired[i] = true;
      put_finding (table, diff, was, i < after->n_rows ? &after->rows[i] : NULL);
    }
  for (uint32_t i = 0; i < after->n_rows; i++)
    if (!paired[i])
      put_finding (table, diff, NULL, &after->rows[i]);
  return table;
}
