#include "ui/annotate/kiln-annotate-view.h"

#include <glib/gi18n-lib.h>

#include "ui/annotate/kiln-code-widgets.h"
#include "ui/annotate/kiln-listing.h"
#include "ui/annotate/kiln-source-actions.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"

enum
{
  SOURCE,
  ASSEMBLY,
  N_PANELS
};

typedef struct
{
  KilnSnapshot base;
  GStrv maps;
  KilnSyntax syntax;

  KilnAnnotation *annotation;
  KilnListingRows *rows[N_PANELS];
  char *comparison; /* (nullable): what the lines cannot show of one */
  GError *error;
} Request;

struct _KilnAnnotateView
{
  KilnView parent_instance;

  GSettings *settings;
  GAction *panels, *scope, *weight;
  GSimpleAction *edit, *locate;
  GtkWidget *title, *warning, *warning_label, *stack, *notice, *hint;
  KilnListing *listings[N_PANELS];
  GtkWidget *scrollers[N_PANELS];
  const KilnAnnotation *annotation; /* of the shown request */
  uint32_t function;                /* these two are where the cursor was last */
  uint64_t address;
  bool linking;
};

G_DEFINE_FINAL_TYPE (KilnAnnotateView, kiln_annotate_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  KilnAnnotateView *self = KILN_ANNOTATE_VIEW (view);
  Request *request = data;

  request->maps = kiln_settings_dup_source_maps (self->settings);
  request->syntax =
      g_settings_get_boolean (self->settings, "intel-syntax") ? KILN_SYNTAX_INTEL : KILN_SYNTAX_ATT;
}

static void
compare_lines (Request *request)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KilnLineChanges) changes = kiln_line_changes_new (
      request->base.diff, request->annotation, &request->base.codebase->paths,
      (const char *const *) request->maps, &error);

  if (changes)
    kiln_listing_rows_compare (request->rows[SOURCE], changes);
  request->comparison =
      changes ? kiln_line_changes_describe_gone (changes) : g_strdup (error->message);
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (request->base.function == KILN_NONE)
    request->base.function = kiln_annotation_choose_function (request->base.analysis);
  if (request->base.function != KILN_NONE)
    request->annotation = kiln_annotation_new (
        request->base.codebase,
        request->base.diff ? request->base.diff->after : request->base.analysis,
        request->base.function, request->syntax, (const char *const *) request->maps,
        &request->error);
  for (int i = 0; i < N_PANELS && request->annotation; i++)
    request->rows[i] = kiln_listing_rows_new (request->annotation, i == SOURCE);
  if (request->annotation && request->base.diff)
    compare_lines (request);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  for (int i = 0; i < N_PANELS; i++)
    g_clear_pointer (&request->rows[i], kiln_listing_rows_free);
  g_clear_pointer (&request->annotation, kiln_annotation_unref);
  g_clear_error (&request->error);
  g_strfreev (request->maps);
  g_free (request->comparison);
}

static const KilnLine *
get_cursor_line (KilnAnnotateView *self)
{
  uint32_t row = kiln_listing_get_cursor (self->listings[SOURCE]);

  return row == KILN_NONE || !self->annotation ? NULL : &self->annotation->lines[row];
}

/* Returns: (nullable): the source that a warning is about, or else the missing one at the cursor.
 */
static const KilnSource *
get_doubtful_source (KilnAnnotateView *self)
{
  const KilnSource *source =
      self->annotation ? kiln_annotation_find_doubtful_source (self->annotation) : NULL;
  const KilnLine *line = get_cursor_line (self);

  return source ? source : line ? line->source : NULL;
}

static void
on_cursor_changed (KilnListing *listing, KilnAnnotateView *self)
{
  uint32_t row = kiln_listing_get_cursor (listing);

  if (self->linking || row == KILN_NONE)
    return;

  bool is_source = listing == self->listings[SOURCE];
  uint32_t instruction = is_source ? self->annotation->lines[row].instruction : row;
  uint32_t line = is_source ? row : self->annotation->instructions[row].line;
  self->linking = true;
  kiln_listing_go_to (self->listings[is_source ? ASSEMBLY : SOURCE],
                      is_source ? instruction : line);
  kiln_listing_mark_line (self->listings[ASSEMBLY], line);
  self->linking = false;
  if (instruction != KILN_NONE)
    self->address = self->annotation->instructions[instruction].address;
  g_simple_action_set_enabled (self->edit, get_cursor_line (self)
                                               && get_cursor_line (self)->source->found_path);
}

