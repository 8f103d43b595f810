#include "ui/functions/kiln-functions-view.h"

#include <glib/gi18n-lib.h>

#include "model/kiln-change-sheets.h"
#include "model/kiln-cost-sheets.h"
#include "ui/common/kiln-sheet-view.h"
#include "ui/common/kiln-widgets.h"
#include "ui/functions/kiln-neighbours-view.h"

typedef struct
{
  KilnRequest base;
  KilnOrder order;
  bool all_events, absolute;

  KilnSheet *sheet;
} Request;

struct _KilnFunctionsView
{
  KilnView parent_instance;

  GAction *all_events;
  GAction *changes;
  GtkWidget *toolbar; /* of a comparison */
  KilnSheetView *table;
};

G_DEFINE_FINAL_TYPE (KilnFunctionsView, kiln_functions_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnFunctionsView *self = KILN_FUNCTIONS_VIEW (view);
  Request *request = data;

  request->order = kiln_sheet_view_get_order (self->table);
  request->all_events = kiln_option_is (self->all_events, NULL);
  request->absolute = kiln_option_is (self->changes, "absolute");
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (request->base.diff)
    request->sheet =
        kiln_change_sheet_new (request->base.diff, request->absolute, request->base.search);
  else
    request->sheet = kiln_function_sheet_new (request->base.analysis, request->all_events,
                                              request->base.search, KILN_CANCEL (cancellable));
  if (request->sheet)
    kiln_sheet_sort (request->sheet, request->order);
}

static void
clear_request (gpointer data)
{
  g_clear_pointer (&((Request *) data)->sheet, kiln_sheet_free);
}

static uint32_t
get_selected_row (KilnView *view)
{
  KilnDocument *document = kiln_view_get_document (view);
  const KilnDiffRow *change = kiln_document_get_selected_change (document);

  return change ? kiln_diff_row_get_id (kiln_document_get_diff (document), change)
                : kiln_document_get_selection (document);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  KilnSheetView *table = KILN_FUNCTIONS_VIEW (view)->table;
  uint32_t function = get_selected_row (view);

  if ((aspects & KILN_ASPECT_SELECTION) && function != kiln_sheet_view_get_cursor_function (table))
    kiln_sheet_view_reveal (table, &function, 1);
}

static void
show (KilnView *view, gpointer data)
{
  Request *request = data;

  kiln_sheet_view_set_sheet (KILN_FUNCTIONS_VIEW (view)->table, g_steal_pointer (&request->sheet),
                             request->base.search
                                 ? _ ("No function matches the search.")
                                 : _ ("No function is left. Remove a filter, or lower the limit."));
  gtk_widget_set_visible (KILN_FUNCTIONS_VIEW (view)->toolbar, request->base.diff != NULL);
  follow (view, KILN_ASPECT_SELECTION);
}

static void
step (KilnView *view, int direction)
{
  const KilnSheet *sheet = kiln_sheet_view_get_sheet (KILN_FUNCTIONS_VIEW (view)->table);
  uint32_t function = get_selected_row (view);

  if (sheet && sheet->rows->len > 0)
    kiln_view_select (view, kiln_step_among ((uint32_t *) sheet->rows->data, sheet->rows->len,
                                             function, direction));
}

static void
build_toolbar (KilnFunctionsView *self)
{
  const char *choices[] = {
    "shares",
    _ ("Shares"),
    _ ("Compare shares of each recording. When one rises, all others fall."),
    "absolute",
    _ ("Absolute"),
    _ ("Compare the costs themselves, if both runs did the same work."),
    NULL,
  };

  self->changes = kiln_view_add_option (self, "changes", g_variant_new_string (choices[0]));
  self->toolbar = kiln_pack (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-toolbar kiln-ruled view"), false);
  kiln_pack (self->toolbar, kiln_switcher_new ("view.changes", choices), false);
  kiln_pack (self->toolbar,
             kiln_label_new (_ ("Grey changes are within sampling noise."), "dim-label kiln-small"),
             true);
  gtk_widget_hide (self->toolbar);
}

static void
build (KilnView *view)
{
  KilnFunctionsView *self = KILN_FUNCTIONS_VIEW (view);
  GtkPaned *paned = GTK_PANED (kiln_styled (gtk_paned_new (GTK_ORIENTATION_VERTICAL), NULL));
  GtkWidget *neighbours = kiln_view_new (KILN_TYPE_NEIGHBOURS_VIEW, kiln_view_get_document (view));

  build_toolbar (self);
  self->all_events = kiln_view_add_option (self, "all-events", g_variant_new_boolean (TRUE));
  self->table = kiln_sheet_view_new (self, _ ("Functions"), true);
  gtk_widget_set_size_request (neighbours, -1, 210);
  gtk_paned_pack1 (paned, kiln_scrolled_new (GTK_WIDGET (self->table), GTK_POLICY_AUTOMATIC), TRUE,
                   FALSE);
  gtk_paned_pack2 (paned, neighbours, FALSE, FALSE);
  kiln_pack (self, GTK_WIDGET (paned), true);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->table));
}

static void
kiln_functions_view_class_init (KilnFunctionsViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){ KILN_ASPECT_ANALYSIS | KILN_ASPECT_SEARCH,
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
kiln_functions_view_init (KilnFunctionsView *self)
{
}
