pprof_messages = custom_target('pprof-messages',
  input: 'pprof.proto',
  output: ['pprof.pb-c.c', 'pprof.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

import_lib = static_library('kiln-import',
  'kiln-import.c',
  'kiln-importer.c',
  'kiln-json-reader.c',
  'kiln-read-cpuprofile.c',
  'kiln-read-folded.c',
  'kiln-read-perf-script.c',
  'kiln-read-pprof.c',
  'kiln-read-speedscope.c',
  pprof_messages,
  dependencies: [symbols_dep, math_dep, protobuf_c_dep, yajl_dep],
)
import_dep = declare_dependency(link_with: import_lib, dependencies: symbols_dep)
