#include "ui/compare/kiln-change-summary.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "ui/common/kiln-widgets.h"

#define MAX_LISTED 5

static void
add_heading (GtkWidget *box, const char *text)
{
  kiln_pack (box, kiln_paragraph_new (text, "kiln-heading kiln-section"), false);
}

static void
add_change (GtkWidget *box, const char *title, const KilnDiff *diff, const KilnChange *change)
{
  GtkWidget *card =
      kiln_pack (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 4, "kiln-card kiln-padded"), false);
  g_autofree char *before = kiln_format_share (change->before, diff->before->total);
  g_autofree char *after = kiln_format_share (change->after, diff->after->total);
  g_autofree char *shares = g_strdup_printf (_ ("%s → %s"), before, after);
  g_autofree char *costs = kiln_format_cost_change (change, diff->after->unit);
  const char *verdict = change->delta > 0 ? _ ("▲ Its share rose.") : _ ("▼ Its share fell.");

  kiln_pack (card, kiln_label_new (title, "dim-label"), false);
  kiln_pack (card,
             kiln_label_new (shares, change->significant ? "kiln-figure" : "kiln-figure dim-label"),
             false);
  kiln_pack (card,
             kiln_paragraph_new (change->significant
                                     ? verdict
                                     : _ ("Any change of its share is within sampling noise."),
                                 NULL),
             false);
  kiln_pack (card, kiln_paragraph_new (costs, "dim-label"), false);
}

static void
fill_function (GtkWidget *box, const KilnDiff *diff, const KilnDiffRow *row)
{
  g_autofree char *name = kiln_format_function (row->function);
  g_autofree char *binary = kiln_format_printable (row->binary);

  kiln_pack (box, kiln_function_heading_new (name, binary), false);
  if (row->before_function == KILN_NONE || row->after_function == KILN_NONE)
    kiln_pack (box,
               kiln_paragraph_new (row->after_function == KILN_NONE
                                       ? _ ("Only the earlier recording has samples with it.")
                                       : _ ("Only the later recording has samples with it."),
                                   NULL),
               false);
  add_change (box, _ ("Self"), diff, &row->self);
  add_change (box, _ ("Inclusive"), diff, &row->inclusive);
  kiln_pack (box,
             kiln_button_new (_ ("Changes in Callers and Callees"), "view.page::functions", NULL),
             false);
}

static void
on_row_clicked (GObject *button, KilnView *view)
{
  kiln_view_select (view, GPOINTER_TO_UINT (g_object_get_data (button, "kiln-id")));
}

/* Lists the functions whose self share rose, or fell, beyond noise. Returns: how many. */
static uint32_t
list_changes (GtkWidget *box, KilnView *view, const KilnDiff *diff, bool risen)
{
  g_autoptr (GArray) rows = kiln_diff_list_rows (diff, false);
  const KilnDiffRow *first = (const KilnDiffRow *) rows->data;
  GtkWidget *list = NULL;
  uint32_t count = 0;

  for (const KilnDiffRow *row = first;
       row < first + rows->len && row->self.significant && count < MAX_LISTED; row++)
    {
      if ((row->self.delta > 0) != risen)
        continue;
      if (count++ == 0)
        {
          add_heading (box, risen ? _ ("Larger Self Share") : _ ("Smaller Self Share"));
          list = kiln_pack (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), false);
        }

      g_autofree char *change = kiln_cell_format (&(KilnCell){ .number = row->self.delta },
                                                  &(KilnColumn){ KILN_COLUMN_DIFFERENCE });
      g_autofree char *name = kiln_format_function (row->function);
      GtkWidget *line = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, NULL);
      GtkWidget *button =
          kiln_styled (g_object_new (GTK_TYPE_BUTTON, "child", line, "tooltip-text", name, NULL),
                       "flat kiln-part");

      g_object_set (kiln_pack (line, kiln_label_new (name, NULL), true), "ellipsize",
                    PANGO_ELLIPSIZE_START, NULL);
      kiln_pack (line, kiln_styled (gtk_label_new (change), "kiln-figures"), false);
      g_object_set_data (G_OBJECT (button), "kiln-id", GUINT_TO_POINTER (row->id));
      g_signal_connect (kiln_pack (list, button, false), "clicked", G_CALLBACK (on_row_clicked),
                        view);
    }
  return count;
}

void
kiln_change_summary_fill (GtkWidget *box, KilnView *view, const KilnSnapshot *request)
{
  if (request->change)
    {
      fill_function (box, request->diff, request->change);
      return;
    }

  uint32_t n_risen = list_changes (box, view, request->diff, true);
  if (n_risen + list_changes (box, view, request->diff, false) == 0)
    {
      add_heading (box, _ ("No Change Stands Out"));
      kiln_pack (box,
                 kiln_paragraph_new (
                     _ ("No function’s self share changed by more than sampling noise."), NULL),
                 false);
    }
  add_heading (box, _ ("Reading a Comparison"));
  kiln_pack (
      box,
      kiln_paragraph_new (_ ("When one function gets slower, the shares of all others fall. If "
                             "both runs did the same work, choose Absolute under Functions."),
                          NULL),
      false);
  kiln_pack (box,
             kiln_paragraph_new (_ ("In the flame graph each stack is as wide as the greater of "
                                    "its two shares, so those that vanished are still there."),
                                 NULL),
             false);
  kiln_pack (box, kiln_paragraph_new (kiln_explain_term (KILN_TERM_NOISE), NULL), false);
}
