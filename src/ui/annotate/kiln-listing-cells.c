#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "ui/annotate/kiln-code-widgets.h"
#include "ui/annotate/kiln-lanes-renderer.h"
#include "ui/annotate/kiln-listing-private.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-widgets.h"

#define ASSEMBLY_CHARS 22
#define MAX_SOURCE_CHARS 400
#define FAINT_PERCENT 0.2
#define EXPANDER_CHARS 4

static const KilnCodeCost *
get_cost (KilnListing *self, uint32_t row)
{
  return self->lines ? &self->rows->annotation->lines[row].cost
                     : &self->rows->annotation->instructions[row].cost;
}

KilnCost
kiln_listing_get_heat (KilnListing *self, uint32_t row)
{
  const KilnAnnotation *annotation = self->rows->annotation;

  return self->lines ? kiln_annotation_get_line_heat (annotation, &annotation->lines[row])
                     : kiln_annotation_get_heat (annotation, get_cost (self, row));
}

GdkRGBA
kiln_listing_get_heat_color (KilnListing *self, KilnCost cost)
{
  const GArray *ranking = self->rows->ranking;
  double heat = ranking->len
                    ? kiln_cost_percent (
                          cost, kiln_listing_get_heat (self, g_array_index (ranking, uint32_t, 0)))
                          / 100
                    : 0;

  return (GdkRGBA){ 0.96, 0.42, 0.1, 0.62 * pow (MIN (heat, 1), 0.7) };
}

static char *
format_share (KilnListing *self, KilnCost cost)
{
  KilnCost whole = kiln_annotation_get_whole (self->rows->annotation, self->type);

  if (self->type.hits)
    {
      cost.period = cost.samples;
      whole.period = whole.samples;
    }
  return cost.samples ? kiln_format_share (cost, whole) : g_strdup ("");
}

static void
set_cost (GtkTreeViewColumn *column,
          GtkCellRenderer *cell,
          GtkTreeModel *model,
          GtkTreeIter *iter,
          gpointer data)
{
  KilnListing *self = data;
  bool is_heading;
  uint32_t row = kiln_listing_rows_get (model, iter, &is_heading);
  bool is_last = column == self->columns[KILN_LISTING_INCLUSIVE]
                 || self->rows->annotation->analysis->query->no_children;
  KilnCost cost = is_heading ? (KilnCost){ 0 }
                  : is_last  ? kiln_listing_get_heat (self, row)
                             : get_cost (self, row)->self;
  g_autofree char *text = format_share (self, cost);
  GdkRGBA color = kiln_listing_get_heat_color (self, cost);

  g_object_set (cell, "text", text, "attributes", NULL, "cell-background-rgba", &color, NULL);
  if (kiln_cost_percent (cost, self->rows->annotation->total.inclusive) < FAINT_PERCENT)
    kiln_code_cell_set_note (cell, text);
}

/* Inlined code has no earlier cost of its own; the line that calls it has. */
static void
set_compared (GtkTreeViewColumn *column,
              GtkCellRenderer *cell,
              GtkTreeModel *model,
              GtkTreeIter *iter,
              gpointer data)
{
  KilnListing *self = data;
  bool is_heading, is_after = column == self->columns[KILN_LISTING_AFTER];
  uint32_t row = kiln_listing_rows_get (model, iter, &is_heading);

  if (!self->rows->changes)
    return;

  const KilnChange *change = &self->rows->changes[row];
  KilnCost cost = is_after ? kiln_listing_get_heat (self, row) : change->before;
  g_autofree char *amount = kiln_cell_format_amount (
      &(KilnCell){ .cost = cost }, &(KilnColumn){ .unit = self->rows->annotation->analysis->unit });
  const char *mark = !is_after || !change->significant_absolute ? ""
                     : kiln_change_get_size (change, true) > 0  ? "▲ "
                                                                : "▼ ";
  g_autofree char *text = g_strconcat (mark, *mark && !*amount ? "0" : amount, NULL);
  GdkRGBA color = kiln_listing_get_heat_color (self, is_after ? cost : (KilnCost){ 0 });

  g_object_set (cell, "text", text, "cell-background-rgba", &color, NULL);
}

