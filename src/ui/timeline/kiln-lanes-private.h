#pragma once

#include "ui/timeline/kiln-lanes.h"

struct _KilnLanes
{
  KilnCanvas parent_instance;

  KilnView *view;
  const KilnTimeline *timeline;
  const KilnActivity *activity;
  uint32_t moment;     /* the sample that is pointed out, or KILN_NONE */
  uint32_t first_lane; /* 1 where the lane of everything would repeat the next */
  int row_height;
  int gutter;

  uint32_t cursor_lane;
  double cursor; /* this and the anchor are fractions of the recording's length */
  double anchor;
  bool pressed, dragging, moving;
  bool drag_began; /* the drag has made its step in the history */
  double press_x, moved_start;
  guint drag_source;
};

/* Paints the buckets of @lane, whose top is at @y. @fading mixes in the background. */
void
kiln_lanes_paint_buckets (KilnLanes *self, cairo_t *cr, uint32_t lane, double y, double fading);

/* Returns: the fraction of the recording's length at @x, and the other way round. */
double kiln_lanes_get_fraction (KilnLanes *self, double x);
double kiln_lanes_get_x (KilnLanes *self, double fraction);
/* Gives the range that is being dragged, or else the query's. Returns: whether there is one. */
bool kiln_lanes_get_range (KilnLanes *self, double *from, double *to);
/* Returns: the lane at @y, or KILN_NONE. */
uint32_t kiln_lanes_find (KilnLanes *self, double y);
/* Returns: (transfer full): the lane's name, cost and waiting time, a line each. */
char *kiln_lanes_describe (KilnLanes *self, uint32_t index);

/* Returns: the field of @query that chooses among lanes of this kind; NULL for the first lane. */
GArray **kiln_lane_get_filter (const KilnLane *lane, const KilnQuery *query);
/* Returns: where the lane is in that field, or KILN_NONE. */
uint32_t kiln_lane_find_in_filter (const KilnLane *lane, const KilnQuery *query);
/* Counts only this lane, or with @adding this one too; if it is chosen already, undoes that. */
void kiln_lanes_toggle (KilnLanes *self, uint32_t index, bool adding);

void kiln_lanes_input_install (GtkWidgetClass *widget_class);
