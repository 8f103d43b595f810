#include "ui/saving/kiln-export-task.h"

#include "analysis/kiln-call-trees.h"
#include "analysis/kiln-search.h"
#include "export/kiln-export.h"
#include "export/kiln-picture.h"
#include "export/kiln-tables.h"
#include "model/kiln-diff-search.h"

/* A narrow window still gives a picture with room for names. */
#define MIN_PICTURE_WIDTH 1200

struct _KilnExportTask
{
  KilnExportFormat format;
  KilnAnalysis *analysis;
  KilnDiff *diff;
  KilnSearchPaths paths;
  uint32_t function;
  const KilnDiffRow *change;
  char *search;
  bool all_events, bottom_up, absolute;

  KilnPicture picture; /* it owns the flame and the matches */
};

/* Returns: whether a view has been given @value: (transfer floating) for its option. */
static bool
has_option (KilnDocument *document, const char *name, GVariant *value)
{
  g_autoptr (GVariant) wanted = g_variant_ref_sink (value);
  g_autoptr (GVariant) state =
      g_action_group_get_action_state (G_ACTION_GROUP (kiln_document_get_options (document)), name);

  return state && g_variant_equal (state, wanted);
}

KilnExportTask *
kiln_export_task_new (KilnDocument *document, const KilnFlameScene *scene)
{
  KilnExportTask *task = g_atomic_rc_box_new0 (KilnExportTask);
  const KilnDiff *diff = kiln_document_get_diff (document);

  task->analysis = kiln_analysis_ref (kiln_document_get_analysis (document));
  task->diff = diff ? kiln_diff_ref (diff) : NULL;
  kiln_search_paths_copy (kiln_document_get_search_paths (document), &task->paths);
  task->function = kiln_document_get_selection (document);
  task->change = kiln_document_get_selected_change (document);
  task->search = g_strdup (kiln_document_get_search (document));
  task->all_events = !has_option (document, "all-events", g_variant_new_boolean (FALSE));
  task->bottom_up = has_option (document, "tree-mode", g_variant_new_string ("bottom-up"));
  task->absolute = has_option (document, "changes", g_variant_new_string ("absolute"));
  if (scene->flame)
    task->picture = (KilnPicture){
      .flame = kiln_flame_ref (scene->flame),
      .width = MAX (scene->width, MIN_PICTURE_WIDTH),
      .icicle = scene->icicle,
      .from = scene->from,
      .to = scene->to,
      .matches = g_memdup2 (scene->matches, scene->flame->tree->n_nodes * sizeof (bool)),
    };
  return task;
}

void
kiln_export_task_set_format (KilnExportTask *task, KilnExportFormat format)
{
  task->format = format;
}

static void
clear (gpointer data)
{
  KilnExportTask *task = data;

  if (task->picture.flame)
    kiln_flame_unref ((KilnFlame *) task->picture.flame);
  g_free ((gpointer) task->picture.matches);
  g_free (task->search);
  kiln_search_paths_clear (&task->paths);
  g_clear_pointer (&task->diff, kiln_diff_unref);
  kiln_analysis_unref (task->analysis);
}

static const char *
get_suffix (gpointer task)
{
  static const char *const suffixes[] = {
    [KILN_EXPORT_SVG] = ".svg",
    [KILN_EXPORT_PNG] = ".png",
    [KILN_EXPORT_PDF] = ".pdf",
    [KILN_EXPORT_FUNCTIONS] = "-functions.csv",
    [KILN_EXPORT_TREE] = "-tree.csv",
    [KILN_EXPORT_CALLERS] = "-callers.csv",
    [KILN_EXPORT_CALLEES] = "-callees.csv",
    [KILN_EXPORT_FOLDED] = ".folded",
    [KILN_EXPORT_SPEEDSCOPE] = ".speedscope.json",
    [KILN_EXPORT_PPROF] = ".pb.gz",
  };

  return suffixes[((KilnExportTask *) task)->format];
}

