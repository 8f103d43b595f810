#pragma once

#include "render/kiln-flame-painter.h"
#include "ui/flame/kiln-flame-graph.h"

struct _KilnFlameGraph
{
  KilnCanvas parent_instance;

  KilnView *view;
  bool leads;
  bool icicle;
  KilnFlame *flame;
  KilnFlameLayout *layout; /* (nullable): for the viewport that it was last asked for */
  GArray *legend;
  KilnSearch *search;
  const char *empty_text;
  uint32_t lit_parts, lit_function; /* the document's mark */

  KilnFlamePainter *painter;
  GArray *rects; /* of the last picture */

  uint32_t selected; /* nodes; these two may be KILN_NONE */
  uint32_t hovered;
  uint32_t zoomed;

  bool pressed, panning;
  double press_x, press_y;
  KilnViewport press_viewport;
};

/* Each takes a node. */
uint32_t kiln_flame_graph_get_function (KilnFlameGraph *self, uint32_t node);
void kiln_flame_graph_select (KilnFlameGraph *self, uint32_t node);
void kiln_flame_graph_activate (KilnFlameGraph *self, uint32_t node);
void kiln_flame_graph_hover (KilnFlameGraph *self, uint32_t node);
bool kiln_flame_graph_get_area (KilnFlameGraph *self, uint32_t node, GdkRectangle *area);
uint32_t kiln_flame_graph_find (KilnFlameGraph *self, double x, double y);

/* Undoes one level of zoom, or else the selection. */
void kiln_flame_graph_retreat (KilnFlameGraph *self);

void kiln_flame_input_install (GtkWidgetClass *widget_class);
