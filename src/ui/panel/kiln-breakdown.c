#include "ui/panel/kiln-breakdown.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "ui/common/kiln-widgets.h"

#define BAR_HEIGHT 14
#define SWATCH_SIZE 12
#define ALL_PARTS ((1U << KILN_N_PARTS) - 1)

typedef struct
{
  KilnDocument *document;
  const KilnNeighbours *neighbours;
  uint32_t pinned; /* the parts that stay marked when nothing is pointed at */
} Breakdown;

static uint32_t
get_parts (gpointer widget)
{
  return GPOINTER_TO_UINT (g_object_get_data (widget, "parts"));
}

static gboolean
on_pointed (GtkWidget *widget, GdkEvent *event, Breakdown *self)
{
  bool arrives = event->type == GDK_ENTER_NOTIFY
                 || (event->type == GDK_FOCUS_CHANGE && event->focus_change.in);

  kiln_document_set_mark (self->document, arrives ? get_parts (widget) : self->pinned);
  return GDK_EVENT_PROPAGATE;
}

/* Shows the stacks behind @parts in the flame graph, or stops doing so. */
static void
pin (Breakdown *self, uint32_t parts)
{
  GActionGroup *options = G_ACTION_GROUP (kiln_document_get_options (self->document));

  self->pinned = self->pinned == parts ? 0 : parts;
  g_action_group_change_action_state (options, "page", g_variant_new_string ("flame"));
  g_action_group_change_action_state (options, "flame-mode", g_variant_new_string ("top-down"));
  kiln_document_set_mark (self->document, self->pinned);
}

static void
on_clicked (GtkWidget *button, Breakdown *self)
{
  pin (self, get_parts (button));
}

static GtkWidget *
new_pointer (
    Breakdown *self, GtkWidget *child, uint32_t parts, const char *tooltip, const char *classes)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", child, "tooltip-text", tooltip,
                                    "focus-on-click", FALSE, NULL);

  g_object_set_data (G_OBJECT (button), "parts", GUINT_TO_POINTER (parts));
  g_object_connect (button, "signal::enter-notify-event", on_pointed, self,
                    "signal::leave-notify-event", on_pointed, self, "signal::focus-in-event",
                    on_pointed, self, "signal::focus-out-event", on_pointed, self,
                    "signal::clicked", on_clicked, self, NULL);
  return kiln_styled (button, classes);
}

static GtkWidget *
new_figure (Breakdown *self, const char *title, KilnCost cost, KilnTerm term, uint32_t parts)
{
  const KilnAnalysis *analysis = self->neighbours->analysis;
  g_autofree char *share = kiln_format_share (cost, analysis->total);
  g_autofree char *amount = kiln_format_cost (cost, analysis->unit);
  g_autofree char *name = g_strjoin (" ", title, share, NULL);
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
  GtkWidget *figures = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL);

  kiln_box_add (box, kiln_label_new (title, NULL), false);
  kiln_box_add (box, figures, false);
  gtk_widget_set_valign (
      kiln_box_add (figures, kiln_styled (gtk_label_new (share), "kiln-figure"), false),
      GTK_ALIGN_BASELINE);
  gtk_widget_set_valign (
      kiln_box_add (figures, kiln_label_new (amount, "dim-label kiln-small"), true),
      GTK_ALIGN_BASELINE);

  GtkWidget *button =
      new_pointer (self, box, parts, kiln_explain_term (term), "flat kiln-card kiln-tile");
  kiln_set_accessible_name (button, name);
  return button;
}

static KilnColor
get_color (GtkWidget *widget, KilnPart part)
{
  KilnPalette palette = kiln_get_palette (widget);

  if (part == KILN_PART_CALLEES)
    return kiln_color_mix (palette.background, palette.foreground, 0.3);
  return kiln_color_mix (palette.accent, palette.background, part == KILN_PART_OWN ? 0 : 0.5);
}

/* Returns: the x at which @part ends in @bar. */
static double
get_edge (const Breakdown *self, GtkWidget *bar, KilnPart part)
{
  const KilnNeighbours *neighbours = self->neighbours;
  KilnCost sum = { 0 };

  for (KilnPart earlier = 0; earlier <= part; earlier++)
    kiln_cost_add (&sum, neighbours->parts[earlier]);
  return ceil (
      gtk_widget_get_allocated_width (bar)
      * kiln_cost_percent (sum, neighbours->analysis->functions[neighbours->function].inclusive)
      / 100);
}

