#include "ui/panel/kiln-panel.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "explain/kiln-explain.h"
#include "explain/kiln-health.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-widgets.h"
#include "ui/compare/kiln-change-summary.h"
#include "ui/panel/kiln-breakdown.h"
#include "ui/panel/kiln-findings-list.h"
#include "ui/record/kiln-record-dialog.h"

typedef struct
{
  KilnSnapshot base;

  GPtrArray *diagnostics; /* the last request's, since no query changes them */
  KilnFindings *findings; /* the last request's too, if it had the same analysis */
  GPtrArray *paragraphs;
  KilnNeighbours *neighbours;
  KilnText *next_step;
  KilnText *calls;
  char *count_command;
} Request;

struct _KilnPanel
{
  KilnView parent_instance;

  GtkWidget *scrolled;
  GtkWidget *content;
  bool shows_findings;
  bool has_opened; /* a recording of counted calls opens on that function, but only once */
};

G_DEFINE_FINAL_TYPE (KilnPanel, kiln_panel, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  const Request *shown = kiln_view_get_shown (view);

  if (kiln_view_shows_profile (view) && shown->diagnostics)
    ((Request *) data)->diagnostics = g_ptr_array_ref (shown->diagnostics);
  if (shown && shown->findings && shown->base.analysis == ((Request *) data)->base.analysis)
    ((Request *) data)->findings = kiln_findings_ref (shown->findings);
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
      if (!request->findings)
        request->findings =
            kiln_findings_new (request->base.codebase, analysis, KILN_CANCEL (cancellable));
      return;
    }
  request->neighbours = kiln_snapshot_get_neighbours (&request->base, cancellable);
  request->paragraphs = kiln_explain_function (request->neighbours);
  request->next_step = kiln_explain_next_step (request->neighbours);
  request->calls = kiln_explain_calls (analysis, request->base.function, &request->count_command);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->diagnostics, g_ptr_array_unref);
  g_clear_pointer (&request->paragraphs, g_ptr_array_unref);
  g_clear_pointer (&request->neighbours, kiln_neighbours_unref);
  g_clear_pointer (&request->findings, kiln_findings_unref);
  g_clear_pointer (&request->next_step, kiln_text_free);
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
add_text (KilnPanel *self, GtkWidget *box, const KilnText *text)
{
  GtkWidget *label = kiln_box_add (box, kiln_paragraph_new (NULL, NULL), false);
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

/* Returns: the box that it unfolds. */
static GtkWidget *
add_expander (GtkWidget *box, const char *title, bool is_open)
{
  GtkWidget *body = kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, NULL);

  gtk_widget_set_margin_top (body, 6);
  kiln_box_add (box,
                g_object_new (GTK_TYPE_EXPANDER, "label-widget", kiln_label_new (title, NULL),
                              "child", body, "expanded", is_open, "visible", TRUE, NULL),
                false);
  return body;
}

static GtkWidget *
add_button (GtkWidget *box, const char *label, const char *action, const char *tooltip)
{
  GtkWidget *button = kiln_button_new (label, action, NULL);

  gtk_box_pack_start (GTK_BOX (box), button, FALSE, TRUE, 0);

  gtk_label_set_ellipsize (GTK_LABEL (gtk_bin_get_child (GTK_BIN (button))), PANGO_ELLIPSIZE_END);
  gtk_widget_set_tooltip_text (button, tooltip);
  return button;
}

/* @remedy is the fix of a diagnostic, or empty. */
static void
add_record_button (GtkWidget *box, const char *label, const char *remedy)
{
  GtkActionable *button = GTK_ACTIONABLE (add_button (box, label, NULL, *remedy ? remedy : NULL));

  gtk_actionable_set_action_target (button, "s", remedy);
  gtk_actionable_set_action_name (button, "win.record-again");
}

static void
show_function (KilnPanel *self, const Request *request)
{
  const KilnProfile *profile = request->base.analysis->profile;
  const KilnFunction *function = &profile->functions[request->base.function];
  g_autofree char *name = kiln_format_function (function);
  g_autofree char *place = kiln_format_place (function, &profile->binaries[function->binary]);
  GtkWidget *buttons = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, NULL);
  bool is_counted = kiln_profile_find_counted_function (profile) != KILN_NONE;

  kiln_box_add (self->content, kiln_function_heading_new (name, place), false);
  if (is_counted)
    add_text (self, self->content, request->calls);
  kiln_box_add (self->content, kiln_breakdown_new (KILN_VIEW (self), request->neighbours), false);
  if (*request->next_step->text)
    add_text (self, self->content, request->next_step);
  gtk_box_set_homogeneous (GTK_BOX (buttons), TRUE);
  add_button (buttons, _ ("Source"), "view.page::annotate", _ ("See what each of its lines costs"));
  add_button (buttons, _ ("Callers"), "view.page::functions",
              _ ("See who calls it, and what it calls"));
  add_button (buttons, _ ("Only This"), "doc.focus",
              _ ("Leave out all but this function and what it calls"));
  kiln_box_add (self->content, buttons, false);

  if (!is_counted)
    {
      GtkWidget *calls = add_expander (self->content, _ ("How often was it called?"), false);

      add_text (self, calls, request->calls);
      if (request->count_command)
        add_button (calls, _ ("Record and Count Its Calls…"), "win.count-calls", NULL);
    }

  GtkWidget *more = add_expander (self->content, _ ("What the numbers mean"), false);
  for (uint32_t i = 0; i < request->paragraphs->len; i++)
    add_text (self, more, request->paragraphs->pdata[i]);
}

