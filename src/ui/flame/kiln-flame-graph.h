/* A flame graph to point at, select in, zoom and walk with the keyboard. */
#pragma once

#include "analysis/kiln-search.h"
#include "render/kiln-flame-scene.h"
#include "ui/common/kiln-canvas.h"
#include "ui/common/kiln-view.h"

#define KILN_TYPE_FLAME_GRAPH (kiln_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (KilnFlameGraph, kiln_flame_graph, KILN, FLAME_GRAPH, KilnCanvas)

/* A graph that @leads shares its selection, zoom and marks with the document of @view. In another,
 * activating a frame selects its function. Returns: (transfer floating). */
KilnFlameGraph *kiln_flame_graph_new (gpointer view, const char *accessible_name, bool leads);

/* All three are (nullable) and get a reference; without a @legend, colours are by kind of code.
 * @empty_text is shown, and kept, if there is nothing to draw. */
void kiln_flame_graph_set_flame (KilnFlameGraph *self,
                                 const KilnFlame *flame,
                                 GArray *legend,
                                 const KilnSearch *search,
                                 const char *empty_text);
void kiln_flame_graph_set_icicle (KilnFlameGraph *self, bool icicle);

/* Catches up with these @aspects of the document. */
void kiln_flame_graph_follow (KilnFlameGraph *self, KilnAspects aspects);
/* Selects the next (1) or previous (-1) hit of the search. */
void kiln_flame_graph_step (KilnFlameGraph *self, int direction);

/* Returns: what is drawn, until the graph changes; its flame may be NULL. */
KilnFlameScene kiln_flame_graph_get_scene (KilnFlameGraph *self);
