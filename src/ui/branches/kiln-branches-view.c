#include "ui/branches/kiln-branches-view.h"

#include <glib/gi18n-lib.h>

#include "ui/annotate/kiln-code-widgets.h"
#include "ui/branches/kiln-trace-view.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-widgets.h"

enum
{
  HOT,
  HISTORY,
  N_TABLES,
  TRACE = N_TABLES
};

static const char *const modes[] = { [HOT] = "hot", [HISTORY] = "history", [TRACE] = "trace" };

typedef struct
{
  KilnSnapshot base;
  int mode;
  uint32_t function; /* KILN_NONE for all */

  KilnTable *table;
} Request;

struct _KilnBranchesView
{
  KilnView parent_instance;

  GAction *mode, *only_selected;
  GtkWidget *only_button, *stack;
  KilnTableView *tables[N_TABLES];
  GtkWidget *trace;
};

G_DEFINE_FINAL_TYPE (KilnBranchesView, kiln_branches_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnBranchesView *self = KILN_BRANCHES_VIEW (view);
  Request *request = data;

  while (request->mode < TRACE && !kiln_option_is (self->mode, modes[request->mode]))
    request->mode++;
  request->function =
      kiln_option_is (self->only_selected, NULL) ? request->base.function : KILN_NONE;
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  const KilnSnapshot *base = &request->base;

  if (request->mode == HISTORY)
    request->table = kiln_table_new_history (base->codebase, base->analysis, request->function,
                                             true, KILN_CANCEL (cancellable));
  if (request->mode == HOT)
    request->table = kiln_table_new_branches (base->codebase, base->analysis, request->function,
                                              NULL, KILN_CANCEL (cancellable));
  if (request->table && request->mode == HOT)
    kiln_table_sort (request->table, base->orders[KILN_TABLE_BRANCHES]);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->table, kiln_table_free);
}

static void
show (KilnView *view, gpointer data)
{
  KilnBranchesView *self = KILN_BRANCHES_VIEW (view);
  Request *request = data;
  const KilnAnalysis *analysis = request->base.analysis;
  g_autofree char *name =
      request->base.function == KILN_NONE
          ? NULL
          : kiln_format_function (&analysis->profile->functions[request->base.function]);
  g_autofree char *label =
      name ? g_strdup_printf (_ ("Only %s"), name) : g_strdup (_ ("Only the selected function"));

  gtk_label_set_text (GTK_LABEL (gtk_bin_get_child (GTK_BIN (self->only_button))), label);
  gtk_widget_set_sensitive (self->only_button, name != NULL);
  bool switches = gtk_container_get_focus_child (GTK_CONTAINER (self->stack))
                  && !g_str_equal (gtk_stack_get_visible_child_name (GTK_STACK (self->stack)),
                                   modes[request->mode]);
  gtk_stack_set_visible_child_name (GTK_STACK (self->stack), modes[request->mode]);
  kiln_view_set_focus_child (
      self, request->mode == TRACE ? self->trace : GTK_WIDGET (self->tables[request->mode]));
  if (switches)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  if (request->mode != TRACE)
    kiln_table_view_set_table (
        self->tables[request->mode], g_steal_pointer (&request->table),
        analysis->measure->event->n_branch_entries == 0
            ? _ ("This event has no branch stacks. Choose another event.")
            : _ ("No branch is left. Look at all functions, or remove a filter."));
}

static void
build (KilnView *view)
{
  KilnBranchesView *self = KILN_BRANCHES_VIEW (view);
  const char *choices[] = {
    modes[HOT],     _ ("Hot Branches"), _ ("The branches that were taken most often"),
    modes[HISTORY], _ ("History"),      _ ("The paths of branches that led to the samples"),
    modes[TRACE],   _ ("Trace"),        _ ("Every instruction that ran before one sample"),
    NULL,
  };
  GtkWidget *toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-toolbar kiln-ruled view"), false);

  self->mode = kiln_view_add_option (self, "branches-mode", g_variant_new_string (modes[HOT]));
  self->only_selected =
      kiln_view_add_option (self, KILN_OPTION_ONLY_SELECTED, g_variant_new_boolean (FALSE));
  kiln_box_add (toolbar, kiln_switcher_new ("view.branches-mode", choices), false);
  self->only_button = kiln_box_add (
      toolbar,
      g_object_new (GTK_TYPE_CHECK_BUTTON, "child", kiln_label_new (NULL, NULL), "action-name",
                    "view." KILN_OPTION_ONLY_SELECTED, "visible", TRUE, NULL),
      false);
  kiln_box_add_end (toolbar,
                    kiln_label_new (_ ("Double-click a row to see its code"), "dim-label"));
  self->stack = kiln_box_add (self, kiln_styled (gtk_stack_new (), NULL), true);
  for (size_t i = 0; i < N_TABLES; i++)
    {
      self->tables[i] = kiln_code_table_new (self, KILN_TABLE_BRANCHES + i, choices[3 * i + 1]);
      gtk_stack_add_named (GTK_STACK (self->stack),
                           kiln_scrolled_new (GTK_WIDGET (self->tables[i]), GTK_POLICY_AUTOMATIC),
                           modes[i]);
    }
  self->trace = kiln_view_new (KILN_TYPE_TRACE_VIEW, kiln_view_get_document (view));
  gtk_stack_add_named (GTK_STACK (self->stack), self->trace, modes[TRACE]);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->tables[HOT]));
}

static void
kiln_branches_view_class_init (KilnBranchesViewClass *klass)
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
kiln_branches_view_init (KilnBranchesView *self)
{
}
