/* A flame graph in a viewport, as shapes with colours and labels. The painter draws these, and a
 * writer of another format can walk the same ones. */
#pragma once

#include "analysis/kiln-flame.h"
#include "render/kiln-palette.h"

typedef struct
{
  const KilnFlame *flame; /* a comparison's is coloured by change, any other by kind of code */
  KilnPalette palette;
  double width, height; /* of the viewport */
  double row_height;
  double from, to; /* the fractions of the flame's width at the two edges; 0 and 1 for all */
  double scroll;   /* how far the root's row lies beyond the viewport's edge */
  bool icicle;     /* the root is at the top */

  /* Each is (nullable), and dims whatever it does not pick. */
  const bool *matches;  /* per node, from a search */
  const uint8_t *parts; /* per node, from kiln_tree_get_parts() */
  uint32_t lit_parts;   /* the bits 1 << KilnPart that stay lit */
} KilnFlameScene;

typedef struct
{
  uint32_t node;              /* KILN_NONE for a run of boxes that are each too thin to see */
  double x, y, width, height; /* cut to the viewport's sides, without the gap to its neighbours */
  KilnColor fill;
  KilnColor text;
  bool inlined;     /* to be marked with a notch in its upper right corner */
  double lit_width; /* this much of its right end is filled with lit_fill instead */
  KilnColor lit_fill;
} KilnFlameShape;

/* Returns: (transfer full) (element-type KilnFlameShape): what is visible, row by row. */
GArray *kiln_flame_scene_get_shapes (const KilnFlameScene *scene);
/* Gives the shape of @node, which is at least a pixel wide and may lie above or below the
 * viewport. Returns: false if it lies to one side. */
bool kiln_flame_scene_get_shape (const KilnFlameScene *scene, uint32_t node, KilnFlameShape *shape);
/* Returns: the node at a point of the viewport, or KILN_NONE. */
uint32_t kiln_flame_scene_find (const KilnFlameScene *scene, double x, double y);
/* Returns: how many rows have something wide enough to see, whatever the height and scroll. */
uint32_t kiln_flame_scene_count_rows (const KilnFlameScene *scene);

typedef struct
{
  const char *label; /* translated */
  KilnColor fill;
  bool inlined;
} KilnLegendEntry;

/* Returns: (transfer full) (element-type KilnLegendEntry): what the colours in @flame mean. */
GArray *kiln_flame_get_legend (const KilnFlame *flame, const KilnPalette *palette);

/* Returns: (transfer full): the short, printable text on the box of @node. */
char *kiln_flame_get_label (const KilnFlame *flame, uint32_t node);
/* Shortens such a label in place by its outermost scope, which says the least.
 * Returns: false if it has none. */
bool kiln_flame_label_drop_scope (char *label);
/* Returns: (transfer full): a line or two with its costs, for a tooltip. If @zoomed is not the
 * root, another line gives its share of that node. */
char *kiln_flame_describe (const KilnFlame *flame, uint32_t node, uint32_t zoomed);
