/* Short ways to make the widgets that every view uses. All come visible and floating. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

#include "render/kiln-palette.h"

#define KILN_RESOURCE_PATH "/org/kiln/Kiln"

/* Adds the CSS classes in @classes: (nullable), between spaces, and shows @widget. Returns: it. */
GtkWidget *kiln_styled (GtkWidget *widget, const char *classes);
void kiln_set_accessible_name (GtkWidget *widget, const char *name);

GtkWidget *kiln_box_new (GtkOrientation orientation, int spacing, const char *classes);
/* Adds @child to a box, where it takes the spare room if it @expands. Returns: @child. */
GtkWidget *kiln_box_add (gpointer box, GtkWidget *child, bool expands);
GtkWidget *kiln_box_add_end (gpointer box, GtkWidget *child);
void kiln_remove_children (gpointer container);

/* Plain text at the start of its room: one line that ellipsizes, or several that wrap. */
GtkWidget *kiln_label_new (const char *text, const char *classes);
GtkWidget *kiln_paragraph_new (const char *text, const char *classes);

/* @action: (nullable): a detailed action name. The @name is the tooltip as well. */
GtkWidget *kiln_icon_button_new (const char *icon, const char *name, const char *action);
GtkWidget *kiln_icon_toggle_new (const char *icon, const char *name, const char *action);
GtkWidget *kiln_menu_button_new (const char *icon, const char *name, const char *menu_id);
/* A row of linked buttons for the string-valued @action; @choices holds a value, a label and a
 * tooltip for each, then NULL. */
GtkWidget *kiln_switcher_new (const char *action, const char *const *choices);
GtkWidget *kiln_scrolled_new (GtkWidget *child, GtkPolicyType horizontal_policy);

/* Opens the menu of the selected function at the pointer, or at @area: (nullable) of @window. */
void kiln_popup_function_menu (GtkWidget *widget, GdkWindow *window, const GdkRectangle *area);

void kiln_copy_text (GtkWidget *widget, const char *text);
/* Returns: the colours of the theme's content areas. */
KilnPalette kiln_get_palette (GtkWidget *widget);
/* Writes dim @text in the middle of @widget, to say why there is nothing else. */
void kiln_paint_notice (GtkWidget *widget, cairo_t *cr, const char *text);

/* @label has a mnemonic. @action and @classes are (nullable). */
GtkWidget *kiln_button_new (const char *label, const char *action, const char *classes);
/* Returns: a flat button for a list, with a dim @remark, that activates @action with @target. */
GtkWidget *kiln_choice_button_new (const char *name,
                                   const char *remark,
                                   const char *action,
                                   const char *target);
/* Returns: (transfer none): a native dialog, not yet shown. It goes with @parent or the next one.
 */
GtkFileChooser *
kiln_file_chooser_new (GtkWindow *parent, const char *title, GtkFileChooserAction action);
/* Returns: a shell command, with a button that copies it. */
GtkWidget *kiln_command_new (const char *command);
/* Returns: (transfer none): a modal dialog around @content, not yet shown. Esc closes it. */
GtkWidget *kiln_dialog_new (GtkWindow *parent, const char *title, GtkWidget *content);
