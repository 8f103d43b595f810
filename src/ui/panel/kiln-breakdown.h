/* A function's self and inclusive cost, and the bar of the three parts that make up the latter.
 * Pointing at any of them marks its area in the flame graph. */
#pragma once

#include "analysis/kiln-neighbours.h"
#include "ui/common/kiln-view.h"

/* @neighbours must outlive the widget. Returns: (transfer floating). */
GtkWidget *kiln_breakdown_new (KilnView *view, const KilnNeighbours *neighbours);
