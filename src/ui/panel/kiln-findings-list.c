#include "ui/panel/kiln-findings-list.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/annotate/kiln-code-widgets.h"
#include "ui/common/kiln-widgets.h"

/* So many lines are shown on each side of a finding's. */
#define CONTEXT_LINES 2

typedef struct
{
  KilnView *view;
  const KilnFindings *findings;
  uint32_t row;
} Card;

static void
on_show_clicked (GtkWidget *button, const Card *card)
{
  KilnDocument *document = kiln_view_get_document (card->view);
  GActionGroup *options = G_ACTION_GROUP (kiln_document_get_options (document));

  if (!kiln_view_shows_profile (card->view))
    return;
  g_action_group_change_action_state (options, "page", g_variant_new_string ("flame"));
  g_action_group_change_action_state (options, "flame-mode", g_variant_new_string ("top-down"));
  kiln_document_show_finding (document, card->findings, card->row);
}

static void
mark_if_shown (GtkWidget *widget)
{
  const Card *card = g_object_get_data (G_OBJECT (widget), "card");
  const KilnFinding *own = &card->findings->rows[card->row];
  const KilnFinding *shown = kiln_document_get_finding (kiln_view_get_document (card->view));

  (shown && shown->function == own->function && kiln_cost_compare (shown->cost, own->cost) == 0
       ? gtk_style_context_add_class
       : gtk_style_context_remove_class) (gtk_widget_get_style_context (widget), "kiln-shown");
}

static GtkWidget *
new_code (const char *text, const char *classes)
{
  GtkWidget *label = kiln_paragraph_new (text, classes);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (label), attributes);
  return label;
}

static GtkWidget *
new_card (KilnView *view, const KilnFindings *findings, uint32_t row)
{
  const KilnFinding *finding = &findings->rows[row];
  g_autofree char *cost = kiln_format_cost (finding->cost, findings->analysis->unit);
  g_autofree char *share = kiln_format_share (finding->cost, findings->analysis->total);
  g_autofree char *figures = g_strdup_printf ("%s · %s", cost, share);
  g_autofree char *name = g_strdup_printf (_ ("Show: %s"), finding->title);
  GtkWidget *widget = kiln_box_new (GTK_ORIENTATION_VERTICAL, 5, "kiln-card kiln-finding");
  GtkWidget *head =
      kiln_box_add (widget, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL), false);
  GtkWidget *words = kiln_box_add (head, kiln_box_new (GTK_ORIENTATION_VERTICAL, 1, NULL), true);
  GtkWidget *button = kiln_box_add (head, kiln_button_new (_ ("Show"), NULL, NULL), false);
  Card *card = g_memdup2 (&(Card){ view, findings, row }, sizeof (Card));

  g_object_set_data_full (G_OBJECT (widget), "card", card, g_free);
  kiln_box_add (words, new_code (finding->title, "kiln-heading"), false);
  kiln_box_add (words, kiln_label_new (figures, "kiln-figures"), false);
  if (finding->place)
    {
      GtkWidget *line =
          kiln_box_add (widget, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-quote"), false);

      gtk_label_set_ellipsize (
          GTK_LABEL (kiln_box_add (line, kiln_label_new (finding->place, "dim-label"), false)),
          PANGO_ELLIPSIZE_START);
      if (finding->code)
        g_object_set (kiln_box_add (line, new_code (finding->code, "kiln-code"), false), "lines", 3,
                      "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    }
  kiln_box_add (widget, kiln_paragraph_new (finding->remedy, NULL), false);
  if (finding->gain)
    kiln_box_add (widget, kiln_paragraph_new (finding->gain, "dim-label"), false);

  if (finding->spending == KILN_SPENT_ON_LOCKS && findings->analysis->profile->n_waits > 0)
    gtk_widget_set_halign (
        kiln_box_add (widget, kiln_button_new (_ ("See Who Waited"), "workspace.show::waits", NULL),
                      false),
        GTK_ALIGN_START);

  gtk_widget_set_valign (button, GTK_ALIGN_START);
  gtk_widget_set_tooltip_text (button, _ ("Light it up in the flame graph, and open its line"));
  kiln_set_accessible_name (button, name);
  g_signal_connect (button, "clicked", G_CALLBACK (on_show_clicked), card);
  g_signal_connect_object (kiln_view_get_document (view), "changed", G_CALLBACK (mark_if_shown),
                           widget, G_CONNECT_SWAPPED);
  mark_if_shown (widget);
  return widget;
}

GtkWidget *
kiln_findings_list_new (KilnView *view, const KilnFindings *findings)
{
  GtkWidget *list = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, NULL);

  if (findings->n_subsystems > 0)
    {
      GtkWidget *card = kiln_box_add (
          list, kiln_box_new (GTK_ORIENTATION_VERTICAL, 3, "kiln-card kiln-finding"), false);

      kiln_box_add (card, kiln_label_new (_ ("The largest parts"), "kiln-heading"), false);
      for (uint32_t i = 0; i < findings->n_subsystems; i++)
        {
          const KilnSubsystem *subsystem = &findings->subsystems[i];
          g_autofree char *share = kiln_format_share (subsystem->cost, findings->analysis->total);
          GtkWidget *row =
              kiln_box_add (card, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL), false);

          kiln_box_add (row, new_code (subsystem->name, NULL), true);
          kiln_box_add (row, kiln_styled (gtk_label_new (share), "kiln-figures"), false);
        }
    }
  for (uint32_t i = 0; i < findings->n_rows; i++)
    kiln_box_add (list, new_card (view, findings, i), false);
  return list;
}