static void
on_row_activated (KilnListing *listing,
                  GtkTreePath *path,
                  GtkTreeViewColumn *column,
                  KilnAnnotateView *self)
{
  uint32_t row = kiln_listing_get_cursor (listing);

  if (listing == self->listings[SOURCE])
    {
      if (gtk_tree_view_collapse_row (GTK_TREE_VIEW (listing), path)
          || gtk_tree_view_expand_row (GTK_TREE_VIEW (listing), path, FALSE))
        return;
      row = self->annotation->lines[row].instruction;
    }
  if (row != KILN_NONE && self->annotation->instructions[row].callee != KILN_NONE)
    kiln_view_select (self, self->annotation->instructions[row].callee);
  else if (listing == self->listings[ASSEMBLY])
    kiln_listing_go_to (listing, self->annotation->instructions[row].target_row);
}

/* Returns: the panel that keys act on. */
static KilnListing *
get_active (KilnAnnotateView *self)
{
  return self->listings[gtk_widget_is_focus (GTK_WIDGET (self->listings[ASSEMBLY]))
                                || !gtk_widget_get_visible (self->scrollers[SOURCE])
                            ? ASSEMBLY
                            : SOURCE];
}

static void
step (KilnView *view, int direction)
{
  kiln_listing_step (get_active (KILN_ANNOTATE_VIEW (view)), direction);
}

static void
apply_options (KilnAnnotateView *self)
{
  KilnPercentType type = { kiln_option_is (self->scope, "global"),
                           kiln_option_is (self->weight, "hits") };
  bool has_lines = !self->annotation || self->annotation->n_lines > 0;
  bool had_focus = gtk_container_get_focus_child (GTK_CONTAINER (self));

  for (int i = 0; i < N_PANELS; i++)
    kiln_listing_set_percent_type (self->listings[i], type);
  bool has_code = !self->annotation || !self->annotation->lacks_code;

  gtk_widget_set_visible (self->scrollers[SOURCE],
                          has_lines && (!has_code || !kiln_option_is (self->panels, "assembly")));
  gtk_widget_set_visible (self->scrollers[ASSEMBLY],
                          !has_lines || (has_code && !kiln_option_is (self->panels, "source")));

  KilnListing *first =
      self->listings[gtk_widget_get_visible (self->scrollers[SOURCE]) ? SOURCE : ASSEMBLY];
  kiln_view_set_focus_child (self, GTK_WIDGET (first));
  if (had_focus && !gtk_container_get_focus_child (GTK_CONTAINER (self)))
    gtk_widget_grab_focus (GTK_WIDGET (first));
}

static void
show_warning (KilnAnnotateView *self, const char *text)
{
  gtk_label_set_text (GTK_LABEL (self->warning_label), text);
  gtk_widget_set_visible (self->warning, text != NULL);
}

static void
show_notes (KilnAnnotateView *self, const Request *request)
{
  const KilnProfile *profile = request->base.analysis->profile;
  const KilnFunction *function =
      request->base.function == KILN_NONE ? NULL : &profile->functions[request->base.function];
  const KilnSource *doubtful =
      self->annotation ? kiln_annotation_find_doubtful_source (self->annotation) : NULL;
  const char *hint = request->comparison ? request->comparison
                     : self->annotation  ? kiln_annotation_get_skid_hint (self->annotation)
                                         : NULL;
  g_autofree char *name = function ? kiln_format_function (function) : NULL;
  g_autofree char *place =
      function ? kiln_format_place (function, &profile->binaries[function->binary]) : NULL;
  g_autofree char *problem = doubtful ? kiln_source_describe_problem (doubtful) : NULL;
  bool lacks_lines = self->annotation && self->annotation->n_lines == 0;
  if (self->annotation && self->annotation->lacks_code)
    hint = _ ("The recording does not say which lines ran, so all cost stands at the first.");

  g_autofree char *hints = g_strchomp (g_strjoin (
      " ", hint ? hint : "",
      lacks_lines ? _ ("The binary has no line numbers; build it with -g to see its source.") : "",
      NULL));

  gtk_label_set_text (GTK_LABEL (self->title), name);
  gtk_widget_set_tooltip_text (self->title, place);
  show_warning (self, problem);
  gtk_label_set_text (GTK_LABEL (self->hint), g_strchug (hints));
  gtk_widget_set_visible (gtk_widget_get_parent (self->hint), *hints != '\0');
  gtk_label_set_text (GTK_LABEL (self->notice), request->error
                                                    ? request->error->message
                                                    : _ ("No sample is left. Remove a filter."));
  gtk_stack_set_visible_child_name (GTK_STACK (self->stack), self->annotation ? "code" : "notice");
  g_simple_action_set_enabled (self->locate, self->annotation && !lacks_lines);
  g_simple_action_set_enabled (self->edit, FALSE);
}

