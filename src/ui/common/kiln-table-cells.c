#include "ui/common/kiln-table-cells.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"

#define SWATCH_SIZE 9
#define PADDING 6

/* Text over a bar that shows a share, or after a swatch that shows a kind of code. */
G_DECLARE_FINAL_TYPE (
    KilnCellRenderer, kiln_cell_renderer, KILN, CELL_RENDERER, GtkCellRendererText)

struct _KilnCellRenderer
{
  GtkCellRendererText parent_instance;

  double fraction;
  const KilnFunction *code;
  int change; /* 1 for a rise beyond noise, -1 for a fall */
};

G_DEFINE_FINAL_TYPE (KilnCellRenderer, kiln_cell_renderer, GTK_TYPE_CELL_RENDERER_TEXT)

static void
render (GtkCellRenderer *renderer,
        cairo_t *cr,
        GtkWidget *widget,
        const GdkRectangle *background,
        const GdkRectangle *area,
        GtkCellRendererState flags)
{
  const KilnCellRenderer *self = KILN_CELL_RENDERER (renderer);
  GdkRectangle text_area = *area;

  if (self->fraction > 0)
    {
      KilnColor color = flags & GTK_CELL_RENDERER_SELECTED ? kiln_paper_palette.background
                                                           : kiln_paper_palette.accent;

      cairo_set_source_rgba (cr, color.red, color.green, color.blue, 0.28);
      cairo_rectangle (cr, area->x, area->y + 2, round (area->width * MIN (self->fraction, 1)),
                       area->height - 4);
      cairo_fill (cr);
    }
  if (self->change && !(flags & GTK_CELL_RENDERER_SELECTED))
    {
      KilnPalette palette = kiln_get_palette (widget);

      kiln_color_set_source (kiln_color_mix (palette.background,
                                             kiln_palette_get_change_color (&palette, self->change),
                                             0.35),
                             cr);
      cairo_rectangle (cr, area->x, area->y + 2, area->width, area->height - 4);
      cairo_fill (cr);
    }
  if (self->code)
    {
      KilnPalette palette = kiln_get_palette (widget);
      int top = area->y + (area->height - SWATCH_SIZE) / 2;

      kiln_color_set_source (kiln_palette_get_code_color (&palette, self->code->kind, NULL), cr);
      cairo_rectangle (cr, area->x + PADDING, top, SWATCH_SIZE, SWATCH_SIZE);
      cairo_fill (cr);
      text_area.x += SWATCH_SIZE + PADDING;
      text_area.width -= SWATCH_SIZE + PADDING;
    }
  GTK_CELL_RENDERER_CLASS (kiln_cell_renderer_parent_class)
      ->render (renderer, cr, widget, background, &text_area, flags);
}

static void
kiln_cell_renderer_class_init (KilnCellRendererClass *klass)
{
  GTK_CELL_RENDERER_CLASS (klass)->render = render;
}

static void
kiln_cell_renderer_init (KilnCellRenderer *self)
{
}

/* Returns: (transfer full): attributes for digits of one width, which dim the text from @start. */
static PangoAttrList *
new_attributes (guint dim_start)
{
  PangoAttrList *attributes = pango_attr_list_new ();
  PangoAttribute *dim = pango_attr_foreground_alpha_new (0xa000);

  dim->start_index = dim_start;
  pango_attr_list_insert (attributes, dim);
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  return attributes;
}

static int
measure (GtkWidget *widget, const char *text)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width + 2 * PADDING;
}

static void
add_renderer (GtkTreeViewColumn *column, bool is_text, int width)
{
  GtkCellRenderer *renderer =
      g_object_new (kiln_cell_renderer_get_type (), "xalign", is_text ? 0.0 : 1.0, "xpad", PADDING,
                    "single-paragraph-mode", TRUE, "ellipsize",
                    is_text ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "width", width, NULL);

  gtk_tree_view_column_pack_start (column, renderer, width < 0);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return (*(const KilnColumn *const *) a)->place - (*(const KilnColumn *const *) b)->place;
}

GPtrArray *
kiln_table_list_shown_columns (const KilnTable *table)
{
  GPtrArray *shown = g_ptr_array_new ();

  for (uint32_t i = 0; i < table->columns->len; i++)
    {
      KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);

      if (column->label && column->type != KILN_COLUMN_FLAG)
        g_ptr_array_add (shown, column);
    }
  g_ptr_array_sort (shown, compare_places);
  return shown;
}

static bool
has_two_figures (const KilnColumn *column)
{
  return column->type == KILN_COLUMN_COST && column->form == KILN_FORM_BOTH;
}

