#include "ui/timeline/kiln-timeline-view.h"

#include <glib/gi18n-lib.h>

#include "ui/common/kiln-legend.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"
#include "ui/timeline/kiln-heat-map.h"
#include "ui/timeline/kiln-lanes.h"

#define MAX_SUGGESTED_LANES 5
#define FOOTER_HEIGHT 30
#define HEAT_MAP_HEIGHT 170

typedef struct
{
  KilnSnapshot base;
  KilnLaneMode mode;

  KilnTimeline *timeline; /* the last one, if that still fits */
  KilnActivity activity;
} Request;

struct _KilnTimelineView
{
  KilnView parent_instance;

  GAction *mode;
  KilnLanes *lanes;
  KilnHeatMap *heat_map;
  GtkWidget *stack, *more, *legend, *zoom_out;
};

G_DEFINE_FINAL_TYPE (KilnTimelineView, kiln_timeline_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnTimelineView *self = KILN_TIMELINE_VIEW (view);
  const Request *shown = kiln_view_get_shown (view);
  Request *request = data;

  request->mode = kiln_option_is (self->mode, "heat")   ? KILN_LANES_AS_ONE
                  : kiln_option_is (self->mode, "cpus") ? KILN_LANES_BY_CPU
                                                        : KILN_LANES_BY_THREAD;
  request->activity = request->mode == KILN_LANES_AS_ONE ? kiln_heat_map_get_wanted (self->heat_map)
                                                         : kiln_lanes_get_wanted (self->lanes);
  request->activity.function = request->base.function;
  if (!shown || shown->mode != request->mode
      || !kiln_timeline_fits (shown->timeline, request->base.analysis))
    return;
  request->timeline = kiln_timeline_ref (shown->timeline);
  kiln_activity_copy (&request->activity, &shown->activity);
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (!request->timeline)
    request->timeline =
        kiln_timeline_new (request->base.analysis, request->mode, KILN_CANCEL (cancellable));
  if (request->timeline && !request->activity.buckets)
    kiln_activity_fill (&request->activity, request->timeline, KILN_CANCEL (cancellable));
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  kiln_activity_clear (&request->activity);
  g_clear_pointer (&request->timeline, kiln_timeline_unref);
}

static gpointer
get_canvas (KilnTimelineView *self)
{
  return kiln_option_is (self->mode, "heat") ? (gpointer) self->heat_map : self->lanes;
}

static void
update_footer (KilnTimelineView *self, const Request *request)
{
  const KilnViewport *viewport = kiln_canvas_get_viewport (get_canvas (self));
  bool is_heat = request->mode == KILN_LANES_AS_ONE;
  g_autoptr (GArray) legend =
      is_heat ? kiln_heat_map_get_legend (self->heat_map) : kiln_lanes_get_legend (self->lanes);
  uint32_t total, visible = kiln_lanes_count_visible (self->lanes, &total);
  g_autofree char *more = g_strdup_printf (request->mode == KILN_LANES_BY_CPU
                                               ? _ ("%u of %u CPUs. Scroll for more.")
                                               : _ ("%u of %u threads. Scroll for more."),
                                           visible, total);

  gtk_label_set_text (GTK_LABEL (self->more),
                      is_heat ? _ ("Each column is read from the bottom up. Drag to choose a time.")
                      : visible < total ? more
                      : request->mode == KILN_LANES_BY_CPU && total == 0
                          ? _ ("The recording has no CPU numbers.")
                          : _ ("Ctrl+wheel zooms."));
  kiln_legend_set (self->legend, legend);
  gtk_widget_set_sensitive (self->zoom_out, viewport->to - viewport->from < 1);
}

static void
show (KilnView *view, gpointer data)
{
  KilnTimelineView *self = KILN_TIMELINE_VIEW (view);
  const Request *request = data;
  bool is_heat = request->mode == KILN_LANES_AS_ONE;

  kiln_lanes_show (self->lanes, is_heat ? NULL : request->timeline, &request->activity);
  kiln_heat_map_show (self->heat_map, is_heat ? request->timeline : NULL, &request->activity);
  gtk_stack_set_visible_child_name (GTK_STACK (self->stack), is_heat ? "heat" : "lanes");
  kiln_view_set_focus_child (self, get_canvas (self));
  update_footer (self, request);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  if (aspects & KILN_ASPECT_PROFILE)
    kiln_show_moment (kiln_view_get_document (view), KILN_NONE);
  if (aspects & KILN_ASPECT_QUERY)
    kiln_canvas_reset_items (get_canvas (KILN_TIMELINE_VIEW (view)));
}