/* Tints what belongs to the line that is selected in the other panel. */
static void
set_background (KilnListing *self, GtkCellRenderer *cell, uint32_t row, bool is_heading)
{
  const KilnAnnotation *annotation = self->rows->annotation;
  KilnPalette palette = kiln_get_palette (GTK_WIDGET (self));
  KilnColor color = is_heading ? palette.foreground : palette.accent;
  bool marked = !self->lines && self->marked_line != KILN_NONE
                && annotation->instructions[row].line >= self->marked_line
                && annotation->instructions[row].line < annotation->lines[self->marked_line].end;

  g_object_set (cell, "cell-background-rgba",
                &(GdkRGBA){ color.red, color.green, color.blue,
                            is_heading ? 0.06
                            : marked   ? 0.15
                                       : 0 },
                NULL);
}

static void
set_place (GtkTreeViewColumn *column,
           GtkCellRenderer *cell,
           GtkTreeModel *model,
           GtkTreeIter *iter,
           gpointer data)
{
  KilnListing *self = data;
  const KilnAnnotation *annotation = self->rows->annotation;
  bool is_heading;
  uint32_t row = kiln_listing_rows_get (model, iter, &is_heading);
  g_autofree char *text = self->lines
                              ? g_strdup_printf ("%u", annotation->lines[row].number)
                              : g_strdup_printf ("%" PRIx64, annotation->instructions[row].address);

  kiln_code_cell_set_note (cell, is_heading ? NULL : text);
  set_background (self, cell, row, is_heading);
}

static void
set_lanes (GtkTreeViewColumn *column,
           GtkCellRenderer *cell,
           GtkTreeModel *model,
           GtkTreeIter *iter,
           gpointer data)
{
  KilnListing *self = data;
  const KilnInstruction *instructions = self->rows->annotation->instructions;
  bool is_heading;
  uint32_t row = kiln_listing_rows_get (model, iter, &is_heading);

  if (self->lines)
    return;

  KilnJumpLanes lanes = instructions[row].lanes;
  uint8_t stressed = self->cursor == KILN_NONE ? 0 : instructions[self->cursor].lanes.turns;
  for (uint32_t i = MIN (row, self->cursor); stressed && i < MAX (row, self->cursor); i++)
    stressed &= instructions[i].lanes.down;
  kiln_lanes_renderer_set (KILN_LANES_RENDERER (cell),
                           is_heading ? (KilnJumpLanes){ lanes.up, lanes.up } : lanes, stressed);
  set_background (self, cell, row, is_heading);
}

/* Inlined code stands under the text of the line that calls it. */
static int
get_indent (const KilnAnnotation *annotation, const KilnLine *line)
{
  while (line->parent != KILN_NONE)
    line = &annotation->lines[line->parent];

  g_autofree char *code = kiln_source_get_line (line->source, line->number);
  return code ? (int) strspn (code, " ") : 0;
}

static void
set_source (KilnListing *self, GtkCellRenderer *cell, const KilnLine *line, bool selected)
{
  g_autofree char *code = kiln_source_get_line (line->source, line->number);
  g_autofree char *name = line->function ? kiln_format_short_name (line->function) : NULL;
  g_autofree char *place = kiln_format_line (line->source->path, line->number);
  g_autofree char *text =
      name ? g_strdup_printf ("%*s%s  // %s", get_indent (self->rows->annotation, line), "",
                              code ? g_strchug (code) : place, name)
           : NULL;

  if (code)
    kiln_code_cell_set (cell, GTK_WIDGET (self), selected,
                        kiln_source_get_lexer (line->source, line->number), text ? text : code,
                        SIZE_MAX);
  else
    kiln_code_cell_set_note (cell, text ? text : place);
}

