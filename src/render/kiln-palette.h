/* The colours of flame graphs, derived from three colours of a theme. */
#pragma once

#include <cairo.h>

#include "profile/kiln-profile.h"

typedef struct
{
  double red, green, blue;
} KilnColor;

typedef struct
{
  KilnColor background;
  KilnColor foreground;
  KilnColor accent;
  bool outlined; /* for high contrast: every box has a border */
} KilnPalette;

/* Dark on white, for files. */
extern const KilnPalette kiln_paper_palette;

/* @name: (nullable): varies the shade, so that neighbours differ and a function keeps its own. */
KilnColor
kiln_palette_get_code_color (const KilnPalette *palette, KilnCodeKind kind, const char *name);

#define KILN_N_LIBRARY_COLORS 7
/* Returns: the colour with this @index among a few that are easy to tell apart, shaded likewise. */
KilnColor
kiln_palette_get_library_color (const KilnPalette *palette, uint32_t index, const char *name);

/* @change runs from -1 (blue: cheaper) over 0 (grey) to 1 (orange: dearer). Blue and orange stay
 * apart under every common colour blindness. */
KilnColor kiln_palette_get_change_color (const KilnPalette *palette, double change);

/* Returns: the paler shade that inlined code has. */
KilnColor kiln_palette_get_inlined_color (const KilnPalette *palette, KilnColor color);

/* Returns: @from, moved the fraction @amount of the way to @to. */
KilnColor kiln_color_mix (KilnColor from, KilnColor to, double amount);
/* Returns: near black or near white, whichever reads better on @fill. */
KilnColor kiln_color_get_text (KilnColor fill);
void kiln_color_set_source (KilnColor color, cairo_t *cr);
