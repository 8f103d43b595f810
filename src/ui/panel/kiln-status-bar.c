#include "ui/panel/kiln-status-bar.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-format.h"
#include "ui/common/kiln-widgets.h"

struct _KilnStatusBar
{
  KilnView parent_instance;

  GtkWidget *name;
  GtkWidget *costs;
};

G_DEFINE_FINAL_TYPE (KilnStatusBar, kiln_status_bar, KILN_TYPE_VIEW)

static void
show_recording (KilnStatusBar *self, const KilnRecording *recording)
{
  g_autofree char *command =
      recording->command_line ? g_strjoinv (" ", (char **) recording->command_line) : NULL;
  g_autofree char *printable = kiln_format_excerpt (command ? command : "");
  g_autofree char *length = kiln_format_duration (recording->last_time - recording->first_time);
  g_autofree char *text = g_strdup_printf (_ ("Recorded for %s"), length);

  gtk_label_set_text (GTK_LABEL (self->name), printable);
  gtk_label_set_text (GTK_LABEL (self->costs),
                      recording->last_time > recording->first_time ? text : "");
}

static void
show (KilnView *view, gpointer data)
{
  KilnStatusBar *self = KILN_STATUS_BAR (view);
  const KilnSnapshot *request = data;
  const KilnAnalysis *analysis = request->analysis;

  if (request->function == KILN_NONE)
    {
      show_recording (self, &analysis->profile->recording);
      return;
    }

  const KilnFunctionCost *cost = &analysis->functions[request->function];
  g_autofree char *name =
      kiln_format_excerpt (analysis->profile->functions[request->function].name);
  g_autofree char *own = kiln_format_cost (cost->self, analysis->unit);
  g_autofree char *inclusive = kiln_format_cost (cost->inclusive, analysis->unit);
  g_autofree char *costs = g_strdup_printf (_ ("Self %s · Inclusive %s"), own, inclusive);

  gtk_label_set_text (GTK_LABEL (self->name), name);
  gtk_label_set_text (GTK_LABEL (self->costs), costs);
}

static void
build (KilnView *view)
{
  KilnStatusBar *self = KILN_STATUS_BAR (view);
  GtkWidget *bar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 24, "kiln-status kiln-small"), false);

  self->name = kiln_box_add (bar, kiln_label_new (NULL, "dim-label"), true);
  self->costs = kiln_box_add (bar, kiln_styled (gtk_label_new (NULL), "kiln-figures"), false);
}

static void
kiln_status_bar_class_init (KilnStatusBarClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ KILN_ASPECT_SELECTION, sizeof (KilnSnapshot), build, show };
}

static void
kiln_status_bar_init (KilnStatusBar *self)
{
}
