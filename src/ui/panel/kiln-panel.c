#include "ui/panel/kiln-panel.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-health.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-change-summary.h"
#include "ui/panel/kiln-breakdown.h"

typedef struct
{
  KilnSnapshot base;

  GPtrArray *diagnostics; /* the last request's, since no query changes them */
  GPtrArray *paragraphs;
  KilnNeighbours *neighbours;
  KilnText *calls;
  char *count_command;
} Request;

struct _KilnPanel
{
  KilnView parent_instance;

  GtkWidget *scrolled;
  GtkWidget *content;
};

G_DEFINE_FINAL_TYPE (KilnPanel, kiln_panel, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  const Request *shown = kiln_view_get_shown (view);

  if (kiln_view_shows_profile (view) && shown->diagnostics)
    ((Request *) data)->diagnostics = g_ptr_array_ref (shown->diagnostics);
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const KilnAnalysis *analysis = request->base.analysis;

  if (request->base.diff)
    return;
  if (!request->diagnostics)
    request->diagnostics = kiln_health_check (analysis->profile);
  if (request->base.function == KILN_NONE)
    {
      request->paragraphs = kiln_explain_overview (analysis);
      return;
    }
  request->neighbours = kiln_snapshot_get_neighbours (&request->base, cancellable);
  request->paragraphs = kiln_explain_function (request->neighbours);
  request->calls = kiln_explain_calls (analysis, request->base.function, &request->count_command);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->diagnostics, g_ptr_array_unref);
  g_clear_pointer (&request->paragraphs, g_ptr_array_unref);
  g_clear_pointer (&request->neighbours, kiln_neighbours_unref);
  g_clear_pointer (&request->calls, kiln_text_free);
  g_free (request->count_command);
}

static gboolean
on_link_activated (KilnPanel *self, const char *uri)
{
  kiln_view_select (self, g_ascii_strtoull (uri, NULL, 10));
  return GDK_EVENT_STOP;
}

static void
append_escaped (GString *markup, const char *text, uint32_t start, uint32_t end)
{
  g_autofree char *escaped = g_markup_escape_text (text + start, end - start);

  g_string_append (markup, escaped);
}

static void
add_text (KilnPanel *self, const KilnText *text)
{
  GtkWidget *label = kiln_pack (self->content, kiln_paragraph_new (NULL, NULL), false);
  g_autoptr (GString) markup = g_string_new ("<span insert_hyphens='false'>");
  uint32_t done = 0;

  for (uint32_t i = 0; i < text->links->len; i++)
    {
      const KilnLink *link = &g_array_index (text->links, KilnLink, i);

      append_escaped (markup, text->text, done, link->start);
      g_string_append_printf (markup, "<a href='%u'>", link->function);
      append_escaped (markup, text->text, link->start, link->end);
      g_string_append (markup, "</a>");
      done = link->end;
    }
  append_escaped (markup, text->text, done, strlen (text->text));
  gtk_label_set_track_visited_links (GTK_LABEL (label), FALSE);
  gtk_label_set_markup (GTK_LABEL (label), g_string_append (markup, "</span>")->str);
  g_signal_connect_swapped (label, "activate-link", G_CALLBACK (on_link_activated), self);
}

static void
add_paragraphs (KilnPanel *self, const GPtrArray *paragraphs, uint32_t first)
{
  for (uint32_t i = first; i < paragraphs->len; i++)
    add_text (self, paragraphs->pdata[i]);
}

static void
add_heading (KilnPanel *self, const char *text)
{
  kiln_pack (self->content, kiln_paragraph_new (text, "kiln-heading kiln-section"), false);
}

static void
show_function (KilnPanel *self, const Request *request)
{
  const KilnProfile *profile = request->base.analysis->profile;
  const KilnFunction *function = &profile->functions[request->base.function];
  g_autofree char *name = kiln_format_function (function);
  g_autofree char *place = kiln_format_place (function, &profile->binaries[function->binary]);
  GtkWidget *buttons = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL);

  kiln_pack (self->content, kiln_function_heading_new (name, place), false);

  kiln_pack (self->content, kiln_breakdown_new (KILN_VIEW (self), request->neighbours), false);
  add_text (self, request->paragraphs->pdata[0]);
  kiln_pack (buttons, kiln_button_new (_ ("Callers"), "view.page::functions", NULL), true);
  kiln_pack (buttons, kiln_button_new (_ ("Annotate"), "view.page::annotate", NULL), true);
  kiln_pack (buttons, kiln_button_new (_ ("Focus"), "doc.focus", NULL), true);
  kiln_pack (self->content, buttons, false);

  add_heading (self, _ ("How Often Was It Called?"));
  add_text (self, request->calls);
  if (request->count_command)
    {
      kiln_pack (self->content,
                 kiln_button_new (_ ("Record and Count Its Calls…"), "win.count-calls", NULL),
                 false);
      kiln_pack (self->content, kiln_command_new (request->count_command), false);
    }

  if (request->paragraphs->len > 1)
    add_heading (self, _ ("Good to Know"));
  add_paragraphs (self, request->paragraphs, 1);
}

