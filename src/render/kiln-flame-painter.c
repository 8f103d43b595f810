#include "render/kiln-flame-painter.h"

#include <math.h>

#include "analysis/kiln-format.h"

#define MAX_KEPT_LABELS 4096
#define MAX_LABEL_CHARS 200
#define NOTCH_SIZE 5

struct _KilnFlamePainter
{
  PangoContext *context;
  GHashTable *layouts; /* text to PangoLayout */
  PangoLayout *ellipsis;
  int ellipsis_width;
  int text_height;
};

static PangoLayout *
new_layout (PangoContext *context, const char *text)
{
  PangoLayout *layout = pango_layout_new (context);
  long length = MIN (g_utf8_strlen (text, -1), MAX_LABEL_CHARS);

  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_text (layout, text, g_utf8_offset_to_pointer (text, length) - text);
  return layout;
}

KilnFlamePainter *
kiln_flame_painter_new (PangoContext *context)
{
  KilnFlamePainter *painter = g_new (KilnFlamePainter, 1);

  painter->context = g_object_ref (context);
  painter->layouts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  painter->ellipsis = new_layout (context, "…");
  pango_layout_get_pixel_size (painter->ellipsis, &painter->ellipsis_width, &painter->text_height);
  return painter;
}

void
kiln_flame_painter_free (KilnFlamePainter *painter)
{
  g_hash_table_unref (painter->layouts);
  g_object_unref (painter->ellipsis);
  g_object_unref (painter->context);
  g_free (painter);
}

double
kiln_flame_painter_get_row_height (const KilnFlamePainter *painter)
{
  return painter->text_height + 3;
}

static PangoLayout *
get_layout (KilnFlamePainter *painter, const char *text)
{
  PangoLayout *layout = g_hash_table_lookup (painter->layouts, text);

  if (layout)
    return layout;
  if (g_hash_table_size (painter->layouts) >= MAX_KEPT_LABELS)
    g_hash_table_remove_all (painter->layouts);
  layout = new_layout (painter->context, text);
  g_hash_table_insert (painter->layouts, g_strdup (text), layout);
  return layout;
}

/* A label that is too long is clipped between two letters, which spares shaping it again. */
static void
paint_label (KilnFlamePainter *painter, cairo_t *cr, const KilnFlameRect *rect, const char *label)
{
  g_autofree char *text = g_strdup (label);
  PangoLayout *layout = get_layout (painter, text);
  double room = rect->width - KILN_LABEL_PADDING - 2;
  double x = rect->x + KILN_LABEL_PADDING;
  double y = rect->y + floor ((rect->height - painter->text_height) / 2);
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  while (width > room && kiln_flame_label_drop_scope (text))
    {
      layout = get_layout (painter, text);
      pango_layout_get_pixel_size (layout, &width, NULL);
    }
  cairo_save (cr);
  kiln_color_set_source (rect->text, cr);
  if (width > room)
    {
      PangoLayoutLine *line = pango_layout_get_line_readonly (layout, 0);
      int index, cut;

      pango_layout_line_x_to_index (line, (room - painter->ellipsis_width) * PANGO_SCALE, &index,
                                    NULL);
      pango_layout_line_index_to_x (line, index, FALSE, &cut);
      cairo_move_to (cr, x + PANGO_PIXELS (cut), y);
      pango_cairo_show_layout (cr, painter->ellipsis);
      cairo_rectangle (cr, x, rect->y, PANGO_PIXELS (cut), rect->height);
      cairo_clip (cr);
    }
  cairo_move_to (cr, x, y);
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
  cairo_restore (cr);
}

static void
paint_box (cairo_t *cr, const KilnFlameRect *rect, const KilnPalette *palette)
{
  double right = rect->x + rect->width;

  kiln_color_set_source (rect->fill, cr);
  cairo_rectangle (cr, rect->x, rect->y, rect->width, rect->height);
  cairo_fill (cr);
  if (rect->lit_width > 0)
    {
      kiln_color_set_source (rect->lit_fill, cr);
      cairo_rectangle (cr, right - rect->lit_width, rect->y, rect->lit_width, rect->height);
      cairo_fill (cr);
    }
  if (rect->inlined && rect->width >= 2 * NOTCH_SIZE)
    {
      kiln_color_set_source (kiln_color_mix (rect->fill, rect->text, 0.4), cr);
      cairo_move_to (cr, right - NOTCH_SIZE, rect->y);
      cairo_line_to (cr, right, rect->y);
      cairo_line_to (cr, right, rect->y + NOTCH_SIZE);
      cairo_fill (cr);
    }
  if (rect->inferred && rect->width >= 2 * NOTCH_SIZE)
    {
      kiln_color_set_source (kiln_color_mix (rect->fill, rect->text, 0.45), cr);
      cairo_set_line_width (cr, 1);
      cairo_set_dash (cr, (double[]){ 2 }, 1, 0);
      cairo_move_to (cr, rect->x, rect->y + rect->height - 0.5);
      cairo_rel_line_to (cr, rect->width, 0);
      cairo_stroke (cr);
      cairo_set_dash (cr, NULL, 0, 0);
    }
  if (palette->outlined && rect->width > 2)
    {
      kiln_color_set_source (rect->text, cr);
      cairo_set_line_width (cr, 1);
      cairo_rectangle (cr, rect->x + 0.5, rect->y + 0.5, rect->width - 1, rect->height - 1);
      cairo_stroke (cr);
    }
}

void
kiln_flame_painter_paint (KilnFlamePainter *painter, cairo_t *cr, const KilnFlameScene *scene)
{
  g_autoptr (GArray) rects = kiln_flame_scene_get_rects (scene);

  for (uint32_t i = 0; i < rects->len; i++)
    {
      const KilnFlameRect *rect = &g_array_index (rects, KilnFlameRect, i);

      paint_box (cr, rect, &scene->palette);
      if (rect->width >= KILN_MIN_LABELLED_WIDTH)
        {
          g_autofree char *label = kiln_flame_get_label (scene->flame, rect->node);
          paint_label (painter, cr, rect, label);
        }
    }
}

double
kiln_flame_painter_paint_legend (KilnFlamePainter *painter,
                                 cairo_t *cr,
                                 const GArray *legend,
                                 const KilnPalette *palette,
                                 double room)
{
  const double swatch = 12;
  const double gap = 12;
  double height = kiln_flame_painter_get_row_height (painter);
  double x = 0;

  for (uint32_t i = 0; i < legend->len; i++)
    {
      const KilnLegendEntry *entry = &g_array_index (legend, KilnLegendEntry, i);
      g_autofree char *text = kiln_format_excerpt (entry->label);
      int width;

      pango_layout_get_pixel_size (get_layout (painter, text), &width, NULL);
      if (cr && x + swatch + width <= room)
        {
          KilnFlameRect box = { 0,
                                x,
                                floor ((height - swatch) / 2),
                                swatch,
                                swatch,
                                entry->fill,
                                palette->foreground,
                                entry->inlined,
                                entry->inferred };
          KilnFlameRect label = {
            0, x + swatch, 0, width + gap, height, .text = palette->foreground
          };

          paint_box (cr, &box, palette);
          paint_label (painter, cr, &label, text);
        }
      x += swatch + KILN_LABEL_PADDING + width + gap;
    }
  return MAX (x - gap, 0);
}
