#include "ui/shell/kiln-workspace.h"

#include <glib/gi18n-lib.h>

#include "model/kiln-document-actions.h"
#include "ui/annotate/kiln-annotate-view.h"
#include "ui/branches/kiln-branches-view.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"
#include "ui/filter/kiln-filter-bar.h"
#include "ui/filter/kiln-search-bar.h"
#include "ui/flame/kiln-flame-view.h"
#include "ui/functions/kiln-functions-view.h"
#include "ui/panel/kiln-panel.h"
#include "ui/panel/kiln-status-bar.h"
#include "ui/time/kiln-events-view.h"
#include "ui/time/kiln-waits-view.h"
#include "ui/timeline/kiln-timeline-view.h"
#include "ui/tree/kiln-tree-view.h"

#define PANEL_WIDTH 310

static bool
has_branches (const KilnProfile *profile)
{
  return profile->n_branches > 0;
}

/* A page is shown by the action view.page, with its id. */
static const struct
{
  const char *id;
  const char *title, *tooltip;
  GType (*get_type) (void);
  bool (*applies) (const KilnProfile *profile); /* (nullable) */
} pages[] = {
  { "flame", N_ ("Flame Graph"), N_ ("All calls as one picture: the wider, the more it cost"),
    kiln_flame_view_get_type },
  { "functions", N_ ("Functions"), N_ ("Every function, who called it and what it called"),
    kiln_functions_view_get_type },
  { "tree", N_ ("Call Tree"), N_ ("The calls of the flame graph, as a table"),
    kiln_tree_view_get_type },
  { "annotate", N_ ("Annotate"), N_ ("A function’s code, with the cost beside each line"),
    kiln_annotate_view_get_type },
  { "branches", N_ ("Branches"), N_ ("The jumps that the processor took"),
    kiln_branches_view_get_type, has_branches },
  { "waits", N_ ("Waits"), N_ ("Where threads did not run, and who ended each wait"),
    kiln_waits_view_get_type, kiln_waits_view_applies },
  { "events", N_ ("Events"), N_ ("Single events, with their fields"), kiln_events_view_get_type,
    kiln_events_view_applies },
};

struct _KilnWorkspace
{
  GtkBox parent_instance;

  KilnDocument *document;
  GActionGroup *document_actions;
  GActionMap *actions;
  GSettings *settings;
  GtkStack *pages;
  GtkWidget *timeline;
  GtkWidget *search_bar;
};

G_DEFINE_FINAL_TYPE (KilnWorkspace, kiln_workspace, GTK_TYPE_BOX)

static void
focus_page (KilnWorkspace *self)
{
  GtkWidget *page = gtk_stack_get_visible_child (self->pages);

  if (page && gtk_widget_get_mapped (page))
    gtk_widget_grab_focus (page);
}

static void
on_page_option_changed (KilnWorkspace *self, GVariant *id, GSimpleAction *option)
{
  GtkWidget *page = gtk_stack_get_child_by_name (self->pages, g_variant_get_string (id, NULL));

  if (page && gtk_widget_get_visible (page))
    gtk_stack_set_visible_child (self->pages, page);
  focus_page (self);
}

static void
on_page_shown (KilnWorkspace *self)
{
  GAction *option = g_action_map_lookup_action (kiln_document_get_options (self->document), "page");
  const char *id = gtk_stack_get_visible_child_name (self->pages);

  if (id && !gtk_widget_in_destruction (GTK_WIDGET (self->pages)))
    {
      g_simple_action_set_state (G_SIMPLE_ACTION (option), g_variant_new_string (id));
      focus_page (self);
    }
}

static void
set_searching (GSimpleAction *action, GVariant *state, gpointer data)
{
  KilnWorkspace *self = data;

  g_simple_action_set_state (action, state);
  gtk_widget_set_visible (self->search_bar, g_variant_get_boolean (state));
  if (g_variant_get_boolean (state))
    gtk_widget_grab_focus (self->search_bar);
  else
    {
      kiln_document_set_search (self->document, NULL);
      focus_page (self);
    }
}

