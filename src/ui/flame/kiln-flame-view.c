#include "ui/flame/kiln-flame-view.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-legend.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"
#include "ui/flame/kiln-flame-graph.h"
#include "ui/panel/kiln-findings-list.h"

typedef struct
{
  KilnSnapshot base;
  KilnSiblingOrder order;
  bool inverted, by_library;
  KilnPalette palette;

  KilnFlame *flame; /* the last one and its legend, if only the search has changed */
  KilnSearch *search;
  GArray *legend;
} Request;

struct _KilnFlameView
{
  KilnView parent_instance;

  GSettings *settings;
  GAction *mode;
  KilnFlameGraph *graph;
  GtkWidget *legend;
  GtkWidget *hint;
  GtkWidget *zoom_out;
};

G_DEFINE_FINAL_TYPE (KilnFlameView, kiln_flame_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnFlameView *self = KILN_FLAME_VIEW (view);
  const Request *shown = kiln_view_get_shown (view);
  Request *request = data;

  request->inverted = kiln_option_is (self->mode, "inverted");
  request->palette = kiln_get_palette (GTK_WIDGET (view));
  if (kiln_option_is (self->mode, "chart"))
    request->order = KILN_BY_TIME;
  else if (g_settings_get_boolean (self->settings, "sort-by-name"))
    request->order = KILN_BY_NAME;

  request->by_library = g_settings_get_boolean (self->settings, "color-by-binary");
  if (!shown || !shown->flame || shown->base.analysis != request->base.analysis
      || shown->order != request->order || shown->inverted != request->inverted
      || shown->base.absolute != request->base.absolute)
    return;
  request->flame = kiln_flame_ref (shown->flame);
  if (shown->by_library == request->by_library
      && shown->palette.background.red == request->palette.background.red)
    request->legend = g_array_ref (shown->legend);
}

static KilnFlame *
make_flame (Request *request, GCancellable *cancellable)
{
  const KilnAnalysis *analysis = request->base.analysis;

  if (request->order == KILN_BY_TIME)
    return analysis->total.samples ? kiln_flame_new_chart (analysis, KILN_CANCEL (cancellable))
                                   : NULL;

  g_autoptr (KilnTree) tree =
      kiln_snapshot_get_tree (&request->base, request->inverted, true, cancellable);
  return tree ? kiln_flame_new (tree, request->order, analysis->query->percent_limit) : NULL;
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (!request->flame)
    request->flame = make_flame (request, cancellable);
  if (request->flame && !request->legend)
    request->legend =
        kiln_flame_get_legend (request->flame, &request->palette, request->by_library);
  request->search = kiln_snapshot_get_search (data, cancellable);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->flame, kiln_flame_unref);
  g_clear_pointer (&request->search, kiln_search_unref);
  g_clear_pointer (&request->legend, g_array_unref);
}

static void
on_legend_style_updated (KilnFlameView *self)
{
  const Request *shown = kiln_view_get_shown (self);

  if (shown && shown->palette.background.red != kiln_get_palette (GTK_WIDGET (self)).background.red)
    kiln_view_refresh (self);
}

static char *
describe_chart (const Request *request)
{
  const KilnProfile *profile = request->base.analysis->profile;
  g_autofree char *thread = kiln_format_thread (&profile->threads[request->flame->thread]);
  g_autofree char *name = kiln_format_printable (thread);

  if (request->flame->stride > 1)
    return g_strdup_printf (_ ("%s, one sample in %u. Narrow the time range to see all."), name,
                            request->flame->stride);
  return profile->n_threads > 1
             ? g_strdup_printf (_ ("%s. Choose another thread in the timeline."), name)
             : g_steal_pointer (&name);
}

static void
show (KilnView *view, gpointer data)
{
  KilnFlameView *self = KILN_FLAME_VIEW (view);
  const Request *request = data;
  g_autofree char *hint =
      request->flame && request->order == KILN_BY_TIME ? describe_chart (request) : NULL;

  if (!hint && request->base.diff && request->inverted)
    hint = g_strdup (_ ("The later recording alone. Normal shows the changes."));
  kiln_flame_graph_set_flame (self->graph, request->flame, request->legend, request->search,
                              _ ("No samples match. Remove a filter, or go back with Alt+Left."));
  gtk_label_set_text (GTK_LABEL (self->hint), hint);
  gtk_widget_set_tooltip_text (self->hint, hint);
  kiln_legend_set (self->legend, request->legend);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  kiln_flame_graph_follow (KILN_FLAME_VIEW (view)->graph, aspects);
}

