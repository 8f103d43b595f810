/* What a window showed when Export was chosen, and how each format is written from it. */
#pragma once

#include "model/kiln-document.h"
#include "render/kiln-flame-scene.h"
#include "ui/saving/kiln-save-dialog.h"

typedef enum
{
  KILN_EXPORT_HTML,
  KILN_EXPORT_SVG,
  KILN_EXPORT_PNG,
  KILN_EXPORT_PDF,
  KILN_EXPORT_FUNCTIONS, /* these four are in the order of KilnTableKind */
  KILN_EXPORT_TREE,
  KILN_EXPORT_CALLERS,
  KILN_EXPORT_CALLEES,
  KILN_EXPORT_FOLDED,
  KILN_EXPORT_SPEEDSCOPE,
  KILN_EXPORT_PPROF,
} KilnExportFormat;

typedef struct _KilnExportTask KilnExportTask;

extern const KilnSaveFuncs kiln_export_funcs;

/* @document must have its analysis. Without a flame in @scene, pictures are of the whole top-down
 * graph. Returns: (transfer full): a task for kiln_export_funcs. */
KilnExportTask *kiln_export_task_new (KilnDocument *document, const KilnFlameScene *scene);
/* Has the page hold the program's arguments and its hottest lines of source. */
void kiln_export_task_set_disclosing (KilnExportTask *task, bool disclosing);
void kiln_export_task_set_format (KilnExportTask *task, KilnExportFormat format);
