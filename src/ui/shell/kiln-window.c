#include "ui/shell/kiln-window.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/binaries/kiln-binaries-dialog.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-compare-bar.h"
#include "ui/flame/kiln-flame-view.h"
#include "ui/record/kiln-record-bar.h"
#include "ui/record/kiln-record-dialog.h"
#include "ui/saving/kiln-export-dialog.h"
#include "ui/saving/kiln-share-dialog.h"
#include "ui/shell/kiln-notices.h"
#include "ui/shell/kiln-opening.h"
#include "ui/shell/kiln-shortcuts.h"
#include "ui/shell/kiln-status-pages.h"
#include "ui/tour/kiln-tour-bar.h"

struct _KilnWindow
{
  GtkApplicationWindow parent_instance;

  GtkWidget *title;
  GtkWidget *switcher;
  GtkWidget *content;
  KilnNotices *notices;
  GSettings *settings;
  KilnSession *session;
  KilnWorkspace *workspace; /* (nullable) */
  bool awaits_paint;
  GtkWidget *tour;  /* valid while there is a workspace */
  bool begins_tour; /* once the example has loaded */
};

G_DEFINE_FINAL_TYPE (KilnWindow, kiln_window, GTK_TYPE_APPLICATION_WINDOW)

/* Returns: (transfer none): a state with nothing in it for no @loader. */
static const KilnLoaderState *
get_state (KilnLoader *loader)
{
  static const KilnLoaderState none = { 0 };

  return loader ? kiln_loader_get_state (loader) : &none;
}

static void
update_title (KilnWindow *self)
{
  const KilnLoaderState *state = get_state (kiln_session_get_loader (self->session));
  g_autofree char *name = state->name ? kiln_format_printable (state->name) : NULL;
  g_autofree char *title =
      name ? g_strdup_printf (
          self->awaits_paint || state->loading ? _ ("Loading %s — Kiln") : _ ("%s — Kiln"), name)
           : g_strdup (_ ("Kiln"));

  gtk_window_set_title (GTK_WINDOW (self), title);
  gtk_label_set_text (GTK_LABEL (self->title), name ? name : title);
}

/* Returns: (nullable): the selected function. */
static const KilnFunction *
get_function (KilnWindow *self)
{
  KilnDocument *document = kiln_session_get_document (self->session);
  uint32_t function = document ? kiln_document_get_selection (document) : KILN_NONE;

  return function == KILN_NONE ? NULL : &kiln_document_get_profile (document)->functions[function];
}

static void
update_actions (KilnWindow *self)
{
  KilnLoader *loader = kiln_session_get_loader (self->session);
  const KilnLoaderState *base = get_state (kiln_session_get_base (self->session));
  const KilnFunction *function = get_function (self);
  g_autofree char *old = kiln_session_find_sibling (self->session, KILN_OLD_RECORDING);
  bool is_recording = kiln_session_is_recording (self->session);
  bool has_owner = function && function->kind != KILN_CODE_UNKNOWN;
  const struct
  {
    const char *name;
    bool enabled, state;
  } actions[] = {
    { "reload", get_state (loader)->file },
    { "record", !is_recording },
    { "count-calls", !is_recording },
    { "record-again", !is_recording },
    { "binaries", self->workspace },
    { "export", self->workspace },
    { "share", self->workspace },
    { "compare", self->workspace },
    { "compare-old", self->workspace && old },
    { "stop-comparing", base->name },
    { "swap", base->codebase && base->codebase->profile->n_samples > 0 },
    { "repair", self->workspace && get_state (loader)->file,
      !loader || !kiln_loader_get_options (loader)->no_repair },
    { "own-library", has_owner, has_owner && function->kind == KILN_CODE_OWN },
    { "own-folder", has_owner && function->file, has_owner && function->kind == KILN_CODE_OWN },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self), actions[i].name);

      g_simple_action_set_enabled (G_SIMPLE_ACTION (action), actions[i].enabled);
      if (g_action_get_state_type (action))
        g_simple_action_set_state (G_SIMPLE_ACTION (action),
                                   g_variant_new_boolean (actions[i].state));
    }
}

static void
on_document_changed (KilnWindow *self, KilnAspects aspects)
{
  if (aspects & KILN_ASPECT_SELECTION)
    update_actions (self);
}

