#include "ui/annotate/kiln-lines-view.h"

#include <glib/gi18n-lib.h>

#include "ui/annotate/kiln-code-widgets.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"

typedef struct
{
  KilnSnapshot base;
  GStrv maps;

  KilnTable *table;
} Request;

struct _KilnLinesView
{
  KilnView parent_instance;

  KilnTableView *table;
};

G_DEFINE_FINAL_TYPE (KilnLinesView, kiln_lines_view, KILN_TYPE_VIEW)

static void
ask (KilnView *view, gpointer data)
{
  g_autoptr (GSettings) settings = kiln_settings_new ();
  Request *request = data;

  request->maps = kiln_settings_dup_source_maps (settings);
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (request->base.function == KILN_NONE)
    return;

  g_autoptr (KilnAnnotation) annotation =
      kiln_annotation_new (request->base.codebase, request->base.analysis, request->base.function,
                           KILN_SYNTAX_ATT, (const char *const *) request->maps, NULL);
  if (!annotation || annotation->n_lines == 0)
    return;
  request->table = kiln_table_new_lines (annotation);
  kiln_table_sort (request->table, request->base.orders[KILN_TABLE_LINES]);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->table, kiln_table_free);
  g_strfreev (request->maps);
}

static void
show (KilnView *view, gpointer data)
{
  Request *request = data;
  const char *empty_text = request->base.function == KILN_NONE
                               ? _ ("Select a function to see its lines.")
                           : request->table ? _ ("No selected sample fell in its lines.")
                                            : _ ("Its lines are not known.");

  kiln_table_view_set_table (KILN_LINES_VIEW (view)->table, g_steal_pointer (&request->table),
                             empty_text);
}

static void
build (KilnView *view)
{
  KilnLinesView *self = KILN_LINES_VIEW (view);

  self->table = kiln_code_table_new (self, KILN_TABLE_LINES, _ ("Hottest lines"));
  kiln_box_add (self, kiln_scrolled_new (GTK_WIDGET (self->table), GTK_POLICY_AUTOMATIC), true);

  kiln_view_set_focus_child (self, GTK_WIDGET (self->table));
}

static void
kiln_lines_view_class_init (KilnLinesViewClass *klass)
{
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ KILN_ASPECT_SELECTION, sizeof (Request), build, show, ask, answer,
                       clear_request };
}

static void
kiln_lines_view_init (KilnLinesView *self)
{
}
