#include "ui/tour/kiln-tour-bar.h"

#include <glib/gi18n-lib.h>

#include "explain/kiln-tour.h"
#include "ui/common/kiln-widgets.h"

#define EXAMPLE_NAME "example.tar.zst"
#define OFFER (-1)
#define QUESTION (KILN_TOUR_N_STEPS - 1)

typedef struct
{
  KilnDocument *document;
  KilnTour *tour;
  int step;
  const KilnTourStep *shown;
  GtkWidget *title, *text, *choices, *count, *back, *next;
} Bar;

static void
bar_free (gpointer data)
{
  Bar *bar = data;

  kiln_tour_free (bar->tour);
  g_object_unref (bar->document);
  g_free (bar);
}

static void
present (Bar *bar, const KilnTourStep *step)
{
  bar->shown = step;
  gtk_label_set_text (GTK_LABEL (bar->title), step->title);
  gtk_label_set_text (GTK_LABEL (bar->text), step->text);
  kiln_document_select (bar->document, step->function);
  kiln_document_set_mark (bar->document, step->mark);
  g_action_change_state (
      g_action_map_lookup_action (kiln_document_get_options (bar->document), "page"),
      g_variant_new_string (step->page));
}

static void
go_to (Bar *bar, int step)
{
  g_autofree char *count = g_strdup_printf (_ ("%d of %d"), step + 1, KILN_TOUR_N_STEPS);

  /* The words are about the whole recording. */
  if (bar->step == OFFER)
    kiln_document_set_query (bar->document, kiln_query_new ());
  bar->step = step;
  present (bar, &bar->tour->steps[step]);
  gtk_label_set_text (GTK_LABEL (bar->count), count);
  gtk_button_set_label (GTK_BUTTON (bar->next), _ ("_Next"));
  gtk_widget_set_visible (bar->choices, step == QUESTION);
  gtk_widget_set_sensitive (bar->next, step < QUESTION);
  g_object_set (bar->back, "visible", TRUE, "sensitive", step > 0, NULL);
  if (step < QUESTION)
    gtk_widget_grab_focus (bar->next);
  else
    gtk_widget_child_focus (bar->choices, GTK_DIR_TAB_FORWARD);
}

static void
on_stepped (GtkWidget *button, Bar *bar)
{
  go_to (bar, bar->step + (button == bar->next ? 1 : -1));
}

static void
on_chosen (GtkWidget *button, Bar *bar)
{
  present (bar, g_object_get_data (G_OBJECT (button), "answer"));
  gtk_widget_grab_focus (button);
}

/* The side panel takes the mark away whenever the pointer is not on one of its figures. */
static void
keep_mark (GtkWidget *widget, KilnAspects aspects)
{
  Bar *bar = g_object_get_data (G_OBJECT (widget), "bar");

  /* The tour's functions are those of one profile. */
  if (aspects & KILN_ASPECT_PROFILE)
    gtk_widget_destroy (widget);
  else if (bar->shown && bar->shown->mark && !kiln_document_get_mark (bar->document)
           && kiln_document_get_selection (bar->document) == bar->shown->function)
    kiln_document_set_mark (bar->document, bar->shown->mark);
}

static void
on_closed (GtkWidget *widget)
{
  Bar *bar = g_object_get_data (G_OBJECT (widget), "bar");

  bar->shown = NULL;
  kiln_document_set_mark (bar->document, 0);
  gtk_widget_destroy (widget);
}

static GtkWidget *
add_button (Bar *bar, GtkWidget *box, GtkWidget *button, void (*on_clicked) (GtkWidget *, Bar *))
{
  g_signal_connect (button, "clicked", G_CALLBACK (on_clicked), bar);
  return kiln_pack (box, button, false);
}

static GtkWidget *
build (Bar *bar)
{
  GtkWidget *widget = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 18, "kiln-tour");
  GtkWidget *words = kiln_pack (widget, kiln_box_new (GTK_ORIENTATION_VERTICAL, 3, NULL), true);
  GtkWidget *buttons =
      kiln_pack (widget, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL), false);

  g_object_set_data_full (G_OBJECT (widget), "bar", bar, bar_free);
  g_signal_connect_object (bar->document, "changed", G_CALLBACK (keep_mark), widget,
                           G_CONNECT_SWAPPED);
  gtk_widget_set_valign (buttons, GTK_ALIGN_START);
  bar->title = kiln_pack (words, kiln_label_new (_ ("New to Profiling?"), "kiln-heading"), false);
  bar->text = kiln_pack (
      words,
      kiln_paragraph_new (
          _ ("This is a recording of a small spelling checker. A short tour shows how to read it."),
          NULL),
      false);
  bar->choices = kiln_pack (words, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL), false);
  g_object_set (bar->choices, "visible", FALSE, "margin-top", 4, NULL);
  for (KilnTourStep *answer = bar->tour->answers; answer < bar->tour->answers + KILN_TOUR_N_CHOICES;
       answer++)
    {
      GtkWidget *choice = gtk_button_new_with_label (
          kiln_document_get_profile (bar->document)->functions[answer->function].name);
      g_object_set_data (
          G_OBJECT (add_button (bar, bar->choices, kiln_styled (choice, NULL), on_chosen)),
          "answer", answer);
    }
  bar->count = kiln_pack (buttons, kiln_styled (gtk_label_new (NULL), "dim-label"), false);
  bar->back = add_button (bar, buttons, kiln_button_new (_ ("_Previous"), NULL, NULL), on_stepped);
  gtk_widget_hide (bar->back);
  bar->next = add_button (
      bar, buttons, kiln_button_new (_ ("Take the _Tour"), NULL, "suggested-action"), on_stepped);
  g_signal_connect_swapped (
      kiln_pack (
          buttons,
          kiln_styled (kiln_icon_button_new ("window-close-symbolic", _ ("Close the Tour"), NULL),
                       "flat"),
          false),
      "clicked", G_CALLBACK (on_closed), widget);
  return widget;
}

GtkWidget *
kiln_tour_bar_new (KilnSession *session, bool begins)
{
  KilnDocument *document = kiln_session_get_document (session);
  KilnTour *tour =
      g_str_equal (kiln_loader_get_state (kiln_session_get_loader (session))->name, EXAMPLE_NAME)
          ? kiln_tour_new (kiln_document_get_profile (document))
          : NULL;

  if (!tour)
    return NULL;

  Bar *bar = g_memdup2 (&(Bar){ g_object_ref (document), tour, OFFER }, sizeof (Bar));
  GtkWidget *widget = build (bar);
  if (begins)
    go_to (bar, 0);
  return widget;
}

char *
kiln_example_find (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : "");
  g_autofree char *uninstalled = g_build_filename (folder, "..", "..", "data", EXAMPLE_NAME, NULL);

  return g_file_test (uninstalled, G_FILE_TEST_EXISTS)
             ? g_steal_pointer (&uninstalled)
             : g_build_filename (KILN_PKGDATADIR, EXAMPLE_NAME, NULL);
}