static void
add_workspace (KilnWindow *self, KilnDocument *document)
{
  const GError *error = kiln_session_get_query_error (self->session);

  self->workspace = kiln_workspace_new (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_document_changed), self,
                           G_CONNECT_SWAPPED);
  kiln_box_add (self->content, kiln_compare_bar_new (self->session), false);

  self->tour = kiln_box_add (self->content, kiln_tour_bar_new (self->session), false);
  kiln_box_add (self->content, GTK_WIDGET (self->workspace), true);
  if (self->begins_tour)
    kiln_tour_bar_begin (self->tour);
  if (error)
    kiln_notices_show_problem (self->notices,
                               _ ("The filters from the command line were left out."), error);
  self->begins_tour = false;
}

static void
update (KilnWindow *self)
{
  KilnDocument *document = kiln_session_get_document (self->session);

  if (!self->workspace || document != kiln_workspace_get_document (self->workspace))
    {
      self->workspace = NULL;
      gtk_stack_switcher_set_stack (GTK_STACK_SWITCHER (self->switcher), NULL);
      kiln_remove_children (self->content);
      if (document)
        add_workspace (self, document);
      else
        kiln_box_add (self->content, kiln_status_page_new (kiln_session_get_loader (self->session)),
                      true);
      self->awaits_paint = document != NULL;
      kiln_workspace_export_actions (self->workspace, GTK_WIDGET (self));
      if (document)
        kiln_workspace_attach_switcher (self->workspace, GTK_STACK_SWITCHER (self->switcher));
      gtk_widget_set_visible (self->switcher, document != NULL);
    }
  update_actions (self);
  update_title (self);
}

static void
on_after_paint (KilnWindow *self)
{
  if (!self->awaits_paint
      || !kiln_view_is_current (
          gtk_stack_get_visible_child (kiln_workspace_get_pages (self->workspace))))
    return;
  self->awaits_paint = false;
  update_title (self);
  kiln_remember_recent (get_state (kiln_session_get_loader (self->session))->file);
}

void
kiln_window_open (KilnWindow *self, GFile *file)
{
  if (g_file_peek_path (file))
    kiln_session_open (self->session, (const char *[]){ g_file_peek_path (file), NULL }, NULL);
  else
    kiln_notices_show_problem (
        self->notices,
        _ ("Only files on this computer can be opened. Copy the recording here first."), NULL);
}

KilnSession *
kiln_window_get_session (KilnWindow *self)
{
  return self->session;
}

KilnWorkspace *
kiln_window_get_workspace (KilnWindow *self)
{
  return self->workspace;
}

static bool
is_named (GSimpleAction *action, const char *name)
{
  return g_str_equal (g_action_get_name (G_ACTION (action)), name);
}

static void
choose_file (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  kiln_choose_recording (data, KILN_WINDOW (data)->session, is_named (action, "compare"));
}

static void
open_uri (GSimpleAction *action, GVariant *uri, gpointer window)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (uri, NULL));

  kiln_window_open (window, file);
}

static void
on_dropped (KilnWindow *window, GdkDragContext *context, int x, int y, GtkSelectionData *data)
{
  g_auto (GStrv) uris = gtk_selection_data_get_uris (data);

  for (size_t i = 0; uris && uris[i]; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (uris[i]);
      KilnWindow *target = i == 0 ? window : kiln_window_new_beside (window);

      kiln_window_open (target, file);
      gtk_widget_show (GTK_WIDGET (target));
    }
}

/* The actions that only pass something on to the session. */
static void
command_session (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnSession *session = KILN_WINDOW (data)->session;
  g_autofree char *old = kiln_session_find_sibling (session, KILN_OLD_RECORDING);

  if (is_named (action, "reload"))
    kiln_session_reload (session);
  else if (is_named (action, "cancel"))
    kiln_session_cancel (session);
  else if (is_named (action, "swap"))
    kiln_session_swap (session);
  else if (is_named (action, "choose-recording"))
    kiln_session_choose_recording (session, g_variant_get_string (parameter, NULL));
  else if (is_named (action, "repair"))
    kiln_session_set_repair (session, !kiln_option_is (G_ACTION (action), NULL));
  else
    kiln_session_compare (session, is_named (action, "compare-old") ? old : NULL);
}

static void
toggle_own (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  const KilnFunction *function = get_function (data);
  g_autofree char *pattern = is_named (action, "own-folder") ? g_path_get_dirname (function->file)
                                                             : g_strdup (function->library);

  kiln_session_set_own (KILN_WINDOW (data)->session,
                        g_str_equal (pattern, ".") ? function->file : pattern,
                        function->kind != KILN_CODE_OWN);
}

