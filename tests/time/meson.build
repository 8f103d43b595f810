foreach name : ['elapsed', 'fields', 'with-perf']
  test(name,
    executable('test-' + name, 'test-' + name + '.c',
      c_args: '-DKILN_CLI="@0@"'.format(kiln_cli.full_path()),
      include_directories: include_directories('../load'),
      link_whole: load_support_lib,
      link_args: load_link_args,
      dependencies: [load_deps, pack_dep],
    ),
    depends: kiln_cli,
    suite: 'time',
    protocol: 'tap',
    env: test_env,
    timeout: 180,
  )
endforeach
