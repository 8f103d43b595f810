pack_deps = [annotate_dep, explain_dep, export_dep]
pack_lib = static_library('kiln-pack',
  'kiln-pack-archive.c',
  'kiln-pack-fields.c',
  'kiln-pack-recording.c',
  'kiln-pack-switches.c',
  'kiln-pack.c',
  'kiln-share.c',
  dependencies: [pack_deps, perfdata_dep, dependency('libarchive'), dependency('libzstd')],
)
pack_dep = declare_dependency(link_with: pack_lib, dependencies: pack_deps)