static void
open_whole_function (KilnView *view)
{
  const KilnFinding *finding = kiln_document_get_finding (kiln_view_get_document (view));

  kiln_view_annotate (view, finding->function, finding->address);
}

static void
hide_finding (KilnView *view)
{
  kiln_document_show_finding (kiln_view_get_document (view), NULL, 0);
}

static void
add_source_lines (GtkWidget *box, const KilnFinding *finding)
{
  GtkWidget *lines =
      kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-code"), false);

  for (uint32_t number = MAX (finding->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
       number <= MIN (finding->line + CONTEXT_LINES, kiln_source_count_lines (finding->source));
       number++)
    {
      g_autofree char *whole = kiln_source_get_line (finding->source, number);
      g_autofree char *text = kiln_format_excerpt (whole ? whole : "");
      g_autofree char *digits = g_strdup_printf ("%5u", number);
      bool is_it = number == finding->line;
      GtkWidget *row = kiln_box_add (
          lines, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, is_it ? "kiln-the-line" : NULL),
          false);

      gtk_widget_set_valign (
          kiln_box_add (row, kiln_styled (gtk_label_new (digits), "dim-label"), false),
          GTK_ALIGN_START);
      g_object_set (kiln_box_add (row, new_code (text, NULL), true), "lines", is_it ? 4 : 2,
                    "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    }
}

static void
update_source (GtkWidget *box, KilnAspects aspects, KilnDocument *document)
{
  KilnView *view = g_object_get_data (G_OBJECT (box), "view");
  const KilnFinding *finding = kiln_document_get_finding (document);

  if (!(aspects & KILN_ASPECT_MARK))
    return;
  kiln_remove_children (box);
  gtk_widget_set_visible (box, finding != NULL);
  if (!finding)
    return;

  GtkWidget *head =
      kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 10, "kiln-toolbar"), false);
  kiln_box_add (head, kiln_label_new (finding->title, "kiln-heading"), false);
  kiln_box_add (head, kiln_label_new (finding->place, "dim-label"), true);
  if (finding->function != KILN_NONE)
    g_signal_connect_swapped (
        kiln_box_add (head, kiln_button_new (_ ("Whole Function"), NULL, NULL), false), "clicked",
        G_CALLBACK (open_whole_function), view);
  g_signal_connect_swapped (
      kiln_box_add (head,
                    kiln_styled (kiln_icon_button_new ("window-close-symbolic",
                                                       _ ("Stop Showing This"), NULL),
                                 "flat"),
                    false),
      "clicked", G_CALLBACK (hide_finding), view);
  if (finding->source)
    add_source_lines (box, finding);
}

GtkWidget *
kiln_finding_source_new (KilnView *view)
{
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-finding-source view");

  g_object_set_data (G_OBJECT (box), "view", view);
  g_signal_connect_object (kiln_view_get_document (view), "changed", G_CALLBACK (update_source),
                           box, G_CONNECT_SWAPPED);
  update_source (box, KILN_ASPECT_MARK, kiln_view_get_document (view));
  return box;
}