static void
open_example (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  if (KILN_WINDOW (data)->workspace && is_named (action, "tour"))
    {
      kiln_tour_bar_begin (KILN_WINDOW (data)->tour);
      return;
    }

  KilnWindow *window = KILN_WINDOW (data)->workspace ? kiln_window_new_beside (data) : data;
  g_autofree char *path = kiln_example_find ();

  window->begins_tour = is_named (action, "tour");
  kiln_session_open (window->session, (const char *[]){ path, NULL }, NULL);
  gtk_widget_show (GTK_WIDGET (window));
}

static void
show_record (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  kiln_record_dialog_show (data, KILN_WINDOW (data)->session, is_named (action, "count-calls"));
}

/* The parameter is the fix of a diagnostic, or empty. */
static void
record_again (GSimpleAction *action, GVariant *remedy, gpointer data)
{
  kiln_record_again (data, KILN_WINDOW (data)->session, g_variant_get_string (remedy, NULL));
}

static void
show_binaries (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  kiln_binaries_dialog_show (data, KILN_WINDOW (data)->session);
}

static void
show_export (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnWorkspace *workspace = KILN_WINDOW (data)->workspace;
  KilnFlameScene scene = kiln_flame_view_get_scene (KILN_FLAME_VIEW (
      gtk_stack_get_child_by_name (kiln_workspace_get_pages (workspace), "flame")));

  kiln_export_dialog_show (data, kiln_workspace_get_document (workspace), &scene);
}

static void
show_share (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  kiln_share_dialog_show (data, kiln_workspace_get_document (KILN_WINDOW (data)->workspace));
}

static void
show_saved (GSimpleAction *action, GVariant *text, gpointer data)
{
  kiln_notices_show_done (KILN_WINDOW (data)->notices, g_variant_get_string (text, NULL));
}

static void
show_shortcuts (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  kiln_shortcuts_show (data);
}

static void
show_help (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *path = kiln_find_data ("manual.html");
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  g_autoptr (GError) error = NULL;

  if (!gtk_show_uri_on_window (data, uri, GDK_CURRENT_TIME, &error))
    {
      g_autofree char *text =
          g_strdup_printf (_ ("The manual could not be opened. It is in %s."), path);

      kiln_notices_show_problem (KILN_WINDOW (data)->notices, text, error);
    }
}

static void
close_window (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  gtk_widget_destroy (data);
}

/* Many shortcuts are a single letter, so an entry is asked first; and any widget, for copying. */
static gboolean
key_press_event (GtkWidget *widget, GdkEventKey *event)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (widget));
  bool is_copy = (event->state & GDK_CONTROL_MASK) && event->keyval == GDK_KEY_c;

  if (focus && (GTK_IS_EDITABLE (focus) || is_copy)
      && gtk_window_propagate_key_event (GTK_WINDOW (widget), event))
    return GDK_EVENT_STOP;
  if (GTK_WIDGET_CLASS (kiln_window_parent_class)->key_press_event (widget, event))
    return GDK_EVENT_STOP;
  if (event->keyval == GDK_KEY_Escape)
    kiln_session_cancel (KILN_WINDOW (widget)->session);
  return event->keyval == GDK_KEY_Escape;
}

static gboolean
button_press_event (GtkWidget *widget, GdkEventButton *event)
{
  const guint back = 8;
  const guint forward = 9;
  KilnWorkspace *workspace = KILN_WINDOW (widget)->workspace;

  if (!workspace || event->type != GDK_BUTTON_PRESS
      || (event->button != back && event->button != forward))
    return GDK_EVENT_PROPAGATE;
  kiln_document_go (kiln_workspace_get_document (workspace), event->button == back ? -1 : 1);
  return GDK_EVENT_STOP;
}

static void
realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (kiln_window_parent_class)->realize (widget);
  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "after-paint",
                           G_CALLBACK (on_after_paint), widget, G_CONNECT_SWAPPED);
}

static void
destroy (GtkWidget *widget)
{
  KilnWindow *self = KILN_WINDOW (widget);

  if (self->settings && gtk_widget_get_realized (widget))
    {
      int width, height;

      gtk_window_get_size (GTK_WINDOW (self), &width, &height);
      g_settings_set_boolean (self->settings, "window-maximized",
                              gtk_window_is_maximized (GTK_WINDOW (self)));
      if (!gtk_window_is_maximized (GTK_WINDOW (self)))
        g_settings_set (self->settings, "window-size", "(ii)", width, height);
    }
  g_clear_object (&self->settings);
  self->workspace = NULL;
  self->awaits_paint = false;
  kiln_workspace_export_actions (NULL, widget);
  GTK_WIDGET_CLASS (kiln_window_parent_class)->destroy (widget);
  if (self->session)
    {
      g_signal_handlers_disconnect_by_data (self->session, self);
      kiln_session_open (self->session, NULL, NULL);
    }
  g_clear_object (&self->session);
}

