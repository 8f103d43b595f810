/* Cairo's own SVG has outlines for text and no tooltips, so the rects are written here. Lengths
 * are whole tenths of a pixel, which keeps the locale's decimal mark out of the file. */
#include <math.h>

#include "analysis/kiln-format.h"
#include "export/kiln-picture-private.h"
#include "render/kiln-flame-painter.h"

/* The viewer chooses the font; few are wider than this on average. */
#define CHARACTER_WIDTH (0.62 * KILN_PAGE_FONT_SIZE)
#define SWATCH_SIZE 12
#define NOTCH_SIZE 5

static long
tenths (double pixels)
{
  return lround (pixels * 10);
}

static unsigned
to_hex (KilnColor color)
{
  return lround (color.red * 255) << 16 | lround (color.green * 255) << 8
         | lround (color.blue * 255);
}

static void
write_text (FILE *stream,
            double x,
            double middle,
            KilnColor color,
            const char *attributes,
            const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  fprintf (stream, "<text x=\"%ld\" y=\"%ld\" fill=\"#%06x\"%s>%s</text>", tenths (x),
           tenths (middle + 0.35 * KILN_PAGE_FONT_SIZE), to_hex (color), attributes, escaped);
}

static void
write_box (FILE *stream, const KilnFlameRect *rect)
{
  double width = rect->width > 2 ? rect->width - 1 : rect->width;

  fprintf (stream, "<rect x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%ld\" fill=\"#%06x\"/>",
           tenths (rect->x), tenths (rect->y), tenths (width), tenths (rect->height - 1),
           to_hex (rect->fill));
  if (rect->inlined && width > 2 * NOTCH_SIZE)
    fprintf (stream, "<path d=\"M%ld %ldv%ldl-%ld-%ldz\" fill=\"#%06x\"/>",
             tenths (rect->x + width), tenths (rect->y), tenths (NOTCH_SIZE), tenths (NOTCH_SIZE),
             tenths (NOTCH_SIZE), to_hex (rect->text));
  if (rect->inferred && width > 2 * NOTCH_SIZE)
    fprintf (stream,
             "<path d=\"M%ld %ldh%ld\" stroke=\"#%06x\" stroke-width=\"10\" "
             "stroke-dasharray=\"20\"/>",
             tenths (rect->x), tenths (rect->y + rect->height - 1.5), tenths (width),
             to_hex (rect->text));
}

static void
write_node (FILE *stream, const KilnFlame *flame, const KilnFlameRect *rect)
{
  g_autofree char *name = kiln_format_printable (kiln_tree_get_name (flame->tree, rect->node));
  g_autofree char *costs = kiln_flame_describe (flame, rect->node, 0);
  g_autofree char *tooltip = g_markup_printf_escaped ("<title>%s\n%s</title>", name, costs);

  fprintf (stream, "<g>%s", tooltip);
  write_box (stream, rect);
  if (rect->width >= KILN_MIN_LABELLED_WIDTH)
    {
      g_autofree char *label = kiln_flame_get_label (flame, rect->node);
      long room = (long) ((rect->width - 2 * KILN_LABEL_PADDING) / CHARACTER_WIDTH);

      while (g_utf8_strlen (label, -1) > room && kiln_flame_label_drop_scope (label))
        continue;
      g_autofree char *cut =
          g_utf8_strlen (label, -1) > room ? g_strdup_printf (
              "%.*s…", (int) (g_utf8_offset_to_pointer (label, room - 1) - label), label)
                                           : NULL;
      write_text (stream, rect->x + KILN_LABEL_PADDING, rect->y + rect->height / 2, rect->text, "",
                  cut ? cut : label);
    }
  fputs ("</g>\n", stream);
}

static void
write_legend (FILE *stream, const KilnFlameScene *scene)
{
  const GArray *legend = scene->legend;
  KilnFlameRect swatch = { .y = scene->height + KILN_PAGE_MARGIN,
                           .width = SWATCH_SIZE,
                           .height = SWATCH_SIZE };

  for (uint32_t i = 0; i < legend->len; i++)
    {
      const KilnLegendEntry *entry = &g_array_index (legend, KilnLegendEntry, i);
      swatch.fill = entry->fill;
      swatch.text = kiln_color_get_text (entry->fill);
      swatch.inlined = entry->inlined;
      swatch.inferred = entry->inferred;
      write_box (stream, &swatch);
      g_autofree char *label = kiln_format_printable (entry->label);
      write_text (stream, swatch.x + SWATCH_SIZE + KILN_LABEL_PADDING, swatch.y + SWATCH_SIZE / 2.0,
                  scene->palette.foreground, "", label);
      swatch.x += 2.5 * SWATCH_SIZE + CHARACTER_WIDTH * (double) g_utf8_strlen (entry->label, -1);
    }
}

void
kiln_picture_write_svg (const KilnFlameScene *scene, const char *title, FILE *stream)
{
  g_autoptr (GArray) rects = kiln_flame_scene_get_rects (scene);
  long width = lround (scene->width) + 2L * KILN_PAGE_MARGIN,
       height = lround (scene->height) + 2L * KILN_PAGE_BAND;

  fprintf (stream,
           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" "
           "viewBox=\"0 0 %ld %ld\" font-family=\"sans-serif\" font-size=\"%ld\">\n"
           "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
           width, height, 10 * width, 10 * height, tenths (KILN_PAGE_FONT_SIZE),
           to_hex (scene->palette.background));
  write_text (stream, KILN_PAGE_MARGIN, KILN_PAGE_BAND / 2.0, scene->palette.foreground,
              " font-weight=\"bold\"", title);
  fprintf (stream, "\n<g transform=\"translate(%ld %ld)\">\n", tenths (KILN_PAGE_MARGIN),
           tenths (KILN_PAGE_BAND));
  for (uint32_t i = 0; i < rects->len; i++)
    {
      const KilnFlameRect *rect = &g_array_index (rects, KilnFlameRect, i);
      if (rect->node == KILN_NONE)
        write_box (stream, rect);
      else
        write_node (stream, scene->flame, rect);
    }
  write_legend (stream, scene);
  fputs ("\n</g>\n</svg>\n", stream);
}
