#include "ui/filter/kiln-search-bar.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-search.h"
#include "ui/common/kiln-widgets.h"

typedef struct
{
  KilnSnapshot base;
  KilnSearch *search;
  KilnCost cost;
} Request;

struct _KilnSearchBar
{
  KilnView parent_instance;

  GtkWidget *entry;
  GtkWidget *summary;
};

G_DEFINE_FINAL_TYPE (KilnSearchBar, kiln_search_bar, KILN_TYPE_VIEW)

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->search = kiln_snapshot_get_search (&request->base, cancellable);
  if (request->search)
    request->cost = kiln_search_sum (request->search, request->base.analysis->tree);
}

static void
clear_request (gpointer data)
{
  g_clear_pointer (&((Request *) data)->search, kiln_search_unref);
}

static char *
summarize (const KilnSearch *search, KilnCost matched, const KilnAnalysis *analysis)
{
  g_autofree char *count = kiln_format_count (search->n_functions);
  g_autofree char *share = kiln_format_share (matched, analysis->total);
  g_autofree char *cost = kiln_format_cost (matched, analysis->unit);

  if (search->n_functions == 0)
    return g_strdup (_ ("No function matches"));
  return g_strdup_printf (ngettext ("%s function, on the stack for %s (%s)",
                                    "%s functions, on the stack for %s (%s)", search->n_functions),
                          count, share, cost);
}

static void
show (KilnView *view, gpointer data)
{
  const Request *request = data;
  g_autofree char *summary =
      request->search ? summarize (request->search, request->cost, request->base.analysis) : NULL;

  gtk_label_set_text (GTK_LABEL (KILN_SEARCH_BAR (view)->summary), summary);
}

static void
follow (KilnView *view, KilnAspects aspects)
{
  const char *pattern = kiln_document_get_search (kiln_view_get_document (view));

  if (aspects & KILN_ASPECT_SEARCH)
    gtk_entry_set_text (GTK_ENTRY (KILN_SEARCH_BAR (view)->entry), pattern ? pattern : "");
}

static void
on_text_changed (KilnSearchBar *self)
{
  kiln_document_set_search (kiln_view_get_document (self),
                            gtk_entry_get_text (GTK_ENTRY (self->entry)));
}

static void
build (KilnView *view)
{
  KilnSearchBar *self = KILN_SEARCH_BAR (view);
  GtkWidget *bar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 10, "kiln-toolbar kiln-ruled"), false);
  GtkWidget *linked =
      kiln_box_add (bar, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "linked"), false);

  self->entry = kiln_box_add (linked,
                              g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text",
                                            _ ("Name or regular expression"), "width-chars", 32,
                                            "visible", TRUE, NULL),
                              true);
  kiln_set_accessible_name (self->entry, _ ("Search for functions"));
  kiln_box_add (linked,
                kiln_icon_button_new ("go-up-symbolic", _ ("Previous Hit"), "workspace.step(-1)"),
                false);
  GtkWidget *next = kiln_box_add (
      linked, kiln_icon_button_new ("go-down-symbolic", _ ("Next Hit"), "workspace.step(1)"),
      false);
  self->summary = kiln_box_add (bar, kiln_label_new (NULL, "kiln-figures"), true);
  GtkWidget *close =
      kiln_box_add (bar,
                    kiln_styled (kiln_icon_button_new ("window-close-symbolic",
                                                       _ ("End the Search"), "workspace.searching"),
                                 "flat"),
                    false);
  kiln_view_set_focus_child (self, self->entry);

  g_signal_connect_swapped (self->entry, "search-changed", G_CALLBACK (on_text_changed), self);
  g_signal_connect_swapped (self->entry, "activate", G_CALLBACK (gtk_button_clicked), next);
  g_signal_connect_swapped (self->entry, "stop-search", G_CALLBACK (gtk_button_clicked), close);
}

static void
kiln_search_bar_class_init (KilnSearchBarClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs = (KilnViewFuncs){
    KILN_ASPECT_SEARCH, sizeof (Request), build, show, NULL, answer, clear_request, follow
  };
}

static void
kiln_search_bar_init (KilnSearchBar *self)
{
}
