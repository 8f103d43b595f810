#include "ui/filter/kiln-filter-bar.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"
#include "ui/filter/kiln-chips.h"
#include "ui/filter/kiln-event-chooser.h"

struct _KilnFilterBar
{
  KilnView parent_instance;

  GtkWidget *event;
  GtkWidget *chips;
  GtkWidget *summary;
  GtkWidget *limit;
};

G_DEFINE_FINAL_TYPE (KilnFilterBar, kiln_filter_bar, KILN_TYPE_VIEW)

static void
show (KilnView *view, gpointer data)
{
  KilnFilterBar *self = KILN_FILTER_BAR (view);
  const KilnAnalysis *analysis = ((KilnSnapshot *) data)->analysis;
  KilnCost all = analysis->unfiltered;
  g_autofree char *samples = kiln_format_count (analysis->total.samples);
  g_autofree char *cost = kiln_format_cost (analysis->total, analysis->unit);
  g_autofree char *share = kiln_format_share (analysis->total, all);
  g_autofree char *summary = g_strdup_printf (
      kiln_cost_compare (analysis->total, all) == 0
          ? ngettext ("%s in %s sample", "%s in %s samples", analysis->total.samples)
          : ngettext ("%s in %s sample, %s of the recording",
                      "%s in %s samples, %s of the recording", analysis->total.samples),
      cost, samples, share);

  gtk_label_set_text (GTK_LABEL (self->summary), summary);
  kiln_event_chooser_update (self->event, analysis);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  KilnFilterBar *self = KILN_FILTER_BAR (view);
  KilnDocument *document = kiln_view_get_document (view);

  if (!(aspects & (KILN_ASPECT_QUERY | KILN_ASPECT_LIMIT)))
    return;
  kiln_chips_fill (self->chips, document);
  g_signal_handlers_block_matched (self->limit, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
  gtk_spin_button_set_value (GTK_SPIN_BUTTON (self->limit),
                             kiln_document_get_query (document)->percent_limit);
  g_signal_handlers_unblock_matched (self->limit, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
}

static void
on_limit_changed (KilnFilterBar *self, GtkSpinButton *spin)
{
  KilnDocument *document = kiln_view_get_document (self);
  KilnQuery *query = kiln_query_copy (kiln_document_get_query (document));

  query->percent_limit = gtk_spin_button_get_value (spin);
  kiln_document_set_query (document, query);
}

static void
add_check (GtkWidget *bar, const char *label, const char *action, const char *tooltip)
{
  kiln_box_add (bar,
                g_object_new (GTK_TYPE_CHECK_BUTTON, "label", label, "action-name", action,
                              "tooltip-text", tooltip, "focus-on-click", FALSE, "visible", TRUE,
                              NULL),
                false);
}

static void
build (KilnView *view)
{
  KilnFilterBar *self = KILN_FILTER_BAR (view);
  GtkWidget *bar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, "kiln-toolbar kiln-ruled"), false);
  GtkWidget *middle = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL);
  GtkWidget *scrolled = kiln_scrolled_new (middle, GTK_POLICY_EXTERNAL);

  GtkWidget *history =
      kiln_box_add (bar, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked"), false);
  kiln_box_add (history, kiln_icon_button_new ("go-previous-symbolic", _ ("Back"), "doc.back"),
                false);
  kiln_box_add (history, kiln_icon_button_new ("go-next-symbolic", _ ("Forward"), "doc.forward"),
                false);
  self->event = kiln_box_add (bar, kiln_event_chooser_new (), false);
  self->chips = kiln_box_add (middle, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 4, NULL), false);
  self->summary = kiln_box_add (middle, kiln_label_new (NULL, "dim-label kiln-figures"), true);
  g_object_set (scrolled, "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
  kiln_box_add (bar, scrolled, true);

  add_check (bar, _ ("Your code only"), "doc.own-code",
             _ ("Charge the cost of libraries and start-up code to your own functions that called "
                "them (O)"));
  add_check (
      bar, _ ("Inlined calls"), "doc.inlines",
      _ ("Show functions that the compiler copied into their callers as frames of their own (I)"));
  GtkWidget *label = kiln_box_add (
      bar, kiln_styled (gtk_label_new_with_mnemonic (_ ("_Hide below %")), NULL), false);
  self->limit =
      kiln_box_add (bar, kiln_styled (gtk_spin_button_new_with_range (0, 100, 0.5), NULL), false);
  g_object_set (self->limit, "digits", 1, "width-chars", 4, "max-width-chars", 4, "valign",
                GTK_ALIGN_CENTER, "tooltip-text",
                _ ("Hide what has a smaller inclusive share; with inclusive cost switched off, a "
                   "smaller self share"),
                NULL);
  g_object_set (label, "mnemonic-widget", self->limit, "margin-start", 6, NULL);
  kiln_box_add (
      bar,
      kiln_styled (kiln_menu_button_new ("view-more-symbolic", _ ("View Options"), "view-menu"),
                   "flat"),
      false);
  kiln_set_accessible_name (self->limit, _ ("Percent limit"));
  g_signal_connect_swapped (self->limit, "value-changed", G_CALLBACK (on_limit_changed), self);
}

static void
kiln_filter_bar_class_init (KilnFilterBarClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ 0, sizeof (KilnSnapshot), build, show, .follow = follow };
}

static void
kiln_filter_bar_init (KilnFilterBar *self)
{
}
