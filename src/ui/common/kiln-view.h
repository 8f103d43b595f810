/* A part of the window that shows something about a document.
 *
 * A view turns the document's state into a request, has it answered on a worker and shows the
 * answer. This class decides when: only while the view is on screen, and never with an answer that
 * a newer change has overtaken.
 */
#pragma once

#include <gtk/gtk.h>

#include "model/kiln-document.h"

#define KILN_TYPE_VIEW (kiln_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (KilnView, kiln_view, KILN, VIEW, GtkBox)

typedef struct
{
  KilnAspects depends_on; /* a change of these or of the analysis calls for a new request */
  size_t request_size;    /* it begins with a KilnSnapshot, which is filled in before ask() */

  /* Makes the view's widgets, when it first appears. */
  void (*build) (KilnView *view);
  /* The request stays valid until the next one has been shown. */
  void (*show) (KilnView *view, gpointer request);

  /* The rest is optional. This adds the view's own settings to a zeroed request. */
  void (*ask) (KilnView *view, gpointer request);
  /* Runs on a worker, and must touch nothing but the request. */
  void (*answer) (gpointer request, GCancellable *cancellable);
  /* Frees what the view put into a request. */
  void (*clear_request) (gpointer request);
  /* Follows any change at once, for what needs no worker. */
  void (*follow) (KilnView *view, KilnAspects aspects);
  /* Goes to the next (1) or previous (-1) hit of the search. */
  void (*step) (KilnView *view, int direction);
} KilnViewFuncs;

struct _KilnViewClass
{
  GtkBoxClass parent_class;

  KilnViewFuncs funcs;
};

/* Returns: (transfer floating): a visible view of @type. */
GtkWidget *kiln_view_new (GType type, KilnDocument *document);

KilnDocument *kiln_view_get_document (gpointer view);
/* Returns: (nullable): the request that is being shown. */
gpointer kiln_view_get_shown (gpointer view);
/* Returns: whether what is shown answers the document's current state. */
bool kiln_view_is_current (gpointer view);

/* Returns: whether what is shown is of the document's profile, so that its functions and nodes mean
 * the same there. */
bool kiln_view_shows_profile (gpointer view);

/* Makes a new request, after a change of the view's own settings. */
void kiln_view_refresh (gpointer view);
/* Gives the view a setting that starts as @value, and is the action "view.@name". Changing it
 * refreshes the view. @value: (transfer floating): a string or a boolean. Returns: the action. */
GAction *kiln_view_add_option (gpointer view, const char *name, GVariant *value);
/* Has a change of the document's option @name refresh the view. */
void kiln_view_watch_option (gpointer view, const char *name);
/* Selects @function. A run of selections by arrow key is one step of the history. */
void kiln_view_select (gpointer view, uint32_t function);
/* Names the child that takes the keyboard focus when the view is given it. */
void kiln_view_set_focus_child (gpointer view, GtkWidget *child);

/* Returns: the one of @ids that comes after (1) or before (-1) @current, going round. If @current
 * is not among them, that is the first or the last. */
uint32_t kiln_step_among (const uint32_t *ids, uint32_t n_ids, uint32_t current, int direction);
