#include <cairo-pdf.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "export/kiln-picture-private.h"
#include "render/kiln-flame-painter.h"

#define DEFAULT_WIDTH 1200
#define ROW_HEIGHT 18
#define MAX_IMAGE_SIDE 32767

static cairo_status_t
write_bytes (void *stream, const unsigned char *bytes, unsigned length)
{
  return fwrite (bytes, 1, length, stream) == length ? CAIRO_STATUS_SUCCESS
                                                     : CAIRO_STATUS_WRITE_ERROR;
}

static void
paint_page (cairo_t *cr, const KilnFlameScene *scene, const char *title)
{
  PangoContext *context = pango_cairo_create_context (cr);
  PangoFontDescription *font =
      pango_font_description_from_string ("Sans " G_STRINGIFY (KILN_PAGE_FONT_SIZE) "px");
  pango_context_set_font_description (context, font);

  g_autoptr (KilnFlamePainter) painter = kiln_flame_painter_new (context);
  PangoLayout *heading = pango_layout_new (context);

  kiln_color_set_source (scene->palette.background, cr);
  cairo_paint (cr);
  pango_font_description_set_weight (font, PANGO_WEIGHT_BOLD);
  pango_layout_set_font_description (heading, font);
  pango_layout_set_text (heading, title, -1);
  kiln_color_set_source (scene->palette.foreground, cr);
  cairo_move_to (cr, KILN_PAGE_MARGIN, KILN_PAGE_MARGIN);
  pango_cairo_show_layout (cr, heading);
  cairo_new_path (cr);

  cairo_translate (cr, KILN_PAGE_MARGIN, KILN_PAGE_BAND);
  kiln_flame_painter_paint (painter, cr, scene);
  cairo_translate (cr, 0, scene->height + KILN_PAGE_MARGIN / 2.0);
  kiln_flame_painter_paint_legend (painter, cr, scene->legend, &scene->palette, scene->width);
  g_object_unref (heading);
  pango_font_description_free (font);
  g_object_unref (context);
}

static char *
make_title (const KilnPicture *picture)
{
  const KilnShape *shape = picture->flame->tree->shape;
  g_autofree char *name = g_path_get_basename (shape->profile->recording.path);
  g_autofree char *base = shape->base ? g_path_get_basename (shape->base->recording.path) : NULL;
  g_autofree char *title =
      g_strdup_printf ("%s%s%s — %s", base ? base : "", base ? " → " : "", name, picture->event);

  return kiln_format_printable (title);
}

bool
kiln_export_picture (const KilnPicture *picture, FILE *stream, GError **error)
{
  g_autofree char *title = make_title (picture);

  if (picture->format == KILN_PICTURE_HTML)
    {
      kiln_picture_write_html (picture, title, stream);
      return true;
    }

  int width = (int) CLAMP (picture->width ? picture->width : DEFAULT_WIDTH, 10 * KILN_PAGE_MARGIN,
                           MAX_IMAGE_SIDE);
  g_autoptr (KilnFlameLayout) layout =
      kiln_flame_layout_new (picture->flame, picture->from, picture->to > 0 ? picture->to : 1, 0);
  g_autoptr (GArray) legend =
      kiln_flame_get_legend (picture->flame, &kiln_paper_palette, picture->by_library);
  KilnFlameScene scene = {
    .flame = picture->flame,
    .layout = layout,
    .legend = legend,
    .palette = kiln_paper_palette,
    .width = width - 2 * KILN_PAGE_MARGIN,
    .row_height = ROW_HEIGHT,
    .search = picture->search,
    .icicle = picture->icicle,
  };

  scene.height = kiln_flame_scene_count_rows (&scene) * scene.row_height;
  double height = scene.height + 2 * KILN_PAGE_BAND;
  if (picture->format == KILN_PICTURE_SVG)
    {
      kiln_picture_write_svg (&scene, title, stream);
      return true;
    }
  if (picture->format == KILN_PICTURE_PNG && height > MAX_IMAGE_SIDE)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _ ("The stacks are too deep for a PNG. Collapse recursion, or export SVG or PDF."));
      return false;
    }

  cairo_surface_t *surface =
      picture->format == KILN_PICTURE_PNG
          ? cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, (int) height)
          : cairo_pdf_surface_create_for_stream (write_bytes, stream, width, height);
  cairo_t *cr = cairo_create (surface);
  paint_page (cr, &scene, title);

  cairo_status_t status = cairo_status (cr);
  cairo_destroy (cr);
  if (status == CAIRO_STATUS_SUCCESS && picture->format == KILN_PICTURE_PNG)
    status = cairo_surface_write_to_png_stream (surface, write_bytes, stream);
  cairo_surface_destroy (surface);
  if (status != CAIRO_STATUS_SUCCESS)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot draw the picture: %s"),
                 cairo_status_to_string (status));
  return status == CAIRO_STATUS_SUCCESS;
}
