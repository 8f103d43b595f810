#include "ui/filter/kiln-event-chooser.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "tables/kiln-measure-title.h"
#include "ui/common/kiln-widgets.h"

static void
add_event (GtkWidget *popover,
           GtkWidget *events,
           const KilnMeasure *measure,
           const GPtrArray *measures)
{
  g_autofree char *name = kiln_measure_get_title (measure, measures);
  g_autofree char *samples = kiln_format_count (measure->total.samples);
  g_autofree char *text = g_strdup_printf (
      ngettext ("%s  (%s sample)", "%s  (%s samples)", measure->total.samples), name, samples);
  g_autofree char *words = kiln_explain_event (measure->name, measure->event);
  g_auto (GStrv) pieces = g_strsplit (text, "_", -1);
  g_autofree char *without_mnemonic = g_strjoinv ("__", pieces);

  GtkWidget *button =
      kiln_box_add (events,
                    g_object_new (GTK_TYPE_MODEL_BUTTON, "text", without_mnemonic, "action-target",
                                  g_variant_new_string (measure->name), "action-name", "doc.event",
                                  "tooltip-text", words, "visible", TRUE, NULL),
                    false);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (gtk_popover_popdown), popover);
}

static void
on_popover_closed (GtkWidget *popover, GtkWidget *button)
{
  gtk_widget_set_has_tooltip (button, TRUE);
}

static void
open_popover (GtkWidget *button)
{
  const KilnAnalysis *analysis = g_object_get_data (G_OBJECT (button), "analysis");
  GtkWidget *popover = g_object_get_data (G_OBJECT (button), "popover");

  if (!analysis)
    return;
  if (!popover)
    {
      popover =
          g_object_new (GTK_TYPE_POPOVER, "relative-to", button, "position", GTK_POS_BOTTOM, NULL);
      g_object_set_data (G_OBJECT (button), "popover", popover);
      g_signal_connect_object (popover, "closed", G_CALLBACK (on_popover_closed), button, 0);
    }

  g_autofree char *words = gtk_widget_get_tooltip_text (button);
  GtkWidget *content = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, "kiln-padded");
  GtkWidget *events = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);

  for (uint32_t i = 0; i < analysis->measures->len; i++)
    add_event (popover, events, analysis->measures->pdata[i], analysis->measures);
  g_object_set (kiln_box_add (content, kiln_scrolled_new (events, GTK_POLICY_NEVER), false),
                "propagate-natural-height", TRUE, "max-content-height", 240, NULL);
  kiln_box_add (content, kiln_styled (gtk_separator_new (GTK_ORIENTATION_HORIZONTAL), NULL), false);
  g_object_set (kiln_box_add (content, kiln_paragraph_new (words, NULL), false), "width-chars", 48,
                NULL);
  kiln_remove_children (popover);
  gtk_container_add (GTK_CONTAINER (popover), content);
  gtk_widget_set_has_tooltip (button, FALSE);
  gtk_popover_popup (GTK_POPOVER (popover));
}

GtkWidget *
kiln_event_chooser_new (void)
{
  GtkWidget *face = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 4, NULL);
  GtkWidget *name = kiln_box_add (face, kiln_label_new (NULL, NULL), true);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", face, "focus-on-click", FALSE,
                                    "valign", GTK_ALIGN_CENTER, "visible", TRUE, NULL);

  gtk_label_set_max_width_chars (GTK_LABEL (name), 24);
  kiln_box_add (
      face,
      kiln_styled (gtk_image_new_from_icon_name ("pan-down-symbolic", GTK_ICON_SIZE_BUTTON), NULL),
      false);
  atk_object_set_description (gtk_widget_get_accessible (button), _ ("Event"));
  g_object_set_data (G_OBJECT (button), "name", name);
  g_signal_connect (button, "clicked", G_CALLBACK (open_popover), NULL);
  return button;
}

void
kiln_event_chooser_update (GtkWidget *chooser, const KilnAnalysis *analysis)
{
  g_autofree char *name = kiln_measure_get_title (analysis->measure, analysis->measures);
  g_autofree char *words = kiln_explain_event (analysis->measure->name, analysis->measure->event);
  g_auto (GStrv) paragraphs = g_strsplit (g_strchomp (words), "\n", -1);
  g_autofree char *spaced = g_strjoinv ("\n\n", paragraphs);

  gtk_label_set_text (g_object_get_data (G_OBJECT (chooser), "name"), name);
  gtk_widget_set_tooltip_text (chooser, spaced);
  g_object_set_data_full (G_OBJECT (chooser), "analysis", kiln_analysis_ref (analysis),
                          (GDestroyNotify) kiln_analysis_unref);
}
