/* GtkLabel finds its least width by breaking its text wherever it can, and shapes it anew for each
 * question about its size. Here the width follows from width-chars and max-width-chars alone. */
#include "ui/common/kiln-paragraph.h"

#define MIN_CHARS 20

struct _KilnParagraph
{
  GtkLabel parent_instance;
};

G_DEFINE_FINAL_TYPE (KilnParagraph, kiln_paragraph, GTK_TYPE_LABEL)

static int
get_char_width (GtkWidget *widget)
{
  PangoFontMetrics *metrics =
      pango_context_get_metrics (gtk_widget_get_pango_context (widget), NULL, NULL);
  int width = PANGO_PIXELS_CEIL (pango_font_metrics_get_approximate_char_width (metrics));

  pango_font_metrics_unref (metrics);
  return width;
}

static void
get_preferred_width (GtkWidget *widget, int *minimum, int *natural)
{
  int char_width = get_char_width (widget);

  *minimum = char_width * MAX (gtk_label_get_width_chars (GTK_LABEL (widget)), MIN_CHARS);
  *natural = MAX (char_width * gtk_label_get_max_width_chars (GTK_LABEL (widget)), *minimum);
}

static void
get_preferred_width_for_height (GtkWidget *widget, int height, int *minimum, int *natural)
{
  get_preferred_width (widget, minimum, natural);
}

static void
get_height_and_baseline (GtkWidget *widget,
                         int width,
                         int *minimum,
                         int *natural,
                         int *minimum_baseline,
                         int *natural_baseline)
{
  if (width < 0)
    *minimum = *natural = 0;
  else
    GTK_WIDGET_CLASS (kiln_paragraph_parent_class)
        ->get_preferred_height_and_baseline_for_width (widget, width, minimum, natural,
                                                       minimum_baseline, natural_baseline);
}

static void
kiln_paragraph_class_init (KilnParagraphClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->get_preferred_width = get_preferred_width;
  widget_class->get_preferred_width_for_height = get_preferred_width_for_height;
  widget_class->get_preferred_height_and_baseline_for_width = get_height_and_baseline;
}

static void
kiln_paragraph_init (KilnParagraph *self)
{
}
