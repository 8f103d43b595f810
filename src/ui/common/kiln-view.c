#include "ui/common/kiln-view.h"

typedef struct
{
  KilnDocument *document;
  KilnJob *job;
  KilnSnapshot *shown;
  GtkWidget *focus_child;
  bool built;
  bool stale;
} KilnViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KilnView, kiln_view, GTK_TYPE_BOX)

static void
request_run (gpointer data, GCancellable *cancellable)
{
  const KilnViewFuncs *funcs = ((KilnSnapshot *) data)->user_data;

  funcs->answer (data, cancellable);
}

static void
request_free (gpointer data)
{
  KilnSnapshot *request = data;
  const KilnViewFuncs *funcs = request->user_data;

  if (funcs->clear_request)
    funcs->clear_request (request);
  kiln_snapshot_clear (request);
  g_free (request);
}

static void
request_deliver (gpointer owner, gpointer request)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (owner);
  KilnSnapshot *before = priv->shown;

  priv->shown = request;
  gtk_widget_set_opacity (owner, 1);
  KILN_VIEW_GET_CLASS (owner)->funcs.show (owner, request);
  g_clear_pointer (&before, request_free);
}

static void
catch_up (KilnView *self)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (self);
  const KilnViewFuncs *funcs = &KILN_VIEW_GET_CLASS (self)->funcs;
  if (!priv->stale || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || !kiln_document_get_analysis (priv->document))
    return;

  KilnSnapshot *request = g_malloc0 (MAX (funcs->request_size, sizeof *request));
  kiln_document_take_snapshot (priv->document, request);
  request->user_data = funcs;
  priv->stale = false;
  if (funcs->ask)
    funcs->ask (self, request);
  if (funcs->answer)
    kiln_job_submit (priv->job, request);
  else
    request_deliver (self, request);
}

void
kiln_view_refresh (gpointer view)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (view);

  if (!priv->job)
    return;
  priv->stale = true;
  kiln_job_cancel (priv->job);
  catch_up (view);
}

static void
on_document_changed (KilnView *self, KilnAspects aspects)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (self);
  const KilnViewFuncs *funcs = &KILN_VIEW_GET_CLASS (self)->funcs;

  if (aspects & (funcs->depends_on | KILN_ASPECT_QUERY | KILN_ASPECT_ANALYSIS))
    kiln_view_refresh (self);
  if (priv->built && funcs->follow)
    funcs->follow (self, aspects);
}

GtkWidget *
kiln_view_new (GType type, KilnDocument *document)
{
  KilnView *self =
      g_object_new (type, "orientation", GTK_ORIENTATION_VERTICAL, "visible", TRUE, NULL);
  KilnViewPrivate *priv = kiln_view_get_instance_private (self);

  priv->document = g_object_ref (document);
  priv->job = kiln_job_new (&(KilnJobFuncs){ request_run, request_deliver, request_free }, self);
  priv->stale = true;
  kiln_document_watch_job (document, priv->job);
  g_signal_connect_swapped (document, "changed", G_CALLBACK (on_document_changed), self);
  return GTK_WIDGET (self);
}

KilnDocument *
kiln_view_get_document (gpointer view)
{
  return ((KilnViewPrivate *) kiln_view_get_instance_private (view))->document;
}

gpointer
kiln_view_get_shown (gpointer view)
{
  return ((KilnViewPrivate *) kiln_view_get_instance_private (view))->shown;
}

bool
kiln_view_is_current (gpointer view)
{
  const KilnViewPrivate *priv = kiln_view_get_instance_private (view);

  return !priv->stale && !kiln_job_is_pending (priv->job);
}

bool
kiln_view_shows_profile (gpointer view)
{
  const KilnViewPrivate *priv = kiln_view_get_instance_private (view);

  return priv->shown
         && priv->shown->analysis->profile == kiln_document_get_profile (priv->document);
}

void
kiln_view_watch_option (gpointer view, const char *name)
{
  g_signal_connect_object (
      g_action_map_lookup_action (kiln_document_get_options (kiln_view_get_document (view)), name),
      "notify::state", G_CALLBACK (kiln_view_refresh), view, G_CONNECT_SWAPPED);
}

GAction *
kiln_view_add_option (gpointer view, const char *name, GVariant *value)
{
  GAction *option = kiln_document_ensure_option (kiln_view_get_document (view), name, value);

  kiln_view_watch_option (view, name);
  return option;
}

void
kiln_view_select (gpointer view, uint32_t function)
{
  KilnDocument *document = kiln_view_get_document (view);
  g_autoptr (GdkEvent) event = gtk_get_current_event ();
  bool by_arrow = event && event->type == GDK_KEY_PRESS && event->key.keyval >= GDK_KEY_Home
                  && event->key.keyval <= GDK_KEY_End;

  if (!kiln_view_shows_profile (view))
    return;
  kiln_document_set_amending (document, by_arrow);
  kiln_document_select (document, function);
  kiln_document_set_amending (document, false);
}

void
kiln_view_set_focus_child (gpointer view, GtkWidget *child)
{
  ((KilnViewPrivate *) kiln_view_get_instance_private (view))->focus_child = child;
}

uint32_t
kiln_step_among (const uint32_t *ids, uint32_t n_ids, uint32_t current, int direction)
{
  for (uint32_t i = 0; i < n_ids; i++)
    if (ids[i] == current)
      return ids[(i + n_ids + direction) % n_ids];
  return ids[direction > 0 ? 0 : n_ids - 1];
}

static void
ensure_built (KilnView *self)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (self);
  const KilnViewFuncs *funcs = &KILN_VIEW_GET_CLASS (self)->funcs;

  if (priv->built)
    return;
  funcs->build (self);
  priv->built = true;
  if (funcs->follow)
    funcs->follow (self, KILN_ASPECT_ALL);
}

static void
kiln_view_map (GtkWidget *widget)
{
  /* What it showed before it was hidden has been overtaken. */
  if (kiln_view_get_shown (widget) && !kiln_view_is_current (widget))
    gtk_widget_set_opacity (widget, 0);
  ensure_built (KILN_VIEW (widget));
  GTK_WIDGET_CLASS (kiln_view_parent_class)->map (widget);
  catch_up (KILN_VIEW (widget));
}

static void
kiln_view_grab_focus (GtkWidget *widget)
{
  const KilnViewPrivate *priv = kiln_view_get_instance_private (KILN_VIEW (widget));

  ensure_built (KILN_VIEW (widget));
  if (priv->focus_child)
    gtk_widget_grab_focus (priv->focus_child);
}

static void
kiln_view_destroy (GtkWidget *widget)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (KILN_VIEW (widget));

  if (priv->job)
    {
      g_signal_handlers_disconnect_by_data (priv->document, widget);
      kiln_document_unwatch_job (priv->document, priv->job);
      g_clear_pointer (&priv->job, kiln_job_free);
    }
  GTK_WIDGET_CLASS (kiln_view_parent_class)->destroy (widget);
}

static void
kiln_view_finalize (GObject *object)
{
  KilnViewPrivate *priv = kiln_view_get_instance_private (KILN_VIEW (object));

  g_clear_pointer (&priv->shown, request_free);
  g_clear_object (&priv->document);
  G_OBJECT_CLASS (kiln_view_parent_class)->finalize (object);
}

static void
kiln_view_class_init (KilnViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kiln_view_finalize;
  widget_class->destroy = kiln_view_destroy;
  widget_class->map = kiln_view_map;
  widget_class->grab_focus = kiln_view_grab_focus;
}

static void
kiln_view_init (KilnView *self)
{
}
