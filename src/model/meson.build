model_deps = [gio_dep, math_dep, ingest_dep, annotate_dep, explain_dep, export_dep, pack_dep, record_dep]
model_lib = static_library('kiln-model',
  'kiln-document-actions.c',
  'kiln-document.c',
  'kiln-job.c',
  'kiln-loader.c',
  'kiln-session.c',
  'kiln-snapshot.c',
  dependencies: model_deps,
)
model_dep = declare_dependency(link_with: model_lib, dependencies: model_deps)
