#include "ui/common/kiln-legend.h"

#include <glib/gi18n-lib.h>

#include "render/kiln-flame-painter.h"
#include "ui/common/kiln-widgets.h"

/* With no @cr it only measures. Returns: the width. */
static double
paint (GtkWidget *area, cairo_t *cr)
{
  const GArray *entries = g_object_get_data (G_OBJECT (area), "entries");
  g_autoptr (KilnFlamePainter) painter =
      kiln_flame_painter_new (gtk_widget_get_pango_context (area));
  KilnPalette palette = kiln_get_palette (area);

  if (cr)
    cairo_translate (
        cr, 0,
        (int) (gtk_widget_get_allocated_height (area) - kiln_flame_painter_get_row_height (painter))
            >> 1);
  return entries ? kiln_flame_painter_paint_legend (
             painter, cr, entries, &palette,
             gtk_widget_get_allocated_width (gtk_widget_get_parent (area)))
                 : 0;
}

static gboolean
on_draw (GtkWidget *area, cairo_t *cr)
{
  paint (area, cr);
  return GDK_EVENT_PROPAGATE;
}

GtkWidget *
kiln_legend_new (void)
{
  GtkWidget *area = kiln_styled (gtk_drawing_area_new (), "kiln-small");
  GtkWidget *legend = kiln_scrolled_new (area, GTK_POLICY_EXTERNAL);

  g_object_set (legend, "vscrollbar-policy", GTK_POLICY_NEVER, "propagate-natural-width", TRUE,
                "can-focus", FALSE, NULL);
  g_object_set_data (G_OBJECT (legend), "area", area);
  g_signal_connect (area, "draw", G_CALLBACK (on_draw), NULL);
  kiln_set_accessible_name (area, _ ("Legend"));
  return legend;
}

void
kiln_legend_set (GtkWidget *legend, GArray *entries)
{
  GtkWidget *area = g_object_get_data (G_OBJECT (legend), "area");

  g_object_set_data_full (G_OBJECT (area), "entries", entries ? g_array_ref (entries) : NULL,
                          (GDestroyNotify) g_array_unref);
  gtk_widget_set_size_request (area, paint (area, NULL), -1);
  gtk_widget_queue_draw (area);
}