static gboolean
draw_bar (GtkWidget *bar, cairo_t *cr, const Breakdown *self)
{
  double left = 0;

  for (KilnPart part = 0; part < KILN_N_PARTS; part++)
    {
      double right = get_edge (self, bar, part);

      kiln_color_set_source (get_color (bar, part), cr);
      cairo_rectangle (cr, left, 0, right > left ? MAX (right - left - 1, 1) : 0, BAR_HEIGHT);
      cairo_fill (cr);
      left = right;
    }
  return GDK_EVENT_PROPAGATE;
}

static gboolean
on_bar_event (GtkWidget *bar, GdkEvent *event, Breakdown *self)
{
  KilnPart part = 0;
  double x;

  if (!gdk_event_get_coords (event, &x, NULL))
    return GDK_EVENT_PROPAGATE;
  while (part < KILN_PART_CALLEES && x >= get_edge (self, bar, part))
    part++;
  if (event->type == GDK_BUTTON_PRESS)
    pin (self, 1U << part);
  else if (event->type == GDK_MOTION_NOTIFY || event->type == GDK_LEAVE_NOTIFY)
    kiln_document_set_mark (self->document,
                            event->type == GDK_MOTION_NOTIFY ? 1U << part : self->pinned);
  return GDK_EVENT_PROPAGATE;
}

static gboolean
draw_swatch (GtkWidget *swatch, cairo_t *cr, gpointer part)
{
  kiln_color_set_source (get_color (swatch, GPOINTER_TO_UINT (part)), cr);
  cairo_paint (cr);
  return GDK_EVENT_PROPAGATE;
}

static GtkWidget *
new_part (Breakdown *self, KilnPart part)
{
  KilnCost cost = self->neighbours->parts[part];
  g_autofree char *share = kiln_format_share (cost, self->neighbours->analysis->total);
  GtkWidget *row = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, NULL);
  GtkWidget *swatch = kiln_box_add (
      row,
      g_object_new (GTK_TYPE_DRAWING_AREA, "width-request", SWATCH_SIZE, "height-request",
                    SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, "visible", TRUE, NULL),
      false);
  GtkWidget *button = new_pointer (self, row, 1U << part,
                                   _ ("Show these stacks in the flame graph"), "flat kiln-part");

  g_signal_connect (swatch, "draw", G_CALLBACK (draw_swatch), GUINT_TO_POINTER (part));
  kiln_box_add (row, kiln_label_new (kiln_explain_part (part), NULL), true);
  kiln_box_add (row, kiln_styled (gtk_label_new (share), "kiln-figures"), false);
  gtk_widget_set_sensitive (button, cost.samples > 0);
  return button;
}

GtkWidget *
kiln_breakdown_new (KilnView *view, const KilnNeighbours *neighbours)
{
  const KilnFunctionCost *cost = &neighbours->analysis->functions[neighbours->function];
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL);
  GtkWidget *figures =
      kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 8, NULL), false);
  GtkWidget *bar = kiln_box_add (
      box,
      g_object_new (GTK_TYPE_DRAWING_AREA, "height-request", BAR_HEIGHT, "margin-top", 10,
                    "margin-bottom", 6, "events",
                    GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK | GDK_BUTTON_PRESS_MASK,
                    "visible", TRUE, NULL),
      false);
  Breakdown *self = g_new (Breakdown, 1);

  *self = (Breakdown){ kiln_view_get_document (view), neighbours };
  kiln_document_set_mark (self->document, 0);
  g_object_set_data_full (G_OBJECT (box), "breakdown", self, g_free);
  gtk_box_set_homogeneous (GTK_BOX (figures), TRUE);
  kiln_box_add (figures,
                new_figure (self, _ ("Self"), cost->self, KILN_TERM_SELF, 1U << KILN_PART_OWN),
                true);
  kiln_box_add (figures,
                new_figure (self, _ ("Inclusive"), cost->inclusive, KILN_TERM_INCLUSIVE, ALL_PARTS),
                true);
  kiln_set_accessible_name (bar, _ ("Parts of the inclusive cost"));
  g_signal_connect (bar, "draw", G_CALLBACK (draw_bar), self);
  g_signal_connect (bar, "event", G_CALLBACK (on_bar_event), self);
  for (KilnPart part = 0; part < KILN_N_PARTS; part++)
    kiln_box_add (box, new_part (self, part), false);
  return box;
}
