#include "ui/time/kiln-waits-view.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "tables/kiln-time-tables.h"
#include "ui/common/kiln-table-view.h"
#include "ui/common/kiln-time-axis.h"
#include "ui/common/kiln-widgets.h"

#define MAX_WAITS 200

enum
{
  WAITER,
  WAKER,
  N_STACKS
};

typedef struct
{
  KilnSnapshot base;
  uint32_t place; /* KILN_NONE for the first */

  KilnWaits *waits; /* the last ones, if only the place or an order has changed */
  KilnTable *places, *longest;
  bool keeps_places;
} Request;

struct _KilnWaitsView
{
  KilnView parent_instance;

  KilnTableView *places, *longest, *stacks[N_STACKS];
  GtkWidget *summary, *titles[N_STACKS];
  uint32_t place;
  bool updating;
};

G_DEFINE_FINAL_TYPE (KilnWaitsView, kiln_waits_view, KILN_TYPE_VIEW)

bool
kiln_waits_view_applies (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_events; i++)
    if (profile->events[i].kind == KILN_EVENT_WAIT && profile->events[i].n_samples > 0)
      return true;
  return false;
}

/* Leaves out the columns with these @keys, for which this page has no room. Returns: @table. */
static KilnTable *
hide_columns (KilnTable *table, const char *const *keys)
{
  for (uint32_t i = 0; i < table->columns->len; i++)
    {
      KilnColumn *column = &g_array_index (table->columns, KilnColumn, i);

      if (column->key && g_strv_contains (keys, column->key))
        column->label = NULL;
    }
  return table;
}

static void
ask (KilnView *view, gpointer data)
{
  const Request *shown = kiln_view_get_shown (view);
  Request *request = data;

  request->place = KILN_NONE;
  if (!shown || shown->base.analysis != request->base.analysis)
    return;
  request->waits = kiln_waits_ref (shown->waits);
  request->place = KILN_WAITS_VIEW (view)->place;
  request->keeps_places = request->place != shown->place;
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (!request->waits)
    request->waits = kiln_waits_new (request->base.analysis, KILN_CANCEL (cancellable));
  if (!request->waits)
    return;
  request->places = hide_columns (kiln_table_new_wait_places (request->waits),
                                  (const char *[]){ "waker_function", NULL });
  kiln_table_sort (request->places, request->base.orders[KILN_TABLE_WAIT_PLACES]);
  if (request->place == KILN_NONE && request->places->rows->len > 0)
    request->place = g_array_index (request->places->rows, uint32_t, 0);
  request->longest =
      hide_columns (kiln_table_new_longest_waits (request->waits, request->place, MAX_WAITS),
                    (const char *[]){ "kind", "function", "waker_function", NULL });
  kiln_table_sort (request->longest, request->base.orders[KILN_TABLE_WAITS]);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->places, kiln_table_free);
  g_clear_pointer (&request->longest, kiln_table_free);
  g_clear_pointer (&request->waits, kiln_waits_unref);
}

static void
show_stack (
    KilnWaitsView *self, int side, uint32_t stack, const char *title, const char *empty_text)
{
  const Request *shown = kiln_view_get_shown (self);

  gtk_label_set_text (GTK_LABEL (self->titles[side]), title);
  kiln_table_view_set_table (
      self->stacks[side],
      stack == KILN_NONE
          ? NULL
          : hide_columns (kiln_table_new_stack (shown->base.analysis->profile, stack),
                          (const char *[]){ "binary", NULL }),
      empty_text);
}

/* Shows the stacks of the wait @sample; with KILN_NONE, those that stand for the whole place. */
static void
show_stacks (KilnWaitsView *self, uint32_t sample)
{
  const Request *shown = kiln_view_get_shown (self);
  const KilnProfile *profile = shown->base.analysis->profile;
  const KilnWaitPlace *place =
      shown->place != KILN_NONE ? &shown->waits->places[shown->place] : NULL;
  const KilnWait *wait = sample != KILN_NONE ? kiln_profile_find_wait (profile, sample) : NULL;
  uint32_t waiter = sample != KILN_NONE ? sample : place ? place->longest : KILN_NONE;
  uint32_t waker_stack = wait                           ? wait->waker_stack
                         : sample == KILN_NONE && place ? place->waker_stack
                                                        : KILN_NONE;
  g_autofree char *thread = wait && wait->waker_thread != KILN_NONE
                                ? kiln_format_thread (&profile->threads[wait->waker_thread])
                                : NULL;
  g_autofree char *name = thread ? kiln_format_printable (thread) : NULL;
  g_autofree char *title =
      name ? g_strdup_printf (_ ("Ended by %s"), name)
           : g_strdup (sample != KILN_NONE ? _ ("Ended by") : _ ("Mostly Ended by"));

  show_stack (self, WAITER, waiter == KILN_NONE ? KILN_NONE : profile->samples[waiter].stack,
              _ ("Waited in"), NULL);
  show_stack (self, WAKER, waker_stack, title, place ? _ ("No waking stack was recorded.") : NULL);
}

