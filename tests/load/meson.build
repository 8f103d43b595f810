load_support_lib = static_library('test-load-support',
  'test-stacks.c',
  'test-synthetic.c',
  dependencies: [test_support_dep, ingest_dep, perfdata_dep],
)

foreach name : ['archives', 'debuginfod', 'generated-code', 'live', 'names', 'replay', 'symbols', 'unwind']
  test(name,
    executable('test-' + name, 'test-' + name + '.c',
      link_with: load_support_lib,
      dependencies: [test_support_dep, ingest_dep, perfdata_dep],
    ),
    suite: 'load',
    protocol: 'tap',
    env: test_env,
    timeout: 300,
  )
endforeach
