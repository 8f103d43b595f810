model_deps = [gio_dep, math_dep, ingest_dep, symbols_dep, analysis_dep, annotate_dep, explain_dep, export_dep]
model_lib = static_library('kiln-model',
  'kiln-activity.c',
  'kiln-branch-sheets.c',
  'kiln-cost-columns.c',
  'kiln-document-actions.c',
  'kiln-document.c',
  'kiln-edge-sheet.c',
  'kiln-fetcher.c',
  'kiln-function-sheet.c',
  'kiln-job.c',
  'kiln-line-sheet.c',
  'kiln-loader.c',
  'kiln-share.c',
  'kiln-sheet.c',
  'kiln-tree-sheet.c',
  dependencies: model_deps,
)
model_dep = declare_dependency(link_with: model_lib, dependencies: model_deps)
