#include "ui/tree/kiln-tree-view.h"

#include <glib/gi18n-lib.h>

#include "ui/common/kiln-table-view.h"
#include "ui/common/kiln-widgets.h"
#include "ui/filter/kiln-chips.h"

/* A row that lies deeper is not opened unasked: that would take long, and show only indentation. */
#define MAX_REVEALED_DEPTH 100

typedef struct
{
  KilnSnapshot base;

  KilnTree *tree;
  KilnSearch *search;
  KilnTable *table;
} Request;

struct _KilnTreeView
{
  KilnView parent_instance;

  GtkWidget *grouping;
  KilnTableView *table;
  uint32_t hit; /* the node that the search last stepped to */
};

G_DEFINE_FINAL_TYPE (KilnTreeView, kiln_tree_view, KILN_TYPE_VIEW)

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->tree = kiln_snapshot_get_tree (data, request->base.bottom_up, false, cancellable);
  request->search = kiln_snapshot_get_search (data, cancellable);
  request->table = kiln_snapshot_make_table (data, KILN_TABLE_TREE, cancellable);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->table, kiln_table_free);
  g_clear_pointer (&request->search, kiln_search_unref);
  g_clear_pointer (&request->tree, kiln_tree_unref);
}

static void
reveal (KilnTreeView *self, const KilnTree *tree, uint32_t node)
{
  uint32_t depth = kiln_tree_get_depth (tree, node);
  uint32_t path[MAX_REVEALED_DEPTH];

  for (uint32_t i = depth; i-- > 0; node = tree->nodes[node].parent)
    if (i < MAX_REVEALED_DEPTH)
      path[i] = node;
  kiln_table_view_reveal (self->table, path, MIN (depth, MAX_REVEALED_DEPTH));
}

static void
reveal_selection (KilnTreeView *self)
{
  const Request *shown = kiln_view_get_shown (self);
  uint32_t function = kiln_document_get_selection (kiln_view_get_document (self));
  if (!kiln_view_shows_profile (self) || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || function == kiln_table_view_get_cursor_function (self->table))
    return;

  /* Its heaviest call; bottom-up, its own row if it has one, which comes first. */
  const KilnTree *tree = shown->tree;
  uint32_t best = 1;
  while (tree->inverted && best < tree->n_nodes
         && kiln_tree_get_node (tree, best).function != function)
    best = tree->nodes[best].end;
  if (!tree->inverted || best == tree->n_nodes || function == KILN_NONE)
    best = kiln_tree_find_heaviest (tree, 0, function);
  reveal (self, tree, best == KILN_NONE ? 0 : best);
}

static void
show (KilnView *view, gpointer data)
{
  KilnTreeView *self = KILN_TREE_VIEW (view);

  self->hit = KILN_NONE;
  kiln_table_view_set_table (self->table, g_steal_pointer (&((Request *) data)->table),
                             _ ("No call is left. Remove a filter, or lower the limit."));
  reveal_selection (self);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  KilnTreeView *self = KILN_TREE_VIEW (view);

  if (aspects & KILN_ASPECT_SELECTION)
    reveal_selection (self);
  KilnGrouping grouping = kiln_document_get_query (kiln_view_get_document (view))->grouping;
  g_autofree char *id = g_strdup_printf ("%d", grouping);
  if (!gtk_combo_box_set_active_id (GTK_COMBO_BOX (self->grouping), id))
    gtk_combo_box_set_active (GTK_COMBO_BOX (self->grouping), -1);
}

static void
step (KilnView *view, int direction)
{
  KilnTreeView *self = KILN_TREE_VIEW (view);
  const Request *shown = kiln_view_get_shown (view);

  if (shown && shown->search)
    self->hit = kiln_search_step (shown->search, shown->tree, self->hit, direction);
  if (!shown || self->hit == KILN_NONE)
    return;
  reveal (self, shown->tree, self->hit);
  kiln_view_select (self, kiln_tree_get_node (shown->tree, self->hit).function);
}

static void
on_grouping_changed (KilnTreeView *self, GtkComboBox *combo)
{
  KilnDocument *document = kiln_view_get_document (self);
  if (!gtk_combo_box_get_active_id (combo))
    return;

  KilnQuery *query = kiln_query_copy (kiln_document_get_query (document));
  query->grouping = g_ascii_strtoull (gtk_combo_box_get_active_id (combo), NULL, 10);
  kiln_document_set_query (document, query);
}

static void
build (KilnView *view)
{
  KilnTreeView *self = KILN_TREE_VIEW (view);
  static const KilnGrouping groupings[] = {
    KILN_GROUP_NONE,   KILN_GROUP_BINARY,  KILN_GROUP_FILE,
    KILN_GROUP_THREAD, KILN_GROUP_PROCESS, KILN_GROUP_WAIT
  };
  const char *modes[] = {
    "top-down",
    _ ("Normal"),
    _ ("Start from the first function, and open what it called"),
    "bottom-up",
    _ ("Inverted"),
    _ ("Start from the functions that were running, and open who called them"),
    NULL,
  };
  GtkWidget *toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar kiln-ruled view"), false);

  kiln_view_watch_option (self, "tree-mode");
  kiln_box_add (toolbar, kiln_switcher_new ("view.tree-mode", modes), false);
  self->grouping = kiln_box_add (toolbar, kiln_styled (gtk_combo_box_text_new (), NULL), false);
  gtk_widget_set_focus_on_click (self->grouping, FALSE);
  kiln_set_accessible_name (self->grouping, _ ("Grouping"));
  for (size_t i = 0; i < G_N_ELEMENTS (groupings); i++)
    {
      g_autofree char *id = g_strdup_printf ("%d", groupings[i]);

      gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (self->grouping), id,
                                 kiln_grouping_get_title (groupings[i]));
    }

  self->table = kiln_table_view_new (self, KILN_TABLE_TREE, _ ("Call tree"), true);
  kiln_box_add (self, kiln_scrolled_new (GTK_WIDGET (self->table), GTK_POLICY_AUTOMATIC), true);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->table));
  g_signal_connect_swapped (self->grouping, "changed", G_CALLBACK (on_grouping_changed), self);
  g_signal_connect_after (self, "map", G_CALLBACK (reveal_selection), NULL);
}

static void
kiln_tree_view_class_init (KilnTreeViewClass *klass)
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
kiln_tree_view_init (KilnTreeView *self)
{
}