static void
step (KilnView *view, int direction)
{
  kiln_flame_graph_step (KILN_FLAME_VIEW (view)->graph, direction);
}

static void
on_viewport_changed (KilnFlameView *self)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (self->graph);

  gtk_widget_set_sensitive (self->zoom_out,
                            viewport->to - viewport->from < 1
                                || kiln_document_get_zoom (kiln_view_get_document (self))->len > 0);
}

static void
reset_zoom (KilnFlameView *self)
{
  kiln_document_set_zoom (kiln_view_get_document (self), NULL);
  kiln_canvas_set_range (self->graph, 0, 1);
}

static void
on_settings_changed (KilnFlameView *self)
{
  kiln_flame_graph_set_icicle (self->graph, g_settings_get_boolean (self->settings, "icicle"));
  kiln_view_refresh (self);
}

static void
build (KilnView *view)
{
  KilnFlameView *self = KILN_FLAME_VIEW (view);
  const char *modes[] = {
    "top-down",
    _ ("Normal"),
    _ ("Each function stands on its caller"),
    "inverted",
    _ ("Inverted"),
    _ ("Start from the functions that were running, with their callers on top"),
    "chart",
    _ ("Over Time"),
    _ ("One thread’s stacks in the order of time"),
    NULL,
  };
  GtkWidget *toolbar = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar view");

  self->settings = kiln_settings_new ();
  self->mode = kiln_view_add_option (self, "flame-mode", g_variant_new_string (modes[0]));
  kiln_view_watch_option (self, "changes");
  self->graph = kiln_flame_graph_new (self, _ ("Flame graph"), true);
  self->hint = kiln_label_new (NULL, "dim-label kiln-small");
  self->legend = kiln_legend_new ();
  self->zoom_out =
      kiln_icon_button_new ("zoom-fit-best-symbolic", _ ("Show the Whole Graph"), NULL);

  kiln_box_add (toolbar, kiln_switcher_new ("view.flame-mode", modes), false);
  kiln_box_add (toolbar, self->hint, true);
  kiln_box_add (toolbar, self->legend, false);
  kiln_box_add (toolbar, kiln_styled (self->zoom_out, "flat"), false);
  kiln_box_add (toolbar,
                kiln_styled (kiln_menu_button_new ("view-more-symbolic", _ ("Flame Graph Options"),
                                                   "flame-menu"),
                             "flat"),
                false);
  kiln_box_add (self, toolbar, false);
  kiln_box_add (self, kiln_scrolled_new (GTK_WIDGET (self->graph), GTK_POLICY_AUTOMATIC), true);
  kiln_box_add (self, kiln_finding_source_new (view), false);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->graph));

  g_signal_connect_swapped (self->legend, "style-updated", G_CALLBACK (on_legend_style_updated),
                            self);
  g_signal_connect_swapped (self->zoom_out, "clicked", G_CALLBACK (reset_zoom), self);
  g_signal_connect_swapped (self->graph, "viewport-changed", G_CALLBACK (on_viewport_changed),
                            self);
  g_signal_connect_object (self->mode, "notify::state", G_CALLBACK (reset_zoom), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->settings, "changed", G_CALLBACK (on_settings_changed), self);
  on_settings_changed (self);
}

KilnFlameScene
kiln_flame_view_get_scene (KilnFlameView *self)
{
  return self->graph && kiln_view_is_current (self) ? kiln_flame_graph_get_scene (self->graph)
                                                    : (KilnFlameScene){ 0 };
}

static void
destroy (GtkWidget *widget)
{
  g_clear_object (&KILN_FLAME_VIEW (widget)->settings);
  GTK_WIDGET_CLASS (kiln_flame_view_parent_class)->destroy (widget);
}

static void
kiln_flame_view_class_init (KilnFlameViewClass *klass)
{
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){ KILN_ASPECT_SEARCH | KILN_ASPECT_LIMIT,
                                                    sizeof (Request),
                                                    build,
                                                    show,
                                                    ask,
                                                    answer,
                                                    clear_request,
                                                    follow,
                                                    step };
}

static void
kiln_flame_view_init (KilnFlameView *self)
{
}
