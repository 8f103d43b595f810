explain_deps = [analysis_dep]
explain_lib = static_library('kiln-explain',
  'kiln-command-line.c',
  'kiln-comparison.c',
  'kiln-explain-function.c',
  'kiln-explain-overview.c',
  'kiln-glossary.c',
  'kiln-health-advice.c',
  'kiln-health-stacks.c',
  'kiln-health.c',
  'kiln-summary.c',
  'kiln-tour.c',
  'kiln-writer.c',
  dependencies: explain_deps,
)
explain_dep = declare_dependency(link_with: explain_lib, dependencies: explain_deps)