/* Has @widget appear only along with a workspace. Returns: it. */
static GtkWidget *
with_workspace (KilnWindow *self, GtkWidget *widget)
{
  g_object_bind_property (self->switcher, "visible", widget, "visible", G_BINDING_DEFAULT);
  return widget;
}

static GtkWidget *
build_header (KilnWindow *self)
{
  GtkHeaderBar *header =
      g_object_new (GTK_TYPE_HEADER_BAR, "show-close-button", TRUE, "visible", TRUE, NULL);
  g_autoptr (GtkAccelGroup) accelerators = gtk_accel_group_new ();
  GtkWidget *menu = kiln_menu_button_new ("open-menu-symbolic", _ ("Main Menu"), "main-menu");

  self->title = kiln_label_new (NULL, "kiln-heading");
  gtk_widget_set_margin_start (self->title, 6);
  self->switcher = kiln_styled (gtk_stack_switcher_new (), "kiln-pages");
  g_object_set (self->switcher, "homogeneous", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_window_add_accel_group (GTK_WINDOW (self), accelerators);
  gtk_widget_add_accelerator (menu, "clicked", accelerators, GDK_KEY_F10, 0, 0);

  gtk_header_bar_pack_start (header, kiln_open_button_new ());
  gtk_header_bar_pack_start (header, kiln_button_new (_ ("Record"), "win.record", NULL));
  gtk_header_bar_pack_start (header, self->title);
  gtk_header_bar_set_custom_title (header, self->switcher);
  gtk_header_bar_pack_end (header, menu);
  gtk_header_bar_pack_end (
      header,
      with_workspace (self, kiln_icon_toggle_new ("sidebar-show-right-symbolic", _ ("Side Panel"),
                                                  "app.show-side-panel")));
  gtk_header_bar_pack_end (
      header, with_workspace (self, kiln_icon_toggle_new ("edit-find-symbolic", _ ("Search"),
                                                          "workspace.searching")));
  return GTK_WIDGET (header);
}

KilnWindow *
kiln_window_new (GtkApplication *application, KilnSession *session)
{
  static const GActionEntry entries[] = {
    { "open", choose_file },
    { "compare", choose_file },
    { "open-uri", open_uri, "s" },
    { "reload", command_session },
    { "cancel", command_session },
    { "swap", command_session },
    { "choose-recording", command_session, "s" },
    { "repair", command_session, NULL, "true" },
    { "compare-old", command_session },
    { "stop-comparing", command_session },
    { "own-library", toggle_own, NULL, "false" },
    { "own-folder", toggle_own, NULL, "false" },
    { "example", open_example },
    { "tour", open_example },
    { "record", show_record },
    { "count-calls", show_record },
    { "record-again", record_again, "s" },
    { "binaries", show_binaries },
    { "shortcuts", show_shortcuts },
    { "help", show_help },
    { "close", close_window },
    { "export", show_export },
    { "share", show_share },
    { "saved", show_saved, "s" },
  };
  KilnWindow *self =
      g_object_new (KILN_TYPE_WINDOW, "application", application, "show-menubar", FALSE, NULL);
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
  int width, height;

  self->session = g_object_ref (session);
  self->settings = kiln_settings_new ();
  g_settings_get (self->settings, "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  if (g_settings_get_boolean (self->settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  gtk_drag_dest_set (GTK_WIDGET (self), GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_dest_add_uri_targets (GTK_WIDGET (self));
  g_signal_connect (self, "drag-data-received", G_CALLBACK (on_dropped), NULL);
  gtk_window_set_titlebar (GTK_WINDOW (self), build_header (self));
  kiln_box_add (box, kiln_record_bar_new (session), false);
  self->notices = KILN_NOTICES (kiln_box_add (box, kiln_notices_new (session), false));
  self->content = kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), true);
  gtk_container_add (GTK_CONTAINER (self), box);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (update), self);
  update (self);
  return self;
}

KilnWindow *
kiln_window_new_beside (KilnWindow *self)
{
  g_autoptr (KilnSession) session = kiln_session_new_like (self->session);

  return kiln_window_new (gtk_window_get_application (GTK_WINDOW (self)), session);
}

static void
kiln_window_class_init (KilnWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->destroy = destroy;
  widget_class->realize = realize;
  widget_class->key_press_event = key_press_event;
  widget_class->button_press_event = button_press_event;
}

static void
kiln_window_init (KilnWindow *self)
{
}
