export_deps = [gio_dep, tables_dep]
export_lib = static_library('kiln-export',
  'kiln-export-folded.c',
  'kiln-export-markdown.c',
  'kiln-export-pprof.c',
  'kiln-export-speedscope.c',
  'kiln-output.c',
  'kiln-report.c',
  dependencies: [export_deps, dependency('libarchive')],
)
export_dep = declare_dependency(link_with: export_lib, dependencies: export_deps)

picture_deps = [gio_dep, render_dep, tables_dep, dependency('cairo-pdf')]
picture_lib = static_library('kiln-picture',
  'kiln-picture-html.c',
  'kiln-picture-svg.c',
  'kiln-picture.c',
  gnome.compile_resources('kiln-page-resources', 'page/page.gresource.xml', source_dir: 'page', c_name: 'kiln_page'),
  dependencies: picture_deps,
)
picture_dep = declare_dependency(link_with: picture_lib, dependencies: picture_deps)