static void
show_summary (KilnWaitsView *self, const KilnWaits *waits)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (KilnWaitKind kind = 0; kind < KILN_N_WAIT_KINDS; kind++)
    if (kiln_cost_percent (waits->kinds[kind], waits->analysis->total) >= 0.5)
      {
        g_autofree char *length = kiln_format_duration (waits->kinds[kind].period);

        g_string_append_printf (text, "%s%s %s", text->len ? "  ·  " : "",
                                kiln_wait_kind_get_name (kind), length);
      }
  gtk_label_set_text (GTK_LABEL (self->summary), text->str);
}

static void
show (KilnView *view, gpointer data)
{
  KilnWaitsView *self = KILN_WAITS_VIEW (view);
  Request *request = data;

  self->updating = true;
  self->place = request->place;
  if (!request->keeps_places)
    {
      kiln_table_view_set_table (self->places, g_steal_pointer (&request->places),
                                 _ ("No wait is left. Remove a filter."));
      kiln_table_view_reveal (self->places, &request->place, 1);
    }
  kiln_table_view_set_table (self->longest, g_steal_pointer (&request->longest), NULL);
  self->updating = false;
  show_summary (self, request->waits);
  show_stacks (self, KILN_NONE);
}

static void
on_cursor_changed (KilnWaitsView *self, KilnTableView *table)
{
  uint32_t row = kiln_table_view_get_cursor_row (table);

  if (self->updating || row == KILN_NONE || !kiln_view_shows_profile (self))
    return;
  if (table == self->places)
    {
      self->place = row;
      kiln_view_refresh (self);
      return;
    }

  uint32_t sample =
      kiln_table_view_get_table (table)->funcs->get_sample (kiln_table_view_get_table (table), row);
  show_stacks (self, sample);
  kiln_show_moment (kiln_view_get_document (self), sample);
}

/* Returns: the heading. */
static GtkWidget *
add_section (GtkWidget *box, const char *title, KilnTableView *table)
{
  GtkWidget *section = kiln_box_add (box, kiln_box_new (GTK_ORIENTATION_VERTICAL, 0, NULL), true);
  GtkWidget *bar = kiln_box_add (
      section, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "kiln-toolbar kiln-ruled"), false);

  kiln_box_add (section, kiln_scrolled_new (GTK_WIDGET (table), GTK_POLICY_AUTOMATIC), true);
  return kiln_box_add (bar, kiln_label_new (title, "kiln-heading"), false);
}

static void
build (KilnView *view)
{
  KilnWaitsView *self = KILN_WAITS_VIEW (view);
  GtkPaned *paned = GTK_PANED (
      kiln_box_add (self, kiln_styled (gtk_paned_new (GTK_ORIENTATION_VERTICAL), NULL), true));
  GtkWidget *upper = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, NULL);
  GtkWidget *lower = kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "kiln-columns");

  self->places = kiln_table_view_new (self, KILN_TABLE_WAIT_PLACES, _ ("Places"), false);
  self->longest = kiln_table_view_new (self, KILN_TABLE_WAITS, _ ("Longest waits"), false);
  self->stacks[WAITER] = kiln_table_view_new (self, KILN_TABLE_STACK, _ ("Waiting stack"), true);
  self->stacks[WAKER] = kiln_table_view_new (self, KILN_TABLE_STACK, _ ("Waking stack"), true);

  GtkWidget *heading = add_section (upper, _ ("Summed over All Threads"), self->places);
  gtk_label_set_ellipsize (GTK_LABEL (heading), PANGO_ELLIPSIZE_NONE);
  self->summary = kiln_box_add (gtk_widget_get_parent (heading),
                                kiln_label_new (NULL, "dim-label kiln-figures"), true);
  gtk_box_set_homogeneous (GTK_BOX (lower), TRUE);
  add_section (lower, _ ("Longest Waits There"), self->longest);
  for (int side = 0; side < N_STACKS; side++)
    self->titles[side] = add_section (lower, NULL, self->stacks[side]);
  gtk_widget_set_size_request (upper, -1, 100);
  gtk_widget_set_size_request (lower, -1, 130);
  gtk_paned_pack1 (paned, upper, TRUE, FALSE);
  gtk_paned_pack2 (paned, lower, TRUE, FALSE);

  kiln_view_set_focus_child (self, GTK_WIDGET (self->places));
  g_signal_connect_object (self->places, "cursor-changed", G_CALLBACK (on_cursor_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->longest, "cursor-changed", G_CALLBACK (on_cursor_changed), self,
                           G_CONNECT_SWAPPED);
}

static void
kiln_waits_view_class_init (KilnWaitsViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ 0, sizeof (Request), build, show, ask, answer, clear_request };
}

static void
kiln_waits_view_init (KilnWaitsView *self)
{
}
