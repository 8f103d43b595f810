#include "ui/saving/kiln-export-task.h"

#include "export/kiln-export.h"
#include "export/kiln-picture.h"

/* A narrow window still gives a picture with room for names. */
#define MIN_PICTURE_WIDTH 1200

struct _KilnExportTask
{
  KilnExportFormat format;
  bool disclosing;
  KilnSnapshot snapshot;
  KilnPicture picture; /* it owns the flame */
};

KilnExportTask *
kiln_export_task_new (KilnDocument *document, const KilnFlameScene *scene)
{
  KilnExportTask *task = g_atomic_rc_box_new0 (KilnExportTask);
  kiln_document_take_snapshot (document, &task->snapshot);
  if (scene->flame)
    task->picture = (KilnPicture){
      .flame = kiln_flame_ref (scene->flame),
      .width = MAX (scene->width, MIN_PICTURE_WIDTH),
      .icicle = scene->icicle,
      .by_library =
          scene->legend->len > 0 && g_array_index (scene->legend, KilnLegendEntry, 0).is_library,
      .from = scene->layout->from,
      .to = scene->layout->to,
    };
  return task;
}

void
kiln_export_task_set_format (KilnExportTask *task, KilnExportFormat format)
{
  task->format = format;
}

void
kiln_export_task_set_disclosing (KilnExportTask *task, bool disclosing)
{
  task->disclosing = disclosing;
}

static void
clear (gpointer data)
{
  KilnExportTask *task = data;

  if (task->picture.flame)
    kiln_flame_unref ((KilnFlame *) task->picture.flame);
  kiln_snapshot_clear (&task->snapshot);
}

static const char *
get_suffix (gpointer task)
{
  static const char *const suffixes[] = {
    [KILN_EXPORT_HTML] = ".html",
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
  static const KilnPictureFormat formats[] = { [KILN_EXPORT_HTML] = KILN_PICTURE_HTML,
                                               [KILN_EXPORT_SVG] = KILN_PICTURE_SVG,
                                               [KILN_EXPORT_PNG] = KILN_PICTURE_PNG,
                                               [KILN_EXPORT_PDF] = KILN_PICTURE_PDF };
  const KilnAnalysis *analysis = task->snapshot.analysis;
  const KilnSnapshot *snapshot = &task->snapshot;
  bool is_page = task->format == KILN_EXPORT_HTML;
  KilnPicture picture = task->picture;
  g_autoptr (KilnReport) report =
      is_page ? kiln_report_new ((KilnReportOptions){
          analysis, snapshot->diff, snapshot->absolute, task->disclosing,
          task->disclosing ? snapshot->codebase : NULL, &snapshot->codebase->paths })
              : NULL;
  g_autoptr (KilnTree) tree = picture.flame && !is_page
                                  ? NULL
                                  : kiln_snapshot_get_tree (&task->snapshot, false, true, NULL);
  g_autoptr (KilnFlame) whole =
      tree ? kiln_flame_new (tree, KILN_HEAVIEST_FIRST, analysis->query->percent_limit) : NULL;
  g_autoptr (KilnSearch) search = kiln_snapshot_get_search (&task->snapshot, NULL);

  picture.format = formats[task->format];
  picture.flame = whole ? whole : picture.flame;
  picture.event = analysis->measure->name;
  picture.search = search;
  picture.report = report;
  return kiln_export_picture (&picture, stream, error);
}

static bool
write_task (gpointer data,
            FILE *stream,
            _Atomic double *fraction,
            GCancellable *cancellable,
            GError **error)
{
  const KilnExportTask *task = data;
  const KilnAnalysis *analysis = task->snapshot.analysis;

  if (task->format <= KILN_EXPORT_PDF)
    return write_picture (task, stream, error);
  if (task->format == KILN_EXPORT_FOLDED)
    kiln_export_folded (analysis, false, stream);
  else if (task->format == KILN_EXPORT_SPEEDSCOPE)
    kiln_export_speedscope (analysis, false, stream);
  else if (task->format == KILN_EXPORT_PPROF)
    kiln_export_pprof (analysis, &task->snapshot.codebase->paths, stream);
  else
    {
      g_autoptr (KilnTable) table =
          kiln_snapshot_make_table (&task->snapshot, task->format - KILN_EXPORT_FUNCTIONS, NULL);

      kiln_table_write_csv (table, true, stream);
    }
  return true;
}

const KilnSaveFuncs kiln_export_funcs = { get_suffix, write_task, clear };