static void
find (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_action_change_state (g_action_map_lookup_action (KILN_WORKSPACE (data)->actions, "searching"),
                         g_variant_new_boolean (TRUE));
}

static void
step (GSimpleAction *action, GVariant *direction, gpointer data)
{
  KilnView *page = KILN_VIEW (gtk_stack_get_visible_child (KILN_WORKSPACE (data)->pages));

  if (KILN_VIEW_GET_CLASS (page)->funcs.step)
    KILN_VIEW_GET_CLASS (page)->funcs.step (page, g_variant_get_int32 (direction));
}

static bool
has_times (KilnWorkspace *self)
{
  const KilnRecording *recording = &kiln_document_get_profile (self->document)->recording;

  return recording->last_time > recording->first_time;
}

/* Shows the parts that the profile has something for. */
static void
fit_profile (KilnWorkspace *self)
{
  const KilnProfile *profile = kiln_document_get_profile (self->document);

  for (size_t i = 0; i < G_N_ELEMENTS (pages); i++)
    gtk_widget_set_visible (gtk_stack_get_child_by_name (self->pages, pages[i].id),
                            !pages[i].applies || pages[i].applies (profile));
  gtk_widget_set_visible (self->timeline, g_settings_get_boolean (self->settings, "show-timeline")
                                              && has_times (self));
}

/* Goes to the timeline, or from there back to the page. */
static void
focus_timeline (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnWorkspace *self = data;

  if (gtk_container_get_focus_child (GTK_CONTAINER (self->timeline)))
    focus_page (self);
  else if (has_times (self))
    {
      g_settings_set_boolean (self->settings, "show-timeline", TRUE);
      gtk_widget_grab_focus (self->timeline);
    }
}

static void
copy_name (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnDocument *document = KILN_WORKSPACE (data)->document;
  uint32_t function = kiln_document_get_selection (document);

  if (function != KILN_NONE)
    kiln_copy_text (data, kiln_document_get_profile (document)->functions[function].name);
}

/* The same as view.page, for menu items that are not to look like a choice. */
static void
show_page (GSimpleAction *action, GVariant *id, gpointer self)
{
  on_page_option_changed (self, id, NULL);
}

