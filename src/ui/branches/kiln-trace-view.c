#include "ui/branches/kiln-trace-view.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "annotate/kiln-trace.h"
#include "ui/annotate/kiln-code-widgets.h"
#include "ui/common/kiln-function-labels.h"
#include "ui/common/kiln-settings.h"
#include "ui/common/kiln-widgets.h"

enum
{
  FUNCTION,
  ADDRESS,
  CODE,
  FLAGS,
  CYCLES,
  TOTAL,
  IPC,
  N_COLUMNS
};

typedef struct
{
  KilnSnapshot base;
  KilnSyntax syntax;
  bool only_selected;
  uint32_t number;

  uint32_t n_samples;
  uint32_t sample;
  KilnTrace *trace;
} Request;

struct _KilnTraceView
{
  KilnView parent_instance;

  GAction *only_selected;
  GtkSpinButton *number;
  GtkWidget *about, *distance;
  GtkTreeView *rows;
};

G_DEFINE_FINAL_TYPE (KilnTraceView, kiln_trace_view, KILN_TYPE_VIEW)

typedef struct
{
  const KilnBlock *block;
  const KilnTracedInstruction *instruction; /* NULL for a gap */
  bool is_first, is_last;                   /* in its block */
} Row;

static void
ask (KilnView *view, gpointer data)
{
  KilnTraceView *self = KILN_TRACE_VIEW (view);
  g_autoptr (GSettings) settings = kiln_settings_new ();
  Request *request = data;

  request->syntax =
      g_settings_get_boolean (settings, "intel-syntax") ? KILN_SYNTAX_INTEL : KILN_SYNTAX_ATT;
  request->only_selected = kiln_option_is (self->only_selected, NULL);
  request->number = gtk_spin_button_get_value_as_int (self->number);
}

static void
answer (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  g_autoptr (GArray) samples = kiln_trace_list_samples (
      request->base.analysis, request->only_selected ? request->base.function : KILN_NONE);

  request->n_samples = samples->len;
  if (samples->len == 0)
    return;
  request->number = MIN (request->number, samples->len - 1);
  request->sample = g_array_index (samples, uint32_t, request->number);
  request->trace = kiln_trace_new (request->base.codebase, request->sample, 0, request->syntax);
}

static void
clear_request (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->trace, kiln_trace_free);
}

static Row
get_row (GtkTreeModel *model, GtkTreeIter *iter)
{
  Row row;
  guint index;

  gtk_tree_model_get (model, iter, 0, &row.block, 1, &row.instruction, 2, &index, -1);
  row.is_first = index == 0;
  row.is_last = index + 1 >= row.block->instructions.count;
  return row;
}

static Row
get_row_at (GtkTreeView *rows, GtkTreePath *path)
{
  GtkTreeIter iter;

  gtk_tree_model_get_iter (gtk_tree_view_get_model (rows), &iter, path);
  return get_row (gtk_tree_view_get_model (rows), &iter);
}

static char *
format_cell (const KilnProfile *profile, Row row, int column)
{
  const KilnAddress *start = &profile->addresses[row.block->start];
  bool timed = row.is_last && row.block->branch && row.block->branch->cycles;

  switch (column)
    {
    case FUNCTION:
      return row.is_first ? kiln_format_function (&profile->functions[start->symbol]) : NULL;
    case ADDRESS:
      return g_strdup_printf ("%" PRIx64,
                              row.instruction ? row.instruction->address : start->address);
    case CODE:
      return row.instruction
                 ? kiln_format_instruction (row.instruction->text, row.instruction->target_name)
                 : g_strconcat ("⋮ ", row.block->gap, NULL);
    case FLAGS:
      return row.is_last ? kiln_block_format_flags (row.block) : NULL;
    case CYCLES:
      return timed ? kiln_format_count (row.block->branch->cycles) : NULL;
    case TOTAL:
      return timed ? kiln_format_count (row.block->total_cycles) : NULL;
    default:
      return timed && !isnan (row.block->ipc) ? g_strdup_printf ("%.2f", row.block->ipc) : NULL;
    }
}