static bool
go_to_address (KilnAnnotateView *self, uint64_t address)
{
  uint32_t row =
      self->annotation && address ? kiln_annotation_find (self->annotation, address) : KILN_NONE;

  kiln_listing_go_to (self->listings[ASSEMBLY], row);
  return row != KILN_NONE;
}

static void
show (KilnView *view, gpointer data)
{
  KilnAnnotateView *self = KILN_ANNOTATE_VIEW (view);
  Request *request = data;
  uint64_t before = request->base.function == self->function ? self->address : 0;

  self->linking = true;
  self->annotation = request->annotation;
  self->function = request->base.function;
  for (int i = 0; i < N_PANELS; i++)
    kiln_listing_set_rows (self->listings[i], g_steal_pointer (&request->rows[i]));
  self->linking = false;
  show_notes (self, request);
  apply_options (self);
  if (!go_to_address (self, kiln_document_take_goal (kiln_view_get_document (self)))
      && !go_to_address (self, before))
    kiln_listing_step (
        self->listings[gtk_widget_get_visible (self->scrollers[SOURCE]) ? SOURCE : ASSEMBLY], 0);
}

static void
on_map (KilnAnnotateView *self)
{
  if (kiln_view_is_current (self))
    go_to_address (self, kiln_document_take_goal (kiln_view_get_document (self)));
}

static void
on_step (GSimpleAction *action, GVariant *direction, gpointer view)
{
  step (view, g_variant_get_int32 (direction));
}

static void
on_edit (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnAnnotateView *self = data;
  const KilnLine *line = get_cursor_line (self);
  g_autoptr (GError) error = NULL;

  if (line && line->source->found_path
      && !kiln_open_in_editor (self->settings, line->source->found_path, line->number, &error))
    show_warning (self, error->message);
}

static void
on_locate (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnAnnotateView *self = data;

  if (get_doubtful_source (self))
    kiln_locate_source (data, get_doubtful_source (self), self->settings);
}

static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  GActionGroup *actions = gtk_widget_get_action_group (widget, "annotate");

  if (event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK))
    return GDK_EVENT_PROPAGATE;
  if (event->keyval == GDK_KEY_h || event->keyval == GDK_KEY_H)
    step (KILN_VIEW (widget), event->state & GDK_SHIFT_MASK ? -1 : 1);
  else if (event->keyval == GDK_KEY_e)
    g_action_group_activate_action (actions, "edit", NULL);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

/* These change only how the rows are shown, so they need no new request. */
static GAction *
add_option (KilnAnnotateView *self, const char *name, const char *value)
{
  GAction *option = kiln_view_add_option (self, name, g_variant_new_string (value));

  g_signal_handlers_disconnect_by_func (option, kiln_view_refresh, self);
  g_signal_connect_object (option, "notify::state", G_CALLBACK (apply_options), self,
                           G_CONNECT_SWAPPED);
  return option;
}

static void
add_actions (KilnAnnotateView *self)
{
  static const GActionEntry entries[] = { { "step", on_step, "i" },
                                          { "edit", on_edit },
                                          { "locate", on_locate } };
  g_autoptr (GActionMap) actions = G_ACTION_MAP (g_simple_action_group_new ());

  self->settings = kiln_settings_new ();
  g_signal_connect_object (self->settings, "changed::source-maps", G_CALLBACK (kiln_view_refresh),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->settings, "changed::intel-syntax", G_CALLBACK (kiln_view_refresh),
                           self, G_CONNECT_SWAPPED);

  g_autoptr (GAction) syntax = g_settings_create_action (self->settings, "intel-syntax");
  g_action_map_add_action (actions, syntax);
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "annotate", G_ACTION_GROUP (actions));
  self->edit = G_SIMPLE_ACTION (g_action_map_lookup_action (actions, "edit"));
  self->locate = G_SIMPLE_ACTION (g_action_map_lookup_action (actions, "locate"));
  self->panels = g_settings_create_action (self->settings, "annotate-panels");
  g_action_map_add_action (actions, self->panels);
  g_object_unref (self->panels);
  g_signal_connect_object (self->settings, "changed::annotate-panels", G_CALLBACK (apply_options),
                           self, G_CONNECT_SWAPPED);
  self->scope = add_option (self, "percent-scope", "local");
  self->weight = add_option (self, "percent-weight", "period");
}

