#include "ui/compare/kiln-compare-bar.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-change-summary.h"
#include "ui/shell/kiln-status-pages.h"

struct _KilnCompareBar
{
  GtkBox parent_instance;
  KilnLoader *loader;
  KilnProfile *base;
  GError *failure; /* of the last load */
  KilnDocument *document;

  GtkWidget *title;
  GtkWidget *totals;
  GtkWidget *note;
  GtkWidget *progress;
  GtkWidget *problem;
};

G_DEFINE_FINAL_TYPE (KilnCompareBar, kiln_compare_bar, GTK_TYPE_BOX)

static bool
page_compares (KilnDocument *document)
{
  g_autoptr (GVariant) page = g_action_group_get_action_state (
      G_ACTION_GROUP (kiln_document_get_options (document)), "page");
  const char *const comparing[] = { "flame", "functions", NULL };

  return !page || g_strv_contains (comparing, g_variant_get_string (page, NULL));
}

static void
update (KilnCompareBar *self)
{
  const KilnDiff *diff = self->document ? kiln_document_get_diff (self->document) : NULL;
  const GError *error = self->failure;
  const char *problem = NULL;

  gtk_widget_set_visible (GTK_WIDGET (self), self->loader && self->document);
  /* While a query is being answered, the bar keeps its height. */
  if (!self->loader || !self->document || !kiln_document_get_analysis (self->document))
    return;
  if (!error)
    error = kiln_document_get_refusal (self->document);
  if (error || self->base)
    problem = error ? error->message : self->base->recording.damage;
  if (diff && diff->total.before.samples == 0)
    problem = _ ("No sample of the earlier recording passes the filters, so there is nothing to "
                 "compare with.");

  g_autofree char *name = kiln_format_printable (kiln_loader_get_name (self->loader));
  g_autofree char *title =
      g_strdup_printf (error ? _ ("Cannot compare with %s") : _ ("Changes since %s"), name);
  g_autofree char *totals = diff ? kiln_format_cost_change (&diff->total, diff->after->unit) : NULL;
  g_autofree char *reason = problem ? kiln_format_printable (problem) : NULL;

  gtk_label_set_text (GTK_LABEL (self->title), title);
  gtk_label_set_text (GTK_LABEL (self->totals), totals);
  gtk_label_set_text (GTK_LABEL (self->note), diff && !page_compares (self->document)
                                                  ? _ ("This view shows the later recording alone.")
                                                  : NULL);
  gtk_label_set_text (GTK_LABEL (self->problem), reason);
  gtk_widget_set_visible (self->problem, reason != NULL);
}

/* Both are (nullable). */
static void
take_result (KilnCompareBar *self, const KilnProfile *base, const GError *failure)
{
  g_clear_pointer (&self->base, kiln_profile_unref);
  g_clear_error (&self->failure);
  self->base = base ? kiln_profile_ref (base) : NULL;
  self->failure = failure ? g_error_copy (failure) : NULL;
  kiln_remove_children (self->progress);
  if (self->document)
    kiln_document_set_base (self->document, base);
  update (self);
}

static void
on_started (KilnCompareBar *self)
{
  kiln_remove_children (self->progress);
  kiln_pack (self->progress, kiln_load_progress_new (self->loader), true);
}

static void
on_loaded (KilnCompareBar *self, const KilnProfile *base)
{
  take_result (self, base, NULL);
}

static void
on_failed (KilnCompareBar *self, const GError *error)
{
  take_result (self, NULL, error);
}

void
kiln_compare_bar_set_base (KilnCompareBar *self, KilnLoader *loader)
{
  if (self->loader)
    {
      g_signal_handlers_disconnect_by_data (self->loader, self);
      kiln_loader_cancel (self->loader);
    }
  g_set_object (&self->loader, loader);
  take_result (self, NULL, NULL);
  if (!loader)
    return;
  g_signal_connect_swapped (loader, "started", G_CALLBACK (on_started), self);
  g_signal_connect_swapped (loader, "loaded", G_CALLBACK (on_loaded), self);
  g_signal_connect_swapped (loader, "failed", G_CALLBACK (on_failed), self);
  on_started (self);
}

KilnLoader *
kiln_compare_bar_get_base (KilnCompareBar *self)
{
  return self->loader;
}

void
kiln_compare_bar_set_document (KilnCompareBar *self, KilnDocument *document)
{
  if (self->document)
    {
      g_signal_handlers_disconnect_by_data (self->document, self);
      g_signal_handlers_disconnect_by_data (kiln_document_get_options (self->document), self);
    }
  g_set_object (&self->document, document);
  if (document)
    {
      g_signal_connect_swapped (document, "changed", G_CALLBACK (update), self);
      g_signal_connect_swapped (kiln_document_get_options (document), "action-state-changed::page",
                                G_CALLBACK (update), self);
      kiln_document_set_base (document, self->base);
    }
  update (self);
}

static void
destroy (GtkWidget *widget)
{
  KilnCompareBar *self = KILN_COMPARE_BAR (widget);

  kiln_compare_bar_set_document (self, NULL);
  if (self->loader)
    kiln_compare_bar_set_base (self, NULL);
  GTK_WIDGET_CLASS (kiln_compare_bar_parent_class)->destroy (widget);
}

GtkWidget *
kiln_compare_bar_new (void)
{
  return g_object_new (KILN_TYPE_COMPARE_BAR, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
}

static void
kiln_compare_bar_class_init (KilnCompareBarClass *klass)
{
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
}

static void
kiln_compare_bar_init (KilnCompareBar *self)
{
  GtkWidget *row = kiln_pack (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-toolbar kiln-ruled kiln-comparing"),
      false);
  GtkWidget *swap = kiln_button_new (_ ("Swap"), "win.swap", NULL);

  self->title = kiln_pack (row, kiln_label_new (NULL, "kiln-heading"), false);
  self->totals = kiln_pack (row, kiln_label_new (NULL, "kiln-figures"), false);
  self->note = kiln_pack (row, kiln_label_new (NULL, "dim-label"), false);
  self->progress = kiln_pack (row, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, NULL), true);
  gtk_widget_set_tooltip_text (kiln_pack (row, swap, false),
                               _ ("Exchange the earlier and the later recording"));
  kiln_pack (row, kiln_button_new (_ ("Stop Comparing"), "win.stop-comparing", NULL), false);
  self->problem = kiln_pack (self, kiln_paragraph_new (NULL, "kiln-warning kiln-banner"), false);
  gtk_widget_hide (self->problem);
}