static const KilnProfile *
get_profile (gpointer rows)
{
  return ((KilnSnapshot *) kiln_view_get_shown (gtk_widget_get_ancestor (rows, KILN_TYPE_VIEW)))
      ->analysis->profile;
}

static void
set_cell (GtkTreeViewColumn *view_column,
          GtkCellRenderer *cell,
          GtkTreeModel *model,
          GtkTreeIter *iter,
          gpointer rows)
{
  int column = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (view_column), "kiln-column"));
  Row row = get_row (model, iter);
  g_autofree char *text = format_cell (get_profile (rows), row, column);
  bool went_wrong = row.block->branch
                    && row.block->branch->flags & (KILN_BRANCH_MISPREDICTED | KILN_BRANCH_ABORTED);
  bool is_odd = (row.block - (KilnBlock *) g_object_get_data (G_OBJECT (model), "kiln-blocks")) % 2;
  GdkRGBA background = column == FLAGS && row.is_last && went_wrong
                           ? (GdkRGBA){ 0.96, 0.42, 0.1, 0.45 }
                           : (GdkRGBA){ 0.5, 0.5, 0.5, is_odd ? 0.09 : 0 };

  if (column == CODE && row.instruction)
    kiln_code_cell_set_instruction (
        cell, rows, gtk_tree_selection_iter_is_selected (gtk_tree_view_get_selection (rows), iter),
        row.instruction->text, row.instruction->target_name);
  else if (column == CODE || column == ADDRESS)
    kiln_code_cell_set_note (cell, text);
  else
    g_object_set (cell, "text", text, NULL);
  g_object_set (cell, "cell-background-rgba", &background, NULL);
}

static GtkTreeStore *
new_store (const KilnTrace *trace)
{
  GtkTreeStore *store = gtk_tree_store_new (3, G_TYPE_POINTER, G_TYPE_POINTER, G_TYPE_UINT);

  g_object_set_data (G_OBJECT (store), "kiln-blocks", trace->blocks->data);
  for (uint32_t i = trace->blocks->len; i-- > 0;)
    {
      const KilnBlock *block = &g_array_index (trace->blocks, KilnBlock, i);

      for (uint32_t j = MAX (block->instructions.count, 1); j-- > 0;)
        gtk_tree_store_insert_with_values (
            store, NULL, NULL, 0, 0, block, 1,
            block->gap ? NULL
                       : &g_array_index (trace->instructions, KilnTracedInstruction,
                                         block->instructions.first + j),
            2, j, -1);
    }
  return store;
}

/* Cycles are known only at branches, so a row inside a block counts as the branch before it. */
static uint64_t
get_time (Row row)
{
  return row.block->total_cycles
         - (row.is_last || !row.block->branch ? 0 : row.block->branch->cycles);
}

static void
show_distance (KilnTraceView *self)
{
  const Request *shown = kiln_view_get_shown (self);
  g_autolist (GtkTreePath) paths =
      gtk_tree_selection_get_selected_rows (gtk_tree_view_get_selection (self->rows), NULL);
  const GArray *blocks = shown && shown->trace ? shown->trace->blocks : NULL;
  g_autofree char *text = NULL;

  if (!blocks || blocks->len == 0
      || g_array_index (blocks, KilnBlock, blocks->len - 1).total_cycles == 0)
    text = g_strdup ("");
  else if (!paths || !paths->next)
    text = g_strdup (_ ("Select two rows to see the cycles between them"));
  else
    {
      Row first = get_row_at (self->rows, paths->data),
          last = get_row_at (self->rows, g_list_last (paths)->data);
      uint64_t cycles = get_time (last) - get_time (first);
      g_autofree char *count = kiln_format_count (cycles);

      text = g_strdup_printf (
          first.is_last && last.is_last && last.block->branch
              ? ngettext ("%s cycle between the rows", "%s cycles between the rows", cycles)
              : ngettext ("%s cycle between the last branches up to the rows",
                          "%s cycles between the last branches up to the rows", cycles),
          count);
    }
  gtk_label_set_text (GTK_LABEL (self->distance), text);
}

