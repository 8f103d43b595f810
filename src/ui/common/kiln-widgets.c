#include "ui/common/kiln-widgets.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-paragraph.h"

GtkWidget *
kiln_styled (GtkWidget *widget, const char *classes)
{
  g_auto (GStrv) names = g_strsplit (classes ? classes : "", " ", -1);

  for (char **name = names; *name; name++)
    gtk_style_context_add_class (gtk_widget_get_style_context (widget), *name);
  gtk_widget_show (widget);
  return widget;
}

void
kiln_set_accessible_name (GtkWidget *widget, const char *name)
{
  atk_object_set_name (gtk_widget_get_accessible (widget), name);
}

GtkWidget *
kiln_box_new (GtkOrientation orientation, int spacing, const char *classes)
{
  return kiln_styled (gtk_box_new (orientation, spacing), classes);
}

GtkWidget *
kiln_box_add (gpointer box, GtkWidget *child, bool expands)
{
  gtk_box_pack_start (box, child, expands, TRUE, 0);
  return child;
}

GtkWidget *
kiln_box_add_end (gpointer box, GtkWidget *child)
{
  gtk_box_pack_end (box, child, FALSE, TRUE, 0);
  return child;
}

static void
destroy_child (GtkWidget *child, gpointer unused)
{
  gtk_widget_destroy (child);
}

void
kiln_remove_children (gpointer container)
{
  gtk_container_foreach (container, destroy_child, NULL);
}

GtkWidget *
kiln_label_new (const char *text, const char *classes)
{
  return kiln_styled (g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_END, NULL),
                      classes);
}

GtkWidget *
kiln_paragraph_new (const char *text, const char *classes)
{
  return kiln_styled (g_object_new (KILN_TYPE_PARAGRAPH, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 30, NULL),
                      classes);
}

static GtkWidget *
dress_button (GtkWidget *button, const char *icon, const char *name)
{
  gtk_container_add (GTK_CONTAINER (button),
                     kiln_styled (gtk_image_new_from_icon_name (icon, GTK_ICON_SIZE_BUTTON), NULL));
  gtk_widget_set_tooltip_text (button, name);
  gtk_widget_set_focus_on_click (button, FALSE);
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  kiln_set_accessible_name (button, name);
  return kiln_styled (button, "image-button");
}

GtkWidget *
kiln_icon_button_new (const char *icon, const char *name, const char *action)
{
  GtkWidget *button = gtk_button_new ();

  if (action)
    gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (button), action);
  return dress_button (button, icon, name);
}

GtkWidget *
kiln_icon_toggle_new (const char *icon, const char *name, const char *action)
{
  return dress_button (g_object_new (GTK_TYPE_TOGGLE_BUTTON, "action-name", action, NULL), icon,
                       name);
}

/* Returns: (transfer full): a menu of menus.ui. */
static GMenuModel *
get_menu (const char *id)
{
  return g_object_ref (G_MENU_MODEL (
      gtk_application_get_menu_by_id (GTK_APPLICATION (g_application_get_default ()), id)));
}

GtkWidget *
kiln_menu_button_new (const char *icon, const char *name, const char *menu_id)
{
  g_autoptr (GMenuModel) menu = get_menu (menu_id);
  GtkWidget *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "use-popover", FALSE, "menu-model", menu, NULL);

  kiln_remove_children (button);
  gtk_widget_set_halign (GTK_WIDGET (gtk_menu_button_get_popup (GTK_MENU_BUTTON (button))),
                         GTK_ALIGN_END);
  return dress_button (button, icon, name);
}

GtkWidget *
kiln_switcher_new (const char *action, const char *const *choices)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked");

  for (; *choices; choices += 3)
    kiln_box_add (box,
                  g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", choices[1], "tooltip-text",
                                choices[2], "action-target", g_variant_new_string (choices[0]),
                                "action-name", action, "focus-on-click", FALSE, "visible", TRUE,
                                NULL),
                  false);
  return box;
}

GtkWidget *
kiln_scrolled_new (GtkWidget *child, GtkPolicyType horizontal_policy)
{
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", horizontal_policy, "child",
                       child, "visible", TRUE, NULL);
}

static gboolean
destroy_menu (gpointer menu)
{
  gtk_widget_destroy (menu);
  return G_SOURCE_REMOVE;
}

/* The chosen item is activated after the menu has closed. */
static void
on_menu_closed (GtkWidget *menu)
{
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, destroy_menu, g_object_ref (menu), g_object_unref);
}

static void
allow_tooltip (GtkWidget *widget)
{
  gtk_widget_set_has_tooltip (widget, TRUE);
}