static void
build_toolbar (KilnAnnotateView *self)
{
  const char *panels[] = { "source",   _ ("Source"),   _ ("The cost of each line of source code"),
                           "both",     _ ("Both"),     _ ("Source and assembly side by side"),
                           "assembly", _ ("Assembly"), _ ("The cost of each machine instruction"),
                           NULL };
  GtkWidget *toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar kiln-ruled view"), false);
  GtkWidget *steps = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked");

  self->title = kiln_box_add (toolbar, kiln_label_new (NULL, "kiln-heading"), true);
  kiln_box_add (toolbar, steps, false);
  kiln_box_add (steps,
                kiln_icon_button_new ("go-up-symbolic", _ ("Previous hottest (Shift+H)"),
                                      "annotate.step(-1)"),
                false);
  kiln_box_add (
      steps, kiln_icon_button_new ("go-down-symbolic", _ ("Next hottest (H)"), "annotate.step(1)"),
      false);
  kiln_box_add (toolbar, kiln_switcher_new ("annotate.annotate-panels", panels), false);
  kiln_box_add (
      toolbar,
      kiln_icon_button_new ("document-edit-symbolic", _ ("Open in editor (E)"), "annotate.edit"),
      false);
  kiln_box_add (
      toolbar, kiln_menu_button_new ("view-more-symbolic", _ ("Annotate options"), "annotate-menu"),
      false);
}

static void
build (KilnView *view)
{
  KilnAnnotateView *self = KILN_ANNOTATE_VIEW (view);
  GtkWidget *paned = kiln_styled (gtk_paned_new (GTK_ORIENTATION_HORIZONTAL), NULL);

  add_actions (self);
  build_toolbar (self);
  self->warning = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar kiln-warning kiln-banner"),
      false);
  kiln_box_add (
      self->warning,
      kiln_styled (gtk_image_new_from_icon_name ("dialog-warning-symbolic", GTK_ICON_SIZE_MENU),
                   NULL),
      false);
  self->warning_label = kiln_box_add (self->warning, kiln_paragraph_new (NULL, NULL), true);
  kiln_box_add (self->warning,
                g_object_new (GTK_TYPE_BUTTON, "label", _ ("Locate…"), "action-name",
                              "annotate.locate", "valign", GTK_ALIGN_CENTER, "visible", TRUE, NULL),
                false);
  gtk_widget_hide (self->warning);

  for (int i = 0; i < N_PANELS; i++)
    {
      self->listings[i] = kiln_listing_new (i == SOURCE);
      self->scrollers[i] = kiln_listing_wrap (self->listings[i]);
      (i == SOURCE ? gtk_paned_pack1 : gtk_paned_pack2) (GTK_PANED (paned), self->scrollers[i],
                                                         TRUE, FALSE);
      g_signal_connect_object (self->listings[i], "cursor-changed", G_CALLBACK (on_cursor_changed),
                               self, 0);
      g_signal_connect (self->listings[i], "row-activated", G_CALLBACK (on_row_activated), self);
    }
  /* The panels share the room in proportion to these. */
  gtk_widget_set_size_request (
      self->scrollers[SOURCE],
      kiln_document_get_profile (kiln_view_get_document (view))->n_branches ? 135 : 220, -1);
  gtk_widget_set_size_request (self->scrollers[ASSEMBLY], 200, -1);
  self->notice = kiln_paragraph_new (NULL, "dim-label");
  g_object_set (self->notice, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, "justify",
                GTK_JUSTIFY_CENTER, "max-width-chars", 60, NULL);
  self->stack = kiln_box_add (self, kiln_styled (gtk_stack_new (), "view"), true);
  gtk_stack_add_named (GTK_STACK (self->stack), paned, "code");
  gtk_stack_add_named (GTK_STACK (self->stack), self->notice, "notice");
  self->hint = kiln_box_add (
      kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "kiln-toolbar"), false),
      kiln_paragraph_new (NULL, "dim-label kiln-small"), true);
  apply_options (self);
  g_signal_connect_after (self, "map", G_CALLBACK (on_map), NULL);
}

static void
destroy (GtkWidget *widget)
{
  KilnAnnotateView *self = KILN_ANNOTATE_VIEW (widget);

  self->linking = true;
  GTK_WIDGET_CLASS (kiln_annotate_view_parent_class)->destroy (widget);
  g_clear_object (&self->settings);
}

static void
kiln_annotate_view_class_init (KilnAnnotateViewClass *klass)
{
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
  GTK_WIDGET_CLASS (klass)->key_press_event = key_press_event;
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){
    KILN_ASPECT_SELECTION, sizeof (Request), build, show, ask, answer, clear_request, NULL, step
  };
}

static void
kiln_annotate_view_init (KilnAnnotateView *self)
{
  self->function = KILN_NONE;
}
