foreach name : ['forms', 'order', 'round-trip']
  test(name,
    executable('test-' + name, 'test-' + name + '.c', 'test-files.c', dependencies: [perfdata_dep, zstd_dep]),
    protocol: 'tap',
    env: ['G_SLICE=always-malloc', 'UBSAN_OPTIONS=halt_on_error=1'],
    timeout: 120,
  )
endforeach
