/* A flame graph in a viewport, as rectangles with colours and labels. The painter draws these, and
 * a writer of another format can walk the same ones. */
#pragma once

#include "analysis/kiln-flame.h"
#include "analysis/kiln-search.h"
#include "render/kiln-palette.h"

typedef struct
{
  const KilnFlame *flame;        /* a comparison's is coloured by change */
  const KilnFlameLayout *layout; /* of the part that is in the viewport */
  const GArray *legend;          /* (nullable): gives the colours of libraries, if it has any */
  KilnPalette palette;
  double width, height; /* of the viewport */
  double row_height;
  double scroll; /* how far the root's row lies beyond the viewport's edge */
  bool icicle;   /* the root is at the top */

  /* Each dims whatever it does not pick. */
  const KilnSearch *search; /* (nullable) */
  uint32_t lit_parts;       /* the bits 1 << KilnPart of the cost of lit_function; 0 for all */
  uint32_t lit_function;
  const KilnCost *lit_sums; /* (nullable): some samples, as a column like KilnTree.sums */
} KilnFlameScene;

typedef struct
{
  uint32_t node;              /* KILN_NONE for a run of boxes that are each too thin to see */
  double x, y, width, height; /* cut to the viewport's sides, without the gap to its neighbours */
  KilnColor fill;
  KilnColor text;
  bool inlined;     /* to be marked with a notch in its upper right corner */
  bool inferred;    /* to be marked with dots along its lower edge */
  double lit_width; /* this much of its right end is filled with lit_fill instead */
  KilnColor lit_fill;
} KilnFlameRect;

/* Returns: (transfer full) (element-type KilnFlameRect): what is visible, row by row. */
GArray *kiln_flame_scene_get_rects (const KilnFlameScene *scene);
/* Gives the rect of @node, which is at least a pixel wide and may lie above or below the
 * viewport. Returns: false if it lies to one side. */
bool kiln_flame_scene_get_rect (const KilnFlameScene *scene, uint32_t node, KilnFlameRect *rect);
/* Returns: the node at a point of the viewport, or KILN_NONE. */
uint32_t kiln_flame_scene_find (const KilnFlameScene *scene, double x, double y);
/* Returns: how many rows have something wide enough to see, whatever the height and scroll. */
uint32_t kiln_flame_scene_count_rows (const KilnFlameScene *scene);

typedef struct
{
  const char *label; /* translated */
  KilnColor fill;
  bool inlined, inferred;
  bool is_library; /* the label is a KilnFunction.library */
} KilnLegendEntry;

/* Colours stand for kinds of code, or @by_library for the largest binaries, crates and packages.
 * Returns: (transfer full) (element-type KilnLegendEntry): what those in @flame mean. */
GArray *kiln_flame_get_legend (const KilnFlame *flame, const KilnPalette *palette, bool by_library);

/* Returns: (transfer full): the short, printable text on the box of @node. */
char *kiln_flame_get_label (const KilnFlame *flame, uint32_t node);
/* Shortens such a label in place by its outermost scope, which says the least.
 * Returns: false if it has none. */
bool kiln_flame_label_drop_scope (char *label);
/* Returns: (transfer full): a line or two with its costs, for a tooltip. If @zoomed is not the
 * root, another line gives its share of that node. */
char *kiln_flame_describe (const KilnFlame *flame, uint32_t node, uint32_t zoomed);