static char *
describe_sample (const Request *request)
{
  const KilnAnalysis *analysis = request->base.analysis;
  const KilnProfile *profile = analysis->profile;

  if (!request->trace)
    return g_strdup (_ ("No sample is left. Look at all functions, or remove a filter."));

  const KilnSample *sample = &profile->samples[request->sample];
  g_autofree char *count = kiln_format_count (request->n_samples);
  g_autofree char *name =
      kiln_format_short_name (profile
                                  ->functions[kiln_analysis_get_function_at (
                                      analysis, profile->stacks[sample->stack].address)]
                                  .name);
  return g_strdup_printf (request->trace->blocks->len ? _ ("of %s, taken in %s")
                                                      : _ ("of %s, taken in %s, has no branches"),
                          count, name);
}

static void
show (KilnView *view, gpointer data)
{
  KilnTraceView *self = KILN_TRACE_VIEW (view);
  const Request *request = data;
  g_autoptr (GtkTreeStore) store = request->trace ? new_store (request->trace) : NULL;
  g_autofree char *about = describe_sample (request);
  int n_rows = store ? gtk_tree_model_iter_n_children (GTK_TREE_MODEL (store), NULL) : 0;
  uint64_t highest = 0;

  gtk_tree_view_set_model (self->rows, GTK_TREE_MODEL (store));
  gtk_label_set_text (GTK_LABEL (self->about), about);
  g_signal_handlers_block_by_func (self->number, kiln_view_refresh, self);
  gtk_spin_button_set_range (self->number, 0, MAX (request->n_samples, 1) - 1);
  g_signal_handlers_unblock_by_func (self->number, kiln_view_refresh, self);
  show_distance (self);
  if (n_rows == 0)
    return;
  for (uint32_t i = 0; i < request->trace->blocks->len; i++)
    highest |= request->base.analysis->profile
                   ->addresses[g_array_index (request->trace->blocks, KilnBlock, i).start]
                   .address;
  kiln_code_column_set_chars (gtk_tree_view_get_column (self->rows, ADDRESS),
                              (int) (g_bit_storage (highest) + 3) / 4);

  g_autoptr (GtkTreePath) last = gtk_tree_path_new_from_indices (n_rows - 1, -1);
  gtk_tree_view_set_cursor (self->rows, last, NULL, FALSE);
}

static void
on_row_activated (KilnTraceView *self, GtkTreePath *path)
{
  Row row = get_row_at (self->rows, path);

  if (row.instruction)
    kiln_view_annotate (
        self,
        kiln_analysis_get_called_function (((Request *) kiln_view_get_shown (self))->base.analysis,
                                           row.block->start),
        row.instruction->address);
}

static void
append_row (GtkTreeModel *model, GtkTreePath *path, GtkTreeIter *iter, gpointer data)
{
  gpointer *pair = data;

  for (int column = 0; column < N_COLUMNS; column++)
    {
      g_autofree char *text = format_cell (pair[1], get_row (model, iter), column);

      g_string_append_printf (pair[0], "%s%c", text ? text : "",
                              column + 1 < N_COLUMNS ? '\t' : '\n');
    }
}

static gboolean
on_key_press (GtkWidget *rows, GdkEventKey *event)
{
  if (event->keyval != GDK_KEY_c || !(event->state & GDK_CONTROL_MASK))
    return GDK_EVENT_PROPAGATE;

  g_autoptr (GString) text = g_string_new (NULL);
  gtk_tree_selection_selected_foreach (gtk_tree_view_get_selection (GTK_TREE_VIEW (rows)),
                                       append_row,
                                       (gpointer[]){ text, (gpointer) get_profile (rows) });
  kiln_copy_text (rows, text->str);
  return GDK_EVENT_STOP;
}

