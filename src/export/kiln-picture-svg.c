/* Cairo's own SVG has outlines for text and no tooltips, so the shapes are written here. Lengths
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
write_box (FILE *stream, const KilnFlameShape *shape)
{
  double width = shape->width > 2 ? shape->width - 1 : shape->width;

  fprintf (stream, "<rect x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%ld\" fill=\"#%06x\"/>",
           tenths (shape->x), tenths (shape->y), tenths (width), tenths (shape->height - 1),
           to_hex (shape->fill));
  if (shape->inlined && width > 2 * NOTCH_SIZE)
    fprintf (stream, "<path d=\"M%ld %ldv%ldl-%ld-%ldz\" fill=\"#%06x\"/>",
             tenths (shape->x + width), tenths (shape->y), tenths (NOTCH_SIZE), tenths (NOTCH_SIZE),
             tenths (NOTCH_SIZE), to_hex (shape->text));
}

static void
write_node (FILE *stream, const KilnFlame *flame, const KilnFlameShape *shape)
{
  g_autofree char *name = kiln_format_printable (kiln_tree_get_name (flame->tree, shape->node));
  g_autofree char *costs = kiln_flame_describe (flame, shape->node, 0);
  g_autofree char *tooltip = g_markup_printf_escaped ("<title>%s\n%s</title>", name, costs);

  fprintf (stream, "<g>%s", tooltip);
  write_box (stream, shape);
  if (shape->width >= KILN_MIN_LABELLED_WIDTH)
    {
      g_autofree char *label = kiln_flame_get_label (flame, shape->node);
      long room = (long) ((shape->width - 2 * KILN_LABEL_PADDING) / CHARACTER_WIDTH);

      while (g_utf8_strlen (label, -1) > room && kiln_flame_label_drop_scope (label))
        continue;
      g_autofree char *cut =
          g_utf8_strlen (label, -1) > room ? g_strdup_printf (
              "%.*s…", (int) (g_utf8_offset_to_pointer (label, room - 1) - label), label)
                                           : NULL;
      write_text (stream, shape->x + KILN_LABEL_PADDING, shape->y + shape->height / 2, shape->text,
                  "", cut ? cut : label);
    }
  fputs ("</g>\n", stream);
}

static void
write_legend (FILE *stream, const KilnFlameScene *scene)
{
  g_autoptr (GArray) legend = kiln_flame_get_legend (scene->flame, &scene->palette);
  KilnFlameShape swatch = { .y = scene->height + KILN_PAGE_MARGIN,
                            .width = SWATCH_SIZE,
                            .height = SWATCH_SIZE };

  for (uint32_t i = 0; i < legend->len; i++)
    {
      const KilnLegendEntry *entry = &g_array_index (legend, KilnLegendEntry, i);
      swatch.fill = entry->fill;
      swatch.text = kiln_color_get_text (entry->fill);
      swatch.inlined = entry->inlined;
      write_box (stream, &swatch);
      write_text (stream, swatch.x + SWATCH_SIZE + KILN_LABEL_PADDING, swatch.y + SWATCH_SIZE / 2.0,
                  scene->palette.foreground, "", entry->label);
      swatch.x += 2.5 * SWATCH_SIZE + CHARACTER_WIDTH * (double) g_utf8_strlen (entry->label, -1);
    }
}

void
kiln_picture_write_svg (const KilnFlameScene *scene, const char *title, FILE *stream)
{
  g_autoptr (GArray) shapes = kiln_flame_scene_get_shapes (scene);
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
  for (uint32_t i = 0; i < shapes->len; i++)
    {
      const KilnFlameShape *shape = &g_array_index (shapes, KilnFlameShape, i);
      if (shape->node == KILN_NONE)
        write_box (stream, shape);
      else
        write_node (stream, scene->flame, shape);
    }
  write_legend (stream, scene);
  fputs ("\n</g>\n</svg>\n", stream);
}
