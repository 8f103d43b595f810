render_deps = [analysis_dep, math_dep, dependency('pangocairo')]
render_lib = static_library('kiln-render',
  'kiln-flame-painter.c',
  'kiln-flame-scene.c',
  'kiln-palette.c',
  dependencies: render_deps,
)
render_dep = declare_dependency(link_with: render_lib, dependencies: render_deps)