static bool
write_picture (const KilnExportTask *task, FILE *stream, GError **error)
{
  static const KilnPictureFormat formats[] = { [KILN_EXPORT_SVG] = KILN_PICTURE_SVG,
                                               [KILN_EXPORT_PNG] = KILN_PICTURE_PNG,
                                               [KILN_EXPORT_PDF] = KILN_PICTURE_PDF };
  KilnPicture picture = task->picture;
  g_autoptr (KilnFlame) whole = NULL;

  if (!picture.flame)
    {
      g_autoptr (KilnTree) tree = task->diff ? kiln_tree_new_diff (task->diff, NULL)
                                             : kiln_tree_new_top_down (task->analysis, NULL);

      whole = kiln_flame_new (tree, KILN_FLAME_HEAVIEST_FIRST, task->analysis->query);
      picture.flame = whole;
    }

  g_autofree char *name = g_path_get_basename (task->analysis->profile->recording.path);
  g_autofree char *base = task->diff && picture.flame->tree->changes
                              ? g_path_get_basename (task->diff->before->profile->recording.path)
                              : NULL;
  g_autofree char *title = g_strdup_printf ("%s%s%s — %s", base ? base : "", base ? " → " : "",
                                            name, task->analysis->measure->name);

  picture.format = formats[task->format];
  picture.title = title;
  return kiln_export_picture (&picture, stream, error);
}

/* The search narrows this table, as it does in the window. */
static KilnTable *
new_function_table (const KilnExportTask *task)
{
  if (task->diff)
    {
      g_autoptr (GArray) changes = kiln_diff_search (task->diff, task->search);
      KilnDiff narrowed = *task->diff;

      narrowed.rows = (KilnDiffRow *) changes->data;
      narrowed.n_rows = changes->len;
      return kiln_table_new_diff (&narrowed, task->absolute);
    }

  g_autoptr (KilnFunctionTable) functions =
      kiln_function_table_new (task->analysis, task->all_events, NULL);
  g_autoptr (KilnSearch) search =
      task->search ? kiln_search_new (task->analysis, NULL, task->search, NULL) : NULL;
  g_autofree uint32_t *rows = g_new (uint32_t, functions->n_rows + 1);
  KilnFunctionTable narrowed = *functions;

  narrowed.rows = rows;
  narrowed.n_rows = 0;
  for (uint32_t i = 0; i < functions->n_rows; i++)
    if (!search || search->functions[functions->rows[i]])
      rows[narrowed.n_rows++] = functions->rows[i];
  return kiln_table_new_functions (&narrowed);
}

static KilnTable *
new_table (const KilnExportTask *task)
{
  bool callers = task->format == KILN_EXPORT_CALLERS;

  if (task->format == KILN_EXPORT_FUNCTIONS)
    return new_function_table (task);
  if (task->format == KILN_EXPORT_TREE)
    {
      g_autoptr (KilnTree) tree = (task->bottom_up ? kiln_tree_new_bottom_up
                                                   : kiln_tree_new_top_down) (task->analysis, NULL);

      return kiln_table_new_tree (tree, task->analysis->query);
    }
  if (task->change)
    return kiln_table_new_diff_edges (task->diff, task->change, callers, task->absolute);

  g_autoptr (KilnNeighbours) neighbours = kiln_neighbours_new (task->analysis, task->function);
  return kiln_table_new_edges (neighbours, callers);
}

static bool
write_task (gpointer data,
            FILE *stream,
            _Atomic double *fraction,
            GCancellable *cancellable,
            GError **error)
{
  const KilnExportTask *task = data;

  if (task->format <= KILN_EXPORT_PDF)
    return write_picture (task, stream, error);
  if (task->format == KILN_EXPORT_FOLDED)
    kiln_export_folded (task->analysis, false, stream);
  else if (task->format == KILN_EXPORT_SPEEDSCOPE)
    kiln_export_speedscope (task->analysis, false, stream);
  else if (task->format == KILN_EXPORT_PPROF)
    kiln_export_pprof (task->analysis, &task->paths, stream);
  else
    {
      g_autoptr (KilnTable) table = new_table (task);

      kiln_table_write_csv (table, true, stream);
    }
  return true;
}

const KilnSaveFuncs kiln_export_funcs = { get_suffix, write_task, clear };