static void
add_actions (KilnWorkspace *self)
{
  static const GActionEntry entries[] = {
    { "searching", NULL, NULL, "false", set_searching },
    { "find", find },
    { "show", show_page, "s" },
    { "step", step, "i" },
    { "focus-timeline", focus_timeline },
    { "copy-name", copy_name },
  };
  GAction *page =
      kiln_document_ensure_option (self->document, "page", g_variant_new_string (pages[0].id));
  g_autoptr (GVariant) id = g_action_get_state (page);

  self->document_actions = kiln_document_actions_new (self->document);
  self->actions = G_ACTION_MAP (g_simple_action_group_new ());
  g_action_map_add_action_entries (self->actions, entries, G_N_ELEMENTS (entries), self);
  if (kiln_document_get_search (self->document))
    find (NULL, NULL, self);

  on_page_option_changed (self, id, NULL);
  g_signal_connect_object (page, "change-state", G_CALLBACK (on_page_option_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->pages, "notify::visible-child", G_CALLBACK (on_page_shown), self);
  g_signal_connect_after (self, "map", G_CALLBACK (focus_page), NULL);
}

static GtkWidget *
new_paned (GtkOrientation orientation, GtkWidget *first, GtkWidget *second, bool first_grows)
{
  GtkPaned *paned = GTK_PANED (gtk_paned_new (orientation));

  gtk_paned_pack1 (paned, first, first_grows, FALSE);
  gtk_paned_pack2 (paned, second, !first_grows, FALSE);
  return kiln_styled (GTK_WIDGET (paned), NULL);
}

KilnWorkspace *
kiln_workspace_new (KilnDocument *document)
{
  KilnWorkspace *self = g_object_new (KILN_TYPE_WORKSPACE, "orientation", GTK_ORIENTATION_VERTICAL,
                                      "visible", TRUE, NULL);
  GtkWidget *panel = kiln_view_new (KILN_TYPE_PANEL, document);
  GtkWidget *lower = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);

  self->document = g_object_ref (document);
  self->settings = kiln_settings_new ();
  self->timeline = kiln_styled (kiln_view_new (KILN_TYPE_TIMELINE_VIEW, document), "kiln-small");
  self->pages = g_object_new (GTK_TYPE_STACK, "homogeneous", FALSE, "visible", TRUE, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (pages); i++)
    gtk_stack_add_titled (self->pages, kiln_view_new (pages[i].get_type (), document), pages[i].id,
                          _ (pages[i].title));

  kiln_box_add (lower, kiln_view_new (KILN_TYPE_FILTER_BAR, document), false);
  self->search_bar = kiln_box_add (lower, kiln_view_new (KILN_TYPE_SEARCH_BAR, document), false);
  gtk_widget_hide (self->search_bar);
  gtk_widget_set_size_request (panel, PANEL_WIDTH, -1);
  kiln_box_add (
      lower, new_paned (GTK_ORIENTATION_HORIZONTAL, GTK_WIDGET (self->pages), panel, true), true);
  kiln_box_add (lower, kiln_view_new (KILN_TYPE_STATUS_BAR, document), false);

  GtkWidget *paned =
      kiln_box_add (self, new_paned (GTK_ORIENTATION_VERTICAL, self->timeline, lower, false), true);
  gtk_paned_set_position (GTK_PANED (paned),
                          kiln_timeline_view_suggest_height (KILN_TIMELINE_VIEW (self->timeline)));

  g_settings_bind (self->settings, "show-side-panel", panel, "visible", G_SETTINGS_BIND_GET);
  g_signal_connect_object (self->settings, "changed::show-timeline", G_CALLBACK (fit_profile), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "changed", G_CALLBACK (fit_profile), self, G_CONNECT_SWAPPED);
  fit_profile (self);
  add_actions (self);
  return self;
}

void
kiln_workspace_export_actions (KilnWorkspace *self, GtkWidget *window)
{
  gtk_widget_insert_action_group (window, "doc", self ? self->document_actions : NULL);
  gtk_widget_insert_action_group (
      window, "view", self ? G_ACTION_GROUP (kiln_document_get_options (self->document)) : NULL);
  gtk_widget_insert_action_group (window, "workspace",
                                  self ? G_ACTION_GROUP (self->actions) : NULL);
}

KilnDocument *
kiln_workspace_get_document (KilnWorkspace *self)
{
  return self->document;
}

void
kiln_workspace_attach_switcher (KilnWorkspace *self, GtkStackSwitcher *switcher)
{
  gtk_stack_switcher_set_stack (switcher, self->pages);

  g_autoptr (GList) buttons = gtk_container_get_children (GTK_CONTAINER (switcher));
  for (size_t i = 0; i < G_N_ELEMENTS (pages); i++)
    gtk_widget_set_tooltip_text (g_list_nth_data (buttons, i), _ (pages[i].tooltip));
}

GtkStack *
kiln_workspace_get_pages (KilnWorkspace *self)
{
  return self->pages;
}

static void
finalize (GObject *object)
{
  KilnWorkspace *self = KILN_WORKSPACE (object);

  g_object_unref (self->actions);
  g_object_unref (self->document_actions);
  g_object_unref (self->settings);
  g_object_unref (self->document);
  G_OBJECT_CLASS (kiln_workspace_parent_class)->finalize (object);
}

static void
kiln_workspace_class_init (KilnWorkspaceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
kiln_workspace_init (KilnWorkspace *self)
{
}
