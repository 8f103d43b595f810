annotate_deps = [analysis_dep, symbols_dep]
annotate_lib = static_library('kiln-annotate',
  'kiln-annotation-costs.c',
  'kiln-annotation-jumps.c',
  'kiln-annotation-lines.c',
  'kiln-annotation.c',
  'kiln-codebase.c',
  'kiln-compiler.c',
  'kiln-disassembler.c',
  'kiln-percent-type.c',
  'kiln-source-checks.c',
  'kiln-source.c',
  'kiln-tokens.c',
  'kiln-trace.c',
  dependencies: [
    annotate_deps,
    cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
    dependency('capstone').partial_dependency(compile_args: true, includes: true),
    dependency('dl', required: false),
  ],
)
annotate_dep = declare_dependency(link_with: annotate_lib, dependencies: annotate_deps)
