#include "ui/shell/kiln-window.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/binaries/kiln-binaries-dialog.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-compare-bar.h"
#include "ui/record/kiln-record-dialog.h"
#include "ui/saving/kiln-export-dialog.h"
#include "ui/saving/kiln-share-dialog.h"
#include "ui/shell/kiln-application.h"
#include "ui/shell/kiln-comparing.h"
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
  KilnCompareBar *compare_bar;

  GSettings *settings;
  KilnLoader *loader;
  KilnQuery *first_query;
  KilnWorkspace *workspace;
  bool awaits_paint;
};

G_DEFINE_FINAL_TYPE (KilnWindow, kiln_window, GTK_TYPE_APPLICATION_WINDOW)

static void
update_title (KilnWindow *self)
{
  g_autofree char *name =
      self->loader ? kiln_format_printable (kiln_loader_get_name (self->loader)) : NULL;
  bool loading = self->loader && (self->awaits_paint || kiln_loader_is_loading (self->loader));
  g_autofree char *title =
      name ? g_strdup_printf (loading ? _ ("Loading %s — Kiln") : _ ("%s — Kiln"), name)
           : g_strdup (_ ("Kiln"));

  gtk_window_set_title (GTK_WINDOW (self), title);
  gtk_label_set_text (GTK_LABEL (self->title), name ? name : title);
}

static void
update_actions (KilnWindow *self)
{
  const KilnLoader *base = kiln_window_get_base (self);
  bool has_file = self->loader && kiln_loader_get_file (self->loader);
  const struct
  {
    const char *name;
    bool enabled;
  } actions[] = {
    { "reload", has_file },
    { "binaries", self->workspace != NULL },
    { "export", self->workspace != NULL },
    { "share", self->workspace != NULL },
    { "compare", self->workspace != NULL },
    { "compare-old", self->workspace && kiln_comparing_has_old (self) },
    { "stop-comparing", base != NULL },
    { "swap", has_file && base && kiln_loader_get_file (kiln_window_get_base (self)) },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (actions); i++)
    g_simple_action_set_enabled (
        G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), actions[i].name)),
        actions[i].enabled);
}

/* Shows @child: a workspace or a status page. */
static void
set_content (KilnWindow *self, GtkWidget *child)
{
  self->workspace = KILN_IS_WORKSPACE (child) ? KILN_WORKSPACE (child) : NULL;
  self->awaits_paint = self->workspace != NULL;
  kiln_workspace_export_actions (self->workspace, GTK_WIDGET (self));
  gtk_stack_switcher_set_stack (GTK_STACK_SWITCHER (self->switcher),
                                self->workspace ? kiln_workspace_get_pages (self->workspace)
                                                : NULL);
  gtk_widget_set_visible (self->switcher, self->workspace != NULL);
  kiln_remove_children (self->content);
  kiln_pack (self->content, child, true);

  kiln_compare_bar_set_document (
      self->compare_bar, self->workspace ? kiln_workspace_get_document (self->workspace) : NULL);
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
  kiln_remember_recent (kiln_loader_get_file (self->loader));
}

static void
on_started (KilnWindow *self)
{
  if (self->workspace)
    kiln_notices_show_loading (self->notices, self->loader);
  else
    set_content (self, kiln_loading_page_new (self->loader));
  update_title (self);
}

static void
on_loaded (KilnWindow *self, const KilnProfile *profile)
{
  const KilnSearchPaths *paths = &kiln_loader_get_options (self->loader)->paths;
  g_autoptr (KilnQuery) query =
      self->first_query ? g_steal_pointer (&self->first_query) : kiln_query_new ();
  g_autoptr (GError) error = NULL;

  kiln_notices_clear (self->notices);
  if (profile->n_samples == 0)
    {
      set_content (self, kiln_empty_page_new (profile));
      return;
    }
  if (!kiln_query_resolve (query, profile, &error))
    {
      kiln_notices_show_problem (self->notices,
                                 _ ("The filters from the command line were left out."), error);
      kiln_query_free (query);
      query = kiln_query_new ();
    }

  g_autoptr (KilnDocument) document =
      self->workspace ? kiln_document_new_reloaded (profile, paths,
                                                    kiln_workspace_get_document (self->workspace))
                      : kiln_document_new (profile, paths, query);
  set_content (self, GTK_WIDGET (kiln_workspace_new (document)));
  kiln_tour_offer (self);
  kiln_notices_fetch (self->notices, self->loader, profile);
}

static void
on_failed (KilnWindow *self, const GError *error)
{
  bool cancelled = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  kiln_notices_clear (self->notices);
  if (self->workspace && !cancelled)
    kiln_notices_show_problem (
        self->notices, _ ("The recording could not be loaded again, so this is the earlier one."),
        error);
  else if (!self->workspace && !cancelled)
    set_content (self, kiln_failed_page_new (self->loader, error));
  else if (!self->workspace)
    kiln_window_load (self, NULL, NULL);
  update_title (self);
}

static void
on_file_changed (KilnWindow *self)
{
  if (g_settings_get_boolean (self->settings, "reload-on-change"))
    kiln_loader_reload (self->loader);
  else
    kiln_notices_show_changed (self->notices);
}

static void
drop_loader (KilnWindow *self)
{
  if (self->loader)
    {
      g_signal_handlers_disconnect_by_data (self->loader, self);
      kiln_loader_cancel (self->loader);
    }
  g_clear_object (&self->loader);
  g_clear_pointer (&self->first_query, kiln_query_free);
}

