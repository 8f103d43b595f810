#include "ui/filter/kiln-event-chooser.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "ui/common/kiln-widgets.h"

GtkWidget *
kiln_event_chooser_new (void)
{
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "focus-on-click", FALSE, "valign",
                                    GTK_ALIGN_CENTER, "visible", TRUE, NULL);
  GtkWidget *face = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 4, NULL);
  GtkWidget *name = kiln_pack (face, kiln_label_new (NULL, NULL), true);
  GtkWidget *popover = gtk_popover_new (button);
  GtkWidget *content = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, "kiln-padded");
  GtkWidget *events = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
  GtkWidget *scrolled = kiln_pack (content, kiln_scrolled_new (events, GTK_POLICY_NEVER), false);

  gtk_label_set_max_width_chars (GTK_LABEL (name), 24);
  kiln_pack (
      face,
      kiln_styled (gtk_image_new_from_icon_name ("pan-down-symbolic", GTK_ICON_SIZE_BUTTON), NULL),
      false);
  kiln_remove_children (button);
  gtk_container_add (GTK_CONTAINER (button), face);
  g_object_set (scrolled, "propagate-natural-height", TRUE, "max-content-height", 240, NULL);
  kiln_pack (content, kiln_styled (gtk_separator_new (GTK_ORIENTATION_HORIZONTAL), NULL), false);

  GtkWidget *words = kiln_pack (content, kiln_paragraph_new (NULL, NULL), false);
  g_object_set (words, "width-chars", 48, "max-width-chars", 48, NULL);
  g_object_bind_property (words, "label", button, "tooltip-text", G_BINDING_DEFAULT);
  gtk_container_add (GTK_CONTAINER (popover), content);
  gtk_menu_button_set_popover (GTK_MENU_BUTTON (button), popover);
  atk_object_set_description (gtk_widget_get_accessible (button), _("Event"));

  g_object_set_data (G_OBJECT (button), "name", name);
  g_object_set_data (G_OBJECT (button), "events", events);
  g_object_set_data (G_OBJECT (button), "words", words);
  return button;
}

static void
add_event (GtkWidget *events, const KilnMeasure *measure)
{
  g_autofree char *name = kiln_format_printable (measure->name);
  g_autofree char *samples = kiln_format_count (measure->total.samples);
  g_autofree char *text = g_strdup_printf (
      ngettext ("%s  (%s sample)", "%s  (%s samples)", measure->total.samples), name, samples);
  g_autofree char *words = kiln_explain_event (measure->name, measure->event);
  g_auto (GStrv) pieces = g_strsplit (text, "_", -1);
  g_autofree char *without_mnemonic = g_strjoinv ("__", pieces);

  kiln_pack (events,
             g_object_new (GTK_TYPE_MODEL_BUTTON, "text", without_mnemonic, "action-target",
                           g_variant_new_string (measure->name), "action-name", "doc.event",
                           "tooltip-text", words, "visible", TRUE, NULL),
             false);
}

void
kiln_event_chooser_update (GtkWidget *chooser, const KilnAnalysis *analysis)
{
  GtkLabel *label = g_object_get_data (G_OBJECT (chooser), "name");
  g_autofree char *name = kiln_format_printable (analysis->measure->name);

  if (g_str_equal (name, gtk_label_get_text (label)))
    return;
  for (uint32_t i = 0; !*gtk_label_get_text (label) && i < analysis->measures->len; i++)
    add_event (g_object_get_data (G_OBJECT (chooser), "events"), analysis->measures->pdata[i]);

  g_autofree char *words = kiln_explain_event (analysis->measure->name, analysis->measure->event);
  g_auto (GStrv) paragraphs = g_strsplit (g_strchomp (words), "\n", -1);
  g_autofree char *spaced = g_strjoinv ("\n\n", paragraphs);
  gtk_label_set_text (label, name);
  gtk_label_set_text (g_object_get_data (G_OBJECT (chooser), "words"), spaced);
}
