#include "ui/timeline/kiln-timeline-view.h"

#include "ui/common/kiln-widgets.h"
#include "ui/timeline/kiln-lanes.h"

#define MAX_SUGGESTED_LANES 5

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

  GAction *by_cpu;
  KilnLanes *lanes;
};

G_DEFINE_FINAL_TYPE (KilnTimelineView, kiln_timeline_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnTimelineView *self = KILN_TIMELINE_VIEW (view);
  const Request *shown = kiln_view_get_shown (view);
  Request *request = data;

  request->mode = kiln_option_is (self->by_cpu, NULL) ? KILN_LANES_BY_CPU : KILN_LANES_BY_THREAD;
  request->activity = kiln_lanes_get_wanted (self->lanes);
  if (shown && shown->mode == request->mode
      && kiln_timeline_fits (shown->timeline, request->base.analysis))
    request->timeline = kiln_timeline_ref (shown->timeline);
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (!request->timeline)
    request->timeline =
        kiln_timeline_new (request->base.analysis, request->mode, KILN_CANCEL (cancellable));
  if (request->timeline)
    kiln_activity_fill (&request->activity, request->timeline, request->base.function,
                        KILN_CANCEL (cancellable));
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  kiln_activity_clear (&request->activity);
  g_clear_pointer (&request->timeline, kiln_timeline_unref);
}

static void
show (KilnView *view, gpointer data)
{
  const Request *request = data;

  kiln_lanes_show (KILN_TIMELINE_VIEW (view)->lanes, request->timeline, &request->activity,
                   request->base.function != KILN_NONE);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  if (aspects & KILN_ASPECT_QUERY)
    kiln_canvas_reset_items (KILN_TIMELINE_VIEW (view)->lanes);
}

/* While the first timeline is being made, what it is filled for can wait. */
static void
on_viewport_changed (KilnTimelineView *self)
{
  if (kiln_view_get_shown (self))
    kiln_view_refresh (self);
}

static void
build (KilnView *view)
{
  KilnTimelineView *self = KILN_TIMELINE_VIEW (view);

  self->by_cpu = kiln_view_add_option (self, "lanes-by-cpu", g_variant_new_boolean (FALSE));
  self->lanes = kiln_lanes_new (view);
  kiln_pack (self, kiln_scrolled_new (GTK_WIDGET (self->lanes), GTK_POLICY_AUTOMATIC), true);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->lanes));
  g_signal_connect_swapped (self->lanes, "viewport-changed", G_CALLBACK (on_viewport_changed),
                            self);
}

int
kiln_timeline_view_suggest_height (KilnTimelineView *self)
{
  uint32_t n_threads = kiln_document_get_profile (kiln_view_get_document (self))->n_threads;
  uint32_t n_lanes = n_threads == 1 ? 1 : MIN (n_threads + 1, MAX_SUGGESTED_LANES);

  return (n_lanes + 1) * kiln_lanes_get_row_height (GTK_WIDGET (self)) + 2;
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