static void
set_code (GtkTreeViewColumn *column,
          GtkCellRenderer *cell,
          GtkTreeModel *model,
          GtkTreeIter *iter,
          gpointer data)
{
  KilnListing *self = data;
  const KilnAnnotation *annotation = self->rows->annotation;
  bool is_heading;
  uint32_t row = kiln_listing_rows_get (model, iter, &is_heading);
  g_autofree char *heading =
      is_heading ? kiln_format_short_name (annotation->instructions[row].heading) : NULL;

  if (self->lines)
    set_source (self, cell, &annotation->lines[row], row == self->cursor);
  else if (is_heading)
    kiln_code_cell_set_note (cell, heading);
  else
    kiln_code_cell_set_instruction (cell, data, row == self->cursor,
                                    annotation->instructions[row].text,
                                    annotation->instructions[row].target_name);
  set_background (self, cell, row, is_heading);
}

static void
set_branches (GtkTreeViewColumn *column,
              GtkCellRenderer *cell,
              GtkTreeModel *model,
              GtkTreeIter *iter,
              gpointer data)
{
  KilnListing *self = data;
  bool is_heading;
  uint32_t row = kiln_listing_rows_get (model, iter, &is_heading);
  KilnJumpFigure figure = 0;

  while (self->columns[KILN_LISTING_FIGURES + figure] != column)
    figure++;

  double value = self->lines || is_heading
                     ? NAN
                     : kiln_annotation_get_jump_figure (self->rows->annotation, row, figure);
  g_autofree char *text = isnan (value) ? NULL
                                        : g_strdup_printf (figure == KILN_JUMP_IPC      ? "%.2f"
                                                           : figure == KILN_JUMP_CYCLES ? "%.1f"
                                                                                        : "%.0f%%",
                                                           value);

  g_object_set (cell, "text", text, NULL);
  set_background (self, cell, row, is_heading);
}

void
kiln_listing_add_columns (KilnListing *self)
{
  GtkTreeView *tree_view = GTK_TREE_VIEW (self);
  GtkTreeViewColumn **columns = self->columns;
  const char *const figures[KILN_N_JUMP_FIGURES][2] = {
    { _ ("Taken"), _ ("How often the jump was taken when it was reached") },
    { _ ("Miss"), _ ("How often, when the branch was taken, the processor had guessed otherwise") },
    { _ ("Cycles"),
      _ ("The average time of the block that ends here: since the taken branch before") },
    { _ ("IPC"), _ ("Instructions per cycle in the block that ends here") },
  };
  GtkCellRenderer *lanes = g_object_new (KILN_TYPE_LANES_RENDERER, NULL);

  columns[KILN_LISTING_SELF] = kiln_add_code_column (tree_view, _ ("Self"), 5, true, set_cost);
  columns[KILN_LISTING_INCLUSIVE] =
      kiln_add_code_column (tree_view, _ ("Inclusive"), 5, true, set_cost);
  columns[KILN_LISTING_BEFORE] =
      kiln_add_code_column (tree_view, _ ("Before"), 7, true, set_compared);
  columns[KILN_LISTING_AFTER] =
      kiln_add_code_column (tree_view, _ ("After"), 9, true, set_compared);
  columns[KILN_LISTING_PLACE] =
      kiln_add_code_column (tree_view, self->lines ? _ ("Line") : _ ("At"), 4, true, set_place);
  columns[KILN_LISTING_LANES] =
      g_object_new (GTK_TYPE_TREE_VIEW_COLUMN, "sizing", GTK_TREE_VIEW_COLUMN_FIXED, "visible",
                    !self->lines, NULL);
  gtk_tree_view_column_pack_start (columns[KILN_LISTING_LANES], lanes, TRUE);
  gtk_tree_view_column_set_cell_data_func (columns[KILN_LISTING_LANES], lanes, set_lanes, self,
                                           NULL);
  gtk_tree_view_append_column (tree_view, columns[KILN_LISTING_LANES]);
  columns[KILN_LISTING_CODE] = kiln_add_code_column (
      tree_view, self->lines ? _ ("Source") : _ ("Assembly"), 0, false, set_code);
  for (int i = 0; i < KILN_N_JUMP_FIGURES; i++)
    {
      columns[KILN_LISTING_FIGURES + i] =
          kiln_add_code_column (tree_view, figures[i][0], 4, true, set_branches);
      gtk_widget_set_tooltip_text (
          gtk_tree_view_column_get_button (columns[KILN_LISTING_FIGURES + i]), figures[i][1]);
    }
  gtk_tree_view_set_expander_column (tree_view, columns[KILN_LISTING_CODE]);

  for (int i = KILN_LISTING_SELF; i <= KILN_LISTING_INCLUSIVE; i++)
    gtk_tree_view_column_set_widget (columns[i], kiln_styled (gtk_label_new (NULL), NULL));
  gtk_widget_set_tooltip_text (gtk_tree_view_column_get_button (columns[KILN_LISTING_SELF]),
                               self->lines
                                   ? _ ("Self: what was spent in the line’s own instructions. Open "
                                        "a line to see the code inlined there.")
                                   : _ ("Self: what was spent in this instruction"));
  gtk_widget_set_tooltip_text (
      gtk_tree_view_column_get_button (columns[KILN_LISTING_INCLUSIVE]),
      _ ("Inclusive: what was spent here and in everything that was called from here"));
}