GtkTreeViewColumn *
kiln_table_view_column_new (GtkWidget *widget, const KilnColumn *column)
{
  static const char *const widest[] = {
    [KILN_COLUMN_TEXT] = "libexample.so.6.0.30",
    [KILN_COLUMN_NAME] = "a_function_with_a_rather_long_name",
    [KILN_COLUMN_COUNT] = "≥ 00,000,000",
    [KILN_COLUMN_ID] = "0000000",
    [KILN_COLUMN_NUMBER] = "00.00",
    [KILN_COLUMN_PERCENT] = "100.0%",
    [KILN_COLUMN_AMOUNT] = "0.00 G cycles",
    [KILN_COLUMN_DIFFERENCE] = "noise +00.0 ms",
    [KILN_COLUMN_COST] = "00.0 ms",
  };
  bool is_text = column->type <= KILN_COLUMN_NAME, is_pair = has_two_figures (column);
  int width = MAX (measure (widget, is_pair ? "00.0%  000 ms 00" : widest[column->type])
                       * (column->narrow ? 5 : 8) / 8,
                   measure (widget, column->label) + 24);
  GtkTreeViewColumn *view_column = g_object_new (
      GTK_TYPE_TREE_VIEW_COLUMN, "title", column->label, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
      "resizable", TRUE, "clickable", TRUE, "expand", column->type == KILN_COLUMN_NAME,
      "fixed-width", width + (is_pair ? 2 * PADDING : 0), NULL);

  /* The column's own label takes the underscore of an event's name for a mnemonic. */
  gtk_tree_view_column_set_widget (view_column, kiln_styled (gtk_label_new (column->label), NULL));
  if (is_pair)
    add_renderer (view_column, false, width / 2);
  add_renderer (view_column, is_text, -1);
  gtk_widget_set_tooltip_text (gtk_tree_view_column_get_button (view_column), column->tooltip);
  return view_column;
}

static void
set_text (KilnCellRenderer *renderer, const char *text, guint dim_start, bool bold)
{
  g_autoptr (PangoAttrList) attributes = new_attributes (dim_start);

  g_object_set (renderer, "text", text, "attributes", attributes, "weight",
                bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, NULL);
}

static char *
format_cell (const KilnCell *cell, const KilnColumn *column)
{
  if (column->type == KILN_COLUMN_COST && cell->cost.samples == 0)
    return g_strdup ("–");
  if (column->type == KILN_COLUMN_COST && column->form == KILN_FORM_AMOUNT)
    return kiln_cell_format_amount (cell, column);

  g_autofree char *text = kiln_cell_format (cell, column);
  return g_strconcat (column->type == KILN_COLUMN_COUNT && *text && cell->note ? cell->note : "",
                      text, NULL);
}

/* Appends what follows the name in @cell: its hint, its note, and the flags that are set. */
static void
append_remarks (GString *text, KilnTable *table, uint32_t row, const KilnCell *cell)
{
  g_autofree char *hint = kiln_format_printable (cell->hint ? cell->hint : "");
  const char *separator = "   ";

  if (cell->hint)
    g_string_append_printf (text, "   %s", hint);
  if (cell->note)
    g_string_append_printf (text, "   %s", cell->note);
  for (uint32_t i = 0; i < table->columns->len; i++)
    {
      const KilnColumn *flag = &g_array_index (table->columns, KilnColumn, i);

      if (flag->type != KILN_COLUMN_FLAG || !flag->label
          || !kiln_table_get_cell (table, row, flag).count)
        continue;
      g_string_append (g_string_append (text, separator), flag->label);
      separator = ", ";
    }
}

void
kiln_table_view_column_set_row (GtkTreeViewColumn *view_column,
                                KilnTable *table,
                                const KilnColumn *column,
                                uint32_t row)
{
  g_autoptr (GList) renderers = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (view_column));
  KilnCell cell = row == KILN_NONE ? (KilnCell){ true } : kiln_table_get_cell (table, row, column);
  KilnCellRenderer *first = renderers->data;
  bool is_cost = column->type == KILN_COLUMN_COST && !cell.empty;

  first->code = cell.code;
  first->change = column->type == KILN_COLUMN_DIFFERENCE && !cell.empty && !cell.is_noise
                      ? (cell.number > 0 ? 1 : -1)
                      : 0;
  first->fraction = is_cost ? kiln_cost_percent (cell.cost, column->whole) / 100 : 0;
  if (has_two_figures (column))
    {
      g_autofree char *amount = kiln_cell_format_amount (&cell, column);
      set_text (renderers->next->data, amount, 0, false);
    }
  if (row == KILN_NONE)
    {
      set_text (first, column->type == KILN_COLUMN_NAME ? _ ("More…") : "", 0, false);
      return;
    }

  g_autofree char *whole = format_cell (&cell, column);
  g_autofree char *start = kiln_format_excerpt (whole);
  g_autoptr (GString) text = g_string_new (start);
  bool is_dim =
      column->type == KILN_COLUMN_TEXT || cell.is_noise || (is_cost && !cell.cost.samples);

  if (column->type == KILN_COLUMN_NAME)
    append_remarks (text, table, row, &cell);
  set_text (first, text->str, is_dim ? 0 : strlen (start), cell.matches);
}

char *
kiln_table_format_row (KilnTable *table, uint32_t row)
{
  g_autoptr (GPtrArray) columns = kiln_table_list_shown_columns (table);
  GString *line = g_string_new (NULL);

  for (uint32_t i = 0; i < columns->len; i++)
    {
      const KilnColumn *column = columns->pdata[i];
      KilnCell cell = kiln_table_get_cell (table, row, column);

      cell.code = NULL;
      g_autofree char *text = format_cell (&cell, column);
      g_autofree char *amount =
          has_two_figures (column) ? kiln_format_cost (cell.cost, column->unit) : NULL;
      g_string_append_printf (line, "%s%s%s%s", i ? "\t" : "", text, amount ? "\t" : "",
                              amount ? amount : "");
    }
  return g_string_free (line, FALSE);
}