/* While the first timeline is being made, what it is filled for can wait. */
static void
on_viewport_changed (KilnTimelineView *self)
{
  if (kiln_view_get_shown (self))
    kiln_view_refresh (self);
}

static void
on_moment_changed (KilnTimelineView *self, GParamSpec *spec, GAction *option)
{
  g_autoptr (GVariant) state = g_action_get_state (option);
  guint64 sample = KILN_NONE;

  g_ascii_string_to_unsigned (g_variant_get_string (state, NULL), 10, 0, KILN_NONE, &sample, NULL);
  kiln_lanes_point_out (self->lanes, sample);
}

static void
zoom_out (KilnTimelineView *self)
{
  kiln_show_moment (kiln_view_get_document (self), KILN_NONE);
  kiln_canvas_set_range (get_canvas (self), 0, 1);
}

static void
build (KilnView *view)
{
  KilnTimelineView *self = KILN_TIMELINE_VIEW (view);
  const char *modes[] = {
    "threads", _ ("Threads"),  _ ("A lane for each thread"),
    "cpus",    _ ("CPUs"),     _ ("A lane for each processor"),
    "heat",    _ ("Heat Map"), _ ("Seconds side by side, so that what recurs lines up"),
    NULL,
  };

  self->mode = kiln_view_add_option (self, "timeline", g_variant_new_string (modes[0]));
  self->lanes = kiln_lanes_new (view);
  self->heat_map = kiln_heat_map_new (view);
  self->stack = kiln_box_add (
      self, g_object_new (GTK_TYPE_STACK, "homogeneous", FALSE, "visible", TRUE, NULL), true);

  GtkWidget *lanes = kiln_scrolled_new (GTK_WIDGET (self->lanes), GTK_POLICY_AUTOMATIC);
  GtkWidget *heat = kiln_scrolled_new (GTK_WIDGET (self->heat_map), GTK_POLICY_AUTOMATIC);
  gtk_scrolled_window_set_min_content_height (GTK_SCROLLED_WINDOW (heat), HEAT_MAP_HEIGHT);
  gtk_stack_add_named (GTK_STACK (self->stack), lanes, "lanes");
  gtk_stack_add_named (GTK_STACK (self->stack), heat, "heat");

  GtkWidget *footer =
      kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, "kiln-footer view"), false);
  kiln_box_add (footer, kiln_switcher_new ("view.timeline", modes), false);
  self->more = kiln_box_add (footer, kiln_label_new (NULL, "dim-label"), true);
  self->legend = kiln_box_add (footer, kiln_legend_new (), false);
  self->zoom_out = kiln_box_add (
      footer,
      kiln_styled (kiln_icon_button_new ("zoom-fit-best-symbolic", _ ("Show the Whole Time"), NULL),
                   "flat"),
      false);

  kiln_view_set_focus_child (self, GTK_WIDGET (self->lanes));
  g_signal_connect_swapped (self->zoom_out, "clicked", G_CALLBACK (zoom_out), self);
  g_signal_connect_swapped (self->lanes, "viewport-changed", G_CALLBACK (on_viewport_changed),
                            self);
  g_signal_connect_swapped (self->heat_map, "viewport-changed", G_CALLBACK (on_viewport_changed),
                            self);
  g_signal_connect_swapped (self->lanes, "style-updated", G_CALLBACK (on_viewport_changed), self);
  g_signal_connect_object (kiln_get_moment_option (kiln_view_get_document (view)), "notify::state",
                           G_CALLBACK (on_moment_changed), self, G_CONNECT_SWAPPED);
}

int
kiln_timeline_view_suggest_height (KilnTimelineView *self)
{
  uint32_t n_threads = kiln_document_get_profile (kiln_view_get_document (self))->n_threads;
  uint32_t n_lanes = n_threads == 1 ? 1 : MIN (n_threads + 1, MAX_SUGGESTED_LANES);

  return (n_lanes + 1) * kiln_lanes_get_row_height (GTK_WIDGET (self)) + FOOTER_HEIGHT;
}

static void
kiln_timeline_view_class_init (KilnTimelineViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){
    KILN_ASPECT_SELECTION, sizeof (Request), build, show, ask, answer, clear_request, follow
  };
}

static void
kiln_timeline_view_init (KilnTimelineView *self)
{
}
