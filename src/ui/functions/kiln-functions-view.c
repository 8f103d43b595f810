#include "ui/functions/kiln-functions-view.h"

#include <glib/gi18n-lib.h>

#include "ui/common/kiln-table-view.h"
#include "ui/common/kiln-widgets.h"
#include "ui/functions/kiln-neighbours-view.h"

typedef struct
{
  KilnSnapshot base;

  KilnTable *table;
} Request;

struct _KilnFunctionsView
{
  KilnView parent_instance;

  GtkWidget *toolbar; /* of a comparison */
  KilnTableView *table;
};

G_DEFINE_FINAL_TYPE (KilnFunctionsView, kiln_functions_view, KILN_TYPE_VIEW)

static void
answer (gpointer data, GCancellable *cancellable)
{
  ((Request *) data)->table = kiln_snapshot_make_table (data, KILN_TABLE_FUNCTIONS, cancellable);
}

static void
clear_request (gpointer data)
{
  g_clear_pointer (&((Request *) data)->table, kiln_table_free);
}

static uint32_t
get_selected_row (KilnView *view)
{
  KilnDocument *document = kiln_view_get_document (view);
  const KilnDiffRow *change = kiln_document_get_selected_change (document);

  return change ? change->id : kiln_document_get_selection (document);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  KilnTableView *table = KILN_FUNCTIONS_VIEW (view)->table;
  uint32_t function = get_selected_row (view);

  if ((aspects & KILN_ASPECT_SELECTION) && function != kiln_table_view_get_cursor_function (table))
    kiln_table_view_reveal (table, &function, 1);
}

static void
show (KilnView *view, gpointer data)
{
  Request *request = data;

  kiln_table_view_set_table (KILN_FUNCTIONS_VIEW (view)->table, g_steal_pointer (&request->table),
                             request->base.search
                                 ? _ ("No function matches the search.")
                                 : _ ("No function is left. Remove a filter, or lower the limit."));
  gtk_widget_set_visible (KILN_FUNCTIONS_VIEW (view)->toolbar, request->base.diff != NULL);
  follow (view, KILN_ASPECT_SELECTION);
}

static void
step (KilnView *view, int direction)
{
  const KilnTable *table = kiln_table_view_get_table (KILN_FUNCTIONS_VIEW (view)->table);
  uint32_t function = get_selected_row (view);

  if (table && table->rows->len > 0)
    kiln_view_select (view, kiln_step_among ((uint32_t *) table->rows->data, table->rows->len,
                                             function, direction));
}

static void
build_toolbar (KilnFunctionsView *self)
{
  const char *choices[] = {
    "absolute",
    _ ("Absolute"),
    _ ("Compare the costs themselves, if both runs did the same work."),
    "shares",
    _ ("Shares"),
    _ ("Compare shares of each recording. When one rises, all others fall."),
    NULL,
  };

  kiln_view_watch_option (self, "changes");
  self->toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-toolbar kiln-ruled view"), false);
  kiln_box_add (self->toolbar, kiln_switcher_new ("view.changes", choices), false);
  kiln_box_add (
      self->toolbar,
      kiln_label_new (_ ("Grey changes are within sampling noise."), "dim-label kiln-small"), true);
  gtk_widget_hide (self->toolbar);
}

static void
build (KilnView *view)
{
  KilnFunctionsView *self = KILN_FUNCTIONS_VIEW (view);
  GtkPaned *paned = GTK_PANED (kiln_styled (gtk_paned_new (GTK_ORIENTATION_VERTICAL), NULL));
  GtkWidget *neighbours = kiln_view_new (KILN_TYPE_NEIGHBOURS_VIEW, kiln_view_get_document (view));

  build_toolbar (self);
  kiln_view_watch_option (self, "all-events");
  self->table = kiln_table_view_new (self, KILN_TABLE_FUNCTIONS, _ ("Functions"), true);
  gtk_widget_set_size_request (neighbours, -1, 210);
  gtk_paned_pack1 (paned, kiln_scrolled_new (GTK_WIDGET (self->table), GTK_POLICY_AUTOMATIC), TRUE,
                   FALSE);
  gtk_widget_set_size_request (gtk_paned_get_child1 (paned), -1, 90);
  gtk_paned_pack2 (paned, neighbours, FALSE, FALSE);
  kiln_box_add (self, GTK_WIDGET (paned), true);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->table));
}

static void
kiln_functions_view_class_init (KilnFunctionsViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){ KILN_ASPECT_SEARCH | KILN_ASPECT_LIMIT,
                                                    sizeof (Request),
                                                    build,
                                                    show,
                                                    NULL,
                                                    answer,
                                                    clear_request,
                                                    follow,
                                                    step };
}

static void
kiln_functions_view_init (KilnFunctionsView *self)
{
}
