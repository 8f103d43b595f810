#include "ui/compare/kiln-change-summary.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-comparison.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-widgets.h"

#define MAX_LISTED 5

static void
add_heading (GtkWidget *box, const char *text)
{
  kiln_box_add (box, kiln_paragraph_new (text, "kiln-heading kiln-section"), false);
}

static const char *
get_verdict (const KilnChange *change, bool absolute)
{
  bool has_risen = kiln_change_get_size (change, absolute) > 0;

  if (!kiln_change_stands_out (change, absolute))
    return _ ("No change beyond noise.");
  if (absolute)
    return has_risen ? _ ("▲ Costs more") : _ ("▼ Costs less");
  return has_risen ? _ ("▲ Larger share") : _ ("▼ Smaller share");
}

static void
add_change (GtkWidget *box,
            const char *title,
            const KilnDiff *diff,
            const KilnChange *change,
            bool absolute)
{
  GtkWidget *card = kiln_box_add (
      box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 4, "kiln-card kiln-padded"), false);
  g_autofree char *share_before = kiln_format_share (change->before, diff->total.before);
  g_autofree char *share_after = kiln_format_share (change->after, diff->total.after);
  g_autofree char *shares = g_strdup_printf (_ ("%s → %s"), share_before, share_after);
  g_autofree char *before = kiln_format_cost (change->before, diff->after->unit);
  g_autofree char *after = kiln_format_cost (change->after, diff->after->unit);
  g_autofree char *costs = g_strdup_printf (_ ("%s → %s"), before, after);
  const char *style =
      kiln_change_stands_out (change, absolute) ? "kiln-figure" : "kiln-figure dim-label";

  kiln_box_add (card, kiln_label_new (title, "dim-label"), false);
  kiln_box_add (card, kiln_paragraph_new (absolute ? costs : shares, style), false);
  kiln_box_add (card, kiln_paragraph_new (get_verdict (change, absolute), NULL), false);
  kiln_box_add (card, kiln_paragraph_new (absolute ? shares : costs, "dim-label"), false);
}

static void
fill_function (GtkWidget *box, const KilnDiff *diff, const KilnDiffRow *row, bool absolute)
{
  g_autofree char *name = kiln_format_function (row->function);
  g_autofree char *binary = kiln_format_printable (row->binary);

  kiln_box_add (box, kiln_function_heading_new (name, binary), false);
  if (row->before_function == KILN_NONE || row->after_function == KILN_NONE)
    kiln_box_add (box,
                  kiln_paragraph_new (row->after_function == KILN_NONE
                                          ? _ ("Only the earlier recording has samples with it.")
                                          : _ ("Only the later recording has samples with it."),
                                      NULL),
                  false);
  if (row->moved)
    kiln_box_add (
        box,
        kiln_paragraph_new (_ ("Its self cost only moved to or from code that the compiler "
                               "inlined with it. That is no change."),
                            NULL),
        false);
  add_change (box, _ ("Self"), diff, &row->self, absolute);
  add_change (box, _ ("Inclusive"), diff, &row->inclusive, absolute);
  kiln_box_add (
      box, kiln_button_new (_ ("Changes in Callers and Callees"), "view.page::functions", NULL),
      false);
}

static void
on_row_clicked (GObject *button, KilnView *view)
{
  kiln_view_select (view, GPOINTER_TO_UINT (g_object_get_data (button, "kiln-id")));
}

/* Lists the functions whose caused cost, or else self share, rose or fell beyond noise.
 * Returns: how many. */
static uint32_t
list_changes (GtkWidget *box, KilnView *view, const KilnDiff *diff, bool absolute, bool risen)
{
  g_autoptr (GArray) rows =
      absolute ? kiln_diff_list_causes (diff) : kiln_diff_list_rows (diff, false);
  const KilnColumn column = { KILN_COLUMN_DIFFERENCE, .unit = diff->after->unit,
                              .form = absolute ? KILN_FORM_AMOUNT : KILN_FORM_SHARE };
  GtkWidget *list = NULL;
  uint32_t count = 0;

  for (uint32_t i = 0; i < rows->len && count < MAX_LISTED; i++)
    {
      const KilnDiffRow *row = &g_array_index (rows, KilnDiffRow, i);
      const KilnChange *shown = absolute ? &row->caused : &row->self;
      double size = kiln_change_get_size (shown, absolute);

      if (!kiln_change_stands_out (shown, absolute) || (size > 0) != risen)
        continue;
      if (count++ == 0)
        {
          add_heading (box, absolute ? (risen ? _ ("Costs More") : _ ("Costs Less"))
                            : risen  ? _ ("Larger Self Share")
                                     : _ ("Smaller Self Share"));
          list = kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), false);
        }

      g_autofree char *change = kiln_cell_format (&(KilnCell){ .number = size }, &column);
      g_autofree char *name = kiln_format_function (row->function);
      GtkWidget *line = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, NULL);
      GtkWidget *button =
          kiln_styled (g_object_new (GTK_TYPE_BUTTON, "child", line, "tooltip-text", name, NULL),
                       "flat kiln-part");

      g_object_set (kiln_box_add (line, kiln_label_new (name, NULL), true), "ellipsize",
                    PANGO_ELLIPSIZE_START, NULL);
      kiln_box_add (line, kiln_styled (gtk_label_new (change), "kiln-figures"), false);
      g_object_set_data (G_OBJECT (button), "kiln-id", GUINT_TO_POINTER (row->id));
      g_signal_connect (kiln_box_add (list, button, false), "clicked", G_CALLBACK (on_row_clicked),
                        view);
    }
  return count;
}

void
kiln_change_summary_fill (GtkWidget *box, KilnView *view, const KilnSnapshot *request)
{
  const KilnDiff *diff = request->diff;

  if (request->change)
    {
      fill_function (box, diff, request->change, request->absolute);
      return;
    }

  /* What went the way of the total comes first. */
  bool has_risen = diff->total.after.period > diff->total.before.period;
  uint32_t count = list_changes (box, view, diff, request->absolute, has_risen);

  if (count + list_changes (box, view, diff, request->absolute, !has_risen) == 0)
    {
      add_heading (box, _ ("No Function Stands Out"));
      kiln_box_add (
          box, kiln_paragraph_new (_ ("No one function changed by more than noise."), NULL), false);
    }
  else if (request->absolute)
    kiln_box_add (box,
                  kiln_paragraph_new (_ ("Each function counts with the libraries that it calls."),
                                      "dim-label"),
                  false);

  g_auto (GStrv) caveats = kiln_comparison_get_caveats (diff);
  add_heading (box, _ ("Reading a Comparison"));
  for (char **caveat = caveats; *caveat; caveat++)
    kiln_box_add (box, kiln_paragraph_new (*caveat, NULL), false);
  kiln_box_add (box,
                kiln_paragraph_new (_ ("In the flame graph each stack is as wide as on its greater "
                                       "side, so those that vanished are still there."),
                                    NULL),
                false);
}
