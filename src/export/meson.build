export_deps = [gio_dep, tables_dep]
export_lib = static_library('kiln-export',
  'kiln-export-folded.c',
  'kiln-export-markdown.c',
  'kiln-export-pprof.c',
  'kiln-export-speedscope.c',
  'kiln-output.c',
  dependencies: [export_deps, dependency('libarchive')],
)
export_dep = declare_dependency(link_with: export_lib, dependencies: export_deps)

picture_deps = [gio_dep, render_dep, dependency('cairo-pdf')]
picture_lib = static_library('kiln-picture',
  'kiln-picture-svg.c',
  'kiln-picture.c',
  dependencies: picture_deps,
)
picture_dep = declare_dependency(link_with: picture_lib, dependencies: picture_deps)
