#include "ui/compare/kiln-compare-bar.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-comparison.h"
#include "ui/common/kiln-progress.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-earlier-runs.h"

struct _KilnCompareBar
{
  GtkBox parent_instance;
  KilnSession *session; /* it outlives the bar */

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
  const char *const comparing[] = { "flame", "functions", "annotate", NULL };

  return !page || g_strv_contains (comparing, g_variant_get_string (page, NULL));
}

/* Returns: (transfer full): the name of the earlier recording, with what tells it from a namesake.
 */
static char *
name_base (KilnSession *session)
{
  const KilnLoaderState *base = kiln_loader_get_state (kiln_session_get_base (session));
  g_autofree char *name = kiln_format_printable (base->name);

  if (!base->file || !g_file_peek_path (base->file)
      || !g_str_equal (base->name, kiln_loader_get_state (kiln_session_get_loader (session))->name))
    return g_steal_pointer (&name);

  g_autofree char *remark = kiln_describe_folder_and_time (g_file_peek_path (base->file));
  return g_strdup_printf ("%s (%s)", name, remark);
}

static void
update (KilnCompareBar *self)
{
  KilnDocument *document = kiln_session_get_document (self->session);
  KilnLoader *base = document ? kiln_session_get_base (self->session) : NULL;

  gtk_widget_set_visible (GTK_WIDGET (self), base != NULL);
  kiln_remove_children (self->progress);
  if (!base)
    return;

  const KilnLoaderState *state = kiln_loader_get_state (base);
  if (state->loading || state->fetching)
    kiln_box_add (self->progress, kiln_load_progress_new (base), true);
  /* While a query is being answered, the bar keeps its height. */
  if (!kiln_document_get_analysis (document))
    return;

  const KilnDiff *diff = kiln_document_get_diff (document);
  const GError *error = state->codebase ? kiln_document_get_refusal (document) : state->error;
  const char *problem = error             ? error->message
                        : state->error    ? state->error->message
                        : state->codebase ? state->codebase->profile->recording.damage
                                          : NULL;
  if (diff && diff->total.before.samples == 0)
    problem = _ ("No sample of the earlier recording passes the filters, so there is nothing to "
                 "compare with.");

  g_autofree char *name = name_base (self->session);
  g_autofree char *title =
      g_strdup_printf (error ? _ ("Cannot compare with %s") : _ ("Changes since %s"), name);
  g_autofree char *verdict = diff ? kiln_comparison_get_verdict (diff) : NULL;
  g_autofree char *totals = verdict ? kiln_format_printable (verdict) : NULL;
  g_autofree char *reason = problem ? kiln_format_printable (problem) : NULL;

  gtk_label_set_text (GTK_LABEL (self->title), title);
  gtk_label_set_text (GTK_LABEL (self->totals), totals);
  gtk_widget_set_visible (self->totals, totals != NULL);
  gtk_label_set_text (GTK_LABEL (self->note), diff && !page_compares (document)
                                                  ? _ ("This view shows the later recording alone.")
                                                  : NULL);
  gtk_label_set_text (GTK_LABEL (self->problem), reason);
  gtk_widget_set_visible (self->problem, reason != NULL);
}

GtkWidget *
kiln_compare_bar_new (KilnSession *session)
{
  KilnCompareBar *self =
      g_object_new (KILN_TYPE_COMPARE_BAR, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  KilnDocument *document = kiln_session_get_document (session);

  self->session = session;
  g_signal_connect_object (session, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (kiln_document_get_options (document), "action-state-changed::page",
                           G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
kiln_compare_bar_class_init (KilnCompareBarClass *klass)
{
}

static void
kiln_compare_bar_init (KilnCompareBar *self)
{
  GtkWidget *row = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-toolbar kiln-ruled kiln-comparing"),
      false);
  GtkWidget *swap = kiln_button_new (_ ("Swap"), "win.swap", NULL);

  GtkWidget *lines = kiln_box_add (row, kiln_box_new (GTK_ORIENTATION_VERTICAL, 2, NULL), true);

  self->totals = kiln_box_add (lines, kiln_paragraph_new (NULL, "kiln-heading"), false);

  GtkWidget *details =
      kiln_box_add (lines, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, NULL), true);
  self->title = kiln_box_add (details, kiln_label_new (NULL, NULL), false);
  self->note = kiln_box_add (details, kiln_label_new (NULL, "dim-label"), false);
  self->progress = kiln_box_add (details, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, NULL), true);
  gtk_widget_set_valign (swap, GTK_ALIGN_CENTER);
  gtk_widget_set_tooltip_text (kiln_box_add (row, swap, false),
                               _ ("Exchange the earlier and the later recording"));
  gtk_widget_set_valign (
      kiln_box_add (row, kiln_button_new (_ ("Stop Comparing"), "win.stop-comparing", NULL), false),
      GTK_ALIGN_CENTER);
  self->problem = kiln_box_add (self, kiln_paragraph_new (NULL, "kiln-warning kiln-banner"), false);
  gtk_widget_hide (self->problem);
}
