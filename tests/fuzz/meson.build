# The commands look for the module that draws beside their program.
pictures_beside = shared_module('kiln-pictures', link_whole: picture_lib, dependencies: picture_deps)

# Each target also runs as an ordinary test, on its seeds and on what fuzzing has found.
foreach name : ['binary', 'import', 'names', 'recording']
  source = 'fuzz-' + name + '.c'
  deps = name == 'recording' ? [cli_dep] : [ingest_dep, unwind_dep, export_dep]
  test(name,
    executable('test-' + name, source, 'test-inputs.c', dependencies: [deps, test_support_dep]),
    args: name,
    depends: pictures_beside,
    suite: 'fuzz',
    protocol: 'tap',
    env: test_env,
    timeout: 120,
  )
  if get_option('fuzzers')
    executable('fuzz-' + name, source, dependencies: deps, link_args: '-fsanitize=fuzzer')
  endif
endforeach