static void
add_diagnostic (GtkWidget *box, const KilnDiagnostic *diagnostic, bool is_open)
{
  g_autofree char *title = g_strconcat (diagnostic->minor ? "" : "⚠ ", diagnostic->title, NULL);

  if (!diagnostic->minor)
    box = kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, "kiln-warning"), false);

  GtkWidget *body = add_expander (box, title, is_open);
  kiln_box_add (body, kiln_paragraph_new (diagnostic->message, NULL), false);
  if (diagnostic->fix && kiln_record_is_remedy (diagnostic->fix))
    add_record_button (body, _ ("Record That Way"), diagnostic->fix);
  else if (diagnostic->fix && *diagnostic->fix)
    kiln_box_add (body, kiln_command_new (diagnostic->fix), false);
}

static void
add_details (KilnPanel *self, const Request *request)
{
  const KilnMeasure *measure = request->base.analysis->measure;
  g_autofree char *words = kiln_explain_event (measure->name, measure->event);
  g_auto (GStrv) paragraphs = g_strsplit (g_strchomp (words), "\n", -1);
  GtkWidget *box = add_expander (self->content, _ ("About this recording"), false);

  if (request->diagnostics->len == 0)
    kiln_box_add (box, kiln_paragraph_new (_ ("Nothing seems wrong with the recording."), NULL),
                  false);
  for (char **paragraph = paragraphs; *paragraph; paragraph++)
    kiln_box_add (box, kiln_paragraph_new (*paragraph, NULL), false);
  add_button (box, _ ("Programs and Libraries…"), "win.binaries", NULL);
}

static void
show_overview (KilnPanel *self, const Request *request)
{
  const KilnFindings *findings = request->findings;
  const KilnProfile *profile = findings->analysis->profile;
  g_autoptr (GPtrArray) diagnostics = g_ptr_array_new ();

  for (uint32_t i = 0; i < request->diagnostics->len; i++)
    if (!kiln_findings_say_as_much (findings, request->diagnostics->pdata[i]))
      g_ptr_array_add (diagnostics, request->diagnostics->pdata[i]);

  uint32_t n_leading = diagnostics->len > 0 && !((KilnDiagnostic *) diagnostics->pdata[0])->minor;
  kiln_box_add (self->content, kiln_time_bar_new (findings), false);
  if (findings->coverage)
    {
      GtkWidget *card = kiln_box_add (
          self->content, kiln_box_new (GTK_ORIENTATION_VERTICAL, 8, "kiln-warning"), false);

      kiln_box_add (card, kiln_paragraph_new (findings->coverage, NULL), false);
      add_record_button (card, _ ("Record With Waits"), "kiln-cli record --waits -- …");
    }
  if (n_leading)
    add_diagnostic (self->content, diagnostics->pdata[0],
                    findings->n_rows == 0 || findings->rows[0].function == KILN_NONE);
  if (findings->note && (findings->is_flat || findings->n_rows == 0))
    kiln_box_add (self->content, kiln_paragraph_new (findings->note, NULL), false);
  kiln_box_add (self->content, kiln_findings_list_new (KILN_VIEW (self), findings), false);
  if (findings->note && !findings->is_flat && findings->n_rows > 0)
    kiln_box_add (self->content, kiln_paragraph_new (findings->note, "dim-label"), false);
  if (!profile->recording.format)
    add_record_button (self->content, _ ("Record Again"), "");
  for (uint32_t i = n_leading; i < diagnostics->len; i++)
    add_diagnostic (self->content, diagnostics->pdata[i], false);
  add_details (self, request);
}

static void
show (KilnView *view, gpointer data)
{
  KilnPanel *self = KILN_PANEL (view);
  const Request *request = data;
  bool had_focus = gtk_container_get_focus_child (GTK_CONTAINER (self)) != NULL;

  bool stays = request->findings && !request->neighbours && self->shows_findings;

  self->shows_findings = request->findings && !request->neighbours;
  if (!self->has_opened && request->findings)
    {
      uint32_t counted = kiln_profile_find_counted_function (request->base.analysis->profile);

      self->has_opened = true;
      if (counted != KILN_NONE)
        {
          kiln_view_select (self, counted);
          return;
        }
    }
  kiln_remove_children (self->content);
  if (request->base.diff)
    kiln_change_summary_fill (self->content, view, &request->base);
  else if (request->neighbours)
    show_function (self, request);
  else if (request->findings)
    show_overview (self, request);
  if (stays)
    return;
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
  self->scrolled = kiln_box_add (self, kiln_scrolled_new (self->content, GTK_POLICY_NEVER), true);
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
