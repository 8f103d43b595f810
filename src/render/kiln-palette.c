#include "render/kiln-palette.h"

#include <math.h>

#define RGB(hex)                                                                                   \
  {                                                                                                \
    ((hex) >> 16) / 255.0, (((hex) >> 8) & 255) / 255.0, ((hex) &255) / 255.0                      \
  }

const KilnPalette kiln_paper_palette = { RGB (0xffffff), RGB (0x241f31), RGB (0x3584e4), false };

/* Per kind of code, for light and for dark themes, the two ends of its range of shades. */
static const KilnColor shades[][2][2] = {
  [KILN_CODE_OWN] = { { RGB (0xffc85e), RGB (0xff9a5c) }, { RGB (0xf2a93b), RGB (0xee8445) } },
  [KILN_CODE_LIBRARY] = { { RGB (0xa6dcd8), RGB (0x86c6cc) }, { RGB (0x2a716f), RGB (0x285f69) } },
  [KILN_CODE_KERNEL] = { { RGB (0xe3b0dd), RGB (0xd495cf) }, { RGB (0x8a4585), RGB (0x73397f) } },
  [KILN_CODE_JIT] = { { RGB (0xd3e68f), RGB (0xb0d973) }, { RGB (0x5f7a2a), RGB (0x48702b) } },
  [KILN_CODE_UNKNOWN] = { { RGB (0xdcdad7), RGB (0xcfcdc9) }, { RGB (0x5c5b60), RGB (0x504f54) } },
};

static bool
is_dark (KilnColor color)
{
  return 0.299 * color.red + 0.587 * color.green + 0.114 * color.blue < 0.53;
}

static double
get_shade (const char *name)
{
  return name ? ((g_str_hash (name) * 2654435761U) >> 24) / 255.0 : 0.5;
}

KilnColor
kiln_palette_get_code_color (const KilnPalette *palette, KilnCodeKind kind, const char *name)
{
  const KilnColor *range = shades[kind][is_dark (palette->background)];

  return kiln_color_mix (range[0], range[1], get_shade (name));
}

KilnColor
kiln_palette_get_library_color (const KilnPalette *palette, uint32_t index, const char *name)
{
  /* For light and for dark themes. */
  static const KilnColor colors[KILN_N_LIBRARY_COLORS][2] = {
    { RGB (0xffb054), RGB (0xb8601a) }, { RGB (0x8dbcee), RGB (0x2f62a3) },
    { RGB (0x8fd6a0), RGB (0x2c7a4b) }, { RGB (0xd9a0d6), RGB (0x86438a) },
    { RGB (0xf0e06a), RGB (0x7d7412) }, { RGB (0xf5958e), RGB (0xa83a44) },
    { RGB (0x7cd6dc), RGB (0x14767f) },
  };

  return kiln_color_mix (colors[index][is_dark (palette->background)], palette->background,
                         0.2 * get_shade (name));
}

KilnColor
kiln_palette_get_change_color (const KilnPalette *palette, double change)
{
  static const KilnColor cheaper = RGB (0x1c6fc4);
  static const KilnColor dearer = RGB (0xe66100);
  KilnColor grey = kiln_palette_get_code_color (palette, KILN_CODE_UNKNOWN, NULL);

  if (change == 0)
    return grey;
  return kiln_color_mix (grey, change < 0 ? cheaper : dearer, 0.3 + 0.7 * MIN (fabs (change), 1));
}

KilnColor
kiln_palette_get_inlined_color (const KilnPalette *palette, KilnColor color)
{
  return kiln_color_mix (color, (KilnColor){ 1, 1, 1 }, is_dark (color) ? 0.14 : 0.4);
}

KilnColor
kiln_color_mix (KilnColor from, KilnColor to, double amount)
{
  return (KilnColor){ from.red + (to.red - from.red) * amount,
                      from.green + (to.green - from.green) * amount,
                      from.blue + (to.blue - from.blue) * amount };
}

KilnColor
kiln_color_get_text (KilnColor fill)
{
  return is_dark (fill) ? (KilnColor) RGB (0xfafafa) : (KilnColor) RGB (0x1c1a1f);
}

void
kiln_color_set_source (KilnColor color, cairo_t *cr)
{
  cairo_set_source_rgb (cr, color.red, color.green, color.blue);
}
