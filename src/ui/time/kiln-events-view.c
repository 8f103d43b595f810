#include "ui/time/kiln-events-view.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-fields.h"
#include "analysis/kiln-format.h"
#include "tables/kiln-time-tables.h"
#include "ui/common/kiln-table-view.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"

#define MAX_EVENTS 10000

enum
{
  WEIGH,
  GROUP,
  N_CHOOSERS
};

typedef struct
{
  KilnSnapshot base;
  bool as_spans;

  KilnTable *table;
} Request;

struct _KilnEventsView
{
  KilnView parent_instance;

  GAction *mode;
  KilnTableView *tables[2]; /* by as_spans */
  GtkWidget *stack, *where, *choosers[N_CHOOSERS], *hint;
  bool updating;
};

G_DEFINE_FINAL_TYPE (KilnEventsView, kiln_events_view, KILN_TYPE_VIEW)

/* The scheduler's events are in Waits. */
bool
kiln_events_view_applies (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_events; i++)
    if (profile->events[i].n_samples > 0 && profile->events[i].fields.count > 0
        && !(profile->n_state_changes > 0 && g_str_has_prefix (profile->events[i].name, "sched:")))
      return true;
  return false;
}

static void
ask (KilnView *view, gpointer data)
{
  ((Request *) data)->as_spans = kiln_option_is (KILN_EVENTS_VIEW (view)->mode, "spans");
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const KilnAnalysis *analysis = request->base.analysis;
  bool all_events = request->base.all_events || analysis->measure->event->fields.count == 0;

  request->table = request->as_spans ? kiln_table_new_spans (analysis, KILN_CANCEL (cancellable))
                                     : kiln_table_new_events (analysis, all_events, MAX_EVENTS,
                                                              KILN_CANCEL (cancellable));
  if (request->table)
    kiln_table_sort (
        request->table,
        request->base.orders[request->as_spans ? KILN_TABLE_SPANS : KILN_TABLE_EVENTS]);
}

static void
clear_request (gpointer data)
{
  g_clear_pointer (&((Request *) data)->table, kiln_table_free);
}

static void
show_fields (KilnEventsView *self, const KilnAnalysis *analysis)
{
  const KilnQuery *query = analysis->query;
  g_autoptr (GPtrArray) fields = kiln_fields_list (analysis->profile, analysis->measure);
  const char *defaults[] = { [WEIGH] = _ ("Count Events"), [GROUP] = _ ("No Groups") };
  const char *formats[] = { [WEIGH] = _ ("Weigh by %s"), [GROUP] = _ ("Group by %s") };
  const char *chosen[] = { [WEIGH] = query->cost_field,
                           [GROUP] =
                               query->grouping == KILN_GROUP_FIELD ? query->group_field : NULL };

  for (int i = 0; i < N_CHOOSERS; i++)
    {
      GtkComboBoxText *chooser = GTK_COMBO_BOX_TEXT (self->choosers[i]);

      gtk_combo_box_text_remove_all (chooser);
      gtk_combo_box_text_append (chooser, "",
                                 i == WEIGH && analysis->measure->event->unit != KILN_UNIT_EVENTS
                                     ? _ ("Usual Cost")
                                     : defaults[i]);
      for (uint32_t f = 0; f < fields->len; f++)
        {
          const KilnField *field = fields->pdata[f];
          g_autofree char *name = kiln_format_excerpt (field->name);
          g_autofree char *label = g_strdup_printf (formats[i], name);

          if (i == GROUP || kiln_field_can_weigh (field))
            gtk_combo_box_text_append (chooser, field->name, label);
        }
      gtk_combo_box_set_active_id (GTK_COMBO_BOX (chooser), chosen[i] ? chosen[i] : "");
      gtk_widget_set_sensitive (self->choosers[i], fields->len > 0);
    }
  gtk_entry_set_text (GTK_ENTRY (self->where), query->where ? query->where : "");
  gtk_widget_set_sensitive (self->where, fields->len > 0);
}

static void
set_hint (KilnEventsView *self, const char *text)
{
  gtk_label_set_text (GTK_LABEL (self->hint), text);
  gtk_widget_set_visible (gtk_widget_get_parent (self->hint), text != NULL);
}

static void
show (KilnView *view, gpointer data)
{
  KilnEventsView *self = KILN_EVENTS_VIEW (view);
  Request *request = data;
  const KilnAnalysis *analysis = request->base.analysis;
  KilnTableView *table = self->tables[request->as_spans];

  set_hint (
      self,
      analysis->measure->event->fields.count == 0 && !request->as_spans ? _ (
          "These are all events. Choose one with fields above, to weigh, group or select by them.")
      : request->table->rows->len >= MAX_EVENTS
          ? _ ("Only the first events are listed. Choose a time to see others.")
      : analysis->query->cost_field || analysis->query->grouping == KILN_GROUP_FIELD
          ? _ ("Flame Graph and Call Tree show the events by this weight and in these groups.")
          : NULL);
  self->updating = true;
  show_fields (self, analysis);
  kiln_table_view_set_table (table, g_steal_pointer (&request->table),
                             request->as_spans ? _ ("No entry was recorded along with its exit.")
                                               : _ ("No event is left. Remove a filter."));
  self->updating = false;
  gtk_stack_set_visible_child (GTK_STACK (self->stack), gtk_widget_get_parent (GTK_WIDGET (table)));
  kiln_view_set_focus_child (self, GTK_WIDGET (table));
}