void
kiln_window_load (KilnWindow *self, KilnLoader *loader, const KilnQuery *query)
{
  drop_loader (self);
  kiln_notices_clear (self->notices);
  kiln_compare_bar_set_base (self->compare_bar, NULL);
  if (loader)
    {
      self->loader = g_object_ref (loader);
      self->first_query = query ? kiln_query_copy (query) : NULL;
      g_object_connect (loader, "swapped-signal::started", on_started, self,
                        "swapped-signal::loaded", on_loaded, self, "swapped-signal::failed",
                        on_failed, self, "swapped-signal::file-changed", on_file_changed, self,
                        NULL);
    }
  set_content (self, loader ? kiln_loading_page_new (loader) : kiln_welcome_page_new ());
}

void
kiln_window_open (KilnWindow *self, GFile *file)
{
  g_autofree char *path = g_file_get_path (file);

  if (!path)
    {
      kiln_notices_show_problem (
          self->notices,
          _ ("Only files on this computer can be opened. Copy the recording here first."), NULL);
      return;
    }

  g_autoptr (KilnLoader) loader = kiln_application_start_load (
      KILN_APPLICATION (gtk_window_get_application (GTK_WINDOW (self))), path);
  kiln_window_load (self, loader, NULL);
}

static void
on_base_changed (KilnLoader *base, KilnWindow *self)
{
  if (base == kiln_window_get_base (self)
      && g_settings_get_boolean (self->settings, "reload-on-change"))
    kiln_loader_reload (base);
}

void
kiln_window_compare (KilnWindow *self, KilnLoader *base)
{
  kiln_compare_bar_set_base (self->compare_bar, base);
  if (base)
    g_signal_connect_object (base, "file-changed", G_CALLBACK (on_base_changed), self, 0);
  update_actions (self);
}

KilnLoader *
kiln_window_get_base (KilnWindow *self)
{
  return kiln_compare_bar_get_base (self->compare_bar);
}

KilnLoader *
kiln_window_get_loader (KilnWindow *self)
{
  return self->loader;
}

KilnWorkspace *
kiln_window_get_workspace (KilnWindow *self)
{
  return self->workspace;
}

static void
reload (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnLoader *base = kiln_window_get_base (data);

  kiln_loader_reload (KILN_WINDOW (data)->loader);
  if (base && kiln_loader_get_file (base))
    kiln_loader_reload (base);
}

static void
cancel (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (KilnLoader) loader = NULL;

  if (g_set_object (&loader, KILN_WINDOW (data)->loader))
    kiln_loader_cancel (loader);
}

static void
show_binaries (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KilnWindow *self = data;

  kiln_binaries_dialog_show (
      data, self->loader,
      kiln_document_get_profile (kiln_workspace_get_document (self->workspace)));
}

static void
show_export (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  kiln_export_dialog_show (data, KILN_WINDOW (data)->workspace);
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
    cancel (NULL, NULL, widget);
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
  drop_loader (self);
  self->workspace = NULL;
  self->awaits_paint = false;
  kiln_workspace_export_actions (NULL, widget);
  GTK_WIDGET_CLASS (kiln_window_parent_class)->destroy (widget);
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
  GtkWidget *history = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked");
  GtkWidget *menu = kiln_menu_button_new ("open-menu-symbolic", _ ("Main Menu"), "main-menu");

  kiln_pack (history, kiln_icon_button_new ("go-previous-symbolic", _ ("Back"), "doc.back"), false);
  kiln_pack (history, kiln_icon_button_new ("go-next-symbolic", _ ("Forward"), "doc.forward"),
             false);
  self->title = kiln_label_new (NULL, "kiln-heading");
  gtk_widget_set_margin_start (self->title, 6);
  self->switcher = kiln_styled (gtk_stack_switcher_new (), NULL);
  g_object_set (self->switcher, "homogeneous", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_window_add_accel_group (GTK_WINDOW (self), accelerators);
  gtk_widget_add_accelerator (menu, "clicked", accelerators, GDK_KEY_F10, 0, 0);

  gtk_header_bar_pack_start (header, kiln_open_button_new (self));
  gtk_header_bar_pack_start (header, kiln_button_new (_ ("Record"), "win.record", NULL));
  gtk_header_bar_pack_start (header, with_workspace (self, history));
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
kiln_window_new (GtkApplication *application)
{
  static const GActionEntry entries[] = {
    { "reload", reload },          { "cancel", cancel },
    { "binaries", show_binaries }, { "shortcuts", show_shortcuts },
    { "close", close_window },     { "export", show_export },
    { "share", show_share },       { "saved", show_saved, "s" },
  };
  KilnWindow *self =
      g_object_new (KILN_TYPE_WINDOW, "application", application, "show-menubar", FALSE, NULL);
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
  int width, height;

  self->settings = kiln_settings_new ();
  g_settings_get (self->settings, "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  if (g_settings_get_boolean (self->settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  kiln_opening_install (self);
  kiln_record_install (self);
  kiln_tour_install (self);
  kiln_comparing_install (self);
  gtk_window_set_titlebar (GTK_WINDOW (self), build_header (self));
  self->notices = KILN_NOTICES (kiln_pack (box, kiln_notices_new (), false));
  self->compare_bar = KILN_COMPARE_BAR (kiln_pack (box, kiln_compare_bar_new (), false));
  self->content = kiln_pack (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), true);
  gtk_container_add (GTK_CONTAINER (self), box);
  return self;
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
