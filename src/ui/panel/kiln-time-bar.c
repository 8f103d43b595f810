#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"
#include "ui/panel/kiln-findings-list.h"

#define BAR_HEIGHT 14
#define SWATCH_SIZE 10
#define HATCH_SPACING 5
/* A smaller part has no line in the legend. */
#define MIN_PERCENT 1

static KilnColor
get_color (const KilnPalette *palette, KilnSpending spending)
{
  static const KilnColor colors[KILN_N_SPENDINGS] = {
    [KILN_SPENT_ON_MEMORY] = { 0.62, 0.42, 0.78 },
    [KILN_SPENT_ON_IO] = { 0.36, 0.68, 0.36 },
    [KILN_SPENT_ON_LOCKS] = { 0.85, 0.33, 0.36 },
    [KILN_SPENT_IN_CHILDREN] = { 0.80, 0.70, 0.25 },
    [KILN_SPENT_SLEEPING] = { 0.48, 0.55, 0.66 },
    [KILN_SPENT_WAITING] = { 0.66, 0.62, 0.58 },
    [KILN_SPENT_CROWDED_OUT] = { 0.55, 0.40, 0.60 },
    [KILN_SPENT_UNKNOWN] = { 0.60, 0.60, 0.60 },
  };

  if (spending > KILN_SPENT_IN_LIBRARIES)
    return colors[spending];
  return kiln_palette_get_code_color (
      palette, spending == KILN_SPENT_IN_OWN_CODE ? KILN_CODE_OWN : KILN_CODE_LIBRARY, NULL);
}

/* Time in which nothing ran is hatched. */
static void
paint_part (GtkWidget *widget, cairo_t *cr, KilnSpending spending, double x, double width)
{
  KilnPalette palette = kiln_get_palette (widget);
  int height = gtk_widget_get_allocated_height (widget);

  cairo_save (cr);
  cairo_rectangle (cr, x, 0, width, height);
  cairo_clip (cr);
  kiln_color_set_source (get_color (&palette, spending), cr);
  cairo_paint (cr);
  if (spending >= KILN_SPENT_SLEEPING && spending <= KILN_SPENT_CROWDED_OUT)
    for (int offset = -height; offset < width; offset += HATCH_SPACING)
      {
        cairo_move_to (cr, x + offset, height);
        cairo_rel_line_to (cr, height, -height);
      }
  kiln_color_set_source (palette.background, cr);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  cairo_restore (cr);
}

static gboolean
draw_bar (GtkWidget *bar, cairo_t *cr, const KilnFindings *findings)
{
  KilnCost sum = { 0 };
  double left = 0;

  for (KilnSpending i = 0; i < KILN_N_SPENDINGS; i++)
    {
      kiln_cost_add (&sum, findings->spent[i]);

      double right = round ((gtk_widget_get_allocated_width (bar) + 1)
                            * kiln_cost_percent (sum, findings->analysis->total) / 100);
      if (right - left > 1)
        paint_part (bar, cr, i, left, right - left - 1);
      left = right;
    }
  return GDK_EVENT_PROPAGATE;
}

static gboolean
draw_swatch (GtkWidget *swatch, cairo_t *cr, gpointer spending)
{
  paint_part (swatch, cr, GPOINTER_TO_UINT (spending), 0, SWATCH_SIZE);
  return GDK_EVENT_PROPAGATE;
}

static GtkWidget *
new_legend_entry (const KilnFindings *findings, KilnSpending spending)
{
  g_autofree char *cost = kiln_format_cost (findings->spent[spending], findings->analysis->unit);
  g_autofree char *share = kiln_format_share (findings->spent[spending], findings->analysis->total);
  GtkWidget *row = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL);
  GtkWidget *swatch =
      g_object_new (GTK_TYPE_DRAWING_AREA, "width-request", SWATCH_SIZE, "height-request",
                    SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, "visible", TRUE, NULL);
  GtkWidget *figure = kiln_styled (gtk_label_new (share), "kiln-figures");

  g_signal_connect (swatch, "draw", G_CALLBACK (draw_swatch), GUINT_TO_POINTER (spending));
  g_object_set (figure, "width-chars", 6, "xalign", 1.0, NULL);
  kiln_box_add (row, swatch, false);
  kiln_box_add (row, kiln_label_new (kiln_spending_get_label (spending), NULL), true);
  kiln_box_add (row, kiln_styled (gtk_label_new (cost), "dim-label kiln-figures"), false);
  kiln_box_add (row, figure, false);
  return row;
}

GtkWidget *
kiln_time_bar_new (const KilnFindings *findings)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 1, NULL);
  GtkWidget *bar = g_object_new (GTK_TYPE_DRAWING_AREA, "height-request", BAR_HEIGHT, "margin-top",
                                 5, "margin-bottom", 5, NULL);

  kiln_box_add (box, kiln_paragraph_new (findings->headline, "kiln-title"), false);
  kiln_box_add (box, bar, false);
  kiln_set_accessible_name (bar, _ ("Where the time went"));
  g_signal_connect (bar, "draw", G_CALLBACK (draw_bar), (gpointer) findings);
  for (KilnSpending i = 0; i < KILN_N_SPENDINGS; i++)
    if (kiln_cost_percent (findings->spent[i], findings->analysis->total) >= MIN_PERCENT)
      {
        kiln_box_add (box, new_legend_entry (findings, i), false);
        gtk_widget_show (bar);
      }
  return box;
}