static void
build (KilnView *view)
{
  KilnTraceView *self = KILN_TRACE_VIEW (view);
  const struct
  {
    const char *title, *tooltip;
    int n_chars;
  } columns[N_COLUMNS] = {
    { _ ("Function"), NULL, 24 },
    { _ ("Address"), NULL, 8 },
    { _ ("Assembly"), _ ("The oldest instruction is at the top, the sampled one at the bottom"),
      0 },
    { _ ("Branch"),
      _ ("PRED: predicted. MISPRED: mispredicted. INTX: in a transaction. ABORT: the transaction "
         "was aborted."),
      13 },
    { _ ("Cycles"), _ ("The time that this block of instructions took"), 6 },
    { _ ("Total"), _ ("The cycles so far"), 7 },
    { _ ("IPC"), _ ("Instructions per cycle in this block"), 6 },
  };
  GtkWidget *toolbar = kiln_box_add (
      self, kiln_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "kiln-toolbar kiln-ruled view"), false);

  self->only_selected =
      kiln_view_add_option (self, KILN_OPTION_ONLY_SELECTED, g_variant_new_boolean (FALSE));
  kiln_box_add (toolbar, kiln_label_new (_ ("Sample"), NULL), false);
  self->number = GTK_SPIN_BUTTON (
      kiln_box_add (toolbar, kiln_styled (gtk_spin_button_new_with_range (0, 1, 1), NULL), false));
  kiln_set_accessible_name (GTK_WIDGET (self->number), _ ("Sample"));
  self->about = kiln_box_add (toolbar, kiln_label_new (NULL, NULL), true);
  self->distance = kiln_box_add (toolbar, kiln_label_new (NULL, NULL), false);
  self->rows = g_object_new (GTK_TYPE_TREE_VIEW, "fixed-height-mode", TRUE, "enable-search", FALSE,
                             "show-expanders", FALSE, "visible", TRUE, NULL);
  kiln_set_accessible_name (GTK_WIDGET (self->rows), _ ("Trace"));
  kiln_box_add (self, kiln_scrolled_new (GTK_WIDGET (self->rows), GTK_POLICY_AUTOMATIC), true);
  for (int i = 0; i < N_COLUMNS; i++)
    {
      GtkTreeViewColumn *column = kiln_add_code_column (
          self->rows, columns[i].title, columns[i].n_chars, i == ADDRESS || i >= CYCLES, set_cell);

      g_object_set_data (G_OBJECT (column), "kiln-column", GINT_TO_POINTER (i));
      gtk_widget_set_tooltip_text (gtk_tree_view_column_get_button (column), columns[i].tooltip);
    }
  gtk_tree_selection_set_mode (gtk_tree_view_get_selection (self->rows), GTK_SELECTION_MULTIPLE);
  kiln_view_set_focus_child (self, GTK_WIDGET (self->rows));
  g_signal_connect_swapped (self->number, "value-changed", G_CALLBACK (kiln_view_refresh), self);
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect (self->rows, "key-press-event", G_CALLBACK (on_key_press), NULL);
  g_signal_connect_swapped (gtk_tree_view_get_selection (self->rows), "changed",
                            G_CALLBACK (show_distance), self);
}

static void
destroy (GtkWidget *widget)
{
  KilnTraceView *self = KILN_TRACE_VIEW (widget);

  if (self->rows)
    g_signal_handlers_disconnect_by_data (
        gtk_tree_view_get_selection (g_steal_pointer (&self->rows)), self);
  GTK_WIDGET_CLASS (kiln_trace_view_parent_class)->destroy (widget);
}

static void
kiln_trace_view_class_init (KilnTraceViewClass *klass)
{
  GTK_WIDGET_CLASS (klass)->destroy = destroy;
  KILN_VIEW_CLASS (klass)->funcs =
      (KilnViewFuncs){ KILN_ASPECT_SELECTION, sizeof (Request), build, show, ask, answer,
                       clear_request };
}

static void
kiln_trace_view_init (KilnTraceView *self)
{
}
