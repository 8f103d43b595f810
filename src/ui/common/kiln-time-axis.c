#include "ui/common/kiln-time-axis.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MIN_TICK_DISTANCE 80

char *
kiln_format_moment (double time, double resolution)
{
  int decimals = CLAMP (ceil (9 - log10 (MAX (resolution, 1)) - 1e-6), 0, 9);

  /* Translators: seconds. */
  return g_strdup_printf (_ ("%.*f s"), decimals, time / 1e9);
}

void
kiln_choose_time (KilnDocument *document, double one_end, double other_end, bool amending)
{
  const KilnRecording *recording = &kiln_document_get_profile (document)->recording;
  KilnQuery *query = kiln_query_copy (kiln_document_get_query (document));
  double length = recording->last_time - recording->first_time;
  double start = round (CLAMP (MIN (one_end, other_end), 0, length));
  double end = round (CLAMP (MAX (one_end, other_end), 0, length));

  query->time = end > start && end - start < length
                    ? (KilnTimeRange){ KILN_TIME_RELATIVE, start, end }
                    : (KilnTimeRange){ 0 };
  kiln_document_set_amending (document, amending);
  kiln_document_set_query (document, query);
  kiln_document_set_amending (document, false);
}

GAction *
kiln_get_moment_option (KilnDocument *document)
{
  return kiln_document_ensure_option (document, "moment", g_variant_new_string (""));
}

void
kiln_show_moment (KilnDocument *document, uint32_t sample)
{
  g_simple_action_set_state (G_SIMPLE_ACTION (kiln_get_moment_option (document)),
                             sample == KILN_NONE ? g_variant_new_string ("")
                                                 : g_variant_new_printf ("%u", sample));
}

/* Returns: the least of 1, 2 and 5 times a power of ten that reaches @least. */
static double
round_step (double least)
{
  double power = pow (10, floor (log10 (MAX (least, 1))));
  double factor = least / power;

  return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

void
kiln_time_axis_paint (GtkWidget *widget,
                      cairo_t *cr,
                      const GdkRectangle *area,
                      const KilnPalette *palette,
                      double start,
                      double end,
                      double min_step)
{
  KilnColor line = kiln_color_mix (palette->background, palette->foreground, 0.18);

  kiln_color_set_source (palette->background, cr);
  gdk_cairo_rectangle (cr, area);
  cairo_fill (cr);
  kiln_color_set_source (line, cr);
  cairo_rectangle (cr, 0, area->y + area->height - 1, area->x + area->width, 1);
  cairo_fill (cr);
  if (end <= start || area->width <= 0)
    return;

  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  double step = round_step (MAX ((end - start) * MIN_TICK_DISTANCE / area->width, min_step));
  double first = ceil (start / step) * step;

  for (int i = 0; i <= area->width / MIN_TICK_DISTANCE; i++)
    {
      double time = first + i * step;
      double x = area->x + round ((time - start) / (end - start) * area->width);
      g_autofree char *label = kiln_format_moment (time, step);
      int width;

      kiln_color_set_source (line, cr);
      cairo_rectangle (cr, x, area->y + 4, 1, area->height - 4);
      cairo_fill (cr);
      pango_layout_set_text (layout, label, -1);
      pango_layout_get_pixel_size (layout, &width, NULL);
      if (x + 4 + width > area->x + area->width)
        break;
      kiln_color_set_source (kiln_color_mix (palette->background, palette->foreground, 0.65), cr);
      cairo_move_to (cr, x + 4, area->y + 1);
      pango_cairo_show_layout (cr, layout);
      cairo_new_path (cr);
    }
}
