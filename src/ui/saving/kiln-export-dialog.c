#include "ui/saving/kiln-export-dialog.h"

#include <glib/gi18n-lib.h>

#include "ui/common/kiln-widgets.h"
#include "ui/saving/kiln-export-task.h"

/* One with a heading starts a group. */
static const struct
{
  const char *title;
  const char *remark;
  const char *heading;
} choices[] = {
  [KILN_EXPORT_HTML] = { N_ ("Web Page"), N_ ("One file to zoom and search, without Kiln"),
                         N_ ("For a Colleague") },
  [KILN_EXPORT_SVG] = { "SVG", N_ ("With real text and tooltips"), N_ ("Flame Graph") },
  [KILN_EXPORT_PNG] = { "PNG", N_ ("For chats and bug reports") },
  [KILN_EXPORT_PDF] = { "PDF", N_ ("For print") },
  [KILN_EXPORT_FUNCTIONS] = { N_ ("Functions"), N_ ("Self and inclusive cost"),
                              N_ ("Table as CSV") },
  [KILN_EXPORT_TREE] = { N_ ("Call Tree"), N_ ("With every row open") },
  [KILN_EXPORT_CALLERS] = { N_ ("Callers"), N_ ("Of the selected function") },
  [KILN_EXPORT_CALLEES] = { N_ ("Callees"), N_ ("Of the selected function") },
  [KILN_EXPORT_FOLDED] = { N_ ("Folded"), N_ ("A line of text per stack"),
                           N_ ("Stacks for Other Tools") },
  [KILN_EXPORT_SPEEDSCOPE] = { "speedscope", N_ ("Each thread in the order of time") },
  [KILN_EXPORT_PPROF] = { "pprof", N_ ("With lines, inlines and thread labels") },
};

static void
on_toggled (GtkToggleButton *button, KilnExportTask *task)
{
  if (gtk_toggle_button_get_active (button))
    kiln_export_task_set_format (
        task, GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (button), "kiln-format")));
}

static void
on_disclosing_toggled (GtkToggleButton *button, KilnExportTask *task)
{
  kiln_export_task_set_disclosing (task, gtk_toggle_button_get_active (button));
}

static void
add_page_option (GtkWidget *box, GtkWidget *choice, KilnExportTask *task)
{
  GtkWidget *option =
      kiln_box_add (box,
                    kiln_styled (gtk_check_button_new_with_label (_ (
                                     "Include the program’s arguments and hottest source lines")),
                                 NULL),
                    false);

  gtk_widget_set_margin_start (option, 24);
  g_object_bind_property (choice, "active", option, "sensitive", G_BINDING_SYNC_CREATE);
  g_signal_connect (option, "toggled", G_CALLBACK (on_disclosing_toggled), task);
}

static GtkWidget *
new_choice (KilnExportFormat format, GtkWidget *group)
{
  GtkWidget *button = gtk_radio_button_new_from_widget (GTK_RADIO_BUTTON (group));
  GtkWidget *line = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, NULL);

  g_object_set (kiln_box_add (line, kiln_label_new (_ (choices[format].title), NULL), false),
                "width-chars", 16, NULL);
  kiln_box_add (line, kiln_label_new (_ (choices[format].remark), "dim-label"), true);
  gtk_container_add (GTK_CONTAINER (button), line);
  kiln_set_accessible_name (button, _ (choices[format].title));
  g_object_set_data (G_OBJECT (button), "kiln-format", GUINT_TO_POINTER (format));
  return kiln_styled (button, NULL);
}

/* Enter would only press the choice again. */
static gboolean
on_key_pressed (GtkWidget *button, GdkEventKey *event)
{
  if (event->keyval != GDK_KEY_Return && event->keyval != GDK_KEY_KP_Enter)
    return GDK_EVENT_PROPAGATE;
  gtk_dialog_response (GTK_DIALOG (gtk_widget_get_toplevel (button)), GTK_RESPONSE_ACCEPT);
  return GDK_EVENT_STOP;
}

static KilnExportFormat
suggest_format (KilnDocument *document)
{
  GAction *page = g_action_map_lookup_action (kiln_document_get_options (document), "page");

  if (kiln_option_is (page, "flame"))
    return KILN_EXPORT_SVG;
  return kiln_option_is (page, "tree") ? KILN_EXPORT_TREE : KILN_EXPORT_FUNCTIONS;
}

void
kiln_export_dialog_show (GtkWindow *parent, KilnDocument *document, const KilnFlameScene *scene)
{
  const KilnDiff *diff = kiln_document_get_diff (document);

  if (!kiln_document_get_analysis (document))
    {
      gtk_widget_error_bell (GTK_WIDGET (parent));
      return;
    }

  KilnExportTask *task = kiln_export_task_new (document, scene);
  GtkWidget *box = kiln_box_new (GTK_ORIENTATION_VERTICAL, 6, NULL);
  GtkWidget *dialog =
      kiln_save_dialog_new (parent, _ ("Export"), box, kiln_document_get_profile (document),
                            diff ? diff->before->profile : NULL, &kiln_export_funcs, task);
  bool has_function = diff ? kiln_document_get_selected_change (document) != NULL
                           : kiln_document_get_selection (document) != KILN_NONE;
  GtkWidget *button = NULL;

  for (KilnExportFormat format = 0; format < G_N_ELEMENTS (choices); format++)
    {
      if (choices[format].heading)
        kiln_box_add (
            box, kiln_label_new (_ (choices[format].heading), "kiln-heading kiln-section"), false);
      button = kiln_box_add (box, new_choice (format, button), false);
      g_signal_connect (button, "toggled", G_CALLBACK (on_toggled), task);
      g_signal_connect (button, "key-press-event", G_CALLBACK (on_key_pressed), NULL);
      if (format == KILN_EXPORT_HTML && !diff)
        add_page_option (box, button, task);
      if (format == KILN_EXPORT_CALLERS || format == KILN_EXPORT_CALLEES)
        gtk_widget_set_sensitive (button, has_function);
      if (format == suggest_format (document))
        {
          gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (button), TRUE);
          gtk_widget_grab_focus (button);
        }
    }
  kiln_box_add (
      box,
      kiln_paragraph_new (diff ? _ ("The current event and filters apply. The call tree and "
                                    "the stacks are those of the later recording.")
                               : _ ("The current event and filters apply."),
                          "dim-label kiln-section"),
      false);
  gtk_widget_show (dialog);
}
