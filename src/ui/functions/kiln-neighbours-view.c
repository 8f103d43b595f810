#include "ui/functions/kiln-neighbours-view.h"

#include <glib/gi18n-lib.h>

#include "ui/annotate/kiln-lines-view.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-table-view.h"
#include "ui/common/kiln-widgets.h"
#include "ui/flame/kiln-flame-graph.h"

enum
{
  CALLERS,
  CALLEES,
  N_SIDES,
};

typedef struct
{
  KilnSnapshot base;
  bool as_flames;

  KilnTable *tables[N_SIDES];
  KilnFlame *flames[N_SIDES];
} Request;

struct _KilnNeighboursView
{
  KilnView parent_instance;

  GAction *form;
  GtkWidget *switcher;
  GtkWidget *title;
  GtkWidget *stack;
  KilnTableView *tables[N_SIDES];
  KilnFlameGraph *graphs[N_SIDES];
};

G_DEFINE_FINAL_TYPE (KilnNeighboursView, kiln_neighbours_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnNeighboursView *self = KILN_NEIGHBOURS_VIEW (view);
  Request *request = data;

  request->as_flames = !request->base.diff && kiln_option_is (self->form, "flames");
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const KilnAnalysis *analysis = request->base.analysis;

  for (int side = 0; side < N_SIDES; side++)
    if (!request->as_flames)
      request->tables[side] =
          kiln_snapshot_make_table (data, KILN_TABLE_CALLERS + side, cancellable);
    else if (request->base.function != KILN_NONE)
      {
        g_autoptr (KilnTree) tree =
            (side == CALLERS ? kiln_tree_new_callers : kiln_tree_new_callees) (
                analysis, request->base.function, KILN_CANCEL (cancellable));
        request->flames[side] =
            tree ? kiln_flame_new (tree, KILN_HEAVIEST_FIRST, analysis->query->percent_limit)
                 : NULL;
      }
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  for (int side = 0; side < N_SIDES; side++)
    {
      g_clear_pointer (&request->tables[side], kiln_table_free);
      g_clear_pointer (&request->flames[side], kiln_flame_unref);
    }
}

static void
show (KilnView *view, gpointer data)
{
  KilnNeighboursView *self = KILN_NEIGHBOURS_VIEW (view);
  Request *request = data;
  bool as_lines = !request->base.diff && kiln_option_is (self->form, "lines");
  const KilnFunction *function = kiln_snapshot_get_function (&request->base);
  bool has_function = function != NULL;
  const char *empty_texts[] = { has_function ? _ ("No caller was seen.")
                                             : _ ("Select a function to see who called it."),
                                has_function ? _ ("No call from this function was seen.")
                                             : _ ("Select a function to see what it called.") };
  g_autofree char *name = has_function ? kiln_format_function (function) : NULL;
  g_autofree char *title =
      name ? g_strdup_printf (
          as_lines ? _ ("Hottest Lines of %s") : _ ("Callers and Callees of %s"), name)
           : g_strdup (as_lines ? _ ("Hottest Lines") : _ ("Callers and Callees"));

  gtk_label_set_text (GTK_LABEL (self->title), title);
  gtk_widget_set_visible (self->switcher, !request->base.diff);
  gtk_stack_set_visible_child_name (GTK_STACK (self->stack), as_lines             ? "lines"
                                                             : request->as_flames ? "flames"
                                                                                  : "tables");
  for (int side = 0; side < N_SIDES; side++)
    {
      kiln_table_view_set_table (self->tables[side], g_steal_pointer (&request->tables[side]),
                                 empty_texts[side]);
      kiln_flame_graph_set_flame (self->graphs[side], request->flames[side], NULL, NULL,
                                  empty_texts[side]);
    }
}

static void
add_pair (KilnNeighboursView *self, const char *name, gpointer callers, gpointer callees)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, NULL);

  kiln_box_add (box, kiln_scrolled_new (callers, GTK_POLICY_AUTOMATIC), true);
  kiln_box_add (box, kiln_styled (gtk_separator_new (GTK_ORIENTATION_VERTICAL), NULL), false);
  kiln_box_add (box, kiln_scrolled_new (callees, GTK_POLICY_AUTOMATIC), true);
  gtk_stack_add_named (GTK_STACK (self->stack), box, name);
}

static void
build (KilnView *view)
{
  KilnNeighboursView *self = KILN_NEIGHBOURS_VIEW (view);
  const char *forms[] = {
    "tables", _ ("Tables"),        _ ("Direct callers and callees. Double-click one to go to it."),
    "flames", _ ("Flames"),        _ ("All callers on the left, all callees on the right"),
    "lines",  _ ("Hottest Lines"), _ ("The function’s most costly source lines"),
    NULL,
  };
  const char *names[] = { _ ("Callers"), _ ("Callees") };
  GtkWidget *toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar kiln-ruled"), false);

  self->form = kiln_view_add_option (self, "neighbours", g_variant_new_string (forms[0]));
  self->title = kiln_box_add (toolbar, kiln_label_new (NULL, "kiln-heading"), true);
  kiln_view_watch_option (self, "changes");
  self->switcher = kiln_box_add (toolbar, kiln_switcher_new ("view.neighbours", forms), false);

  self->stack = kiln_box_add (self, kiln_styled (gtk_stack_new (), NULL), true);
  for (int side = 0; side < N_SIDES; side++)
    {
      self->tables[side] =
          kiln_table_view_new (self, KILN_TABLE_CALLERS + side, names[side], false);
      self->graphs[side] = kiln_flame_graph_new (self, names[side], false);
    }
  /* On both sides, callers are below their callees. */
  kiln_flame_graph_set_icicle (self->graphs[CALLERS], true);
  add_pair (self, "tables", self->tables[CALLERS], self->tables[CALLEES]);
  add_pair (self, "flames", self->graphs[CALLERS], self->graphs[CALLEES]);
  gtk_stack_add_named (GTK_STACK (self->stack),
                       kiln_view_new (KILN_TYPE_LINES_VIEW, kiln_view_get_document (view)),
                       "lines");
}

static void
kiln_neighbours_view_class_init (KilnNeighboursViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){ KILN_ASPECT_SELECTION | KILN_ASPECT_LIMIT,
                                                    sizeof (Request),
                                                    build,
                                                    show,
                                                    ask,
                                                    answer,
                                                    clear_request };
}

static void
kiln_neighbours_view_init (KilnNeighboursView *self)
{
}
