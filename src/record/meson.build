record_deps = [explain_dep, export_dep, symbols_dep]
record_lib = static_library('kiln-record',
  'kiln-record-entries.c',
  'kiln-record-host.c',
  'kiln-record-plan.c',
  'kiln-record-probes.c',
  'kiln-recorder.c',
  dependencies: [record_deps, cc.find_library('Zydis')],
)
record_dep = declare_dependency(link_with: record_lib, dependencies: record_deps)