void
kiln_listing_update_columns (KilnListing *self)
{
  const KilnAnnotation *annotation = self->rows->annotation;
  GtkTreeViewColumn **columns = self->columns;
  KilnCost whole = kiln_annotation_get_whole (annotation, self->type);
  /* The event has its name elsewhere, so only time needs its unit. */
  g_autofree char *amount =
      self->type.hits ? kiln_annotation_format_whole (annotation, self->type)
                      : kiln_format_cost (whole, annotation->analysis->unit == KILN_UNIT_NANOSECONDS
                                                     ? KILN_UNIT_NANOSECONDS
                                                     : KILN_UNIT_EVENTS);
  /* Translators: below the title of a column of shares; %s is "557 ms" or "836 samples". */
  g_autofree char *of = g_strdup_printf (_ ("of %s"), amount);
  uint32_t last_line = 1;

  for (int i = KILN_LISTING_SELF; i <= KILN_LISTING_INCLUSIVE; i++)
    {
      g_autofree char *markup =
          g_markup_printf_escaped ("%s\n<span size='small' weight='normal'>%s</span>",
                                   gtk_tree_view_column_get_title (columns[i]), of);

      gtk_label_set_markup (GTK_LABEL (gtk_tree_view_column_get_widget (columns[i])), markup);
      kiln_code_column_set_chars (columns[i], 5);
    }
  for (uint32_t i = 0; i < annotation->n_lines; i++)
    last_line = MAX (last_line, annotation->lines[i].number);
  kiln_code_column_set_chars (
      columns[KILN_LISTING_PLACE],
      self->lines
          ? (int) log10 (last_line) + 1
          : (int) (g_bit_storage (annotation->instructions[annotation->n_instructions - 1].address)
                   + 3)
                / 4);
  kiln_code_column_set_chars (columns[KILN_LISTING_CODE],
                              self->lines ? MIN (self->rows->longest_line, MAX_SOURCE_CHARS)
                                                + EXPANDER_CHARS
                                          : ASSEMBLY_CHARS);
  gtk_tree_view_column_set_fixed_width (columns[KILN_LISTING_LANES],
                                        kiln_lanes_renderer_get_width (annotation->n_lanes));
  gtk_tree_view_column_set_visible (columns[KILN_LISTING_INCLUSIVE],
                                    !annotation->analysis->query->no_children
                                        && !self->rows->changes);
  gtk_tree_view_column_set_visible (columns[KILN_LISTING_SELF], !self->rows->changes);
  for (int i = KILN_LISTING_BEFORE; i <= KILN_LISTING_AFTER; i++)
    gtk_tree_view_column_set_visible (columns[i], self->rows->changes != NULL);
  for (int i = 0; i < KILN_N_JUMP_FIGURES; i++)
    gtk_tree_view_column_set_visible (columns[KILN_LISTING_FIGURES + i],
                                      !self->lines && annotation->jumps);
}