/* Returns: (transfer full) (nullable): @text, unless that is empty. */
static char *
dup_text (const char *text)
{
  return text && *text ? g_strdup (text) : NULL;
}

static void
on_control_changed (KilnEventsView *self, GtkWidget *control)
{
  KilnDocument *document = kiln_view_get_document (self);
  g_autoptr (KilnQuery) query = kiln_query_copy (kiln_document_get_query (document));
  char **field = control == self->where             ? &query->where
                 : control == self->choosers[WEIGH] ? &query->cost_field
                                                    : &query->group_field;
  g_autoptr (GError) error = NULL;

  if (self->updating || gtk_widget_in_destruction (control))
    return;
  g_free (*field);
  *field =
      dup_text (control == self->where ? gtk_entry_get_text (GTK_ENTRY (control))
                                       : gtk_combo_box_get_active_id (GTK_COMBO_BOX (control)));
  if (field == &query->group_field)
    query->grouping = *field ? KILN_GROUP_FIELD : KILN_GROUP_NONE;
  if (kiln_fields_check_query (query, kiln_document_get_profile (document), &error))
    kiln_document_set_query (document, g_steal_pointer (&query));
  else
    set_hint (self, error->message);
}

static void
on_cursor_changed (KilnEventsView *self, KilnTableView *view)
{
  KilnTable *table = kiln_table_view_get_table (view);
  uint32_t row = kiln_table_view_get_cursor_row (view);

  if (!self->updating && row != KILN_NONE && kiln_view_shows_profile (self))
    kiln_show_moment (kiln_view_get_document (self), table->funcs->get_sample (table, row));
}

static void
build (KilnView *view)
{
  KilnEventsView *self = KILN_EVENTS_VIEW (view);
  const char *modes[] = {
    "single", _ ("Single"), _ ("Each event, in the order of time"),
    "spans",  _ ("Spans"),  _ ("From entry to exit, such as of system calls, summed by name"),
    NULL,
  };
  const char *names[] = { [WEIGH] = _ ("Weight"), [GROUP] = _ ("Grouping") };
  GtkWidget *toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar kiln-ruled view"), false);

  self->mode = kiln_view_add_option (self, "events-mode", g_variant_new_string (modes[0]));
  kiln_view_watch_option (self, "all-events");
  kiln_box_add (toolbar, kiln_switcher_new ("view.events-mode", modes), false);
  self->where = kiln_box_add (
      toolbar,
      g_object_new (
          GTK_TYPE_ENTRY, "placeholder-text", _ ("Select, as in count > 100"), "width-chars", 8,
          "tooltip-text",
          _ ("Compare fields with ==, !=, <, > or ~, join with && or ||, and press Enter"),
          "visible", TRUE, NULL),
      true);
  kiln_set_accessible_name (self->where, _ ("Condition"));
  g_signal_connect_swapped (self->where, "activate", G_CALLBACK (on_control_changed), self);
  for (int i = 0; i < N_CHOOSERS; i++)
    {
      self->choosers[i] =
          kiln_box_add (toolbar, kiln_styled (gtk_combo_box_text_new (), NULL), false);

      g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (self->choosers[i]));
      g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 14, NULL);
      kiln_set_accessible_name (self->choosers[i], names[i]);
      g_signal_connect_swapped (self->choosers[i], "changed", G_CALLBACK (on_control_changed),
                                self);
    }

  self->stack = kiln_box_add (self, kiln_styled (gtk_stack_new (), NULL), true);
  self->tables[false] = kiln_table_view_new (self, KILN_TABLE_EVENTS, _ ("Events"), false);
  self->tables[true] = kiln_table_view_new (self, KILN_TABLE_SPANS, _ ("Spans"), false);
  for (size_t i = 0; i < G_N_ELEMENTS (self->tables); i++)
    {
      gtk_container_add (GTK_CONTAINER (self->stack),
                         kiln_scrolled_new (GTK_WIDGET (self->tables[i]), GTK_POLICY_AUTOMATIC));
      g_signal_connect_object (self->tables[i], "cursor-changed", G_CALLBACK (on_cursor_changed),
                               self, G_CONNECT_SWAPPED);
    }
  self->hint = kiln_box_add (
      kiln_box_add (self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "kiln-toolbar"), false),
      kiln_paragraph_new (NULL, "kiln-small"), true);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->tables[false]));
}

static void
kiln_events_view_class_init (KilnEventsViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ 0, sizeof (Request), build, show, ask, answer, clear_request };
}

static void
kiln_events_view_init (KilnEventsView *self)
{
}
