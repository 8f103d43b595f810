#include "ui/common/kiln-sheet-cells.h"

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

GtkTreeViewColumn *
kiln_sheet_view_column_new (GtkWidget *table, const KilnSheetColumn *column)
{
  static const char *const widest[] = {
    [KILN_SHEET_NAME] = "a_function_with_a_rather_long_name",
    [KILN_SHEET_TEXT] = "libexample.so.6.0.30",
    [KILN_SHEET_COST] = "00.0%  000 ms 00",
    [KILN_SHEET_COUNT] = "≥ 00,000,000",
    [KILN_SHEET_AMOUNT] = "0.00 G cycles",
    [KILN_SHEET_RATIO] = "00.00",
    [KILN_SHEET_PERCENT] = "100.0%",
    [KILN_SHEET_SHARE] = "100.0%",
    [KILN_SHEET_PERIOD] = "00.0 ms",
    [KILN_SHEET_CHANGE] = "noise +00.0 ms",
  };
  bool is_text = column->kind == KILN_SHEET_NAME || column->kind == KILN_SHEET_TEXT;
  int width = MAX (measure (table, widest[column->kind]) / (column->narrow ? 2 : 1),
                   measure (table, column->title) + 24);
  GtkTreeViewColumn *view_column = g_object_new (
      GTK_TYPE_TREE_VIEW_COLUMN, "title", column->title, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
      "resizable", TRUE, "clickable", TRUE, "expand", column->kind == KILN_SHEET_NAME,
      "fixed-width", width + (column->kind == KILN_SHEET_COST ? 2 * PADDING : 0), NULL);

  /* The column's own label takes the underscore of an event's name for a mnemonic. */
  gtk_tree_view_column_set_widget (view_column, kiln_styled (gtk_label_new (column->title), NULL));
  if (column->kind == KILN_SHEET_COST)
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

/* Returns: (transfer full). */
static char *
add_notes (const char *name, const KilnSheetCell *cell)
{
  g_autofree char *hint = kiln_format_printable (cell->hint ? cell->hint : "");

  return g_strconcat (name, cell->hint ? "   " : "", hint, cell->note ? "   " : "", cell->note,
                      NULL);
}

void
kiln_sheet_view_column_set_cell (GtkTreeViewColumn *view_column,
                                 KilnSheetColumnKind kind,
                                 const KilnSheetCell *cell,
                                 const char *spare_text)
{
  g_autoptr (GList) renderers = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (view_column));
  KilnCellRenderer *first = renderers->data;

  first->code = cell ? cell->code : NULL;
  first->change =
      cell && kind == KILN_SHEET_CHANGE && !cell->is_noise ? (cell->number > 0 ? 1 : -1) : 0;
  first->fraction = cell ? kiln_cost_percent (cell->cost, cell->whole) / 100 : 0;
  if (kind == KILN_SHEET_COST)
    {
      /* The header names the event, so only time needs its unit. */
      g_autofree char *amount =
          cell && cell->cost.samples ? kiln_format_cost (
              cell->cost, cell->unit == KILN_UNIT_NANOSECONDS ? cell->unit : KILN_UNIT_EVENTS)
                                     : NULL;
      set_text (renderers->next->data, amount, 0, false);
    }
  if (!cell)
    {
      set_text (first, kind == KILN_SHEET_NAME ? spare_text : "", 0, false);
      return;
    }

  g_autofree char *text = kiln_cell_format (cell, kind);
  g_autofree char *noted = kind == KILN_SHEET_NAME ? add_notes (text, cell) : NULL;
  bool is_dim = kind == KILN_SHEET_TEXT || cell->is_noise
                || (kiln_column_has_cost (kind) && !cell->cost.samples);

  set_text (first, noted ? noted : text, is_dim ? 0 : strlen (text), cell->matches);
}