static char *
format_code (KilnListing *self, uint32_t row)
{
  const KilnAnnotation *annotation = self->rows->annotation;

  if (!self->lines)
    return kiln_format_instruction (annotation->instructions[row].text,
                                    annotation->instructions[row].target_name);

  char *code = kiln_source_get_line (annotation->lines[row].source, annotation->lines[row].number);
  return code ? code : g_strdup ("");
}

char *
kiln_listing_format_row (KilnListing *self, uint32_t row)
{
  const KilnAnnotation *annotation = self->rows->annotation;
  g_autofree char *own = format_share (self, get_cost (self, row)->self);
  g_autofree char *inclusive = format_share (self, get_cost (self, row)->inclusive);
  g_autofree char *place =
      self->lines
          ? kiln_format_line (annotation->lines[row].source->path, annotation->lines[row].number)
          : g_strdup_printf ("0x%" PRIx64, annotation->instructions[row].address);
  g_autofree char *code = format_code (self, row);

  return g_strjoin ("\t", own, inclusive, place, code, NULL);
}

/* @text: (transfer full) (nullable) */
static void
add_paragraph (GString *all, char *text)
{
  if (text && *text)
    {
      long length = g_utf8_strlen (g_strchug (text), -1);
      g_autofree char *start = g_utf8_substring (text, 0, MIN (length, MAX_SOURCE_CHARS));

      g_string_append_printf (all, "%s%s", all->len ? "\n" : "", start);
    }
  g_free (text);
}

char *
kiln_listing_describe_row (KilnListing *self, uint32_t row)
{
  const KilnAnnotation *annotation = self->rows->annotation;
  const KilnCodeCost *cost = get_cost (self, row);
  uint32_t line_row = self->lines ? row : annotation->instructions[row].line;
  GString *text = g_string_new (NULL);

  add_paragraph (text, format_code (self, row));
  if (line_row != KILN_NONE)
    {
      const KilnLine *line = &annotation->lines[line_row];
      g_autofree char *place = kiln_format_line (line->source->path, line->number);
      g_autofree char *name = line->function ? kiln_format_short_name (line->function) : NULL;

      add_paragraph (text, name ? g_strdup_printf (_ ("%s, in the inlined %s"), place, name)
                                : g_steal_pointer (&place));
    }
  if (cost->inclusive.samples > 0)
    {
      g_autofree char *own = kiln_format_cost (cost->self, annotation->analysis->unit);
      g_autofree char *inclusive = kiln_format_cost (cost->inclusive, annotation->analysis->unit);
      g_autofree char *samples = kiln_format_count (cost->inclusive.samples);

      add_paragraph (text, g_strdup_printf (ngettext ("Self %s, inclusive %s from %s sample",
                                                      "Self %s, inclusive %s from %s samples",
                                                      cost->inclusive.samples),
                                            own, inclusive, samples));
    }
  if (!self->lines)
    {
      add_paragraph (text, kiln_annotation_describe_jump (annotation, row));
      if (annotation->instructions[row].callee != KILN_NONE
          || annotation->instructions[row].target_row != KILN_NONE)
        add_paragraph (text, g_strdup (_ ("Double-click to follow it.")));
    }
  return g_string_free (text, FALSE);
}