static void
add_diagnostic (KilnPanel *self, const KilnDiagnostic *diagnostic)
{
  GtkWidget *body = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, NULL);
  GtkWidget *card = diagnostic->minor ? g_object_new (GTK_TYPE_EXPANDER, "label-widget",
                                                      kiln_label_new (diagnostic->title, NULL),
                                                      "child", body, "visible", TRUE, NULL)
                                      : kiln_styled (body, "kiln-warning");

  if (!diagnostic->minor)
    {
      GtkWidget *head = kiln_pack (body, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL), false);

      kiln_pack (
          head,
          kiln_styled (gtk_image_new_from_icon_name ("dialog-warning-symbolic", GTK_ICON_SIZE_MENU),
                       NULL),
          false);
      kiln_pack (head, kiln_paragraph_new (diagnostic->title, "kiln-heading"), true);
    }
  kiln_pack (body, kiln_paragraph_new (diagnostic->message, NULL), false);
  if (diagnostic->fix)
    kiln_pack (body, kiln_command_new (diagnostic->fix), false);
  kiln_pack (self->content, card, false);
}

static void
show_overview (KilnPanel *self, const Request *request)
{
  const GPtrArray *diagnostics = request->diagnostics;
  const KilnMeasure *measure = request->base.analysis->measure;
  g_autofree char *event = kiln_format_printable (measure->name);
  g_autofree char *heading = g_strdup_printf (_ ("What %s Means"), event);
  g_autofree char *words = kiln_explain_event (measure->name, measure->event);
  g_auto (GStrv) paragraphs = g_strsplit (g_strchomp (words), "\n", -1);
  uint32_t n_leading = diagnostics->len > 0 && !((KilnDiagnostic *) diagnostics->pdata[0])->minor;

  if (n_leading)
    add_diagnostic (self, diagnostics->pdata[0]);
  add_heading (self, _ ("Where to Look"));
  add_paragraphs (self, request->paragraphs, 0);
  kiln_pack (
      self->content,
      kiln_paragraph_new (_ ("In the flame graph, a wider box costs more, and stands on the "
                             "function that called it. Select one to have its numbers explained."),
                          "dim-label"),
      false);

  add_heading (self, _ ("Health of the Recording"));
  if (diagnostics->len == 0)
    kiln_pack (self->content, kiln_paragraph_new (_ ("No problem was found."), NULL), false);
  for (uint32_t i = n_leading; i < diagnostics->len; i++)
    add_diagnostic (self, diagnostics->pdata[i]);
  gtk_widget_set_halign (
      kiln_pack (self->content, kiln_button_new (_ ("Binaries…"), "win.binaries", NULL), false),
      GTK_ALIGN_START);

  add_heading (self, heading);
  for (char **paragraph = paragraphs; *paragraph; paragraph++)
    kiln_pack (self->content, kiln_paragraph_new (*paragraph, NULL), false);
}

static void
show (KilnView *view, gpointer data)
{
  KilnPanel *self = KILN_PANEL (view);
  const Request *request = data;
  bool had_focus = gtk_container_get_focus_child (GTK_CONTAINER (self)) != NULL;

  kiln_remove_children (self->content);
  if (request->base.diff)
    kiln_change_summary_fill (self->content, view, &request->base);
  else
    (request->neighbours ? show_function : show_overview) (self, request);
  gtk_adjustment_set_value (
      gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scrolled)), 0);
  if (had_focus)
    gtk_widget_child_focus (self->content, GTK_DIR_TAB_FORWARD);
}

static void
build (KilnView *view)
{
  KilnPanel *self = KILN_PANEL (view);

  self->content = kiln_box_new (GTK_ORIENTATION_VERTICAL, 10, "kiln-panel");
  self->scrolled = kiln_pack (self, kiln_scrolled_new (self->content, GTK_POLICY_NEVER), true);
  kiln_set_accessible_name (self->scrolled, _ ("Side panel"));
}

static void
kiln_panel_class_init (KilnPanelClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ KILN_ASPECT_SELECTION, sizeof (Request), build, show, ask, answer,
                       clear_request };
}

static void
kiln_panel_init (KilnPanel *self)
{
}
