#include "ui/tour/kiln-tour-bar.h"

#include <glib/gi18n-lib.h>

#include "explain/kiln-tour.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"

#define EXAMPLE_NAME "example.tar.zst"
#define NO_STEP (-1)

typedef struct
{
  KilnDocument *document;
  int index;
  bool awaits_analysis;
  uint32_t function, mark; /* of the step */
  GtkWidget *widget, *title, *text, *count, *back, *next;
} Bar;

static void
bar_free (gpointer data)
{
  g_object_unref (((Bar *) data)->document);
  g_free (data);
}

static void
stop_offering (void)
{
  g_autoptr (GSettings) settings = kiln_settings_new ();

  g_settings_set_boolean (settings, "offer-tour", FALSE);
}

static void
go_to (Bar *bar, int index)
{
  const KilnAnalysis *analysis = kiln_document_get_analysis (bar->document);
  GActionGroup *options = G_ACTION_GROUP (kiln_document_get_options (bar->document));

  bar->index = index;
  bar->awaits_analysis = !analysis;
  if (!analysis)
    return;

  KilnTourStep step = kiln_tour_get_step (analysis, index);
  g_autofree char *text = step.text;
  g_autofree char *count = g_strdup_printf (_ ("%d of %d"), index + 1, KILN_TOUR_N_STEPS);
  bar->function = step.function;
  bar->mark = step.mark;
  gtk_label_set_text (GTK_LABEL (bar->title), step.title);
  gtk_label_set_text (GTK_LABEL (bar->text), text);
  gtk_label_set_text (GTK_LABEL (bar->count), count);
  gtk_button_set_label (GTK_BUTTON (bar->next),
                        index + 1 < KILN_TOUR_N_STEPS ? _ ("_Next") : _ ("_Done"));
  g_object_set (bar->back, "visible", TRUE, "sensitive", index > 0, NULL);
  gtk_widget_show (bar->widget);
  gtk_widget_grab_focus (bar->next);
  g_action_group_change_action_state (options, "page", g_variant_new_string ("flame"));
  if (g_action_group_has_action (options, "flame-mode"))
    g_action_group_change_action_state (options, "flame-mode", g_variant_new_string ("top-down"));
  kiln_document_select (bar->document, step.function);
  kiln_document_set_mark (bar->document, step.mark);
}

static void
on_closed (GtkWidget *button, Bar *bar)
{
  bar->index = NO_STEP;
  bar->mark = 0;
  bar->awaits_analysis = false;
  kiln_document_set_mark (bar->document, 0);
  gtk_widget_hide (bar->widget);
  stop_offering ();
}

static void
on_stepped (GtkWidget *button, Bar *bar)
{
  int index = bar->index + (button == bar->next ? 1 : -1);

  if (index == KILN_TOUR_N_STEPS)
    on_closed (button, bar);
  else
    go_to (bar, MAX (index, 0));
}

static void
on_document_changed (GtkWidget *widget, KilnAspects aspects)
{
  Bar *bar = g_object_get_data (G_OBJECT (widget), "bar");

  if ((aspects & KILN_ASPECT_PROFILE) && bar->mark)
    {
      bar->mark = 0;
      bar->awaits_analysis = true;
    }
  else if ((aspects & KILN_ASPECT_ANALYSIS) && bar->awaits_analysis)
    go_to (bar, bar->index);
  /* The side panel takes the mark away whenever the pointer is not on one of its figures. */
  else if (bar->mark && !kiln_document_get_mark (bar->document)
           && kiln_document_get_selection (bar->document) == bar->function)
    kiln_document_set_mark (bar->document, bar->mark);
}

static GtkWidget *
add_button (Bar *bar, GtkWidget *box, GtkWidget *button, void (*on_clicked) (GtkWidget *, Bar *))
{
  g_signal_connect (button, "clicked", G_CALLBACK (on_clicked), bar);
  return kiln_box_add (box, button, false);
}

GtkWidget *
kiln_tour_bar_new (KilnSession *session)
{
  g_autoptr (GSettings) settings = kiln_settings_new ();
  const char *name = kiln_loader_get_state (kiln_session_get_loader (session))->name;
  bool is_example = g_strcmp0 (name, EXAMPLE_NAME) == 0;
  GtkWidget *widget = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 18, "kiln-tour");
  GtkWidget *words = kiln_box_add (widget, kiln_box_new (GTK_ORIENTATION_VERTICAL, 3, NULL), true);
  GtkWidget *buttons =
      kiln_box_add (widget, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL), false);
  Bar *bar = g_new (Bar, 1);

  *bar = (Bar){ g_object_ref (kiln_session_get_document (session)), NO_STEP, .widget = widget };
  g_object_set_data_full (G_OBJECT (widget), "bar", bar, bar_free);
  g_signal_connect_object (bar->document, "changed", G_CALLBACK (on_document_changed), widget,
                           G_CONNECT_SWAPPED);
  gtk_widget_set_valign (buttons, GTK_ALIGN_START);
  bar->title =
      kiln_box_add (words, kiln_label_new (_ ("New to Profiling?"), "kiln-heading"), false);
  bar->text =
      kiln_box_add (words,
                    kiln_paragraph_new (
                        is_example ? _ ("This is a recording of a small spelling checker. A short "
                                        "tour shows how to read it.")
                                   : _ ("A short tour shows how to read this recording."),
                        NULL),
                    false);
  bar->count = kiln_box_add (buttons, kiln_styled (gtk_label_new (NULL), "dim-label"), false);
  bar->back = add_button (bar, buttons, kiln_button_new (_ ("_Previous"), NULL, NULL), on_stepped);
  gtk_widget_hide (bar->back);
  bar->next = add_button (
      bar, buttons, kiln_button_new (_ ("Take the _Tour"), NULL, "suggested-action"), on_stepped);
  add_button (
      bar, buttons,
      kiln_styled (kiln_icon_button_new ("window-close-symbolic", _ ("Close the Tour"), NULL),
                   "flat"),
      on_closed);
  gtk_widget_set_visible (widget, is_example || g_settings_get_boolean (settings, "offer-tour"));
  return widget;
}

void
kiln_tour_bar_begin (GtkWidget *widget)
{
  go_to (g_object_get_data (G_OBJECT (widget), "bar"), 0);
}

char *
kiln_example_find (void)
{
  return kiln_find_data (EXAMPLE_NAME);
}
