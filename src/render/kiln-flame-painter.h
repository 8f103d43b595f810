/* Paints flame graphs with Cairo. It keeps the labels that it has shaped, so that painting the
 * next frame of a zoom is cheap. For one thread at a time. */
#pragma once

#include <pango/pangocairo.h>

#include "render/kiln-flame-scene.h"

/* The space between the left edge of a box and its label. Narrower boxes have no label. */
#define KILN_LABEL_PADDING 4
#define KILN_MIN_LABELLED_WIDTH 28

typedef struct _KilnFlamePainter KilnFlamePainter;

/* Labels use the font of @context. Returns: (transfer full): the painter. */
KilnFlamePainter *kiln_flame_painter_new (PangoContext *context);
void kiln_flame_painter_free (KilnFlamePainter *painter);

/* Returns: the row height that suits the font. */
double kiln_flame_painter_get_row_height (const KilnFlamePainter *painter);

/* Paints the boxes and labels, but no background. */
void kiln_flame_painter_paint (KilnFlamePainter *painter, cairo_t *cr, const KilnFlameScene *scene);

/* Paints @legend, from kiln_flame_get_legend(), in one row with its upper left corner at the
 * origin, as far as whole entries fit the @room. With no @cr it only measures. Returns: the width
 * of all. */
double kiln_flame_painter_paint_legend (KilnFlamePainter *painter,
                                        cairo_t *cr,
                                        const GArray *legend,
                                        const KilnPalette *palette,
                                        double room);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnFlamePainter, kiln_flame_painter_free)