void
kiln_popup_function_menu (GtkWidget *widget, GdkWindow *window, const GdkRectangle *area)
{
  g_autoptr (GMenuModel) model = get_menu ("function-menu");
  GtkMenu *menu = GTK_MENU (gtk_menu_new_from_model (model));

  gtk_menu_attach_to_widget (menu, widget, NULL);
  g_signal_connect (menu, "deactivate", G_CALLBACK (on_menu_closed), NULL);
  /* A tooltip that was about to appear would cover the menu. */
  if (gtk_widget_get_has_tooltip (widget))
    {
      gtk_widget_set_has_tooltip (widget, FALSE);
      g_signal_connect_object (menu, "deactivate", G_CALLBACK (allow_tooltip), widget,
                               G_CONNECT_SWAPPED);
    }
  if (area)
    {
      gtk_menu_popup_at_rect (menu, window, area, GDK_GRAVITY_SOUTH_WEST, GDK_GRAVITY_NORTH_WEST,
                              NULL);
      gtk_menu_shell_select_first (GTK_MENU_SHELL (menu), TRUE);
    }
  else
    gtk_menu_popup_at_pointer (menu, NULL);
}

void
kiln_copy_text (GtkWidget *widget, const char *text)
{
  gtk_clipboard_set_text (gtk_widget_get_clipboard (widget, GDK_SELECTION_CLIPBOARD), text, -1);
}

static KilnColor
look_up_color (GtkWidget *widget, const char *name, KilnColor fallback)
{
  GdkRGBA color;

  if (!gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), name, &color))
    return fallback;
  return (KilnColor){ color.red, color.green, color.blue };
}

KilnPalette
kiln_get_palette (GtkWidget *widget)
{
  g_autofree char *theme = g_strdup (g_getenv ("GTK_THEME"));

  if (!theme)
    g_object_get (gtk_widget_get_settings (widget), "gtk-theme-name", &theme, NULL);
  return (KilnPalette){
    look_up_color (widget, "theme_base_color", kiln_paper_palette.background),
    look_up_color (widget, "theme_text_color", kiln_paper_palette.foreground),
    kiln_paper_palette.accent,
    theme && g_str_has_prefix (theme, "HighContrast"),
  };
}

void
kiln_paint_notice (GtkWidget *widget, cairo_t *cr, const char *text)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  KilnPalette palette = kiln_get_palette (widget);
  const int margin = 18;
  int height;

  pango_layout_set_width (layout, MAX (gtk_widget_get_allocated_width (widget) - 2 * margin, 1)
                                      * PANGO_SCALE);
  pango_layout_set_alignment (layout, PANGO_ALIGN_CENTER);
  pango_layout_get_pixel_size (layout, NULL, &height);
  kiln_color_set_source (kiln_color_mix (palette.background, palette.foreground, 0.6), cr);
  cairo_move_to (cr, margin, (gtk_widget_get_allocated_height (widget) - height) >> 1);
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
}

GtkWidget *
kiln_choice_button_new (const char *name,
                        const char *remark,
                        const char *action,
                        const char *target)
{
  GtkWidget *row = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, NULL);

  kiln_box_add (row, kiln_label_new (name, NULL), false);
  g_object_set (kiln_box_add (row, kiln_label_new (remark, "dim-label"), true), "xalign", 1.0,
                "ellipsize", PANGO_ELLIPSIZE_START, "max-width-chars", 28, NULL);

  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", row, "action-target",
                                    g_variant_new_string (target), "action-name", action, NULL);
  kiln_set_accessible_name (button, name);
  return kiln_styled (button, "flat");
}

GtkWidget *
kiln_button_new (const char *label, const char *action, const char *classes)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  if (action)
    gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (button), action);
  return kiln_styled (button, classes);
}

GtkFileChooser *
kiln_file_chooser_new (GtkWindow *parent, const char *title, GtkFileChooserAction action)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (title, parent, action, NULL, NULL);

  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  /* GTK's dialog mishandles a path that is typed into its list of recent files. */
  g_autofree char *folder = g_get_current_dir ();
  gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (chooser), folder);
  g_object_set_data_full (G_OBJECT (parent), "kiln-file-chooser", chooser, g_object_unref);
  return GTK_FILE_CHOOSER (chooser);
}

static void
copy_label (GtkWidget *label)
{
  kiln_copy_text (label, gtk_label_get_text (GTK_LABEL (label)));
}

GtkWidget *
kiln_command_new (const char *command)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 4, "kiln-command");
  GtkWidget *label = kiln_box_add (box, kiln_paragraph_new (command, "monospace"), true);
  GtkWidget *copy = kiln_box_add (
      box,
      kiln_styled (kiln_icon_button_new ("edit-copy-symbolic", _ ("Copy the Command"), NULL),
                   "flat"),
      false);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  g_object_set (label, "attributes", attributes, "lines", 4, "ellipsize", PANGO_ELLIPSIZE_END,
                "tooltip-text", command, "max-width-chars", 50, NULL);
  g_signal_connect_swapped (copy, "clicked", G_CALLBACK (copy_label), label);
  return box;
}

GtkWidget *
kiln_dialog_new (GtkWindow *parent, const char *title, GtkWidget *content)
{
  GtkWidget *dialog =
      g_object_new (GTK_TYPE_DIALOG, "use-header-bar", TRUE, "title", title, "transient-for",
                    parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  GtkWidget *area = gtk_dialog_get_content_area (GTK_DIALOG (dialog));

  gtk_container_set_border_width (GTK_CONTAINER (area), 0);
  kiln_box_add (area, content, true);
  return dialog;
}
